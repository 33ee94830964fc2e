// All that a C# plugin sees of Hone. This file also compiles alone, as the reference that plugin projects build against.

using System;
using System.Collections.Generic;
using System.Text.Json;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Text;

namespace Hone.Plugins;

public static class PluginApi
{
    public const int V1 = 1;
}

/// <summary>Names the one <see cref="IHonePlugin"/> of a plugin, and the version of this API that it was written for.</summary>
[AttributeUsage(AttributeTargets.Class)]
public sealed class HonePluginAttribute(string id, string displayName, int apiVersion) : Attribute
{
    public string Id => id;
    public string DisplayName => displayName;
    public int ApiVersion => apiVersion;
    public string Version { get; set; } = "0.0.0";
}

public interface IHonePlugin
{
    /// <summary>Registers the tools. Hone remembers them until the plugin's files change, so they must depend on nothing else.</summary>
    void Configure(IPluginConfiguration configuration);
}

public interface IPluginConfiguration
{
    IToolBuilder AddQueryTool<THandler>() where THandler : IQueryToolHandler, new();

    IToolBuilder AddMutationTool<THandler>() where THandler : IMutationToolHandler, new();
}

public interface IToolBuilder
{
    IToolBuilder WithName(string name);

    IToolBuilder WithTitle(string title);

    /// <summary>Tell a model when to pick this tool.</summary>
    IToolBuilder WithDescription(string description);

    IToolBuilder IsDestructive();
}

/// <summary>Implement <see cref="IQueryToolHandler{TRequest, TResponse}"/> instead.</summary>
public interface IQueryToolHandler;

/// <summary>Implement <see cref="IMutationToolHandler{TRequest}"/> instead.</summary>
public interface IMutationToolHandler;

public interface IQueryToolHandler<TRequest, TResponse> : IQueryToolHandler where TRequest : WorkspaceBoundRequest
{
    ValueTask<PluginExecutionResult<TResponse>> ExecuteAsync(TRequest request, IQueryContext context, CancellationToken cancellationToken);
}

public interface IMutationToolHandler<TRequest> : IMutationToolHandler where TRequest : WorkspaceMutationRequest
{
    ValueTask<PluginExecutionResult<MutationCandidate>> ExecuteAsync(TRequest request, IMutationContext context, CancellationToken cancellationToken);
}

/// <summary>The arguments of a query. The properties of a derived record give the tool's input schema.</summary>
public abstract record WorkspaceBoundRequest
{
    /// <summary>The workspace that the host selected.</summary>
    public WorkspaceSelector Workspace { get; init; } = null!;
}

/// <summary>The arguments of a mutation.</summary>
public abstract record WorkspaceMutationRequest : WorkspaceBoundRequest
{
    /// <summary>The snapshot that the caller meant. The host requires it of every caller.</summary>
    public SnapshotPrecondition ExpectedSnapshot { get; init; } = null!;
}

/// <summary>The identity of one state of a workspace. Pass it on whole.</summary>
public sealed record SnapshotPrecondition(Guid WorkspaceId, int WorkspaceEpoch, Guid SnapshotId, int? TransactionRevision);

/// <summary>A name as the caller gave it, in any form that the bundled tools take. Only the resolver interprets it.</summary>
public abstract record Selector(JsonElement Value);

public sealed record WorkspaceSelector(JsonElement Value) : Selector(Value);

public sealed record ProjectSelector(JsonElement Value) : Selector(Value);

public sealed record DocumentSelector(JsonElement Value) : Selector(Value);

public sealed record LocationSelector(JsonElement Value) : Selector(Value);

public sealed record SymbolSelector(JsonElement Value) : Selector(Value);

public sealed record ScopeSelector(JsonElement Value) : Selector(Value);

/// <summary>One immutable snapshot. Nothing here stages or writes.</summary>
public interface IQueryContext
{
    /// <summary>The staged solution inside a transaction, else the one on disk. Each target framework is a project.</summary>
    Solution CurrentSolution { get; }

    SnapshotPrecondition Snapshot { get; }

    IWorkspaceResolver Resolver { get; }

    /// <summary>The length at which the operator wants lists cut.</summary>
    int DefaultMaxResults { get; }

    /// <summary>Ends the call with <c>SnapshotMismatch</c> unless <paramref name="expected"/> is this snapshot.</summary>
    void ValidateSnapshot(SnapshotPrecondition expected);

    /// <summary>A place in source as <c>src/Order.cs:12:17</c>, which any tool takes as a selector.</summary>
    string Describe(Location location);
}

public interface IMutationContext : IQueryContext;

/// <summary>Asks the host what a selector means in this snapshot. One that fails ends the call with the host's own error.</summary>
public interface IWorkspaceResolver
{
    /// <summary>The project, once for each of its target frameworks.</summary>
    Task<IReadOnlyList<Project>> ResolveProjectAsync(ProjectSelector selector);

    Task<Document> ResolveDocumentAsync(DocumentSelector selector);

    Task<(Document Document, TextSpan Span)> ResolveLocationAsync(LocationSelector selector);

    Task<ISymbol> ResolveSymbolAsync(SymbolSelector selector);

    /// <summary>The source files in scope, less build output, once for each project that compiles them. Null is the whole solution.</summary>
    Task<IReadOnlyList<Document>> ResolveScopeAsync(ScopeSelector? selector);
}

/// <summary>A proposed change, which the host validates and stages.</summary>
public sealed record MutationCandidate
{
    /// <summary>Derived from this call's <see cref="IQueryContext.CurrentSolution"/>. If it is unchanged, nothing is staged.</summary>
    public required Solution CandidateSolution { get; init; }

    /// <summary>One line for whoever approves the commit.</summary>
    public required string Summary { get; init; }
}

public sealed class PluginExecutionResult<T>
{
    internal PluginExecutionResult(T? value, string? rejection) => (Value, Rejection) = (value, rejection);

    public T? Value { get; }
    public string? Rejection { get; }
}

public static class PluginExecutionResult
{
    public static PluginExecutionResult<T> Success<T>(T value) => new(value, null);

    /// <summary>Ends the call with <c>InvalidRequest</c> and this message.</summary>
    public static PluginExecutionResult<T> Rejected<T>(string message) => new(default, message);
}
