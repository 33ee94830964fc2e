using System.Reflection;
using System.Text.Json;
using System.Text.Json.Nodes;
using Hone.Plugins;

namespace Hone.Worker;

/// <param name="OutputSchema">Null for a mutation.</param>
internal sealed record ToolDescription(
    string Name = "", string Title = "", string Description = "", bool IsDestructive = false, JsonNode? InputSchema = null, JsonNode? OutputSchema = null);

/// <summary>A handler, and what its plugin said about it.</summary>
internal sealed class PluginTool(object handler, Type contract) : IToolBuilder
{
    /// <summary>The request's type and, for a query, the response's.</summary>
    private readonly Type[] types = handler.GetType().GetInterfaces().Where(type => type.IsGenericType && type.GetGenericTypeDefinition() == contract).ToList() is [var only]
        ? only.GenericTypeArguments
        : throw new Refusal("PluginFailed", $"{handler.GetType()} must implement the generic {contract.Name[..^2]} exactly once.");

    private ToolDescription declared = new();

    /// <param name="IsDerived">Whether the candidate descends from the solution that the handler was given.</param>
    private sealed record Proposal(string Summary, bool IsDerived, SolutionDifference Difference);

    public string Name => declared.Name;

    public IToolBuilder WithName(string name) => Declare(declared with { Name = name });

    public IToolBuilder WithTitle(string title) => Declare(declared with { Title = title });

    public IToolBuilder WithDescription(string description) => Declare(declared with { Description = description });

    public IToolBuilder IsDestructive() => Declare(declared with { IsDestructive = true });

    public ToolDescription Describe() =>
        declared with { InputSchema = PluginJson.SchemaOf(types[0]), OutputSchema = types is [_, var response] ? PluginJson.SchemaOf(response) : null };

    public Task<object> Run(JsonElement arguments, PluginContext context)
    {
        var workspace = new WorkspaceSelector(JsonSerializer.SerializeToElement(context.Snapshot.WorkspaceId));
        var request = PluginJson.Read(arguments, types[0]) with { Workspace = workspace };
        var method = typeof(PluginTool).GetMethod(types.Length == 2 ? nameof(Query) : nameof(Mutate), BindingFlags.NonPublic | BindingFlags.Instance)!;
        return (Task<object>)method.MakeGenericMethod(types).Invoke(this, [request, context])!;
    }

    private async Task<object> Query<TRequest, TResponse>(TRequest request, PluginContext context) where TRequest : WorkspaceBoundRequest
    {
        var response = ValueOf(await ((IQueryToolHandler<TRequest, TResponse>)handler).ExecuteAsync(request, context, context.Cancellation));
        return JsonSerializer.SerializeToElement(response, PluginJson.Options);
    }

    private async Task<object> Mutate<TRequest>(TRequest request, PluginContext context) where TRequest : WorkspaceMutationRequest
    {
        var bound = request with { ExpectedSnapshot = context.Snapshot };
        var candidate = ValueOf(await ((IMutationToolHandler<TRequest>)handler).ExecuteAsync(bound, context, context.Cancellation));
        var (given, returned) = (context.CurrentSolution, candidate.CandidateSolution);
        var isDerived = returned.IsDerivedFrom(given);
        return new Proposal(candidate.Summary ?? "", isDerived, await SolutionDifference.Between(given, isDerived ? returned : given, context.Cancellation));
    }

    private static T ValueOf<T>(PluginExecutionResult<T> result) => result.Rejection is { } message ? throw new Refusal("InvalidRequest", message) : result.Value!;

    private PluginTool Declare(ToolDescription description)
    {
        declared = description;
        return this;
    }
}
