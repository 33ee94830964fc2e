//! The scaffolds and the C# example, used as a third party would use them.

use std::process::Command;
use std::{env, fs};

use hone_testkit::{Client, Fixture, Hone, Outcome, Server};
use serde_json::{Value, json};

use crate::shop;

const REVIEWING: [&str; 2] = ["--operational-mode", "approval-required"];

fn review_and_commit(server: &mut Server, fixture: &Fixture, tool: &str, arguments: Value) {
    let before = fixture.snapshot();
    server.ok("transaction-start", json!({}));
    assert_eq!(server.ok(tool, arguments)["staged"], true);
    let review = server.ok("transaction-review", json!({}));
    assert_eq!(review["provenance"][0]["operation"], tool);
    assert_eq!(fixture.snapshot(), before);
    server.choose("approve-this-receipt");
    server.ok("transaction-commit", json!({ "receiptId": review["receiptId"] }));
}

fn check_scaffold(server: &mut Server, fixture: &Fixture, name: &str) {
    fixture.write("src/Shop.Domain/Box.cs", "class Box { int size; Box() { } void Open(int how) { } }\r\n");
    let listed = server.ok(&format!("{name}-members"), json!({ "symbol": "Box" }));
    assert_eq!(listed, json!({ "type": "Box", "members": ["size", "Open"] }));

    let before = fixture.read("src/Shop.Domain/Box.cs");
    let arguments = json!({ "document": "src/Shop.Domain/Box.cs", "text": "One\nTwo" });
    review_and_commit(server, fixture, &format!("{name}-comment"), arguments);
    assert_eq!(fixture.read("src/Shop.Domain/Box.cs"), format!("// One\r\n// Two\r\n{before}"));
}

#[test]
fn the_csharp_scaffold_works_as_source_and_as_a_dll() {
    let (work, fixture, hone) = (Fixture::new(""), shop(), Hone::default());
    hone.run(work.root(), &["plugin", "new", "plugins/mine", "--lang", "csharp"]).success();
    hone.run(work.root(), &["plugin", "new", "built", "--lang", "csharp"]).success();
    work.dotnet(&["build", "built", "--output", "plugins/built", "-m:1"]).unwrap();

    let plugins = work.path("plugins");
    let flags = [&REVIEWING[..], &["--enable-plugins", "--plugin-directory", plugins.to_str().unwrap()]].concat();
    let mut server = Server::open(&fixture, &flags);
    // What was loaded stays, and no file of it is held.
    work.remove("plugins");
    check_scaffold(&mut server, &fixture, "mine");
    check_scaffold(&mut server, &fixture, "built");
}

#[test]
fn the_rust_scaffold_builds_a_whole_hone_and_passes_its_own_test() {
    let (work, fixture, mut hone) = (Fixture::new(""), shop(), Hone::default());
    hone.run(work.root(), &["plugin", "new", "scaffolded", "--lang", "rust"]).success();
    // The workspace's own directory and profile, so that its dependencies are not built again.
    let profile = hone.binary.parent().unwrap();
    for action in ["build", "test"] {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([action, "--offline", "--config", "profile.dev.debug=false", "--target-dir"]);
        cargo.arg(profile.parent().unwrap()).current_dir(work.path("scaffolded"));
        let outcome = Outcome::of(cargo.env("HONE_CACHE_DIRECTORY", &hone.cache_directory));
        assert!(!outcome.stderr.contains("(bin \"scaffolded\") generated"), "{}", outcome.stderr);
        assert_eq!(outcome.success().contains("1 passed"), action == "test");
    }
    hone.binary = profile.with_file_name("debug").join(format!("scaffolded{}", env::consts::EXE_SUFFIX));
    let mut server = Server::start_with(hone, &REVIEWING, Client::default());
    server.open_workspace(&fixture);
    server.ok("find-references", json!({ "symbol": "T:Shop.Domain.Order" }));
    check_scaffold(&mut server, &fixture, "scaffolded");
}

#[test]
fn a_scaffold_overwrites_nothing_and_names_its_source() {
    let (work, hone) = (Fixture::new("//- taken/Plugin.cs\nmine"), Hone::default());
    let before = work.snapshot();
    for (arguments, reason) in [
        (&["taken", "--lang", "csharp"][..], "already exists"),
        (&["my \"plugin\"", "--lang", "csharp"], "starts with a letter"),
        (&["hone", "--lang", "rust"], "reserved"),
        (&["mine", "--lang", "rust", "--hone-source", "taken"], "--hone-source"),
    ] {
        let outcome = hone.run(work.root(), &[&["plugin", "new"], arguments].concat());
        assert!(outcome.code == Some(2) && outcome.stderr.contains(reason), "{outcome:?}");
        assert_eq!(work.snapshot(), before);
    }
    fs::create_dir(work.path("mine")).unwrap();
    hone.run(work.root(), &["plugin", "new", "mine", "--lang", "rust", "--hone-source", "file:///a/hone"]).success();
    assert!(work.read("mine/Cargo.toml").contains("hone-plugin = { git = \"file:///a/hone\" }"));
}

#[test]
fn the_csharp_example_seals_only_what_it_can() {
    let source = "
        //- Core/Core.csproj
        <Project Sdk=\"Microsoft.NET.Sdk\">
          <PropertyGroup><TargetFrameworks>net10.0;net10.0-windows</TargetFrameworks></PropertyGroup>
        </Project>
        //- Core/Types.cs
        /*!*/class Leaf : Base<int>;
        class Base<T>;
        internal /*!*/partial class Parts;
        partial class Parts;
        /*!*/record Line(int Count);
        class Hook { public virtual void Run() { } }
        class Bound;
        static class Uses { static void Of<T>() where T : Bound { } }
        public class Api;
        class OnWindows;
        #if WINDOWS
        sealed class Window : OnWindows;
        #endif
        ";
    let fixture = Fixture::new(source);
    let expected = fixture.read("Core/Types.cs").replace("/*!*/", "/*!*/sealed ");
    let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/plugins");
    let flags = [&REVIEWING[..], &["--enable-plugins", "--plugin-directory", examples]].concat();
    let mut server = Server::open(&fixture, &flags);

    let found = server.ok("find-sealable-classes", json!({ "includePublic": true }));
    assert_eq!(found["totalCount"], 4);
    assert_eq!(found["classes"][3], json!({ "name": "Api", "location": "Core/Types.cs:9:14" }));
    review_and_commit(&mut server, &fixture, "seal-classes", json!({}));
    assert_eq!(fixture.read("Core/Types.cs"), expected);
}
