//! Each call sees every write that finished before it, with a watcher and without.

use std::fs::{self, File};

use hone_host::Lifetime;
use hone_testkit::{Fixture, Server};
use serde_json::json;

use crate::transaction_kit::*;

/// Rewrites a file in place, leaving its size and modification time as they were.
pub fn rewrite_unseen(fixture: &Fixture, path: &str, old: &str, new: &str) {
    let modified = fs::metadata(fixture.path(path)).unwrap().modified().unwrap();
    fixture.replace(path, old, new);
    File::options().write(true).open(fixture.path(path)).unwrap().set_modified(modified).unwrap();
}

fn rename(fixture: &Fixture, from: &str, to: &str) {
    fs::rename(fixture.path(from), fixture.path(to)).unwrap();
}

#[test]
fn every_kind_of_change_is_seen_at_once() {
    let fixture = two_projects();
    let hosts = [Lifetime::Server, Lifetime::Command]
        .map(|lifetime| Embedded::open(&fixture, |config| config.lifetime = lifetime));
    let check = |what: &str, change: &dyn Fn()| {
        let snapshots = || hosts.each_ref().map(|host| host.call("read", json!({}))["snapshot"].take());
        let before = snapshots();
        assert_eq!(snapshots(), before, "before {what}");
        change();
        let sources = fixture.snapshot().into_iter().filter(|(path, _)| path.ends_with(".cs") && path.contains('/'));
        let expected = sources.map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap())).collect();
        hosts.iter().for_each(|host| assert_eq!(host.read(), expected, "{what}"));
        assert!(snapshots().iter().zip(&before).all(|(after, before)| after != before), "{what}");
    };
    check("an edit", &|| fixture.replace(ORDER, "=> 1", "=> 12"));
    check("an edit that keeps size and time", &|| rewrite_unseen(&fixture, ORDER, "12", "13"));
    check("a save by renaming", &|| {
        fixture.write("Core/Order.tmp", "public class Order;");
        rename(&fixture, "Core/Order.tmp", ORDER);
    });
    check("a new file", &|| fixture.write("Core/Line.cs", "class Line;"));
    check("a file in new directories", &|| fixture.write("Core/Deep/Er/Tax.cs", "class Tax;"));
    check("an edit there", &|| fixture.replace("Core/Deep/Er/Tax.cs", "Tax", "Vat"));
    check("a renamed directory", &|| rename(&fixture, "Core/Deep", "Core/Moved"));
    fs::create_dir_all(fixture.path("Core/Empty/Still")).unwrap();
    check("a file in a directory that was empty", &|| fixture.write("Core/Empty/Still/Late.cs", "class Late;"));
    check("a deleted directory", &|| fixture.remove("Core/Moved"));
    check("a project's directory replaced whole", &|| {
        rename(&fixture, "App", "Gone");
        fixture.write("App/App.csproj", fixture.read("Gone/App.csproj"));
        fixture.write(REPORT, "class Other;");
        fixture.remove("Gone");
    });
    check("an edit after that", &|| fixture.replace(REPORT, "Other", "Third"));
    check("a new build file", &|| {
        fixture.write(
            "Directory.Build.props",
            "<Project><PropertyGroup><LangVersion>12</LangVersion></PropertyGroup></Project>",
        );
    });
    fs::hard_link(fixture.path("Directory.Build.props"), fixture.path("Copy.props")).unwrap();
    check("an edit of a build file through a new name", &|| fixture.replace("Copy.props", ">12<", ">13<"));
    fixture.remove("Copy.props");
    check("more notices than the kernel keeps", &|| {
        (0..20_000).for_each(|round| {
            drop(File::options().create(true).append(true).open(fixture.path(&format!("Core/{}.txt", round % 2))))
        });
        fixture.replace("Core/Line.cs", "Line", "Row");
    });
    fixture.write("Shared.cs", "class Hard;");
    check("a hard link", &|| fs::hard_link(fixture.path("Shared.cs"), fixture.path("Core/Hard.cs")).unwrap());
    check("an edit through its other name", &|| fixture.replace("Shared.cs", "Hard", "Harder"));
    #[cfg(unix)]
    {
        fixture.write("Elsewhere/Soft.txt", "class Soft;");
        check("a link", &|| std::os::unix::fs::symlink("../Elsewhere/Soft.txt", fixture.path("Core/Soft.cs")).unwrap());
        check("an edit of its target", &|| fixture.replace("Elsewhere/Soft.txt", "Soft", "Softer"));
        fixture.remove("Core/Soft.cs");
        std::os::unix::fs::symlink("../.later", fixture.path("Core/Later")).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(50));
        let sees_it = || hosts.each_ref().map(|host| host.read().contains_key("Core/Later/Due.cs"));
        assert_eq!([sees_it(), sees_it()], [[false; 2]; 2]);
        fixture.write(".later/Due.cs", "class Due;");
        assert_eq!(sees_it(), [true; 2], "a link that starts to lead somewhere");
        fixture.remove(".later/Due.cs");

        fixture.write("Core/Inner/Kept.cs", "class Kept;");
        std::thread::sleep(std::time::Duration::from_millis(50));
        hosts.iter().for_each(|host| drop(host.read()));
        rename(&fixture, "Core/Inner", "Outer");
        fs::create_dir(fixture.path("Core/Inner")).unwrap();
        std::os::unix::fs::symlink("../../Outer/Kept.cs", fixture.path("Core/Inner/Kept.cs")).unwrap();
        hosts.iter().for_each(|host| drop(host.read()));
        fixture.write("Outer/Kept.cs", "class Held;");
        hosts.iter().for_each(|host| assert_eq!(host.read()["Core/Inner/Kept.cs"], "class Held;"));
    }
}

