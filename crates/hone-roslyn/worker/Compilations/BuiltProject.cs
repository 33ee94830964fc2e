using System.Diagnostics.CodeAnalysis;
using System.Text;

namespace Hone.Worker;

internal sealed record GeneratedFile(string Path, string Text);

internal sealed record Output(Guid Fingerprint, GeneratedFile[] Files);

/// <summary>A project's compilation after its generators ran, derived from its latest one where that saves work.</summary>
internal sealed class BuiltProject
{
    private static readonly ConcurrentDictionary<Guid, Recent<BuiltProject>> Versions = new();
    private static readonly WeakCache<CompilationReference> BySurface = new();
    private static readonly WeakCache<FileSurface[]> FilesBySurface = new();
    private readonly CSharpCompilation ungenerated;
    private readonly GeneratorDriver driver;
    private readonly string[] idleGenerators;
    private Dictionary<string, SyntaxTree> trees;
    private BuiltProject? withOtherOutput;

    private BuiltProject(ProjectEntry entry, ProjectInputs inputs, SyntaxTree[] sources, string[] idleGenerators, BuiltProject[] dependencies, BuiltProject? latest)
    {
        (Inputs, this.idleGenerators) = (inputs, idleGenerators);
        var settings = inputs.Settings;
        MetadataReference[] references =
            [.. settings.References, .. dependencies.Zip(entry.References, (built, link) => link.Aliases.IsEmpty ? built.Reference : built.Reference.WithAliases(link.Aliases))];
        var additional = ImmutableArray.Create<AdditionalText>(inputs.FilesOf(FileKind.Additional));
        if (latest is not null && latest.Inputs.Settings == settings && latest.Inputs.Config == inputs.Config && latest.idleGenerators.SequenceEqual(idleGenerators))
        {
            ungenerated = WithSources(latest.ungenerated, sources);
            ungenerated = ungenerated.ExternalReferences.SequenceEqual(references) ? ungenerated : ungenerated.WithReferences(references);
            driver = latest.driver.ReplaceAdditionalTexts(additional);
        }
        else
        {
            var options = settings.CompilationOptions.WithSyntaxTreeOptionsProvider(inputs.Config.TreeOptions);
            ungenerated = CSharpCompilation.Create(entry.AssemblyName, sources, references, options);
            var generators = settings.Analyzers.Where(analyzer => !idleGenerators.Contains(analyzer.FullPath)).SelectMany(analyzer => analyzer.GetGenerators(LanguageNames.CSharp));
            var output = Path.Combine(settings.Entry.Directory, "obj", "generated");
            driver = CSharpGeneratorDriver.Create(generators, additional, settings.ParseOptions, inputs.Config, new(default, false, output));
        }
        driver = driver.RunGenerators(ungenerated);
        GeneratorResults = driver.GetRunResult();
        var generated = GeneratorResults.GeneratedTrees;
        SetOutput(generated, Guid.Parse(Surfaces.Combine(generated.Select(tree => tree.FilePath + Convert.ToHexString(tree.GetText().GetContentHash().AsSpan())))));
        var files = Compilation.SyntaxTrees.Select(FileSurface.Of).ToArray();
        Surface = Surfaces.Combine(files.Select(file => file.Whole));
        Files = FilesBySurface.Get(Surface, () => files);
        DeepSurface = Surfaces.Combine([entry.Settings, Surface, .. dependencies.Select(built => built.DeepSurface)]);
        Reference = BySurface.Get(DeepSurface, () => Compilation.ToMetadataReference());
    }

    public ProjectInputs Inputs { get; }

    public CSharpCompilation Compilation { get; private set; }

    public ImmutableArray<SyntaxTree> GeneratedTrees { get; private set; }

    public Guid OutputFingerprint { get; private set; }

    public GeneratorDriverRunResult GeneratorResults { get; }

    /// <summary>A fingerprint of the project's declarations, generated ones included.</summary>
    public string Surface { get; }

