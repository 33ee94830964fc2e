// Evaluates and builds one project for each line of JSON on stdin, and answers with one line on stdout.
// It exists because only MSBuild's API tells which files and directories an evaluation looked at.
// It must compile against every supported SDK, the oldest being 8.

#nullable enable

using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using System.Text.Json;
using System.Threading;
using Microsoft.Build.Construction;
using Microsoft.Build.Definition;
using Microsoft.Build.Evaluation;
using Microsoft.Build.Evaluation.Context;
using Microsoft.Build.Exceptions;
using Microsoft.Build.Execution;
using Microsoft.Build.FileSystem;
using Microsoft.Build.Framework;
using Microsoft.Build.Logging;

static class Program
{
    static void Main(string[] arguments)
    {
        string sdk = arguments[0];
        AssemblyLoadContext.Default.Resolving += (context, name) =>
        {
            string path = Path.Combine(sdk, name.Name + ".dll");
            return File.Exists(path) ? context.LoadFromAssemblyPath(path) : null;
        };
        Serve(sdk);
    }

    // Compiling a call to the driver loads MSBuild, which has to wait for the resolver above.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Serve(string sdk) => Driver.Serve(sdk);
}

sealed class Driver
{
    // A build keeps the state of every project until it ends.
    const int ProjectsPerBuild = 6;

    readonly ProjectCollection collection;
    readonly EvaluationContext context;
    readonly BuildManager manager = BuildManager.DefaultBuildManager;
    readonly ConcurrentQueue<(bool IsError, string? Code, string? File, string? Text)> messages = new();
    readonly string sdk;
    int built;

    Driver(string sdk)
    {
        this.sdk = sdk;
        collection = new(null, null, null, ToolsetDefinitionLocations.Default, 1, true, loadProjectsReadOnly: true);
        // A fully shared context would hide from one project the directories that another has listed.
        bool canShare = Enum.TryParse("SharedSDKCache", out EvaluationContext.SharingPolicy policy);
        context = EvaluationContext.Create(canShare ? policy : EvaluationContext.SharingPolicy.Isolated);
    }

    public static void Serve(string sdk)
    {
        var requests = new BlockingCollection<string>();
        var input = new StreamReader(Console.OpenStandardInput());
        Stream output = Console.OpenStandardOutput();
        Console.SetOut(TextWriter.Null);
        bool isBusy = false;
        new Thread(() =>
        {
            while (input.ReadLine() is { } line)
                requests.Add(line);
            // The host has finished, given up or died. Cancelling stops the programs that tasks have started.
            if (Volatile.Read(ref isBusy))
            {
                new Thread(BuildManager.DefaultBuildManager.CancelAllSubmissions).Start();
                Thread.Sleep(500);
            }
            Environment.Exit(0);
        }).Start();

        var driver = new Driver(sdk);
        while (true)
        {
            using JsonDocument request = JsonDocument.Parse(requests.Take());
            Volatile.Write(ref isBusy, true);
            using var reply = new Utf8JsonWriter(output, new() { SkipValidation = true });
            reply.WriteStartObject();
            driver.Answer(request.RootElement, reply);
            reply.WriteEndObject();
            Volatile.Write(ref isBusy, false);
            reply.Flush();
            output.WriteByte((byte)'\n');
        }
    }

    void Answer(JsonElement request, Utf8JsonWriter reply)
    {
        string path = request.GetProperty("path").GetString()!;
        var disk = new RecordingDisk();
        reply.WriteNumber("startedMs", DateTimeOffset.UtcNow.ToUnixTimeMilliseconds());
        var options = new ProjectOptions
        {
            ProjectCollection = collection,
            EvaluationContext = context,
            DirectoryCacheFactory = disk,
            GlobalProperties = ReadMap(request.GetProperty("globals")),
            LoadSettings = request.GetProperty("ignoreMissingImports").GetBoolean()
                ? ProjectLoadSettings.IgnoreMissingImports
                : ProjectLoadSettings.Default,
        };
        try
        {
            Directory.SetCurrentDirectory(Path.GetDirectoryName(path)!);
            ProjectInstance project = ProjectInstance.FromFile(path, options);
            WriteEvaluation(project, request, reply);
            if (request.GetProperty("build").GetBoolean() && project.Targets.ContainsKey("CoreCompile"))
            {
                project = Build(project, request);
                if (project.GetItems("CscCommandLineArgs").Count == 0 && ForgiveSideJobs(project))
                {
                    messages.Clear();
                    // A build remembers that the project failed, so this needs a new one.
                    built = ProjectsPerBuild;
                    project = Build(ProjectInstance.FromFile(path, options), request);
                }
            }
            WriteItems(project, request, reply);
        }
        catch (InvalidProjectFileException error)
        {
            messages.Enqueue((true, error.ErrorCode, error.ProjectFile, error.BaseMessage));
            WriteAttemptedImports(path, options, reply);
        }
        catch (IOException error)
        {
            messages.Enqueue((true, null, path, error.Message));
        }
        disk.WriteTo(reply);
        reply.WriteStartArray("messages");
        while (messages.TryDequeue(out var message))
        {
            reply.WriteStartObject();
            reply.WriteBoolean("isError", message.IsError);
            reply.WriteString("code", message.Code ?? "");
            reply.WriteString("file", message.File ?? "");
            reply.WriteString("text", message.Text ?? "");
            reply.WriteEndObject();
        }
        reply.WriteEndArray();
    }

