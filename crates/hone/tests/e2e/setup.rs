use hone_testkit::{Client, Fixture, Hone, Outcome, Server};
use serde_json::{Value, json};

fn set_up(hone: &Hone, fixture: &Fixture, arguments: &[&str]) -> Outcome {
    let mut command = hone.command();
    command.current_dir(fixture.path("src")).env("CODEX_HOME", fixture.path("codex"));
    Outcome::of(command.arg("setup").args(arguments))
}

fn repository() -> Fixture {
    Fixture::new("//- src/A.cs")
}

#[test]
fn the_registered_command_starts_the_server_in_the_chosen_mode() {
    let (hone, fixture) = (Hone::default(), repository());
    for (client, file, key) in [
        ("claude", ".mcp.json", "mcpServers"),
        ("gemini", ".gemini/settings.json", "mcpServers"),
        ("vscode", ".vscode/mcp.json", "servers"),
        ("cursor", ".cursor/mcp.json", "mcpServers"),
    ] {
        let arguments = [client, "--operational-mode", "transactional"];
        let printed = set_up(&hone, &fixture, &[&arguments[..], &["--print"]].concat()).success();
        assert!(!fixture.path(file).exists());
        set_up(&hone, &fixture, &arguments).success();
        assert_eq!(fixture.read(file), printed);

        let entry = serde_json::from_str::<Value>(&printed).unwrap()[key]["hone"].take();
        let mut command = std::process::Command::new(entry["command"].as_str().unwrap());
        command.args(entry["args"].as_array().unwrap().iter().map(|argument| argument.as_str().unwrap()));
        let mut server = Server::spawn(hone.clone(), &mut command, Client::default());
        let status = server.ok("server-status", json!({ "detail": "Full" }));
        assert_eq!(status["configuration"]["operationalMode"], "transactional");
    }
}

#[test]
fn everything_else_in_the_file_stays() {
    let cases: [(&str, &str, &str); 4] = [
        (
            "vscode",
            ".vscode/mcp.json",
            "\u{feff}// Mine\r\n{\r\n\t\"servers\": {\r\n\t\t\"other\": { \"command\": \"x\" }, /* too */\r\n\t},\r\n}\r\n",
        ),
        (
            "claude",
            ".mcp.json",
            "{\n  \"mcpServers\": {\n    \"hone\": {\n      \"env\": { \"A\": \"1\" },\n    },\n  },\n}\n",
        ),
        ("codex", "codex/config.toml", "# Mine\r\nmodel = 'm' # too\r\n\r\n[mcp_servers.other]\r\ncommand = \"x\"\r\n"),
        ("codex", "codex/config.toml", "[mcp_servers.hone]\nstartup_timeout_sec = 60\n\n[other]\na = 1\n"),
    ];
    for (client, file, before) in cases {
        let (hone, fixture) = (Hone::default(), repository());
        fixture.write(file, before);
        let arguments = [client, "--generated-source-exception", "it's \"odd\"\\*.g.cs"];
        set_up(&hone, &fixture, &arguments).success();
        let after = fixture.read(file);
        let mut remaining = after.split_inclusive('\n');
        assert!(before.split_inclusive('\n').all(|line| remaining.any(|kept| kept == line)), "{after}");
        assert!(after.contains("odd") && (!before.contains('\r') || !after.replace("\r\n", "").contains('\n')));
        set_up(&hone, &fixture, &arguments).success();
        assert_eq!(fixture.read(file), after);
    }
}

#[test]
fn a_file_that_cannot_be_understood_is_left_alone() {
    let cases: [(&str, &str, &[u8]); 5] = [
        ("claude", ".mcp.json", b"{ \"mcpServers\": "),
        ("claude", ".mcp.json", b"{ \"mcpServers\": [] }"),
        ("claude", ".mcp.json", b"\xff\xfe{\0}\0"),
        ("codex", "codex/config.toml", b"[broken"),
        ("codex", "codex/config.toml", b"mcp_servers = 1"),
    ];
    for (client, file, before) in cases {
        let fixture = repository();
        fixture.write(file, before);
        let outcome = set_up(&Hone::default(), &fixture, &[client]);
        assert!(outcome.code == Some(4) && outcome.stderr.contains("was left as it is"), "{outcome:?}");
        assert_eq!(fixture.read_bytes(file), before);
    }
}
