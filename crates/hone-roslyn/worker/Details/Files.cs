namespace Hone.Worker;

internal sealed record ReadOptions(int Project, string? Path) : IRequest
{
    public async Task<object> Run(Call call)
    {
        var inputs = await call.Snapshot.Inputs(Project);
        // The settings' own parse options always read documentation comments.
        var parse = CSharpCommandLineParser.Default.Parse(inputs.Settings.Entry.Arguments, inputs.Settings.Entry.Directory, sdkDirectory: null).ParseOptions;
        var options = inputs.Settings.CompilationOptions;
        return new
        {
            Compilation = new
            {
                options.OutputKind, NullableContext = options.NullableContextOptions.ToString(), options.AllowUnsafe, options.OptimizationLevel, options.WarningLevel,
                PreprocessorSymbols = parse.PreprocessorSymbolNames.Distinct(),
            },
            LanguageVersion = parse.LanguageVersion.ToDisplayString(),
            parse.DocumentationMode,
            Config = Path is null ? [] : inputs.Config.ValuesFor(Path),
        };
    }
}

internal sealed record ReadBodies(int Project, HashSet<string> Paths) : IRequest
{
    private sealed record Body(string Path, Span Span, int Statements, string Hash);

    public async Task<object> Run(Call call)
    {
        var inputs = await call.Snapshot.Inputs(Project);
        return (
            from file in inputs.FilesOf(FileKind.Source).AsParallel().WithCancellation(call.Cancellation)
            where Paths.Contains(file.Path)
            from block in file.Parse(inputs.Settings).GetRoot().DescendantNodes().OfType<BlockSyntax>()
            where Surfaces.IsBody(block) || block.Parent is LocalFunctionStatementSyntax
            let statements = block.DescendantNodes().Count(node => node is StatementSyntax and not BlockSyntax)
            select new Body(file.Path, block.Span, statements, Surfaces.Combine(block.DescendantTokens().Select(token => token.Text)))).ToArray();
    }
}
