//! The tool reference, written from what the server publishes.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::Value;

use crate::Server;

const INTRODUCTION: &str = "\
# Tools

<!-- Written by `cargo xtask docs`. Change the tools, not this page. -->

Call a tool over MCP, or with `hone call TOOL JSON`. [Clients](clients.md#requests) explains selectors, paging and \
replies. Required arguments are in bold. Every tool that works on a solution also takes `workspace`, which is needed \
only when several are open, and every query accepts `expectedSnapshot`. *Core* tools are those of `--tools core`.
";

/// Flags, and what to say of the tools that they are the first to publish.
const CONDITIONS: [(&[&str], &str); 4] = [
    (&[], "Every mode."),
    (Server::AUTONOMOUS, "Not in `inspection-only`."),
    (&["--operational-mode", "approval-required"], "Only in `approval-required`."),
    (
        &["--operational-mode", "autonomous-trusted", "--commit-validation", "no-new-compiler-errors"],
        "Only with `--commit-validation no-new-compiler-errors`.",
    ),
];

/// The text of `docs/tools.md`.
pub fn tool_reference() -> String {
    let mut tools = BTreeMap::new();
    let mut core = Vec::new();
    for (flags, condition) in CONDITIONS {
        for tool in &Server::start(flags).tools {
            tools.entry(text(&tool["name"]).to_owned()).or_insert((tool.clone(), condition));
        }
        let core_tools = &Server::start(&[flags, &["--tools", "core"]].concat()).tools;
        core.extend(core_tools.iter().map(|tool| text(&tool["name"]).to_owned()));
    }
    let mut page = INTRODUCTION.to_owned();
    for (name, (tool, condition)) in &tools {
        let core = if core.contains(name) { " Core." } else { "" };
        writeln!(page, "\n## {name}\n\n{}\n\n*{condition}{core}*", text(&tool["description"])).unwrap();
        let rows = rows(&tool["inputSchema"], "");
        if !rows.is_empty() {
            write!(page, "\n| Argument | Type | Default | Notes |\n|---|---|---|---|\n{rows}").unwrap();
        }
    }
    page
}

fn rows(object: &Value, prefix: &str) -> String {
    let mut table = String::new();
    for (name, schema) in
        object["properties"].as_object().into_iter().flatten().filter(|(name, _)| *name != "workspace")
    {
        let is_required = object["required"].as_array().is_some_and(|names| names.contains(&name.as_str().into()));
        let bold = if is_required { "**" } else { "" };
        let default = schema.get("default").map_or_default(|default| format!("`{default}`"));
        let notes = text(&schema["description"]).replace('|', "\\|");
        writeln!(table, "| {bold}`{prefix}{name}`{bold} | {} | {default} | {notes} |", type_of(schema)).unwrap();
        if name != "expectedSnapshot" {
            table += &rows(schema, &format!("{prefix}{name}."));
            table += &rows(&schema["items"], &format!("{prefix}{name}[]."));
        }
    }
    table
}

fn type_of(schema: &Value) -> String {
    match (schema["enum"].as_array(), schema.get("items")) {
        (Some(names), _) => names.iter().map(|name| format!("`{}`", text(name))).collect::<Vec<_>>().join(", "),
        (_, Some(items)) => format!("list of {}", type_of(items)),
        _ => text(&schema["type"]).to_owned(),
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
