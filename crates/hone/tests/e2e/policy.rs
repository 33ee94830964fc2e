//! What each mode publishes, and what a candidate may touch.

use hone_host::ExternalDocumentPolicy;
use hone_model::{Change, Span, TextEdit};
use hone_plugin::MutationCandidate;
use hone_testkit::{Fixture, Server};
use serde_json::{Value, json};

use crate::transaction_kit::*;

#[test]
fn each_mode_publishes_its_own_tools() {
    let gate = ["--commit-validation", "no-new-compiler-errors"];
    for (mode, extra, expected) in [
        ("inspection-only", &[][..], ""),
        ("transactional", &[], "start history preview commit rollback"),
        ("approval-required", &[], "start history review commit rollback"),
        ("autonomous-trusted", &gate, "start history preview validate commit rollback"),
    ] {
        let mut server = Server::start(&[&["--operational-mode", mode], extra].concat());
        let names: Vec<_> = server.tools.iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect();
        let of_transactions: Vec<_> = names.iter().filter_map(|name| name.strip_prefix("transaction-")).collect();
        assert_eq!(of_transactions.join(" "), expected);
        assert_eq!(names.contains(&"stage-edit".into()), !expected.is_empty());
        assert!(server.greeting["instructions"].as_str().unwrap().len() < 2_000);
        let status = server.ok("server-status", json!({ "detail": "Full" }));
        assert_eq!(
            (&status["configuration"]["operationalMode"], &status["toolCount"]),
            (&json!(mode), &json!(names.len()))
        );
        assert_eq!(status["codeActions"], json!({ "isAvailable": true, "version": status["roslynVersion"] }));
    }
}

/// The root is `obj/repo`: only what lies below the root counts as build output.
fn reaching_out() -> (Fixture, Value) {
    let fixture = Fixture::new(
        r#"
        //- obj/repo/App/App.csproj
        <Project Sdk="Microsoft.NET.Sdk">
          <PropertyGroup>
            <TargetFrameworks>net10.0;net10.0-windows</TargetFrameworks>
            <EnableDefaultCompileItems>false</EnableDefaultCompileItems>
          </PropertyGroup>
          <ItemGroup>
            <Compile Include="*.cs;obj/Made.cs;Script.csx;../../../Outside.cs" />
            <AdditionalFiles Include="data.txt" />
          </ItemGroup>
        </Project>
        //- obj/repo/App/A.cs
        class A;
        //- obj/repo/App/B.cs
        class B;
        //- obj/repo/App/Sub/Unlisted.cs
        //- obj/repo/App/obj/Made.cs
        //- obj/repo/App/Script.csx
        //- obj/repo/App/data.txt
        //- obj/repo/All.slnx
        <Solution><Project Path="App/App.csproj" /></Solution>
        //- Outside.cs
        class Outside;
        "#,
    );
    let open = json!({ "path": fixture.path("obj/repo/All.slnx"), "workspaceRoot": fixture.path("obj/repo") });
    (fixture, open)
}

