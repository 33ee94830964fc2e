using System.Threading;

namespace Hone.Oracle;

/// <summary>The Rust types of the same names document these.</summary>
internal sealed record Symbol(string Display, string Kind, string? Subkind, string? Id, bool IsLibrary, Place[] Places)
{
    public static Symbol Of(Session session, ISymbol symbol)
    {
        var method = symbol as IMethodSymbol;
        var hasId = symbol is INamespaceOrTypeSymbol or IMethodSymbol or IPropertySymbol or IFieldSymbol or IEventSymbol
            && symbol is not (ITypeParameterSymbol or { ContainingType.IsAnonymousType: true } or IMethodSymbol { MethodKind: MethodKind.LocalFunction or MethodKind.AnonymousFunction });
        var places = symbol.Locations.Where(location => location.IsInSource && symbol is not INamespaceSymbol).Select(session.PlaceOf);
        return new(
            symbol.ToDisplayString(SymbolDisplayFormat.CSharpErrorMessageFormat), symbol.Kind.ToString(), (symbol as INamedTypeSymbol)?.TypeKind.ToString() ?? method?.MethodKind.ToString(),
            hasId ? Member(symbol).GetDocumentationCommentId() : null, Search.IsLibrary(symbol), [.. places]);
    }

    /// <summary>An accessor or a backing field counts as its property or event.</summary>
    public static ISymbol Member(ISymbol symbol) => ((symbol as IMethodSymbol)?.AssociatedSymbol ?? (symbol as IFieldSymbol)?.AssociatedSymbol ?? symbol).OriginalDefinition;
}

internal sealed record Subject(Place Place, string Token, bool IsContract, Symbol Symbol);

internal sealed record Use(Place Place, Place? Markup, string Token, string Syntax, bool IsImplicit, bool IsCandidate, bool IsDocumentation);

internal sealed record Group(Symbol Definition, bool IsThroughLibrary, Use[] Uses);

internal sealed record Call(Symbol Caller, Place[] Places);

/// <summary>Distinct symbols in a seeded order: of every ten, seven types or members, two local ones and one of a library.</summary>
internal sealed record Subjects(int Seed, int? Count) : IRequest
{
    private enum Sort { Member, Local, Library }

    public async Task<object> Run(Session session)
    {
        var tokens = new List<(Sort Sort, Document Document, SyntaxToken Token)>();
        foreach (var document in session.Sources)
        {
            foreach (var node in (await document.GetSyntaxRootAsync())!.DescendantNodes())
            {
                var isMember = node is MemberDeclarationSyntax or ParameterListSyntax or VariableDeclaratorSyntax { Parent.Parent: BaseFieldDeclarationSyntax };
                if (node is SimpleNameSyntax { IsVar: false, Identifier.Text: not ("nint" or "nuint" or "global") } name)
                {
                    tokens.Add((Sort.Library, document, name.Identifier));
                }
                else if (Session.NameOf(node) is { RawKind: not 0 } token)
                {
                    tokens.Add((isMember ? Sort.Member : Sort.Local, document, token));
                }
            }
        }
        var shuffled = tokens.ToArray();
        new Random(Seed).Shuffle(shuffled);
        var queues = Enum.GetValues<Sort>().Select(sort => new Queue<(Sort Sort, Document Document, SyntaxToken Token)>(shuffled.Where(entry => entry.Sort == sort))).ToArray();
        var (subjects, seen) = (new List<Subject>(), new HashSet<object?>());
        while (subjects.Count != Count && queues.FirstOrDefault(queue => queue.Count > 0) is { } any)
        {
            var due = queues[(int)((subjects.Count % 10) switch { < 7 => Sort.Member, < 9 => Sort.Local, _ => Sort.Library })];
            var (sort, document, token) = (due.Count > 0 ? due : any).Dequeue();
            var model = (await document.GetSemanticModelAsync())!;
            var symbol = Session.SymbolAt(model, token);
            var isWanted = symbol is not (null or IErrorTypeSymbol or IDiscardSymbol) && (sort != Sort.Library
                || (Search.IsLibrary(symbol) && symbol is { ContainingType.IsTupleType: false } or INamedTypeSymbol
                    && model.GetAliasInfo(token.Parent!) is null && token.Parent!.FirstAncestorOrSelf<SyntaxNode>(node => node is not NameSyntax) is not ObjectCreationExpressionSyntax));
            if (isWanted && new Subject(session.PlaceOf(token.GetLocation()), token.Text, Search.IsContract(symbol!), Symbol.Of(session, symbol!)) is var subject
                && seen.Add(subject.Place) && (subject.Symbol.Id is null || seen.Add((subject.Symbol.Id, subject.Symbol.Places.FirstOrDefault()))))
            {
                subjects.Add(subject);
            }
        }
        return subjects;
    }
}

