namespace Hone.Worker;

internal sealed record ParameterData(string Name, ulong Type, string RefKind, bool IsParams, bool IsOptional, string? DefaultValue);

internal sealed record Site(string Path, Span Span);

/// <summary>What the index keeps of a symbol. The Rust type of the same name documents the fields.</summary>
internal sealed class SymbolData
{
    public SymbolData(ISymbol symbol, SymbolTable table)
    {
        ulong[] Ids(IEnumerable<ISymbol?> symbols) => [.. symbols.Select(table.Id).Where(id => id != 0).Distinct()];
        var (type, method) = (symbol as INamedTypeSymbol, symbol as IMethodSymbol);
        var isNamed = symbol is INamespaceSymbol or INamedTypeSymbol or IMethodSymbol or IPropertySymbol or IFieldSymbol or IEventSymbol;
        Id = table.Id(symbol);
        Name = NameOf(symbol);
        MetadataName = symbol.MetadataName == Name ? null : symbol.MetadataName;
        Kind = symbol.Kind.ToString();
        Subkind = type?.TypeKind.ToString() ?? method?.MethodKind.ToString();
        Display = symbol is IParameterSymbol or ILocalSymbol or IAliasSymbol ? Name : DisplayOf(symbol);
        Site = SymbolTable.SiteOf(symbol) is { } site ? new(site.SourceTree!.FilePath, site.SourceSpan) : null;
        DocumentationId = isNamed && Site is null && !IsStructural(symbol) ? symbol.GetDocumentationCommentId() : null;
        Accessibility = symbol.DeclaredAccessibility.ToString();
        Origin = table.OriginOf(symbol);
        Assembly = symbol is INamespaceSymbol ? null : symbol.ContainingAssembly?.Name;
        Container = symbol.ContainingSymbol is INamespaceSymbol { IsGlobalNamespace: true } or IModuleSymbol or IAssemblySymbol ? 0 : table.Id(symbol.ContainingSymbol);
        Type = table.TypeId(TypeOf(symbol));
        Parameters = [.. Canonical.ParametersOf(symbol).Select(parameter => new ParameterData(
            parameter.Name, table.TypeId(parameter.Type), parameter.RefKind.ToString(), parameter.IsParams, parameter.IsOptional,
            parameter.HasExplicitDefaultValue ? SymbolDisplay.FormatPrimitive(parameter.ExplicitDefaultValue!, true, false) : null))];
        Ordinal = (symbol as IParameterSymbol)?.Ordinal ?? (symbol as ITypeParameterSymbol)?.Ordinal ?? 0;
        Base = table.Id(type?.BaseType ?? method?.OverriddenMethod ?? (symbol as IPropertySymbol)?.OverriddenProperty
            ?? (symbol as IEventSymbol)?.OverriddenEvent ?? (ISymbol?)((symbol as IAliasSymbol)?.Target is INamedTypeSymbol or INamespaceSymbol ? ((IAliasSymbol)symbol).Target : null));
        Interfaces = Ids(type is null ? ImplementedBy(symbol) : type.Interfaces);
        var isDeclared = Site is null && !IsStructural(symbol) && (Origin is not null || symbol is IAliasSymbol);
        Files = isDeclared ? [.. symbol.Locations.Select(location => location.SourceTree?.FilePath).OfType<string>().Distinct()] : [];
        Attributes = isDeclared && isNamed ? [.. symbol.GetAttributes().SelectMany(attribute => Ancestry(attribute.AttributeClass)).Distinct()] : [];
        Inherited = isDeclared && type is not null ? [.. InheritedImplementations(type).Select(pair => new[] { table.Id(pair.Member), table.Id(pair.Implementation) })] : [];
        // In the order of the Rust type's bits.
        bool[] traits =
        [
            symbol.IsAbstract, method is { IsAsync: true }, symbol.IsOverride, symbol.IsSealed, symbol.IsStatic, symbol.IsVirtual,
            symbol.IsImplicitlyDeclared, type is { IsRecord: true }, method is { IsExtensionMethod: true }, symbol is IFieldSymbol { IsConst: true },
            ExplicitlyImplemented(symbol).Any(), type is not null && type.Interfaces.Prepend(type.BaseType).Any(parent => parent is IErrorTypeSymbol),
            IsStructural(symbol),
            symbol is ILocalSymbol { IsUsing: false, IsRef: false, DeclaringSyntaxReferences: [var declarator] }
                && declarator.GetSyntax() is CatchDeclarationSyntax or { Parent.Parent: LocalDeclarationStatementSyntax },
        ];
        Traits = traits.Select((isSet, bit) => isSet ? 1 << bit : 0).Sum();
    }

