using System.Reflection;

namespace Hone.Worker;

/// <summary>Finds analyzers and runs them.</summary>
internal static class Analyzers
{
    /// <summary>The code-style analyzers of the editor, which a build runs only if the project asks for them.</summary>
    public static readonly Lazy<DiagnosticAnalyzer[]> OfEditor = new(() =>
        In(Solutions.FeatureAssemblies.Value.Select(assembly => new AnalyzerFileReference(assembly.Location, new LoadedAssembly(assembly)))));

    /// <summary>The SDK's code-quality analyzers and Hone's own, for rules that are asked for by id.</summary>
    public static readonly Lazy<DiagnosticAnalyzer[]> OnRequest = new(() =>
    {
        var files = Directory.EnumerateFiles(Path.GetFullPath("../..", Program.RoslynDirectories[0]), "Microsoft.CodeAnalysis*NetAnalyzers.dll", SearchOption.AllDirectories);
        Binary[] binaries = [.. files.Where(file => !file.Contains("VisualBasic")).Select(file => new Binary(file, ""))];
        return [new AsyncChecks(), new DisposalCheck(), .. In(binaries.Select(binary => AnalyzerLoader.Reference(binary, binaries)))];
    });

    public static DiagnosticAnalyzer[] In(IEnumerable<AnalyzerReference> references) =>
        [.. references.SelectMany(reference => reference.GetAnalyzers(LanguageNames.CSharp)).Distinct()];

    public static string Name(this DiagnosticAnalyzer analyzer) => analyzer.GetType().FullName!;

    public static IEnumerable<DiagnosticDescriptor> Rules(this DiagnosticAnalyzer analyzer)
    {
        try
        {
            return analyzer.SupportedDiagnostics;
        }
        catch (Exception)
        {
            // As in a build, an analyzer that cannot list its rules reports nothing.
            return [];
        }
    }

    public static CompilationWithAnalyzers Attach(Compilation compilation, IEnumerable<DiagnosticAnalyzer> analyzers, AnalyzerOptions options, ConcurrentQueue<string> failures, bool withSuppressed = false) =>
        compilation.WithAnalyzers([.. analyzers.Distinct()], new CompilationWithAnalyzersOptions(
            options, (exception, analyzer, _) => failures.Enqueue($"{analyzer.Name()} threw {exception.GetType().Name}: {exception.Message}"),
            concurrentAnalysis: true, logAnalyzerExecutionTime: false, withSuppressed));

    /// <summary>Analyzes one tree, or else the whole compilation.</summary>
    public static async Task<IEnumerable<Diagnostic>> Run(this CompilationWithAnalyzers driver, SyntaxTree? tree, CancellationToken cancellation)
    {
        var found = tree is null ? await driver.GetAnalyzerDiagnosticsAsync(cancellation)
            : (await driver.GetAnalysisResultAsync(tree, cancellation)).GetAllDiagnostics()
                .AddRange((await driver.GetAnalysisResultAsync(driver.Compilation.GetSemanticModel(tree), null, cancellation)).GetAllDiagnostics());
        // An exception is already among the failures.
        return found.Where(diagnostic => diagnostic.Id != "AD0001");
    }

    /// <summary>Drops the compiler warnings that the project's suppressors rule out.</summary>
    public static async Task<IEnumerable<Diagnostic>> Unsuppressed(Compilation compilation, List<Diagnostic> found, IEnumerable<AnalyzerReference> references, AnalyzerOptions options, CancellationToken cancellation)
    {
        var warnings = found.FindAll(diagnostic => diagnostic is { DefaultSeverity: DiagnosticSeverity.Warning, Location.IsInSource: true });
        var suppressors = warnings.Count == 0 ? [] : In(references).OfType<DiagnosticSuppressor>().ToArray();
        var ids = suppressors.SelectMany(suppressor => suppressor.SupportedSuppressions).Select(rule => rule.SuppressedDiagnosticId).ToHashSet();
        if (warnings.FindAll(warning => ids.Contains(warning.Id)) is not [var first, ..] candidates)
        {
            return found;
        }
        var judged = await Attach(compilation, [new Replay(candidates), .. suppressors], options, [], withSuppressed: true).GetAnalysisResultAsync(first.Location.SourceTree!, cancellation);
        var suppressed = judged.GetAllDiagnostics().Where(diagnostic => diagnostic.IsSuppressed).Select(diagnostic => (diagnostic.Id, diagnostic.Location)).ToHashSet();
        return found.Where(diagnostic => !suppressed.Contains((diagnostic.Id, diagnostic.Location)));
    }

    /// <summary>Suppressors see only what passes through the analyzer driver, so this passes the compiler's warnings through it.</summary>
    private sealed class Replay(List<Diagnostic> diagnostics) : DiagnosticAnalyzer
    {
        public override ImmutableArray<DiagnosticDescriptor> SupportedDiagnostics { get; } = [.. diagnostics.Select(diagnostic => diagnostic.Descriptor).Distinct()];

        public override void Initialize(AnalysisContext context)
        {
            context.ConfigureGeneratedCodeAnalysis(GeneratedCodeAnalysisFlags.Analyze | GeneratedCodeAnalysisFlags.ReportDiagnostics);
            context.RegisterSyntaxTreeAction(tree => diagnostics.ForEach(tree.ReportDiagnostic));
        }
    }

    private sealed class LoadedAssembly(Assembly assembly) : IAnalyzerAssemblyLoader
    {
        public void AddDependencyLocation(string fullPath)
        {
        }

        public Assembly LoadFromPath(string fullPath) => assembly;
    }
}
