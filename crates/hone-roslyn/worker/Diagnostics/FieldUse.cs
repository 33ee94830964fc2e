using System.Collections;
using System.Reflection;

namespace Hone.Worker;

/// <summary>
/// Fingerprints which fields and events a compilation has seen read and assigned so far. The compiler warns of the rest
/// only after a whole project, and has no public way to show its tally.
/// </summary>
internal static class FieldUse
{
    private const BindingFlags Internal = BindingFlags.Instance | BindingFlags.NonPublic;

    /// <summary>Null if this compiler keeps its tally in another way; the host then checks the whole project.</summary>
    public static string? Of(Compilation compilation)
    {
        foreach (var type in TypesIn(compilation.Assembly.GlobalNamespace).Select(Underlying))
        {
            if (type?.GetType().GetMethod("EnsureFieldDefinitionsNoted", Internal, []) is not { } note)
            {
                return null;
            }
            note.Invoke(type, null);
        }
        var assembly = Underlying(compilation.Assembly);
        object? Tally(string name) => assembly?.GetType().GetField(name, Internal)?.GetValue(assembly);
        static IEnumerable<string> Names(IEnumerable fields) => fields.Cast<object>().Select(field => $"{field}").Order(StringComparer.Ordinal);
        return (Tally("_unassignedFieldsMap"), Tally("_unreadFields")) is (IDictionary unassigned, IEnumerable unread)
            ? Surfaces.Combine([.. Names(unassigned.Keys), "", .. Names(unread)])
            : null;
    }

    private static object? Underlying(ISymbol symbol) => symbol.GetType().GetProperty("UnderlyingSymbol", Internal)?.GetValue(symbol);

    private static IEnumerable<INamedTypeSymbol> TypesIn(INamespaceOrTypeSymbol container) => container.GetTypeMembers()
        .SelectMany(type => TypesIn(type).Prepend(type))
        .Concat((container as INamespaceSymbol)?.GetNamespaceMembers().SelectMany(TypesIn) ?? []);
}
