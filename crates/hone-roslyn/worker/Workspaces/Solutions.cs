using System.Composition.Hosting;
using System.Reflection;
using Microsoft.CodeAnalysis.Host.Mef;

namespace Hone.Worker;

/// <summary>A snapshot as a Roslyn <see cref="Solution"/>, for what needs Workspaces: formatting, code actions and plugins.</summary>
internal static class Solutions
{
    public static readonly Lazy<Assembly[]> FeatureAssemblies = new(() =>
        [.. new[] { "Workspaces", "CSharp.Workspaces", "Features", "CSharp.Features" }.Select(name => Assembly.Load($"Microsoft.CodeAnalysis.{name}"))]);

    public static readonly Lazy<CompositionHost> Composition = new(() => new ContainerConfiguration().WithAssemblies(FeatureAssemblies.Value).CreateContainer());

    private static readonly Lazy<InertWorkspace> Workspace = new(() => new(MefHostServices.Create(Composition.Value)));
    private static readonly Recent<Version> Versions = new(2);

    /// <summary>Gives Roslyn's services and stays empty: changes go through the host.</summary>
    private sealed class InertWorkspace(MefHostServices services) : Workspace(services, "Custom")
    {
        public override bool CanApplyChange(ApplyChangesKind feature) => true;

        public override bool TryApplyChanges(Solution newSolution) => false;
    }

    private sealed record Version(Solution Solution, ProjectEntry[] Projects, ProjectInputs[] Inputs);

    public static async Task<Solution> Solution(this Snapshot snapshot) => (await Versions.Get(snapshot.Id, async () =>
    {
        var inputs = await Task.WhenAll(snapshot.Projects.Select((_, project) => snapshot.Inputs(project)));
        var latest = Versions.Finished().Find(version => version.Projects.Select(entry => entry.Settings).SequenceEqual(snapshot.Projects.Select(entry => entry.Settings)));
        var solution = latest?.Solution ?? Empty(snapshot, inputs);
        for (var project = 0; project < inputs.Length; project++)
        {
            solution = WithFiles(solution, snapshot.ProjectId(project), latest?.Inputs[project].Files ?? [], inputs[project].Files);
        }
        // An empty analyzer reference is a mark that survives every edit and costs no compilation.
        return new(solution.WithAnalyzerReferences([new AnalyzerImageReference([])]), snapshot.Projects, inputs);
    })).Solution;

    /// <summary>Whether a solution was made from a snapshot's own, rather than from another snapshot's or from nothing.</summary>
    public static bool IsDerivedFrom(this Solution solution, Solution origin) => solution.AnalyzerReferences.Contains(origin.AnalyzerReferences[0]);

    public static ProjectId ProjectId(this Snapshot snapshot, int project) => Microsoft.CodeAnalysis.ProjectId.CreateFromSerialized(snapshot.Projects[project].Guid);

    public static async Task<Document> Document(this Snapshot snapshot, int project, string path) =>
        (await snapshot.Solution()).GetProject(snapshot.ProjectId(project))!.Documents.FirstOrDefault(document => document.FilePath == path)
            ?? throw new Refusal("InvalidRequest", $"{path} is not a C# source file.");

    private static Solution Empty(Snapshot snapshot, ProjectInputs[] inputs) => inputs.Index().Aggregate(Workspace.Value.CurrentSolution, (solution, item) =>
    {
        var (entry, settings) = (snapshot.Projects[item.Index], item.Item.Settings);
        var links = entry.References.Select(link => new ProjectReference(snapshot.ProjectId(link.Project), link.Aliases));
        var info = ProjectInfo.Create(
            snapshot.ProjectId(item.Index), VersionStamp.Create(), settings.Entry.Name, entry.AssemblyName, LanguageNames.CSharp, entry.Path,
            compilationOptions: settings.CompilationOptions, parseOptions: settings.ParseOptions, projectReferences: links,
            metadataReferences: settings.References.Distinct(), analyzerReferences: settings.Analyzers.Distinct());
        return solution.AddProject(info).GetProject(info.Id)!.WithDefaultNamespace(settings.Entry.DefaultNamespace).Solution;
    });

    private static Solution WithFiles(Solution solution, ProjectId project, SourceFile[] before, SourceFile[] after)
    {
        var gone = before.Except(after).ToDictionary(file => (file.Kind, file.Path));
        DocumentId IdOf(SourceFile file) => solution.GetDocumentIdsWithFilePath(file.Path).First(id => id.ProjectId == project && file.Kind switch
        {
            FileKind.Source => solution.ContainsDocument(id),
            FileKind.Additional => solution.ContainsAdditionalDocument(id),
            _ => solution.ContainsAnalyzerConfigDocument(id),
        });
        var added = new List<SourceFile>();
        foreach (var file in after.Except(before))
        {
            if (file.Kind == FileKind.Source && gone.Remove((file.Kind, file.Path)))
            {
                solution = solution.WithDocumentText(IdOf(file), file.Text);
            }
            else
            {
                added.Add(file);
            }
        }
        var directory = Path.GetDirectoryName(solution.GetProject(project)!.FilePath)!;
        ImmutableArray<DocumentId> Gone(FileKind kind) => [.. gone.Values.Where(file => file.Kind == kind).Select(IdOf)];
        ImmutableArray<DocumentInfo> Added(FileKind kind) => [.. added.Where(file => file.Kind == kind).Select(file => DocumentInfo.Create(
            DocumentId.CreateNewId(project), Path.GetFileName(file.Path),
            Path.GetRelativePath(directory, file.Path).Split(Path.DirectorySeparatorChar)[..^1] is var folders && folders is not ["..", ..] ? folders : [],
            loader: TextLoader.From(TextAndVersion.Create(file.Text, VersionStamp.Create())), filePath: file.Path))];
        return solution
            .RemoveDocuments(Gone(FileKind.Source)).AddDocuments(Added(FileKind.Source))
            .RemoveAdditionalDocuments(Gone(FileKind.Additional)).AddAdditionalDocuments(Added(FileKind.Additional))
            .RemoveAnalyzerConfigDocuments(Gone(FileKind.AnalyzerConfig)).AddAnalyzerConfigDocuments(Added(FileKind.AnalyzerConfig));
    }
}