    // A failed evaluation gives no list of imports. Only the log has one, and logging is too slow to keep on.
    static void WriteAttemptedImports(string path, ProjectOptions options, Utf8JsonWriter reply)
    {
        var files = new ConcurrentQueue<string>();
        var logger = new Listener(LoggerVerbosity.Diagnostic, events => events.MessageRaised += (_, message) =>
        {
            if (message is ProjectImportedEventArgs { ImportedProjectFile: { } file })
                files.Enqueue(file);
        });
        // Imports are logged only while a binary logger is attached.
        DirectoryInfo scratch = Directory.CreateTempSubdirectory();
        var switchOn = new BinaryLogger { Parameters = $"{Path.Combine(scratch.FullName, "log.binlog")};ProjectImports=None" };
        using (options.ProjectCollection = new(null, new ILogger[] { switchOn, logger }, ToolsetDefinitionLocations.Default))
        {
            options.LoadSettings = ProjectLoadSettings.IgnoreMissingImports;
            try
            {
                ProjectInstance.FromFile(path, options);
            }
            catch (InvalidProjectFileException)
            {
                // It has been reported already.
            }
        }
        scratch.Delete(recursive: true);
        reply.WriteStartArray("attemptedImports");
        Array.ForEach(files.ToArray(), reply.WriteStringValue);
        reply.WriteEndArray();
    }

    ProjectInstance Build(ProjectInstance project, JsonElement request)
    {
        foreach (var (name, value) in ReadMap(request.GetProperty("overrides")))
            project.SetProperty(name, value);
        // The build creates the directory of the documentation file, which may lie in the user's tree.
        foreach (ProjectItemInstance item in project.GetItems("DocFileItem"))
            item.EvaluatedInclude = ProjectCollection.Escape(project.GetPropertyValue("OutDir") + "documentation.xml");

        if (built++ % ProjectsPerBuild == 0)
        {
            if (built > 1)
                manager.EndBuild();
            var loggers = new[] { new Listener(LoggerVerbosity.Quiet, CollectMessages) };
            manager.BeginBuild(new(collection) { Loggers = loggers, OnlyLogCriticalEvents = true, EnableNodeReuse = false });
        }
        string[] targets = request.GetProperty("targets").GetString()!.Split(';');
        var data = new BuildRequestData(project, targets, null, BuildRequestDataFlags.ProvideProjectStateAfterBuild);
        return manager.PendBuildRequest(data).Execute().ProjectStateAfterBuild ?? project;
    }

    // On a fresh clone, tools that a project runs are not built yet, and packages.config's guard finds no packages.
    // Both are still reported, but need not cost the whole project. The change is made in memory only.
    bool ForgiveSideJobs(ProjectInstance project)
    {
        bool hasChanged = false;
        foreach (string file in OwnFiles(project))
        {
            foreach (ProjectTargetElement target in ProjectRootElement.Open(file, collection).Targets)
            {
                foreach (ProjectTaskElement task in target.Tasks)
                {
                    if (task.ContinueOnError == "" && (task.Name == "Exec" || target.Name == "EnsureNuGetPackageBuildImports"))
                        (task.ContinueOnError, hasChanged) = ("ErrorAndContinue", true);
                }
            }
        }
        return hasChanged;
    }

    List<string> OwnFiles(ProjectInstance project)
    {
        var files = new List<string> { project.FullPath };
        files.AddRange(project.ImportPaths);
        files.RemoveAll(file => file.StartsWith(sdk + Path.DirectorySeparatorChar, StringComparison.Ordinal));
        return files;
    }

    void WriteEvaluation(ProjectInstance project, JsonElement request, Utf8JsonWriter reply)
    {
        reply.WriteStartObject("properties");
        foreach (JsonElement name in request.GetProperty("properties").EnumerateArray())
            reply.WriteString(name.GetString()!, project.GetPropertyValue(name.GetString()));
        reply.WriteEndObject();

        List<string> files = OwnFiles(project);
        reply.WriteStartArray("imports");
        files.ForEach(reply.WriteStringValue);
        reply.WriteEndArray();

        reply.WriteStartArray("itemElements");
        foreach (string file in files)
        {
            foreach (ProjectItemElement item in ProjectRootElement.Open(file, collection).Items)
            {
                reply.WriteStartObject();
                reply.WriteString("itemType", item.ItemType);
                reply.WriteString("paths", Expand($"{item.Include};{item.Exclude};{item.Remove}", file, project));
                reply.WriteEndObject();
            }
        }
        reply.WriteEndArray();
    }

