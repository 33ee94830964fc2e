namespace Hone.Worker;

/// <summary>The Rust types of the same names document these.</summary>
internal sealed record DescribeLists(Point[] Points, bool AreDeclarations) : IRequest
{
    private sealed record Item(Span Span, string? Name = null, Span? Type = null, Span? DefaultValue = null, Effect Effect = Effect.None, bool SetsProperty = false);

    private sealed record Element(string Tag, string? Name, Span Span);

    private sealed record List(string Kind, Span Inside, Item[] Items, int FirstOrdinal, Element[] Documentation);

    public async Task<object> Run(Call call) => await Point.Describe(Points, call, (model, token, _) => AreDeclarations ? Declared(token.Parent!) : Called(model, token));

    private static Span Inside(SyntaxNode list) => TextSpan.FromBounds(list.GetFirstToken().Span.End, list.GetLastToken().SpanStart);

    private static List? Declared(SyntaxNode node)
    {
        if (node.ChildNodes().OfType<BaseParameterListSyntax>().FirstOrDefault() is not { } list)
        {
            return null;
        }
        var isSecondHalf = node is MemberDeclarationSyntax member and not TypeDeclarationSyntax && member.Modifiers.Any(SyntaxKind.PartialKeyword) && node.DescendantNodes().Any(Surfaces.IsBody);
        var elements =
            from comment in node.GetLeadingTrivia().Select(trivia => trivia.GetStructure()).OfType<DocumentationCommentTriviaSyntax>()
            from element in comment.DescendantNodes()
            let tag = (element as XmlElementSyntax)?.StartTag ?? (SyntaxNode?)(element as XmlEmptyElementSyntax)
            let name = tag?.ChildNodes().OfType<XmlNameSyntax>().First().LocalName.ValueText
            where name is "summary" or "param" or "paramref"
            select new Element(name!, tag!.ChildNodes().OfType<XmlNameAttributeSyntax>().FirstOrDefault()?.Identifier.Identifier.ValueText, element.Span);
        var items = list.Parameters.Select(parameter => new Item(parameter.Span, parameter.Identifier.ValueText, parameter.Type?.Span, parameter.Default?.Value.Span));
        var kind = isSecondHalf || node.ChildNodes().Any(child => child is ExplicitInterfaceSpecifierSyntax) ? "ParametersWithoutDefaults" : "Parameters";
        return new(kind, Inside(list), [.. items], 0, [.. elements]);
    }

    private static List? Called(SemanticModel model, SyntaxToken token)
    {
        var call = token.Parent switch
        {
            SimpleNameSyntax name when FileReader.Whole(name) is var whole =>
                whole.Parent is InvocationExpressionSyntax or ObjectCreationExpressionSyntax or PrimaryConstructorBaseTypeSyntax or AttributeSyntax or MemberCrefSyntax ? whole.Parent : null,
            BracketedArgumentListSyntax brackets => brackets.Parent,
            ImplicitObjectCreationExpressionSyntax or ConstructorInitializerSyntax or ConstructorDeclarationSyntax or MemberCrefSyntax => token.Parent,
            _ => null,
        };
        switch (call, call?.ChildNodes().FirstOrDefault(child => child is BaseArgumentListSyntax or AttributeArgumentListSyntax or BaseCrefParameterListSyntax))
        {
            case (ConstructorDeclarationSyntax constructor, _):
                return new("OmittedBaseCall", new(constructor.ParameterList.Span.End, 0), [], 0, []);
            case (AttributeSyntax or ObjectCreationExpressionSyntax, null):
                return new("OmittedArguments", new(call!.ChildNodes().First().Span.End, 0), [], 0, []);
            case (_, BaseCrefParameterListSyntax list):
                return new("Cref", Inside(list), [.. list.Parameters.Select(parameter => new Item(parameter.Span))], 0, []);
            case (_, AttributeArgumentListSyntax list):
                var constants = list.Arguments.Select(argument => new Item(argument.Span, argument.NameColon?.Name.Identifier.ValueText, SetsProperty: argument.NameEquals is not null));
                return new("Arguments", Inside(list), [.. constants], 0, []);
            case (not null, BaseArgumentListSyntax list):
                var flow = new Lazy<DataFlowAnalysis?>(() => call is ExpressionSyntax or ConstructorInitializerSyntax or PrimaryConstructorBaseTypeSyntax ? model.AnalyzeDataFlow(call) : null);
                var items = list.Arguments.Select(argument => new Item(
                    argument.Span, argument.NameColon?.Name.Identifier.ValueText,
                    Effect: argument.RefKindKeyword.IsKind(SyntaxKind.OutKeyword) && argument.Expression.GetLastToken().Text != "_" ? Effect.Acts : Effects.Of(model, argument.Expression, flow)));
                var info = model.GetSymbolInfo(call);
                var first = (info.Symbol ?? info.CandidateSymbols.FirstOrDefault()) is { } called ? Canonical.ParametersOf(Canonical.Of(called)).Length - Canonical.ParametersOf(called).Length : 0;
                return new("Arguments", Inside(list), [.. items], first, []);
            default:
                return null;
        }
    }
}

internal sealed record FindMalformed(string[] Parameters, string[] Arguments) : IRequest
{
    public Task<object> Run(Call call)
    {
        static bool IsOne(SyntaxNode list, string text) => !list.ContainsDiagnostics && list.ChildNodes().ToList() is [var only] && only.ToString() == text;
        return Task.FromResult<object>(Parameters.Where(text => !IsOne(SyntaxFactory.ParseParameterList($"({text})"), text))
            .Concat(Arguments.Where(text => !IsOne(SyntaxFactory.ParseArgumentList($"({text})"), text))).ToArray());
    }
}
