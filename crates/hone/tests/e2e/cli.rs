use hone_testkit::{Fixture, Hone, Outcome};
use serde_json::Value;

use crate::shop;

const EDIT: &str = r#"{"edits":[{"path":"App/A.cs","oldText":"A","newText":"B"}]}"#;

fn one_class() -> Fixture {
    Fixture::new("//- App/App.csproj\n//- App/A.cs\nclass A { }\n")
}

#[test]
fn rename_shows_the_diff_and_writes_only_when_told() {
    let (hone, fixture) = (Hone::default(), shop());
    let before = fixture.snapshot();
    let preview = hone.run(fixture.root(), &["rename", "Order.Total", "Subtotal"]).success();
    assert!(preview.contains("+    public decimal Subtotal => _lines.Sum(line => line.Total);\n"), "{preview}");
    assert!(fixture.snapshot() == before);

    let written = hone.run(&fixture.path("src/Shop.Domain"), &["rename", "Order.cs:12:20", "Subtotal", "--commit"]);
    assert!(written.stderr.contains("Wrote 5 files."), "{written:?}");
    assert_eq!(written.success(), preview);
    fixture.build("Debug");
}

#[test]
fn rows_give_places_that_editors_can_follow_from_here() {
    let (hone, fixture) = (Hone::default(), shop());
    let rows = hone.run(&fixture.path("src/Shop.Pricing"), &["refs", "Order.Total"]).success();
    let places: Vec<_> = rows.lines().map(|row| row.split_once(": ").unwrap().0).collect();
    let expected = [
        "../Shop.App/Program.cs:11:46",
        "../Shop.Domain/Order.cs:12:20",
        "Checkout.cs:12:63",
        "IDiscount.cs:7:56",
        "Voucher.cs:7:57",
    ];
    assert_eq!(places, expected);

    let json = hone.run(fixture.root(), &["refs", "Order.Total", "--json", "--limit", "1"]).success();
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["data"]["references"]["offset"], 1);

    for (arguments, code, mention) in [
        (&["refs", "Totl"][..], 1, "SymbolNotFound"),
        (&["refs", "Total"], 2, "Order.Total"),
        (&["call", "find-refrences"], 2, "find-references"),
        (&["call", "find-references", "{symbol:A}"], 2, "not a JSON object"),
        (&["call", "server-status", "--commit"], 2, "nothing to commit"),
        (&["refs", "Order", "--dotnet", "missing/dotnet"], 4, "No .NET SDK"),
    ] {
        let outcome = hone.run(fixture.root(), arguments);
        assert!(outcome.code == Some(code) && outcome.stderr.contains(mention), "{arguments:?}: {outcome:?}");
        assert_eq!(outcome.stdout, "");
    }
}

