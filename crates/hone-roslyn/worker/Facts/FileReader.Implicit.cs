namespace Hone.Worker;

/// <summary>Uses that do not spell their target's name.</summary>
internal sealed partial class FileReader
{
    private const Roles ImplicitCall = Roles.Implicit | Roles.Call;

    private void ReadImplicitUses(SyntaxToken token)
    {
        var node = token.Parent!;
        void Calls(params ReadOnlySpan<ISymbol?> targets) => AddCalls(token.Span, node, targets);
        switch (token.Kind(), node)
        {
            case (SyntaxKind.NewKeyword, ImplicitObjectCreationExpressionSyntax creation):
                Add(token.Span, node, model.GetSymbolInfo(creation, cancellation), ImplicitCall);
                Add(token.Span, node, model.GetTypeInfo(creation, cancellation).Type, Roles.Implicit);
                break;
            case (SyntaxKind.ThisKeyword or SyntaxKind.BaseKeyword, ConstructorInitializerSyntax initializer):
                Add(token.Span, node, model.GetSymbolInfo(initializer, cancellation), ImplicitCall);
                break;
            case (SyntaxKind.IdentifierToken, ConstructorDeclarationSyntax { Initializer: null } constructor)
                when model.GetDeclaredSymbol(constructor, cancellation) is { IsStatic: false } symbol:
                Calls(DefaultConstructor(symbol.ContainingType.BaseType));
                break;
            case (SyntaxKind.IdentifierToken, TypeDeclarationSyntax { BaseList.Types: [SimpleBaseTypeSyntax, ..] } declaration)
                when model.GetDeclaredSymbol(declaration, cancellation) is { } type
                    && (declaration.ParameterList is not null || type.InstanceConstructors.All(constructor => constructor.IsImplicitlyDeclared)):
                Calls(DefaultConstructor(type.BaseType));
                break;
            case (SyntaxKind.ForEachKeyword, CommonForEachStatementSyntax loop):
                var info = model.GetForEachStatementInfo(loop);
                var collection = model.GetTypeInfo(loop.Expression, cancellation).Type;
                if (collection is not IArrayTypeSymbol)
                {
                    AddCalls((loop.AwaitKeyword.RawKind == 0 ? token : loop.AwaitKeyword).Span, node, info.GetEnumeratorMethod, info.MoveNextMethod, info.CurrentProperty, info.DisposeMethod);
                }
                if (loop is ForEachVariableStatementSyntax deconstructing)
                {
                    AddDeconstruction(deconstructing.Variable, model.GetDeconstructionInfo(deconstructing));
                }
                break;
            case (SyntaxKind.DotDotToken, SpreadElementSyntax spread):
                ReadSpread(token, spread);
                break;
            case (SyntaxKind.AwaitKeyword, AwaitExpressionSyntax expression):
                var awaited = model.GetAwaitExpressionInfo(expression);
                Calls(awaited.GetAwaiterMethod, awaited.IsCompletedProperty, awaited.GetResultMethod);
                break;
            case (SyntaxKind.UsingKeyword, UsingStatementSyntax statement):
                Calls(Disposer((ExpressionSyntax?)statement.Declaration?.Type ?? statement.Expression!, statement.AwaitKeyword));
                break;
            case (SyntaxKind.UsingKeyword, LocalDeclarationStatementSyntax statement):
                Calls(Disposer(statement.Declaration.Type, statement.AwaitKeyword));
                break;
            case (SyntaxKind.FromKeyword, FromClauseSyntax { Parent: QueryExpressionSyntax query }):
                ReadQuery(query);
                break;
            case (SyntaxKind.EqualsToken, AssignmentExpressionSyntax { Left: TupleExpressionSyntax or DeclarationExpressionSyntax } assignment):
                AddDeconstruction(assignment.Left, model.GetDeconstructionInfo(assignment));
                break;
            case (SyntaxKind.OpenParenToken, PositionalPatternClauseSyntax):
                Calls((model.GetOperation(node.Parent!, cancellation) as IRecursivePatternOperation)?.DeconstructSymbol as IMethodSymbol);
                break;
            case (SyntaxKind.OpenBraceToken, InitializerExpressionSyntax initializer) when initializer.IsKind(SyntaxKind.CollectionInitializerExpression):
                foreach (var element in initializer.Expressions)
                {
                    Add(element.GetFirstToken().Span, element, model.GetCollectionInitializerSymbolInfo(element, cancellation), ImplicitCall);
                }
                break;
            case (SyntaxKind.OpenBracketToken, _):
                ReadBracket(token, node);
                break;
            case (SyntaxKind.ThisKeyword, IndexerMemberCrefSyntax) or (SyntaxKind.OperatorKeyword, OperatorMemberCrefSyntax or ConversionOperatorMemberCrefSyntax):
                Add(((node as OperatorMemberCrefSyntax)?.OperatorToken ?? token).Span, node, model.GetSymbolInfo((CrefSyntax)node, cancellation), Roles.Implicit | Roles.Documentation);
                break;
            case (SyntaxKind.FixedKeyword, FixedStatementSyntax statement):
                foreach (var pinned in statement.Declaration.Variables.Select(variable => variable.Initializer?.Value).OfType<ExpressionSyntax>())
                {
                    Calls(Parameterless(pinned, "GetPinnableReference"));
                }
                break;
            case (_, LiteralExpressionSyntax) when IsSuppressionTarget(token):
                ReadSuppressionTarget(token);
                break;
        }
    }

