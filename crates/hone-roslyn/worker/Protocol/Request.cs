namespace Hone.Worker;

/// <summary>A request from the host, found by its type's name. Its Rust twin has the same name and fields.</summary>
internal interface IRequest
{
    Task<object> Run(Call call);
}

/// <summary>A request under way.</summary>
internal sealed record Call(long Id, Snapshot Snapshot, CancellationToken Cancellation)
{
    /// <summary>A project's compilation, with the generated files that the host holds. Another process may have written those.</summary>
    public async Task<BuiltProject> Built(int project)
    {
        var built = await Snapshot.Built(project).WaitAsync(Cancellation);
        var held = built.GeneratorResults.Results.IsEmpty ? null : await Host.Ask<Output?>("Output", new object[] { project, built.OutputFingerprint }, within: Id);
        return held is null ? built : built.With(held);
    }
}

/// <summary>A refusal under one of the host's error codes. Any other exception is reported as a bug.</summary>
internal sealed class Refusal(string code, string message) : Exception(message)
{
    public string Code => code;
}

internal readonly record struct Span(int Start, int Length)
{
    public static implicit operator Span(TextSpan span) => new(span.Start, span.Length);

    public static implicit operator TextSpan(Span span) => new(span.Start, span.Length);
}
