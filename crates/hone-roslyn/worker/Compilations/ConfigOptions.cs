using System.Diagnostics.CodeAnalysis;

namespace Hone.Worker;

/// <summary>A project's editorconfig files, for analyzers and generators, and for the compiler's severities.</summary>
internal sealed class ConfigOptions : AnalyzerConfigOptionsProvider
{
    private readonly AnalyzerConfigSet set;
    private readonly ConcurrentDictionary<string, Options> byPath = new();

    public ConfigOptions(SourceFile[] files)
    {
        Files = files;
        set = AnalyzerConfigSet.Create(files.Select(file => file.Config).ToList());
        GlobalOptions = new Options(set.GlobalConfigOptions);
        TreeOptions = new Severities(this);
    }

    public SourceFile[] Files { get; }

    public SyntaxTreeOptionsProvider TreeOptions { get; }

    public override AnalyzerConfigOptions GlobalOptions { get; }

    public override AnalyzerConfigOptions GetOptions(SyntaxTree tree) => For(tree.FilePath);

    public override AnalyzerConfigOptions GetOptions(AdditionalText textFile) => For(textFile.Path);

    /// <summary>Every value that applies to a file, severities included.</summary>
    public Dictionary<string, string> ValuesFor(string path) => set.GlobalConfigOptions.TreeOptions.SetItems(For(path).Result.TreeOptions)
        .Select(pair => KeyValuePair.Create($"dotnet_diagnostic.{pair.Key}.severity", pair.Value switch
        {
            ReportDiagnostic.Warn => "warning",
            ReportDiagnostic.Info => "suggestion",
            ReportDiagnostic.Hidden => "silent",
            ReportDiagnostic.Suppress => "none",
            var other => other.ToString().ToLowerInvariant(),
        })).UnionBy(For(path).Result.AnalyzerOptions, pair => pair.Key).ToDictionary();

    /// <summary>Equal for trees that the same sections apply to.</summary>
    public object Identity(SyntaxTree tree) => (For(tree.FilePath).Result.TreeOptions, For(tree.FilePath).Result.AnalyzerOptions);

    private Options For(string path) => byPath.GetOrAdd(path, _ => new(set.GetOptionsForSourcePath(path)));

    private sealed class Options(AnalyzerConfigOptionsResult result) : AnalyzerConfigOptions
    {
        public AnalyzerConfigOptionsResult Result => result;

        public override IEnumerable<string> Keys => result.AnalyzerOptions.Keys;

        public override bool TryGetValue(string key, [NotNullWhen(true)] out string? value) => result.AnalyzerOptions.TryGetValue(key, out value);
    }

    private sealed class Severities(ConfigOptions options) : SyntaxTreeOptionsProvider
    {
        public override GeneratedKind IsGenerated(SyntaxTree tree, CancellationToken cancellationToken) =>
            options.GetOptions(tree).TryGetValue("generated_code", out var value) && bool.TryParse(value, out var marked)
                ? (marked ? GeneratedKind.MarkedGenerated : GeneratedKind.NotGenerated)
                : GeneratedKind.Unknown;

        public override bool TryGetDiagnosticValue(SyntaxTree tree, string diagnosticId, CancellationToken cancellationToken, out ReportDiagnostic severity) =>
            options.For(tree.FilePath).Result.TreeOptions.TryGetValue(diagnosticId, out severity);

        public override bool TryGetGlobalDiagnosticValue(string diagnosticId, CancellationToken cancellationToken, out ReportDiagnostic severity) =>
            options.set.GlobalConfigOptions.TreeOptions.TryGetValue(diagnosticId, out severity);
    }
}
