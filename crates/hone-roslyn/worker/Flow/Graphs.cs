using Microsoft.CodeAnalysis.FlowAnalysis;

namespace Hone.Worker;

internal sealed record OperationFact(string Kind, string? Type, bool HasConstantValue, Span Span, int Depth)
{
    public static OperationFact Of(IOperation operation, int depth = 0) =>
        new($"{operation.Kind}", operation.Type is { } type ? SymbolData.DisplayOf(type) : null, operation.ConstantValue.HasValue, operation.Syntax.Span, depth);
}

/// <summary>Gives the operations of the node at a span in pre-order, down to a depth.</summary>
internal sealed record ReadOperations(Region Region, int Depth) : IRequest
{
    public async Task<object> Run(Call call)
    {
        var (model, covering) = await Region.Bind(call);
        var candidates = covering.DescendantNodesAndSelf().Concat(covering.Ancestors().TakeWhile(node => node is not MemberDeclarationSyntax));
        var root = candidates.Select(node => model.GetOperation(node, call.Cancellation)).FirstOrDefault(operation => operation is not null)
            ?? throw new Refusal("InvalidRequest", "The span holds no executable code.");
        IEnumerable<OperationFact> Walk(IOperation operation, int depth) =>
            (depth < Depth ? operation.ChildOperations.SelectMany(child => Walk(child, depth + 1)) : []).Prepend(OperationFact.Of(operation, depth));
        return Walk(root, 0).ToArray();
    }
}

/// <summary>Gives the control-flow graph of the innermost function or initializer at a span.</summary>
internal sealed record ReadFlowGraph(Region Region) : IRequest
{
    private sealed record BlockFact(string Kind, bool IsReachable, int? FallThrough, int? Conditional, OperationFact[] Operations);

    private sealed record RegionFact(string Kind, int First, int Last);

    private sealed record FlowGraph(FlowSymbol Owner, BlockFact[] Blocks, RegionFact[] Regions);

    public async Task<object> Run(Call call)
    {
        var (model, covering) = await Region.Bind(call);
        var start = covering switch
        {
            PropertyDeclarationSyntax { ExpressionBody: null, Initializer: { } initializer } => initializer,
            BasePropertyDeclarationSyntax or VariableDeclaratorSyntax { Parent.Parent: BaseFieldDeclarationSyntax } =>
                covering.DescendantNodes().FirstOrDefault(node => node is BlockSyntax or ArrowExpressionClauseSyntax || node is EqualsValueClauseSyntax { Parent: not ParameterSyntax }) ?? covering,
            _ => covering,
        };
        var path = start.AncestorsAndSelf().TakeWhile(node => node is not BaseTypeDeclarationSyntax).Select(node => model.GetOperation(node, call.Cancellation)).OfType<IOperation>().ToList();
        if (path.Count == 0 || ControlFlowGraph.Create(path[^1].Syntax, model, call.Cancellation) is not { } graph)
        {
            throw new Refusal("InvalidRequest", "There is no body or initializer at that place.");
        }
        var top = path[^1].Syntax;
        var owner = model.GetDeclaredSymbol(top is ArrowExpressionClauseSyntax or EqualsValueClauseSyntax ? top.Parent! : top) ?? model.GetEnclosingSymbol(top.SpanStart)!;
        foreach (var operation in Enumerable.Reverse(path))
        {
            if (operation is ILocalFunctionOperation function)
            {
                (graph, owner) = (graph.GetLocalFunctionControlFlowGraph(function.Symbol, call.Cancellation), function.Symbol);
            }
            else if (operation is IAnonymousFunctionOperation && graph.Blocks.SelectMany(OperationsOf).SelectMany(inner => inner.DescendantsAndSelf())
                .OfType<IFlowAnonymousFunctionOperation>().FirstOrDefault(inner => inner.Syntax == operation.Syntax) is { } lambda)
            {
                (graph, owner) = (graph.GetAnonymousFunctionControlFlowGraph(lambda, call.Cancellation), lambda.Symbol);
            }
        }
        static IEnumerable<RegionFact> Regions(ControlFlowRegion region) =>
            region.NestedRegions.SelectMany(Regions).Prepend(new($"{region.Kind}", region.FirstBlockOrdinal, region.LastBlockOrdinal));
        var blocks = graph.Blocks.Select(block => new BlockFact(
            $"{block.Kind}", block.IsReachable, block.FallThroughSuccessor?.Destination?.Ordinal, block.ConditionalSuccessor?.Destination?.Ordinal,
            [.. OperationsOf(block).Select(operation => OperationFact.Of(operation))]));
        return new FlowGraph(FlowSymbol.Of(owner), [.. blocks], [.. Regions(graph.Root)]);
    }

    /// <summary>A block's statements, then the condition or value that it leaves with.</summary>
    private static IEnumerable<IOperation> OperationsOf(BasicBlock block) => block.BranchValue is { } value ? block.Operations.Add(value) : block.Operations;
}
