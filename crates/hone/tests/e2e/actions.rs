use std::thread;
use std::time::Duration;

use hone_testkit::{Fixture, Server};
use serde_json::{Value, json};

use crate::diagnostics_rules::{self as rules, NET10, TWO_FRAMEWORKS, project};

fn selecting(document: &str, text: &str) -> Value {
    json!({ "location": { "selection": { "document": document, "selectedText": text } } })
}

/// The arguments that stage the action of that title.
#[track_caller]
fn offered(server: &mut Server, place: Value, title: &str) -> Value {
    let actions = server.ok("list-code-actions", place)["actions"]["items"].take();
    let found = actions.as_array().into_iter().flatten().find(|action| action["title"] == title);
    json!({ "actionId": found.unwrap_or_else(|| panic!("no {title} in {actions:#}"))["actionId"] })
}

fn in_scope(action: &Value, scope: &str) -> Value {
    json!({ "actionId": action["actionId"], "scope": scope })
}

#[test]
fn fix_all_stages_what_was_prepared_and_says_where_it_came_from() {
    let class =
        |name: &str| format!("using System.Text;\npublic class {name} {{ public int[] Numbers = [13, 13]; }}\n");
    let fixture = Fixture::new(&format!(
        "{}//- Core/Core.csproj\n{}\n//- App/App.csproj\n{}\n//- Core/A.cs\n{}//- Core/B.cs\n{}//- App/C.cs\n",
        rules::FILES,
        project(TWO_FRAMEWORKS, ""),
        project(NET10, ""),
        class("A"),
        class("B"),
    ));
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    fixture.write("App/C.cs", utf16(&class("C")));
    // Fix All passes over a linked file outside the root, though its path begins as the root's does.
    let (root, mut beside) = (fixture.root(), tempfile::Builder::new());
    let beside = beside.prefix(root.file_name().unwrap()).tempdir_in(root.parent().unwrap()).unwrap();
    let linked = beside.path().join("Linked.cs");
    std::fs::write(&linked, class("Linked")).unwrap();
    fixture.write("App/App.csproj", project(NET10, &format!("<Compile Include=\"{}\" />", linked.display())));
    fixture.build("Debug");
    let mut server = Server::open(&fixture, &["--operational-mode", "approval-required", "--reply-format", "full"]);
    let fixes = json!({ "document": "Core/A.cs", "kinds": "CodeFixes", "diagnosticIds": ["OWN001"], "includeProvenance": true });
    let listed = server.ok("list-code-actions", fixes.clone());
    let first = &listed["actions"]["items"][0];
    assert_eq!((&listed["actions"]["totalCount"], &first["kind"]), (&json!(2), &json!("CodeFix")));
    assert_eq!(first["diagnostics"]["items"], json!([{ "id": "OWN001", "message": "13 is unlucky" }]));
    assert_eq!(first["fixAllScopes"], json!(["Document", "Project", "Solution"]));
    assert_eq!(listed["providers"][first["providerId"].as_str().unwrap()]["typeName"], "UseTwelve");

    let mut prepared = Value::Null;
    for (scope, files) in [("Document", 1), ("Project", 2), ("Solution", 3)] {
        prepared = server.ok("prepare-fix-all", in_scope(first, scope));
        let counts = (&prepared["affectedDocuments"]["totalCount"], &prepared["affectedDiagnosticCount"]);
        assert_eq!(counts, (&json!(files), &json!(files * 2)), "{scope}");
    }
    let too_many = json!({ "actionId": first["actionId"], "scope": "Solution", "maxChanges": 2 });
    server.fails("prepare-fix-all", too_many, "FixAllLimitExceeded");
    server.fails("prepare-fix-all", in_scope(&prepared, "Project"), "FixAllUnavailable");

    let (stage, stale) = (json!({ "actionId": prepared["actionId"] }), json!({ "actionId": first["actionId"] }));
    server.fails("stage-code-action", stage.clone(), "NoActiveTransaction");
    server.ok("transaction-start", json!({}));
    server.ok("stage-code-action", stage.clone());
    server.fails("stage-code-action", stage, "ActionExpired");
    server.fails("stage-code-action", stale, "SnapshotMismatch");
    let usings = offered(&mut server, json!({ "location": "App/C.cs:1" }), "Remove unnecessary usings");
    let prepared = server.ok("prepare-fix-all", in_scope(&usings, "Solution"));
    server.ok("stage-code-action", json!({ "actionId": prepared["actionId"] }));

    server.ok("transaction-history", json!({ "direction": "Undo" }));
    let review = server.ok("transaction-review", json!({}));
    let [step] = &review["provenance"].as_array().unwrap()[..] else { panic!("{review:#}") };
    let provider = |id: &str| &review["providers"][step["codeAction"][id].as_str().unwrap()];
    assert_eq!(step["codeAction"]["kind"], "FixAll");
    let own = json!({ "typeName": "UseTwelve", "assemblyName": "Rules", "assemblyVersion": "1.0.0.0" });
    assert_eq!(provider("providerId"), &own);
    assert_eq!(provider("fixAllProviderId")["typeName"], "Microsoft.CodeAnalysis.CodeFixes.BatchFixAllProvider");
    server.ok("transaction-history", json!({ "direction": "Redo" }));
    let review = server.ok("transaction-review", json!({}));
    server.choose("approve-this-receipt");
    server.ok("transaction-commit", json!({ "receiptId": review["receiptId"] }));
    let fixed = |name: &str| format!("public class {name} {{ public int[] Numbers = [12, 12]; }}\n");
    assert_eq!((fixture.read("Core/B.cs"), fixture.read_bytes("App/C.cs")), (fixed("B"), utf16(&fixed("C"))));
    fixture.build("Debug");
}

