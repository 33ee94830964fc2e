//! Reads the several ways in which JSON Schema says one thing.

use serde_json::{Map, Value};

/// What a schema accepts, apart from null.
pub enum Shape<'a> {
    Any,
    Boolean,
    Integer,
    Number,
    Text,
    OneOf(Vec<&'a str>),
    List(&'a Value),
    Record(&'a Map<String, Value>),
    /// An object with free keys.
    Dictionary(&'a Value),
    /// A string, or the object that this schema describes.
    Selector(&'a Value),
}

pub struct Reading<'a> {
    pub shape: Shape<'a>,
    /// The schema that carries the shape's constraints, below any union with null.
    pub schema: &'a Value,
    pub nullable: bool,
}

static ANYTHING: Value = Value::Bool(true);

pub fn read(schema: &Value) -> Reading<'_> {
    let mut choices = Vec::new();
    collect_choices(schema, &mut choices);
    let nullable = choices.iter().any(|choice| types(choice).any(|name| name == "null"));
    choices.retain(|choice| choice["type"] != "null");
    let names: Option<Vec<_>> = choices.iter().map(|choice| constants(choice)).collect();
    let (shape, schema) = match (&choices[..], names) {
        ([_, ..], Some(names)) => (Shape::OneOf(names.concat()), schema),
        (&[only], _) => (simple_shape(only), only),
        (&[text, object], _) if text["type"] == "string" && object["type"] == "object" => {
            (Shape::Selector(object), schema)
        }
        _ => (Shape::Any, schema),
    };
    Reading { shape, schema, nullable }
}

pub fn is_required(record: &Value, name: &str) -> bool {
    record["required"].as_array().is_some_and(|names| names.iter().any(|required| required == name))
}

fn collect_choices<'a>(schema: &'a Value, choices: &mut Vec<&'a Value>) {
    match schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        Some(union) => union.iter().for_each(|choice| collect_choices(choice, choices)),
        None => choices.push(schema),
    }
}

fn types(schema: &Value) -> impl Iterator<Item = &str> {
    let names = &schema["type"];
    names.as_array().map_or(std::slice::from_ref(names), Vec::as_slice).iter().filter_map(Value::as_str)
}

fn constants(schema: &Value) -> Option<Vec<&str>> {
    match schema["enum"].as_array() {
        Some(values) => values.iter().filter(|value| !value.is_null()).map(Value::as_str).collect(),
        None => schema["const"].as_str().map(|name| vec![name]),
    }
}

fn simple_shape(schema: &Value) -> Shape<'_> {
    match types(schema).filter(|name| *name != "null").collect::<Vec<_>>()[..] {
        ["boolean"] => Shape::Boolean,
        ["integer"] => Shape::Integer,
        ["number"] => Shape::Number,
        ["string"] => Shape::Text,
        ["array"] => Shape::List(schema.get("items").unwrap_or(&ANYTHING)),
        ["object"] => match schema["properties"].as_object() {
            Some(properties) => Shape::Record(properties),
            None => Shape::Dictionary(schema.get("additionalProperties").unwrap_or(&ANYTHING)),
        },
        _ => Shape::Any,
    }
}
