using Microsoft.CodeAnalysis.Rename;

namespace Hone.Oracle;

// The benchmark's jobs, done as a server on stock Roslyn does them. Each gives the number of things that it found.

internal sealed record References(Place Place) : IRequest
{
    public async Task<object> Run(Session session) =>
        (await SymbolFinder.FindReferencesAsync(await session.SymbolsAt(Place).FirstAsync(), session.Solution)).Sum(group => group.Locations.Count());
}

internal sealed record Callers(Place Place) : IRequest
{
    public async Task<object> Run(Session session) => (await SymbolFinder.FindCallersAsync(await session.SymbolsAt(Place).FirstAsync(), session.Solution)).Count();
}

internal sealed record Implementations(Place Place) : IRequest
{
    public async Task<object> Run(Session session) => (await SymbolFinder.FindImplementationsAsync(await session.SymbolsAt(Place).FirstAsync(), session.Solution)).Count();
}

internal sealed record Declarations(string Query) : IRequest
{
    public async Task<object> Run(Session session) =>
        (await SymbolFinder.FindSourceDeclarationsWithPatternAsync(session.Solution, Query, SymbolFilter.TypeAndMember)).Count();
}

internal sealed record Rename(Place Place, string NewName) : IRequest
{
    public async Task<object> Run(Session session)
    {
        var renamed = await Renamer.RenameSymbolAsync(session.Solution, await session.SymbolsAt(Place).FirstAsync(), default(SymbolRenameOptions), NewName);
        var changed = renamed.GetChanges(session.Solution).GetProjectChanges().SelectMany(project => project.GetChangedDocuments());
        return (await Task.WhenAll(changed.Select(id => renamed.GetDocument(id)!.GetTextAsync()))).Length;
    }
}

/// <summary>Gives a file new text, in memory.</summary>
internal sealed record Edit(string Path, string Text) : IRequest
{
    public Solution Apply(Session session) => session.Solution.WithDocumentText(session.DocumentsAt(Path).Select(document => document.Id), SourceText.From(Text));

    public Task<object> Run(Session session)
    {
        session.Solution = Apply(session);
        return Task.FromResult<object>(session.DocumentsAt(Path).Length);
    }
}

/// <summary>Compiles the projects that a file affects, or all of them.</summary>
internal sealed record Errors(string? Path) : IRequest
{
    public async Task<object> Run(Session session) => await Count(session, session.Solution);

    public async Task<int> Count(Session session, Solution solution)
    {
        var graph = solution.GetProjectDependencyGraph();
        var projects = Path is null ? solution.ProjectIds
            : session.DocumentsAt(Path).SelectMany(document => graph.GetProjectsThatTransitivelyDependOnThisProject(document.Project.Id).Append(document.Project.Id)).Distinct();
        var counts = projects.Select(id => Task.Run(async () =>
            (await solution.GetProject(id)!.GetCompilationAsync())!.GetDiagnostics().Count(diagnostic => diagnostic.Severity == DiagnosticSeverity.Error)));
        return (await Task.WhenAll(counts)).Sum();
    }
}

/// <summary>Compiles the affected projects without an edit and with it.</summary>
internal sealed record Validate(string Path, string Text) : IRequest
{
    public async Task<object> Run(Session session) =>
        Math.Abs(await new Errors(Path).Count(session, session.Solution) - await new Errors(Path).Count(session, new Edit(Path, Text).Apply(session)));
}
