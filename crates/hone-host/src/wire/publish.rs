//! The input schema that a client is shown.

use hone_model::reply::ReplyFormat;
use serde_json::{Map, Value, json};

use super::shape::{Reading, Shape, is_required, read};

/// The string form of each selector that needs a hint, by a member that only its object form has.
const SELECTOR_HINTS: [(&str, &str); 3] = [
    ("documentationCommentId", "Type.Member or file:line:col"),
    ("span", "file:line:col[-line:col]"),
    ("projects", "project or file"),
];

/// The compact form is flat and as short as it can be: a model pays for each byte of each tool, and several clients
/// drop unions and references. It advertises less than [`super::normalize`] accepts.
pub fn publish(full_schema: &Value, format: ReplyFormat) -> Value {
    let mut published = match format {
        ReplyFormat::Compact => flat(full_schema),
        ReplyFormat::Full => full_schema.clone(),
    };
    if let Some(root) = published.as_object_mut() {
        root.retain(|key, _| !matches!(key.as_str(), "$schema" | "title" | "description"));
        root.entry("properties").or_insert_with(|| Map::new().into());
    }
    published
}

fn flat(full: &Value) -> Value {
    let Reading { shape, schema, .. } = read(full);
    let mut flat = match shape {
        Shape::Any => json!({}),
        Shape::Boolean => json!({ "type": "boolean" }),
        Shape::Integer => json!({ "type": "integer" }),
        Shape::Number => json!({ "type": "number" }),
        Shape::Text => json!({ "type": "string" }),
        Shape::OneOf(names) => json!({ "type": "string", "enum": names }),
        Shape::List(item) => json!({ "type": "array", "items": flat(item) }),
        Shape::Dictionary(_) => json!({ "type": "object" }),
        Shape::Record(properties) => flat_record(properties, schema),
        Shape::Selector(object) => {
            match SELECTOR_HINTS.iter().find(|(member, _)| object["properties"].get(member).is_some()) {
                Some((_, hint)) => json!({ "type": "string", "description": hint }),
                None => json!({ "type": "string" }),
            }
        }
    };
    if let Some(description) = full["description"].as_str() {
        flat["description"] = description.replace('\n', " ").into();
    }
    // A flag that is off, or a count that starts at zero, goes without saying.
    match &full["default"] {
        default @ (Value::Bool(true) | Value::String(_) | Value::Number(_)) if default != 0 && default != "" => {
            flat["default"] = default.clone();
        }
        _ => {}
    }
    flat
}

fn flat_record(properties: &Map<String, Value>, schema: &Value) -> Value {
    let mut shown = Map::new();
    for (name, property) in properties {
        let required = is_required(schema, name);
        if required && read(property).nullable {
            // With no type, null is allowed and no union is needed.
            shown.insert(name.clone(), json!({}));
        } else if required || name != "expectedSnapshot" {
            shown.insert(name.clone(), flat(property));
        }
    }
    let mut record = json!({ "type": "object", "properties": shown });
    if schema["required"].as_array().is_some_and(|names| !names.is_empty()) {
        record["required"] = schema["required"].clone();
    }
    record
}
