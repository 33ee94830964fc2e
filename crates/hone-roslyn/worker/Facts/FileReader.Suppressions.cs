using System.Text.RegularExpressions;

namespace Hone.Worker;

/// <summary>The names in the documentation id that a global `SuppressMessage` attribute gives as its `Target`.</summary>
internal sealed partial class FileReader
{
    private static bool IsSuppressionTarget(SyntaxToken token) =>
        token.Kind() is SyntaxKind.StringLiteralToken or SyntaxKind.SingleLineRawStringLiteralToken or SyntaxKind.MultiLineRawStringLiteralToken
        && token.Parent?.Parent is AttributeArgumentSyntax { NameEquals.Name.Identifier.Text: "Target", Parent.Parent: AttributeSyntax { Parent.Parent: CompilationUnitSyntax } attribute }
        && attribute.Name.GetLastToken().Text.Contains("SuppressMessage", StringComparison.Ordinal);

    private void ReadSuppressionTarget(SyntaxToken literal)
    {
        var id = literal.ValueText.TrimStart('~');
        if (literal.Text.IndexOf(':') is not (>= 0 and var start))
        {
            return;
        }
        ISymbol? previous = null;
        foreach (var match in Regex.Matches(literal.Text[start..], @"(?<=(\.)|[:(,{~])((?:\w|\\u[\da-fA-F]{4})+)(`\d+)?").AsEnumerable())
        {
            var (name, container) = (match.Groups[2], match.Groups[1].Success ? previous as INamespaceOrTypeSymbol : model.Compilation.GlobalNamespace);
            var namesakes = container?.GetMembers(Regex.Unescape(name.Value)) ?? [];
            previous = namesakes.FirstOrDefault(member => member is INamespaceOrTypeSymbol && member.MetadataName == Regex.Unescape(match.Value))
                ?? DocumentationCommentId.GetSymbolsForDeclarationId(id, model.Compilation).FirstOrDefault(namesakes.Contains);
            Add(new(literal.SpanStart + start + name.Index, name.Length), literal.Parent!, previous, Roles.Documentation | Roles.Qualified);
        }
    }
}
