//! What the next process does about a commit that was killed.

use std::fs;
use std::path::PathBuf;

use hone_testkit::{Client, Fixture, Hone, Server};
use serde_json::{Value, json};

use crate::transaction_kit::*;

const FILES: usize = 300;

fn path(index: usize) -> String {
    format!("App/F{index:03}.cs")
}

fn records(hone: &Hone) -> Vec<PathBuf> {
    fs::read_dir(hone.state_directory().join("recovery")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn start(hone: &Hone, flags: &[&str]) -> Server {
    Server::start_with(hone.clone(), flags, Client::default())
}

fn reported(server: &mut Server, member: &str) -> Value {
    column(&server.ok("server-status", json!({ "detail": "Full" }))["recovery"], member)
}

/// Kills servers during a commit until one dies with the first file new and its record unfinished.
fn interrupt_a_commit(fixture: &Fixture, hone: &Hone) {
    for _ in 0..50 {
        let mut server = start(hone, Server::AUTONOMOUS);
        (0..FILES).for_each(|index| fixture.write(&path(index), "// old\n"));
        server.open_workspace(fixture);
        let edits: Vec<_> = (0..FILES).map(|index| edit(&path(index), "old", "new")["edits"][0].take()).collect();
        begin(&mut server, json!({ "edits": edits }));
        let call = json!({ "name": "transaction-commit", "arguments": { "expectedSnapshot": server.snapshot } });
        server.send_request("tools/call", call);
        (0..10_000_000).find(|_| fixture.read(&path(0)) == "// new\n").expect("the commit begins");
        server.kill();
        if records(hone).iter().any(|record| record.extension().is_some_and(|stage| stage == "applying")) {
            return;
        }
    }
    panic!("every commit finished before the kill");
}

#[test]
fn a_killed_commit_is_rolled_back_by_the_next_server_that_may() {
    let (fixture, elsewhere, hone) = (Fixture::new("//- App/App.csproj\n"), Fixture::new(""), Hone::default());
    (0..FILES).for_each(|index| fixture.write(&path(index), "// old\n"));
    let (original, open) = (fixture.snapshot(), json!({ "path": fixture.solution() }));
    let mut survivor = start(&hone, Server::AUTONOMOUS);
    survivor.open_workspace(&fixture);
    interrupt_a_commit(&fixture, &hone);
    let half_done = fixture.snapshot();

    let mut reader = start(&hone, &[]);
    let refusal = reader.fails("workspace-open", open.clone(), "RecoveryPending");
    assert!(refusal["error"]["message"].as_str().unwrap().contains("hone doctor --recover"));
    let confined = [Server::AUTONOMOUS, &["--allowed-workspace-root", elsewhere.root().to_str().unwrap()]].concat();
    assert_eq!(reported(&mut start(&hone, &confined), "code"), json!(["RecoveryOutsideWorkspaceAuthority"]));
    assert_eq!(fixture.snapshot(), half_done);

    assert_eq!(reported(&mut start(&hone, Server::AUTONOMOUS), "state"), json!(["Restored"]));
    assert_eq!((fixture.snapshot(), records(&hone)), (original.clone(), Vec::new()));
    reader.open_workspace(&fixture);

    interrupt_a_commit(&fixture, &hone);
    survivor.ok("transaction-start", json!({}));
    assert_eq!(fixture.snapshot(), original);

    interrupt_a_commit(&fixture, &hone);
    fixture.write(&path(0), "// saved since\n");
    let mut server = start(&hone, Server::AUTONOMOUS);
    server.fails("workspace-open", open, "RecoveryPending");
    assert_eq!(reported(&mut server, "state"), json!(["RecoveryConflict"]));
    assert_eq!((fixture.read(&path(0)).as_str(), fixture.read(&path(1)).as_str()), ("// saved since\n", "// old\n"));
}

#[test]
fn a_record_that_cannot_be_read_is_kept_and_blocks_every_workspace() {
    let (fixture, mut server) = (two_projects(), Server::start(Server::AUTONOMOUS));
    let record = server.hone.state_directory().join("recovery").join("damaged.applying");
    fs::write(&record, "not a journal").unwrap();
    server.fails("workspace-open", json!({ "path": fixture.solution() }), "RecoveryPending");
    assert_eq!(reported(&mut server, "commitId"), json!(["damaged"]));
    assert!(record.exists());
}
