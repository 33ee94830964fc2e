using System.ComponentModel;
using Hone.Plugins;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Text;

[HonePlugin("{name}", "{name}", PluginApi.V1, Version = "0.1.0")]
public sealed class Plugin : IHonePlugin
{
    public void Configure(IPluginConfiguration configuration)
    {
        configuration.AddQueryTool<ListMembers>()
            .WithName("{name}-members")
            .WithTitle("List Members")
            .WithDescription("Lists the names of a type's members.");
        configuration.AddMutationTool<AddComment>()
            .WithName("{name}-comment")
            .WithTitle("Add Comment")
            .WithDescription("Stages a comment at the top of a file.")
            .IsDestructive();
    }
}

public sealed record MembersRequest(SymbolSelector Symbol) : WorkspaceBoundRequest;

public sealed record MembersResponse(string Type, string[] Members);

public sealed class ListMembers : IQueryToolHandler<MembersRequest, MembersResponse>
{
    public async ValueTask<PluginExecutionResult<MembersResponse>> ExecuteAsync(
        MembersRequest request, IQueryContext context, CancellationToken cancellationToken)
    {
        if (await context.Resolver.ResolveSymbolAsync(request.Symbol) is not INamedTypeSymbol type)
        {
            return PluginExecutionResult.Rejected<MembersResponse>("The symbol is not a type.");
        }
        var members = type.GetMembers().Where(member => member.CanBeReferencedByName && !member.IsImplicitlyDeclared);
        return PluginExecutionResult.Success(new MembersResponse(type.ToDisplayString(), [.. members.Select(member => member.Name)]));
    }
}

public sealed record CommentRequest : WorkspaceMutationRequest
{
    public required DocumentSelector Document { get; init; }

    [Description("The comment, without slashes.")]
    public required string Text { get; init; }
}

public sealed class AddComment : IMutationToolHandler<CommentRequest>
{
    public async ValueTask<PluginExecutionResult<MutationCandidate>> ExecuteAsync(
        CommentRequest request, IMutationContext context, CancellationToken cancellationToken)
    {
        context.ValidateSnapshot(request.ExpectedSnapshot);
        var document = await context.Resolver.ResolveDocumentAsync(request.Document);
        var text = await document.GetTextAsync(cancellationToken);
        // Hone gives new lines the file's own line ends.
        var comment = $"// {request.Text.ReplaceLineEndings("\n// ")}\n";
        return PluginExecutionResult.Success(new MutationCandidate
        {
            CandidateSolution = document.WithText(text.WithChanges(new TextChange(new TextSpan(0, 0), comment))).Project.Solution,
            Summary = $"Add a comment to {document.Name}",
        });
    }
}
