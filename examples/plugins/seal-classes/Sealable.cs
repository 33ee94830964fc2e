using Hone.Plugins;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace SealClasses;

/// <summary>A class that can be sealed, and the one declaration that gets the modifier.</summary>
internal sealed record Sealable(string Name, Document Document, TypeDeclarationSyntax Syntax)
{
    public static async Task<List<Sealable>> Find(IQueryContext context, ScopeSelector? scope, bool includePublic, CancellationToken cancellation)
    {
        var excluded = await MustStayOpen(context.CurrentSolution, includePublic, cancellation);
        var found = new List<Sealable>();
        foreach (var document in await context.Resolver.ResolveScopeAsync(scope))
        {
            var model = (await document.GetSemanticModelAsync(cancellation))!;
            foreach (var syntax in (await model.SyntaxTree.GetRootAsync(cancellation)).DescendantNodes().OfType<TypeDeclarationSyntax>())
            {
                // Each framework, and each part of a partial class, shows the class again.
                if (model.GetDeclaredSymbol(syntax, cancellation) is { } type && excluded.Add(KeyOf(type)))
                {
                    found.Add(new(type.ToDisplayString(), document, syntax));
                }
            }
        }
        return found;
    }

    /// <summary>The types that any project, under any of its frameworks, needs as they are.</summary>
    private static async Task<HashSet<string?>> MustStayOpen(Solution solution, bool includePublic, CancellationToken cancellation)
    {
        var keys = new HashSet<string?>();
        foreach (var project in solution.Projects)
        {
            var compilation = (await project.GetCompilationAsync(cancellation))!;
            foreach (var tree in compilation.SyntaxTrees)
            {
                var model = compilation.GetSemanticModel(tree);
                foreach (var node in (await tree.GetRootAsync(cancellation)).DescendantNodes())
                {
                    if (node is TypeDeclarationSyntax declaration && model.GetDeclaredSymbol(declaration, cancellation) is { } type)
                    {
                        keys.Add(KeyOf(type.BaseType));
                        keys.Add(IsSealable(type) && (includePublic || !IsPublic(type)) ? null : KeyOf(type));
                    }
                    else if (node is TypeConstraintSyntax constraint)
                    {
                        keys.Add(KeyOf(model.GetTypeInfo(constraint.Type, cancellation).Type));
                    }
                }
            }
        }
        return keys;
    }

    /// <summary>A virtual or protected member of its own is an invitation to derive.</summary>
    private static bool IsSealable(INamedTypeSymbol type) =>
        type is { TypeKind: TypeKind.Class, IsSealed: false, IsAbstract: false, IsStatic: false }
        && !type.GetMembers().Any(member => !member.IsImplicitlyDeclared && !member.IsOverride && (member.IsVirtual
            || member.DeclaredAccessibility is Accessibility.Protected or Accessibility.ProtectedOrInternal or Accessibility.ProtectedAndInternal));

    private static bool IsPublic(INamedTypeSymbol? type) => type is null
        || (type.DeclaredAccessibility is Accessibility.Public or Accessibility.Protected or Accessibility.ProtectedOrInternal && IsPublic(type.ContainingType));

    /// <summary>The same for a type under every framework.</summary>
    private static string? KeyOf(ITypeSymbol? type) =>
        type is null ? null : $"{type.ContainingAssembly?.Name} {type.OriginalDefinition.GetDocumentationCommentId()}";
}
