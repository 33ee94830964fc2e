namespace Hone.Worker;

internal enum Effect { None, Reads, Acts }

internal static class Effects
{
    /// <param name="flow">Of the call that the expression is an argument of.</param>
    public static Effect Of(SemanticModel model, SyntaxNode expression, Lazy<DataFlowAnalysis?>? flow = null) =>
        model.GetConstantValue(expression).HasValue ? Effect.None
            : expression.DescendantNodesAndSelf(node => node is not AnonymousFunctionExpressionSyntax).Max(node => OfNode(model, node, flow));

    private static Effect OfNode(SemanticModel model, SyntaxNode node, Lazy<DataFlowAnalysis?>? flow) => node switch
    {
        AssignmentExpressionSyntax { Parent: not InitializerExpressionSyntax } or AwaitExpressionSyntax or ThrowExpressionSyntax or SingleVariableDesignationSyntax => Effect.Acts,
        ExpressionSyntax when node.Kind() is SyntaxKind.PreIncrementExpression or SyntaxKind.PreDecrementExpression
            or SyntaxKind.PostIncrementExpression or SyntaxKind.PostDecrementExpression => Effect.Acts,
        InvocationExpressionSyntax when model.GetConstantValue(node).HasValue => Effect.None,
        InvocationExpressionSyntax or BaseObjectCreationExpressionSyntax => model.GetSymbolInfo(node).Symbol is IMethodSymbol method && IsInert(method) ? Effect.Reads : Effect.Acts,
        ElementAccessExpressionSyntax or ElementBindingExpressionSyntax or SpreadElementSyntax or InterpolationSyntax => Effect.Reads,
        IdentifierNameSyntax => model.GetSymbolInfo(node).Symbol switch
        {
            INamespaceOrTypeSymbol or IMethodSymbol or IDiscardSymbol or IFieldSymbol { IsConst: true } or IFieldSymbol { IsReadOnly: true } => Effect.None,
            (ILocalSymbol { RefKind: RefKind.None } or IParameterSymbol { RefKind: RefKind.None }) and var variable
                when flow?.Value is { Succeeded: true } known && !known.WrittenInside.Concat(known.Captured).Contains(variable, SymbolEqualityComparer.Default) => Effect.None,
            _ => Effect.Reads,
        },
        _ => Effect.None,
    };

    /// <summary>Whether a method only computes a value: a primitive's, or a constructor that no source wrote and that holds no resource.</summary>
    private static bool IsInert(IMethodSymbol method) => method.MethodKind == MethodKind.Constructor
        ? (method.IsImplicitlyDeclared || method.DeclaringSyntaxReferences.All(declared => declared.GetSyntax() is RecordDeclarationSyntax))
            && method.ContainingType.AllInterfaces.All(contract => contract.SpecialType != SpecialType.System_IDisposable)
        : method is { ReturnsVoid: false, ContainingType: { TypeKind: not TypeKind.Interface } type } && method.Parameters.All(parameter => parameter.RefKind == RefKind.None)
            && (type.SpecialType != SpecialType.None || method.Name == "ToString" || type is { Name: "Math" or "TimeSpan", ContainingNamespace.Name: "System" });
}
