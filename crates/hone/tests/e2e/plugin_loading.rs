//! Which C# plugins load, and what is said of those that do not.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use hone_testkit::{Client, Fixture, Hone, Server};
use serde_json::{Value, json};

/// A plugin with one query and one mutation. `configure` may replace their registration.
fn plugin(id: &str, api_version: u32, configure: &str) -> String {
    format!(
        r#"using Hone.Plugins;
        [HonePlugin("{id}", "A plugin", {api_version}, Version = "2.0")]
        public class Plugin : IHonePlugin {{ public void Configure(IPluginConfiguration tools) {{ {configure} }} }}
        record Plain : WorkspaceBoundRequest;
        record Strict : WorkspaceMutationRequest;
        record Weak : WorkspaceMutationRequest {{ public new string? ExpectedSnapshot {{ get; init; }} }}
        class Query : IQueryToolHandler<Plain, Plain> {{
            public ValueTask<PluginExecutionResult<Plain>> ExecuteAsync(Plain r, IQueryContext c, CancellationToken t) => default;
        }}
        class Mutation<T> : IMutationToolHandler<T> where T : WorkspaceMutationRequest {{
            public ValueTask<PluginExecutionResult<MutationCandidate>> ExecuteAsync(T r, IMutationContext c, CancellationToken t) => default;
        }}"#
    )
}

const GOOD: &str = r#"tools.AddQueryTool<Query>().WithName("good-query").WithDescription($"{Guid.NewGuid()}");
    tools.AddMutationTool<Mutation<Strict>>().WithName("good-mutation").IsDestructive();"#;

fn statuses(server: &mut Server) -> Vec<Value> {
    server.ok("server-status", json!({ "detail": "Full" }))["plugins"].as_array().unwrap().clone()
}

fn tool(server: &Server, name: &str) -> Option<Value> {
    server.tools.iter().find(|tool| tool["name"] == name).cloned()
}

#[test]
fn a_fault_disables_that_plugin_alone_and_is_explained() {
    let query = |name: &str| format!(r#"tools.AddQueryTool<Query>().WithName("{name}");"#);
    let faults = [
        ("clash", plugin("clash", 1, &(query("spare") + &query("format-document"))), "'format-document' is taken"),
        ("future", plugin("future", 2, "throw new Exception();"), "version 2 of the API"),
        ("typo", plugin("typo", 1, "Frobnicate();"), "Plugin.cs(3,"),
        ("weak", plugin("weak", 1, r#"tools.AddMutationTool<Mutation<Weak>>().WithName("spare");"#), "the host adds"),
        ("throws", plugin("throws", 1, r#"throw new Exception("\u001b[2Jgone");"#), "gone"),
    ];
    let plugins = Fixture::new("//- empty/notes.dll\nnot an assembly");
    plugins.write("good/Plugin.cs", plugin("good", 1, GOOD));
    for (id, source, _) in &faults {
        plugins.write(&format!("{id}/Plugin.cs"), source);
    }
    let (directory, missing) = (plugins.root().to_str().unwrap(), plugins.path("missing"));
    let flags = ["--enable-plugins", "--plugin-directory", directory, "--plugin-directory", missing.to_str().unwrap()];

    let mut server = Server::start(&[Server::AUTONOMOUS, &flags].concat());
    let listed = statuses(&mut server);
    let status = |id: &str| listed.iter().find(|status| status["pluginId"] == id).unwrap();
    let reasons = faults.iter().map(|(id, _, reason)| (*id, *reason));
    let reasons: Vec<_> = reasons.chain([("empty", "[HonePlugin]"), ("missing", "No plugin can be read")]).collect();
    for (id, reason) in &reasons {
        assert!(status(id)["enabled"] == false && status(id)["diagnostics"].to_string().contains(reason), "{listed:?}");
    }
    let fields = ["enabled", "displayName", "version", "supportedApiVersion"].map(|field| &status("good")[field]);
    assert_eq!(json!(fields), json!([true, "A plugin", "2.0", "1"]));
    assert_eq!(tool(&server, "spare"), None);
    let mutation = tool(&server, "good-mutation").unwrap();
    assert_eq!(mutation["inputSchema"]["required"], json!(["expectedSnapshot"]));
    assert!(mutation["inputSchema"]["properties"]["workspace"].is_object());
    assert_eq!(mutation["annotations"]["destructiveHint"], true);

    let doctor = server.hone.run(plugins.root(), &[&["doctor"], &flags[..]].concat());
    assert_eq!(doctor.code, Some(4));
    for (id, reason) in reasons {
        assert!(doctor.stdout.contains(&format!("{id} is disabled")) && doctor.stdout.contains(reason), "{doctor:?}");
    }
    assert!(doctor.stdout.contains("good 2.0") && !doctor.stdout.contains('\u{1b}'), "{doctor:?}");
    let call = server.hone.run(plugins.root(), &[&["call", "spare"], &flags[..3]].concat());
    assert!(call.stderr.contains("The plugin clash is disabled") && !call.stderr.contains('\u{1b}'), "{call:?}");
}

#[test]
fn a_plugin_is_asked_for_its_tools_once_and_only_when_enabled() {
    let plugins = Fixture::new("");
    // Other runs share the cache, so the content must be new.
    let source = format!("// {}\n{}", plugins.root().display(), plugin("good", 1, GOOD));
    plugins.write("Plugin.cs", &source);
    let directory = plugins.root().to_str().unwrap();
    let enabled = ["--enable-plugins", "--plugin-directory", directory];

    let mut server = Server::start(&enabled[1..]);
    assert_eq!(tool(&server, "good-query"), None);
    assert!(statuses(&mut server)[1]["diagnostics"].to_string().contains("--enable-plugins"));

    let hone = Hone::default().with_private_cache();
    let mut process = hone.command().arg("serve").args(enabled).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let client = json!({ "name": "probe", "version": "1" });
    let params = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
    let handshake = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params });
    writeln!(process.as_mut().unwrap().stdin.as_ref().unwrap(), "{handshake}").unwrap();
    assert!(String::from_utf8_lossy(&process.unwrap().wait_with_output().unwrap().stdout).contains("serverInfo"));
    assert_eq!(fs::read_dir(&hone.cache_directory).into_iter().flatten().count(), 0);

    // The description is new each time that the plugin is configured.
    let inspecting = Server::start(&enabled);
    assert_eq!(tool(&inspecting, "good-mutation"), None);
    let first = tool(&inspecting, "good-query").unwrap();
    let hone = Hone::default();
    let mut command = hone.command();
    command.args(["serve", "--enable-plugins"]).env("HONE_PLUGIN_DIRECTORY", directory);
    assert_eq!(tool(&Server::spawn(hone, &mut command, Client::default()), "good-query").unwrap(), first);

    plugins.write("Plugin.cs", source + "\n");
    assert_ne!(tool(&Server::start(&enabled), "good-query").unwrap(), first);
}
