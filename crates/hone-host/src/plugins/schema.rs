//! Completes the schemas that .NET derives from a plugin's types.

use hone_model::{
    DocumentSelector, LocationSelector, ProjectSelector, ScopeSelector, SymbolSelector, WorkspaceSelector,
};
use hone_plugin::Schema;
use serde_json::{Map, Value};

use crate::catalog::subschema;

pub(super) fn completed(schema: Value) -> Schema {
    Box::new(move || {
        let mut schema = schema.clone();
        complete(&mut schema);
        schema
    })
}

fn complete(schema: &mut Value) {
    let Some(members) = schema.as_object_mut() else { return };
    // These point into the type's own schema, which is not the root of what gets published. Anything is allowed there.
    members.shift_remove("$ref");
    for (keyword, member) in members.iter_mut() {
        match (keyword.as_str(), member) {
            ("properties", Value::Object(properties)) => properties.values_mut().for_each(complete),
            ("anyOf", Value::Array(choices)) => choices.iter_mut().for_each(complete),
            ("items" | "additionalProperties", member) => complete(member),
            _ => {}
        }
    }
    if let Some(selector) = members.shift_remove("selector") {
        members.extend(selector_schema(selector.as_str().unwrap_or_default()));
    }
}

fn selector_schema(name: &str) -> Map<String, Value> {
    let schema = match name {
        "WorkspaceSelector" => subschema::<WorkspaceSelector>(),
        "ProjectSelector" => subschema::<ProjectSelector>(),
        "DocumentSelector" => subschema::<DocumentSelector>(),
        "LocationSelector" => subschema::<LocationSelector>(),
        "SymbolSelector" => subschema::<SymbolSelector>(),
        "ScopeSelector" => subschema::<ScopeSelector>(),
        _ => Value::Null,
    };
    schema.as_object().cloned().unwrap_or_default()
}
