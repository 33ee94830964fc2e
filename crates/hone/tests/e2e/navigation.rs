//! The navigation tools on one solution with two frameworks, a linked file, Razor markup and tests.

use hone_testkit::{Client, Fixture, Hone, Server};
use serde_json::{Value, json};

const FILES: &str = include_str!("navigation_fixture.txt");

/// Each `> tool arguments list` is followed by the compact rows that the list must hold, in order.
const LISTS: &str = include_str!("navigation_lists.txt");

struct Case<'a> {
    tool: &'a str,
    arguments: Value,
    list: &'a str,
    rows: Vec<&'a str>,
}

fn cases() -> impl Iterator<Item = Case<'static>> {
    LISTS.split("\n> ").skip(1).map(|case| {
        let mut lines = case.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let (tool, rest) = lines.next().unwrap().split_once(' ').unwrap();
        let (arguments, list) = rest.rsplit_once(' ').unwrap();
        Case { tool, arguments: serde_json::from_str(arguments).unwrap(), list, rows: lines.collect() }
    })
}

/// The strings of a compact list, each after its file if it has one.
fn rows_of(list: &Value) -> Vec<String> {
    let strings = |items: &Value| -> Vec<String> {
        let text = |item: &Value| item.as_str().map_or_else(|| item.to_string(), str::to_owned);
        items.as_array().into_iter().flatten().map(text).collect()
    };
    let files = list["files"].as_object().into_iter().flatten();
    let placed = files.flat_map(|(path, rows)| strings(rows).into_iter().map(move |row| format!("{path}:{row}")));
    placed.chain(strings(&list["items"])).collect()
}

fn check_lists<'a>(server: &mut Server, cases: impl Iterator<Item = Case<'a>>) {
    let mut failures = String::new();
    for Case { tool, arguments, list, rows } in cases {
        let found = rows_of(&server.ok(tool, arguments.clone())[list]);
        if found != rows {
            failures += &format!("\n> {tool} {arguments} {list}\n{}\n", found.join("\n"));
        }
    }
    assert!(failures.is_empty(), "these lists differ:\n{failures}");
}

/// Every member of `expected` is in `found`. Lists must be of the same length.
fn holds(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (Value::Object(found), Value::Object(expected)) => {
            expected.iter().all(|(key, member)| found.get(key).is_some_and(|found| holds(found, member)))
        }
        (Value::Array(found), Value::Array(expected)) => {
            found.len() == expected.len() && found.iter().zip(expected).all(|(found, item)| holds(found, item))
        }
        _ => found == expected,
    }
}

#[track_caller]
fn check(server: &mut Server, tool: &str, arguments: Value, expected: Value) {
    let found = server.ok(tool, arguments.clone());
    assert!(holds(&found, &expected), "{tool} {arguments}: {found:#}");
}

