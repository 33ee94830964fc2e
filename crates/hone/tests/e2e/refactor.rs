//! Refactorings, from the cases in `refactor/`.
//!
//! A file starts with the files that its cases share. Each case is `=== title`, then a tool with its arguments and
//! any error code, then code for `Lib/CaseN.cs`, in which `//- path` starts further files. `NS` stands for the case's
//! namespace. `¦` marks the symbol, `«old→new»` a change, and `⚠` each place that a refusal lists.

use std::collections::BTreeSet;

use hone_testkit::{Fixture, Hone, Server};
use serde_json::{Value, json};

struct Case {
    title: String,
    tool: String,
    arguments: Value,
    error: Option<String>,
    /// Paths, which may hold a change too, with their marked text.
    files: Vec<(String, String)>,
}

impl Case {
    fn parse(number: usize, text: &str) -> Self {
        let text = text.replace("NS", &format!("Case{number}"));
        let [title, request, code] = text.splitn(3, '\n').collect::<Vec<_>>()[..] else { panic!("no code: {text}") };
        let (tool, rest) = request.split_once(' ').unwrap();
        let (arguments, error) = rest.split_at(rest.rfind('}').unwrap() + 1);
        let code = format!("Lib/Case{number}.cs\nnamespace Case{number};\n{}\n", code.trim_end());
        let file = |file: &str| file.split_once('\n').map(|(path, text)| (path.to_owned(), text.to_owned())).unwrap();
        Self {
            title: title.to_owned(),
            tool: tool.to_owned(),
            arguments: serde_json::from_str(arguments).unwrap(),
            error: error.split_whitespace().next().map(str::to_owned),
            files: code.split("//- ").map(file).collect(),
        }
    }

    fn places(&self, mark: char) -> BTreeSet<String> {
        let mut places = BTreeSet::new();
        for (path, text) in &self.files {
            for (row, line) in side(text, 0).lines().enumerate() {
                let columns = line.match_indices(mark).map(|(at, _)| unmarked(&line[..at]).encode_utf16().count() + 1);
                places.extend(columns.map(|column| format!("{}:{}:{column}", side(path, 0), row + 1)));
            }
        }
        places
    }

    /// Runs the case and commits its result. Gives what went wrong.
    fn run(&self, fixture: &Fixture, server: &mut Server) -> Result<(), String> {
        let mut expected = fixture.snapshot();
        for (path, text) in &self.files {
            expected.remove(&side(path, 0));
            if !side(path, 1).is_empty() {
                expected.insert(side(path, 1), unmarked(&side(text, 1)).into_bytes());
            }
        }
        let mut arguments = self.arguments.clone();
        if let Some(place) = self.places('¦').pop_first() {
            arguments["symbol"] = place.into();
        }
        server.ok("transaction-start", json!({}));
        let reply = server.call(&self.tool, arguments);
        server
            .ok(if reply["data"]["staged"] == true { "transaction-commit" } else { "transaction-rollback" }, json!({}));
        let listed = places(&reply["diagnostics"]);
        if reply["error"]["code"].as_str() != self.error.as_deref() || listed != self.places('⚠') {
            return Err(format!(
                "{} at {listed:?}, expected {:?} at {:?}",
                reply["error"],
                self.error,
                self.places('⚠')
            ));
        }
        let actual = fixture.snapshot();
        match actual.keys().chain(expected.keys()).find(|path| actual.get(*path) != expected.get(*path)) {
            Some(path) => {
                Err(format!("{path} is:\n{}", String::from_utf8_lossy(actual.get(path).map_or(b"gone", Vec::as_slice))))
            }
            None => Ok(()),
        }
    }
}

/// The places of some items of a reply, less those in generated files.
fn places(items: &Value) -> BTreeSet<String> {
    let place = |item: &Value| {
        let location = &item["location"];
        Some(format!("{}:{}:{}", location["document"]["path"].as_str()?, location["line"], location["column"]))
    };
    items.as_array().into_iter().flatten().filter_map(place).filter(|place| !place.contains("/obj/")).collect()
}

/// Marked text as it is before (0) or after (1) its changes.
fn side(text: &str, which: usize) -> String {
    let part = |(position, part): (usize, &str)| match position % 2 {
        0 => part.to_owned(),
        _ => part.split('→').nth(which).unwrap().to_owned(),
    };
    text.split(['«', '»']).enumerate().map(part).collect()
}

fn unmarked(text: &str) -> String {
    text.replace(['¦', '⚠'], "")
}

fn serve(fixture: &Fixture) -> Server {
    Server::open(fixture, &[Server::AUTONOMOUS, &["--reply-format", "full"]].concat())
}

/// Runs every case against one server, and gives the solution that they leave.
fn check(text: &str) -> Fixture {
    check_prepared(text, |_| {})
}

