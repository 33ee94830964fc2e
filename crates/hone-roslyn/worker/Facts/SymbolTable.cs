namespace Hone.Worker;

internal sealed record TypeData(ulong Id, string Display, string Kind, string NullableAnnotation, string? DocumentationId);

/// <summary>Gives symbols ids that hold across projects, frameworks and processes, and describes each one that a reply mentions.</summary>
/// <param name="origins">The project file behind each assembly name that the compilation sees in source.</param>
internal sealed class SymbolTable(Compilation compilation, Dictionary<string, string> origins)
{
    private readonly ConcurrentDictionary<ISymbol, ulong> ids = new(SymbolEqualityComparer.Default);
    private readonly ConcurrentDictionary<ITypeSymbol, TypeData> types = new(SymbolEqualityComparer.IncludeNullability);
    private readonly ConcurrentDictionary<ulong, ISymbol> mentioned = new();
    private readonly ConcurrentQueue<ISymbol> undescribed = new();

    public Compilation Compilation => compilation;

    public static SymbolTable For(Snapshot snapshot, int project, BuiltProject built)
    {
        var visible = snapshot.Projects[project].References.Select(link => link.Project).Prepend(project).Select(index => snapshot.Projects[index]);
        return new(built.Compilation, visible.DistinctBy(entry => entry.AssemblyName).ToDictionary(entry => entry.AssemblyName, entry => entry.Path));
    }

    /// <summary>Zero stands for no symbol.</summary>
    public ulong Id(ISymbol? symbol) => symbol is null or IErrorTypeSymbol ? 0 : ids.GetOrAdd(Canonical.Of(symbol), static (canonical, table) =>
    {
        var id = Hash(table.Key(canonical));
        if (table.mentioned.TryAdd(id, canonical))
        {
            table.undescribed.Enqueue(canonical);
        }
        return id;
    }, this);

    public ulong TypeId(ITypeSymbol? type) => type is null ? 0 : types.GetOrAdd(type, static type =>
    {
        var (display, annotation) = (SymbolData.DisplayOf(type), type.NullableAnnotation.ToString());
        var documentationId = type is INamedTypeSymbol { IsAnonymousType: false } and not IErrorTypeSymbol ? type.OriginalDefinition.GetDocumentationCommentId() : null;
        return new(Hash($"{display} {type.TypeKind} {annotation} {documentationId}"), display, type.TypeKind.ToString(), annotation, documentationId);
    }).Id;

    public string? OriginOf(ISymbol symbol) =>
        symbol is INamespaceSymbol || symbol.ContainingAssembly is not { } assembly ? null : origins.GetValueOrDefault(assembly.Name);

    /// <summary>Describes every symbol that was given an id, and those that the descriptions mention.</summary>
    public Facts Finish(FileFacts[] files, int? threads = null, CancellationToken cancellation = default)
    {
        var described = new ConcurrentBag<SymbolData>();
        while (!undescribed.IsEmpty)
        {
            Parallel.For(0, threads ?? Environment.ProcessorCount, new() { CancellationToken = cancellation }, _ =>
            {
                while (!cancellation.IsCancellationRequested && undescribed.TryDequeue(out var symbol))
                {
                    described.Add(new(symbol, this));
                }
            });
        }
        return new(files, [.. described], [.. types.Values]);
    }

    /// <summary>The place that identifies a symbol which only its own file can name.</summary>
    public static Location? SiteOf(ISymbol symbol) => symbol switch
    {
        ILocalSymbol or ILabelSymbol or IRangeVariableSymbol or IMethodSymbol { MethodKind: MethodKind.LocalFunction or MethodKind.AnonymousFunction }
            or ITypeParameterSymbol { TypeParameterKind: TypeParameterKind.Cref } => symbol.Locations.FirstOrDefault(location => location.IsInSource),
        IParameterSymbol or ITypeParameterSymbol when symbol.ContainingSymbol is { } owner && SiteOf(owner) is { } site =>
            symbol.Locations.FirstOrDefault(location => location.IsInSource) ?? site,
        _ => null,
    };

    private string Key(ISymbol symbol) => symbol switch
    {
        _ when SiteOf(symbol) is { } site => $"{site.SourceTree!.FilePath} {site.SourceSpan.Start} {symbol.Kind} {symbol.Name}",
        IAliasSymbol => $"{symbol.Locations.FirstOrDefault()?.SourceTree?.FilePath} {OriginOf(symbol)} {symbol.ContainingSymbol} alias {symbol.Name}",
        IParameterSymbol parameter => $"{Id(symbol.ContainingSymbol)} parameter {parameter.Ordinal}",
        ITypeParameterSymbol parameter => $"{Id(symbol.ContainingSymbol)} type parameter {parameter.Ordinal}",
        _ when SymbolData.IsStructural(symbol) => $"{SymbolData.DisplayOf(symbol.ContainingType ?? symbol)} {symbol.Name}",
        _ => $"{OriginOf(symbol)} {FileOfFileLocal(symbol)} {symbol.GetDocumentationCommentId() ?? SymbolData.DisplayOf(symbol)}",
    };

    private static string? FileOfFileLocal(ISymbol? symbol) =>
        symbol is INamedTypeSymbol { IsFileLocal: true } ? symbol.Locations[0].SourceTree?.FilePath : symbol is null ? null : FileOfFileLocal(symbol.ContainingType);

    /// <summary>FNV-1a, mixed once more so that every bit depends on the end of the key too.</summary>
    private static ulong Hash(string key)
    {
        var hash = 0xCBF29CE484222325;
        foreach (var unit in key)
        {
            hash = (hash ^ unit) * 0x100000001B3;
        }
        return (hash ^ (hash >> 32)) * 0x9E3779B97F4A7C15;
    }
}
