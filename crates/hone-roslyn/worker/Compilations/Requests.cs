namespace Hone.Worker;

/// <summary>Compiles a few lines, so that Roslyn is loaded and jitted by the time that the first real request comes.</summary>
internal sealed record WarmUp : IRequest
{
    public Task<object> Run(Call call)
    {
        const string Code = """
            using System;
            namespace N;
            /// <summary><see cref="I"/></summary>
            interface I<T> { T P { get; } }
            [Obsolete] class C(int n) : I<string> { public string P => n.ToString(); void M(C c) { var d = new C(1); Func<int, bool> f = x => c.P.Length > x; } }
            """;
        var core = new BinaryReference(new(typeof(object).Assembly.Location, ""), [], false);
        var settings = new ProjectSettings(new("", AppContext.BaseDirectory, "", "", ["/nullable:enable"], [core], []));
        var tree = CSharpSyntaxTree.ParseText(Code, settings.ParseOptions, "Warm.cs");
        var compilation = CSharpCompilation.Create("Warm", [tree], settings.References, settings.CompilationOptions);
        var symbols = new SymbolTable(compilation, []);
        var file = new FileReader(compilation.GetSemanticModel(tree), symbols, false, default).Read(new("", new(true, []), new(true, [])));
        System.Text.Json.JsonSerializer.Serialize(symbols.Finish([file]), Host.Json);
        return Task.FromResult<object>(FileSurface.Of(tree).Whole);
    }
}

/// <summary>Runs each project's generators and fingerprints its declarations.</summary>
internal sealed record ReadSurfaces(int[] Projects, Guid?[] Known) : IRequest
{
    private sealed record Members(string[] Names, string[] Fingerprints, string[] InConstants);

    private sealed record FileOutline(string Names, string Mentions, Members Members);

    private sealed record Outline(string Frame, FileOutline?[] Files);

    private sealed record Surface(Guid Fingerprint, Outline? Outline, bool HasGenerators, GeneratedFile[] Generated, Guid Output, string[] Failures);

    public async Task<object> Run(Call call) => await Task.WhenAll(Projects.Zip(Known, async (project, known) =>
    {
        var built = await call.Snapshot.Built(project).WaitAsync(call.Cancellation);
        var crashes = built.GeneratorResults.Results.Where(result => result.Exception is not null)
            .Select(result => $"{result.Generator.GetGeneratorType().FullName} threw {result.Exception!.GetType().Name}: {result.Exception.Message}");
        var unloaded = built.Inputs.Settings.Analyzers.Where(AnalyzerLoader.Failures.ContainsKey)
            .Select(analyzer => $"{analyzer.FullPath} did not load: {AnalyzerLoader.Failures[analyzer]}");
        var generated = built.GeneratedTrees.Select(tree => new GeneratedFile(tree.FilePath, tree.GetText().ToString()));
        var fingerprint = Guid.Parse(built.Surface);
        return new Surface(fingerprint, fingerprint == known ? null : OutlineOf(built.Files, known), !built.GeneratorResults.Results.IsEmpty, [.. generated], built.OutputFingerprint, [.. crashes, .. unloaded]);
    }));

    private static Outline OutlineOf(FileSurface[] files, Guid? known)
    {
        var earlier = BuiltProject.FilesOf($"{known:N}") ?? [];
        var outlines = files.Select((file, index) => file.Whole == earlier.ElementAtOrDefault(index)?.Whole ? null : OutlineOf(file));
        return new(Surfaces.Combine(files.Select(file => file.Frame)), [.. outlines]);
    }

    private static FileOutline OutlineOf(FileSurface file) => new(file.Names, file.Mentions,
        new([.. file.Members.Select(member => member.Name)], [.. file.Members.Select(member => member.Fingerprint)], [.. file.InConstants]));
}
