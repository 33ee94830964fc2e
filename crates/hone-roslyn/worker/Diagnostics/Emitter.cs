using System.Reflection;
using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis.Emit;

namespace Hone.Worker;

/// <summary>
/// Lowers bodies to IL for the errors that binding does not show. Roslyn's public way takes a whole project and also
/// writes an assembly, so this calls the step that hot reload uses to compile a few types.
/// </summary>
internal static class Emitter
{
    private const BindingFlags Internal = BindingFlags.Instance | BindingFlags.NonPublic;

    /// <summary>Says only that a referenced project has errors, which that project reports.</summary>
    private const string UnexplainedFailure = "CS7038";

    /// <summary>A state machine cannot hold every local, its builder may lack a member, and UTF-8 cannot hold every string.</summary>
    private static readonly Regex Fallible = new("async|await|yield|\"[uU]8");

    private static readonly MethodInfo? CreateModule = typeof(Compilation).GetMethod("CreateModuleBuilder", Internal);
    private static readonly MethodInfo? CompileMethods = typeof(Compilation).GetMethod("CompileMethods", Internal);
    private static readonly MethodInfo? PublicSymbol = typeof(Compilation).Assembly.GetType("Microsoft.CodeAnalysis.Symbols.ISymbolInternal")?.GetMethod("GetISymbol");

    /// <summary>The errors in some trees, or else in the whole compilation.</summary>
    public static IEnumerable<Diagnostic> Errors(CSharpCompilation compilation, SyntaxTree[]? trees, CancellationToken cancellation)
    {
        var found = Lower(compilation, trees, cancellation) ?? compilation.Emit(Stream.Null, cancellationToken: cancellation).Diagnostics;
        return found.Where(diagnostic => diagnostic is { DefaultSeverity: DiagnosticSeverity.Error, Id: not UnexplainedFailure }
            && (trees is null || diagnostic.Location.SourceTree is not { } tree || trees.Contains(tree)));
    }

    /// <summary>Null if this compiler does it in another way.</summary>
    private static IEnumerable<Diagnostic>? Lower(CSharpCompilation compilation, SyntaxTree[]? trees, CancellationToken cancellation)
    {
        if (PublicSymbol is null || CreateModule?.GetParameters() is not { Length: 8 } || CompileMethods?.GetParameters() is not [_, _, { Name: "diagnostics", ParameterType: var bagType }, _, _])
        {
            return null;
        }
        var isAllFallible = CanAnyBodyFail(compilation);
        var wanted = (trees ?? [.. compilation.SyntaxTrees]).Where(tree => isAllFallible || Fallible.IsMatch(tree.ToString())).ToHashSet();
        if (wanted.Count == 0)
        {
            return [];
        }
        Predicate<object> filter = symbol => PublicSymbol.Invoke(symbol, null) switch
        {
            INamespaceOrTypeSymbol container => container.Locations.Any(location => location.SourceTree is { } tree && wanted.Contains(tree)),
            IMethodSymbol { MethodKind: MethodKind.Ordinary } method when !isAllFallible =>
                (method.PartialImplementationPart ?? method).DeclaringSyntaxReferences.Any(part => Fallible.IsMatch(part.GetSyntax(cancellation).ToString())),
            _ => true,
        };
        // Lowering fixes the set of anonymous types, so a part is done in a copy.
        var (target, bag) = (trees is null ? compilation : compilation.Clone(), Activator.CreateInstance(bagType)!);
        object? Call(MethodInfo method, params object?[] arguments) => method.Invoke(target, BindingFlags.DoNotWrapExceptions, null, arguments, null);
        if (Call(CreateModule, new EmitOptions(), null, null, null, null, null, bag, cancellation) is { } module)
        {
            Call(CompileMethods, module, false, bag, filter, cancellation);
        }
        return bagType.GetMethod("AsEnumerable", [])?.Invoke(bag, null) as IEnumerable<Diagnostic>;
    }

    /// <summary>An older framework or a polyfill may lack a member that lowering calls, and an interceptor may not fit any call.</summary>
    private static bool CanAnyBodyFail(Compilation compilation) =>
        compilation.ObjectType.ContainingAssembly?.Identity is not { Name: "System.Runtime", Version.Major: >= 8 }
        || compilation.GetTypesByMetadataName("System.Runtime.CompilerServices.RuntimeHelpers").Any(type => !type.DeclaringSyntaxReferences.IsEmpty)
        || compilation.ContainsSymbolsWithName("InterceptsLocationAttribute", SymbolFilter.Type)
        || !compilation.GetTypesByMetadataName("System.Runtime.CompilerServices.InterceptsLocationAttribute").IsEmpty;
}
