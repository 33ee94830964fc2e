using System.Text;

namespace Hone.Worker;

internal enum FileKind { Source, Additional, AnalyzerConfig }

internal sealed record FileEntry(string Path, FileKind Kind, string Fingerprint);

/// <summary>One version of one file, shared by every project and snapshot that holds it.</summary>
internal sealed class SourceFile(FileEntry entry, string content) : AdditionalText
{
    private static readonly WeakCache<SourceFile> Files = new();
    private readonly WeakCache<SyntaxTree> trees = new();
    private AnalyzerConfig? config;

    public override string Path => entry.Path;

    public FileKind Kind => entry.Kind;

    public SourceText Text { get; } = SourceText.From(content, Encoding.UTF8, SourceHashAlgorithm.Sha256);

    public AnalyzerConfig Config => config ??= AnalyzerConfig.Parse(Text, Path);

    public override SourceText GetText(CancellationToken cancellationToken = default) => Text;

    public SyntaxTree Parse(ProjectSettings settings) =>
        trees.Get(settings.ParseKey, () => CSharpSyntaxTree.ParseText(Text, settings.ParseOptions, Path));

    /// <param name="entries">Null stands for the file at the same position of <paramref name="earlier"/>.</param>
    public static async Task<SourceFile[]> Of(Snapshot snapshot, FileEntry?[] entries, SourceFile[] earlier)
    {
        static string Key(FileEntry entry) => $"{entry.Fingerprint}{entry.Kind}{entry.Path}";
        var known = entries.Select((entry, index) => entry is null ? earlier[index] : Files.Find(Key(entry))).ToArray();
        var missing = entries.Where((_, index) => known[index] is null).Select(entry => entry!.Path).ToArray();
        var texts = new Queue<string>(missing.Length == 0 ? [] : await Host.Ask<string[]>("Texts", missing, snapshot.Id));
        SourceFile Add(FileEntry entry, string text) => Files.Get(Key(entry), () => new(entry, text));
        return [.. entries.Select((entry, index) => known[index] ?? Add(entry!, texts.Dequeue()))];
    }
}
