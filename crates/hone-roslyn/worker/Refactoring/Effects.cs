namespace Hone.Worker;

internal enum Effect { None, Reads, Acts }

internal static class Effects
{
    /// <param name="flow">Of the call that the expression is an argument of.</param>
    public static Effect Of(SemanticModel model, SyntaxNode expression, Lazy<DataFlowAnalysis?>? flow = null) =>
        model.GetConstantValue(expression).HasValue ? Effect.None
            : expression.DescendantNodesAndSelf(node => node is not AnonymousFunctionExpressionSyntax).Max(node => OfNode(model, node, expression, flow));

    private static Effect OfNode(SemanticModel model, SyntaxNode node, SyntaxNode whole, Lazy<DataFlowAnalysis?>? flow) => node switch
    {
        AssignmentExpressionSyntax { Parent: not InitializerExpressionSyntax } or AwaitExpressionSyntax or ThrowExpressionSyntax or SingleVariableDesignationSyntax => Effect.Acts,
        ExpressionSyntax when node.Kind() is SyntaxKind.PreIncrementExpression or SyntaxKind.PreDecrementExpression
            or SyntaxKind.PostIncrementExpression or SyntaxKind.PostDecrementExpression => Effect.Acts,
        InvocationExpressionSyntax when model.GetConstantValue(node).HasValue => Effect.None,
        InvocationExpressionSyntax or BaseObjectCreationExpressionSyntax => model.GetSymbolInfo(node).Symbol is IMethodSymbol method && IsInert(method) ? Effect.Reads : Effect.Acts,
        // Whatever is given a sequence may run the code that makes it.
        ExpressionSyntax { Parent: SpreadElementSyntax or ArgumentSyntax } when node != whole
            && model.GetTypeInfo(node).Type?.OriginalDefinition.SpecialType is SpecialType.System_Collections_Generic_IEnumerable_T or SpecialType.System_Collections_IEnumerable => Effect.Acts,
        ElementAccessExpressionSyntax or ElementBindingExpressionSyntax or SpreadElementSyntax or InterpolationSyntax or FieldExpressionSyntax => Effect.Reads,
        ThisExpressionSyntax when model.GetTypeInfo(node).Type is { IsValueType: true } => Effect.Reads,
        // Like a getter, an operator that someone wrote may look at anything.
        BinaryExpressionSyntax or PrefixUnaryExpressionSyntax or CastExpressionSyntax
            when node.IsKind(SyntaxKind.PointerIndirectionExpression) || model.GetSymbolInfo(node).Symbol is IMethodSymbol { MethodKind: not MethodKind.BuiltinOperator } => Effect.Reads,
        IdentifierNameSyntax => model.GetSymbolInfo(node).Symbol switch
        {
            INamespaceOrTypeSymbol or IMethodSymbol or IDiscardSymbol or IFieldSymbol { IsConst: true } or IFieldSymbol { IsReadOnly: true } => Effect.None,
            // A primary constructor's parameter is a field to the members of its type.
            IParameterSymbol { DeclaringSyntaxReferences: [var declared] } when declared.GetSyntax().Parent?.Parent is TypeDeclarationSyntax => Effect.Reads,
            (ILocalSymbol { RefKind: RefKind.None } or IParameterSymbol { RefKind: RefKind.None }) and var variable
                when flow?.Value is { Succeeded: true } known && !known.WrittenInside.Concat(known.Captured).Contains(variable, SymbolEqualityComparer.Default)
                    && !known.ReadInside.Concat(known.WrittenInside).Any(other => other is ILocalSymbol { RefKind: RefKind.Ref } or ILocalSymbol { Type: IPointerTypeSymbol }) => Effect.None,
            _ => Effect.Reads,
        },
        _ => Effect.None,
    };

    /// <summary>Whether a method only computes a value: a primitive's, or a constructor that runs no source and holds no resource.</summary>
    private static bool IsInert(IMethodSymbol method) => method.MethodKind == MethodKind.Constructor
        ? RunsNoSource(method) && method.ContainingType.AllInterfaces.All(contract => contract.SpecialType != SpecialType.System_IDisposable)
        : method is { ReturnsVoid: false, ContainingType: { TypeKind: not TypeKind.Interface, SpecialType: not SpecialType.System_Delegate } type }
            && method.Parameters.All(parameter => parameter.RefKind == RefKind.None)
            && (type.SpecialType != SpecialType.None || method.Name == "ToString" || type is { Name: "Math" or "TimeSpan", ContainingNamespace.Name: "System" });

    /// <summary>Even a constructor that nobody wrote runs its type's initializers, and its base's constructor.</summary>
    private static bool RunsNoSource(IMethodSymbol constructor) =>
        (constructor.IsImplicitlyDeclared || constructor.DeclaringSyntaxReferences.All(declared => declared.GetSyntax() is RecordDeclarationSyntax))
        && !constructor.ContainingType.DeclaringSyntaxReferences.SelectMany(declared => declared.GetSyntax().DescendantNodes(node => node is not (BlockSyntax or ArrowExpressionClauseSyntax)))
            .Any(node => node is InvocationExpressionSyntax or BaseObjectCreationExpressionSyntax or AssignmentExpressionSyntax or PostfixUnaryExpressionSyntax { RawKind: not (int)SyntaxKind.SuppressNullableWarningExpression }
                || node.Kind() is SyntaxKind.PreIncrementExpression or SyntaxKind.PreDecrementExpression)
        && (constructor.ContainingType.BaseType is not { DeclaringSyntaxReferences.IsEmpty: false } parent || parent.InstanceConstructors.All(RunsNoSource));
}