#[test]
fn compact_replies() {
    let fixture = Fixture::new(FILES);
    let server = &mut Server::open(&fixture, &[]);
    check_lists(server, cases());

    for (symbol, expected) in [
        ("Order.Add(int, string)", json!({ "returnType": "void", "documentation": "<summary>Adds a line.</summary>" })),
        (
            "Discount.Off",
            json!({ "modifiers": ["abstract"], "documentation": "<summary>What is taken off.</summary>" }),
        ),
        ("string.Length", json!({ "type": "int", "accessibility": "Public" })),
    ] {
        check(server, "get-symbol-info", json!({ "symbol": symbol, "includeDocumentation": true }), expected);
    }
    let library = rows_of(&server.ok("get-symbol-source", json!({ "symbol": "System.IDisposable" }))["declarations"]);
    assert!(library[0].starts_with("/// <summary>") && library[1] == "interface IDisposable", "{library:?}");
    assert!(library[2].starts_with("  void Dispose() // "), "{library:?}");

    let cut = server.call("find-derived-types", json!({ "symbol": "IDiscount", "maxDepth": 2 }));
    assert!(cut["warnings"][0]["message"].as_str().unwrap().contains("maxDepth 3"), "{cut}");

    for (tool, arguments, code) in [
        ("search-symbols", json!({}), "InvalidRequest"),
        ("search-symbols", json!({ "query": "Order", "kinds": ["thing"] }), "InvalidRequest"),
        ("find-callees", json!({}), "InvalidRequest"),
        ("find-callees", json!({ "symbol": "Bulk.Rate", "maxDepth": 0 }), "InvalidRequest"),
        ("find-derived-types", json!({ "symbol": "Bulk.Rate" }), "InvalidRequest"),
        ("find-overrides", json!({ "symbol": "Bulk" }), "InvalidRequest"),
        ("find-overloads", json!({ "symbol": "Off" }), "SymbolAmbiguous"),
        ("get-symbol-members", json!({ "symbol": "Order.Lines" }), "InvalidRequest"),
        ("get-document-outline", json!({ "document": "Core/Missing.cs" }), "DocumentNotFound"),
        ("find-dependency-cycles", json!({ "nodesLimit": 3 }), "AnalysisLimitExceeded"),
    ] {
        server.fails(tool, arguments, code);
    }

    // What a reply calls a symbol works as a selector, and so does its place.
    let graph = server.ok("get-dependency-graph", json!({ "granularity": "Symbol", "scope": "Core" }));
    for row in rows_of(&graph["nodes"]) {
        let name = row.split(" -> ").next().unwrap();
        check(server, "go-to-definition", json!({ "symbol": name }), json!({ "symbol": name }));
    }
    check(server, "go-to-definition", json!({ "symbol": "Core/Order.cs:5:22-21" }), json!({ "symbol": "Shop.Order" }));
    check(server, "get-symbol-info", json!({ "symbol": "Core/Order.cs:10:21" }), json!({ "symbol": "int" }));

    fixture.replace("App/Discounts.cs", "class Huge", "class Vast");
    check(server, "search-symbols", json!({ "query": "Huge" }), json!({ "symbols": { "total": 0 } }));
    check(server, "search-symbols", json!({ "query": "Vast" }), json!({ "symbols": { "total": 1 } }));
}