    private void AddCalls(TextSpan span, SyntaxNode node, params ReadOnlySpan<ISymbol?> targets)
    {
        foreach (var target in targets)
        {
            Add(span, node, target, ImplicitCall);
        }
    }

    private void ReadBracket(SyntaxToken bracket, SyntaxNode node)
    {
        switch (node)
        {
            case BracketedArgumentListSyntax { Parent: ExpressionSyntax access }:
                var info = model.GetSymbolInfo(access, cancellation);
                Add(bracket.Span, node, info, IsWritten(access) ? ImplicitCall | Roles.Write : ImplicitCall);
                if (info.Symbol is not null && model.GetOperation(access, cancellation) is IImplicitIndexerReferenceOperation indexing)
                {
                    AddCalls(bracket.Span, node, indexing.LengthSymbol);
                }
                break;
            case ListPatternSyntax when model.GetOperation(node, cancellation) is IListPatternOperation list:
                AddCalls(bracket.Span, node, [list.LengthSymbol, list.IndexerSymbol, .. list.Patterns.OfType<ISlicePatternOperation>().Select(slice => slice.SliceSymbol)]);
                break;
            case CollectionExpressionSyntax expression when model.GetOperation(node, cancellation) is ICollectionExpressionOperation { ConstructMethod: { } construct }:
                // Roslyn does not say which `Add` each element goes through.
                var adders = construct.MethodKind == MethodKind.Constructor
                    ? model.LookupSymbols(bracket.SpanStart, construct.ContainingType, "Add", includeReducedExtensionMethods: true) : [];
                bool MayAdd(ISymbol add) => add is IMethodSymbol { Parameters: [_] or [_, { IsOptional: true }, ..] } method && expression.Elements.Any(element =>
                    method.IsGenericMethod || element is not ExpressionElementSyntax single || model.ClassifyConversion(single.Expression, method.Parameters[0].Type).IsImplicit);
                AddCalls(bracket.Span, node, [construct, .. adders.Where(MayAdd)]);
                break;
        }
    }

    /// <summary>Roslyn does not say what a spread calls, so these are the members that the language lets it call.</summary>
    private void ReadSpread(SyntaxToken dots, SpreadElementSyntax spread)
    {
        var collection = model.GetTypeInfo(spread.Expression, cancellation).Type;
        if (collection is null or IArrayTypeSymbol)
        {
            return;
        }
        var getEnumerator = Parameterless(spread.Expression, "GetEnumerator");
        var enumerator = (getEnumerator as IMethodSymbol)?.ReturnType;
        ISymbol? Member(ITypeSymbol? owner, string name) => owner is null or IErrorTypeSymbol ? null
            : model.LookupSymbols(dots.SpanStart, owner, name).FirstOrDefault(found => found is IPropertySymbol or IMethodSymbol { Parameters: [] });
        ISymbol? Counter(string name) => Member(collection, name) is IPropertySymbol { Type.SpecialType: SpecialType.System_Int32 } property ? property : null;
        var dispose = enumerator is { IsRefLikeType: true } ? Member(enumerator, "Dispose") : null;
        AddCalls(dots.Span, spread, getEnumerator, Member(enumerator, "MoveNext"), Member(enumerator, "Current"), dispose, Counter("Length") ?? Counter("Count"));
    }

    private void ReadQuery(QueryExpressionSyntax query)
    {
        foreach (var node in query.DescendantNodes(inner => inner == query || inner is not ExpressionSyntax))
        {
            var span = node.GetFirstToken().Span;
            if (node is QueryClauseSyntax clause && model.GetQueryClauseInfo(clause, cancellation) is var info)
            {
                AddCalls(span, node, info.CastInfo.Symbol, info.OperationInfo.Symbol);
            }
            else if (node is SelectOrGroupClauseSyntax or OrderingSyntax)
            {
                AddCalls(span, node, model.GetSymbolInfo(node, cancellation).Symbol);
            }
        }
    }

    private void AddDeconstruction(SyntaxNode targets, DeconstructionInfo info)
    {
        AddCalls(targets.GetFirstToken().Span, targets, info.Method);
        foreach (var nested in info.Nested)
        {
            AddDeconstruction(targets, nested);
        }
    }

