using System.Collections;
using System.Reflection;

namespace Hone.Worker;

/// <summary>
/// Finds which fields and events some trees read and assign. The compiler warns of the rest only after a whole project,
/// and has no public way to show its tally.
/// </summary>
internal sealed class FieldUse(IDictionary unassigned, IEnumerable unread, IEnumerable passedToExtern)
{
    private const BindingFlags Internal = BindingFlags.Instance | BindingFlags.NonPublic;
    private readonly object[] allUnassigned = [.. unassigned.Keys.Cast<object>()], allUnread = [.. unread.Cast<object>()];

    /// <summary>To be called before the trees are bound. Null if this compiler keeps its tally in another way; the host then checks the whole project.</summary>
    public static FieldUse? Watch(Compilation compilation, SyntaxTree[] trees)
    {
        // Code reaches a field by its name, as a part of a whole struct, or through what the compiler adds to its own type.
        var words = trees.SelectMany(tree => tree.GetRoot().DescendantTokens(descendIntoTrivia: true)).Select(token => token.ValueText).ToHashSet();
        bool IsWithinReach(INamedTypeSymbol type) => type.TypeKind == TypeKind.Struct || words.Contains(type.Name) || type.MemberNames.Any(words.Contains);
        foreach (var type in TypesIn(compilation.Assembly.GlobalNamespace).Where(IsWithinReach).Select(Underlying))
        {
            if (type?.GetType().GetMethod("EnsureFieldDefinitionsNoted", Internal, []) is not { } note)
            {
                return null;
            }
            note.Invoke(type, null);
        }
        var assembly = Underlying(compilation.Assembly);
        object? Tally(string name) => assembly?.GetType().GetField(name, Internal)?.GetValue(assembly);
        return (Tally("_unassignedFieldsMap"), Tally("_unreadFields"), Tally("TypesReferencedInExternalMethods")) is (IDictionary unassigned, IEnumerable unread, IEnumerable passed)
            ? new(unassigned, unread, passed)
            : null;
    }

    /// <summary>Covers the fields that have left the tally since the watch began, and the types whose fields all count as used.</summary>
    public string Fingerprint()
    {
        IEnumerable<object>[] lists = [allUnassigned.Except(unassigned.Keys.Cast<object>()), allUnread.Except(unread.Cast<object>()), passedToExtern.Cast<object>()];
        return Surfaces.Combine(lists.SelectMany(list => list.Select(symbol => $"{symbol}").Order(StringComparer.Ordinal).Append("")));
    }

    private static object? Underlying(ISymbol symbol) => symbol.GetType().GetProperty("UnderlyingSymbol", Internal)?.GetValue(symbol);

    private static IEnumerable<INamedTypeSymbol> TypesIn(INamespaceOrTypeSymbol container) => container.GetTypeMembers()
        .SelectMany(type => TypesIn(type).Prepend(type))
        .Concat((container as INamespaceSymbol)?.GetNamespaceMembers().SelectMany(TypesIn) ?? []);
}