#[test]
fn full_replies() {
    let fixture = Fixture::new(FILES);
    let server = &mut Server::open(&fixture, &["--reply-format", "full"]);
    let named = |name: &str| json!({ "displayName": name });
    let list =
        |items: Value| json!({ "items": items, "hasMore": false, "totalCount": items.as_array().unwrap().len() });
    let mut check = |tool, arguments, expected| check(server, tool, arguments, expected);

    let app =
        json!({ "name": "App", "projectReferences": list(json!([{ "path": "Core/Core.csproj" }])), "documents": null });
    let core = json!({ "name": "Core", "targetFrameworks": ["net10.0", "net10.0-windows"] });
    let projects = json!({ "items": [app, core], "hasMore": true, "totalCount": 4 });
    check("get-solution-structure", json!({ "projectsLimit": 2 }), json!({ "projects": projects }));
    let options = json!({ "outputKind": "ConsoleApplication", "nullableContext": "Disable", "allowUnsafe": false });
    let details = json!({ "project": { "assemblyName": "App", "language": "C#" }, "compilationOptions": options });
    check("get-project-details", json!({ "project": "App" }), details);
    let values = json!({ "indent_size": "3", "dotnet_diagnostic.cs0169.severity": "error" });
    let config = json!({ "editorConfigPaths": [".editorconfig"], "options": values });
    check(
        "get-document-options",
        json!({ "document": "Core/Order.cs", "includeAnalyzerConfig": true }),
        json!({ "languageVersion": "14.0", "nullableContext": "Enable", "parseOptions": null, "analyzerConfig": config }),
    );
    let now =
        json!({ "name": "Now", "kind": "Method", "modifiers": ["static"], "location": { "line": 4, "column": 23 } });
    let clock = json!({ "name": "Clock", "accessibility": "Internal", "children": [now] });
    let root = json!({ "name": "Clock.cs", "kind": "Document", "children": [{ "name": "Shop", "children": [clock] }] });
    check(
        "get-document-outline",
        json!({ "document": "Shared/Clock.cs" }),
        json!({ "root": root, "truncated": false }),
    );
    check(
        "get-document-outline",
        json!({ "document": "Shared/Clock.cs", "maxDepth": 2 }),
        json!({ "truncated": true }),
    );

    let rush =
        json!({ "displayName": "Shop.RushOrder", "kind": "NamedType", "documentationCommentId": "T:Shop.RushOrder" });
    check("search-symbols", json!({ "metadataName": "rush" }), json!({ "symbols": list(json!([rush])) }));
    let library = json!({ "location": null, "isMetadata": true, "containingAssembly": "System.Console" });
    check("go-to-definition", json!({ "symbol": "System.Console" }), json!({ "definitions": list(json!([library])) }));
    let note = json!({ "name": "note", "type": { "nullableAnnotation": "Annotated" }, "defaultValue": "null" });
    check(
        "get-symbol-info",
        json!({ "symbol": "Order.Add(int, string)" }),
        json!({ "type": named("Shop.Order"), "parameters": list(json!([{ "refKind": "None" }, note])) }),
    );
    let part = json!({ "text": "11|    public static int Rate() => 5;" });
    check("get-symbol-source", json!({ "symbol": "Bulk.Rate" }), json!({ "declarations": list(json!([part])) }));
    let members = list(json!([named("Shop.App.Bulk.Off(Shop.Order)"), named("Shop.App.Bulk.Rate()")]));
    check("get-symbol-members", json!({ "symbol": "Bulk" }), json!({ "members": members }));
    let tag = json!({ "inherited": false, "namedArguments": [{ "name": "Weight", "type": "int", "value": "2" }] });
    check("get-symbol-attributes", json!({ "symbol": "Order" }), json!({ "attributes": list(json!([tag])) }));
    let around = json!({ "location": "Shared/Clock.cs:2:1", "beforeLines": 5, "afterLines": 0 });
    check("get-code-context", around, json!({ "text": "namespace Shop;\ninternal class Clock" }));

    let sites = json!({ "items": [{ "location": { "line": 12 }, "context": null }], "hasMore": true, "totalCount": 2 });
    let caller = json!({ "caller": named("Shop.Pricing.Checkout.Pay(Shop.Order)"), "callSites": sites });
    let once = json!({ "symbol": "IDiscount.Off", "callSitesPerCallerLimit": 1 });
    check("find-callers", once, json!({ "callers": list(json!([caller])) }));
    let huge = list(json!([{ "type": named("Shop.App.Huge"), "depth": 1, "derivedTypes": [] }]));
    let bases = list(json!([named("Shop.App.Discount"), named("object")]));
    check("get-type-hierarchy", json!({ "symbol": "Bulk" }), json!({ "baseTypes": bases, "derivedTypes": huge }));
    let counts = json!({ "referenceCount": 3, "callerCount": 1, "overrideCount": 2, "publicSurfaceCount": 1 });
    check("get-change-impact", json!({ "symbol": "Discount.Off" }), json!({ "impact": counts }));

    let edge = json!({ "fromId": "namespace:Shop.Pricing", "toId": "namespace:Shop", "kind": "Dependency" });
    let nodes = list(json!([{ "kind": "Namespace", "symbol": null }, named("Shop.Pricing")]));
    let namespaces = json!({ "scope": "Core", "granularity": "Namespace" });
    check("get-dependency-graph", namespaces, json!({ "nodes": nodes, "edges": list(json!([edge])) }));
    let cycle = json!({ "nodes": [{ "id": "type:Shop.Order" }, { "symbol": named("Shop.OrderLine") }] });
    check("find-dependency-cycles", json!({}), json!({ "cycles": list(json!([cycle])) }));
    let never =
        json!({ "symbol": named("Tidy.Used.never"), "confidence": "High", "reasons": ["CS0169", "never used"] });
    let second = json!({ "scope": "App/Tidy.cs", "includeInternal": true, "offset": 1, "candidatesLimit": 1 });
    check("find-unused-symbols", second, json!({ "candidates": { "items": [never], "hasMore": true } }));
    let copies = list(json!([{ "symbol": named("Checks.Unrelated()") }, { "location": { "line": 20 } }]));
    let group = json!({ "statementCount": 3, "occurrences": copies });
    check("find-duplicate-code", json!({}), json!({ "groups": list(json!([group])) }));
    check("find-duplicate-code", json!({ "minimumStatements": 4 }), json!({ "groups": list(json!([])) }));

    for Case { tool, arguments, list, .. } in cases() {
        let reply = server.ok(tool, arguments.clone());
        let is_reshaped = matches!((tool, list), ("get-document-outline", _) | ("get-code-context", "text"));
        assert!(is_reshaped || reply[list]["totalCount"].is_u64(), "{tool} {arguments}: {reply:#}");
    }
}

