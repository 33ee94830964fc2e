global using System;
global using System.Collections.Generic;
global using System.IO;
global using System.Linq;
global using System.Threading.Tasks;
global using Microsoft.CodeAnalysis;
global using Microsoft.CodeAnalysis.CSharp;
global using Microsoft.CodeAnalysis.CSharp.Syntax;
global using Microsoft.CodeAnalysis.FindSymbols;
global using Microsoft.CodeAnalysis.Text;
using System.Runtime.Loader;
using System.Text.Json;

namespace Hone.Oracle;

/// <summary>A line of input names a class that implements this, and gives its fields: `{"Answer": {…}}`.</summary>
internal interface IRequest
{
    Task<object> Run(Session session);
}

/// <summary>Opens the solution in the first argument, then answers each line of JSON with one.</summary>
internal static class Program
{
    public static string Setting(string name) => (string)AppContext.GetData(name)!;

    private static Task Main(string[] arguments)
    {
        AssemblyLoadContext.Default.Resolving += (context, name) =>
            Path.Combine(Setting("Hone.RoslynDirectories"), name.Name + ".dll") is var path && File.Exists(path) ? context.LoadFromAssemblyPath(path) : null;
        return Serve(arguments[0], arguments[1]);
    }

    private static async Task Serve(string solution, string root)
    {
        var session = await Session.Open(solution, root);
        using var input = new StreamReader(Console.OpenStandardInput());
        while (await input.ReadLineAsync() is { } line)
        {
            var named = JsonDocument.Parse(line).RootElement.EnumerateObject().Single();
            var request = (IRequest)named.Value.Deserialize(Type.GetType($"Hone.Oracle.{named.Name}", throwOnError: true)!, JsonSerializerOptions.Web)!;
            object reply;
            try
            {
                reply = new Dictionary<string, object> { ["Ok"] = await request.Run(session) };
            }
            catch (Exception failure)
            {
                reply = new Dictionary<string, string> { ["Err"] = failure.ToString() };
            }
            Console.WriteLine(JsonSerializer.Serialize(reply, JsonSerializerOptions.Web));
        }
    }
}
