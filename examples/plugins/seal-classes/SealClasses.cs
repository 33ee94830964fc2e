using System.ComponentModel;
using Hone.Plugins;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace SealClasses;

[HonePlugin("seal-classes", "Seal Classes", PluginApi.V1, Version = "1.0.0")]
public sealed class Plugin : IHonePlugin
{
    public void Configure(IPluginConfiguration configuration)
    {
        configuration.AddQueryTool<FindTool>()
            .WithName("find-sealable-classes")
            .WithTitle("Find Sealable Classes")
            .WithDescription("Lists the classes that nothing derives from and that are not sealed.");
        configuration.AddMutationTool<SealTool>()
            .WithName("seal-classes")
            .WithTitle("Seal Classes")
            .WithDescription("Stages sealing the classes that nothing derives from.")
            .IsDestructive();
    }
}

public sealed record FindRequest(
    ScopeSelector? Scope = null,
    [Description("Also classes that code outside the solution could derive from.")] bool IncludePublic = false) : WorkspaceBoundRequest;

public sealed record SealRequest(
    ScopeSelector? Scope = null,
    [Description("Also classes that code outside the solution could derive from.")] bool IncludePublic = false) : WorkspaceMutationRequest;

public sealed record FoundClass(string Name, string Location);

public sealed record FindResponse(FoundClass[] Classes, int TotalCount);

public sealed class FindTool : IQueryToolHandler<FindRequest, FindResponse>
{
    public async ValueTask<PluginExecutionResult<FindResponse>> ExecuteAsync(FindRequest request, IQueryContext context, CancellationToken cancellationToken)
    {
        var classes = await Sealable.Find(context, request.Scope, request.IncludePublic, cancellationToken);
        var shown = classes.Take(context.DefaultMaxResults).Select(found => new FoundClass(found.Name, context.Describe(found.Syntax.Identifier.GetLocation())));
        return PluginExecutionResult.Success(new FindResponse([.. shown], classes.Count));
    }
}

public sealed class SealTool : IMutationToolHandler<SealRequest>
{
    public async ValueTask<PluginExecutionResult<MutationCandidate>> ExecuteAsync(SealRequest request, IMutationContext context, CancellationToken cancellationToken)
    {
        context.ValidateSnapshot(request.ExpectedSnapshot);
        var classes = await Sealable.Find(context, request.Scope, request.IncludePublic, cancellationToken);
        var solution = context.CurrentSolution;
        foreach (var file in classes.GroupBy(found => found.Syntax.SyntaxTree.FilePath))
        {
            var document = file.First().Document;
            var changes = file.Select(found => new TextChange(new TextSpan(PlaceForModifier(found.Syntax), 0), "sealed "));
            solution = solution.WithDocumentText(document.Id, (await document.GetTextAsync(cancellationToken)).WithChanges(changes.OrderBy(change => change.Span.Start)));
        }
        return PluginExecutionResult.Success(new MutationCandidate
        {
            CandidateSolution = solution,
            Summary = classes is [var only] ? $"Seal {only.Name}" : $"Seal {classes.Count} classes",
        });
    }

    /// <summary>`partial` must stay next to the keyword.</summary>
    private static int PlaceForModifier(TypeDeclarationSyntax syntax) =>
        syntax.Modifiers.Where(modifier => modifier.IsKind(SyntaxKind.PartialKeyword)).Append(syntax.Keyword).First().SpanStart;
}
