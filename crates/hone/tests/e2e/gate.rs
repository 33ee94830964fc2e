//! `--commit-validation no-new-compiler-errors`.

use hone_testkit::Server;
use serde_json::json;

use crate::transaction_kit::*;

const GATE: [&str; 2] = ["--commit-validation", "no-new-compiler-errors"];
const BROKEN: &str = "Core/Broken.cs";

#[test]
fn only_errors_that_the_change_adds_stop_a_commit() {
    let fixture = two_projects();
    fixture.write(BROKEN, "class Broken\n{\n    int Old => missing;\n}\n");
    let original = fixture.snapshot();
    let mut server = Server::open(&fixture, &[Server::AUTONOMOUS, &GATE].concat());
    server.ok("transaction-start", json!({}));
    assert_eq!(server.ok("transaction-validate", json!({}))["succeeded"], true);
    for (change, projects, introduced) in [
        (edit(BROKEN, "class", "\n\nclass"), 2, json!([])),
        (json!({ "rename": [{ "path": BROKEN, "newName": "Moved.cs" }] }), 2, json!([])),
        (edit(REPORT, "int Sum", "int unused; int Sum"), 1, json!([])),
        (edit(BROKEN, "{\n", "{\n    int New => missing;\n"), 2, json!(["Core/Broken.cs:3:16"])),
        (edit(ORDER, "Total", "Price"), 2, json!(["App/Report.cs:3:35"])),
    ] {
        server.ok("stage-edit", change);
        let result = server.ok("transaction-validate", json!({}));
        assert_eq!(column(&result["introducedDiagnostics"], "location"), introduced, "{result}");
        assert_eq!(result["projects"].as_array().unwrap().len(), projects);
        assert_eq!(result["succeeded"], introduced == json!([]));
        if result["succeeded"] == false {
            let refusal = server.fails("transaction-commit", json!({}), "NewCompilerErrors");
            assert_eq!(refusal["diagnostics"], result["introducedDiagnostics"]);
        }
        server.ok("transaction-history", json!({ "direction": "Undo" }));
    }
    assert_eq!(fixture.snapshot(), original);
    server.ok("transaction-history", json!({ "direction": "Redo" }));
    server.ok("stage-edit", edit(REPORT, "Total", "Price"));
    server.ok("transaction-commit", json!({}));
}

#[test]
fn an_old_error_may_move_or_be_reworded_but_not_be_copied() {
    const LINE: &str = "    int Old(Order order) => order.Missing;\n";
    let fixture = two_projects();
    fixture.write(BROKEN, format!("class Broken : IDisposable\n{{\n{LINE}    int Few(Order order) => Take();\n    int Take(int first) => first;\n    int Text => name;\n    string name = \"\"; bool flag = true;\n}}\n"));
    let mut server = Server::open(&fixture, &[Server::AUTONOMOUS, &GATE].concat());
    let rename = |symbol: &str, name: &str| ("rename-symbol", json!({ "symbol": symbol, "newName": name }));
    let replace = |old: &str, new: &str| ("stage-edit", edit(BROKEN, old, new));
    let elsewhere = ("stage-edit", create("Core/Other.cs", &format!("class Other\n{{\n{LINE}}}\n")));
    let copy = replace("    int Few", "    int New(Sale sale) => sale.Missing;\n    int Few");
    for (steps, introduced) in [
        (vec![rename("T:Order", "Sale")], json!([])),
        (vec![rename("T:Broken", "Faulty")], json!([])),
        (vec![replace("(int first)", "(int first, int second)")], json!([])),
        (vec![replace(LINE, ""), elsewhere.clone()], json!([])),
        (vec![replace(LINE, ""), elsewhere.clone(), rename("T:Order", "Sale")], json!([])),
        (vec![elsewhere], json!(["Core/Other.cs:3:35"])),
        (vec![rename("T:Order", "Sale"), copy], json!(["Core/Broken.cs:4:32"])),
        (vec![replace("Missing", "Absent")], json!(["Core/Broken.cs:3:35"])),
        (vec![replace("=> name", "=> flag")], json!(["Core/Broken.cs:6:17"])),
    ] {
        server.ok("transaction-start", json!({}));
        steps.iter().for_each(|(tool, arguments)| drop(server.ok(tool, arguments.clone())));
        let result = server.ok("transaction-validate", json!({}));
        assert_eq!(column(&result["introducedDiagnostics"], "location"), introduced, "{steps:?}: {result}");
        assert_eq!(result["baselineErrorCount"], 4);
        server.ok("transaction-rollback", json!({}));
    }
}

#[test]
fn review_enforces_the_gate_and_a_dependant_that_did_not_load_fails_it() {
    let fixture = two_projects();
    let mut server = Server::open(&fixture, &[&["--operational-mode", "approval-required"][..], &GATE].concat());
    begin(&mut server, edit(ORDER, "1", "missing"));
    server.fails("transaction-review", json!({}), "NewCompilerErrors");
    let held = "0; async Task Hold() { Span<int> span = [1]; await Task.Yield(); span[0]++; }";
    server.ok("stage-edit", edit(ORDER, "missing;", held));
    assert_eq!(server.fails("transaction-review", json!({}), "NewCompilerErrors")["diagnostics"][0]["id"], "CS4007");
    server.ok("stage-edit", edit(ORDER, "span[0]++;", ""));
    assert_eq!(server.ok("transaction-review", json!({}))["validations"][2]["name"], "no-new-compiler-errors");
    server.ok("transaction-rollback", json!({}));

    fixture.replace("App/App.csproj", "</Project>", "");
    begin(&mut server, edit(ORDER, "Total", "Price"));
    assert_eq!(server.ok("transaction-validate", json!({}))["incompleteReasons"], json!(["WorkspaceLoadError"]));
    let refusal = server.fails("transaction-review", json!({}), "CompilerValidationIncomplete");
    assert!(refusal["warnings"][0]["message"].as_str().unwrap().contains("App"), "{refusal}");
}
