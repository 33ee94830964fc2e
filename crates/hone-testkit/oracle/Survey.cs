namespace Hone.Oracle;

/// <summary>The Rust types of the same names document these.</summary>
internal sealed record Method(string Project, Place End, Place Name, Place Body, Place Statement, int StatementLength);

internal sealed record Candidate(string Name, string Kind, Place Place, int Files, Method? User);

/// <summary>The types and methods whose name means one thing, most widely mentioned first. Reads syntax, and binds only to check.</summary>
internal sealed record Survey(int Seed, int CountOfEachKind, string[] Names) : IRequest
{
    public async Task<object> Run(Session session)
    {
        var roots = new List<(Document Document, SyntaxNode Root)>();
        foreach (var document in session.Sources.DistinctBy(document => document.FilePath))
        {
            roots.Add((document, (await document.GetSyntaxRootAsync())!));
        }
        var mentions = roots.SelectMany(file => file.Root.DescendantNodes().OfType<SimpleNameSyntax>().DistinctBy(name => name.Identifier.Text).Select(name => (file.Document, Name: name)))
            .ToLookup(mention => mention.Name.Identifier.Text);
        var declared = roots.SelectMany(file => file.Root.DescendantNodes(node => node is not BaseMethodDeclarationSyntax))
            .Where(node => node is MemberDeclarationSyntax and not ConstructorDeclarationSyntax).ToLookup(node => Session.NameOf(node).Text);
        var random = new Random(Seed);
        var candidates = new List<Candidate>();
        foreach (var namesakes in declared.Where(group => mentions[group.Key].Any()).OrderByDescending(group => mentions[group.Key].Count()))
        {
            // An interface's method shares its name with its implementations.
            var contracts = namesakes.Where(node => node.Parent is InterfaceDeclarationSyntax).ToList();
            var node = contracts.Count == 1 ? contracts[0] : namesakes.Count() == 1 ? namesakes.First() : null;
            var kind = node switch { InterfaceDeclarationSyntax => "Interface", BaseTypeDeclarationSyntax => "Type", MethodDeclarationSyntax => "Method", _ => null };
            if (kind is null || (candidates.Count(candidate => candidate.Kind == kind) >= CountOfEachKind && !Names.Contains(namesakes.Key)))
            {
                continue;
            }
            var users = mentions[namesakes.Key].ToArray();
            random.Shuffle(users);
            var meant = (await users[0].Document.GetSemanticModelAsync())!.GetSymbolInfo(users[0].Name).Symbol;
            if (meant is not null && !Search.IsLibrary(meant))
            {
                var user = users.Select(user => FirstMethod(session, user.Document, user.Name.SyntaxTree)).FirstOrDefault(method => method is not null);
                candidates.Add(new(namesakes.Key, kind, session.PlaceOf(Session.NameOf(node!).GetLocation()), users.Length, user));
            }
        }
        return new { Candidates = candidates, Files = roots.Count, Lines = roots.Sum(file => file.Root.SyntaxTree.GetText().Lines.Count), Projects = session.Solution.ProjectIds.Count };
    }

    private static Method? FirstMethod(Session session, Document document, SyntaxTree tree) =>
        tree.GetRoot().DescendantNodes().OfType<MethodDeclarationSyntax>().FirstOrDefault(method => method is { Parent: ClassDeclarationSyntax, Body.Statements.Count: > 0 }) is { Body: { } body } found
            ? new(session.Relative(document.Project.FilePath!), session.PlaceOf(Location.Create(tree, new(found.Span.End, 0))), session.PlaceOf(found.Identifier.GetLocation()),
                session.PlaceOf(Location.Create(tree, new(body.OpenBraceToken.Span.End, 0))), session.PlaceOf(body.Statements[0].GetLocation()), body.Statements[0].Span.Length)
            : null;
}
