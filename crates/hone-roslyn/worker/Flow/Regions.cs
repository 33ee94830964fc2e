namespace Hone.Worker;

internal sealed record FlowSymbol(string Display, string Kind, string? DocumentationId, Site? Site)
{
    public static FlowSymbol Of(ISymbol symbol) => new(
        symbol is ILocalSymbol or IParameterSymbol ? symbol.Name : SymbolData.DisplayOf(symbol), $"{symbol.Kind}",
        symbol is ILocalSymbol or IParameterSymbol || SymbolTable.SiteOf(symbol) is not null ? null : symbol.GetDocumentationCommentId(),
        symbol is not IParameterSymbol { IsThis: true } && symbol.Locations is [{ SourceTree: { } tree } location, ..] ? new(tree.FilePath, location.SourceSpan) : null);
}

/// <summary>A span of a file, as the syntax that flow analysis takes.</summary>
internal sealed record Region(int Project, string Path, Span Span)
{
    public async Task<(SemanticModel Model, SyntaxNode Covering)> Bind(Call call)
    {
        var built = await call.Built(Project);
        var tree = built.Tree(Path);
        return (built.Compilation.GetSemanticModel(tree), tree.GetRoot().FindNode(Span, getInnermostNodeForTie: true));
    }

    /// <summary>The outermost nodes of a kind that lie wholly in the span.</summary>
    public List<T> Inside<T>(SyntaxNode covering) where T : SyntaxNode
    {
        bool IsWanted(SyntaxNode node) => node is T && ((TextSpan)Span).Contains(node.Span);
        var outermost = covering.AncestorsAndSelf().TakeWhile(node => node.Span == covering.Span).Last();
        return [.. outermost.DescendantNodesAndSelf(Span, node => !IsWanted(node)).Where(IsWanted).Cast<T>()];
    }

    /// <summary>The run of statements in the span, or the statement around a caret.</summary>
    public (StatementSyntax First, StatementSyntax Last)? Statements(SyntaxNode covering)
    {
        static SyntaxNode? ListOf(SyntaxNode statement) => statement.Parent is GlobalStatementSyntax global ? global.Parent : statement.Parent;
        var statements = Span.Length == 0 ? [.. covering.AncestorsAndSelf().OfType<StatementSyntax>().Take(1)] : Inside<StatementSyntax>(covering);
        return statements.Count == 0 ? null
            : statements.All(statement => ListOf(statement) == ListOf(statements[0])) ? (statements[0], statements[^1])
            : throw new Refusal("InvalidRequest", "The span holds statements of different blocks. Give one statement, or several that follow one another.");
    }
}

internal sealed record AnalyzeControlFlow(Region Region) : IRequest
{
    private sealed record Jump(string Kind, Span Span);

    private sealed record ControlFlow(Span Region, bool EntryReachable, bool ExitReachable, Jump[] Exits, Span[] Returns);

    public async Task<object> Run(Call call)
    {
        var (model, covering) = await Region.Bind(call);
        if (Region.Statements(covering) is not var (first, last) || model.AnalyzeControlFlow(first, last) is not { Succeeded: true } flow)
        {
            throw new Refusal("InvalidRequest", "The span holds no whole statement of a body.");
        }
        return new ControlFlow(
            TextSpan.FromBounds(first.SpanStart, last.Span.End), flow.StartPointIsReachable, flow.EndPointIsReachable,
            [.. flow.ExitPoints.Select(exit => new Jump($"{exit.Kind()}", exit.Span))], [.. flow.ReturnStatements.Select(exit => (Span)exit.Span)]);
    }
}

internal sealed record AnalyzeDataFlow(Region Region) : IRequest
{
    /// <param name="Symbols">Declared, read, written, flowing in, flowing out and captured.</param>
    private sealed record DataFlow(Span Region, FlowSymbol[][] Symbols);

    public async Task<object> Run(Call call)
    {
        var (model, covering) = await Region.Bind(call);
        var expression = covering.Span == (TextSpan)Region.Span ? covering as ExpressionSyntax : null;
        var statements = expression is null ? Region.Statements(covering) : null;
        expression ??= Region.Inside<ArrowExpressionClauseSyntax>(covering) is [var body] ? body.Expression : null;
        var (span, flow) = statements is { } run ? (TextSpan.FromBounds(run.First.SpanStart, run.Last.Span.End), model.AnalyzeDataFlow(run.First, run.Last))
            : expression is null ? default : (expression.Span, model.AnalyzeDataFlow(expression));
        if (flow is not { Succeeded: true })
        {
            throw new Refusal("InvalidRequest", "The span holds no whole statement, and is not exactly one expression.");
        }
        ImmutableArray<ISymbol>[] groups = [flow.VariablesDeclared, flow.ReadInside, flow.WrittenInside, flow.DataFlowsIn, flow.DataFlowsOut, flow.Captured];
        return new DataFlow(span, [.. groups.Select(group => group.Select(FlowSymbol.Of).ToArray())]);
    }
}
