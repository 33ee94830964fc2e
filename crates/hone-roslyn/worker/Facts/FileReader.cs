namespace Hone.Worker;

/// <summary>Reads one file's facts. Every fact belongs to a token, so that a name's facts can be read without the rest.</summary>
internal sealed partial class FileReader(SemanticModel model, SymbolTable symbols, bool isGenerated, CancellationToken cancellation)
{
    private readonly SyntaxNode root = model.SyntaxTree.GetRoot(cancellation);
    private readonly List<Declaration> declarations = [];
    private readonly List<ulong> uses = [];
    private readonly List<MappedPlace> mapped = [];
    private readonly Dictionary<SyntaxNode, ulong> declared = [];

    public FileFacts Read(FileWanted wanted)
    {
        if (wanted.Declarations.All || wanted.Declarations.Names.Count > 0)
        {
            ReadDeclarations(wanted.Declarations);
        }
        foreach (var token in wanted.Uses.All ? root.DescendantTokens(descendIntoTrivia: true) : TokensNamed(wanted.Uses.Names))
        {
            cancellation.ThrowIfCancellationRequested();
            ReadName(token);
            ReadImplicitUses(token);
        }
        if (wanted.Uses.All)
        {
            ReadOperators();
        }
        var inactive = root.DescendantTrivia(node => node.ContainsDirectives).Where(trivia => trivia.IsKind(SyntaxKind.DisabledTextTrivia));
        return new(declarations, uses, [.. inactive.Select(trivia => (Span)trivia.Span)], mapped);
    }

    private IEnumerable<SyntaxToken> TokensNamed(HashSet<string> names)
    {
        var text = names.Count == 0 ? "" : model.SyntaxTree.GetText(cancellation).ToString();
        // A name that is not spelled plainly holds an escape or an invisible character.
        var invisible = System.Text.Ascii.IsValid(text) ? [] : text.Where(unit => char.GetUnicodeCategory(unit) == System.Globalization.UnicodeCategory.Format).Distinct();
        var tokens = new HashSet<SyntaxToken>();
        foreach (var sign in names.Concat(["\\u", "\\U", "&#", .. invisible.Select(char.ToString)]))
        {
            for (var at = text.IndexOf(sign, StringComparison.Ordinal); at >= 0; at = text.IndexOf(sign, at + 1, StringComparison.Ordinal))
            {
                if (root.FindToken(at, findInsideTrivia: true) is var token && token.Span.Contains(at) && (names.Contains(token.ValueText) || IsSuppressionTarget(token)))
                {
                    tokens.Add(token);
                }
            }
        }
        return tokens;
    }

    /// <summary>Notes where a generator's `#line` directive says that a span came from.</summary>
    private void Map(TextSpan span)
    {
        if (isGenerated && model.SyntaxTree.GetMappedLineSpan(span, cancellation) is { HasMappedPath: true } place)
        {
            mapped.Add(new(span.Start, place.Path, place.StartLinePosition.Line + 1, place.StartLinePosition.Character + 1));
        }
    }
}
