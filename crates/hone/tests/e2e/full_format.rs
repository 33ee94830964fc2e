//! `--reply-format full` is a contract: each tool's reply has these fields, and satisfies its published schema.
//!
//! A shape lists fields. `name { … }` is an object, null, or an array of objects; `name < … >` is a bounded list;
//! `name?` may be left out; `$Name` stands for a shared shape. A reply may have more fields.

use std::collections::BTreeSet;

use hone_testkit::Server;
use serde_json::{Value, json};

use crate::shop;

/// Each uses only those after it.
const SHARED: [(&str, &str); 15] = [
    ("$Graph", "id kind displayName symbol { $Sym }"),
    ("$Use", "location { $Loc } containingSymbol { $Sym } isDefinition isWrite context"),
    ("$Derived", "type { $Sym } depth derivedTypes"),
    ("$Param", "name type { $Type } refKind isOptional hasExplicitDefaultValue defaultValue"),
    ("$Type", "displayName kind nullableAnnotation documentationCommentId"),
    ("$Diag", "id severity message location { $Loc }"),
    ("$Sym", "displayName kind documentationCommentId location { $Loc }"),
    ("$Loc", "document { $Doc } span { start length } line column snapshot { $Snapshot } selector"),
    ("$Doc", "documentId path projectId"),
    ("$Snapshot", "workspaceId workspaceEpoch snapshotId transactionRevision"),
    ("$Opened", "workspace { $Identity } projectCount documentCount loadDiagnostics"),
    ("$Identity", "workspaceId alias workspaceEpoch loadedPath workspaceRoot"),
    ("$Tx", "revision revisionCount maxRevisions remainingRevisions canMutate canUndo canRedo canCommit canRollback"),
    ("$Staged", "staged summary transaction { revision }"),
    ("$Lines", "addedLines removedLines changedLines"),
];

/// Tool, arguments and the shape of `data`, a blank line between cases. They run in order, on one server.
const CASES: &str = include_str!("full_format.txt");

const EXTRA_SOURCE: &str = "\
namespace Shop.Domain;

[Obsolete(\"Old\")]
public abstract class Base { public virtual void Run() { } }

#pragma warning disable CS0618
public class Extra : Base
{
    private void   Unused() { }
    public override void Run() { var stream = new MemoryStream(); string text = null; Task.Delay(1).Wait(); }
    public async Task Twin() { var stream = new MemoryStream(); string text = null; Task.Delay(1).Wait(); }
    public Ping? Ping;
}

public class Ping { public Extra? Extra; }
";

#[test]
fn every_tool_keeps_its_fields_and_its_schema() {
    let fixture = shop();
    fixture.write("src/Shop.Domain/Extra.cs", EXTRA_SOURCE);
    let (mut problems, mut uncovered) = (Vec::new(), BTreeSet::new());
    let mut servers = ["autonomous-trusted", "approval-required"].map(|mode| {
        let format = ["--reply-format", "full", "--tool-output-schema-mode", "Full"];
        let gate = ["--operational-mode", mode, "--commit-validation", "no-new-compiler-errors"];
        let server = Server::start(&[format, gate].concat());
        uncovered.extend(server.tools.iter().map(|tool| tool["name"].as_str().unwrap().to_owned()));
        server
    });
    // Only a fault gives it something to show.
    uncovered.remove("get-error-details");
    let (mut server, mut action) = (0, Value::Null);
    for case in CASES.split("\n\n") {
        if case == "approval-required" {
            server = 1;
            continue;
        }
        let (call, shape) = case.split_once('\n').unwrap();
        let (tool, arguments) = call.split_once(' ').unwrap();
        let server = &mut servers[server];
        let Some(schema) = server.tools.iter().find(|published| published["name"] == tool).cloned() else {
            problems.push(format!("{tool} is not published"));
            continue;
        };
        uncovered.remove(tool);
        let arguments = arguments.replace("$Solution", &json!(fixture.solution()).to_string());
        let arguments: Value = serde_json::from_str(&arguments.replace("$Action", &action.to_string())).unwrap();
        let mut envelope = server.call(tool, arguments.clone());
        while envelope["error"]["code"] == "WorkspaceLoading" {
            envelope = server.call(tool, arguments.clone());
        }
        let data = &envelope["data"];
        action = data.pointer("/actions/items/0/actionId").or(data.get("actionId")).unwrap_or(&action).clone();
        if envelope["ok"] == true {
            check_fields(tool, &[data], &mut expand(shape).split_whitespace().peekable(), &mut problems);
        } else {
            problems.push(format!("{tool}: {}", envelope["error"]));
        }
        let refusal = server.call(tool, json!({ "unknown": 1 }));
        problems.extend(violations(&schema["outputSchema"], [envelope, refusal]).map(|why| format!("{tool}: {why}")));
    }
    problems.extend(uncovered.iter().map(|tool| format!("{tool} has no case")));
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

fn expand(shape: &str) -> String {
    let whole = SHARED.iter().fold(shape.to_owned(), |shape, (name, fields)| shape.replace(name, fields));
    whole.replace('<', "{ hasMore totalCount? items {").replace('>', "} }")
}

type Words<'a> = std::iter::Peekable<std::str::SplitWhitespace<'a>>;

fn check_fields(path: &str, objects: &[&Value], words: &mut Words, problems: &mut Vec<String>) {
    while let Some(word) = words.next().filter(|word| *word != "}") {
        let name = word.trim_end_matches('?');
        if name == word && objects.iter().any(|object| object.get(name).is_none()) {
            problems.push(format!("{path}.{name} is missing"));
        }
        if words.next_if_eq(&"{").is_some() {
            let members = objects.iter().map(|object| &object[name]).filter(|member| !member.is_null());
            let inner =
                members.flat_map(|member| member.as_array().map_or(std::slice::from_ref(member), Vec::as_slice));
            check_fields(&format!("{path}.{name}"), &inner.collect::<Vec<_>>(), words, problems);
        }
    }
}

fn violations(schema: &Value, envelopes: [Value; 2]) -> impl Iterator<Item = String> {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("urn:hone:reply", schema.clone()).unwrap();
    let index = compiler.compile("urn:hone:reply", &mut schemas).unwrap();
    envelopes
        .into_iter()
        .filter_map(move |envelope| schemas.validate(&envelope, index).err().map(|why| format!("{why:#}")))
}
