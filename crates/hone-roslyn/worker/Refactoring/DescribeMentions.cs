namespace Hone.Worker;

internal sealed record Point(int Project, string Path, int Offset)
{
    /// <summary>Describes the token at each point. Points in one file share a model, and so its bound bodies.</summary>
    public static async Task<T[]> Describe<T>(Point[] points, Call call, Func<SemanticModel, SyntaxToken, int, T> describe)
    {
        var described = new T[points.Length];
        await Parallel.ForEachAsync(points.Index().GroupBy(point => (point.Item.Project, point.Item.Path)), call.Cancellation, async (file, cancellation) =>
        {
            var built = await call.Built(file.Key.Project);
            var model = built.QuickModel(built.Tree(file.Key.Path));
            foreach (var (index, point) in file)
            {
                described[index] = describe(model, model.SyntaxTree.GetRoot(cancellation).FindToken(point.Offset, findInsideTrivia: true), point.Offset);
            }
        });
        return described;
    }
}

/// <summary>The Rust types of the same names document these.</summary>
internal sealed record DescribeMentions(Point[] Points) : IRequest
{
    private sealed record Mention(
        string Kind, string? Attribute = null, int? InfersAt = null, bool IsInTuple = false, string? Receiver = null, Span? Callee = null, int? Arguments = null,
        string? TupleSource = null);

    public async Task<object> Run(Call call) => await Point.Describe(Points, call, Describe);

    private static Mention Describe(SemanticModel model, SyntaxToken token, int offset)
    {
        if (!token.Span.Contains(offset))
        {
            var trivia = token.GetAllTrivia().FirstOrDefault(trivia => trivia.Span.Contains(offset));
            return new(trivia.Kind() is SyntaxKind.SingleLineCommentTrivia or SyntaxKind.MultiLineCommentTrivia ? "Comment" : "Other");
        }
        if (token.Parent is LiteralExpressionSyntax or InterpolatedStringTextSyntax)
        {
            var isString = token.Value is string && token.Text.Length > 0 && (token.Parent is InterpolatedStringTextSyntax || token.Text.Contains('"'));
            return new(isString ? "String" : "Other", token.Parent.FirstAncestorOrSelf<AttributeSyntax>()?.Name.GetLastToken().ValueText);
        }
        if (token.Parent is not SimpleNameSyntax name)
        {
            return new(token.IsKind(SyntaxKind.XmlTextLiteralToken) ? "Comment" : "Other", TupleSource: token.Parent is TupleElementSyntax ? MemberName(token.Parent) : null);
        }
        var whole = FileReader.Whole(name);
        var callee = name.Parent is NameColonSyntax { Parent.Parent.Parent: { } invocation } ? CalledName(invocation)?.Identifier.Span : null;
        var (holder, arguments) = (FileReader.Outer(whole).Parent, whole.Parent?.ChildNodes().OfType<ArgumentListSyntax>().FirstOrDefault()?.Arguments.Count);
        return new("Other", null, InfersAt(model, holder, token.ValueText), holder is ArgumentSyntax, ReceiverOf(model, name, whole), callee, arguments, TupleSource(model, name));
    }

    private static string? TupleSource(SemanticModel model, SimpleNameSyntax name)
    {
        var element = name.Parent is not NameColonSyntax { Parent: ArgumentSyntax { Parent: TupleExpressionSyntax tuple } argument } ? model.GetSymbolInfo(name).Symbol
            // A literal's names answer to those of the place that it is given to.
            : (Destination(model.GetOperation(tuple)) as INamedTypeSymbol)?.GetMembers(name.Identifier.ValueText).FirstOrDefault() ?? model.GetDeclaredSymbol(argument);
        return element is IFieldSymbol { ContainingType.IsTupleType: true, Locations: [{ SourceTree: { } tree } site, ..] } ? MemberName(tree.GetRoot().FindNode(site.SourceSpan)) : null;
    }

    private static ITypeSymbol? Destination(IOperation? value) => value?.Parent switch
    {
        IConversionOperation or IConditionalOperation => Destination(value.Parent),
        IArgumentOperation argument => argument.Parameter?.Type,
        IAssignmentOperation assignment => assignment.Target.Type,
        _ => null,
    };

