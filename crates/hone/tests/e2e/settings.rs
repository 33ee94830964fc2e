use hone_testkit::{Client, Hone, Outcome, Server};
use serde_json::json;

#[test]
fn mistakes_stop_the_server_from_starting() {
    let cases: [(&[&str], _, _); _] = [
        (&["--operational-mod", "transactional"], None, "--operational-mod"),
        (&["--operational-mode", "Transactional"], None, "Transactional"),
        (&["--operational-mode=transactional", "--Operational-Mode=inspection-only"], None, "only once"),
        (&["--commit-validation", "no-new-compiler-errors"], None, "operational mode"),
        (&["--allowed-workspace-root", "relative"], None, "absolute"),
        (&["--generated-source-exception", "../*.g.cs"], None, "../*.g.cs"),
        (&["--max-transaction-revisions", "0"], None, "--max-transaction-revisions"),
        (&["--code-action-reference-lifetime", "1.00:00:01"], None, "a day"),
        (&["--code-action-reference-lifetime", "5"], None, "00:05:00"),
        (&["--workspace", "Missing.sln"], None, "Missing.sln"),
        (&["stray"], None, "stray"),
        (&[], Some(("HONE_GENERATED_SOURCE_POLICY", "dney")), "dney"),
        (&[], Some(("HONE_ALLOWED_WORKSPACE_ROOTS", "")), "absolute"),
        (&[], Some(("HONE_ALLOWED_WORKSPACE_ROOT", "/")), "HONE_ALLOWED_WORKSPACE_ROOTS"),
    ];
    let hone = Hone::default();
    for (flags, variable, mention) in cases {
        let outcome = Outcome::of(hone.command().arg("serve").args(flags).envs(variable));
        assert!(outcome.code == Some(2) && outcome.stderr.contains(mention), "{flags:?} {variable:?}: {outcome:?}");
        assert_eq!(outcome.stdout, "");
    }
}

#[test]
fn flags_beat_the_environment() {
    let roots = [tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap()];
    let hone = Hone::default();
    let mut command = hone.command();
    command.args(["--OPERATIONAL-MODE=transactional", "serve", "--code-action-reference-lifetime", "00:01:30"]);
    command.args(["--default-max-results", "5", "--default-max-results", "7"]);
    command.env("HONE_OPERATIONAL_MODE", "autonomous-trusted").env("HONE_GENERATED_SOURCE_POLICY", "deny");
    command.env("HONE_ALLOWED_WORKSPACE_ROOTS", std::env::join_paths(roots.iter().map(|root| root.path())).unwrap());
    let status = Server::spawn(hone, &mut command, Client::default()).ok("server-status", json!({ "detail": "full" }));
    for (setting, expected) in [
        ("operationalMode", json!("transactional")),
        ("generatedSourcePolicy", json!("deny")),
        ("defaultMaxResults", json!(7)),
        ("allowedWorkspaceRootCount", json!(2)),
        ("codeActionReferenceLifetime", json!("00:01:30")),
    ] {
        assert_eq!(status["configuration"][setting], expected, "{setting}");
    }
}
