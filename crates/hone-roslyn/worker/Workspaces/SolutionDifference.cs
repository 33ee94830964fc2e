using System.Reflection;

namespace Hone.Worker;

/// <summary>A file that one project gained, lost, renamed or changed.</summary>
internal sealed record FileDifference(Guid Project, string? OldPath, string? NewPath, string? Text);

/// <summary>How one solution differs from another. The host judges whether that is allowed.</summary>
/// <param name="Other">What else differs, in words.</param>
internal sealed record SolutionDifference(List<FileDifference> Files, List<string> Other)
{
    public static async Task<SolutionDifference> Between(Solution before, Solution after, CancellationToken cancellation)
    {
        var difference = new SolutionDifference([], []);
        var changes = after.GetChanges(before);
        difference.Other.AddRange(changes.GetAddedProjects().Concat(changes.GetRemovedProjects()).Select(project => $"adds or removes the project {project.Name}"));
        if (!after.AnalyzerReferences.SequenceEqual(before.AnalyzerReferences))
        {
            difference.Other.Add("changes the analyzers of the solution");
        }
        // Roslyn lets a generated document be edited, and reports that to nobody outside itself.
        var generated = typeof(SolutionChanges).GetMethod("GetExplicitlyChangedSourceGeneratedDocuments", BindingFlags.NonPublic | BindingFlags.Instance);
        if (generated?.Invoke(changes, null) is IEnumerable<DocumentId> edited && edited.Any())
        {
            difference.Other.Add("edits the output of a source generator");
        }
        foreach (var change in changes.GetProjectChanges())
        {
            var (old, @new) = (change.OldProject, change.NewProject);
            (bool Same, string What)[] aspects =
            [
                ((old.Name, old.FilePath, old.AssemblyName, old.DefaultNamespace) == (@new.Name, @new.FilePath, @new.AssemblyName, @new.DefaultNamespace), "identity"),
                (Equals(old.ParseOptions, @new.ParseOptions) && Equals(old.CompilationOptions?.WithSyntaxTreeOptionsProvider(null), @new.CompilationOptions?.WithSyntaxTreeOptionsProvider(null)), "options"),
                (old.AllProjectReferences.SequenceEqual(@new.AllProjectReferences) && old.MetadataReferences.SequenceEqual(@new.MetadataReferences)
                    && old.AnalyzerReferences.SequenceEqual(@new.AnalyzerReferences), "references"),
                (!change.GetAddedAdditionalDocuments().Concat(change.GetRemovedAdditionalDocuments()).Any(), "additional files"),
                (!change.GetAddedAnalyzerConfigDocuments().Concat(change.GetRemovedAnalyzerConfigDocuments()).Concat(change.GetChangedAnalyzerConfigDocuments()).Any(), "analyzer configuration"),
                (@new.Documents.All(document => document.SourceCodeKind == SourceCodeKind.Regular), "kind of source"),
            ];
            difference.Other.AddRange(aspects.Where(aspect => !aspect.Same).Select(aspect => $"changes the {aspect.What} of {old.Name}"));
            foreach (var id in change.GetChangedDocuments().Concat(change.GetAddedDocuments()).Concat(change.GetRemovedDocuments()).Concat(change.GetChangedAdditionalDocuments()))
            {
                var was = old.GetDocument(id) ?? old.GetAdditionalDocument(id);
                var now = @new.GetDocument(id) ?? @new.GetAdditionalDocument(id);
                var text = now is null ? null : await now.GetTextAsync(cancellation);
                difference.Files.Add(new(old.Id.Id, was?.FilePath, now is null ? null : PathOf(now, was), text?.ToString()));
            }
        }
        return difference;
    }

    /// <summary>Roslyn often gives a new or renamed document only a name and folders.</summary>
    private static string PathOf(TextDocument document, TextDocument? earlier)
    {
        var isMoved = earlier is not null && !earlier.Folders.SequenceEqual(document.Folders);
        return document.FilePath is { } path && path != earlier?.FilePath ? Path.GetFullPath(path, Path.GetDirectoryName(document.Project.FilePath)!)
            : Path.GetFullPath(earlier is null || isMoved
                ? Path.Combine([Path.GetDirectoryName(document.Project.FilePath)!, .. document.Folders, document.Name])
                : Path.Combine(Path.GetDirectoryName(earlier.FilePath)!, document.Name));
    }
}
