//! Staging, history, preview and commit.

use std::fs;

use hone_model::reply::ReplyFormat;
use hone_model::{Change, Span, TextEdit};
use hone_plugin::{CodeActionKind, CodeActionOrigin, MutationCandidate, Provider};
use hone_testkit::{Fixture, Server};
use serde_json::{Value, json};

use crate::freshness::rewrite_unseen;
use crate::transaction_kit::*;

#[test]
fn revisions_are_staged_undone_and_committed() {
    let fixture = two_projects();
    let original = fixture.snapshot();
    let flags = [Server::AUTONOMOUS, &["--max-transaction-revisions", "2", "--reply-format", "full"]].concat();
    let mut server = Server::open(&fixture, &flags);
    let opened = server.snapshot.clone();
    server.fails("stage-edit", edit(ORDER, "1", "2"), "NoActiveTransaction");
    server.ok("transaction-start", json!({}));
    assert_eq!(
        (&server.snapshot["snapshotId"], &server.snapshot["transactionRevision"]),
        (&opened["snapshotId"], &json!(0))
    );
    assert_eq!(server.ok("transaction-commit", json!({}))["committed"], false);
    assert_eq!(server.ok("stage-edit", edit(ORDER, "1", "1")), json!({ "staged": false }));
    server.fails("transaction-history", json!({ "direction": "Undo" }), "TransactionHistoryUnavailable");

    let staged = server.ok("stage-edit", edit(ORDER, "1", "2"));
    assert_eq!(staged, json!({ "staged": true, "summary": "Edit Core/Order.cs", "transaction": { "revision": 1 } }));
    let first = server.snapshot.clone();
    server.ok("stage-edit", json!({ "summary": "Drop the report", "delete": [REPORT] }));
    let second = server.snapshot.clone();
    server.fails("stage-edit", edit(ORDER, "2", "3"), "RevisionCapacityReached");
    server.fails("transaction-commit", json!({ "expectedSnapshot": first }), "SnapshotMismatch");
    server.fails("find-references", json!({ "symbol": "Report" }), "SymbolNotFound");

    server.ok("transaction-history", json!({ "direction": "Undo" }));
    assert_eq!(server.snapshot, first);
    assert_eq!(column(&server.ok("transaction-preview", json!({}))["provenance"], "revision"), json!([1]));
    let listed = server.ok("transaction-history", json!({}));
    assert_eq!(column(&listed["provenance"], "summary"), json!(["Edit Core/Order.cs", "Drop the report"]));
    server.ok("transaction-history", json!({ "direction": "Redo" }));
    assert_eq!(server.snapshot, second);
    server.ok("transaction-history", json!({ "direction": "Undo" }));
    let mut reshape = create("Core/New/Line.cs", "class Line;\n");
    reshape["rename"] = json!([{ "path": ORDER, "newName": "Purchase.cs" }]);
    server.ok("stage-edit", reshape);
    server.fails("transaction-history", json!({ "direction": "Redo" }), "TransactionHistoryUnavailable");

    let preview = server
        .ok("transaction-preview", json!({ "includeDiff": true, "document": "Core/Purchase.cs", "contextLines": 0 }));
    assert_eq!(column(&preview["documents"], "changeKind"), json!(["Added", "Modified"]));
    assert_eq!(preview["documents"][1]["preview"], json!({ "addedLines": 0, "removedLines": 0, "changedLines": 1 }));
    assert_eq!(
        column(&preview["diff"]["hunks"], "lines"),
        json!([["-    public int Total => 1;", "+    public int Total => 2;"]])
    );
    assert_eq!(server.ok("transaction-preview", json!({ "includeDiff": true }))["diffs"].as_array().unwrap().len(), 2);
    assert_eq!(fixture.snapshot(), original);

    assert_eq!(server.ok("transaction-commit", json!({})), json!({ "committed": true, "transaction": null }));
    let committed = server.snapshot.clone();
    assert!(fixture.read("Core/Purchase.cs").contains("=> 2") && !fixture.path(ORDER).exists());
    assert_eq!(fixture.read_bytes("Core/Core.csproj"), original["Core/Core.csproj"]);
    server.ok("find-references", json!({ "symbol": "Line", "expectedSnapshot": committed }));
    begin(&mut server, edit("Core/New/Line.cs", "Line", "Row"));
    server.ok("transaction-rollback", json!({}));
    assert_eq!(server.snapshot, committed);
    fixture.build("Debug");
}