#[test]
fn each_command_reaches_its_tool() {
    let (hone, fixture) = (Hone::default(), shop());
    for (command, expected) in [
        ("index", "Indexed 8 files in 3 projects."),
        ("search Disc --kind interface", "src/Shop.Pricing/IDiscount.cs:5:18: "),
        ("def Checkout.Settle", "src/Shop.Pricing/Checkout.cs:9:20: public Receipt Settle(Order order)"),
        ("callers Checkout.Settle --scope Shop.App", "src/Shop.App/Program.cs:9:24: "),
        ("impls IDiscount", "src/Shop.Pricing/Voucher.cs:5:21: "),
        ("outline src/Shop.Domain/Order.cs", "public void Add(Product product, int quantity)"),
        ("source Checkout.Settle", "src/Shop.Pricing/Checkout.cs:10:     {\n"),
        (r#"call get-type-hierarchy {"symbol":"IDiscount"} --mermaid"#, "  n1 --> n0\n"),
    ] {
        let printed = hone.run(fixture.root(), &command.split(' ').collect::<Vec<_>>()).success();
        assert!(printed.contains(expected), "{command}: {printed}");
    }
    assert_eq!(hone.run(fixture.root(), &["search", "zzz"]).code, Some(1));
}

#[test]
fn a_long_answer_is_whole_and_source_text_cannot_drive_the_terminal() {
    let (hone, fixture) = (Hone::default(), one_class());
    let uses: String = (0..1000).map(|index| format!("A? field{index}; // \u{1b}[2J\u{9b}\n")).collect();
    fixture.write("App/Uses.cs", format!("class Uses {{\n{uses}}}"));
    let rows = hone.run(fixture.root(), &["refs", "A"]).success();
    assert_eq!(rows.lines().count(), 1001);
    assert!(rows.ends_with("field999; // \\u{1b}[2J\\u{9b}\n"), "{:?}", rows.lines().last());

    let mut command = hone.command();
    command.current_dir(fixture.root()).args(["refs", "A"]).env("CLICOLOR_FORCE", "1");
    let coloured = Outcome::of(&mut command).success();
    assert!(coloured.contains("\u{1b}[36m") && !coloured.contains("\u{1b}[2J"));
    assert_eq!(Outcome::of(command.env("NO_COLOR", "1")).success(), rows);
}

#[test]
fn a_mode_that_is_set_rules_over_commit() {
    let (hone, fixture) = (Hone::default(), one_class());
    let commit = |mode| hone.run(fixture.root(), &["call", "stage-edit", EDIT, "--commit", "--operational-mode", mode]);
    for (mode, code) in [
        ("inspection-only", "SourceMutationDisabled"),
        ("transactional", "ApprovalUnavailable"),
        ("approval-required", "ApprovalUnavailable"),
    ] {
        let outcome = commit(mode);
        assert!(outcome.code == Some(3) && outcome.stderr.contains(code), "{mode}: {outcome:?}");
        assert_eq!(fixture.read("App/A.cs"), "class A { }\n");
    }
    let json = hone.run(fixture.root(), &["call", "stage-edit", EDIT, "--commit", "--json"]).success();
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["data"]["committed"], true);
    assert_eq!(fixture.read("App/A.cs"), "class B { }\n");
}

#[test]
fn doctor_names_each_problem_and_its_remedy() {
    let (hone, fixture) = (Hone::default(), one_class());
    let healthy = hone.run(fixture.root(), &["doctor"]).success();
    assert!(["sdk", "worker", "recovery", "All.slnx"].iter().all(|subject| healthy.contains(subject)), "{healthy}");

    let without_sdk = hone.run(fixture.root(), &["doctor", "--dotnet", "missing/dotnet"]);
    assert!(without_sdk.code == Some(4) && without_sdk.stdout.contains("Install one"), "{without_sdk:?}");

    fixture.write("App/App.csproj", "<Project");
    let broken = hone.run(fixture.root(), &["doctor"]);
    assert!(broken.code == Some(4) && broken.stdout.contains("App.csproj"), "{broken:?}");
}

#[test]
fn completions_cover_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Outcome::of(Hone::default().command().args(["completions", shell])).success();
        assert!(script.contains("rename") && script.contains("operational-mode"), "{shell}");
    }
}

#[test]
fn doctor_retires_a_record_that_cannot_be_recovered_only_when_told() {
    let (hone, fixture) = (Hone::default(), one_class());
    hone.run(fixture.root(), &["call", "workspace-list"]).success();
    std::fs::write(hone.state_directory().join("recovery/torn.applying"), "torn").unwrap();
    let blocked = hone.run(fixture.root(), &["refs", "A"]);
    assert!(blocked.code == Some(4) && blocked.stderr.contains("hone doctor"), "{blocked:?}");
    let report = hone.run(fixture.root(), &["doctor", "--recover"]);
    assert!(report.code == Some(4) && report.stdout.contains("hone doctor --keep-current torn"), "{report:?}");
    hone.run(fixture.root(), &["doctor", "--keep-current", "torn"]).success();
    assert!(hone.state_directory().join("saved/torn/torn.applying").exists());
}