    /// <summary>User-defined operators, conversions and string handlers. A conversion has no token, so these are read for whole files only.</summary>
    private void ReadOperators()
    {
        foreach (var loop in root.DescendantNodes().OfType<CommonForEachStatementSyntax>())
        {
            if (model.GetForEachStatementInfo(loop).ElementConversion is { IsUserDefined: true } conversion)
            {
                AddCalls(loop.ForEachKeyword.Span, loop, conversion.MethodSymbol);
            }
        }
        foreach (var expression in root.DescendantNodes().OfType<ExpressionSyntax>())
        {
            var sign = expression switch
            {
                BinaryExpressionSyntax binary => binary.OperatorToken,
                PrefixUnaryExpressionSyntax prefix => prefix.OperatorToken,
                PostfixUnaryExpressionSyntax postfix => postfix.OperatorToken,
                AssignmentExpressionSyntax assignment => assignment.OperatorToken,
                CastExpressionSyntax cast => cast.OpenParenToken,
                _ => default,
            };
            if (sign.RawKind != 0 && model.GetSymbolInfo(expression, cancellation).Symbol is IMethodSymbol { MethodKind: MethodKind.UserDefinedOperator or MethodKind.Conversion } @operator)
            {
                AddCalls(sign.Span, expression, @operator);
                if (sign.Kind() is SyntaxKind.AmpersandAmpersandToken or SyntaxKind.BarBarToken)
                {
                    AddCalls(sign.Span, expression, [.. @operator.ContainingType.GetMembers(sign.IsKind(SyntaxKind.BarBarToken) ? "op_True" : "op_False")]);
                }
            }
            if (IsCondition(expression) && model.GetTypeInfo(expression, cancellation).Type is { SpecialType: SpecialType.None }
                && model.GetOperation(expression, cancellation)?.Parent is IUnaryOperation { OperatorKind: UnaryOperatorKind.True } test)
            {
                AddCalls(expression.GetFirstToken().Span, expression, test.OperatorMethod);
            }
            if (expression is InterpolatedStringExpressionSyntax && model.GetTypeInfo(expression, cancellation).ConvertedType is { DeclaringSyntaxReferences.IsEmpty: false }
                && model.GetOperation(expression, cancellation) is { Parent: IInterpolatedStringHandlerCreationOperation handler } text)
            {
                var appends = text.ChildOperations.OfType<IInterpolatedStringAppendOperation>().Select(append => (append.AppendCall as IInvocationOperation)?.TargetMethod);
                AddCalls(expression.GetFirstToken().Span, expression, [(handler.HandlerCreation as IObjectCreationOperation)?.Constructor, .. appends]);
            }
            var isValue = !(expression is TypeSyntax && SyntaxFacts.IsInNamespaceOrTypeContext(expression)) && expression.Parent is not (MemberAccessExpressionSyntax or InvocationExpressionSyntax);
            if (isValue && model.GetConversion(expression, cancellation) is { IsUserDefined: true } conversion)
            {
                AddCalls(expression.GetFirstToken().Span, expression, conversion.MethodSymbol);
            }
        }
    }

    private static bool IsCondition(ExpressionSyntax expression) => expression.Parent
        is IfStatementSyntax or WhileStatementSyntax or DoStatementSyntax or ForStatementSyntax or ConditionalExpressionSyntax or WhenClauseSyntax or CatchFilterClauseSyntax;

    private ISymbol? Parameterless(ExpressionSyntax receiver, string name) => model.GetTypeInfo(receiver, cancellation).Type is not { TypeKind: not TypeKind.Error } type ? null
        : model.LookupSymbols(receiver.SpanStart, type, name, includeReducedExtensionMethods: true).FirstOrDefault(found => found is IMethodSymbol { Parameters: [] });

    private static IMethodSymbol? DefaultConstructor(INamedTypeSymbol? type) => type is { SpecialType: SpecialType.None }
        ? type.InstanceConstructors.Where(constructor => constructor.Parameters.All(parameter => parameter.IsOptional || parameter.IsParams)).MinBy(constructor => constructor.Parameters.Length)
        : null;

    /// <summary>Roslyn does not say which method a `using` calls: it is the interface's, else one of that name.</summary>
    private ISymbol? Disposer(ExpressionSyntax resource, SyntaxToken awaitKeyword)
    {
        var (contract, name) = awaitKeyword.RawKind == 0 ? ("System.IDisposable", "Dispose") : ("System.IAsyncDisposable", "DisposeAsync");
        var member = model.Compilation.GetTypeByMetadataName(contract)?.GetMembers(name).FirstOrDefault();
        return model.GetTypeInfo(resource, cancellation).Type is not { TypeKind: not TypeKind.Error } type ? null
            : (member is null ? null : type.FindImplementationForInterfaceMember(member))
                ?? Parameterless(resource, name)
                ?? member;
    }
}
