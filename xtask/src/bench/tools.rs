//! Times every published tool and every command.
//!
//! The index is on disk. One server gets each tool twice, in the order in which it lists them.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::time::{Duration, Instant};

use anyhow::Result;
use hone_testkit::Server;
use serde_json::{Map, Value, json};

use super::contender::{GATED, renaming, search_text, serve, staging};
use super::plan::{self, Change, EditKind, user_of};
use super::{Bench, report};

type Outcome = Result<Duration, String>;

pub fn table(bench: &Bench<'_>) -> Result<String> {
    let mut table = String::from("| Tool or command | First | Again |\n|---|--:|--:|");
    let mut row = |name: &str, outcomes: [Outcome; 2]| {
        let [first, again] =
            outcomes.map(|it| it.map_or_else(|failure| failure, |time| report::time(time.as_secs_f64())));
        eprintln!("{name}: {first}, {again}");
        write!(table, "\n| `{name}` | {first} | {again} |")
    };
    let mut seen = BTreeSet::new();
    // No one configuration publishes every tool.
    let gated = [Server::AUTONOMOUS, &GATED].concat();
    for flags in [Server::AUTONOMOUS, &["--operational-mode", "approval-required"], &gated] {
        bench.fill_index()?;
        let (mut server, _) = serve(bench, flags);
        for tool in &server.tools.clone() {
            let name = tool["name"].as_str().unwrap_or_default();
            if seen.insert(name.to_owned()) {
                row(name, [call(bench, &mut server, tool)?, call(bench, &mut server, tool)?])?;
            }
        }
    }
    bench.fill_index()?;
    for (first, again) in commands(bench, "first").into_iter().zip(commands(bench, "again")) {
        let run = |command: &Vec<String>| {
            bench.command(&command.iter().map(String::as_str).collect::<Vec<_>>()).map_err(|_| "failed".to_owned())
        };
        row(&format!("hone {}", first[0]), [&first, &again].map(run))?;
    }
    Ok(table)
}

/// Brings the server to where the tool can be called, times the call, and puts everything back.
fn call(bench: &Bench<'_>, server: &mut Server, tool: &Value) -> Result<Outcome> {
    let (fixture, name) = (&bench.fixture, tool["name"].as_str().unwrap_or_default());
    let method = user_of(&bench.plan.first);
    let original = Change { path: method.body.path.clone(), text: plan::read(fixture, &method.body.path) };
    let edit = staging(fixture, &Change::new(&original.text, method, EditKind::Body, 0)?);
    let mut arguments = arguments_of(bench, tool, &edit);

    let is_about_transaction = name.starts_with("transaction-") && name != "transaction-start";
    if is_about_transaction || tool["annotations"]["destructiveHint"] == true {
        server.ok("transaction-start", json!({}));
    }
    match name {
        _ if is_about_transaction => drop(server.ok("stage-edit", edit)),
        "workspace-open" => drop(server.ok("workspace-close", json!({}))),
        "safe-delete" | "change-signature" => {
            server.ok("stage-edit", staging(fixture, &Change::new(&original.text, method, EditKind::Declaration, 0)?));
        }
        "stage-code-action" | "prepare-fix-all" => {
            let listed = server.call("list-code-actions", json!({ "document": method.body.path, "kinds": "All" }));
            let mut actions = listed["data"]["actions"]["items"].as_array().into_iter().flatten();
            let action = actions.find(|action| name == "stage-code-action" || action["fixAllScopes"].is_array());
            arguments["actionId"] = action.map_or(Value::Null, |action| action["actionId"].clone());
        }
        _ => {}
    }
    let start = Instant::now();
    let envelope = server.call(name, arguments);
    let time = start.elapsed();

    server.call("transaction-rollback", json!({}));
    match name {
        "transaction-commit" => original.write(fixture)?,
        "workspace-close" => drop(server.open_workspace(fixture)),
        _ => {}
    }
    // Nothing has crashed, so `get-error-details` looks its id up in vain.
    let failure = envelope["error"]["code"].as_str().filter(|code| *code != "ErrorDetailsUnavailable");
    Ok(failure.map_or(Ok(time), |code| Err(code.to_owned())))
}

/// What the tool needs in particular, and a plain value for whatever else its schema requires.
fn arguments_of(bench: &Bench<'_>, tool: &Value, edit: &Value) -> Value {
    let (plan, name) = (&bench.plan, tool["name"].as_str().unwrap_or_default());
    let method = user_of(&plan.first);
    let place_of = |symbols: &[hone_testkit::oracle::requests::Candidate]| {
        symbols.first().unwrap_or(&plan.first).place.to_string()
    };
    let text = plan::read(&bench.fixture, &method.statement.path);
    let range = json!({ "start": text.offset(method.statement.position()), "length": method.statement_length });
    let statement = json!({ "span": { "document": method.statement.path, "range": range } });
    let particular = match name {
        "search-symbols" => json!({ "query": search_text(&plan.first) }),
        "resolve-symbol" => json!({ "location": plan.first.place.to_string() }),
        "find-callers" | "find-overloads" | "find-overrides" => json!({ "symbol": place_of(&plan.methods) }),
        "find-implementations" => json!({ "symbol": place_of(&plan.interfaces) }),
        "find-callees" | "get-control-flow-graph" => json!({ "symbol": method.name.to_string() }),
        "rename-symbol" => renaming(&plan.renamed, "RenamedAtOnce"),
        "safe-delete" | "change-signature" => json!({ "symbol": "Added0", "allowUnverified": true }),
        "stage-edit" => edit.clone(),
        "transaction-history" => json!({ "direction": "Undo" }),
        "workspace-open" => json!({ "path": bench.fixture.solution() }),
        "list-code-actions" => json!({ "location": method.statement.to_string() }),
        "prepare-fix-all" => json!({ "scope": "Document" }),
        _ => json!({}),
    };
    let plain = json!({
        "symbol": plan.first.place.to_string(),
        "location": statement,
        "document": method.body.path,
        "project": method.project,
        "kinds": "All",
        "correlationId": "00000000-0000-0000-0000-000000000000",
        "parameters": [{ "name": "added", "type": "int", "argument": "0" }],
    });
    let required = tool["inputSchema"]["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let mut arguments: Map<_, _> = required.filter_map(|key| Some((key.to_owned(), plain.get(key)?.clone()))).collect();
    arguments.extend(particular.as_object().cloned().unwrap_or_default());
    arguments.into()
}

fn commands(bench: &Bench<'_>, run: &str) -> Vec<Vec<String>> {
    let plan = &bench.plan;
    let [symbol, method, interface, renamed] =
        [Some(&plan.first), plan.methods.first(), plan.interfaces.first(), Some(&plan.renamed)]
            .map(|symbol| symbol.unwrap_or(&plan.first).place.to_string());
    let (query, user) = (search_text(&plan.first), user_of(&plan.first));
    let new_plugin = format!("plugin-{run}");
    let commands: [&[&str]; 16] = [
        &["search", &query],
        &["def", &symbol],
        &["refs", &symbol],
        &["callers", &method],
        &["impls", &interface],
        &["outline", &user.body.path],
        &["source", &symbol],
        &["diagnostics"],
        &["rename", &renamed, "RenamedAtOnce", "--allow-unverified"],
        &["actions", &user.statement.to_string()],
        &["call", "get-solution-structure"],
        &["index"],
        &["doctor"],
        &["completions", "bash"],
        &["setup", "claude", "--print"],
        &["plugin", "new", &new_plugin, "--lang", "csharp"],
    ];
    commands.iter().map(|command| command.iter().map(|&word| word.to_owned()).collect()).collect()
}
