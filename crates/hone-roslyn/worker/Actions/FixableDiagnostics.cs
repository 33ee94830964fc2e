using Microsoft.CodeAnalysis.CodeFixes;

namespace Hone.Worker;

/// <summary>The diagnostics with certain ids, from the compiler, the project's analyzers and the editor's.</summary>
/// <param name="isThorough">Whether to check a whole project for a rule that cannot be told from one file.</param>
internal sealed class FixableDiagnostics(HashSet<string> ids, bool isThorough, ConcurrentQueue<string> failures) : FixAllContext.DiagnosticProvider
{
    private static readonly string[] UnusedFieldIds = ["CS0067", "CS0169", "CS0414", "CS0649"];
    private readonly ConcurrentDictionary<ProjectId, Lazy<Task<List<Diagnostic>>>> projects = new();

    /// <summary>Files whose diagnostics are left out of a whole project's.</summary>
    public HashSet<string> PassedOver { get; init; } = [];

    /// <summary>Those that were handed out, once for all frameworks.</summary>
    public ConcurrentDictionary<(string, string?, TextSpan), bool> Seen { get; } = new();

    public override async Task<IEnumerable<Diagnostic>> GetDocumentDiagnosticsAsync(Document document, CancellationToken cancellation)
    {
        var tree = await document.GetSyntaxTreeAsync(cancellation);
        var needsProject = isThorough && (ids.Overlaps(UnusedFieldIds)
            || AnalyzersOf(document.Project).SelectMany(Analyzers.Rules).Any(rule => ids.Contains(rule.Id) && rule.CustomTags.Contains(WellKnownDiagnosticTags.CompilationEnd)));
        var found = needsProject ? await Whole(document.Project, cancellation) : await Find(document.Project, tree, cancellation);
        return Counted(found.Where(diagnostic => diagnostic.Location.SourceTree == tree));
    }

    public override async Task<IEnumerable<Diagnostic>> GetProjectDiagnosticsAsync(Project project, CancellationToken cancellation) =>
        Counted((await Whole(project, cancellation)).Where(diagnostic => !diagnostic.Location.IsInSource));

    public override async Task<IEnumerable<Diagnostic>> GetAllDiagnosticsAsync(Project project, CancellationToken cancellation) =>
        Counted((await Whole(project, cancellation)).Where(diagnostic => diagnostic.Location.SourceTree is not { } tree
            || project.GetDocument(tree) is not (null or SourceGeneratedDocument) && !PassedOver.Contains(tree.FilePath)));

    private List<Diagnostic> Counted(IEnumerable<Diagnostic> diagnostics)
    {
        var all = diagnostics.ToList();
        all.ForEach(diagnostic => Seen[(diagnostic.Id, diagnostic.Location.SourceTree?.FilePath, diagnostic.Location.SourceSpan)] = true);
        return all;
    }

    private Task<List<Diagnostic>> Whole(Project project, CancellationToken cancellation) => projects.GetOrAdd(project.Id, _ => new(() => Find(project, null, cancellation))).Value;

    private IEnumerable<DiagnosticAnalyzer> AnalyzersOf(Project project) => Analyzers.OfEditor.Value.Concat(Analyzers.In(project.AnalyzerReferences))
        .DistinctBy(Analyzers.Name).Where(analyzer => analyzer is DiagnosticSuppressor || analyzer.Rules().Any(rule => ids.Contains(rule.Id)));

    private async Task<List<Diagnostic>> Find(Project project, SyntaxTree? tree, CancellationToken cancellation)
    {
        var compilation = (await project.GetCompilationAsync(cancellation))!;
        var reported = !ids.Any(id => id.StartsWith("CS", StringComparison.Ordinal)) ? []
            : tree is null ? compilation.GetDiagnostics(cancellation) : compilation.GetSemanticModel(tree).GetDiagnostics(null, cancellation);
        var found = await Analyzers.Unsuppressed(compilation, [.. reported], project.AnalyzerReferences, project.AnalyzerOptions, cancellation);
        if (AnalyzersOf(project).ToList() is var analyzers && !analyzers.All(analyzer => analyzer is DiagnosticSuppressor))
        {
            found = found.Concat(await Analyzers.Attach(compilation, analyzers, project.AnalyzerOptions, failures).Run(tree, cancellation));
        }
        return [.. found.Where(diagnostic => ids.Contains(diagnostic.Id)).Distinct().OrderBy(diagnostic => diagnostic.Location.SourceSpan).ThenBy(diagnostic => diagnostic.Id, StringComparer.Ordinal)];
    }
}
