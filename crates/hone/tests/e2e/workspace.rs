//! Opening, selecting and sharing workspaces.

use std::sync::{Arc, Barrier};
use std::time::Duration;

use hone_host::Lifetime;
use hone_testkit::{Fixture, Server, processes};
use serde_json::json;

use crate::transaction_kit::*;
use crate::workflow::eventually;

#[test]
fn opening_is_refused_with_the_cause() {
    let fixture = two_projects();
    let mut server = Server::start(&[]);
    server.fails("workspace-status", json!({}), "WorkspaceNotOpen");
    let (path, app) = (fixture.solution(), fixture.path("App/App.csproj"));
    for (arguments, code) in [
        (json!({ "path": "All.slnx" }), "WorkspacePathInvalid"),
        (json!({ "path": fixture.path(ORDER) }), "WorkspacePathInvalid"),
        (json!({ "path": fixture.path("Missing.sln") }), "WorkspaceLoadFailed"),
        (json!({ "path": path, "workspaceRoot": "." }), "WorkspaceRootInvalid"),
        (json!({ "path": path, "workspaceRoot": fixture.path("App") }), "WorkspaceRootInvalid"),
        (json!({ "path": path, "msBuildProperties": { "configuration": " " } }), "WorkspaceMsBuildPropertiesInvalid"),
        (json!({ "path": path, "msBuildProperties": { "artifactsPath": "out" } }), "WorkspaceMsBuildPropertiesInvalid"),
        (json!({ "path": app, "workspaceRoot": fixture.path("App") }), "WorkspaceProjectOutsideRoot"),
    ] {
        server.fails("workspace-open", arguments, code);
    }
    server.fails("workspace-status", json!({}), "WorkspaceNotOpen");
}

#[test]
fn four_workspaces_share_one_transaction() {
    let fixture = two_projects();
    let mut server = Server::start(Server::AUTONOMOUS);
    let open = |name: &str| {
        fixture.write(&format!("{name}.slnx"), "<Solution><Project Path=\"Core/Core.csproj\" /></Solution>");
        json!({ "path": fixture.path(&format!("{name}.slnx")), "alias": format!(" {name} ") })
    };
    let first = server.ok("workspace-open", open("a"));
    assert_eq!((&first["projectCount"], &first["documentCount"]), (&json!(1), &json!(1)));
    assert_eq!(first["workspace"]["workspaceRoot"], json!(fixture.root()));
    server.fails("workspace-open", open("a"), "WorkspaceAlreadyOpen");
    server.fails("workspace-open", json!({ "path": fixture.solution(), "alias": "a" }), "WorkspaceAlreadyOpen");
    for name in ["b", "c", "d"] {
        server.ok("workspace-open", open(name));
    }
    server.fails("workspace-open", open("e"), "WorkspaceCapacityReached");

    let id = &first["workspace"]["workspaceId"];
    for selector in [json!("a"), id.clone(), json!(fixture.path("a.slnx")), json!({ "alias": "a", "workspaceId": id })]
    {
        let status = server.ok("workspace-status", json!({ "workspace": selector }));
        assert_eq!(status["workspace"], first["workspace"]);
        assert!(status["loadDiagnostics"].is_null(), "a server is not in its own way: {status}");
    }
    for (selector, code) in [
        (json!(null), "WorkspaceSelectorRequired"),
        (json!("A"), "WorkspaceSelectorNotFound"),
        (json!({ "alias": "b", "workspaceId": id }), "WorkspaceSelectorMismatch"),
        (json!({ "path": "a.slnx" }), "WorkspaceSelectorInvalid"),
    ] {
        server.fails("workspace-status", json!({ "workspace": selector }), code);
    }

    let (a, b) = (json!({ "workspace": "a" }), json!({ "workspace": "b" }));
    server.ok("transaction-start", a.clone());
    assert_eq!(server.ok("workspace-list", json!({}))["transactionOwnerWorkspaceId"], *id);
    server.fails("transaction-start", a.clone(), "TransactionAlreadyActive");
    server.fails("transaction-start", b.clone(), "TransactionOwnedByWorkspace");
    server.fails("transaction-rollback", b.clone(), "TransactionOwnedByWorkspace");
    server.fails("workspace-reload", a.clone(), "WorkspaceReloadBlocked");
    server.fails("workspace-close", a.clone(), "TransactionOpen");
    server.ok("transaction-rollback", a.clone());
    server.ok("transaction-start", b);

    let reloaded = server.ok("workspace-reload", a.clone());
    assert_eq!(reloaded["workspace"]["workspaceId"], *id);
    assert_ne!(reloaded["workspace"]["workspaceEpoch"], first["workspace"]["workspaceEpoch"]);
    server.ok("workspace-close", a);
    assert_eq!(server.ok("workspace-list", json!({}))["workspaces"].as_array().unwrap().len(), 3);
}

