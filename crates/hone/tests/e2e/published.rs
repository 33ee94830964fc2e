//! `tools/list` against the limits of real clients, and against the reference page.

use hone_testkit::{Server, tool_reference};
use serde_json::{Value, json};

/// The flags that publish the most tools.
const LARGEST: &[&str] = &["--operational-mode", "approval-required", "--commit-validation", "no-new-compiler-errors"];

#[test]
fn tools_fit_every_client() {
    for (set, most_bytes, most_tools) in [("all", 40_000, 128), ("core", 18_000, 40)] {
        let tools = &Server::start(&[LARGEST, &["--tools", set]].concat()).tools;
        let bytes = json!(tools).to_string().len();
        assert!(bytes <= most_bytes && tools.len() <= most_tools, "{set}: {} tools in {bytes} bytes", tools.len());
        for tool in tools {
            let (name, description) = (tool["name"].as_str().unwrap(), tool["description"].as_str().unwrap());
            // VS Code allows 64 characters, of which its prefix takes up to 18.
            assert!(name.len() <= 46 && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-'), "{name}");
            assert!((20..2000).contains(&description.len()), "{name}");
            assert!(tool["annotations"]["readOnlyHint"].is_boolean() && tool["outputSchema"].is_null(), "{name}");
            assert!(tool["inputSchema"].to_string().len() < 4000 && tool["inputSchema"]["type"] == "object", "{name}");
            check_flat(name, &tool["inputSchema"]);
        }
    }
}

fn check_flat(path: &str, schema: &Value) {
    let plain = ["type", "description", "default", "enum", "items", "properties", "required"];
    assert!(schema.as_object().unwrap().keys().all(|key| plain.contains(&key.as_str())), "{path}: {schema}");
    assert!(schema["type"].is_string() || path.ends_with(".transactionRevision"), "{path} needs one type");
    assert_eq!(schema["type"] == "array", schema["items"].is_object(), "{path}");
    schema.get("items").inspect(|items| check_flat(path, items));
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        check_flat(&format!("{path}.{name}"), property);
    }
}

#[test]
fn the_reference_page_is_current() {
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/tools.md")).unwrap();
    assert!(page == tool_reference(), "docs/tools.md is out of date: run `cargo xtask docs`");
}
