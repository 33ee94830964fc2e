namespace Hone.Worker;

/// <summary>The Rust type of the same name documents these.</summary>
[Flags]
internal enum Roles
{
    None = 0, Write = 1, Call = 2, Implicit = 4, Documentation = 8, NameOf = 16, ThroughAlias = 32, Candidate = 64, Unbound = 128,
    Declaration = 256, InfersName = 512, Attribute = 1024, ArgumentName = 2048, Qualified = 4096, InLambda = 8192,
}

internal sealed partial class FileReader
{
    private void Add(TextSpan span, SyntaxNode node, ISymbol? target, Roles roles)
    {
        if (target is not (null or IErrorTypeSymbol) || roles.HasFlag(Roles.Unbound))
        {
            uses.AddRange([(ulong)span.Start, (ulong)span.Length, symbols.Id(target), Enclosing(node), (ulong)roles]);
            Map(span);
        }
    }

    /// <summary>Adds what a node binds to, or else each symbol that it might have meant. False if there is none.</summary>
    private bool Add(TextSpan span, SyntaxNode node, SymbolInfo info, Roles roles)
    {
        var candidates = info.Symbol is IErrorTypeSymbol error ? error.CandidateSymbols : info.Symbol is { } bound ? [bound] : info.CandidateSymbols;
        var isCertain = info.Symbol is not (null or IErrorTypeSymbol) || (roles.HasFlag(Roles.NameOf) && candidates.Length == 1);
        foreach (var candidate in candidates)
        {
            Add(span, node, candidate, isCertain ? roles : roles | Roles.Candidate);
        }
        return candidates.Any(candidate => candidate is not IErrorTypeSymbol);
    }

    private void ReadName(SyntaxToken token)
    {
        if (!token.IsKind(SyntaxKind.IdentifierToken) || token.IsMissing || token.Parent is not { } parent)
        {
            return;
        }
        if (parent is not SimpleNameSyntax name)
        {
            // Members are among the declarations; a positional parameter is both.
            if (parent is ParameterSyntax || (NameToken(parent) != token && !parent.IsPartOfStructuredTrivia()))
            {
                Add(token.Span, parent, model.GetDeclaredSymbol(parent, cancellation), Roles.Declaration);
            }
        }
        else if (!name.IsPartOfStructuredTrivia())
        {
            ReadSimpleName(name, Roles.None);
        }
        else if (name.Ancestors(ascendOutOfTrivia: false).Any(ancestor => ancestor is DocumentationCommentTriviaSyntax))
        {
            ReadSimpleName(name, Roles.Documentation);
        }
    }

    private void ReadSimpleName(SimpleNameSyntax name, Roles roles)
    {
        var span = name.Identifier.Span;
        switch (name.Parent)
        {
            case NameEqualsSyntax { Parent: UsingDirectiveSyntax }:
                return;
            case NameEqualsSyntax { Parent: AnonymousObjectMemberDeclaratorSyntax member }:
                Add(span, name, model.GetDeclaredSymbol(member, cancellation), Roles.Declaration);
                return;
            case NameColonSyntax { Parent: ArgumentSyntax { Parent: TupleExpressionSyntax } element }:
                Add(span, name, model.GetDeclaredSymbol(element, cancellation), Roles.Declaration);
                return;
        }
        var whole = Whole(name);
        roles |= RolesOf(whole) | (whole == name ? Roles.None : Roles.Qualified) | (IsInLambda(whole) ? Roles.InLambda : Roles.None);
        var info = model.GetSymbolInfo(name, cancellation);
        if (IsKeyword(name, info.Symbol))
        {
            return;
        }
        if (info.Symbol is INamespaceOrTypeSymbol or IMethodSymbol { MethodKind: MethodKind.Constructor } && model.GetAliasInfo(name, cancellation) is { } alias)
        {
            Add(span, name, alias, roles & ~Roles.Call);
            roles |= Roles.ThroughAlias;
        }
        if (info.Symbol is IArrayTypeSymbol or IPointerTypeSymbol or IFunctionPointerTypeSymbol or IDynamicTypeSymbol)
        {
            return;
        }
        if (info.Symbol is IMethodSymbol { IsStatic: true } method && Canonical.Of(method) is IMethodSymbol { AssociatedSymbol: IPropertySymbol property })
        {
            // An extension property is also a pair of static methods, `get_Name` and `set_Name`.
            Add(span, name, property, roles | Roles.Implicit);
        }
        var isBound = Add(span, name, info, roles);
        if (whole.Parent is AttributeSyntax or NameMemberCrefSyntax && (info.Symbol ?? info.CandidateSymbols.FirstOrDefault()) is IMethodSymbol { MethodKind: MethodKind.Constructor } constructor)
        {
            Add(span, name, constructor.ContainingType, roles & ~Roles.Call);
        }
        else if (whole.Parent is ObjectCreationExpressionSyntax or PrimaryConstructorBaseTypeSyntax)
        {
            Add(span, name, model.GetSymbolInfo(whole.Parent, cancellation), roles | Roles.Call);
        }
        if (!isBound)
        {
            Add(span, name, null, roles | Roles.Unbound);
        }
    }

