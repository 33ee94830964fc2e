namespace Hone.Worker;

/// <summary>Roslyn has several symbols for one declaration. This picks the one that stands for them all.</summary>
internal static class Canonical
{
    public static ISymbol Of(ISymbol symbol) => symbol switch
    {
        IMethodSymbol { ReducedFrom: { } unreduced } => Of(unreduced),
        IFieldSymbol { ContainingType.IsTupleType: true, IsExplicitlyNamedTupleElement: true } => symbol,
        IPropertySymbol { ContainingType.IsAnonymousType: true } => symbol,
        IParameterSymbol parameter => OfParameter(parameter),
        ITypeParameterSymbol { DeclaringMethod: { } method } parameter when Of(method) is IMethodSymbol owner && owner.Arity == method.Arity =>
            owner.TypeParameters[parameter.Ordinal],
        _ => symbol.OriginalDefinition switch
        {
            IMethodSymbol { PartialDefinitionPart: { } definition } => definition,
            IPropertySymbol { PartialDefinitionPart: { } definition } => definition,
            IEventSymbol { PartialDefinitionPart: { } definition } => definition,
            IMethodSymbol { IsStatic: true, ContainingType: { IsStatic: true, MightContainExtensionMethods: true } } method => ExtensionMember(method) ?? method,
            var definition => definition,
        },
    };

    public static ImmutableArray<IParameterSymbol> ParametersOf(ISymbol? symbol) => symbol switch
    {
        IMethodSymbol method => method.Parameters,
        IPropertySymbol property => property.Parameters,
        INamedTypeSymbol { DelegateInvokeMethod: { } invoke } => invoke.Parameters,
        _ => [],
    };

    private static ISymbol OfParameter(IParameterSymbol parameter)
    {
        if (parameter.ContainingSymbol is not { } container)
        {
            return parameter;
        }
        var owner = Of(container is IMethodSymbol { AssociatedSymbol: IPropertySymbol { IsIndexer: true } indexer } ? indexer : container);
        // Reduced extension methods and accessors shift ordinals, so a name is the surer match.
        return ParametersOf(owner).FirstOrDefault(candidate => candidate.Name == parameter.Name && parameter.Name is not ("" or "_"))
            ?? (ParametersOf(owner).Length == ParametersOf(container).Length ? ParametersOf(owner).ElementAtOrDefault(parameter.Ordinal) : null)
            ?? parameter.OriginalDefinition;
    }

    /// <summary>The member of an `extension` block that a static method implements.</summary>
    private static IMethodSymbol? ExtensionMember(IMethodSymbol method) =>
        method.ContainingType.GetTypeMembers().Where(type => type.IsExtension).SelectMany(block => block.GetMembers(method.Name)).OfType<IMethodSymbol>()
            .FirstOrDefault(member => SymbolEqualityComparer.Default.Equals(member.AssociatedExtensionImplementation?.OriginalDefinition, method));
}