/// <summary>All that `SymbolFinder` says of the symbol at a place, unfiltered.</summary>
internal sealed record Search(Place Place, int? Seconds) : IRequest
{
    public async Task<object> Run(Session session)
    {
        var solution = session.Solution;
        // For a member such as `ToString`, Roslyn searches for every override in every library, and takes hours.
        using var patience = new CancellationTokenSource(Seconds * 1000 ?? Timeout.Infinite);
        var limit = patience.Token;
        var versions = await session.SymbolsAt(Place).ToArrayAsync();
        // A search covers the other compilations of a source file by itself, but not their views of a library.
        var searched = IsLibrary(versions[0]) ? versions : versions[..1];
        var found = await Gather(searched, symbol => SymbolFinder.FindReferencesAsync(symbol, solution, cancellationToken: limit));
        var near = found.Any(group => IsLibrary(group.Definition) && CanInherit(group.Definition)) ? await Near(versions, solution, limit) : null;
        var references = found.Where(group => group.Locations.Any()).Select(group => new Group(
            Symbol.Of(session, group.Definition), near?.Contains(Key(group.Definition)) == false, [.. group.Locations.Select(use => Describe(session, use))]));
        var callers = await Gather(searched.Where(CanInherit), symbol => SymbolFinder.FindCallersAsync(symbol, solution, cancellationToken: limit));
        var types = versions.OfType<INamedTypeSymbol>();
        Symbol[] All(IEnumerable<ISymbol> symbols) => [.. symbols.Select(symbol => Symbol.Of(session, symbol))];
        return new
        {
            References = references.ToArray(),
            Callers = callers.Select(call => new Call(Symbol.Of(session, call.CallingSymbol), [.. call.Locations.Select(session.PlaceOf)])).ToArray(),
            Implementations = All(await Gather(versions.Where(IsContract), symbol => SymbolFinder.FindImplementationsAsync(symbol, solution, cancellationToken: limit))),
            Overrides = All(await Gather(versions.Where(CanInherit), symbol => SymbolFinder.FindOverridesAsync(symbol, solution, cancellationToken: limit))),
            DerivedTypes = All([
                .. await Gather(types, type => SymbolFinder.FindDerivedClassesAsync(type, solution, cancellationToken: limit)),
                .. await Gather(types.Where(IsContract), type => SymbolFinder.FindDerivedInterfacesAsync(type, solution, cancellationToken: limit)),
                .. await Gather(types.Where(IsContract), type => SymbolFinder.FindImplementationsAsync(type, solution, cancellationToken: limit))]),
        };
    }

    public static bool IsLibrary(ISymbol symbol) => symbol is not INamespaceSymbol && symbol.Locations.Any(location => location.IsInMetadata);

    private static bool CanInherit(ISymbol symbol) => symbol is IMethodSymbol or IPropertySymbol or IEventSymbol;

    public static bool IsContract(ISymbol symbol) => (CanInherit(symbol) ? symbol.ContainingType : symbol) is INamedTypeSymbol { TypeKind: TypeKind.Interface };

    private static string? Key(ISymbol symbol) => Symbol.Member(symbol).GetDocumentationCommentId();

    private static async Task<List<TFound>> Gather<T, TFound>(IEnumerable<T> symbols, Func<T, Task<IEnumerable<TFound>>> find)
    {
        var found = new List<TFound>();
        foreach (var symbol in symbols)
        {
            found.AddRange(await find(symbol));
        }
        return found;
    }

    /// <summary>The members that inheritance joins to these, short of going down from another library member, or on from one that is below.</summary>
    private static async Task<HashSet<string?>> Near(ISymbol[] versions, Solution solution, CancellationToken limit)
    {
        var seen = new HashSet<ISymbol>(versions, SymbolEqualityComparer.Default);
        var ends = new List<ISymbol>();
        for (var pending = new Queue<ISymbol>(versions); pending.TryDequeue(out var member);)
        {
            List<ISymbol?> next = [(member as IMethodSymbol)?.OverriddenMethod, (member as IPropertySymbol)?.OverriddenProperty, (member as IEventSymbol)?.OverriddenEvent];
            if (IsLibrary(member) && Key(member) != Key(versions[0]))
            {
                var type = member.ContainingType;
                next.AddRange(type.AllInterfaces.SelectMany(contract => contract.GetMembers(member.Name)).Where(contract => member.Equals(type.FindImplementationForInterfaceMember(contract), SymbolEqualityComparer.Default)));
            }
            else
            {
                next.AddRange(await SymbolFinder.FindImplementedInterfaceMembersAsync(member, solution, cancellationToken: limit));
                var below = (await SymbolFinder.FindOverridesAsync(member, solution, cancellationToken: limit))
                    .Concat(await SymbolFinder.FindImplementationsAsync(member, solution, cancellationToken: limit)).ToLookup(IsLibrary);
                next.AddRange(below[false]);
                ends.AddRange(below[true]);
            }
            next.OfType<ISymbol>().Select(symbol => symbol.OriginalDefinition).Where(seen.Add).ToList().ForEach(pending.Enqueue);
        }
        return [.. seen.Concat(ends).Select(Key)];
    }

    private static Use Describe(Session session, ReferenceLocation use)
    {
        var location = use.Location;
        var token = location.SourceTree!.GetRoot().FindToken(location.SourceSpan.Start, findInsideTrivia: true);
        var mapped = location.GetMappedLineSpan();
        var markup = mapped.HasMappedPath && Path.GetExtension(mapped.Path) is ".razor" or ".cshtml" ? session.PlaceOf(mapped) : null;
        var syntax = (token.Parent is SimpleNameSyntax name ? name.Parent : token.Parent)!.Kind().ToString();
        return new(session.PlaceOf(location), markup, token.ValueText, syntax, use.IsImplicit, use.IsCandidateLocation, token.IsPartOfStructuredTrivia());
    }
}
