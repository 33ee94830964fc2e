using System.Diagnostics;
using System.Text.Json;
using System.Text.Json.Serialization;

namespace Hone.Worker;

/// <summary>The link to the host. A message is a JSON header and a JSON body, each after its length; both sides may call.</summary>
internal static class Host
{
    private enum Kind { Call, Result, Failure, Cancel }

    /// <param name="Within">For a call to the host, the host's call that should answer it.</param>
    private sealed record Header(Kind Kind, long Id, string? Method = null, string? Solution = null, long? Within = null);

    private sealed record Failure(string? Code, string Message);

    public static readonly JsonSerializerOptions Json = new()
    {
        PropertyNamingPolicy = JsonNamingPolicy.CamelCase,
        DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull,
        Converters = { new JsonStringEnumConverter() },
        Encoder = System.Text.Encodings.Web.JavaScriptEncoder.UnsafeRelaxedJsonEscaping,
        MaxDepth = 128,
    };

    private static readonly (Stream Input, Stream Output) Streams = StandardStreams.Take();
    private static readonly ConcurrentDictionary<long, CancellationTokenSource> Running = new();
    private static readonly ConcurrentDictionary<long, TaskCompletionSource<byte[]>> Awaited = new();
    private static long lastId;

    public static void Serve()
    {
        var input = new BinaryReader(new BufferedStream(Streams.Input, 1 << 16));
        try
        {
            while (true)
            {
                var header = JsonSerializer.Deserialize<Header>(input.ReadBytes(input.ReadInt32()), Json)!;
                Receive(header, input.ReadBytes(input.ReadInt32()));
            }
        }
        catch (IOException)
        {
            // The host is gone. A thread that some analyzer left running must not keep this process alive.
            Process.GetCurrentProcess().Kill();
        }
    }

    public static async Task<T> Ask<T>(string method, object question, string? solution = null, long? within = null)
    {
        var id = Interlocked.Increment(ref lastId);
        var answer = Awaited[id] = new(TaskCreationOptions.RunContinuationsAsynchronously);
        Send(new(Kind.Call, id, method, solution, within), question);
        return JsonSerializer.Deserialize<T>(await answer.Task, Json)!;
    }

    private static void Receive(Header header, byte[] body)
    {
        switch (header.Kind)
        {
            case Kind.Call:
                var cancellation = Running[header.Id] = new();
                Task.Run(() => Answer(header, body, cancellation.Token));
                break;
            case Kind.Cancel when Running.TryGetValue(header.Id, out var running):
                running.CancelAsync();
                break;
            case Kind.Result when Awaited.TryRemove(header.Id, out var awaited):
                awaited.SetResult(body);
                break;
            case Kind.Failure when Awaited.TryRemove(header.Id, out var awaited):
                var failure = JsonSerializer.Deserialize<Failure>(body, Json)!;
                awaited.SetException(new Refusal(failure.Code!, failure.Message));
                break;
        }
    }

    private static async Task Answer(Header header, byte[] body, CancellationToken cancellation)
    {
        try
        {
            var type = Type.GetType($"Hone.Worker.{header.Method}", throwOnError: true)!;
            var request = (IRequest)JsonSerializer.Deserialize(body, type, Json)!;
            var call = new Call(header.Id, await Snapshot.Of(header.Solution), cancellation);
            Send(new(Kind.Result, header.Id), await request.Run(call));
        }
        catch (Exception exception)
        {
            // Nobody reads the failure of a cancelled call, and a stack trace is slow to spell.
            var failure = exception is Refusal refusal ? new Failure(refusal.Code, refusal.Message) : new(null, cancellation.IsCancellationRequested ? "" : exception.ToString());
            Send(new(Kind.Failure, header.Id), failure);
        }
        finally
        {
            Running.TryRemove(header.Id, out _);
        }
    }

    private static void Send(Header header, object body)
    {
        byte[][] parts = [JsonSerializer.SerializeToUtf8Bytes(header, Json), JsonSerializer.SerializeToUtf8Bytes(body, Json)];
        lock (Streams.Output)
        {
            foreach (var part in parts)
            {
                Streams.Output.Write(BitConverter.GetBytes(part.Length));
                Streams.Output.Write(part);
            }
        }
    }
}
