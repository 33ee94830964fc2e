using Microsoft.CodeAnalysis.FindSymbols;
using Microsoft.CodeAnalysis.Rename;

namespace Hone.Worker;

internal sealed record RunRenamer(Point Point, string NewName) : IRequest
{
    public async Task<object> Run(Call call)
    {
        var document = await call.Snapshot.Document(Point.Project, Point.Path);
        var (solution, texts) = (document.Project.Solution, new Dictionary<string, string>());
        if (await SymbolFinder.FindSymbolAtPositionAsync(document, Point.Offset, call.Cancellation) is { } symbol)
        {
            var renamed = await Renamer.RenameSymbolAsync(solution, symbol, default(SymbolRenameOptions), NewName, call.Cancellation);
            foreach (var file in (await SolutionDifference.Between(solution, renamed, call.Cancellation)).Files)
            {
                texts[file.OldPath!] = file.Text!;
            }
        }
        return texts;
    }
}
