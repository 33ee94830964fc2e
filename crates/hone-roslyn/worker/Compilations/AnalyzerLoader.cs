using System.Reflection;
using System.Runtime.Loader;

namespace Hone.Worker;

/// <summary>Loads one build of one directory of analyzers, apart from all others, without locking the user's files.</summary>
internal sealed class AnalyzerLoader(string directory, Binary[] siblings) : AssemblyLoadContext, IAnalyzerAssemblyLoader
{
    private static readonly Dictionary<string, AnalyzerLoader> Loaders = [];
    private readonly ConcurrentDictionary<string, AnalyzerFileReference> references = new();
    private readonly Dictionary<string, Assembly> loaded = [];

    /// <summary>Why an analyzer file could not be loaded.</summary>
    public static ConcurrentDictionary<AnalyzerReference, string> Failures { get; } = new(ReferenceEqualityComparer.Instance);

    public static AnalyzerReference Reference(Binary analyzer, Binary[] all)
    {
        var directory = Path.GetDirectoryName(analyzer.Path)!;
        var key = directory + string.Concat(all.Where(other => Path.GetDirectoryName(other.Path) == directory).Select(other => other.Stamp));
        AnalyzerLoader? loader;
        lock (Loaders)
        {
            if (!Loaders.TryGetValue(key, out loader))
            {
                Loaders[key] = loader = new(directory, all);
            }
        }
        return loader.references.GetOrAdd(analyzer.Path, path =>
        {
            var reference = new AnalyzerFileReference(path, loader);
            reference.AnalyzerLoadFailed += (_, failure) => Failures[reference] = $"{failure.ErrorCode} {failure.Message}";
            return reference;
        });
    }

    public void AddDependencyLocation(string fullPath)
    {
    }

    public Assembly LoadFromPath(string path)
    {
        lock (loaded)
        {
            // Nobody rebuilds the SDK's own files, and loading them in place keeps their precompiled code.
            return loaded.GetValueOrDefault(path) ?? (loaded[path] = path.StartsWith(Program.DotnetRoot, StringComparison.Ordinal)
                ? LoadFromAssemblyPath(path)
                : LoadFromStream(new MemoryStream(File.ReadAllBytes(path))));
        }
    }

    /// <summary>Roslyn and the runtime are always the worker's own, or an analyzer's types would not match.</summary>
    protected override Assembly? Load(AssemblyName name)
    {
        var file = name.Name + ".dll";
        var shared = Program.RoslynDirectories.Append(Path.GetDirectoryName(typeof(object).Assembly.Location)!);
        var candidates = siblings.Select(sibling => sibling.Path).Where(path => Path.GetFileName(path) == file).Prepend(Path.Combine(directory, file));
        var isPlatform = name.Name!.StartsWith("System.", StringComparison.Ordinal) || name.Name.StartsWith("Microsoft.CodeAnalysis", StringComparison.Ordinal);
        return isPlatform && shared.Any(place => File.Exists(Path.Combine(place, file))) ? null
            : candidates.FirstOrDefault(File.Exists) is { } found ? LoadFromPath(found)
            : null;
    }
}