#[test]
fn long_replies_come_in_pages() {
    const COUNT: usize = 1500;
    let method = |number| format!("    [Fact] public void Check{number}() => Check{}();\n", number + 1);
    let methods: String = (0..COUNT).map(method).collect();
    let fixture = Fixture::new("//- App/App.csproj\n//- App/Fact.cs\npublic class FactAttribute : Attribute;");
    fixture.write("App/Big.cs", format!("public class Big {{\n{methods}    void Check{COUNT}() {{ }}\n}}\n"));
    let mut server = Server::open(&fixture, &[]);
    let last = format!("Check{COUNT}");
    for (tool, mut arguments, list, total) in [
        ("search-symbols", json!({ "query": "check", "symbolsLimit": 9999 }), "symbols", COUNT + 1),
        ("get-symbol-source", json!({ "symbol": "Big" }), "declarations", COUNT + 3),
        ("get-code-context", json!({ "location": "App/Big.cs:1-1503", "afterLines": 0 }), "text", COUNT + 3),
        ("get-document-outline", json!({ "document": "App/Big.cs", "nodesLimit": 2000 }), "nodes", COUNT + 2),
        ("get-symbol-members", json!({ "symbol": "Big", "membersLimit": 9999 }), "members", COUNT + 1),
        ("find-callers", json!({ "symbol": "FactAttribute", "callersLimit": 9999 }), "callers", COUNT),
        ("get-test-impact", json!({ "symbol": last, "testsLimit": 9999 }), "tests", COUNT),
        ("get-dependency-graph", json!({ "granularity": "Symbol", "nodesLimit": 9999 }), "nodes", COUNT + 3),
    ] {
        let mut rows = Vec::new();
        loop {
            let reply = server.call(tool, arguments.clone());
            assert!(reply.to_string().len() < 17_000, "{tool}");
            let page = &reply["data"][list];
            assert_eq!(page["total"], total, "{tool}: {reply}");
            rows.extend(rows_of(page));
            if page["offset"].is_null() {
                break;
            }
            arguments["offset"] = page["offset"].clone();
        }
        rows.sort();
        rows.dedup();
        assert_eq!(rows.len(), total, "{tool}");
    }
}

#[test]
fn a_stored_index_answers_without_the_worker() {
    let asks_worker = ["get-symbol-attributes", "get-code-context", "find-duplicate-code"];
    let is_stored =
        |case: &Case<'_>| !asks_worker.contains(&case.tool) && !case.arguments.to_string().contains(":12:13");
    let (fixture, hone) = (Fixture::new(FILES), Hone::default().with_private_cache());
    let worker = hone.cache_directory.join("worker");
    for is_cold in [true, false] {
        let mut server = Server::start_with(hone.clone(), &[], Client::default());
        server.open_workspace(&fixture);
        check_lists(&mut server, cases().filter(is_stored));
        server.close();
        hone.run(fixture.root(), &["rename", "IDiscount", "IRebate"]).success();
        assert_eq!(worker.exists(), is_cold);
        if is_cold {
            hone.run(fixture.root(), &["index"]).success();
            std::fs::remove_dir_all(&worker).unwrap();
        }
    }
}

#[test]
fn a_test_reaches_a_contract_through_an_override_of_its_implementation() {
    let fixture = Fixture::new(
        "
        //- Lib/Lib.csproj
        //- Lib/Renderers.cs
        interface IRenderer { void Render(); }
        abstract class Renderer : IRenderer { public abstract void Render(); }
        class Html : Renderer { public override void Render() { } }
        class FactAttribute : System.Attribute;
        class Checks { [Fact] void Renders() => new Html().Render(); }
        ",
    );
    let found = Server::open(&fixture, &[]).ok("get-test-impact", json!({ "symbol": "IRenderer.Render" }));
    assert_eq!(rows_of(&found["tests"]), ["Lib/Renderers.cs:5:28 Checks.Renders()"]);
}
