// The delay runtime for C#. It is appended to each injected file under a name of its own, without
// comment lines. It must compile as C# 7.3, whatever the file's usings and the project's analysers.
// `await F()` becomes `await __Jostle.At(ms, site).Stretch(F() /*jostle*/)`.
#pragma warning disable
[System.Diagnostics.CodeAnalysis.ExcludeFromCodeCoverage]
[System.Diagnostics.DebuggerNonUserCode]
internal sealed class __Jostle
{
    private const int Least = 0, Most = 50;

    // State that the copies in all files share has to be made of the framework's own types.
    private static readonly System.Threading.AsyncLocal<double[]> Late =
        Shared("late", new System.Threading.AsyncLocal<double[]>());
    private static readonly System.Threading.ThreadLocal<bool> Releasing =
        Shared("releasing", new System.Threading.ThreadLocal<bool>());
    // The milliseconds that are left to spend, and when they were last topped up.
    private static readonly double[] Reserve = Shared("reserve", new double[] { 12 * Most, 0 });
    // For each site, how many calls are open and the rank of the latest.
    private static readonly System.Collections.Concurrent.ConcurrentDictionary<int, int[]> Sites =
        new System.Collections.Concurrent.ConcurrentDictionary<int, int[]>();

    private int ms;
    private int rank;
    private int[] site;
    private double[] late;

    private static T Shared<T>(string name, T fresh) where T : class
    {
        var domain = System.AppDomain.CurrentDomain;
        lock (domain)
        {
            if (domain.GetData("jostle." + name) == null)
                domain.SetData("jostle." + name, fresh);
            return (T)domain.GetData("jostle." + name);
        }
    }

    static __Jostle()
    {
        var reached = System.Environment.GetEnvironmentVariable("JOSTLE_DELAYS_REACHED");
        try
        {
            if (reached != null)
                System.IO.File.WriteAllText(reached, "");
        }
        catch (System.Exception)
        {
            // Another trial is writing it.
        }
    }

    public static __Jostle At(int ms, int id)
    {
        return new __Jostle { ms = ms, site = Sites.GetOrAdd(id, _ => new int[2]) };
    }

    public System.Runtime.CompilerServices.ConfiguredTaskAwaitable Pause()
    {
        late = Late.Value ?? (Late.Value = new double[1]);
        return System.Threading.Tasks.Task.Delay(Afford(ms, 4 * Most)).ConfigureAwait(true);
    }

    public T Stretch<T>(T other)
    {
        return other;
    }

    // An await of a finished task does not yield, so it is left alone.
    public System.Threading.Tasks.Task Stretch(System.Threading.Tasks.Task task)
    {
        return ms < 0 || task == null || task.IsCompleted ? task
            : System.Threading.Tasks.TaskExtensions.Unwrap(Behind(task));
    }

    public System.Threading.Tasks.Task<T> Stretch<T>(System.Threading.Tasks.Task<T> task)
    {
        return ms < 0 || task == null || task.IsCompleted ? task
            : System.Threading.Tasks.TaskExtensions.Unwrap(Behind(task));
    }

#if NETCOREAPP
    public System.Threading.Tasks.ValueTask Stretch(System.Threading.Tasks.ValueTask task)
    {
        return ms < 0 || task.IsCompleted ? task : new System.Threading.Tasks.ValueTask(Stretch(task.AsTask()));
    }

    public System.Threading.Tasks.ValueTask<T> Stretch<T>(System.Threading.Tasks.ValueTask<T> task)
    {
        return ms < 0 || task.IsCompleted ? task
            : new System.Threading.Tasks.ValueTask<T>(Stretch(task.AsTask()));
    }
#endif

    // Hands over the finished task late, so that its result, error or cancellation is unchanged.
    private System.Threading.Tasks.Task<T> Behind<T>(T task) where T : System.Threading.Tasks.Task
    {
        late = Late.Value ?? (Late.Value = new double[1]);
        lock (site)
            rank = site[1] = site[0]++ > 0 ? site[1] + 1 : 0;
        var handed = new System.Threading.Tasks.TaskCompletionSource<T>();
        Then(task, () =>
        {
            lock (site)
                site[0]--;
            int wait = Releasing.Value || IsCompletedByHand() ? 0 : Afford(Share(), ms);
            if (wait == 0)
                handed.SetResult(task);
            else
                Then(System.Threading.Tasks.Task.Delay(wait), () =>
                {
                    // The awaits further out finish within this call, and add no more.
                    Releasing.Value = true;
                    handed.SetResult(task);
                    Releasing.Value = false;
                });
        });
        return handed.Task;
    }

    private static void Then(System.Threading.Tasks.Task task, System.Action action)
    {
        task.ContinueWith(_ => action(), System.Threading.CancellationToken.None,
            System.Threading.Tasks.TaskContinuationOptions.ExecuteSynchronously,
            System.Threading.Tasks.TaskScheduler.Default);
    }

    // A test that completes a task itself, or moves a fake clock, sees the effect at once.
    private static bool IsCompletedByHand()
    {
        return System.Text.RegularExpressions.Regex.IsMatch(System.Environment.StackTrace,
            @"TaskCompletionSource|CancellationTokenSource\.Cancel\(|\.Advance\w*\(|\.SetUtcNow\(");
    }

    // Calls that overlap wait for different times. Mostly the first is slow and the second fast.
    private int Share()
    {
        double chance = new System.Random(ms * 1000 + rank).NextDouble();
        bool slow = rank < 2 ? (rank == 0) != (ms % 4 == 3) : chance > 0.5;
        return slow || site[1] == 0 ? ms
            : System.Math.Min(ms, Least + (int)(chance * (ms - Least) / 4));
    }

    // Cuts a delay to what the caps leave. A number that was edited past the range is obeyed.
    private int Afford(int wanted, int mostLate)
    {
        if (wanted > Most)
            return wanted;
        lock (Reserve)
        {
            double now = System.Diagnostics.Stopwatch.GetTimestamp() * 1000.0 /
                System.Diagnostics.Stopwatch.Frequency;
            Reserve[0] = System.Math.Min(12 * Most, Reserve[0] + (now - Reserve[1]) / 3);
            Reserve[1] = now;
            int granted = (int)System.Math.Min(wanted, mostLate - late[0]);
            if (granted < 1 || granted > Reserve[0])
                return 0;
            Reserve[0] -= granted;
            late[0] += granted;
            return granted;
        }
    }
}
