// Takes the place of NuGet's resolver of project SDKs, which downloads those that it does not find.

#nullable enable

using System;
using System.Collections.Generic;
using System.IO;
using System.Text.Json;
using Microsoft.Build.Evaluation;
using Microsoft.Build.Framework;
using NuGet.Configuration;
using NuGet.Packaging;
using NuGet.Versioning;

/// <summary>MSBuild shares a result among projects, so what the host must learn goes into each as items.</summary>
public sealed class PackagedSdkResolver : SdkResolver
{
    public override string Name => nameof(PackagedSdkResolver);

    // After the resolver of workloads.
    public override int Priority => 6000;

    public override SdkResult? Resolve(SdkReference sdk, SdkResolverContext context, SdkResultFactory factory)
    {
        var inputs = new List<string>();
        string start = string.IsNullOrEmpty(context.SolutionFilePath) ? context.ProjectFilePath : context.SolutionFilePath;
        string? wanted = string.IsNullOrWhiteSpace(sdk.Version) ? PinnedVersion(sdk.Name, start, inputs) : sdk.Version;
        if (!NuGetVersion.TryParse(wanted, out NuGetVersion? version))
            return null;

        string? directory = Installed(sdk.Name, version, Path.GetDirectoryName(start), inputs);
        var items = new Dictionary<string, SdkResultItem>();
        if (directory is null)
            items["HoneMissingSdk"] = new($"{sdk.Name}/{wanted}", new());
        items["HoneSdkInput"] = new(string.Join(';', inputs.ConvertAll(ProjectCollection.Escape)), new());
        directory ??= Path.Combine(Path.GetDirectoryName(typeof(PackagedSdkResolver).Assembly.Location)!, "stand-in");
        var properties = new Dictionary<string, string> { ["HonePackagedSdk"] = sdk.Name };
        return factory.IndicateSuccess(directory, wanted, properties, items, warnings: null);
    }

    static string? PinnedVersion(string name, string start, List<string> inputs)
    {
        for (string? directory = Path.GetDirectoryName(start); directory is not null; directory = Path.GetDirectoryName(directory))
        {
            inputs.Add(Path.Combine(directory, "global.json"));
            if (!File.Exists(inputs[^1]))
                continue;
            var lenient = new JsonDocumentOptions { AllowTrailingCommas = true, CommentHandling = JsonCommentHandling.Skip };
            using JsonDocument file = JsonDocument.Parse(File.ReadAllText(inputs[^1]), lenient);
            if (!file.RootElement.TryGetProperty("msbuild-sdks", out JsonElement pins))
                return null;
            foreach (JsonProperty pin in pins.EnumerateObject())
            {
                if (pin.Name.Equals(name, StringComparison.OrdinalIgnoreCase))
                    return pin.Value.GetString();
            }
            return null;
        }
        return null;
    }

    static string? Installed(string name, NuGetVersion version, string? start, List<string> inputs)
    {
        ISettings settings = Settings.LoadDefaultSettings(start);
        inputs.AddRange(settings.GetConfigFilePaths());
        var folders = NuGetPathContext.Create(settings);
        // A restore writes this file last.
        inputs.Add(new VersionFolderPathResolver(folders.UserPackageFolder).GetNupkgMetadataPath(name, version));
        if (new FallbackPackagePathResolver(folders).GetPackageDirectory(name, version) is not { } package)
            return null;
        return Path.Combine(package, Directory.Exists(Path.Combine(package, "Sdk")) ? "Sdk" : "sdk");
    }
}