#[test]
fn edits_match_any_line_ends_and_change_only_their_own_bytes() {
    let utf16 = |text: &str| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let cases: [(Vec<u8>, Vec<u8>); 5] = [
        ("// 😀\r\n// a\r\n// b".into(), "// 😀\r\n// x\r\n// y".into()),
        ("\u{FEFF}// a\n// b\n".into(), "\u{FEFF}// x\n// y\n".into()),
        ("\r\n\n\r\n// a\r\n// b\n\r\n".into(), "\r\n\n\r\n// x\r\n// y\n\r\n".into()),
        (b"// \xE9\n// a\n// b\n".into(), b"// \xE9\n// x\n// y\n".into()),
        (utf16("// é\r\n// a\r\n// b\r\n"), utf16("// é\r\n// x\r\n// y\r\n")),
    ];
    let fixture = Fixture::new("//- App/App.csproj\n//- App/Echo.cs\n// aaa\n//- App/Empty.cs\n");
    let path = |index: usize| format!("App/Case{index}.cs");
    cases.iter().enumerate().for_each(|(index, (before, _))| fixture.write(&path(index), before));
    let mut server = Server::open(&fixture, Server::AUTONOMOUS);
    server.ok("transaction-start", json!({}));
    let twice =
        json!({ "edits": [edit("App/Echo.cs", "// a", "")["edits"][0], edit("App/Echo.cs", " aaa", "")["edits"][0]] });
    for (arguments, code) in [
        (edit("App/Echo.cs", "b", ""), "EditTextNotFound"),
        (edit("App/Echo.cs", "aa", ""), "EditTextAmbiguous"),
        (edit("App/Echo.cs", "", "x"), "EditTextAmbiguous"),
        (twice, "InvalidRequest"),
        (json!({}), "InvalidRequest"),
        (edit(&path(3), "// a", "// 😀"), "UnsupportedChange"),
    ] {
        server.fails("stage-edit", arguments, code);
    }
    server.ok("stage-edit", edit("App/Empty.cs", "", "class Filled;"));
    for index in 0..cases.len() {
        server.ok("stage-edit", edit(&path(index), "// a\n// b", "// x\r\n// y"));
    }
    server.ok("transaction-commit", json!({}));
    cases
        .iter()
        .enumerate()
        .for_each(|(index, (_, after))| assert_eq!(fixture.read_bytes(&path(index)), *after, "case {index}"));
    assert_eq!(fixture.read("App/Empty.cs"), "class Filled;");
}

#[test]
fn a_commit_that_cannot_be_whole_writes_nothing() {
    let fixture = two_projects();
    let mut server = Server::open(&fixture, Server::AUTONOMOUS);
    begin(&mut server, edit(ORDER, "Total", "Price"));
    server.ok("stage-edit", edit(REPORT, "Total", "Price"));
    let original = fixture.snapshot();
    let mut refused = |code: &str| {
        server.fails("transaction-commit", json!({}), code);
        assert_eq!((fixture.snapshot(), state(&mut server)), (original.clone(), json!("TransactionActive")));
    };

    let writable = fs::metadata(fixture.path(ORDER)).unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    fs::set_permissions(fixture.path(ORDER), read_only).unwrap();
    refused("CommitPreparationFailed");
    fs::set_permissions(fixture.path(ORDER), writable).unwrap();

    fixture.write(".vs/hone/locks/commit.lock", "");
    let lock = fs::File::open(fixture.path(".vs/hone/locks/commit.lock")).unwrap();
    lock.lock().unwrap();
    refused("WorkspaceBusy");
    drop(lock);

    server.ok("transaction-preview", json!({}));
    rewrite_unseen(&fixture, ORDER, "1", "7");
    let edited = fixture.snapshot();
    server.fails("transaction-commit", json!({}), "TransactionConflicted");
    assert_eq!(fixture.snapshot(), edited);
}

