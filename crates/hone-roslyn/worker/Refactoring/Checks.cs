namespace Hone.Worker;

internal sealed record ReadDirectives(int Project, string Path) : IRequest
{
    private sealed record Directive(string Kind, int Offset, string[] Terms);

    public async Task<object> Run(Call call)
    {
        var inputs = await call.Snapshot.Inputs(Project);
        var root = inputs.Files.First(file => file.Path == Path).Parse(inputs.Settings).GetCompilationUnitRoot();
        var directives = new List<Directive>();
        for (var node = root.GetFirstDirective(); node is not null; node = node.GetNextDirective())
        {
            string[]? terms = node switch
            {
                ConditionalDirectiveTriviaSyntax conditional => Postfix(conditional.Condition),
                DefineDirectiveTriviaSyntax define => [define.Name.ValueText],
                UndefDirectiveTriviaSyntax undefine => [undefine.Name.ValueText],
                ElseDirectiveTriviaSyntax or EndIfDirectiveTriviaSyntax => [],
                _ => null,
            };
            if (terms is not null)
            {
                directives.Add(new(node.Kind().ToString().Replace("DirectiveTrivia", ""), node.SpanStart, terms));
            }
        }
        return directives;
    }

    private static string[] Postfix(ExpressionSyntax condition) => condition switch
    {
        ParenthesizedExpressionSyntax inner => Postfix(inner.Expression),
        PrefixUnaryExpressionSyntax negation => [.. Postfix(negation.Operand), "!"],
        BinaryExpressionSyntax binary => [.. Postfix(binary.Left), .. Postfix(binary.Right), binary.OperatorToken.Text],
        _ => [condition.GetFirstToken().ValueText],
    };
}

internal sealed record FileCheck(string Path, Span[] Bodies);

internal sealed record CheckFiles(int Project, FileCheck[]? Files) : IRequest
{
    private sealed record Finding(string Id, bool IsError, string Message, string? Path, Span Span);

    private sealed record Findings(Finding[] OfBinding, Finding[]? OfLowering);

    public async Task<object> Run(Call call)
    {
        var built = await call.Built(Project);
        var found = Files?.AsParallel().SelectMany(file => Check(built.Compilation.GetSemanticModel(built.Tree(file.Path)), file.Bodies, call.Cancellation)).AsEnumerable()
            ?? built.Compilation.GetDiagnostics(call.Cancellation);
        var canLower = Files is null && found.All(diagnostic => diagnostic.DefaultSeverity != DiagnosticSeverity.Error);
        return new Findings(Describe(found.Concat(built.GeneratorResults.Diagnostics)), canLower ? Describe(Emitter.Errors(built.Compilation, null, call.Cancellation)) : null);
    }

    private static Finding[] Describe(IEnumerable<Diagnostic> diagnostics) => [.. diagnostics
        .Where(diagnostic => diagnostic.Severity >= DiagnosticSeverity.Warning && !diagnostic.IsSuppressed)
        .Select(diagnostic => new Finding(
            diagnostic.Id, diagnostic.Severity == DiagnosticSeverity.Error, diagnostic.GetMessage(), diagnostic.Location.GetLineSpan().Path, diagnostic.Location.SourceSpan))
        .Distinct()];

    private static IEnumerable<Diagnostic> Check(SemanticModel model, Span[] bodies, CancellationToken cancellation)
    {
        var root = model.SyntaxTree.GetRoot(cancellation);
        var members = bodies.Select(span => root.FindNode(span).AncestorsAndSelf().FirstOrDefault(node => node is MemberDeclarationSyntax and not GlobalStatementSyntax) ?? root);
        return model.GetSyntaxDiagnostics(null, cancellation).Concat(model.GetDeclarationDiagnostics(null, cancellation))
            .Concat(members.Distinct().SelectMany(member => model.GetMethodBodyDiagnostics(member.FullSpan, cancellation)));
    }
}