    private static string MemberName(SyntaxNode node) => node.FirstAncestorOrSelf<MemberDeclarationSyntax>() switch
    {
        BaseFieldDeclarationSyntax field => field.Declaration.Variables[0].Identifier.ValueText,
        var member => member?.ChildTokens().FirstOrDefault(token => token.IsKind(SyntaxKind.IdentifierToken)).ValueText ?? "",
    };

    private static SimpleNameSyntax? CalledName(SyntaxNode call) => call switch
    {
        InvocationExpressionSyntax invocation => CalledName(invocation.Expression),
        ObjectCreationExpressionSyntax creation => CalledName(creation.Type),
        PrimaryConstructorBaseTypeSyntax parent => CalledName(parent.Type),
        AttributeSyntax attribute => CalledName(attribute.Name),
        MemberAccessExpressionSyntax access => access.Name,
        MemberBindingExpressionSyntax binding => binding.Name,
        QualifiedNameSyntax qualified => qualified.Right,
        _ => call as SimpleNameSyntax,
    };

    private static int? InfersAt(SemanticModel model, SyntaxNode? holder, string name) => holder switch
    {
        AnonymousObjectMemberDeclaratorSyntax { NameEquals: null } member => member.SpanStart,
        // A tuple that is taken apart, compared or converted at once loses its names.
        ArgumentSyntax { NameColon: null, Parent: TupleExpressionSyntax tuple } element
            when tuple.Parent is not (BinaryExpressionSyntax or AssignmentExpressionSyntax { Left: TupleExpressionSyntax or DeclarationExpressionSyntax })
                && model.GetTypeInfo(tuple).ConvertedType is INamedTypeSymbol { IsTupleType: true } type
                && type.TupleElements.ElementAtOrDefault(tuple.Arguments.IndexOf(element)) is { IsExplicitlyNamedTupleElement: true } field
                && field.Name == name
                && !field.DeclaringSyntaxReferences.Any(declared => declared.GetSyntax() is TupleElementSyntax) => element.SpanStart,
        _ => null,
    };

    private static string? ReceiverOf(SemanticModel model, SimpleNameSyntax name, ExpressionSyntax whole)
    {
        SyntaxNode? receiver = (whole, name.Parent) switch
        {
            (MemberAccessExpressionSyntax access, _) => access.Expression,
            (MemberBindingExpressionSyntax, _) => whole.Ancestors().OfType<ConditionalAccessExpressionSyntax>().First(access => access.WhenNotNull.Span.Contains(whole.Span)).Expression,
            (QualifiedNameSyntax qualified, _) => qualified.Left,
            (_, AssignmentExpressionSyntax { Parent: InitializerExpressionSyntax initializer } assignment) when assignment.Left == name => initializer.Parent switch
            {
                AssignmentExpressionSyntax nested => nested.Left,
                ObjectCreationExpressionSyntax creation => creation.Type,
                var other => other,
            },
            (_, NameEqualsSyntax { Parent.Parent.Parent: AttributeSyntax attribute }) => attribute,
            (_, NameColonSyntax { Parent: SubpatternSyntax { Parent.Parent: RecursivePatternSyntax pattern } }) => (SyntaxNode?)pattern.Type ?? pattern,
            _ => null,
        };
        if (receiver is null)
        {
            return null;
        }
        var symbol = model.GetSymbolInfo(receiver).Symbol;
        var type = symbol as ITypeSymbol ?? model.GetTypeInfo(receiver).Type;
        return type switch
        {
            _ when symbol is INamespaceSymbol => "Known",
            null or IDynamicTypeSymbol or IErrorTypeSymbol { Name: "" or "var" } => "Unknown",
            _ => IsWhole(type) ? "Known" : "Missing",
        };
    }

    private static bool IsWhole(ITypeSymbol? type) => type is null || (type is not IErrorTypeSymbol && IsWhole(type.BaseType) && type.AllInterfaces.All(contract => contract is not IErrorTypeSymbol));
}
