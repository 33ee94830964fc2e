//! An approval covers exactly what it was asked for, once.

use std::time::Duration;

use hone_host::OperationalMode;
use hone_testkit::Server;
use serde_json::{Value, json};

use crate::transaction_kit::*;

const APPROVE: &str = "approve-this-receipt";

fn receipt(review: &Value) -> Value {
    json!({ "receiptId": review["receiptId"] })
}

#[test]
fn a_receipt_is_bound_to_its_revision_and_used_once() {
    let fixture = two_projects();
    let original = fixture.snapshot();
    let mut server = Server::open(&fixture, &["--operational-mode", "approval-required", "--reply-format", "full"]);
    server.ok("transaction-start", json!({}));
    assert!(server.fails("transaction-review", json!({}), "NoActiveTransaction")["continuation"].is_null());
    server.ok("stage-edit", edit(ORDER, "1", "2"));
    let early = server.ok("transaction-review", json!({}));
    let rename = json!({ "summary": "Tidy\n\u{1b}[2Jup", "rename": [{ "path": REPORT, "newName": "Report.g.cs" }] });
    server.ok("stage-edit", rename);
    let review = server.ok("transaction-review", json!({}));
    let documents = &review["documents"];
    assert_eq!(column(documents, "path"), json!([REPORT, "App/Report.g.cs", ORDER]));
    assert_eq!(column(documents, "operation"), json!(["Delete", "Create", "Replace"]));
    assert_eq!(
        column(documents, "classification"),
        json!(["project-source", "generated-looking-source", "project-source"])
    );
    assert_eq!(documents[0]["originalHash"], documents[1]["intendedHash"]);
    assert_eq!(documents[2]["projects"], json!([{ "path": "Core/Core.csproj", "targetFramework": "net10.0" }]));
    assert_ne!(review["changeSetDigest"], early["changeSetDigest"]);

    server.fails("transaction-commit", json!({}), "InvalidRequest");
    server.fails("transaction-commit", json!({ "receiptId": "guess" }), "TransactionReceiptUnavailable");
    server.fails("transaction-commit", receipt(&early), "TransactionReceiptMismatch");
    assert!(server.prompts.is_empty());
    server.fails("transaction-commit", receipt(&review), "TransactionCommitNotApproved");
    server.choose("commit-for-session");
    server.fails("transaction-commit", receipt(&review), "InvalidApprovalResponse");
    assert_eq!(fixture.snapshot(), original);

    let prompt = server.prompts[0]["message"].as_str().unwrap();
    let digest = review["changeSetDigest"].as_str().unwrap();
    for part in
        ["modify Core/Order.cs (+1 -1)", "rename App/Report.cs to App/Report.g.cs", "stage-edit: Tidy  [2Jup", digest]
    {
        assert!(prompt.contains(part), "{part} in {prompt}");
    }
    server.choose(APPROVE);
    server.ok("transaction-commit", receipt(&review));
    assert!(fixture.read(ORDER).contains("=> 2"));
    begin(&mut server, edit(ORDER, "2", "3"));
    server.fails("transaction-commit", receipt(&review), "TransactionReceiptUnavailable");
}

#[test]
fn what_changes_during_the_prompt_is_not_approved() {
    let fixture = two_projects();
    let original = fixture.snapshot();
    for (mode, choice, code) in [
        (OperationalMode::Transactional, "commit-once", "SnapshotMismatch"),
        (OperationalMode::ApprovalRequired, APPROVE, "TransactionReceiptMismatch"),
    ] {
        let host = Embedded::open(&fixture, |config| config.mode = mode);
        let stage = |old, new| drop(host.ok("stage-edit", edit(ORDER, old, new)));
        let commit = |meanwhile: &(dyn Fn() + Sync)| {
            let needs_receipt = mode == OperationalMode::ApprovalRequired;
            let arguments = if needs_receipt { receipt(&host.ok("transaction-review", json!({}))) } else { json!({}) };
            host.commit_asking(arguments, choice, meanwhile)["error"]["code"].take()
        };
        host.ok("transaction-start", json!({}));
        stage("1", "2");
        let replace_the_revision = || {
            host.ok("transaction-history", json!({ "direction": "Undo" }));
            stage("1", "3");
        };
        assert_eq!(commit(&replace_the_revision), code);
        assert_eq!(commit(&|| stage("3", "4")), code);
        assert_eq!(commit(&|| fixture.replace(REPORT, "Sum", "Add")), "TransactionConflicted");
        fixture.replace(REPORT, "Add", "Sum");
        assert_eq!(fixture.snapshot(), original);
    }
}

#[test]
fn a_receipt_expires_and_its_digest_is_checked_again() {
    let fixture = two_projects();
    let staged = |lifetime| {
        let host = Embedded::open(&fixture, |config| {
            (config.mode, config.receipt_lifetime) = (OperationalMode::ApprovalRequired, lifetime)
        });
        host.ok("transaction-start", json!({}));
        host.ok("stage-edit", edit(ORDER, "1", "2"));
        let receipt = receipt(&host.ok("transaction-review", json!({})));
        move || host.commit_asking(receipt.clone(), APPROVE, || ())["error"]["code"].take()
    };
    assert_eq!(staged(Duration::ZERO)(), "TransactionReceiptUnavailable");
    #[cfg(unix)]
    {
        let commit = staged(Duration::from_secs(600));
        std::fs::set_permissions(fixture.path(ORDER), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        assert_eq!(commit(), "TransactionReceiptMismatch");
        assert_eq!(commit(), "TransactionReceiptUnavailable");
    }
    assert!(fixture.read(ORDER).contains("=> 1"));
}