    public ulong Id { get; }
    public string Name { get; }
    public string? MetadataName { get; }
    public string Kind { get; }
    public string? Subkind { get; }
    public string Display { get; }
    public string? DocumentationId { get; }
    public string Accessibility { get; }
    public int Traits { get; }
    public string? Origin { get; }
    public string? Assembly { get; }
    public string[] Files { get; }
    public Site? Site { get; }
    public ulong Container { get; }
    public ulong Type { get; }
    public ParameterData[] Parameters { get; }
    public int Ordinal { get; }
    public ulong Base { get; }
    public ulong[] Interfaces { get; }
    public ulong[][] Inherited { get; }
    public string[] Attributes { get; }

    public static string DisplayOf(ISymbol symbol) => symbol.ToDisplayString(SymbolDisplayFormat.CSharpErrorMessageFormat);

    /// <summary>Anonymous types, their properties and tuple elements are identified by their shape.</summary>
    public static bool IsStructural(ISymbol symbol) => symbol
        is ITypeSymbol { IsAnonymousType: true } or IPropertySymbol { ContainingType.IsAnonymousType: true } or IFieldSymbol { IsExplicitlyNamedTupleElement: true };

    /// <summary>The token that declares a symbol.</summary>
    public static string NameOf(ISymbol symbol) => symbol switch
    {
        IMethodSymbol { MethodKind: MethodKind.Constructor or MethodKind.StaticConstructor or MethodKind.Destructor } => symbol.ContainingType.Name,
        IMethodSymbol { MethodKind: MethodKind.UserDefinedOperator or MethodKind.Conversion } => "operator",
        IPropertySymbol { IsIndexer: true } => "this",
        INamedTypeSymbol { IsExtension: true } => "extension",
        _ when ExplicitlyImplemented(symbol).FirstOrDefault() is { } implemented => NameOf(implemented),
        _ => symbol.Name[(symbol.Name.LastIndexOf('.') + 1)..],
    };

    private static ITypeSymbol? TypeOf(ISymbol symbol) => symbol switch
    {
        IFieldSymbol field => field.Type,
        IPropertySymbol property => property.Type,
        IEventSymbol @event => @event.Type,
        ILocalSymbol local => local.Type,
        IParameterSymbol parameter => parameter.Type,
        IMethodSymbol method => method.ReturnType,
        _ => symbol as ITypeSymbol,
    };

    private static IEnumerable<string> Ancestry(INamedTypeSymbol? type) =>
        type is null || type.Name is "Attribute" or "Object" ? [] : Ancestry(type.BaseType).Prepend(type.Name);

    private static IEnumerable<ISymbol> ExplicitlyImplemented(ISymbol symbol) => symbol switch
    {
        IMethodSymbol method => method.ExplicitInterfaceImplementations,
        IPropertySymbol property => property.ExplicitInterfaceImplementations,
        IEventSymbol @event => @event.ExplicitInterfaceImplementations,
        _ => [],
    };

    private static IEnumerable<ISymbol> ImplementedBy(ISymbol symbol) =>
        symbol is IMethodSymbol or IPropertySymbol or IEventSymbol && symbol is { DeclaredAccessibility: Microsoft.CodeAnalysis.Accessibility.Public, ContainingType: { TypeKind: not TypeKind.Interface } type }
            ? type.AllInterfaces.SelectMany(contract => contract.GetMembers(symbol.Name))
                .Where(member => type.FindImplementationForInterfaceMember(member) is { } found && SymbolEqualityComparer.Default.Equals(Canonical.Of(found), symbol))
                .Concat(ExplicitlyImplemented(symbol))
            : ExplicitlyImplemented(symbol);

    /// <summary>Interface members that a class takes on, and that a member of a base class satisfies.</summary>
    private static IEnumerable<(ISymbol Member, ISymbol Implementation)> InheritedImplementations(INamedTypeSymbol type) =>
        type.BaseType is null or { SpecialType: SpecialType.System_Object or SpecialType.System_ValueType or SpecialType.System_Enum } ? [] :
        from contract in type.Interfaces.SelectMany(direct => direct.AllInterfaces.Prepend(direct)).Distinct<INamedTypeSymbol>(SymbolEqualityComparer.Default)
        from member in contract.GetMembers()
        where member is not IMethodSymbol { AssociatedSymbol: not null }
        let implementation = type.FindImplementationForInterfaceMember(member)
        where implementation is { ContainingType.TypeKind: TypeKind.Class } && !SymbolEqualityComparer.Default.Equals(implementation.ContainingType, type)
        select (member, implementation);
}
