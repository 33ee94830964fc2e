using System.Text;
using Microsoft.CodeAnalysis.Emit;

namespace Hone.Worker;

/// <summary>Compiles a plugin's sources, given by path, against the runtime, Roslyn, the API and its own libraries. None of it runs.</summary>
internal sealed record CompilePlugin(Dictionary<string, string> Sources, Dictionary<string, byte[]> Libraries) : IRequest
{
    /// <summary>The implicit usings of an SDK project.</summary>
    private static readonly string[] Usings = ["System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Net.Http", "System.Threading", "System.Threading.Tasks"];

    private sealed record Problem(string Id, string Message);

    private sealed record Compiled(byte[]? Image, Problem[] Errors);

    public async Task<object> Run(Call call)
    {
        var trees = Sources.Append(new("ImplicitUsings.cs", string.Concat(Usings.Select(name => $"global using {name};"))))
            .Select(source => CSharpSyntaxTree.ParseText(source.Value, path: source.Key, encoding: Encoding.UTF8));
        var roslyn = Solutions.FeatureAssemblies.Value.Append(typeof(Compilation).Assembly).Append(typeof(CSharpCompilation).Assembly);
        var references = ((string)AppContext.GetData("TRUSTED_PLATFORM_ASSEMBLIES")!).Split(Path.PathSeparator, StringSplitOptions.RemoveEmptyEntries)
            .Union(roslyn.Append(typeof(CompilePlugin).Assembly).Select(assembly => assembly.Location))
            .Select(path => MetadataReference.CreateFromFile(path))
            .Concat(Libraries.Select(library => MetadataReference.CreateFromImage(library.Value, filePath: library.Key + ".dll")));
        var options = new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, nullableContextOptions: NullableContextOptions.Enable, deterministic: true);
        var image = new MemoryStream();
        var result = CSharpCompilation.Create("Hone.CompiledPlugin", trees, references, options)
            .Emit(image, options: new(debugInformationFormat: DebugInformationFormat.Embedded), cancellationToken: call.Cancellation);
        var errors = result.Diagnostics.Where(diagnostic => diagnostic.Severity == DiagnosticSeverity.Error);
        return new Compiled(result.Success ? image.ToArray() : null, [.. errors.Select(error => new Problem(error.Id, error.ToString()))]);
    }
}
