use hone_testkit::{Client, Fixture, Hone, Protocol, Server, processes};
use serde_json::json;

use crate::shop;
use crate::workflow::eventually;

#[test]
fn the_handshake_needs_no_dotnet() {
    let fixture = shop();
    for protocol in [Protocol::Session, Protocol::Stateless] {
        let client = Client { protocol, ..Client::default() };
        let mut server = Server::start_with(Hone::default(), &["--dotnet", "missing/dotnet"], client);
        let instructions = server.greeting["instructions"].as_str().unwrap();
        assert!(instructions.contains("inspection-only") && instructions.len() < 2000, "{instructions}");

        let uri = server.result("resources/list", json!({}))["resources"][0]["uri"].take();
        let guide = server.result("resources/read", json!({ "uri": uri }));
        assert!(guide["contents"][0]["text"].as_str().unwrap().contains("workspace-open"));

        for unpublished in ["transaction-commit", "no-such-tool"] {
            assert_eq!(server.request("tools/call", json!({ "name": unpublished }))["error"]["code"], -32602);
        }
        let result = server.result("tools/call", json!({ "name": "workspace-list" }));
        assert_eq!(result["content"][0]["text"], result["structuredContent"].to_string());

        let failure = server.call("workspace-open", json!({ "path": fixture.solution() }));
        assert!(failure["error"]["message"].as_str().unwrap().contains("No .NET SDK"), "{failure}");
        assert!(server.close().success());
    }
}

#[test]
fn messages_past_the_limits_are_refused_by_id() {
    let mut server = Server::start(&[]);
    let long = format!("\"{}\"", "x".repeat(17 << 20));
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    for (value, mention) in [(long, "16 MiB"), (deep, "127 levels")] {
        let params = format!(r#"{{"name":"workspace-open","arguments":{{"path":{value}}}}}"#);
        server.send_line(&format!(r#"{{"method":"tools/call","params":{params},"jsonrpc":"2.0","id":"last"}}"#));
        let refusal = server.receive();
        assert_eq!((&refusal["id"], &refusal["error"]["code"]), (&json!("last"), &json!(-32600)));
        assert!(refusal["error"]["message"].as_str().unwrap().contains(mention), "{refusal}");
    }
    for noise in ["", "\r", "not JSON", "{\"id\":", "[]"] {
        server.send_line(noise);
    }
    server.ok("workspace-list", json!({}));
}

#[test]
fn a_named_workspace_opens_by_itself_and_calls_report_progress() {
    let fixture = shop();
    let mut server = Server::start(&["--workspace", fixture.solution().to_str().unwrap()]);
    let mut found = server.call("find-references", json!({ "symbol": "Order.Total" }));
    while found["error"]["code"] == "WorkspaceLoading" {
        found = server.call("find-references", json!({ "symbol": "Order.Total" }));
    }
    assert_eq!(found["data"]["references"]["total"], 5, "{found:#}");
    assert_eq!(server.progress[0]["progressToken"], "find-references");
    assert_eq!(server.progress[0]["progress"], 1.0);
}

#[test]
fn a_named_workspace_that_fails_to_load_is_tried_again_by_the_next_call() {
    let fixture = shop();
    fixture.write("global.json", r#"{ "sdk": { "version": "99.0.100" } }"#);
    let mut server = Server::start(&["--workspace", fixture.solution().to_str().unwrap()]);
    for _ in 0..2 {
        let failure = server.fails("workspace-status", json!({}), "WorkspaceLoadFailed");
        assert!(failure["error"]["message"].as_str().unwrap().contains("99.0.100"), "{failure}");
    }
    fixture.remove("global.json");
    while server.call("workspace-status", json!({}))["error"]["code"] == "WorkspaceLoading" {}
    assert_eq!(server.ok("workspace-status", json!({}))["projectCount"], 3);
}

#[test]
fn a_cancelled_call_gets_no_reply_and_the_server_goes_on() {
    let fixture = shop();
    let mut server = Server::start(&[]);
    let open = json!({ "path": fixture.solution() });
    let call = json!({ "name": "workspace-open", "arguments": open, "_meta": { "progressToken": 1 } });
    let cancelled = server.send_request("tools/call", call);
    assert_eq!(server.receive()["method"], "notifications/progress");
    server.notify("notifications/cancelled", json!({ "requestId": cancelled }));

    let next = server.send_request("tools/call", json!({ "name": "workspace-status" }));
    let reply = std::iter::repeat_with(|| server.receive()).find(|message| !message["id"].is_null()).unwrap();
    assert_eq!(reply["id"], next, "{reply}");
}

/// Starts to open a solution whose build never ends, and gives the request's id and the processes at work.
fn open_endlessly(server: &mut Server, fixture: &Fixture) -> (u64, Vec<u32>) {
    let hang = r#"<Project>
        <UsingTask TaskName="Hang" TaskFactory="RoslynCodeTaskFactory" AssemblyFile="$(MSBuildToolsPath)/Microsoft.Build.Tasks.Core.dll">
          <Task><Code Type="Fragment" Language="cs">System.Threading.Thread.Sleep(-1);</Code></Task>
        </UsingTask>
        <Target Name="Hang" BeforeTargets="CoreCompile"><Touch Files="../started" AlwaysCreate="true" /><Hang /></Target>
    </Project>"#;
    fixture.write("Directory.Build.targets", hang);
    let open = json!({ "name": "workspace-open", "arguments": { "path": fixture.solution() } });
    let id = server.send_request("tools/call", open);
    eventually("the build has started", || fixture.path("started").exists());
    let children = processes::descendants(server.process_id());
    assert!(!children.is_empty());
    (id, children)
}

#[test]
fn no_process_outlives_a_load_that_is_cut_short() {
    let endings: [fn(&mut Server, u64); 3] = [
        |server, id| server.notify("notifications/cancelled", json!({ "requestId": id })),
        |server, _| assert!(server.close().success()),
        |server, _| server.kill(),
    ];
    for end in endings {
        let (fixture, mut server) = (Fixture::new("//- App/App.csproj\n"), Server::start(&[]));
        let (id, children) = open_endlessly(&mut server, &fixture);
        end(&mut server, id);
        eventually("MSBuild and the worker are gone", || !children.iter().copied().any(processes::is_running));
    }
}
