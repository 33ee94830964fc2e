namespace Hone.Worker;

/// <summary>Describes a project's analyzers, so that the host can run only those that a question needs.</summary>
internal sealed record ListAnalyzers(int Project, bool WithEditors) : IRequest
{
    private sealed record Rule(string Id, DiagnosticSeverity Highest, bool IsAtCompilationEnd);

    private sealed record Analyzer(string Name, Rule[] Rules);

    public async Task<object> Run(Call call)
    {
        var built = await call.Built(Project);
        var config = built.Inputs.Config;
        var samples = built.Compilation.SyntaxTrees.DistinctBy(config.Identity).ToArray();
        var own = Analyzers.In(built.Inputs.Settings.Analyzers);
        var driver = own.Length == 0 ? null : Analyzers.Attach(built.Compilation, own, built.Inputs.AnalyzerOptions, []);
        var described = new List<Analyzer>();
        foreach (var analyzer in own.Concat(WithEditors ? Analyzers.OfEditor.Value : []).DistinctBy(Analyzers.Name))
        {
            var enabled = analyzer.Rules().Select(rule => (Rule: rule, Highest: samples.Max(tree => Highest(rule, tree, built)))).Where(pair => pair.Highest is not null).ToList();
            // Microsoft's analyzers tag such rules, and many act at the end only to free memory. Others may lack the tag.
            var actsAtEnd = enabled.Count > 0 && !analyzer.Name().StartsWith("Microsoft.", StringComparison.Ordinal) && own.Contains(analyzer)
                && await driver!.GetAnalyzerTelemetryInfoAsync(analyzer, call.Cancellation) is var actions && actions.CompilationActionsCount + actions.CompilationEndActionsCount > 0;
            described.Add(new(analyzer.Name(), [.. enabled.Select(pair =>
                new Rule(pair.Rule.Id, pair.Highest!.Value, actsAtEnd || pair.Rule.CustomTags.Contains(WellKnownDiagnosticTags.CompilationEnd)))]));
        }
        return described;
    }

    /// <summary>An upper bound on a rule's severity in a tree; null if it is off there.</summary>
    private static DiagnosticSeverity? Highest(DiagnosticDescriptor rule, SyntaxTree tree, BuiltProject built)
    {
        if (rule.CustomTags.Contains("CustomSeverityConfigurable"))
        {
            // Its analyzer reads a severity from the value of a style option.
            return DiagnosticSeverity.Error;
        }
        var options = built.Inputs.Config.GetOptions(tree);
        var inBulk = new[] { $"dotnet_analyzer_diagnostic.category-{rule.Category}.severity", "dotnet_analyzer_diagnostic.severity" }
            .Select(key => options.TryGetValue(key, out var value) ? value.ToLowerInvariant() : null).FirstOrDefault(value => value is not null);
        var severity = inBulk switch { "error" => DiagnosticSeverity.Error, "warning" => DiagnosticSeverity.Warning, "suggestion" => DiagnosticSeverity.Info, _ => default };
        var raised = new DiagnosticDescriptor(rule.Id, "", "", rule.Category, severity > rule.DefaultSeverity ? severity : rule.DefaultSeverity, rule.IsEnabledByDefault, customTags: [.. rule.CustomTags]);
        var probe = Diagnostic.Create(raised, Location.Create(tree, default));
        return CompilationWithAnalyzers.GetEffectiveDiagnostics([probe], built.Compilation).FirstOrDefault()?.Severity;
    }
}
