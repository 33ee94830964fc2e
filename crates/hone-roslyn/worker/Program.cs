global using System;
global using System.Collections.Concurrent;
global using System.Collections.Generic;
global using System.Collections.Immutable;
global using System.IO;
global using System.Linq;
global using System.Threading;
global using System.Threading.Tasks;
global using Microsoft.CodeAnalysis;
global using Microsoft.CodeAnalysis.CSharp;
global using Microsoft.CodeAnalysis.CSharp.Syntax;
global using Microsoft.CodeAnalysis.Diagnostics;
global using Microsoft.CodeAnalysis.Operations;
global using Microsoft.CodeAnalysis.Text;
using System.Globalization;
using System.Runtime.Loader;

namespace Hone.Worker;

internal static class Program
{
    /// <summary>The SDK's directories that hold Roslyn, precompiled builds first.</summary>
    public static readonly string[] RoslynDirectories = Setting("Hone.RoslynDirectories").Split('\n');

    public static readonly string DotnetRoot = Setting("Hone.DotnetRoot");

    private static string Setting(string name) => (string)AppContext.GetData(name)!;

    private static void Main()
    {
        CultureInfo.DefaultThreadCurrentCulture = CultureInfo.DefaultThreadCurrentUICulture = CultureInfo.InvariantCulture;
        AssemblyLoadContext.Default.Resolving += (context, name) =>
            RoslynDirectories.Select(directory => Path.Combine(directory, name.Name + ".dll")).FirstOrDefault(File.Exists) is { } path
                ? context.LoadFromAssemblyPath(path)
                : null;
        Host.Serve();
    }
}
