namespace Hone.Worker;

/// <summary>The namespaces and types of a name that a project can see, and the members of that name in types named <paramref name="Container"/>.</summary>
internal sealed record FindLibrarySymbols(int Project, string Name, string? Container) : IRequest
{
    private sealed record Found(ulong[] Matches, Facts Facts);

    public async Task<object> Run(Call call)
    {
        var built = await call.Built(Project);
        var symbols = SymbolTable.For(call.Snapshot, Project, built);
        var spaces = Within(built.Compilation.GlobalNamespace).ToList();
        IEnumerable<INamespaceOrTypeSymbol> Named(string name) => SyntaxFacts.IsPredefinedType(SyntaxFacts.GetKeywordKind(name))
            ? built.Compilation.ObjectType.ContainingNamespace.GetTypeMembers().Where(type => type.SpecialType != SpecialType.None && SymbolData.DisplayOf(type) == name)
            : spaces.SelectMany(space => space.GetMembers(name));
        var members = Container is null ? [] : Named(Container).OfType<INamedTypeSymbol>().SelectMany(type => type.GetMembers()).Where(member => SymbolData.NameOf(member) == Name);
        ulong[] matches = [.. Named(Name).Concat(members).Where(symbol => built.Compilation.IsSymbolAccessibleWithin(symbol, built.Compilation.Assembly)
            || symbol.DeclaredAccessibility is Accessibility.Protected or Accessibility.ProtectedOrInternal).Select(symbols.Id)];
        return new Found(matches, symbols.Finish([]));
    }

    private static IEnumerable<INamespaceSymbol> Within(INamespaceSymbol space) => space.GetNamespaceMembers().SelectMany(Within).Prepend(space);
}
