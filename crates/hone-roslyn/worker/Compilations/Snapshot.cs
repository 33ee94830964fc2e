namespace Hone.Worker;

/// <param name="Fingerprint">Covers the project's settings and its own files.</param>
/// <param name="Settings">Covers its settings alone.</param>
internal sealed record ProjectEntry(
    Guid Guid, string Path, string AssemblyName, string Fingerprint, string Settings, ProjectLink[] References);

internal sealed record ProjectLink(int Project, ImmutableArray<string> Aliases);

/// <summary>One state of the host's solution. Everything in it is asked of the host when first needed.</summary>
internal sealed class Snapshot(string id, ProjectEntry[] projects)
{
    private static readonly Recent<Snapshot> Snapshots = new(3);
    private readonly Recent<BuiltProject>[] built = [.. projects.Select(_ => new Recent<BuiltProject>(1))];

    public string Id => id;

    public ProjectEntry[] Projects => projects;

    public static Task<Snapshot> Of(string? id) => id is null
        ? Task.FromResult(new Snapshot("", []))
        : Snapshots.Get(id, async () => new(id, await Host.Ask<ProjectEntry[]>("Projects", 0, id)));

    public Task<ProjectInputs> Inputs(int project) => ProjectInputs.Of(this, project);

    /// <summary>A project's compilation, with its generators' output.</summary>
    public Task<BuiltProject> Built(int project) => built[project].Get("", () => BuiltProject.Of(this, project));
}
