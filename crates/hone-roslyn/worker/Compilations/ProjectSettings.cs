namespace Hone.Worker;

internal sealed record Binary(string Path, string Stamp);

internal sealed record BinaryReference(Binary Binary, ImmutableArray<string> Aliases, bool EmbedInteropTypes);

internal sealed record SettingsEntry(
    string Name, string Directory, string AssemblyName, string DefaultNamespace, string[] Arguments,
    BinaryReference[] References, Binary[] Analyzers);

/// <summary>A compiler command line, as Roslyn's objects.</summary>
internal sealed class ProjectSettings
{
    private static readonly WeakCache<PortableExecutableReference> Assemblies = new();

    public ProjectSettings(SettingsEntry entry)
    {
        Entry = entry;
        var arguments = CSharpCommandLineParser.Default.Parse(entry.Arguments, entry.Directory, sdkDirectory: null);
        var parse = arguments.ParseOptions;
        // A `cref` is a use even in a project that writes no documentation file.
        ParseOptions = parse.DocumentationMode == DocumentationMode.None ? parse.WithDocumentationMode(DocumentationMode.Parse) : parse;
        ParseKey = string.Join(' ', [parse.LanguageVersion, parse.DocumentationMode, .. parse.PreprocessorSymbolNames, .. parse.Features]);
        CompilationOptions = arguments.CompilationOptions
            .WithAssemblyIdentityComparer(DesktopAssemblyIdentityComparer.Default)
            .WithStrongNameProvider(new DesktopStrongNameProvider(arguments.KeyFileSearchPaths))
            .WithXmlReferenceResolver(new XmlFileResolver(entry.Directory))
            .WithSourceReferenceResolver(new SourceFileResolver([], entry.Directory));
        References = Array.ConvertAll(entry.References, Load);
        Analyzers = Array.ConvertAll(entry.Analyzers, analyzer => AnalyzerLoader.Reference(analyzer, entry.Analyzers));
    }

    public SettingsEntry Entry { get; }

    public CSharpParseOptions ParseOptions { get; }

    /// <summary>Equal for projects that can share syntax trees.</summary>
    public string ParseKey { get; }

    public CSharpCompilationOptions CompilationOptions { get; }

    public MetadataReference[] References { get; }

    public AnalyzerReference[] Analyzers { get; }

    /// <summary>The image is read whole, so the file is never locked.</summary>
    private static MetadataReference Load(BinaryReference reference)
    {
        var (path, stamp) = reference.Binary;
        var properties = new MetadataReferenceProperties(MetadataImageKind.Assembly, reference.Aliases, reference.EmbedInteropTypes);
        var key = $"{stamp}{reference.EmbedInteropTypes}{string.Join(',', reference.Aliases)} {path}";
        return Assemblies.Get(key, () => MetadataReference.CreateFromFile(path, properties));
    }
}
