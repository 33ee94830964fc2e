using System.ComponentModel;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Schema;
using System.Text.Json.Serialization;
using System.Text.Json.Serialization.Metadata;
using Hone.Plugins;

namespace Hone.Worker;

/// <summary>How a plugin's requests and responses are read, written and described.</summary>
internal static class PluginJson
{
    public static readonly JsonSerializerOptions Options = new()
    {
        PropertyNamingPolicy = JsonNamingPolicy.CamelCase,
        Converters = { new JsonStringEnumConverter(), new SelectorConverter() },
        RespectRequiredConstructorParameters = true,
        TypeInfoResolver = new DefaultJsonTypeInfoResolver { Modifiers = { DropHostArguments } },
    };

    public static WorkspaceBoundRequest Read(JsonElement arguments, Type type)
    {
        try
        {
            return (WorkspaceBoundRequest)arguments.Deserialize(type, Options)!;
        }
        catch (JsonException exception)
        {
            throw new Refusal("InvalidRequest", $"The arguments are not valid: {exception.Message}");
        }
    }

    /// <summary>A selector is given by its name alone, and the host puts its own schema there.</summary>
    public static JsonNode SchemaOf(Type type) => Options.GetJsonSchemaAsNode(type, new()
    {
        TreatNullObliviousAsNonNullable = true,
        TransformSchemaNode = (context, node) =>
        {
            var described = context.TypeInfo.Type;
            var schema = described.IsAssignableTo(typeof(Selector)) ? new() { ["selector"] = described.Name } : node as JsonObject ?? [];
            var sources = new[] { context.PropertyInfo?.AttributeProvider, context.PropertyInfo?.AssociatedParameter?.AttributeProvider };
            if (sources.SelectMany(source => source?.GetCustomAttributes(inherit: true) ?? []).OfType<DescriptionAttribute>().FirstOrDefault() is { } attribute)
            {
                schema["description"] = attribute.Description;
            }
            return schema;
        },
    });

    private static void DropHostArguments(JsonTypeInfo type)
    {
        foreach (var property in type.Properties.Where(property => typeof(WorkspaceMutationRequest).IsAssignableTo(property.DeclaringType)).ToList())
        {
            type.Properties.Remove(property);
        }
    }

    private sealed class SelectorConverter : JsonConverter<Selector>
    {
        public override bool CanConvert(Type type) => type.IsAssignableTo(typeof(Selector));

        public override Selector Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) =>
            (Selector)Activator.CreateInstance(type, JsonElement.ParseValue(ref reader))!;

        public override void Write(Utf8JsonWriter writer, Selector selector, JsonSerializerOptions options) => selector.Value.WriteTo(writer);
    }
}