#[test]
fn a_long_preview_comes_in_pages_that_lose_nothing() {
    let fixture = two_projects();
    let mut server = Server::open(&fixture, Server::AUTONOMOUS);
    let text = |index: usize| format!("// {}\n", "é".repeat(if index == 7 { 20_000 } else { 10 }));
    let files: Vec<_> =
        (0..300).map(|index| json!({ "path": format!("Core/F{index:03}.cs"), "text": text(index) })).collect();
    begin(&mut server, json!({ "create": files }));
    let mut all = |include_diff: bool, list: &str| {
        let (mut items, mut offset, mut pages) = (Vec::new(), json!(0), 0);
        while !offset.is_null() {
            let mut reply =
                server.call("transaction-preview", json!({ "includeDiff": include_diff, "offset": offset }));
            assert!(reply.to_string().len() <= 16_000);
            items.append(reply["data"][list]["items"].as_array_mut().unwrap());
            (offset, pages) = (reply["data"][list]["offset"].take(), pages + 1);
        }
        assert!((2..10).contains(&pages), "{pages} pages");
        items
    };
    assert_eq!(all(false, "documents").len(), 300);
    let diff = all(true, "diff").iter().filter_map(Value::as_str).collect::<Vec<_>>().join("\n").replace("\n\\", "");
    let expected =
        (0..300).map(|index| format!("--- /dev/null\n+++ Core/F{index:03}.cs\n@@ -0,0 +1,1 @@\n+{}", text(index)));
    assert_eq!(diff + "\n", expected.collect::<String>());
}

#[test]
fn provenance_names_each_provider_once_and_follows_undo() {
    let fixture = two_projects();
    let host = Embedded::open(&fixture, |config| config.reply_format = ReplyFormat::Full);
    host.ok("transaction-start", json!({}));
    let provider =
        |name: &str| Provider { type_name: name.into(), assembly_name: "Fixes".into(), assembly_version: "1.0".into() };
    for (kind, fix_all_provider) in [(CodeActionKind::CodeFix, None), (CodeActionKind::FixAll, Some(provider("Batch")))]
    {
        let (path, origin) =
            (fixture.path(ORDER), CodeActionOrigin { kind, provider: provider("Fix"), fix_all_provider });
        host.propose(move |context| {
            let changes = vec![Change::Edit { path: path.clone(), edits: vec![TextEdit::new(Span::default(), " ")] }];
            Ok(MutationCandidate {
                code_action: Some(origin.clone()),
                ..MutationCandidate::new(context.solution(), changes, "Fix")
            })
        });
    }
    host.ok("stage-edit", edit(ORDER, "1", "2"));
    let preview = host.ok("transaction-preview", json!({}));
    assert_eq!(
        column(&preview["provenance"], "codeAction"),
        json!([{ "kind": "CodeFix", "providerId": "p1" }, { "kind": "FixAll", "providerId": "p1", "fixAllProviderId": "p2" }, null])
    );
    assert_eq!(preview["providers"], json!({ "p1": provider("Fix"), "p2": provider("Batch") }));
    let after = |direction: &str, times: usize| {
        (0..times).for_each(|_| drop(host.ok("transaction-history", json!({ "direction": direction }))));
        host.ok("transaction-preview", json!({}))
    };
    assert_eq!(after("Undo", 2)["providers"], json!({ "p1": provider("Fix") }));
    assert!(after("Undo", 1).get("providers").is_none());
    assert_eq!(after("Redo", 3), preview);
}