#[test]
fn an_action_that_misbehaves_or_would_do_harm_costs_no_more_than_itself() {
    let fixture = Fixture::new(&format!(
        "{}//- App/App.csproj\n{}
//- App/Odd.cs
class Throws;
class Hangs;
class Overreaches {{ public int Value() => 666; }}
//- App/Shared.cs
class Shared
{{
    int count = 1;
    public int Count => count;
#if WINDOWS
    public void Reset() => count = 0;
#endif
}}
",
        rules::FILES,
        project(TWO_FRAMEWORKS, "")
    ));
    fixture.build("Debug");
    let mut server = Server::open(&fixture, Server::AUTONOMOUS);
    for (text, code, cause) in [
        ("Throws", "CodeActionProviderWarning", "Unruly threw InvalidOperationException: on purpose"),
        ("Hangs", "CodeActionProviderWarning", "Unruly gave no answer"),
        ("Value", "CodeActionDiagnosticWarning", "NoThirteen threw InvalidOperationException: on purpose"),
    ] {
        let envelope = server.call("list-code-actions", selecting("App/Odd.cs", text));
        let mut warnings = envelope["warnings"].as_array().into_iter().flatten();
        assert!(warnings.any(|it| it["code"] == code && it["message"].to_string().contains(cause)), "{envelope:#}");
        assert!(envelope["data"]["actions"]["total"].as_u64() > Some(0), "{envelope:#}");
    }
    server.ok("transaction-start", json!({}));
    for (place, title, code) in [
        (selecting("App/Odd.cs", "Overreaches"), "Rename the assembly", "UnsupportedChange"),
        (selecting("App/Odd.cs", "Overreaches"), "Fail late", "ActionUnavailable"),
        (json!({ "location": "App/Shared.cs:3" }), "Add readonly modifier", "RefactoringConflict"),
    ] {
        let action = offered(&mut server, place, title);
        server.fails("stage-code-action", action, code);
    }
    let moving = offered(&mut server, selecting("App/Odd.cs", "Throws"), "Move type to Throws.cs");
    server.fails("prepare-fix-all", in_scope(&moving, "Document"), "FixAllUnavailable");
    server.ok("stage-code-action", moving);
    let outside = json!({ "document": "App/Odd.cs", "range": { "start": 9999, "length": 0 } });
    server.fails("list-code-actions", outside, "InvalidRange");
    server.fails("list-code-actions", json!({}), "InvalidRequest");
}

#[test]
fn an_action_expires_and_is_applied_from_the_command_line() {
    let fixture = Fixture::new("//- App/App.csproj\n//- App/A.cs\nclass A { StringBuilder? text; }\n");
    let mut server = Server::open(&fixture, &["--code-action-reference-lifetime", "00:00:01"]);
    let action = offered(&mut server, json!({ "location": "App/A.cs:1:11" }), "using System.Text;");
    thread::sleep(Duration::from_secs(1));
    server.fails("prepare-fix-all", in_scope(&action, "Document"), "ActionExpired");

    let run = |arguments: &[&str]| server.hone.run(fixture.root(), arguments).success();
    assert!(run(&["actions", "App/A.cs:1:11"]).contains("using System.Text;"));
    run(&["actions", "App/A.cs:1:11", "--apply", "using System.Text;", "--commit"]);
    assert_eq!(fixture.read("App/A.cs"), "using System.Text;\n\nclass A { StringBuilder? text; }\n");
}
