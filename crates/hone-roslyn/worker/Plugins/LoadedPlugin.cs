using System.Reflection;
using System.Runtime.Loader;
using Hone.Plugins;

namespace Hone.Worker;

/// <summary>The one plugin that this process holds. Its assemblies come from the host, so no file of the user's is locked.</summary>
internal sealed class LoadedPlugin : AssemblyLoadContext, IPluginConfiguration
{
    private static LoadedPlugin? loaded;
    private readonly Dictionary<string, byte[]> libraries;

    private sealed record Images(byte[] Entry, Dictionary<string, byte[]> Libraries);

    private LoadedPlugin(Images assemblies, int apiVersion)
    {
        libraries = new(assemblies.Libraries, StringComparer.OrdinalIgnoreCase);
        // This fires only for what the worker lacks, so the runtime, Roslyn and the API are always its own.
        Resolving += (_, name) => libraries.TryGetValue(name.Name!, out var image) ? LoadFromStream(new MemoryStream(image)) : null;
        var entries = LoadFromStream(new MemoryStream(assemblies.Entry)).GetTypes().Where(type => type.IsDefined(typeof(HonePluginAttribute), inherit: false));
        if (entries.ToList() is not [var entry] || !entry.IsAssignableTo(typeof(IHonePlugin)))
        {
            throw new Refusal("PluginFailed", "A plugin has exactly one class with [HonePlugin], and it implements IHonePlugin.");
        }
        Identity = entry.GetCustomAttribute<HonePluginAttribute>()!;
        if (Identity.ApiVersion == apiVersion)
        {
            ((IHonePlugin)Activator.CreateInstance(entry)!).Configure(this);
        }
    }

    public HonePluginAttribute Identity { get; }

    public List<PluginTool> Tools { get; } = [];

    /// <summary>The host sends a plugin one call at a time.</summary>
    public static async Task<LoadedPlugin> Get(Call call, int apiVersion) =>
        loaded ??= new(await Host.Ask<Images>("Assemblies", 0, within: call.Id), apiVersion);

    public IToolBuilder AddQueryTool<THandler>() where THandler : IQueryToolHandler, new() => Add(new(new THandler(), typeof(IQueryToolHandler<,>)));

    public IToolBuilder AddMutationTool<THandler>() where THandler : IMutationToolHandler, new() => Add(new(new THandler(), typeof(IMutationToolHandler<>)));

    private PluginTool Add(PluginTool tool)
    {
        Tools.Add(tool);
        return tool;
    }
}

/// <summary>Loads the plugin and lists its tools. One for another version of the API is not configured.</summary>
internal sealed record DescribePlugin(int ApiVersion) : IRequest
{
    private sealed record Described(string Id, string DisplayName, string Version, int ApiVersion, ToolDescription[] Tools);

    public async Task<object> Run(Call call)
    {
        var plugin = await LoadedPlugin.Get(call, ApiVersion);
        var identity = plugin.Identity;
        return new Described(identity.Id ?? "", identity.DisplayName ?? "", identity.Version ?? "", identity.ApiVersion, [.. plugin.Tools.Select(tool => tool.Describe())]);
    }
}
