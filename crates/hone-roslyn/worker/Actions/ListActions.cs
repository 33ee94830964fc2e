using Microsoft.CodeAnalysis.CodeActions;
using Microsoft.CodeAnalysis.CodeFixes;
using Microsoft.CodeAnalysis.CodeRefactorings;

namespace Hone.Worker;

/// <summary>Enough to find an action again. The Rust twin documents the fields.</summary>
internal sealed record ActionKey(string[] Titles, string? EquivalenceKey, Span Span, string[] DiagnosticIds);

internal sealed record Offer(ProviderName Provider, ActionKey Key, string[] Messages, string[] FixAllScopes, bool NeedsDialog, bool ChangesProject);

internal sealed record ProviderFailure(string Provider, string Message);

/// <summary>Asks providers for their actions in a span of a file.</summary>
internal sealed record ListActions(int Project, string Path, Span Span, bool Fixes, bool Refactorings, HashSet<string> DiagnosticIds, string? Provider, string[] Skipped, int Seconds) : IRequest
{
    private sealed record Offers(Offer[] Actions, ProviderFailure[] ProviderFailures, string[] AnalyzerFailures);

    internal sealed record Found(Offer Offer, CodeAction Action, object Provider);

    private readonly ConcurrentQueue<ProviderFailure> providerFailures = new();
    private readonly ConcurrentQueue<string> analyzerFailures = new();

    public async Task<object> Run(Call call)
    {
        var found = await Find(await call.Snapshot.Document(Project, Path), call.Cancellation);
        return new Offers([.. found.Select(action => action.Offer)], [.. providerFailures], [.. analyzerFailures.Distinct()]);
    }

    public async Task<List<Found>> Find(Document document, CancellationToken cancellation)
    {
        await document.GetSemanticModelAsync(cancellation);
        var providers = Providers.Of(document.Project).Where(provider => !Skipped.Contains(provider.GetType().Name) && (Provider ?? provider.GetType().FullName) == provider.GetType().FullName).ToList();
        var fixable = new Dictionary<object, ImmutableArray<string>>();
        foreach (var provider in providers.Where(provider => provider is Exception || Fixes && provider is CodeFixProvider))
        {
            await Guarded(provider, cancellation, _ => Task.FromResult(fixable[provider] = provider is Exception failure ? throw failure : ((CodeFixProvider)provider).FixableDiagnosticIds));
        }
        var ids = fixable.Values.SelectMany(some => some).Where(id => DiagnosticIds.Count == 0 || DiagnosticIds.Contains(id)).ToHashSet();
        var diagnostics = ids.Count == 0 ? [] : await new FixableDiagnostics(ids, DiagnosticIds.Count > 0, analyzerFailures).GetDocumentDiagnosticsAsync(document, cancellation);
        var places = diagnostics.Where(diagnostic => diagnostic.Location.SourceSpan.IntersectsWith(Span)).GroupBy(diagnostic => diagnostic.Location.SourceSpan).ToList();
        var found = new ConcurrentQueue<Found>();
        await Parallel.ForEachAsync(providers, cancellation, async (provider, _) =>
        {
            if (provider is CodeRefactoringProvider refactoring && Refactorings)
            {
                await Guarded(provider, cancellation, token => refactoring.ComputeRefactoringsAsync(new(document, Span, action => Add(found, provider, action, [], Span, []), token)));
            }
            foreach (var place in fixable.ContainsKey(provider) ? places : [])
            {
                if (place.Where(diagnostic => fixable[provider].Contains(diagnostic.Id)).ToImmutableArray() is not [] and var fixing
                    && !await Guarded(provider, cancellation, token => ((CodeFixProvider)provider).RegisterCodeFixesAsync(
                        new(document, place.Key, fixing, (action, fixes) => Add(found, provider, action, [], place.Key, fixes), token))))
                {
                    break;
                }
            }
        });
        return [.. found];
    }

    private static void Add(ConcurrentQueue<Found> found, object provider, CodeAction action, string[] parents, Span span, ImmutableArray<Diagnostic> fixes)
    {
        string[] titles = [.. parents, action.Title];
        foreach (var nested in action.NestedActions)
        {
            Add(found, provider, nested, titles, span, fixes);
        }
        if (action.NestedActions.IsEmpty)
        {
            var fixAll = (provider as CodeFixProvider)?.GetFixAllProvider();
            var scopes = fixAll?.GetSupportedFixAllDiagnosticIds((CodeFixProvider)provider).Contains(fixes[0].Id) == true ? fixAll.GetSupportedFixAllScopes() : [];
            var key = new ActionKey(titles, action.EquivalenceKey, span, [.. fixes.Select(diagnostic => diagnostic.Id)]);
            found.Enqueue(new(new(
                ProviderName.Of(provider), key, [.. fixes.Select(diagnostic => diagnostic.GetMessage())], [.. scopes.Select(scope => $"{scope}")],
                action is CodeActionWithOptions, action.Tags.Contains("RequiresNonDocumentChange")), action, provider));
        }
    }

    /// <summary>A provider that throws, or takes too long, is left behind.</summary>
    private async Task<bool> Guarded(object provider, CancellationToken cancellation, Func<CancellationToken, Task> work)
    {
        var abandoned = CancellationTokenSource.CreateLinkedTokenSource(cancellation);
        try
        {
            await Task.Run(() => work(abandoned.Token), cancellation).WaitAsync(TimeSpan.FromSeconds(Seconds), cancellation);
            return true;
        }
        catch (Exception exception) when (!cancellation.IsCancellationRequested)
        {
            _ = abandoned.CancelAsync();
            var cause = exception is TimeoutException ? $"gave no answer in {Seconds} s" : $"threw {exception.GetBaseException().GetType().Name}: {exception.GetBaseException().Message}";
            providerFailures.Enqueue(new((provider as TypeInitializationException)?.TypeName ?? provider.GetType().FullName!, cause));
            return false;
        }
    }
}
