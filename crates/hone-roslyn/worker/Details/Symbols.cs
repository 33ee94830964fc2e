namespace Hone.Worker;

internal sealed record SymbolKey(int Project, ulong Id, string? DocumentationId, Site? Site)
{
    public async Task<(ISymbol Symbol, SymbolTable Table)> Find(Call call)
    {
        var built = await call.Built(Project);
        var table = SymbolTable.For(call.Snapshot, Project, built);
        var named = DocumentationId is null ? [] : DocumentationCommentId.GetSymbolsForDeclarationId(DocumentationId, built.Compilation);
        var candidates = named.SelectMany(IEnumerable<ISymbol> (symbol) =>
            [symbol, .. Canonical.ParametersOf(symbol), .. (symbol as INamedTypeSymbol)?.TypeParameters ?? (symbol as IMethodSymbol)?.TypeParameters ?? []]);
        if (Site is not null && built.Tree(Site.Path) is var tree)
        {
            var model = built.QuickModel(tree);
            candidates = candidates.Concat(tree.GetRoot().FindToken(Site.Span.Start).Parent!.AncestorsAndSelf().Select(node => model.GetDeclaredSymbol(node)).OfType<ISymbol>());
        }
        return (candidates.FirstOrDefault(symbol => table.Id(symbol) == Id) ?? throw new Refusal("SymbolNotFound", "The compiler has no declaration of that symbol."), table);
    }

    public static IEnumerable<ISymbol> VisibleMembers(ISymbol symbol) => ((symbol as INamedTypeSymbol)?.GetMembers() ?? []).Where(member =>
        member is { IsImplicitlyDeclared: false, DeclaredAccessibility: Accessibility.Public or Accessibility.Protected or Accessibility.ProtectedOrInternal }
            and not IMethodSymbol { AssociatedSymbol: not null });
}

internal sealed record ReadMembers(SymbolKey Symbol) : IRequest
{
    public async Task<object> Run(Call call)
    {
        var (symbol, table) = await Symbol.Find(call);
        return new { Matches = SymbolKey.VisibleMembers(symbol).Select(table.Id).ToArray(), Facts = table.Finish([]) };
    }
}

internal sealed record ReadExtents(SymbolKey Symbol) : IRequest
{
    public async Task<object> Run(Call call) =>
        (await Symbol.Find(call)).Symbol.DeclaringSyntaxReferences.Select(syntax => new Site(syntax.SyntaxTree.FilePath, syntax.Span)).ToArray();
}

internal sealed record ReadAttributes(SymbolKey Symbol) : IRequest
{
    private sealed record Argument(string? Name, string? Type, string Value);

    private sealed record AttributeUse(TypeData Type, bool Inherited, Argument[] ConstructorArguments, Argument[] NamedArguments);

    public async Task<object> Run(Call call)
    {
        var symbol = (await Symbol.Find(call)).Symbol;
        var found = new List<AttributeUse>();
        for (var holder = symbol; holder is not null; holder = BaseOf(holder))
        {
            var (isInherited, nearer) = (!ReferenceEquals(holder, symbol), found.Select(use => use.Type.Display).ToList());
            foreach (var attribute in holder.GetAttributes())
            {
                if (attribute.AttributeClass is { } type && SymbolData.DisplayOf(type) is var name
                    && (!isInherited || (Usage(type, "Inherited") is not false && (Usage(type, "AllowMultiple") is true || !nearer.Contains(name)))))
                {
                    found.Add(new(new(0, name, type.TypeKind.ToString(), type.NullableAnnotation.ToString(), type.OriginalDefinition.GetDocumentationCommentId()), isInherited,
                        [.. attribute.ConstructorArguments.Select(value => Describe(null, value))], [.. attribute.NamedArguments.Select(pair => Describe(pair.Key, pair.Value))]));
                }
            }
        }
        return found;
    }

    private static Argument Describe(string? name, TypedConstant value) => new(name, value.Type is null ? null : SymbolData.DisplayOf(value.Type), value.ToCSharpString());

    private static ISymbol? BaseOf(ISymbol symbol) => symbol switch
    {
        INamedTypeSymbol { BaseType.SpecialType: SpecialType.None } type => type.BaseType,
        IMethodSymbol method => method.OverriddenMethod,
        IPropertySymbol property => property.OverriddenProperty,
        IEventSymbol @event => @event.OverriddenEvent,
        IParameterSymbol parameter => Canonical.ParametersOf(BaseOf(parameter.ContainingSymbol)).ElementAtOrDefault(parameter.Ordinal),
        _ => null,
    };

    private static object? Usage(INamedTypeSymbol? type, string name) => type is null ? null
        : type.GetAttributes().FirstOrDefault(attribute => attribute.AttributeClass?.Name == nameof(AttributeUsageAttribute)) is { } usage
            ? usage.NamedArguments.FirstOrDefault(pair => pair.Key == name).Value.Value
            : Usage(type.BaseType, name);
}
