namespace Hone.Worker;

/// <summary>The Rust types of the same names document these.</summary>
internal sealed record DescribeRemovals(Point[] Points) : IRequest
{
    private sealed record Successor(int End, string Value);

    private sealed record Removal(bool IsAlone, bool IsInHeader, Span? Separator, Effect Initializer, Successor? Successor, bool ShiftsConditionalValues);

    public async Task<object> Run(Call call) => await Point.Describe(Points, call, (model, token, _) => Describe(model, token.Parent!));

    private static Removal Describe(SemanticModel model, SyntaxNode node)
    {
        var root = node.SyntaxTree.GetRoot();
        var isAlone = root.DescendantNodes(inner => inner is CompilationUnitSyntax or BaseNamespaceDeclarationSyntax)
                .All(other => other == node || other is BaseNamespaceDeclarationSyntax or NameSyntax or ExternAliasDirectiveSyntax or UsingDirectiveSyntax { GlobalKeyword.RawKind: 0 })
            && !root.DescendantTrivia(inner => inner.ContainsDirectives).Any(trivia => trivia.IsKind(SyntaxKind.DisabledTextTrivia) && !node.Span.Contains(trivia.Span));
        var (next, previous) = (node.GetLastToken().GetNextToken(), node.GetFirstToken().GetPreviousToken());
        Span? separator = next.IsKind(SyntaxKind.CommaToken) ? next.Span : node is VariableDeclaratorSyntax && previous.IsKind(SyntaxKind.CommaToken) ? previous.Span : null;
        var value = node.ChildNodes().OfType<EqualsValueClauseSyntax>().FirstOrDefault()?.Value;
        var successor = node is EnumMemberDeclarationSyntax && next.GetNextToken().Parent?.FirstAncestorOrSelf<EnumMemberDeclarationSyntax>() is { EqualsValue: null } member
            && model.GetDeclaredSymbol(member)?.ConstantValue is { } constant ? new Successor(member.Span.End, $"{constant}") : null;
        static bool IsConditional(SyntaxTrivia trivia) => trivia.GetStructure() is BranchingDirectiveTriviaSyntax or EndIfDirectiveTriviaSyntax;
        var shifts = node is EnumMemberDeclarationSyntax && (next.LeadingTrivia.Concat(separator is null ? default : next.GetNextToken().LeadingTrivia).Any(IsConditional)
            || (successor is not null && node.Parent!.DescendantTrivia().Any(trivia => IsConditional(trivia) && trivia.SpanStart > node.Parent.SpanStart && trivia.SpanStart < node.SpanStart)));
        return new(isAlone, node is ParameterSyntax or TypeDeclarationSyntax, separator, value is null ? Effect.None : Effects.Of(model, value), successor, shifts);
    }
}
