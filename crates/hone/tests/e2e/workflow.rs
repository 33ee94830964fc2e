//! The main job from end to end, and what a long-running server lives through on the way.

use std::thread;
use std::time::Duration;

use hone_testkit::{Client, Fixture, Hone, Server, processes};
use serde_json::{Value, json};

use crate::transaction_kit::{ORDER, REPORT, begin, edit, two_projects};

const SHOP_ORDER: &str = "src/Shop.Domain/Order.cs";

fn uses(server: &mut Server, symbol: &str) -> Value {
    server.ok("find-references", json!({ "symbol": symbol }))["references"]["total"].take()
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let waited = (0..2400).any(|_| {
        holds() || {
            thread::sleep(Duration::from_millis(50));
            false
        }
    });
    assert!(waited, "{what}");
}

#[test]
fn a_rename_is_previewed_undone_redone_committed_and_followed_by_another() {
    let fixture = crate::shop();
    let (original, mut server) = (fixture.snapshot(), Server::open(&fixture, Server::AUTONOMOUS));
    let rename = |symbol: &str, name: &str| json!({ "symbol": symbol, "newName": name });
    server.ok("transaction-start", json!({}));
    let stale = server.snapshot.clone();
    server.ok("rename-symbol", rename("Order.Total", "Subtotal"));
    let preview = server.ok("transaction-preview", json!({ "includeDiff": true })).to_string();
    assert!(preview.contains("Shop.App/Program.cs") && preview.contains("order.Subtotal - discount"), "{preview}");
    server.fails("transaction-commit", json!({ "expectedSnapshot": stale }), "SnapshotMismatch");

    server.ok("transaction-history", json!({ "direction": "Undo" }));
    server.fails("find-references", json!({ "symbol": "Order.Subtotal" }), "SymbolNotFound");
    let before = uses(&mut server, "Order.Total");
    server.ok("transaction-history", json!({ "direction": "Redo" }));

    // The transaction is the host's, so it outlives the compiler.
    let workers = processes::descendants(server.process_id());
    assert!(!workers.is_empty());
    workers.into_iter().for_each(processes::kill);
    assert_eq!(uses(&mut server, "Order.Subtotal"), before);
    assert!(uses(&mut server, "Order.Lines").as_u64() > Some(1));
    assert_eq!(fixture.snapshot(), original);

    server.ok("transaction-commit", json!({}));
    let program = fixture.read("src/Shop.App/Program.cs");
    assert!(program.contains("order.Subtotal") && program.contains("receipt.Total"), "{program}");
    fixture.build("Debug");

    server.ok("transaction-start", json!({}));
    server.ok("rename-symbol", rename("Order.Subtotal", "Total"));
    server.ok("transaction-commit", json!({}));
    assert_eq!(fixture.snapshot(), original);

    server.ok("transaction-start", json!({}));
    server.ok("rename-symbol", rename("Shop.Domain.Order", "Purchase"));
    server.ok("transaction-rollback", json!({}));
    assert_eq!(fixture.snapshot(), original);

    server.ok("transaction-start", json!({}));
    server.ok("rename-symbol", rename("Shop.Domain.Order", "Purchase"));
    fixture.replace(SHOP_ORDER, "before discounts", "without discounts");
    let edited = fixture.snapshot();
    server.fails("transaction-commit", json!({}), "TransactionConflicted");
    assert_eq!(fixture.snapshot(), edited);
}

#[test]
fn formatting_follows_the_editorconfig_and_keeps_the_encoding_and_line_ends() {
    let fixture = Fixture::new("//- App/App.csproj\n//- .editorconfig\n[*.cs]\nindent_size = 2\nend_of_line = lf\n");
    fixture.write("App/Code.cs", b"class Code\r\n{\r\nstring A=>\"caf\xE9\";\n        int  B;\r\n}");
    let mut server = Server::open(&fixture, Server::AUTONOMOUS);
    server.ok("transaction-start", json!({}));
    let format = |range: Value| json!({ "document": "App/Code.cs", "range": range });
    server.fails("format-document", format(json!({ "start": 0, "length": 999 })), "InvalidRequest");
    assert_eq!(server.ok("format-document", format(Value::Null))["staged"], true);
    assert_eq!(server.ok("format-document", format(Value::Null))["staged"], false);
    server.ok("transaction-commit", json!({}));
    assert_eq!(fixture.read_bytes("App/Code.cs"), b"class Code\r\n{\r\n  string A => \"caf\xE9\";\n  int B;\r\n}");
}

#[test]
fn idle_time_fills_the_index_and_a_killed_host_leaves_no_process() {
    let (fixture, hone) = (two_projects(), Hone::default().with_private_cache());
    let mut server = Server::start_with(hone.clone(), &[], Client::default());
    server.open_workspace(&fixture);
    let stored = || std::fs::read_dir(hone.cache_directory.join("index")).into_iter().flatten().flatten();
    let is_filled = |folder: &std::fs::DirEntry| {
        let is_whole = |file: std::fs::DirEntry| !file.file_name().to_string_lossy().starts_with('.');
        folder.path().to_string_lossy().ends_with("facts") && folder.path().read_dir().unwrap().flatten().any(is_whole)
    };
    eventually("both projects' facts are stored", || stored().filter(is_filled).count() == 2);

    let children = processes::descendants(server.process_id());
    assert!(!children.is_empty());
    server.kill();
    eventually("the worker is gone", || !children.iter().copied().any(processes::is_running));

    let mut server = Server::start_with(hone, &[], Client::default());
    server.open_workspace(&fixture);
    assert_eq!(uses(&mut server, "Order.Total"), 2);
    assert_eq!(processes::descendants(server.process_id()), [0; 0]);
}

#[test]
fn memory_levels_off_over_a_thousand_rounds() {
    let fixture = two_projects();
    // Each version of the file weighs enough for a leak of even one copy a round to show.
    let ballast = format!("// {}\n", "x".repeat(200_000));
    let (order, mut server) = (fixture.read(ORDER), Server::open(&fixture, Server::AUTONOMOUS));
    let mut peaks = [0; 2];
    for round in 0..1000 {
        let change = if round % 2 == 0 { format!("=> {round};") } else { format!("=> 1; int extra{round};") };
        fixture.write(ORDER, order.replace("=> 1;", &change) + &ballast);
        assert_eq!(uses(&mut server, "Order.Total"), 2);
        begin(&mut server, edit(REPORT, "order.Total", &format!("order.Total + order.Total + {round}")));
        assert_eq!(uses(&mut server, "Order.Total"), 3);
        server.ok("transaction-rollback", json!({}));
        if round % 20 == 0 {
            peaks[round / 500] = processes::resident_bytes(server.process_id()).max(peaks[round / 500]);
        }
    }
    assert!(peaks[1] < peaks[0] + (90 << 20), "{peaks:?}");
}