#[test]
fn one_validator_judges_what_any_tool_proposes() {
    let (fixture, open) = reaching_out();
    let at = |path: &str| fixture.path(&format!("obj/repo/App/{path}"));
    let insert = |path, text: &str| Change::Edit { path, edits: vec![TextEdit::new(Span::default(), text)] };
    let create = |path| Change::Create { path, text: String::new(), project: None };
    let rename = |name: &str| Change::Rename { path: at("A.cs"), new_path: at(name) };
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut refused = vec![
        (insert(fixture.path("Outside.cs"), " "), "outside the workspace root"),
        (insert(at("obj/Made.cs"), " "), "build output"),
        (insert(at("Script.csx"), " "), "only C# source"),
        (insert(at("data.txt"), " "), "only C# source"),
        (insert(at("App.csproj"), " "), "not a source file"),
        (create(at("obj/New.cs")), "build output"),
        (create(at("New.props")), "must end in .cs"),
        (create(at("../../New.cs")), "outside the workspace root"),
        (create(fixture.path("obj/repo/New.cs")), "outside its project"),
        (create(at("Sub/Unlisted.cs")), "already exists"),
        (create(at("B.cs")), "already exists"),
        (rename("Sub/A.cs"), "within its directory"),
        (rename("B.cs"), "already exists"),
    ];
    #[cfg(unix)]
    {
        for (target, link) in
            [("../../../Outside.cs", "Escape.cs"), ("../../..", "Up"), ("B.cs", "Twin.cs"), ("obj", "Out")]
        {
            std::os::unix::fs::symlink(target, at(link)).unwrap();
        }
        refused.extend([
            (insert(at("Escape.cs"), " "), "a link leads out"),
            (create(at("Up/New.cs")), "a link leads out"),
            (create(at("Out/New.cs")), "build output"),
            (Change::Delete { path: at("B.cs") }, "target of one"),
            (create(at("Line\nBreak.cs")), "holds a character"),
        ]);
    }
    let host = Embedded::new(|_| ());
    host.ok("workspace-open", open);
    host.ok("transaction-start", json!({}));
    let propose = |changes: Vec<Change>| {
        host.propose(move |context| Ok(MutationCandidate::new(context.solution(), changes.clone(), "")))
    };
    for (change, reason) in refused {
        let error = propose(vec![change.clone()])["error"].take();
        assert!(
            error["code"] == "UnsupportedChange" && error["message"].as_str().unwrap().contains(reason),
            "{change:?}: {error}"
        );
    }
    assert_eq!(
        propose(vec![insert(at("A.cs"), "/*1*/"), insert(at("A.cs"), "/*2*/")])["error"]["code"],
        "LinkedDocumentConflict"
    );
    let foreign = host.propose(|context| {
        Ok(MutationCandidate {
            base: hone_model::Fingerprint::of(""),
            ..MutationCandidate::new(context.solution(), Vec::new(), "")
        })
    });
    assert_eq!(foreign["error"]["code"], "InvalidMutationProposal");

    assert_eq!(
        propose(vec![insert(at("B.cs"), "/**/"), insert(at("B.cs"), "/**/")])["data"]["transaction"]["revision"],
        1
    );
    #[cfg(unix)]
    assert_eq!(host.read()["App/Twin.cs"], "/**/class B;\n");
    let created = propose(vec![create(at("Sub/New.cs"))]);
    assert_eq!(column(&created["warnings"], "code"), json!(["ProjectMembership"]));
    assert!(created["warnings"][0]["message"].as_str().unwrap().contains("App/App.csproj"));
    host.ok("transaction-commit", json!({}));
    assert_eq!(fixture.read("obj/repo/App/B.cs"), "/**/class B;\n");
    assert!(at("Sub/New.cs").exists() && !host.read().contains_key("App/Sub/New.cs"));
}

#[test]
fn workspaces_stay_within_what_the_operator_allows() {
    let (fixture, open) = reaching_out();
    let strict = Embedded::new(|config| config.external_document_policy = ExternalDocumentPolicy::RejectWorkspace);
    assert_eq!(strict.code("workspace-open", open.clone()), "WorkspaceExternalDocumentRejected");

    let allowed = fixture.path("obj/repo");
    let host = Embedded::new(|config| config.allowed_roots = vec![allowed.join("App"), allowed.clone()]);
    assert_eq!(host.ok("server-status", json!({ "detail": "Full" }))["configuration"]["allowedWorkspaceRootCount"], 1);
    assert_eq!(host.code("workspace-open", json!({ "path": fixture.solution() })), "WorkspacePathNotAllowed");
    assert_eq!(
        host.code("workspace-open", json!({ "path": open["path"], "workspaceRoot": fixture.root() })),
        "WorkspaceRootNotAllowed"
    );
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(fixture.solution(), allowed.join("Link.slnx")).unwrap();
        assert_eq!(
            host.code("workspace-open", json!({ "path": allowed.join("Link.slnx") })),
            "WorkspacePathNotAllowed"
        );
    }
    assert_eq!(
        host.ok("workspace-open", json!({ "path": open["path"] }))["workspace"]["workspaceRoot"],
        json!(allowed)
    );

    #[cfg(unix)]
    {
        host.ok("transaction-start", json!({}));
        host.ok("stage-edit", create("App/Later/New.cs", ""));
        std::os::unix::fs::symlink(fixture.root(), allowed.join("App/Later")).unwrap();
        assert_eq!(host.code("transaction-commit", json!({})), "TransactionConflicted");
        assert!(!fixture.path("New.cs").exists());
    }
}

