//! Stages, commits and builds one action of each of many providers.

use std::collections::BTreeSet;

use hone_testkit::{Fixture, Server};
use serde_json::json;

use crate::diagnostics_rules::{self as rules, NET10, project};

/// The start of a title, a file with a selection in `[|` and `|]`, and text that the namespace then holds.
#[rustfmt::skip]
const CASES: &[(&str, &str, &str)] = &[
    ("Extract method", "class C { int M(int a) {\n[|var b = a * 2;|]\nreturn b; } }", "int NewMethod(int a)"),
    ("Inline temporary variable", "class C { int M(int a) { var [||]b = a * 2; return b + 1; } }", "return a * 2 + 1;"),
    ("Encapsulate field: 'total' (and use", "class C { public int [||]total; int M() => total; }", "int M() => Total;"),
    ("Implement interface", "class C : [||]IComparable { }", "public int CompareTo(object? obj)"),
    ("Implement abstract class", "abstract class B { public abstract void M(); }\nclass [||]C : B { }", "public override void M()"),
    ("using System.Text;", "class C { [||]StringBuilder? text; }", "using System.Text;"),
    ("System.Text.Encoding", "class C { [||]Encoding? text; }", "System.Text.Encoding? text"),
    ("Remove unnecessary usings", "[||]using System.Text;\nclass C { }", "namespace N7;\r\n\r\nclass C"),
    ("Move type to Moved.cs", "class Kept { }\nclass [||]Moved { }", "Moved.cs"),
    ("Rename file to Named.cs", "class [||]Named { }", "Named.cs"),
    ("Convert to LINQ", "class C { IEnumerable<int> M(int[] all) { [||]foreach (var x in all) { if (x > 1) yield return x; } } }", "where x > 1"),
    ("Make static", "class C { public int [||]M() => 1; }", "public static int M()"),
    ("Use 12", "class C { int M() => [||]13; }", "=> 12;"),
    ("Invert if", "class C { int M(bool a) { [||]if (a) { return 1; } else { return 2; } } }", "if (!a)"),
    ("Convert to 'for'", "class C { void M(int[] all) { [||]foreach (var x in all) { M([x]); } } }", "i < all.Length"),
    ("Convert to 'foreach'", "class C { void M(int[] all) { [||]for (int i = 0; i < all.Length; i++) { M([all[i]]); } } }", "foreach ("),
    ("Convert to interpolated string", "class C { string M(int a) => [||]\"a\" + a; }", "$\"a{a}\""),
    ("Introduce constant for '42'", "class C { int M() { return [|42|]; } }", "private const int"),
    ("Generate method 'Missing'", "class C { int M() => [||]Missing(1); }", "private int Missing(int"),
    ("Generate property 'Size'", "class C { int M() => [||]Size; }", "int Size { get;"),
    ("Generate class 'Absent' in new file", "class C { object M() => new [||]Absent(); }", "Absent.cs"),
    ("Generate constructor 'C(int a)'", "class C { [|int a;|] }", "this.a = a;"),
    ("Generate Equals and GetHashCode", "class C { [|int a;|] }", "HashCode.Combine(a)"),
    ("Add null check", "class C { void M(string [||]text) { } }", "ArgumentNullException"),
    ("Use block body for method", "class C { int [||]M() => 1; }", "return 1;"),
    ("Convert to full property", "class C { public int [||]Size { get; set; } }", "private int size;"),
    ("Replace 'GetSize' with property", "class C { int [||]GetSize() => 1; int M() => GetSize(); }", "int M() => Size;"),
    ("Inline 'Twice(int a)'", "class C { int M() => [||]Twice(2); private int Twice(int a) => a * 2; }", "2 * 2"),
    ("Add readonly modifier", "class C { int [||]a = 1; int M() => a; }", "readonly int a"),
    ("Remove unused variable", "class C { void M() { int [||]a; } }", "void M() { }"),
    ("Make method async", "class C { Task M() { [||]await Task.Yield(); } }", "async Task"),
    ("Convert to 'switch' statement", "class C { int M(int a) { [||]if (a == 1) return 5; else if (a == 2) return 6; else return 7; } }", "case 2:"),
    ("Use primary constructor", "class C { readonly int a; public [||]C(int a) { this.a = a; } }", "class C(int a)"),
    ("Convert to positional record", "class [||]C { public int A { get; init; } }", "record C(int A)"),
    ("Add argument name 'a'", "class C { int M(int a) => M([||]1); }", "M(a: 1)"),
];

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[test]
fn many_kinds_of_action_are_staged_committed_and_built() {
    let fixture = Fixture::new(&format!("{}//- App/App.csproj\n{}", rules::FILES, project(NET10, "")));
    fixture.build("Debug");
    let project_file = fixture.read("App/App.csproj");
    let mut ranges = Vec::new();
    for (number, (_, code, _)) in CASES.iter().enumerate() {
        let text = format!("// é\nnamespace N{number};\n{code}\n").replace('\n', "\r\n");
        let [start, end] = ["[|", "|]"].map(|mark| text[..text.find(mark).unwrap()].chars().count());
        ranges.push(json!({ "start": start, "length": end - start - 2 }));
        let text = text.replace("[|", "").replace("|]", "");
        fixture.write(&format!("App/N{number}/Case.cs"), format!("{BYTE_ORDER_MARK}{text}"));
    }
    let mut server = Server::open(&fixture, &[Server::AUTONOMOUS, &["--max-transaction-revisions", "99"]].concat());
    server.ok("transaction-start", json!({}));
    let mut missing = Vec::new();
    for (number, ((title, ..), range)) in CASES.iter().zip(ranges).enumerate() {
        let envelope =
            server.call("list-code-actions", json!({ "document": format!("App/N{number}/Case.cs"), "range": range }));
        assert!(envelope["ok"] == true && envelope["warnings"].is_null(), "{title}: {envelope:#}");
        let actions = envelope["data"]["actions"]["items"].as_array().cloned().unwrap_or_default();
        match actions.iter().find(|action| action["title"].as_str().unwrap().starts_with(title)) {
            Some(action) => {
                let staged = server.ok("stage-code-action", json!({ "actionId": action["actionId"] }));
                assert_eq!(staged["summary"], action["title"]);
            }
            None => missing
                .push(format!("{title} is not among {}", json!(Vec::from_iter(actions.iter().map(|it| &it["title"]))))),
        }
    }
    assert!(missing.is_empty(), "{}", missing.join("\n"));
    let providers = server.ok("transaction-preview", json!({}))["providers"].take();
    let providers: BTreeSet<_> = providers.as_object().unwrap().values().map(|it| it["typeName"].to_string()).collect();
    assert!(providers.len() >= 30, "{providers:#?}");
    server.ok("transaction-commit", json!({}));

    let files = fixture.snapshot();
    for (number, (title, _, expected)) in CASES.iter().enumerate() {
        let mut all = String::new();
        for path in files.keys().filter(|path| path.starts_with(&format!("App/N{number}/")) && path.ends_with(".cs")) {
            let text = fixture.read(path);
            assert!(
                !text.replace("\r\n", "").contains(['\r', '\n']),
                "{title} mixed the line ends of {path}: {text:?}"
            );
            assert!(
                !path.ends_with("Case.cs") || text.starts_with(BYTE_ORDER_MARK) && text.contains('é'),
                "{title}: {text:?}"
            );
            all += &format!("{path}\n{text}");
        }
        if !all.contains(expected) {
            missing.push(format!("{title} did not give {expected}:\n{all}"));
        }
    }
    assert!(missing.is_empty(), "{}", missing.join("\n"));
    assert_eq!(fixture.read("App/App.csproj"), project_file);
    fixture.build("Debug");
}
