using System.Reflection;
using System.Runtime.CompilerServices;
using Microsoft.CodeAnalysis.CodeFixes;
using Microsoft.CodeAnalysis.CodeRefactorings;

namespace Hone.Worker;

internal sealed record ProviderName(string TypeName, string AssemblyName, string AssemblyVersion)
{
    public static ProviderName Of(object provider) =>
        new(provider.GetType().FullName!, provider.GetType().Assembly.GetName().Name!, $"{provider.GetType().Assembly.GetName().Version}");
}

/// <summary>The code fixes and refactorings of the SDK, and those that come with a project's analyzers.</summary>
internal static class Providers
{
    private static readonly Lazy<object[]> OfSdk = new(() =>
        [.. Solutions.Composition.Value.GetExports<CodeFixProvider>().Concat<object>(Solutions.Composition.Value.GetExports<CodeRefactoringProvider>()).Where(provider => IsForCSharp(provider.GetType()))]);

    private static readonly ConditionalWeakTable<AnalyzerReference, object[]> OfReferences = new();

    /// <summary>A project that enforces code style refers to copies of the SDK's own, which are passed over.</summary>
    public static IEnumerable<object> Of(Project project) => OfSdk.Value
        .Concat(project.AnalyzerReferences.OfType<AnalyzerFileReference>().Where(reference => !reference.Display.StartsWith("Microsoft.CodeAnalysis.", StringComparison.Ordinal) || !reference.Display.Contains(".CodeStyle"))
            .SelectMany(reference => OfReferences.GetValue(reference, _ => [.. TypesIn(reference).Select(Create).OfType<object>()])))
        .DistinctBy(provider => provider.GetType().FullName);

    private static bool IsForCSharp(Type type) =>
        (type.GetCustomAttribute<ExportCodeFixProviderAttribute>()?.Languages ?? type.GetCustomAttribute<ExportCodeRefactoringProviderAttribute>()?.Languages ?? []).Contains(LanguageNames.CSharp);

    private static IEnumerable<Type> TypesIn(AnalyzerFileReference reference)
    {
        try
        {
            return reference.GetAssembly().GetTypes();
        }
        catch (Exception exception)
        {
            // A file that does not load at all is reported with the project's generators.
            return (exception as ReflectionTypeLoadException)?.Types.OfType<Type>() ?? [];
        }
    }

    /// <summary>A provider, or the exception that kept it from being made.</summary>
    private static object? Create(Type type)
    {
        try
        {
            var isProvider = !type.IsAbstract && (type.IsSubclassOf(typeof(CodeFixProvider)) || type.IsSubclassOf(typeof(CodeRefactoringProvider)));
            return isProvider && IsForCSharp(type) ? Activator.CreateInstance(type, nonPublic: true) : null;
        }
        catch (Exception exception)
        {
            return new TypeInitializationException(type.FullName, exception);
        }
    }
}
