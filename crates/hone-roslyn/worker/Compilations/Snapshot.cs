namespace Hone.Worker;

/// <param name="Settings">A fingerprint of the project's settings.</param>
internal sealed record ProjectEntry(Guid Guid, string Path, string AssemblyName, string Settings, ProjectLink[] References);

internal sealed record ProjectLink(int Project, ImmutableArray<string> Aliases);

/// <summary>One state of the host's solution. Everything in it is asked of the host when first needed.</summary>
internal sealed class Snapshot(string id, ProjectEntry[] projects, string[] fingerprints)
{
    private sealed record Entry(string Settings, string[] Fingerprints);

    private static readonly Recent<ProjectEntry[]> ProjectsBySettings = new(3);
    private static readonly Recent<Snapshot> Snapshots = new(3);
    private readonly Recent<BuiltProject>[] built = [.. projects.Select(_ => new Recent<BuiltProject>(1))];

    public string Id => id;

    public ProjectEntry[] Projects => projects;

    /// <summary>Each covers a project's settings and its own files.</summary>
    public string[] Fingerprints => fingerprints;

    public static Task<Snapshot> Of(string? id) => id is null ? Task.FromResult(new Snapshot("", [], [])) : Snapshots.Get(id, async () =>
    {
        var entry = await Host.Ask<Entry>("Snapshot", 0, id);
        return new(id, await ProjectsBySettings.Get(entry.Settings, () => Host.Ask<ProjectEntry[]>("Projects", 0, id)), entry.Fingerprints);
    });

    public Task<ProjectInputs> Inputs(int project) => ProjectInputs.Of(this, project);

    /// <summary>A project's compilation, with its generators' output.</summary>
    public Task<BuiltProject> Built(int project) => built[project].Get("", () => BuiltProject.Of(this, project));
}
