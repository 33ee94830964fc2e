using System.Text.Json;
using Hone.Plugins;
using Microsoft.CodeAnalysis.FindSymbols;

namespace Hone.Worker;

/// <summary>Runs one of the plugin's tools. A query gives its response, and a mutation a proposal.</summary>
internal sealed record CallPlugin(int ApiVersion, string Tool, JsonElement Arguments, SnapshotPrecondition Snapshot, string Root, int DefaultMaxResults) : IRequest
{
    public async Task<object> Run(Call call)
    {
        var tool = (await LoadedPlugin.Get(call, ApiVersion)).Tools.Find(tool => tool.Name == Tool)
            ?? throw new InvalidOperationException("The plugin no longer registers this tool.");
        return await tool.Run(Arguments, new(this, call, await call.Snapshot.Solution()));
    }
}

internal sealed class PluginContext(CallPlugin request, Call call, Solution solution) : IMutationContext, IWorkspaceResolver
{
    private sealed record Place(int Project, string Path, Span Span);

    private sealed record SymbolPlace(int Project, string? DocumentationId, Place? Definition);

    private sealed record ProjectFiles(int Project, HashSet<string> Paths);

    public Solution CurrentSolution => solution;

    public SnapshotPrecondition Snapshot => request.Snapshot;

    public IWorkspaceResolver Resolver => this;

    public int DefaultMaxResults => request.DefaultMaxResults;

    public CancellationToken Cancellation => call.Cancellation;

    public void ValidateSnapshot(SnapshotPrecondition expected)
    {
        if (expected != Snapshot)
        {
            throw new Refusal("SnapshotMismatch", "The workspace is no longer at the expected snapshot.");
        }
    }

    public string Describe(Location location)
    {
        var place = location.GetLineSpan();
        var path = Path.GetRelativePath(request.Root, place.Path).Replace(Path.DirectorySeparatorChar, '/');
        return $"{path}:{place.StartLinePosition.Line + 1}:{place.StartLinePosition.Character + 1}";
    }

    public async Task<IReadOnlyList<Project>> ResolveProjectAsync(ProjectSelector selector) => [.. (await Ask<int[]>("Project", selector)).Select(ProjectAt)];

    public async Task<Document> ResolveDocumentAsync(DocumentSelector selector) => await DocumentAt(await Ask<Place>("Document", selector));

    public async Task<(Document Document, TextSpan Span)> ResolveLocationAsync(LocationSelector selector)
    {
        var place = await Ask<Place>("Location", selector);
        return (await DocumentAt(place), place.Span);
    }

    public async Task<ISymbol> ResolveSymbolAsync(SymbolSelector selector)
    {
        var (project, id, definition) = await Ask<SymbolPlace>("Symbol", selector);
        var namesakes = id is null ? [] : DocumentationCommentId.GetSymbolsForDeclarationId(id, (await ProjectAt(project).GetCompilationAsync(Cancellation))!);
        // Locals have no id, and file-local types can share one.
        var symbol = namesakes.Length == 1 || definition is null
            ? namesakes.FirstOrDefault()
            : await SymbolFinder.FindSymbolAtPositionAsync(await DocumentAt(definition), definition.Span.Start, Cancellation);
        return symbol ?? throw new Refusal("SymbolNotFound", "This symbol has no declaration that a plugin can be given.");
    }

    public async Task<IReadOnlyList<Document>> ResolveScopeAsync(ScopeSelector? selector) =>
        [.. (await Ask<ProjectFiles[]>("Scope", selector)).SelectMany(files => ProjectAt(files.Project).Documents.Where(document => files.Paths.Contains(document.FilePath!)))];

    private Task<T> Ask<T>(string kind, Selector? selector) =>
        Host.Ask<T>("Resolve", new Dictionary<string, JsonElement?> { [kind] = selector?.Value }, within: call.Id);

    private Project ProjectAt(int project) => solution.GetProject(call.Snapshot.ProjectId(project))!;

    private Task<Document> DocumentAt(Place place) => call.Snapshot.Document(place.Project, place.Path);
}
