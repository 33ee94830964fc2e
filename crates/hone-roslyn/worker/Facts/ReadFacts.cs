namespace Hone.Worker;

/// <summary>Everything, or what the given tokens stand for.</summary>
internal sealed record Coverage(bool All, HashSet<string> Names);

internal sealed record FileWanted(string Path, Coverage Declarations, Coverage Uses);

internal sealed record Declaration(ulong Symbol, string Name, bool IsMember, Span NameSpan, Span Span, Span? Documentation, Span? Body);

internal sealed record MappedPlace(int Offset, string Path, int Line, int Column);

/// <param name="Uses">Five numbers for each: start, length, target, enclosing member and roles.</param>
internal sealed record FileFacts(List<Declaration> Declarations, List<ulong> Uses, Span[] Inactive, List<MappedPlace> Mapped);

internal sealed record Facts(FileFacts[] Files, SymbolData[] Symbols, TypeData[] Types);

internal sealed record ReadFacts(int Project, FileWanted[] Files, bool IsBackground) : IRequest
{
    public async Task<object> Run(Call call)
    {
        var built = await call.Built(Project);
        var symbols = SymbolTable.For(call.Snapshot, Project, built);
        var generated = built.GeneratedTrees.ToHashSet();
        var files = new FileFacts[Files.Length];
        var threads = Math.Max(1, Environment.ProcessorCount / (IsBackground ? 2 : 1));
        Parallel.For(0, Files.Length, new() { CancellationToken = call.Cancellation, MaxDegreeOfParallelism = threads }, index =>
        {
            var tree = built.Tree(Files[index].Path);
            files[index] = new FileReader(built.QuickModel(tree), symbols, generated.Contains(tree), call.Cancellation).Read(Files[index]);
        });
        return symbols.Finish(files, threads, call.Cancellation);
    }
}
