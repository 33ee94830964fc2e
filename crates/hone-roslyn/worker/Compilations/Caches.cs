namespace Hone.Worker;

/// <summary>Keeps the most recently used results of work that callers share. Work that failed is done again.</summary>
internal sealed class Recent<T>(int capacity)
{
    private readonly List<(string Key, Task<T> Value)> entries = [];

    public Task<T> Get(string key, Func<Task<T>> create)
    {
        lock (entries)
        {
            var found = entries.Find(entry => entry.Key == key && !entry.Value.IsFaulted).Value ?? Task.Run(create);
            entries.RemoveAll(entry => entry.Key == key);
            entries.Insert(0, (key, found));
            if (entries.Count > capacity)
            {
                entries.RemoveAt(capacity);
            }
            return found;
        }
    }

    /// <summary>The finished results, most recently used first.</summary>
    public List<T> Finished()
    {
        lock (entries)
        {
            return [.. entries.Where(entry => entry.Value.IsCompletedSuccessfully).Select(entry => entry.Value.Result)];
        }
    }
}

/// <summary>Finds a value by key for as long as something else keeps it alive.</summary>
internal sealed class WeakCache<T> where T : class
{
    private readonly Dictionary<string, WeakReference<T>> entries = [];
    private int sweepAt = 1024;

    public T? Find(string key)
    {
        lock (entries)
        {
            return entries.TryGetValue(key, out var entry) && entry.TryGetTarget(out var value) ? value : null;
        }
    }

    public T Get(string key, Func<T> create)
    {
        lock (entries)
        {
            if (Find(key) is { } found)
            {
                return found;
            }
            if (entries.Count >= sweepAt)
            {
                entries.Where(entry => !entry.Value.TryGetTarget(out _)).ToList().ForEach(entry => entries.Remove(entry.Key));
                sweepAt = Math.Max(1024, entries.Count * 2);
            }
            var value = create();
            entries[key] = new(value);
            return value;
        }
    }
}
