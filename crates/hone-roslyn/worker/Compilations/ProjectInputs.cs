namespace Hone.Worker;

/// <summary>A project's settings and files, without the projects that it references.</summary>
internal sealed record ProjectInputs(string Fingerprint, ProjectSettings Settings, SourceFile[] Files, ConfigOptions Config)
{
    private static readonly ConcurrentDictionary<Guid, Recent<ProjectInputs>> Versions = new();
    private static readonly WeakCache<ProjectSettings> KnownSettings = new();
    private SyntaxTree[]? sources;

    /// <summary>Parsed on first use, with their surfaces.</summary>
    public SyntaxTree[] Sources => sources ??= Parse(FilesOf(FileKind.Source));

    public AnalyzerOptions AnalyzerOptions => new([.. FilesOf(FileKind.Additional)], Config);

    public SourceFile[] FilesOf(FileKind kind) => Array.FindAll(Files, file => file.Kind == kind);

    public static Task<ProjectInputs> Of(Snapshot snapshot, int project)
    {
        var entry = snapshot.Projects[project];
        var versions = Versions.GetOrAdd(entry.Guid, _ => new(3));
        return versions.Get(snapshot.Fingerprints[project], async () =>
        {
            var latest = versions.Finished().FirstOrDefault();
            var entries = await Host.Ask<FileEntry?[]>("Files", new object?[] { project, latest?.Fingerprint }, snapshot.Id);
            var files = await SourceFile.Of(snapshot, entries, latest?.Files ?? []);
            if (KnownSettings.Find(entry.Settings) is not { } settings)
            {
                var created = new ProjectSettings(await Host.Ask<SettingsEntry>("Settings", project, snapshot.Id));
                settings = KnownSettings.Get(entry.Settings, () => created);
            }
            var configs = Array.FindAll(files, file => file.Kind == FileKind.AnalyzerConfig);
            var config = versions.Finished().Select(earlier => earlier.Config).FirstOrDefault(earlier => earlier.Files.SequenceEqual(configs));
            return new(snapshot.Fingerprints[project], settings, files, config ?? new(configs));
        });
    }

    private SyntaxTree[] Parse(SourceFile[] files)
    {
        var trees = new SyntaxTree[files.Length];
        Parallel.For(0, files.Length, index => FileSurface.Of(trees[index] = files[index].Parse(Settings)));
        return trees;
    }
}
