using Microsoft.CodeAnalysis.Rename;

namespace Hone.Oracle;

/// <summary>The new text of each file that `Renamer` changes.</summary>
internal sealed record RenamedTexts(Place Place, string NewName) : IRequest
{
    public async Task<object> Run(Session session)
    {
        var renamed = await Renamer.RenameSymbolAsync(session.Solution, await session.SymbolsAt(Place).FirstAsync(), default(SymbolRenameOptions), NewName);
        var texts = new Dictionary<string, string>();
        foreach (var id in renamed.GetChanges(session.Solution).GetProjectChanges().SelectMany(project => project.GetChangedDocuments()))
        {
            var document = renamed.GetDocument(id)!;
            texts[session.Relative(document.FilePath!)] = (await document.GetTextAsync()).ToString();
        }
        return texts;
    }
}

/// <summary>The errors in the projects that some files affect, with new text for those; in all projects if there are none.</summary>
internal sealed record ErrorsWith(Dictionary<string, string> Texts) : IRequest
{
    private sealed record Error(string Id, string Path, int Offset, string Message);

    public async Task<object> Run(Session session)
    {
        var solution = Texts.Aggregate(session.Solution, (current, file) =>
            current.WithDocumentText(session.DocumentsAt(file.Key).Select(document => document.Id), SourceText.From(file.Value)));
        var graph = solution.GetProjectDependencyGraph();
        var edited = Texts.Keys.SelectMany(session.DocumentsAt).Select(document => document.Project.Id);
        var projects = Texts.Count == 0 ? solution.ProjectIds : edited.SelectMany(id => graph.GetProjectsThatTransitivelyDependOnThisProject(id).Append(id)).Distinct();
        var found = await Task.WhenAll(projects.Select(id => Task.Run(async () => (await solution.GetProject(id)!.GetCompilationAsync())!.GetDiagnostics())));
        return found.SelectMany(diagnostics => diagnostics).Where(diagnostic => diagnostic.Severity == DiagnosticSeverity.Error).Select(error =>
            error.Location.SourceTree?.FilePath is { } path && session.DocumentsAt(path).Length > 0
                ? new Error(error.Id, session.Relative(path), error.Location.SourceSpan.Start, error.GetMessage())
                : new Error(error.Id, "", 0, error.GetMessage())).ToArray();
    }
}
