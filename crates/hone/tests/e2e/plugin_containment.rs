//! A C# plugin that does what it should not costs one call, and changes nothing.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use hone_testkit::{Fixture, Server};
use serde_json::{Value, json};

const UNRULY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/e2e/plugin_fixtures");

fn solution() -> Fixture {
    Fixture::new(
        "
        //- Core/Core.csproj
        //- Core/Order.cs
        public class Order { public int Total() { var sum = 1; return sum; } }
        //- Core/Form.Designer.cs
        using System.Text.RegularExpressions;
        partial class Form { [GeneratedRegex(\"a\")] private static partial Regex A(); }
        //- App/App.csproj refs Core
        //- App/Program.cs
        class Program { string Run(Order order) => order.Total().ToString(); }
        ",
    )
}

fn serve(fixture: &Fixture, flags: &[&str]) -> Server {
    let plugin = ["--enable-plugins", "--plugin-directory", UNRULY, "--generated-source-policy", "deny"];
    Server::open(fixture, &[Server::AUTONOMOUS, &plugin, flags].concat())
}

fn how(how: &str) -> Value {
    json!({ "how": how })
}

fn scratch(server: &mut Server) -> PathBuf {
    server.ok("look", json!({}))["scratch"].as_str().unwrap().into()
}

#[test]
fn each_fault_costs_one_call_and_the_transaction_survives() {
    let fixture = solution();
    let (mut server, mut expected) = (serve(&fixture, &[]), fixture.snapshot());
    server.ok("transaction-start", json!({}));
    assert_eq!(server.ok("propose", how("Append"))["transaction"]["revision"], 1);

    for harmless in ["Nothing", "Print", "ApplyThenNothing"] {
        assert_eq!(server.ok("propose", how(harmless))["staged"], false, "{harmless}");
    }
    let named = "The tool 'propose' of the plugin 'unruly' failed.";
    let mut cases = vec![
        ("Earlier", "InvalidMutationProposal", vec!["not derived"]),
        ("Foreign", "InvalidMutationProposal", vec!["not derived"]),
        ("AddProject", "UnsupportedChange", vec!["project More"]),
        ("DropReference", "UnsupportedChange", vec!["references of App"]),
        ("ChangeOptions", "UnsupportedChange", vec!["options of Core"]),
        ("AddOutside", "UnsupportedChange", vec!["outside the workspace root"]),
        ("EditGenerated", "GeneratedSourceMutationDenied", vec!["Form.Designer.cs"]),
        ("EditGeneratorOutput", "UnsupportedChange", vec!["source generator"]),
        ("OtherSnapshot", "SnapshotMismatch", vec![]),
        ("Reject", "InvalidRequest", vec!["Not today."]),
        ("Sulk", "InvalidRequest", vec!["must be one of Append, Rename"]),
        ("Throw", "PluginFailed", vec![named, "Out of ink.", "Unruly.cs:line"]),
        ("Exit", "PluginFailed", vec![named, ": 7"]),
    ];
    if hone_roslyn::can_confine() {
        cases.extend(["WriteFile", "DeleteFile"].map(|act| (act, "PluginFailed", vec![named, "denied"])));
    }
    for (act, code, words) in cases {
        let message = server.fails("propose", how(act), code)["error"]["message"].to_string();
        assert!(words.iter().all(|word| message.contains(word)), "{act}: {message}");
        assert_eq!(fixture.snapshot(), expected, "{act}");
    }
    assert_eq!(server.call_exactly("propose", how("Append"))["error"]["message"], "'expectedSnapshot' is required.");

    // A handler that ignores its token is killed when the caller gives up.
    let first_scratch = scratch(&mut server);
    let hang = json!({ "name": "propose", "arguments": { "how": "Hang", "expectedSnapshot": server.snapshot } });
    let id = server.send_request("tools/call", hang);
    wait_until(|| first_scratch.join("hanging").exists());
    server.notify("notifications/cancelled", json!({ "requestId": id }));
    wait_until(|| !first_scratch.exists() && server.call("look", json!({}))["ok"] == true);

    server.ok("propose", how("Rename"));
    assert_eq!(server.ok("propose", how("AddFile"))["transaction"]["revision"], 3);
    server.ok("transaction-commit", json!({}));
    for (path, ending) in [("Core/Order.cs", "// more\n"), ("App/Program.cs", "")] {
        let text = String::from_utf8_lossy(&expected[path]).replace("Order", "Purchase") + ending;
        expected.insert(path.into(), text.into());
    }
    expected.insert("Core/More/Extra.cs".into(), "class Extra;\n".into());
    assert_eq!(fixture.snapshot(), expected);

    if !hone_roslyn::can_confine() {
        server.ok("transaction-start", json!({}));
        // An older kernel's Landlock may stop the write all the same.
        let refusal = server.call("propose", how("WriteFile"));
        let code = if fixture.snapshot() == expected { "PluginFailed" } else { "TransactionConflicted" };
        assert_eq!(refusal["error"]["code"], code);
        server.ok("transaction-rollback", json!({}));
    }
    let last_scratch = scratch(&mut server);
    server.close();
    assert!(!last_scratch.exists());
}

#[test]
fn the_resolver_is_the_hosts_and_a_hang_ends_at_the_limit() {
    let fixture = solution();
    let mut server = serve(&fixture, &["--tool-output-schema-mode", "Full", "--reply-format", "full"]);
    let first = server.ok("look", json!({}));
    assert!(!Path::new(first["scratch"].as_str().unwrap()).starts_with(fixture.root()));
    for (question, answer) in [
        (json!({ "symbol": "Order.Total" }), "Method Total App/Program.cs:1:50"),
        (json!({ "symbol": { "documentationCommentId": "T:Order" } }), "NamedType Order App/Program.cs:1:28"),
        (json!({ "symbol": "Core/Order.cs:1:63" }), "Local sum Core/Order.cs:1:63"),
        (json!({ "symbol": "M:System.Int32.ToString" }), "Method ToString App/Program.cs:1:58"),
        (json!({ "location": "Core/Order.cs:1:14-1:19" }), "Order"),
        (json!({ "project": "Core/Core.csproj" }), "Core"),
        (json!({ "scope": "Core" }), "Form.Designer.cs Order.cs"),
        (json!({ "scope": "App/Program.cs" }), "Program.cs"),
    ] {
        let found = server.ok("look", question.clone());
        assert_eq!((&found["text"], &found["process"]), (&json!(answer), &first["process"]), "{question}");
    }
    let unknown = server.fails("look", json!({ "symbol": "Ordr" }), "SymbolNotFound");
    assert!(unknown["error"]["message"].to_string().contains("Order"), "{unknown}");
    assert!(!Value::from(server.tools.clone()).to_string().contains("\"$ref\":\"#/properties"));
    drop(server);

    let mut server = serve(&fixture, &["--plugin-time-limit", "00:00:01"]);
    server.ok("transaction-start", json!({}));
    server.ok("stage-edit", json!({ "create": [{ "path": "App/Kept.cs", "text": "class Kept;" }] }));
    let message = server.fails("propose", how("Hang"), "PluginFailed")["error"]["message"].to_string();
    assert!(message.contains("'unruly'") && message.contains("time limit of 1 s"), "{message}");
    server.ok("transaction-commit", json!({}));
    assert_eq!(fixture.read("App/Kept.cs"), "class Kept;");
}

fn wait_until(mut is_done: impl FnMut() -> bool) {
    let was_done = (0..12_000).any(|_| is_done() || (thread::sleep(Duration::from_millis(10)), false).1);
    assert!(was_done, "it never happened");
}