#[cfg(unix)]
#[test]
fn a_condition_behind_a_dangling_link_is_tested_again() {
    let fixture = two_projects();
    let item = r#"<Compile Include="../Linked/src/Due.cs" Condition="Exists('../Linked/src/Due.cs')" />"#;
    fixture.replace("Core/Core.csproj", "</Project>", &format!("<ItemGroup>{item}</ItemGroup></Project>"));
    fixture.write("Far/Away/notes.txt", "");
    std::os::unix::fs::symlink("Far/Away/Later", fixture.path("Linked")).unwrap();
    let mut server = Server::open(&fixture, &[]);
    server.fails("go-to-definition", json!({ "symbol": "Due" }), "SymbolNotFound");
    fixture.write("Far/Away/Later/src/Due.cs", "class Due;");
    server.ok("go-to-definition", json!({ "symbol": "Due" }));
}

#[test]
fn answers_follow_the_disk_and_a_broken_solution_heals_by_itself() {
    let fixture = two_projects();
    let mut server = Server::open(&fixture, &[]);
    let references = |server: &mut Server| {
        let arguments = json!({ "symbol": "Order.Total", "includeDefinitions": false });
        server.ok("find-references", arguments)["references"].take()
    };
    assert!(references(&mut server)["files"][REPORT][0].as_str().unwrap().starts_with("3:"));
    let old_snapshot = server.snapshot.clone();
    fixture.replace(REPORT, "class Report", "\n\nclass Report");
    fixture.write("App/Extra.cs", "class Extra { int Get(Order order) => order.Total; }");
    let found = references(&mut server);
    assert!(found["total"] == 2 && found["files"][REPORT][0].as_str().unwrap().starts_with("5:"), "{found}");
    server.fails("find-references", json!({ "symbol": "Order", "expectedSnapshot": old_snapshot }), "SnapshotMismatch");

    let solution = fixture.read("All.slnx");
    fixture.write("All.slnx", "<Solution><<<<<<< HEAD");
    server.fails("find-references", json!({ "symbol": "Order" }), "WorkspaceOutOfDate");
    assert_eq!(server.ok("workspace-status", json!({}))["reloadRequired"], true);
    server.fails("workspace-reload", json!({}), "WorkspaceLoadFailed");
    fixture.write("All.slnx", solution);
    assert_eq!(references(&mut server)["total"], 2);
    assert_eq!(state(&mut server), "Ready");
}

#[test]
fn only_a_change_of_content_conflicts_with_a_transaction() {
    let fixture = two_projects();
    let mut server = Server::open(&fixture, Server::AUTONOMOUS);
    begin(&mut server, edit(ORDER, "Total => 1;", "Total => 1; public int Tax => 2;"));
    let staged = server.snapshot.clone();
    for path in [ORDER, REPORT, "Core/Core.csproj"] {
        fixture.write(path, fixture.read(path));
    }
    fixture.write("Core/notes.txt", "");
    fixture.build("Debug");
    assert_eq!((state(&mut server), &server.snapshot), (json!("TransactionActive"), &staged));
    server.ok("find-references", json!({ "symbol": "Order.Tax" }));
    server.ok("transaction-commit", json!({}));

    let changes: [(&str, &str, &dyn Fn()); 5] = [
        (REPORT, "Changed", &|| fixture.replace(REPORT, "Sum", "Add")),
        // The restore's output comes first among the inputs, and must not hide the edit.
        ("Core/Core.csproj", "Changed", &|| {
            fixture.remove("App/obj");
            fixture.replace("Core/Core.csproj", "</Project>", "<!-- --></Project>");
        }),
        ("App/New.cs", "Created", &|| fixture.write("App/New.cs", "")),
        ("App/New.cs", "Deleted", &|| fixture.remove("App/New.cs")),
        ("App/App.csproj", "Changed", &|| fixture.replace("App/App.csproj", "</Project>", "<!-- --></Project>")),
    ];
    for (path, kind, change) in changes {
        begin(&mut server, edit(ORDER, "Tax", "Vat"));
        change();
        let on_disk = fixture.snapshot();
        server.fails("find-references", json!({ "symbol": "Order" }), "TransactionConflicted");
        server.fails("stage-edit", edit(ORDER, "Vat", "Duty"), "TransactionConflicted");
        server.fails("transaction-commit", json!({}), "TransactionConflicted");
        let status = server.ok("workspace-status", json!({}));
        assert_eq!(
            (&status["externalChange"]["path"], &status["externalChange"]["kind"]),
            (&json!(path), &json!(kind))
        );
        assert_eq!(status["transaction"]["canCommit"], false);
        assert!(server.ok("transaction-preview", json!({ "includeDiff": true }))["diff"].to_string().contains("Vat"));
        assert_eq!(server.ok("transaction-rollback", json!({}))["state"], "Ready");
        assert_eq!(fixture.snapshot(), on_disk);
    }
}
