using Hone.Plugins;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.FindSymbols;
using Microsoft.CodeAnalysis.Rename;
using Microsoft.CodeAnalysis.Text;

[HonePlugin("unruly", "Unruly", PluginApi.V1)]
public sealed class Plugin : IHonePlugin
{
    public void Configure(IPluginConfiguration configuration)
    {
        configuration.AddMutationTool<Propose>().WithName("propose");
        configuration.AddQueryTool<Look>().WithName("look");
    }
}

public enum How
{
    Append, Rename, AddFile, Nothing, Print, ApplyThenNothing, Earlier, Foreign, AddProject, DropReference, ChangeOptions,
    AddOutside, EditGenerated, EditGeneratorOutput, WriteFile, DeleteFile, Throw, Exit, Hang, Reject, OtherSnapshot,
}

public sealed record Proposal(How How) : WorkspaceMutationRequest;

public sealed class Propose : IMutationToolHandler<Proposal>
{
    private Solution? earlier;

    public async ValueTask<PluginExecutionResult<MutationCandidate>> ExecuteAsync(Proposal request, IMutationContext context, CancellationToken cancellationToken)
    {
        var solution = context.CurrentSolution;
        earlier ??= solution;
        var order = Named(solution, "Order.cs");
        switch (request.How)
        {
            case How.Print:
                Console.WriteLine("{\"jsonrpc\":\"2.0\"}");
                Console.OpenStandardOutput().Write(new byte[100_000]);
                break;
            case How.ApplyThenNothing when solution.Workspace.TryApplyChanges(await Append(order)):
                throw new InvalidOperationException("It was applied.");
            case How.WriteFile:
                File.AppendAllText(order.FilePath!, "// written");
                break;
            case How.DeleteFile:
                File.Delete(order.FilePath!);
                break;
            case How.Throw:
                throw new InvalidOperationException("Out of ink.");
            case How.Exit:
                Environment.Exit(7);
                break;
            case How.Hang:
                File.WriteAllText("hanging", "");
                Thread.Sleep(Timeout.Infinite);
                break;
            case How.Reject:
                return PluginExecutionResult.Rejected<MutationCandidate>("Not today.");
            case How.OtherSnapshot:
                context.ValidateSnapshot(request.ExpectedSnapshot with { TransactionRevision = 99 });
                break;
        }
        var candidate = request.How switch
        {
            How.Append => await Append(order),
            How.Rename => await Renamer.RenameSymbolAsync(solution, (await order.Project.GetCompilationAsync())!.GetTypeByMetadataName("Order")!, new(), "Purchase"),
            How.AddFile => order.Project.AddDocument("Extra.cs", "class Extra;\n", ["More"]).Project.Solution,
            How.Earlier => await Append(Named(earlier, "Order.cs")),
            How.Foreign => new AdhocWorkspace().CurrentSolution,
            How.AddProject => solution.AddProject("More", "More", LanguageNames.CSharp).Solution,
            How.DropReference => Named(solution, "Program.cs").Project.WithProjectReferences([]).Solution,
            How.ChangeOptions => order.Project.WithCompilationOptions(order.Project.CompilationOptions!.WithOverflowChecks(true)).Solution,
            How.AddOutside => order.Project.AddDocument("Out.cs", "class Out;", filePath: Path.Combine(order.FilePath!, "../../../Out.cs")).Project.Solution,
            How.EditGenerated => await Append(Named(solution, "Form.Designer.cs")),
            How.EditGeneratorOutput => await Append((await order.Project.GetSourceGeneratedDocumentsAsync()).First()),
            _ => solution,
        };
        return PluginExecutionResult.Success(new MutationCandidate { CandidateSolution = candidate, Summary = $"{request.How}" });
    }

    private static Document Named(Solution solution, string name) => solution.Projects.SelectMany(project => project.Documents).First(document => document.Name == name);

    private static async Task<Solution> Append(Document document) => document.WithText(SourceText.From($"{await document.GetTextAsync()}// more\n")).Project.Solution;
}

public sealed record Question(
    SymbolSelector? Symbol = null, LocationSelector? Location = null, ProjectSelector? Project = null, ScopeSelector? Scope = null) : WorkspaceBoundRequest;

public sealed record Answer(string Text, int Process, string Scratch, Answer? Next = null);

public sealed class Look : IQueryToolHandler<Question, Answer>
{
    public async ValueTask<PluginExecutionResult<Answer>> ExecuteAsync(Question request, IQueryContext context, CancellationToken cancellationToken)
    {
        var (resolver, text) = (context.Resolver, "");
        if (request.Symbol is not null)
        {
            var symbol = await resolver.ResolveSymbolAsync(request.Symbol);
            var uses = (await SymbolFinder.FindReferencesAsync(symbol, context.CurrentSolution)).SelectMany(found => found.Locations);
            text = $"{symbol.Kind} {symbol.Name} {string.Join(' ', uses.Select(use => context.Describe(use.Location)).Distinct())}";
        }
        else if (request.Location is not null)
        {
            var (document, span) = await resolver.ResolveLocationAsync(request.Location);
            text = (await document.GetTextAsync()).ToString(span);
        }
        else if (request.Project is not null)
        {
            text = (await resolver.ResolveProjectAsync(request.Project)).Single().AssemblyName;
        }
        else
        {
            text = string.Join(' ', (await resolver.ResolveScopeAsync(request.Scope)).Select(document => document.Name).Order());
        }
        return PluginExecutionResult.Success(new Answer(text, Environment.ProcessId, Path.GetDirectoryName(Path.GetTempFileName())!));
    }
}