    /// <summary>What <see cref="Surface"/> covers: each source, then each generated file.</summary>
    public FileSurface[] Files { get; }

    /// <summary>Covers the settings and the surfaces of the referenced projects too.</summary>
    public string DeepSurface { get; }

    /// <summary>
    /// What dependants compile against: the first compilation with this surface, so that an edit to a body leaves
    /// theirs alone. Its syntax may be out of date, so never take a position from another project's symbol.
    /// </summary>
    private CompilationReference Reference { get; }

    /// <summary>The files of a surface, if some compilation still has it.</summary>
    public static FileSurface[]? FilesOf(string surface) => FilesBySurface.Find(surface);

    /// <summary>This project with other generated files. Dependants still compile against its own.</summary>
    public BuiltProject With(Output output)
    {
        if (withOtherOutput is not { } other || other.OutputFingerprint != output.Fingerprint)
        {
            other = (BuiltProject)MemberwiseClone();
            other.SetOutput([.. output.Files.Select(file => CSharpSyntaxTree.ParseText(file.Text, Inputs.Settings.ParseOptions, file.Path, Encoding.UTF8))], output.Fingerprint);
            other.withOtherOutput = null;
            withOtherOutput = other;
        }
        return other;
    }

    public SyntaxTree Tree(string path) =>
        trees.GetValueOrDefault(path) ?? throw new Refusal("DocumentNotFound", $"{path} is not a C# source of {Compilation.AssemblyName}.");

    /// <summary>A model that skips nullable flow analysis, which names do not depend on.</summary>
#pragma warning disable RSEXPERIMENTAL001
    public SemanticModel QuickModel(SyntaxTree tree) => Compilation.GetSemanticModel(tree, SemanticModelOptions.DisableNullableAnalysis);
#pragma warning restore RSEXPERIMENTAL001

    public static async Task<BuiltProject> Of(Snapshot snapshot, int project)
    {
        var entry = snapshot.Projects[project];
        var pending = Task.WhenAll(entry.References.Select(link => snapshot.Built(link.Project)));
        var inputs = await snapshot.Inputs(project);
        var sources = inputs.Sources;
        var dependencies = await pending;
        var versions = Versions.GetOrAdd(entry.Guid, _ => new(3));
        var key = snapshot.Fingerprints[project] + string.Concat(dependencies.Select(built => built.DeepSurface));
        return await versions.Get(key, async () =>
        {
            var hasTopLevelStatements = sources.Any(tree => tree.GetCompilationUnitRoot().Members.Any(SyntaxKind.GlobalStatement));
            var idleGenerators = await Host.Ask<string[]>("IdleGenerators", new object[] { project, hasTopLevelStatements }, snapshot.Id);
            return new BuiltProject(entry, inputs, sources, idleGenerators, dependencies, versions.Finished().FirstOrDefault());
        });
    }

    [MemberNotNull(nameof(Compilation), nameof(trees))]
    private void SetOutput(ImmutableArray<SyntaxTree> generated, Guid fingerprint)
    {
        (GeneratedTrees, OutputFingerprint) = (generated, fingerprint);
        Compilation = ungenerated.AddSyntaxTrees(generated);
        trees = Compilation.SyntaxTrees.DistinctBy(tree => tree.FilePath).ToDictionary(tree => tree.FilePath);
    }

    private static CSharpCompilation WithSources(CSharpCompilation compilation, SyntaxTree[] sources)
    {
        const int FewEnoughToReplace = 16;
        var changed = compilation.SyntaxTrees.Zip(sources).Where(pair => pair.First != pair.Second).ToList();
        return compilation.SyntaxTrees.Length == sources.Length && changed.Count <= FewEnoughToReplace && changed.All(pair => pair.First.FilePath == pair.Second.FilePath)
            ? changed.Aggregate(compilation, (current, pair) => current.ReplaceSyntaxTree(pair.First, pair.Second))
            : compilation.RemoveAllSyntaxTrees().AddSyntaxTrees(sources);
    }
}