#[test]
fn servers_see_each_other_for_as_long_as_they_live() {
    let fixture = two_projects();
    let mut writer = Server::open(&fixture, Server::AUTONOMOUS);
    begin(&mut writer, edit(ORDER, "1", "2"));
    let mut reader = Server::start(&[]);
    assert_eq!(column(&reader.open_workspace(&fixture)["loadDiagnostics"], "id"), json!(["WorkspaceInUse"]));
    let instances = reader.ok("workspace-status", json!({}))["instances"].take();
    assert_eq!(column(&instances, "workspaceState"), json!(["TransactionActive"]));
    assert_eq!(column(&instances, "transactionRevision"), json!([1]));
    writer.ok("transaction-commit", json!({}));

    let [instance, workspace] =
        [&instances[0]["instanceId"], &writer.snapshot["workspaceId"]].map(|id| id.as_str().unwrap());
    fixture.write(&format!(".vs/hone/instances/{instance}_{workspace}.json"), "{");
    let status = reader.ok("workspace-status", json!({}));
    assert_eq!(column(&status["loadDiagnostics"], "id"), json!(["WorkspaceInstanceStatusUnreadable"]));

    writer.kill();
    let status = reader.ok("workspace-status", json!({}));
    assert!(status["instances"].is_null() && status["loadDiagnostics"].is_null(), "{status}");
    reader.close();
    assert_eq!(std::fs::read_dir(fixture.path(".vs/hone/instances")).unwrap().count(), 0);
}

#[test]
fn a_slow_open_answers_loading_and_goes_on() {
    let fixture = two_projects();
    let host = Embedded::new(|config| (config.lifetime, config.load_patience) = (Lifetime::Server, Duration::ZERO));
    let open = || host.call("workspace-open", json!({ "path": fixture.solution() }));
    let first = open();
    assert_eq!(first["error"]["code"], "WorkspaceLoading");
    assert_eq!(first["continuation"]["kind"], "RetryRequest");
    while host.code("workspace-status", json!({})) == "WorkspaceLoading" {
        std::thread::sleep(Duration::from_millis(20));
    }
    assert_eq!(open()["data"]["projectCount"], 2);
    assert_eq!(open()["error"]["code"], "WorkspaceAlreadyOpen");
}

#[test]
fn queries_share_a_workspace_and_a_crash_frees_it() {
    let fixture = two_projects();
    let host = Embedded::open(&fixture, |config| config.max_concurrent_queries = 2);
    let meeting = Arc::new(Barrier::new(2));
    let inside = meeting.clone();
    host.during_next_read(move || {
        inside.wait();
        inside.wait();
    });
    std::thread::scope(|scope| {
        scope.spawn(|| host.read());
        meeting.wait();
        let (beside, exclusive) = (host.code("read", json!({})), host.call("transaction-start", json!({})));
        meeting.wait();
        assert_eq!(beside, "ok");
        assert_eq!(exclusive["error"]["code"], "WorkspaceBusy");
        assert_eq!(exclusive["continuation"]["kind"], "RetryRequest");
    });

    host.during_next_read(|| panic!("a private detail"));
    let crash = host.call("read", json!({}));
    assert_eq!(crash["error"]["code"], "UnhandledException");
    assert!(!crash.to_string().contains("private"));
    let details = host.ok("get-error-details", json!({ "correlationId": crash["error"]["correlationId"] }));
    assert_eq!(details["error"]["toolName"], "read");
    assert_eq!(details["error"]["exceptions"][0]["message"], "Panic: a private detail");
    assert_eq!(
        (&details["error"]["executionFamily"], &details["error"]["workspace"]["lifecycleState"]),
        (&json!("Query"), &json!("Ready"))
    );
    assert_eq!(
        host.code("get-error-details", json!({ "correlationId": uuid::Uuid::nil() })),
        "ErrorDetailsUnavailable"
    );
    host.ok("transaction-start", json!({}));
}

#[test]
fn an_idle_worker_exits_and_a_transaction_outlives_it() {
    let fixture = two_projects();
    let mut server = Server::open(&fixture, &[Server::AUTONOMOUS, &["--worker-idle-time", "00:00:01"]].concat());
    begin(&mut server, edit(ORDER, "=> 1", "=> missing"));
    eventually("the worker is gone", || processes::descendants(server.process_id()).is_empty());
    assert_eq!(server.ok("get-diagnostics", json!({ "ids": ["CS0103"] }))["diagnostics"]["total"], 1);
    eventually("the next is gone too", || processes::descendants(server.process_id()).is_empty());
}

#[test]
fn a_file_too_deep_for_the_compiler_is_named_and_the_server_goes_on() {
    let fixture = two_projects();
    fixture.write("App/Deep.cs", format!("class Deep {{ int A => {}1{}; }}", "(".repeat(200_000), ")".repeat(200_000)));
    let mut server = Server::open(&fixture, &[]);
    let failure = server.fails("find-references", json!({ "symbol": "Order.Total" }), "WorkerUnavailable");
    assert!(failure["error"]["message"].as_str().unwrap().starts_with("App/Deep.cs nests"), "{failure}");
    fixture.remove("App/Deep.cs");
    server.ok("find-references", json!({ "symbol": "Order.Total" }));
}

#[test]
fn a_file_past_the_size_limit_is_named() {
    let fixture = Fixture::new("//- App/App.csproj\n//- App/Huge.cs\n");
    std::fs::File::create(fixture.path("App/Huge.cs")).unwrap().set_len(hone_host::MAX_SOURCE_BYTES + 1).unwrap();
    let refusal =
        Server::start(&[]).fails("workspace-open", json!({ "path": fixture.solution() }), "WorkspaceLoadFailed");
    assert!(refusal["error"]["message"].as_str().unwrap().contains("Huge.cs: it is larger than 64 MiB"), "{refusal}");
}
