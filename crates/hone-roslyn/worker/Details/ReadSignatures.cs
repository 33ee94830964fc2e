using System.Xml;
using System.Xml.Linq;

namespace Hone.Worker;

internal sealed record ReadSignatures(SymbolKey Symbol) : IRequest
{
    private sealed record Signature(string Text, string? Documentation, string? Summary);

    private static readonly SymbolDisplayFormat Format = SymbolDisplayFormat.MinimallyQualifiedFormat
        .RemoveMemberOptions(SymbolDisplayMemberOptions.IncludeContainingType)
        .AddMemberOptions(SymbolDisplayMemberOptions.IncludeAccessibility | SymbolDisplayMemberOptions.IncludeModifiers | SymbolDisplayMemberOptions.IncludeConstantValue)
        .AddGenericsOptions(SymbolDisplayGenericsOptions.IncludeTypeConstraints | SymbolDisplayGenericsOptions.IncludeVariance)
        .AddParameterOptions(SymbolDisplayParameterOptions.IncludeExtensionThis)
        .AddKindOptions(SymbolDisplayKindOptions.IncludeTypeKeyword);

    public async Task<object> Run(Call call)
    {
        var (symbol, table) = await Symbol.Find(call);
        ISymbol[] symbols = [symbol, .. SymbolKey.VisibleMembers(symbol)];
        var library = symbol.ContainingAssembly is { } assembly ? table.Compilation.GetMetadataReference(assembly) as PortableExecutableReference : null;
        var entries = Documentation(Path.ChangeExtension(library?.FilePath, ".xml"), [.. symbols.Select(each => each.GetDocumentationCommentId())]);
        return Array.ConvertAll(symbols, each => entries.GetValueOrDefault(each.GetDocumentationCommentId() ?? "") is { } entry
            ? new Signature(TextOf(each), string.Join('\n', entry.Elements().Select(part => OneLine(part.ToString(SaveOptions.DisableFormatting)))), OneLine(Plain(entry.Element("summary"))))
            : new Signature(TextOf(each), null, null));
    }

    private static string TextOf(ISymbol symbol) => ModifierOf(symbol as INamedTypeSymbol) + symbol.ToDisplayString(Format) + symbol switch
    {
        IPropertySymbol property => $" {{ {(property.GetMethod is null ? "" : "get; ")}{(property.SetMethod is { } setter ? setter.IsInitOnly ? "init; " : "set; " : "")}}}",
        INamedTypeSymbol type when type.Interfaces.Prepend(type.BaseType is { SpecialType: SpecialType.None } ? type.BaseType : null).OfType<ISymbol>().ToList() is { Count: > 0 } parents =>
            $" : {string.Join(", ", parents.Select(parent => parent.ToDisplayString(SymbolDisplayFormat.MinimallyQualifiedFormat)))}",
        _ => "",
    };

    private static string ModifierOf(INamedTypeSymbol? type) =>
        type is not { TypeKind: TypeKind.Class } ? "" : type.IsStatic ? "static " : type.IsAbstract ? "abstract " : type.IsSealed ? "sealed " : "";

    private static Dictionary<string, XElement> Documentation(string? path, HashSet<string?> ids)
    {
        var entries = new Dictionary<string, XElement>();
        if (File.Exists(path))
        {
            using var reader = XmlReader.Create(File.OpenRead(path), new() { CloseInput = true });
            while (reader.ReadToFollowing("member"))
            {
                if (reader.GetAttribute("name") is { } id && ids.Contains(id))
                {
                    using var entry = reader.ReadSubtree();
                    entries[id] = XElement.Load(entry);
                }
            }
        }
        return entries;
    }

    private static string Plain(XNode? node) => node switch
    {
        XText text => text.Value,
        XElement { IsEmpty: true, FirstAttribute: { } target } => target.Value.Split('(', '`')[0].Split('.', ':')[^1],
        XElement element => string.Concat(element.Nodes().Select(Plain)),
        _ => "",
    };

    private static string OneLine(string text) => string.Join(' ', text.Split((char[]?)null, StringSplitOptions.RemoveEmptyEntries));
}
