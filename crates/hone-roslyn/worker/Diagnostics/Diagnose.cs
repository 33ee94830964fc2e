namespace Hone.Worker;

/// <summary>A place by one-based lines and columns: the target of a `#line` directive, or in a file that is not C#.</summary>
internal sealed record LinePlace(string Path, int[] Start, int[] End);

internal sealed record Reported(string Id, DiagnosticSeverity Severity, bool IsAlwaysError, string Message, string? Path, Span Span, LinePlace? Written)
{
    public static Reported Of(Diagnostic diagnostic)
    {
        static int[] OneBased(LinePosition position) => [position.Line + 1, position.Character + 1];
        var (location, lines) = (diagnostic.Location, diagnostic.Location.GetMappedLineSpan());
        var written = lines.IsValid && (lines.HasMappedPath || !location.IsInSource) ? new LinePlace(lines.Path, OneBased(lines.StartLinePosition), OneBased(lines.EndLinePosition)) : null;
        return new(diagnostic.Id, diagnostic.Severity, diagnostic.DefaultSeverity == DiagnosticSeverity.Error, diagnostic.GetMessage(), location.SourceTree?.FilePath, location.SourceSpan, written);
    }
}

/// <summary>Runs the named analyzers, or those of the given rules, or else the compiler. The Rust twin documents the fields.</summary>
internal sealed record Diagnose(int Project, HashSet<string>? Analyzers, HashSet<string>? Rules, bool Emit, string[]? Files) : IRequest
{
    private sealed record Diagnosis(string[] Files, Reported[] Findings, Reported[] OfGenerators, string? FieldUse, string[] Failures);

    public async Task<object> Run(Call call)
    {
        var built = await call.Built(Project);
        var options = built.Inputs.AnalyzerOptions;
        var trees = Files?.Select(built.Tree).SelectMany(tree => WithOtherParts(built, tree)).Distinct().ToArray();
        var paths = Array.ConvertAll(trees ?? [], tree => tree.FilePath);
        if (Emit)
        {
            return new Diagnosis(paths, Describe(Emitter.Errors(built.Compilation, trees, call.Cancellation)), [], "", []);
        }
        if (Analyzers is null && Rules is null)
        {
            // A copy has bound nothing yet, so its record of the use of fields comes from these trees alone.
            var compilation = trees is null ? built.Compilation : built.Compilation.Clone();
            var watch = trees is null ? null : FieldUse.Watch(compilation, trees);
            var reported = trees?.AsParallel().SelectMany(tree => compilation.GetSemanticModel(tree).GetDiagnostics(null, call.Cancellation)).ToList() ?? [.. compilation.GetDiagnostics(call.Cancellation)];
            var fieldUse = watch?.Fingerprint();
            var kept = await Worker.Analyzers.Unsuppressed(compilation, reported, built.Inputs.Settings.Analyzers, options, call.Cancellation);
            return new Diagnosis(paths, Describe(kept), Describe(built.GeneratorResults.Diagnostics), fieldUse, []);
        }
        var failures = new ConcurrentQueue<string>();
        var (analyzed, chosen) = (Rules is null ? built.Compilation : WithRulesOn(built.Compilation, Rules), Chosen(built).ToArray());
        async Task<List<Diagnostic>> InTurn(IEnumerable<SyntaxTree?> group)
        {
            var (driver, found) = (Worker.Analyzers.Attach(analyzed, chosen, options, failures), new List<Diagnostic>());
            foreach (var tree in group)
            {
                found.AddRange(await driver.Run(tree, call.Cancellation));
            }
            return found;
        }
        // To judge a type in one file, a driver analyzes its other files too and marks them done, though their other types
        // are not. So only files that hold the same types share a driver. It may still report a finding once for each file.
        var groups = trees?.GroupBy(tree => string.Join('\n', WithOtherParts(built, tree).Select(part => part.FilePath).Distinct().Order(StringComparer.Ordinal)));
        var runs = await Task.WhenAll(groups?.Select(InTurn) ?? [InTurn([null])]);
        var distinct = runs.SelectMany(run => run).DistinctBy(diagnostic => (diagnostic.Id, diagnostic.Location, diagnostic.GetMessage()));
        var inside = distinct.Where(diagnostic => trees is null || diagnostic.Location.SourceTree is not { } tree || trees.Contains(tree));
        return new Diagnosis(paths, Describe(inside), [], "", [.. failures.Distinct()]);
    }

    private IEnumerable<DiagnosticAnalyzer> Chosen(BuiltProject built)
    {
        var own = Worker.Analyzers.In(built.Inputs.Settings.Analyzers);
        var others = Rules is not null ? Worker.Analyzers.OnRequest.Value : Analyzers!.IsSubsetOf(own.Select(Worker.Analyzers.Name)) ? [] : Worker.Analyzers.OfEditor.Value;
        return own.Concat(others.ExceptBy(own.Select(Worker.Analyzers.Name), Worker.Analyzers.Name)).Where(analyzer =>
            analyzer is DiagnosticSuppressor || (Analyzers?.Contains(analyzer.Name()) ?? analyzer.Rules().Any(rule => Rules!.Contains(rule.Id))));
    }

    private static CSharpCompilation WithRulesOn(CSharpCompilation compilation, HashSet<string> rules) => compilation.WithOptions(compilation.Options
        .WithSyntaxTreeOptionsProvider(null).WithGeneralDiagnosticOption(ReportDiagnostic.Default)
        .WithSpecificDiagnosticOptions(rules.ToImmutableDictionary(id => id, _ => ReportDiagnostic.Warn)));

    private static Reported[] Describe(IEnumerable<Diagnostic> diagnostics) => [.. diagnostics.Where(diagnostic => !diagnostic.IsSuppressed).Select(Reported.Of)];

    /// <summary>A body in one part of a type bears on the diagnostics of every other part.</summary>
    private static IEnumerable<SyntaxTree> WithOtherParts(BuiltProject built, SyntaxTree tree) => tree.GetRoot()
        .DescendantNodes(node => node is CompilationUnitSyntax or BaseNamespaceDeclarationSyntax).OfType<TypeDeclarationSyntax>()
        .SelectMany(type => built.QuickModel(tree).GetDeclaredSymbol(type)?.Locations ?? [])
        .Select(location => location.SourceTree).OfType<SyntaxTree>().Prepend(tree);
}
