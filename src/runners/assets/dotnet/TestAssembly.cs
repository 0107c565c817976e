using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;
using System.Text.Json;
using System.Text.RegularExpressions;

namespace Jostle;

// One run of one built test project, and the folder in which it reports to jostle.
internal sealed class TestAssembly
{
    private readonly string path;

    public TestAssembly(string path)
    {
        this.path = path;
        using FileStream file = File.OpenRead(Path.ChangeExtension(path, "runtimeconfig.json"));
        using JsonDocument config = JsonDocument.Parse(file);
        config.RootElement.GetProperty("runtimeOptions").TryGetProperty("tfm", out JsonElement framework);
        Label = $"{Path.GetFileNameWithoutExtension(path)}@{framework}";
    }

    public string Label { get; }

    // Process ids repeat, and a seeded trial repeats its random numbers.
    public string NewFolder()
    {
        string name = $"{Label}@{Environment.ProcessId}-{System.Diagnostics.Stopwatch.GetTimestamp()}";
        return Directory.CreateDirectory(Path.Combine(Job.Folder, name)).FullName;
    }

    public Plan ReadPlan() => new(Path.Combine(Job.Folder, Label + ".json"));

    // Says how to run the tests without `dotnet test`, and which classes they can be in.
    public void Describe(string folder, string dialect = "", string directory = "", IEnumerable<string>? command = null)
    {
        using FileStream file = File.Create(Path.Combine(folder, "assembly.json"));
        using var json = new Utf8JsonWriter(file);
        void WriteList(string name, IEnumerable<string> items)
        {
            json.WriteStartArray(name);
            foreach (string item in items)
                json.WriteStringValue(item);
            json.WriteEndArray();
        }
        IEnumerable<DictionaryEntry> variables = Environment.GetEnvironmentVariables().Cast<DictionaryEntry>();
        json.WriteStartObject();
        json.WriteString("directory", directory);
        json.WriteString("dialect", dialect);
        WriteList("command", command ?? Array.Empty<string>());
        WriteList("environment", Job.Records ? variables.Select(each => $"{each.Key}={each.Value}") : Array.Empty<string>());
        WriteList("classes", OuterClasses());
        json.WriteEndObject();
    }

    // Notes whether any of the ways to ask for it stops the run at a failure.
    public void NoteEarlyStop(string folder, string[] arguments, string settings)
    {
        string[] configs = { "xunit.runner.json", Path.GetFileNameWithoutExtension(path) + ".xunit.runner.json" };
        IEnumerable<string> texts = configs.Select(name => Path.Combine(Path.GetDirectoryName(path)!, name))
            .Where(File.Exists).Select(File.ReadAllText).Append(settings).Append(string.Join(' ', arguments));
        const string asking = @"StopOn(Fail|Error)\W+true|--stop-on-fail\W+on|--fail-fast";
        if (texts.Any(text => Regex.IsMatch(text, asking, RegexOptions.IgnoreCase | RegexOptions.CultureInvariant)))
            File.Create(Path.Combine(folder, "stops-early")).Dispose();
    }

    public IEnumerable<string> OuterClasses()
    {
        using var image = new PEReader(File.OpenRead(path));
        MetadataReader metadata = image.GetMetadataReader();
        foreach (TypeDefinition type in metadata.TypeDefinitions.Select(metadata.GetTypeDefinition))
            if ((type.Attributes & TypeAttributes.VisibilityMask) <= TypeAttributes.Public)
                yield return $"{metadata.GetString(type.Namespace)}.{metadata.GetString(type.Name)}".TrimStart('.');
    }
}

// The plan of runners/events.h. With no file, everything runs as it comes.
internal sealed class Plan
{
    private readonly Dictionary<string, string?>? keyOfId;

    public Plan(string path)
    {
        if (!File.Exists(path))
            return;
        using JsonDocument document = JsonDocument.Parse(File.ReadAllBytes(path));
        JsonElement plan = document.RootElement;
        Workers = plan.GetProperty("workers").GetInt32();
        Shuffle = (int)plan.GetProperty("shuffle").GetInt64();
        if (plan.GetProperty("tests").ValueKind == JsonValueKind.Null)
            return;
        keyOfId = new();
        foreach (JsonElement id in plan.GetProperty("tests").EnumerateArray())
            keyOfId[id.GetString()!] = null;
        foreach (JsonProperty key in plan.GetProperty("keys").EnumerateObject())
            keyOfId[key.Name] = key.Value.GetString();
    }

    public int Workers { get; }
    public int Shuffle { get; }
    public bool Selects => keyOfId != null;
    public bool SelectsNothing => keyOfId?.Count == 0;

    // In the plan's order.
    public List<Test> Choose(List<Test> found)
    {
        if (keyOfId == null)
            return found;
        ILookup<string, Test> byId = found.ToLookup(test => test.Id), byKey = found.ToLookup(test => test.Key);
        // Rows that the framework learns of only as it runs them go by their method.
        IEnumerable<Test> Find(string id, string? key) => byId.Contains(id) ? byId[id]
            : key != null && byKey.Contains(key) ? byKey[key] : byId[Regex.Replace(id, @"(?s) ?(<.*>)?\(.*| #\d+$", "")];
        return keyOfId.SelectMany(each => Find(each.Key, each.Value)).DistinctBy(test => test.Uid).ToList();
    }
}
