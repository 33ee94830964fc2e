using Microsoft.CodeAnalysis.CodeActions;
using Microsoft.CodeAnalysis.CodeFixes;

namespace Hone.Worker;

/// <summary>Finds an action again and computes what it, or its Fix All, would change.</summary>
internal sealed record RunAction(ListActions Search, ActionKey Key, FixAllScope? FixAll, HashSet<string> PassedOver) : IRequest
{
    private sealed record ActionOutcome(SolutionDifference[] Differences, string[] OtherOperations, ProviderName? FixAllProvider, int DiagnosticCount, string[] AnalyzerFailures);

    public async Task<object> Run(Call call)
    {
        var document = await call.Snapshot.Document(Search.Project, Search.Path);
        var found = (await Search.Find(document, call.Cancellation))
            .Find(found => found.Offer.Key is var key && key.Titles.SequenceEqual(Key.Titles) && (key.EquivalenceKey, key.Span) == (Key.EquivalenceKey, Key.Span))
            ?? throw new Refusal("ActionUnavailable", $"'{Key.Titles[^1]}' is no longer offered.");
        try
        {
            return await Task.Run(() => Compute(document, found, call.Cancellation)).WaitAsync(call.Cancellation);
        }
        catch (Exception exception) when (!call.Cancellation.IsCancellationRequested)
        {
            throw new Refusal("ActionUnavailable", $"{found.Offer.Provider.TypeName} threw {exception.GetType().Name}: {exception.Message}");
        }
    }

    private async Task<ActionOutcome> Compute(Document document, ListActions.Found found, CancellationToken cancellation)
    {
        var (solution, failures) = (document.Project.Solution, new ConcurrentQueue<string>());
        var diagnostics = new FixableDiagnostics([.. Key.DiagnosticIds], isThorough: true, failures) { PassedOver = PassedOver };
        var fixAll = FixAll is null ? null : ((CodeFixProvider)found.Provider).GetFixAllProvider()!;
        var action = fixAll is null ? found.Action
            : await fixAll.GetFixAsync(new(document, (CodeFixProvider)found.Provider, FixAll!.Value, Key.EquivalenceKey, Key.DiagnosticIds.Distinct(), diagnostics, cancellation));
        var operations = action is null ? [] : await action.GetOperationsAsync(solution, new Progress<CodeAnalysisProgress>(), cancellation);
        var differences = await Task.WhenAll(operations.OfType<ApplyChangesOperation>().Select(change => SolutionDifference.Between(solution, change.ChangedSolution, cancellation)));
        var others = operations.Where(operation => operation is not ApplyChangesOperation).Select(operation => operation.GetType().Name);
        return new(differences, [.. others], fixAll is null ? null : ProviderName.Of(fixAll), diagnostics.Seen.Count, [.. failures.Distinct()]);
    }
}