#[test]
fn generated_looking_source_is_warned_about_or_denied() {
    let fixture = two_projects();
    fixture.write("Core/Form.Designer.cs", "class Form;");
    fixture.write("Core/Kept/Client.cs", "// <auto-generated/>\nclass Client;");
    let mut server = Server::open(&fixture, Server::AUTONOMOUS);
    server.ok("transaction-start", json!({}));
    let warned = json!(["GeneratedSourceMutation"]);
    assert_eq!(
        column(&server.call("stage-edit", edit("Core/Form.Designer.cs", "Form", "Page"))["warnings"], "code"),
        warned
    );
    assert!(server.call("stage-edit", edit(ORDER, "1", "2"))["warnings"].is_null());
    let many: Vec<_> = (0..6).map(|index| json!({ "path": format!("Core/X{index}.g.cs"), "text": "" })).collect();
    server.ok("stage-edit", json!({ "create": many }));
    let warnings = server.call("transaction-preview", json!({}))["warnings"].take();
    assert_eq!(column(&warnings, "code"), warned);
    let message = warnings[0]["message"].as_str().unwrap();
    assert!(
        message.contains(": Core/Form.Designer.cs, Core/X0.g.cs") && message.ends_with("X3.g.cs and 2 more."),
        "{message}"
    );

    let deny = ["--generated-source-policy", "deny", "--generated-source-exception", "*/Kept/*"];
    let mut server = Server::open(&fixture, &[Server::AUTONOMOUS, &deny].concat());
    server.ok("transaction-start", json!({}));
    for arguments in
        [json!({ "delete": ["Core/Form.Designer.cs"] }), edit(ORDER, "public class", "// <autogenerated>\nclass")]
    {
        server.fails("stage-edit", arguments, "GeneratedSourceMutationDenied");
    }
    server.fails("stage-edit", create("Core/Kept/obj/X.cs", ""), "UnsupportedChange");
    let excepted = server.call("stage-edit", edit("Core/Kept/Client.cs", "Client", "Proxy"));
    assert!(excepted["ok"] == true && excepted["warnings"].is_null(), "{excepted}");
}

#[cfg(unix)]
#[test]
fn a_workspace_behind_a_link_works_until_the_link_is_moved() {
    let (fixture, other, links) = (two_projects(), two_projects(), Fixture::new(""));
    std::os::unix::fs::symlink(fixture.root(), links.path("current")).unwrap();
    let host = Embedded::new(|_| ());
    host.ok("workspace-open", json!({ "path": links.path("current/All.slnx") }));
    host.ok("transaction-start", json!({}));
    host.ok("stage-edit", edit(links.path("current/Core/Order.cs").to_str().unwrap(), "1", "2"));
    host.ok("transaction-commit", json!({}));
    assert!(fixture.read(ORDER).contains("=> 2"));

    host.ok("transaction-start", json!({}));
    host.ok("stage-edit", edit(ORDER, "2", "3"));
    other.write(ORDER, fixture.read(ORDER));
    std::fs::remove_file(links.path("current")).unwrap();
    std::os::unix::fs::symlink(other.root(), links.path("current")).unwrap();
    assert_eq!(host.code("transaction-commit", json!({})), "WorkspaceAuthorityChanged");
    assert!(other.read(ORDER).contains("=> 2"));
}