    // Text that only a running target could expand stays as it is.
    static string Expand(string text, string file, ProjectInstance project)
    {
        if (text.Contains("@(") || text.Contains("%("))
            return text;
        string directory = ProjectCollection.Escape(Path.GetDirectoryName(file) + Path.DirectorySeparatorChar);
        try
        {
            return project.ExpandString(text.Replace("$(MSBuildThisFileDirectory)", directory, StringComparison.OrdinalIgnoreCase));
        }
        catch (InvalidProjectFileException)
        {
            return text;
        }
    }

    static void WriteItems(ProjectInstance project, JsonElement request, Utf8JsonWriter reply)
    {
        reply.WriteStartObject("items");
        foreach (JsonProperty type in request.GetProperty("items").EnumerateObject())
        {
            string[] names = type.Value.GetString()!.Split(';', StringSplitOptions.RemoveEmptyEntries);
            reply.WriteStartArray(type.Name);
            foreach (ProjectItemInstance item in project.GetItems(type.Name))
            {
                reply.WriteStartObject();
                reply.WriteString("Include", item.EvaluatedInclude);
                foreach (string name in names)
                {
                    if (item.GetMetadataValue(name) is { Length: > 0 } value)
                        reply.WriteString(name, value);
                }
                reply.WriteEndObject();
            }
            reply.WriteEndArray();
        }
        reply.WriteEndObject();
    }

    static Dictionary<string, string> ReadMap(JsonElement map)
    {
        var values = new Dictionary<string, string>(StringComparer.OrdinalIgnoreCase);
        foreach (JsonProperty entry in map.EnumerateObject())
            values[entry.Name] = entry.Value.GetString()!;
        return values;
    }

    void CollectMessages(IEventSource events)
    {
        events.ErrorRaised += (_, error) => messages.Enqueue((true, error.Code, error.File, error.Message));
        events.WarningRaised += (_, warning) => messages.Enqueue((false, warning.Code, warning.File, warning.Message));
    }
}

sealed class Listener(LoggerVerbosity verbosity, Action<IEventSource> subscribe) : ILogger
{
    public LoggerVerbosity Verbosity { get; set; } = verbosity;
    public string? Parameters { get; set; }

    public void Initialize(IEventSource events) => subscribe(events);

    public void Shutdown() { }
}

/// <summary>The file system of one evaluation. It remembers every answer that it gave.</summary>
sealed class RecordingDisk : IDirectoryCacheFactory, IDirectoryCache
{
    readonly ConcurrentDictionary<string, string[]> files = new(), directories = new();
    readonly ConcurrentDictionary<string, string> kinds = new();

    public IDirectoryCache GetDirectoryCacheForEvaluation(int evaluationId) => this;

    public bool FileExists(string path) => KindOf(path) == "File";

    public bool DirectoryExists(string path) => KindOf(path) == "Directory";

    public IEnumerable<T> EnumerateFiles<T>(string path, string pattern, FindPredicate predicate, FindTransform<T> transform) =>
        Select(files.GetOrAdd(path, path => Names(Directory.GetFiles(path))), predicate, transform);

    public IEnumerable<T> EnumerateDirectories<T>(string path, string pattern, FindPredicate predicate, FindTransform<T> transform) =>
        Select(directories.GetOrAdd(path, path => Names(Directory.GetDirectories(path))), predicate, transform);

    public void WriteTo(Utf8JsonWriter reply)
    {
        reply.WriteStartObject("probes");
        foreach (var (path, kind) in kinds)
            reply.WriteString(path, kind);
        reply.WriteEndObject();
        WriteListings("files", files, reply);
        WriteListings("directories", directories, reply);
    }

    string KindOf(string path) =>
        kinds.GetOrAdd(path, path => File.Exists(path) ? "File" : Directory.Exists(path) ? "Directory" : "Missing");

    static string[] Names(string[] paths) => Array.ConvertAll(paths, path => Path.GetFileName(path));

    static List<T> Select<T>(string[] names, FindPredicate predicate, FindTransform<T> transform)
    {
        var selected = new List<T>();
        foreach (string name in names)
        {
            ReadOnlySpan<char> span = name;
            if (predicate(ref span))
                selected.Add(transform(ref span));
        }
        return selected;
    }

    static void WriteListings(string key, ConcurrentDictionary<string, string[]> listings, Utf8JsonWriter reply)
    {
        reply.WriteStartObject(key);
        foreach (var (path, names) in listings)
        {
            reply.WriteStartArray(path);
            Array.ForEach(names, reply.WriteStringValue);
            reply.WriteEndArray();
        }
        reply.WriteEndObject();
    }
}
