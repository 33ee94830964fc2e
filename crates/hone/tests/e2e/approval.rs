//! How prompts travel over each protocol.

use hone_testkit::{Client, Fixture, Hone, Protocol, Server};
use serde_json::{Value, json};

fn staged(protocol: Protocol, can_elicit: bool) -> (Fixture, Server) {
    let fixture = Fixture::new("//- App/App.csproj\n//- App/A.cs\nclass A { }\n");
    let flags = ["--operational-mode", "transactional"];
    let mut server = Server::start_with(Hone::default(), &flags, Client { protocol, can_elicit });
    server.open_workspace(&fixture);
    server.ok("transaction-start", json!({}));
    rename(&mut server, "A", "B");
    (fixture, server)
}

fn rename(server: &mut Server, old: &str, new: &str) {
    server.ok("stage-edit", json!({ "edits": [{ "path": "App/A.cs", "oldText": old, "newText": new }] }));
}

#[test]
fn only_a_clear_yes_commits() {
    for protocol in [Protocol::Session, Protocol::Stateless] {
        let (fixture, mut server) = staged(protocol, true);
        for (answer, code) in [
            (json!({ "action": "decline" }), "TransactionCommitNotApproved"),
            (json!({ "action": "cancel", "content": { "choice": "commit-once" } }), "TransactionCommitNotApproved"),
            (json!({ "action": "accept", "content": { "choice": "do-not-commit" } }), "TransactionCommitNotApproved"),
            (json!({ "action": "accept", "content": { "choice": "yes" } }), "InvalidApprovalResponse"),
            (json!({ "action": "accept" }), "InvalidApprovalResponse"),
            (json!({ "action": "shrug" }), "ApprovalUnavailable"),
        ] {
            server.answer_with(move |_| answer.clone());
            server.fails("transaction-commit", json!({}), code);
            assert_eq!(fixture.read("App/A.cs"), "class A { }\n");
        }
        let prompt = server.prompts.last().unwrap();
        assert!(prompt["message"].as_str().unwrap().contains("App/A.cs"), "{prompt}");
        assert_eq!(prompt["requestedSchema"]["properties"]["choice"]["oneOf"][0]["const"], "commit-once");
        server.choose("commit-once");
        server.ok("transaction-commit", json!({}));
        assert_eq!(fixture.read("App/A.cs"), "class B { }\n");

        let (_fixture, mut server) = staged(protocol, false);
        server.fails("transaction-commit", json!({}), "ApprovalUnavailable");
        assert!(server.prompts.is_empty());
    }
}

#[test]
fn a_repeated_call_answers_its_own_question_once() {
    let (fixture, mut server) = staged(Protocol::Stateless, true);
    let ask = |server: &mut Server| {
        let mut call = json!({ "name": "transaction-commit", "arguments": { "expectedSnapshot": server.snapshot } });
        call["requestState"] = server.result("tools/call", call.clone())["requestState"].take();
        call["inputResponses"] = json!({ "approval": { "action": "accept", "content": { "choice": "commit-once" } } });
        call
    };
    let code = |server: &mut Server, call: &Value| {
        server.result("tools/call", call.clone())["structuredContent"]["error"]["code"].take()
    };

    let (overtaken, mut altered) = (ask(&mut server), ask(&mut server));
    rename(&mut server, "B", "C");
    assert_eq!(code(&mut server, &overtaken), "SnapshotMismatch");
    altered["arguments"]["expectedSnapshot"] = server.snapshot.clone();
    assert_eq!(code(&mut server, &altered), "InvalidApprovalResponse");
    assert_eq!(fixture.read("App/A.cs"), "class A { }\n");

    let approved = ask(&mut server);
    assert_eq!(code(&mut server, &approved), Value::Null);
    assert_eq!(code(&mut server, &approved), "InvalidApprovalResponse");
    assert_eq!(fixture.read("App/A.cs"), "class C { }\n");
}

#[test]
fn a_client_that_leaves_during_a_prompt_ends_the_server_with_nothing_written() {
    for protocol in [Protocol::Session, Protocol::Stateless] {
        let (fixture, mut server) = staged(protocol, true);
        let call = json!({ "name": "transaction-commit", "arguments": { "expectedSnapshot": server.snapshot } });
        server.send_request("tools/call", call);
        assert!(server.receive().to_string().contains("elicitation/create"));
        assert!(server.close().success());
        assert_eq!(fixture.read("App/A.cs"), "class A { }\n");
    }
}

#[test]
fn a_client_that_errs_or_stays_silent_keeps_its_transaction() {
    let (fixture, mut server) = staged(Protocol::Session, true);
    let ask = |server: &mut Server| {
        let call = json!({ "name": "transaction-commit", "arguments": { "expectedSnapshot": server.snapshot } });
        server.send_request("tools/call", call);
        server.receive()["id"].take()
    };
    let id = ask(&mut server);
    server.send_line(&json!({ "jsonrpc": "2.0", "id": id, "error": { "code": -32603, "message": "no" } }).to_string());
    assert_eq!(server.receive()["result"]["structuredContent"]["error"]["code"], "ApprovalUnavailable");

    ask(&mut server);
    assert_eq!(server.ok("workspace-status", json!({}))["state"], "TransactionActive");
    assert_eq!(fixture.read("App/A.cs"), "class A { }\n");
    server.ok("transaction-rollback", json!({}));
}