    private static bool IsInLambda(SyntaxNode? node)
    {
        while (node is not (null or MemberDeclarationSyntax or LambdaExpressionSyntax or QueryBodySyntax))
        {
            node = node.Parent;
        }
        return node is LambdaExpressionSyntax or QueryBodySyntax;
    }

    /// <summary>Whether an identifier such as `var` or `nameof` is used as the keyword that it spells.</summary>
    private static bool IsKeyword(SimpleNameSyntax name, ISymbol? symbol) => symbol is IDiscardSymbol
        || (name.Identifier.Text is "var" or "nameof" or "_" or "global" or "unmanaged" or "notnull" or "nint" or "nuint"
            && (symbol is null or IErrorTypeSymbol || symbol.Name != name.Identifier.Text));

    /// <summary>The expression or qualified name that ends in a name.</summary>
    public static ExpressionSyntax Whole(SimpleNameSyntax name) => name.Parent switch
    {
        MemberAccessExpressionSyntax access when access.Name == name => access,
        MemberBindingExpressionSyntax binding => binding,
        QualifiedNameSyntax qualified when qualified.Right == name => qualified,
        AliasQualifiedNameSyntax qualified when qualified.Name == name => qualified,
        _ => name,
    };

    /// <summary>`a?.b` and `a.b!` stand where `a.b` would.</summary>
    public static ExpressionSyntax Outer(ExpressionSyntax whole)
    {
        var outer = whole;
        while (outer.Parent is ConditionalAccessExpressionSyntax conditional ? conditional.WhenNotNull == outer : outer.Parent.IsKind(SyntaxKind.SuppressNullableWarningExpression))
        {
            outer = (ExpressionSyntax)outer.Parent!;
        }
        return outer;
    }

    private static Roles RolesOf(ExpressionSyntax whole)
    {
        var outer = Outer(whole);
        return outer.Parent switch
        {
            _ when IsWritten(whole) || IsWritten(outer) => Roles.Write,
            InvocationExpressionSyntax => Roles.Call,
            _ when whole.Parent is InvocationExpressionSyntax => Roles.Call,
            AttributeSyntax => Roles.Call | Roles.Attribute,
            NameEqualsSyntax => Roles.Write,
            NameColonSyntax { Parent: not SubpatternSyntax } => Roles.ArgumentName,
            AnonymousObjectMemberDeclaratorSyntax { NameEquals: null } or ArgumentSyntax { NameColon: null, Parent: TupleExpressionSyntax } => Roles.InfersName,
            ArgumentSyntax { Parent.Parent: InvocationExpressionSyntax { Expression: IdentifierNameSyntax { Identifier.Text: "nameof" } } } => Roles.NameOf,
            _ when whole is NameSyntax && whole.Ancestors().FirstOrDefault(ancestor => ancestor is not NameSyntax) is BaseNamespaceDeclarationSyntax => Roles.Declaration,
            _ => Roles.None,
        };
    }

    private static bool IsWritten(ExpressionSyntax expression) => expression.Parent switch
    {
        AssignmentExpressionSyntax assignment => assignment.Left == expression,
        ParenthesizedExpressionSyntax parenthesized => IsWritten(parenthesized),
        ArgumentSyntax { Parent: TupleExpressionSyntax tuple } => IsWritten(tuple),
        ArgumentSyntax argument => argument.RefKindKeyword.Kind() is SyntaxKind.RefKeyword or SyntaxKind.OutKeyword,
        var parent => parent?.Kind() is SyntaxKind.PreIncrementExpression or SyntaxKind.PreDecrementExpression
            or SyntaxKind.PostIncrementExpression or SyntaxKind.PostDecrementExpression,
    };
}
