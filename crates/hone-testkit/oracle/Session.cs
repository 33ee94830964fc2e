using Microsoft.CodeAnalysis.Diagnostics;
using Microsoft.CodeAnalysis.MSBuild;

namespace Hone.Oracle;

/// <summary>A root-relative path with a one-based line and column.</summary>
internal sealed record Place(string Path, int Line, int Column);

/// <summary>A solution as `MSBuildWorkspace` loads it, plus the references that only a restore would have given.</summary>
internal sealed class Session(Solution solution, string root)
{
    public Solution Solution { get; set; } = solution;

    /// <summary>Each file that a person wrote, once for each compilation, in a fixed order.</summary>
    public IEnumerable<Document> Sources => Solution.Projects.SelectMany(project => project.Documents)
        .Where(document => !Relative(document.FilePath!).Split('/').Any(part => part is "obj" or ".."))
        .OrderBy(document => document.FilePath, StringComparer.Ordinal).ThenBy(document => document.Project.Name, StringComparer.Ordinal);

    public static async Task<Session> Open(string path, string root)
    {
        var workspace = MSBuildWorkspace.Create();
        var loaded = path.EndsWith("proj", StringComparison.Ordinal) ? (await workspace.OpenProjectAsync(path)).Solution : await workspace.OpenSolutionAsync(path);
        var graph = loaded.GetProjectDependencyGraph();
        var solution = loaded;
        foreach (var id in graph.GetTopologicallySortedProjects())
        {
            solution = Complete(solution.GetProject(id)!).Solution;
        }
        return new(solution, root);
    }

    /// <summary>Expects the projects that this one references to be complete already.</summary>
    private static Project Complete(Project project)
    {
        var solution = project.Solution;
        var direct = project.ProjectReferences.Select(reference => solution.GetProject(reference.ProjectId)!).ToList();
        var inherited = direct.SelectMany(other => other.ProjectReferences).Select(reference => solution.GetProject(reference.ProjectId)!)
            .DistinctBy(other => other.FilePath).ExceptBy(direct.Select(other => other.FilePath), other => other.FilePath);
        var packs = Path.Combine(Program.Setting("Hone.DotnetRoot"), "packs");
        if (!project.MetadataReferences.Any(reference => FileOf(reference) == "mscorlib.dll"))
        {
            // The stand-in framework takes the place of any facades.
            project = project.WithMetadataReferences(NewestFramework(packs).UnionBy(project.MetadataReferences, FileOf));
        }
        var shared = direct.SelectMany(other => other.MetadataReferences).Where(reference => reference.Display!.StartsWith(packs, StringComparison.Ordinal)
            && !reference.Display.Contains("NETCore.App", StringComparison.Ordinal) && !reference.Display.Contains("NETStandard", StringComparison.Ordinal));
        return project
            .AddProjectReferences(inherited.Select(other => new ProjectReference(other.Id)))
            .AddMetadataReferences(shared.ExceptBy(project.MetadataReferences.Select(FileOf), FileOf))
            // Roslyn's searches throw on an analyzer that was never built.
            .WithAnalyzerReferences(project.AnalyzerReferences.Where(analyzer => analyzer is not UnresolvedAnalyzerReference));
    }

    private static string? FileOf(MetadataReference reference) => Path.GetFileName(reference.Display);

    private static MetadataReference[]? newestFramework;

    private static MetadataReference[] NewestFramework(string packs) => newestFramework ??=
    [
        .. Directory.GetFiles(
            Path.Combine(Directory.GetDirectories(Path.Combine(packs, "Microsoft.NETCore.App.Ref")).MaxBy(pack => Version.Parse(Path.GetFileName(pack).Split('-')[0]))!, "ref"),
            "*.dll", SearchOption.AllDirectories).Select(path => MetadataReference.CreateFromFile(path)),
    ];

    public string Relative(string path) => Path.GetRelativePath(root, Path.Combine(root, path)).Replace('\\', '/');

    public Document[] DocumentsAt(string path) => [.. Solution.GetDocumentIdsWithFilePath(Path.GetFullPath(path, root)).Select(id => Solution.GetDocument(id)!)];

    public Place PlaceOf(FileLinePositionSpan span) => new(Relative(span.Path), span.StartLinePosition.Line + 1, span.StartLinePosition.Character + 1);

    public Place PlaceOf(Location location) => PlaceOf(location.GetLineSpan());

    /// <summary>What the token at a place declares or names, in each compilation of its file.</summary>
    public async IAsyncEnumerable<ISymbol> SymbolsAt(Place place)
    {
        foreach (var document in DocumentsAt(place.Path))
        {
            var position = (await document.GetTextAsync()).Lines.GetPosition(new(place.Line - 1, place.Column - 1));
            var token = (await document.GetSyntaxRootAsync())!.FindToken(position);
            if (token.SpanStart == position && SymbolAt((await document.GetSemanticModelAsync())!, token) is { } symbol)
            {
                yield return symbol;
            }
        }
    }

    public static ISymbol? SymbolAt(SemanticModel model, SyntaxToken token) => token.Parent switch
    {
        // The opening parenthesis stands for a primary constructor, whose name is its type's.
        ParameterListSyntax { Parent: TypeDeclarationSyntax type } => (model.GetDeclaredSymbol(type)?.InstanceConstructors)?
            .FirstOrDefault(constructor => constructor.DeclaringSyntaxReferences.Any(reference => reference.GetSyntax() == type)),
        SimpleNameSyntax { Parent: NameEqualsSyntax { Parent: UsingDirectiveSyntax or AnonymousObjectMemberDeclaratorSyntax } name } => model.GetDeclaredSymbol(name.Parent!),
        SimpleNameSyntax name => model.GetSymbolInfo(name).Symbol is { } named ? ((named as IMethodSymbol)?.ReducedFrom ?? named).OriginalDefinition : null,
        { } node => model.GetDeclaredSymbol(node),
        null => null,
    };

    /// <summary>The token that stands for what a node declares.</summary>
    public static SyntaxToken NameOf(SyntaxNode node) => node switch
    {
        BaseNamespaceDeclarationSyntax space => space.Name.GetLastToken(),
        OperatorDeclarationSyntax @operator => @operator.OperatorKeyword,
        ConversionOperatorDeclarationSyntax conversion => conversion.OperatorKeyword,
        IndexerDeclarationSyntax indexer => indexer.ThisKeyword,
        ParameterListSyntax { Parent: TypeDeclarationSyntax and not ExtensionBlockDeclarationSyntax } primary => primary.OpenParenToken,
        NameEqualsSyntax { Parent: UsingDirectiveSyntax or AnonymousObjectMemberDeclaratorSyntax } name => name.Name.Identifier,
        SimpleNameSyntax or TupleElementSyntax => default,
        _ => node.ChildTokens().FirstOrDefault(token => token.IsKind(SyntaxKind.IdentifierToken)),
    };
}
