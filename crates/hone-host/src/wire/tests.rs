use hone_model::reply::ReplyFormat;
use hone_model::{ErrorCode, ScopeSelector, Snapshot, SymbolSelector, WorkspaceSelector};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{normalize, publish};

const ID: &str = "0f8fad5b-d9cb-469f-a165-70867728950e";

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Request {
    workspace: Option<WorkspaceSelector>,
    expected_snapshot: Option<Snapshot>,
    symbol: SymbolSelector,
    scope: Option<ScopeSelector>,
    new_name: Option<String>,
    /// How many to list.
    limit: Option<u32>,
    #[serde(default)]
    include_context: bool,
    directions: Option<Vec<Direction>>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
enum Direction {
    /// One step back.
    Undo,
    Redo,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Mutation {
    expected_snapshot: Snapshot,
}

#[derive(JsonSchema)]
struct Empty {}

fn schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

fn snapshot(revision: Value) -> Value {
    json!({ "workspaceId": ID, "workspaceEpoch": 1, "snapshotId": ID, "transactionRevision": revision })
}

#[test]
fn loose_arguments_become_exact() {
    let selection = json!({ "document": "A.cs", "selectedText": "x", "contextBefore": " " });
    let cases = [
        (json!({ "SYMBOL": "A", "newname": "5" }), json!({ "symbol": "A", "newName": "5" })),
        (json!({ "symbol": "12", "limit": "12" }), json!({ "symbol": "12", "limit": 12 })),
        (json!({ "symbol": "A", "limit": 3.0 }), json!({ "symbol": "A", "limit": 3 })),
        (json!({ "symbol": "A", "includeContext": "true" }), json!({ "symbol": "A", "includeContext": true })),
        (json!({ "symbol": "A", "directions": "[\"undo\"]" }), json!({ "symbol": "A", "directions": ["Undo"] })),
        (json!({ "symbol": "A", "includeContext": null, "limit": "null", "workspace": " " }), json!({ "symbol": "A" })),
        (json!({ "symbol": "A", "workspace": { "workspaceId": "", "alias": null } }), json!({ "symbol": "A" })),
        (json!({ "symbol": "A", "newName": "" }), json!({ "symbol": "A", "newName": "" })),
        (
            json!({ "symbol": r#"{"DocumentationCommentId":"T:A","location":null}"#, "scope": { "kind": "solution" } }),
            json!({ "symbol": { "documentationCommentId": "T:A" }, "scope": { "kind": "Solution" } }),
        ),
        (
            json!({ "symbol": { "location": { "selection": selection } } }),
            json!({ "symbol": { "location": { "selection": selection } } }),
        ),
        (
            json!({ "symbol": "A", "expectedSnapshot": snapshot(Value::Null).to_string() }),
            json!({ "symbol": "A", "expectedSnapshot": snapshot(Value::Null) }),
        ),
        (
            json!({ "symbol": "A", "expectedSnapshot": snapshot("2".into()) }),
            json!({ "symbol": "A", "expectedSnapshot": snapshot(2.into()) }),
        ),
    ];
    for (given, expected) in cases {
        let normal = normalize(given, &schema::<Request>()).unwrap();
        assert_eq!(normal, expected);
        serde_json::from_value::<Request>(normal).unwrap();
    }
    assert_eq!(normalize(Value::Null, &schema::<Empty>()).unwrap(), json!({}));
}

#[test]
fn refusals_name_the_path() {
    let partial = json!({ "workspaceId": ID, "workspaceEpoch": 1, "snapshotId": ID });
    let cases = [
        (json!([]), "The arguments must be an object, not []."),
        (json!({}), "'symbol' is required."),
        (json!({ "symbol": "A", "Symbol": "B" }), "'symbol' is given twice."),
        (json!({ "symbol": "A", "limt": 1 }), "'limt' is not a known property. Nearest: limit"),
        (
            json!({ "symbol": { "zzz": 1 } }),
            "'symbol.zzz' is not a known property. Known: location, documentationCommentId, project",
        ),
        (json!({ "symbol": 5 }), "'symbol' must be a string or an object, not 5."),
        (json!({ "symbol": "A", "limit": -1 }), "'limit' must be an integer from 0 to 4294967295, not -1."),
        (json!({ "symbol": "A", "directions": [0] }), "'directions[0]' must be one of Redo, Undo, not 0."),
        (json!({ "symbol": "A", "includeContext": "yes" }), "'includeContext' must be true or false, not \"yes\"."),
        (json!({ "symbol": "A", "expectedSnapshot": partial }), "'expectedSnapshot.transactionRevision' is required."),
        (
            json!({ "symbol": "A", "workspace": { "workspaceId": "x" } }),
            "'workspace.workspaceId' must be a UUID from an earlier reply, not \"x\".",
        ),
    ];
    for (given, message) in cases {
        let error = normalize(given, &schema::<Request>()).unwrap_err();
        assert_eq!((error.code, error.message.as_str()), (ErrorCode::InvalidRequest, message));
    }
    assert!(normalize(json!({ "a": 1 }), &schema::<Empty>()).is_err());
}

#[test]
fn compact_schemas_are_flat() {
    let request = json!({
        "type": "object",
        "properties": {
            "workspace": { "type": "string" },
            "symbol": { "type": "string", "description": "Type.Member or file:line:col" },
            "scope": { "type": "string", "description": "project or file" },
            "newName": { "type": "string" },
            "limit": { "type": "integer", "description": "How many to list." },
            "includeContext": { "type": "boolean" },
            "directions": { "type": "array", "items": { "type": "string", "enum": ["Redo", "Undo"] } },
        },
        "required": ["symbol"],
    });
    assert_eq!(publish(&schema::<Request>(), ReplyFormat::Compact), request);
    let mutation = publish(&schema::<Mutation>(), ReplyFormat::Compact);
    assert_eq!(mutation["properties"]["expectedSnapshot"]["properties"]["transactionRevision"], json!({}));
    assert_eq!(publish(&schema::<Empty>(), ReplyFormat::Compact), json!({ "type": "object", "properties": {} }));
}