fn check_prepared(text: &str, prepare: fn(&Fixture)) -> Fixture {
    let mut parts = text.split("=== ");
    let fixture = Fixture::new(parts.next().unwrap());
    let cases: Vec<_> = parts.enumerate().map(|(number, text)| Case::parse(number + 1, text)).collect();
    for (path, text) in cases.iter().flat_map(|case| &case.files) {
        fixture.write(&side(path, 0), unmarked(&side(text, 0)));
    }
    prepare(&fixture);
    let mut server = serve(&fixture);
    let failure =
        |case: &Case| case.run(&fixture, &mut server).err().map(|problem| format!("{}: {problem}", case.title));
    let failures: Vec<_> = cases.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    fixture
}

fn check_and_build(text: &str) -> Fixture {
    let fixture = check(text);
    fixture.build("Debug");
    fixture.build("Release");
    fixture
}

#[test]
fn renames() {
    check_and_build(include_str!("refactor/rename.txt"));
}

#[test]
fn other_defines_frameworks_and_linked_files() {
    check_and_build(include_str!("refactor/configurations.txt"));
}

#[test]
fn markup_and_generators() {
    let fixture = check_and_build(include_str!("refactor/generated.txt"));
    let found = serve(&fixture).ok("find-references", json!({ "symbol": "Case1.Order.Sum" }));
    let listed = places(&found["references"]["items"]);
    assert!(
        listed.contains("Lib/Case1View.razor:1:18") && listed.contains("Lib/Views/Case1.cshtml:2:11"),
        "{listed:?}"
    );
}

#[test]
fn what_a_generator_of_the_solution_calls() {
    check_prepared(include_str!("refactor/hooks.txt"), |fixture| fixture.build("Debug"));
}

#[test]
fn what_the_compiler_calls_without_a_token() {
    check(include_str!("refactor/lowering.txt"));
}

#[test]
fn what_cannot_be_verified() {
    check(include_str!("refactor/unverified.txt"));
}

#[test]
fn a_use_in_a_project_that_a_filter_leaves_out() {
    let fixture = Fixture::new(
        r#"
        //- Lib/Lib.csproj
        //- Lib/Order.cs
        public class Order { public int Total; }
        //- App/App.csproj refs Lib
        //- App/User.cs
        class User { int M(Order order) => order.Total; }
        //- Lib.slnf
        { "solution": { "path": "All.slnx", "projects": ["Lib/Lib.csproj"] } }
        "#,
    );
    let outcome = Hone::default().run(fixture.root(), &["rename", "Order.Total", "Sum", "--solution", "Lib.slnf"]);
    assert!(
        outcome.stderr.contains("UnverifiedOccurrences") && outcome.stderr.contains("App/User.cs:1:42"),
        "{outcome:?}"
    );
}

#[test]
fn faults_that_were_there_before() {
    check(include_str!("refactor/flawed.txt"));
}

#[test]
fn signature_changes() {
    check_and_build(include_str!("refactor/signature.txt"));
}

#[test]
fn deletions() {
    check_and_build(include_str!("refactor/delete.txt"));
}

#[test]
fn renames_in_turn_change_only_the_names_bytes_in_any_encoding() {
    let files = |name: &str| {
        let text = |class: &str, literal: &str, ends: [&str; 2]| {
            format!("class {class} {{{}  string M(Order o) => \"{literal}\" + o.{name};{}}}", ends[0], ends[1])
        };
        let utf16 = |text: String| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        [
            ("Order", format!("class Order {{ public int {name} => 1; }}\n").into_bytes()),
            ("Plain", text("Plain", "🙂é", ["\n", "\n"]).into_bytes()),
            ("Marked", format!("\u{feff}{}\r\n", text("Marked", "🙂", ["\r\n", "\r\n"])).into_bytes()),
            ("Wide", utf16(text("Wide", "🙂é", ["\r\n", "\n"]))),
            ("Legacy", text("Legacy", "é", ["\n", "\r\n"]).chars().map(|character| character as u8).collect()),
        ]
        .map(|(class, bytes)| (format!("Lib/{class}.cs"), bytes))
    };
    let fixture = Fixture::new("//- Lib/Lib.csproj");
    files("Total").iter().for_each(|(path, bytes)| fixture.write(path, bytes));
    let mut server = serve(&fixture);
    for (old, new) in [("Total", "Sum"), ("Sum", "Amount")] {
        server.ok("transaction-start", json!({}));
        server.ok("rename-symbol", json!({ "symbol": format!("Order.{old}"), "newName": new }));
        server.ok("transaction-commit", json!({}));
        files(new).iter().for_each(|(path, bytes)| assert_eq!(&fixture.read_bytes(path), bytes, "{path}"));
        // A write from outside makes the next call read the files again.
        files(new).iter().for_each(|(path, bytes)| fixture.write(path, bytes));
        fixture.write(&format!("Lib/After{new}.cs"), "");
        let found = server.ok("find-references", json!({ "symbol": format!("Order.{new}") }));
        assert_eq!(found["references"]["items"].as_array().map(Vec::len), Some(5), "{found}");
    }
}
