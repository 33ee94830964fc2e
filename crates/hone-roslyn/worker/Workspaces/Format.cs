using Microsoft.CodeAnalysis.Formatting;

namespace Hone.Worker;

internal sealed record Format(int Project, string Path, Span? Range) : IRequest
{
    public async Task<object> Run(Call call)
    {
        var document = await call.Snapshot.Document(Project, Path);
        var formatted = await Formatter.FormatAsync(document, Range is { } range ? [range] : null, options: null, call.Cancellation);
        return (await formatted.GetTextAsync(call.Cancellation)).ToString();
    }
}
