//- ThisModule/Widget/Widget.cs
using Foundation;

namespace ThisModule;

public enum WidgetState
{
    Open,
    Approved,
    Closed,
}

public sealed record WidgetLine(string Sku, int Quantity, Money Price);

/// <summary>One entry, as <see cref="IWidgetService"/> keeps it.</summary>
public class Widget : Entity
{
    private readonly List<WidgetLine> _lines = [];

    /// <summary>Gets or sets the name that people see.</summary>
    public required string Title { get; set; }

    /// <summary>Gets or sets how far the entry has come.</summary>
    public WidgetState State { get; set; }

    /// <summary>Gets or sets the entry that this one follows from.</summary>
    public Guid? SourceId { get; set; }

    /// <summary>Gets the lines, oldest first.</summary>
    public IReadOnlyList<WidgetLine> Lines => _lines;

    /// <summary>Gets the price of all lines.</summary>
    public Money Total => _lines.SumOf(line => line.Price.Times(line.Quantity));

    /// <summary>Adds a line, or raises the quantity of a like one.</summary>
    /// <param name="line">The line to add.</param>
    public void Add(WidgetLine line)
    {
        var index = _lines.FindIndex(other => other.Sku == line.Sku);
        if (index < 0)
        {
            _lines.Add(line);
        }
        else
        {
            _lines[index] = line with { Quantity = line.Quantity + _lines[index].Quantity };
        }
    }

    /// <inheritdoc />
    public override string Describe() => $"{Title} ({base.Describe()})";
}
//- ThisModule/Widget/IWidgetService.cs
using Foundation;

namespace ThisModule;

/// <summary>Opens, approves and reports on entries.</summary>
public interface IWidgetService
{
    /// <summary>Opens an entry.</summary>
    /// <param name="title">The name that people see.</param>
    /// <param name="sourceId">The entry to copy lines from.</param>
    /// <param name="cancellation">Stops the work.</param>
    /// <returns>The new entry, or why there is none.</returns>
    Task<Outcome<Widget>> OpenAsync(string title, Guid? sourceId, CancellationToken cancellation);

    /// <summary>Approves an open entry.</summary>
    /// <param name="id">The entry to approve.</param>
    /// <param name="cancellation">Stops the work.</param>
    /// <returns>Its total, or why it was refused.</returns>
    Task<Outcome<Money>> ApproveAsync(Guid id, CancellationToken cancellation);

    /// <summary>Finds an entry.</summary>
    /// <param name="id">The entry to find.</param>
    /// <param name="cancellation">Stops the work.</param>
    /// <returns>The entry, if it exists.</returns>
    Task<Widget?> LoadWidgetAsync(Guid id, CancellationToken cancellation);

    /// <summary>Sums up the entries in each state.</summary>
    /// <returns>A line of text for each state.</returns>
    IReadOnlyList<string> Summarize();
}
//- ThisModule/Widget/WidgetRule.cs
using Foundation;

namespace ThisModule;

internal sealed class WidgetRule : IRule<Widget>
{
    private const int LongestTitle = 80;

    /// <inheritdoc />
    public IEnumerable<string> Check(Widget subject)
    {
        if (string.IsNullOrWhiteSpace(subject.Title) || subject.Title.Length > LongestTitle)
        {
            yield return $"{nameof(subject.Title)} must have 1 to {LongestTitle} characters.";
        }

        foreach (var (sku, quantity, price) in subject.Lines)
        {
            if (quantity <= 0 || price.Amount < 0)
            {
                yield return $"The line for {sku} is not positive.";
            }
        }
    }
}
//- ThisModule/Widget/WidgetService.cs
using Foundation;

namespace ThisModule;

/// <inheritdoc />
public class WidgetService : IWidgetService
{
    private readonly IStore<Widget> _store;
    private readonly OtherModule.IGadgetService _sources;
    private readonly IJournal _journal;
    private readonly IClock _clock;
    private readonly IRule<Widget> _rule = new WidgetRule();

    public WidgetService(IStore<Widget> store, OtherModule.IGadgetService sources, IJournal journal, IClock clock)
    {
        _store = Guard.Present(store, nameof(store));
        _sources = sources;
        _journal = journal;
        _clock = clock;
    }

    public event EventHandler<Widget>? Approved;

    /// <inheritdoc />
    public async Task<Outcome<Widget>> OpenAsync(string title, Guid? sourceId, CancellationToken cancellation)
    {
        var entry = new Widget { Title = title.Trim(), SourceId = sourceId };
        if (sourceId is { } id && await _sources.LoadGadgetAsync(id, cancellation).ConfigureAwait(false) is { } source)
        {
            foreach (var line in source.Lines.Where(line => line.Quantity > 0).OrderBy(line => line.Sku))
            {
                entry.Add(new WidgetLine(line.Sku, line.Quantity, line.Price));
            }
        }

        var problems = _rule.Check(entry).ToList();
        if (problems.Count > 0)
        {
            _journal.Record("Refused {0}: {1}", entry.Describe(), problems[0]);
            return Outcome<Widget>.Refuse(string.Join(' ', problems));
        }

        entry.Touch(_clock);
        await _store.SaveAsync(entry, cancellation).ConfigureAwait(false);
        return entry;
    }

    /// <inheritdoc />
    public async Task<Outcome<Money>> ApproveAsync(Guid id, CancellationToken cancellation)
    {
        var entry = await LoadWidgetAsync(id, cancellation).ConfigureAwait(false);
        if (entry is not { State: WidgetState.Open })
        {
            return Outcome<Money>.Refuse("Only an open entry can be approved.");
        }

        try
        {
            entry.State = WidgetState.Approved;
            await _store.SaveAsync(entry, cancellation).ConfigureAwait(false);
        }
        catch (IOException failure)
        {
            _journal.Record("Could not save {0}: {1}", id, failure.Message);
            throw;
        }

        Approved?.Invoke(this, entry);
        return entry.Total;
    }

    /// <inheritdoc />
    public Task<Widget?> LoadWidgetAsync(Guid id, CancellationToken cancellation) => _store.FindAsync(id, cancellation);

    /// <inheritdoc />
    public IReadOnlyList<string> Summarize()
    {
        var since = _clock.Now.AddDays(-30);
        return _store.Everything()
            .Where(entry => entry.Changed >= since)
            .GroupBy(entry => entry.State)
            .Select(group => $"{Label(group.Key)}: {group.SumOf(entry => entry.Total).Amount:N2}")
            .ToArray();
    }

    private static string Label(WidgetState state) => state switch
    {
        WidgetState.Open => "open",
        WidgetState.Approved => "approved",
        _ => "closed",
    };
}
