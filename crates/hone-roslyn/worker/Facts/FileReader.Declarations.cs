namespace Hone.Worker;

internal sealed partial class FileReader
{
    private void ReadDeclarations(Coverage wanted)
    {
        foreach (var (node, name, mentions) in DeclarationsIn(root))
        {
            if (wanted.All || wanted.Names.Contains(name) || mentions.Any(wanted.Names.Contains))
            {
                Declare(node);
            }
        }
    }

    /// <summary>A declaration belongs to its own name, and to each name in its base list or alias target.</summary>
    public static IEnumerable<(SyntaxNode Node, string Name, IEnumerable<string> Mentions)> DeclarationsIn(SyntaxNode root)
    {
        static bool HoldsDeclarations(SyntaxNode node) => node is CompilationUnitSyntax or BaseNamespaceDeclarationSyntax or BaseTypeDeclarationSyntax
            or BaseFieldDeclarationSyntax or VariableDeclarationSyntax or ParameterListSyntax { Parent: RecordDeclarationSyntax };
        foreach (var node in root.DescendantNodes(HoldsDeclarations))
        {
            if (NameToken(node) is { RawKind: not 0 } name)
            {
                var mentioning = (SyntaxNode?)(node as BaseTypeDeclarationSyntax)?.BaseList ?? (node as UsingDirectiveSyntax)?.NamespaceOrType;
                yield return (node, name.ValueText, mentioning?.DescendantTokens().Select(token => token.ValueText) ?? []);
            }
        }
    }

    public static SyntaxToken NameToken(SyntaxNode node) => node switch
    {
        BaseNamespaceDeclarationSyntax space => space.Name.GetLastToken(),
        ExtensionBlockDeclarationSyntax block => block.Keyword,
        BaseTypeDeclarationSyntax type => type.Identifier,
        DelegateDeclarationSyntax type => type.Identifier,
        MethodDeclarationSyntax method => method.Identifier,
        ConstructorDeclarationSyntax constructor => constructor.Identifier,
        DestructorDeclarationSyntax destructor => destructor.Identifier,
        OperatorDeclarationSyntax @operator => @operator.OperatorKeyword,
        ConversionOperatorDeclarationSyntax conversion => conversion.OperatorKeyword,
        PropertyDeclarationSyntax property => property.Identifier,
        IndexerDeclarationSyntax indexer => indexer.ThisKeyword,
        EventDeclarationSyntax @event => @event.Identifier,
        EnumMemberDeclarationSyntax member => member.Identifier,
        VariableDeclaratorSyntax { Parent.Parent: BaseFieldDeclarationSyntax } field => field.Identifier,
        ParameterSyntax { Parent.Parent: RecordDeclarationSyntax } positional => positional.Identifier,
        UsingDirectiveSyntax { Alias: { } alias } => alias.Name.Identifier,
        _ => default,
    };

    /// <summary>Records what a node declares, once, and gives its id.</summary>
    private ulong Declare(SyntaxNode node)
    {
        if (declared.TryGetValue(node, out var id))
        {
            return id;
        }
        var symbol = model.GetDeclaredSymbol(node, cancellation);
        var name = NameToken(node);
        if (symbol is IParameterSymbol parameter)
        {
            symbol = parameter.ContainingType.GetMembers(parameter.Name).OfType<IPropertySymbol>()
                .FirstOrDefault(property => property.Locations[0] == name.GetLocation());
        }
        if (symbol is null)
        {
            return declared[node] = 0;
        }
        // A lone field is its whole statement, with its type and documentation.
        var whole = node.Parent is VariableDeclarationSyntax { Variables.Count: 1, Parent: { } field } ? field : node;
        var comments = (node.Parent is VariableDeclarationSyntax { Parent: { } statement } ? statement : node).GetLeadingTrivia()
            .Where(trivia => trivia.Kind() is SyntaxKind.SingleLineDocumentationCommentTrivia or SyntaxKind.MultiLineDocumentationCommentTrivia).ToList();
        Span? documentation = comments.Count == 0 ? null : TextSpan.FromBounds(comments[0].FullSpan.Start, comments[^1].FullSpan.End);
        Span? body = node.ChildNodes().FirstOrDefault(child => Surfaces.IsBody(child) || child is AccessorListSyntax)?.Span;
        declarations.Add(new(id = symbols.Id(symbol), name.ValueText, symbol is not (INamespaceOrTypeSymbol or IAliasSymbol), name.Span, whole.Span, documentation, body));
        if (node is TypeDeclarationSyntax { ParameterList: { } parameters } && symbol is INamedTypeSymbol type
            && type.InstanceConstructors.FirstOrDefault(constructor => !constructor.IsImplicitlyDeclared && constructor.Locations[0] == name.GetLocation()) is { } primary)
        {
            declarations.Add(new(symbols.Id(primary), name.ValueText, true, name.Span, TextSpan.FromBounds(name.SpanStart, parameters.Span.End), documentation, null));
        }
        Map(name.Span);
        return declared[node] = id;
    }

    /// <summary>The member or type that holds a node. Lambdas and local functions count as their member.</summary>
    private ulong Enclosing(SyntaxNode? node)
    {
        for (; node is not null; node = node is IStructuredTriviaSyntax trivia ? trivia.ParentTrivia.Token.Parent : node.Parent)
        {
            switch (node)
            {
                case GlobalStatementSyntax:
                    return symbols.Id(model.GetDeclaredSymbol(root, cancellation));
                case BaseFieldDeclarationSyntax field:
                    return Declare(field.Declaration.Variables[0]);
                case VariableDeclaratorSyntax { Parent.Parent: BaseFieldDeclarationSyntax }:
                case MemberDeclarationSyntax and not (BaseNamespaceDeclarationSyntax or IncompleteMemberSyntax):
                    return Declare(node);
            }
        }
        return 0;
    }
}
