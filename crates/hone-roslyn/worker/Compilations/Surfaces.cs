using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Security.Cryptography;
using System.Text;

namespace Hone.Worker;

/// <summary>Fingerprints what other files can see of a file: its tokens and directives, less bodies and comments.</summary>
internal static class Surfaces
{
    private static readonly ConditionalWeakTable<SyntaxTree, string> Known = new();

    public static string Of(SyntaxTree tree) => Known.GetValue(tree, _ =>
    {
        var text = new StringBuilder(tree.FilePath);
        foreach (var item in tree.GetRoot().DescendantNodesAndTokens(node => !IsBody(node) || node.ContainsDirectives))
        {
            if (item.IsToken)
            {
                var token = item.AsToken();
                text.Append('\0').Append(token.ContainsDirectives ? token.ToFullString() : token.Text);
            }
            else if (IsBody(item.AsNode()!))
            {
                text.Append("\0{}");
            }
        }
        return Hash(text.ToString());
    });

    public static string Combine(IEnumerable<string> parts) => Hash(string.Join(' ', parts));

    /// <summary>Whether a node is the body of a method, accessor, constructor, operator or property.</summary>
    public static bool IsBody(SyntaxNode node) =>
        node is BlockSyntax or ArrowExpressionClauseSyntax && node.Parent is BaseMethodDeclarationSyntax or AccessorDeclarationSyntax or BasePropertyDeclarationSyntax;

    private static string Hash(string text) => Convert.ToHexString(SHA256.HashData(MemoryMarshal.AsBytes(text.AsSpan())), 0, 16);
}
