//! Commands that ask one question.

use std::io;

use hone_model::Error;
use serde_json::{Value, json};

use super::arguments::{Call, Listing, Query};
use super::exit::{Exit, Outcome};
use super::session::Session;
use super::terminal::{self, BOLD, FAINT, Meter, PLAIN, paint};
use super::{changes, mermaid, print};

/// The highest limit that tools take.
pub const UNLIMITED: u32 = i32::MAX as u32;
/// Matches come best first, so the tail of a search is of little use.
const SEARCH_LIMIT: u32 = 50;
const MOST_OUTLINE_NODES: u32 = 2000;

pub fn ask(session: &mut Session, query: &Query) -> Outcome {
    let selector = |typed: &String| session.paths.selector(typed);
    let listed = |mut arguments: Value, limit: &str, listing: &Listing| {
        arguments["scope"] = json!(listing.scope.as_ref().map(selector));
        arguments[limit] =
            listing.limit.or(arguments[limit].as_u64().map(|usual| usual as u32)).unwrap_or(UNLIMITED).into();
        arguments
    };
    let about = |symbol| json!({ "symbol": selector(symbol) });
    let filter = |values: &[String]| (!values.is_empty()).then(|| values.to_vec());
    let (tool, arguments) = match query {
        Query::Search { query, kind, listing } => {
            let arguments = json!({ "query": query, "kinds": filter(kind), "symbolsLimit": SEARCH_LIMIT });
            ("search-symbols", listed(arguments, "symbolsLimit", listing))
        }
        Query::Def { symbol } => {
            ("go-to-definition", json!({ "symbol": selector(symbol), "definitionsLimit": UNLIMITED }))
        }
        Query::Refs { symbol, listing } => ("find-references", listed(about(symbol), "referencesLimit", listing)),
        Query::Callers { symbol, listing } => {
            let arguments = json!({ "symbol": selector(symbol), "callSitesPerCallerLimit": UNLIMITED });
            ("find-callers", listed(arguments, "callersLimit", listing))
        }
        Query::Impls { symbol, listing } => {
            ("find-implementations", listed(about(symbol), "implementationsLimit", listing))
        }
        Query::Outline { file } => {
            ("get-document-outline", json!({ "document": selector(file), "nodesLimit": MOST_OUTLINE_NODES }))
        }
        Query::Source { symbol } => ("get-symbol-source", about(symbol)),
        Query::Diagnostics { severity, id, listing } => {
            let arguments = json!({ "severities": filter(severity), "ids": filter(id) });
            ("get-diagnostics", listed(arguments, "diagnosticsLimit", listing))
        }
    };
    session.open()?;
    let envelope = session.call(tool, arguments)?;
    let data = &envelope["data"];
    let is_empty = has_only_empty_lists(data);
    let is_negative =
        if matches!(query, Query::Diagnostics { .. }) { has_errors(&data["diagnostics"]) } else { is_empty };
    session.show(envelope, |data, paths| if is_empty { Vec::new() } else { print::essence(data, paths) })?;
    if is_empty && !session.wants_json {
        terminal::err(&[paint(FAINT, "None found.")]);
    }
    Ok(if is_negative { Exit::Negative } else { Exit::Done })
}

fn has_only_empty_lists(data: &Value) -> bool {
    let members = data.as_object().into_iter().flatten().map(|(_, member)| member);
    let mut totals = members.filter_map(|member| member.get("total").or(member.get("totalCount"))).peekable();
    totals.peek().is_some() && totals.all(|total| total == 0)
}

fn has_errors(diagnostics: &Value) -> bool {
    let mut rows = diagnostics["files"].as_object().into_iter().flatten().flat_map(|(_, rows)| print::elements(rows));
    rows.any(|row| print::text(row).split(' ').nth(1) == Some("Error"))
        || print::elements(&diagnostics["items"]).any(|item| item["severity"] == "Error")
}

pub fn fill_index(session: &mut Session) -> Outcome {
    let opened = session.open()?;
    session.host().fill_index(&Meter::default().task())?;
    session.show(opened, |data, _| {
        vec![format!("Indexed {} files in {} projects.", data["documentCount"], data["projectCount"])]
    })?;
    Ok(Exit::Done)
}

pub fn call(session: &mut Session, call: &Call) -> Outcome {
    let Some(name) = &call.tool else { return list_tools(session) };
    if call.commit {
        changes::check_mode(session)?;
    }
    let (tool, arguments) = (session.tool(name)?, arguments_of(call)?);
    if tool.is_mutation {
        changes::begin(session)?;
        return changes::stage(session, name, arguments, call.commit);
    }
    if call.commit {
        return Err(Error::invalid_request(format!("{name} stages nothing, so there is nothing to commit.")).into());
    }
    if tool.input_schema["properties"].get("workspace").is_some() {
        session.open()?;
    }
    let needs_snapshot = print::elements(&tool.input_schema["required"]).any(|name| name == "expectedSnapshot");
    let envelope =
        if needs_snapshot { session.call_at_snapshot(name, arguments) } else { session.call(name, arguments) };
    session.show(envelope?, print::result)?;
    Ok(Exit::Done)
}

pub fn draw(session: &mut Session, call: &Call) -> Outcome {
    let Some(name) = call.tool.as_deref().filter(|name| mermaid::TOOLS.contains(name)) else {
        return Err(Error::invalid_request(format!("--mermaid draws {}.", mermaid::TOOLS.join(" and "))).into());
    };
    let arguments = arguments_of(call)?;
    session.open()?;
    let envelope = session.call(name, arguments)?;
    session.show(envelope, |data, _| mermaid::draw(data))?;
    Ok(Exit::Done)
}

fn arguments_of(call: &Call) -> Outcome<Value> {
    let text = match call.arguments.as_deref() {
        Some("-") => io::read_to_string(io::stdin())?,
        given => given.unwrap_or("{}").to_owned(),
    };
    let members = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
        let advice = "If your shell drops the quotes, pass - and send the JSON to standard input.";
        Error::invalid_request(format!("The arguments are not a JSON object: {error}. {advice}"))
    });
    Ok(Value::Object(members?))
}

fn list_tools(session: &mut Session) -> Outcome {
    let tools = session.host().tools();
    let width = tools.iter().map(|tool| tool.name.len()).max().unwrap_or(0);
    let row = |name, description| format!("{}  {}", paint(BOLD, format!("{name:width$}")), paint(PLAIN, description));
    let described = tools
        .iter()
        .map(|tool| json!({ "name": tool.name, "description": tool.description, "inputSchema": tool.input_schema }));
    let envelope = json!({ "ok": true, "data": { "tools": described.collect::<Value>() } });
    session.show(envelope, |_, _| tools.iter().map(|tool| row(&tool.name, &tool.description)).collect())?;
    Ok(Exit::Done)
}
