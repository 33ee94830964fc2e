using System.Runtime.InteropServices;

namespace Hone.Worker;

/// <summary>Takes stdin and stdout for the protocol, and leaves nothing there that a generator or its child could use.</summary>
internal static class StandardStreams
{
    public static (Stream Input, Stream Output) Take()
    {
        var streams = (Console.OpenStandardInput(), Console.OpenStandardOutput());
        if (OperatingSystem.IsWindows())
        {
            const int Input = -10, Output = -11, Error = -12, Inherit = 1;
            SetHandleInformation(GetStdHandle(Input), Inherit, 0);
            SetHandleInformation(GetStdHandle(Output), Inherit, 0);
            SetStdHandle(Input, 0);
            SetStdHandle(Output, GetStdHandle(Error));
        }
        else
        {
            // The streams above hold duplicates of the descriptors that are replaced here.
            using var nothing = File.OpenHandle("/dev/null");
            dup2((int)nothing.DangerousGetHandle(), 0);
            dup2(2, 1);
        }
        return streams;
    }

    [DllImport("libc")]
    private static extern int dup2(int from, int to);

    [DllImport("kernel32")]
    private static extern nint GetStdHandle(int which);

    [DllImport("kernel32")]
    private static extern bool SetStdHandle(int which, nint handle);

    [DllImport("kernel32")]
    private static extern bool SetHandleInformation(nint handle, int mask, int flags);
}
