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
fn review_enforces_the_gate_and_a_dependant_that_did_not_load_fails_it() {
    let fixture = two_projects();
    let mut server = Server::open(&fixture, &[&["--operational-mode", "approval-required"][..], &GATE].concat());
    begin(&mut server, edit(ORDER, "1", "missing"));
    server.fails("transaction-review", json!({}), "NewCompilerErrors");
    server.ok("stage-edit", edit(ORDER, "missing", "2"));
    assert_eq!(server.ok("transaction-review", json!({}))["validations"][2]["name"], "no-new-compiler-errors");
    server.ok("transaction-rollback", json!({}));

    fixture.replace("App/App.csproj", "</Project>", "");
    begin(&mut server, edit(ORDER, "Total", "Price"));
    assert_eq!(server.ok("transaction-validate", json!({}))["incompleteReasons"], json!(["WorkspaceLoadError"]));
    let refusal = server.fails("transaction-review", json!({}), "CompilerValidationIncomplete");
    assert!(refusal["warnings"][0]["message"].as_str().unwrap().contains("App"), "{refusal}");
}
