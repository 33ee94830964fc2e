use hone_testkit::{Fixture, Server};
use serde_json::{Value, json};

const FILES: &str = "
//- App/App.csproj
//- App/Flow.cs
class Flow
{
    int Sum(int[] values, int limit)
    {
        var total = 0;
        foreach (var value in values)
        {
            if (value < 0) continue;
            if (total > limit) return limit;
            total += value; // so far
        }
        Func<int> twice = () => { return total > 0 ? total * 2 : 0; };
        return twice();
    }
    long Wide => 1 + Sum([], 2);
    int field = Environment.ProcessorCount;
    void Guarded() { try { Inner(); } finally { field = 0; } void Inner() { throw null!; field++; } }
}
";

fn each(list: &Value, member: &str) -> Vec<String> {
    list["items"].as_array().unwrap().iter().map(|item| item[member].as_str().unwrap().to_owned()).collect()
}

#[test]
fn flow_is_analyzed_in_regions_bodies_and_expressions() {
    let fixture = Fixture::new(FILES);
    let mut server = Server::open(&fixture, &["--reply-format", "full"]);
    let at = |place: &str| json!({ "location": format!("App/Flow.cs:{place}") });
    let selecting =
        |text: &str| json!({ "location": { "selection": { "document": "App/Flow.cs", "selectedText": text } } });

    let control = server.ok("analyze-control-flow", at("8-10"));
    assert_eq!(each(&control["exits"], "kind"), ["ContinueStatement", "ReturnStatement"]);
    assert_eq!((&control["exitReachable"], &control["returns"]["items"][0]["line"]), (&json!(true), &json!(9)));
    assert_eq!(server.ok("analyze-control-flow", at("13:12"))["exitReachable"], false);
    assert_eq!(server.ok("analyze-control-flow", at("6-9"))["region"]["line"], 8);
    server.ok("analyze-control-flow", selecting("total += value;"));
    for wrong in [at("1"), at("5-9"), selecting("total += value; // so"), selecting("total > limit")] {
        server.fails("analyze-control-flow", wrong, "InvalidRequest");
    }

    let categories = ["variablesDeclared", "readInside", "writtenInside", "dataFlowsIn", "dataFlowsOut", "captured"];
    for (place, expected) in [
        (at("6-11"), ["value", "limit total value values", "total value", "limit total values", "total", "total"]),
        (selecting("total > limit"), ["", "limit total", "", "limit total", "", "total"]),
        (at("15"), ["", "this", "", "this", "", ""]),
    ] {
        let data = server.ok("analyze-data-flow", place.clone());
        assert_eq!(categories.map(|category| each(&data[category], "displayName").join(" ")), expected, "{place}");
    }

    for (arguments, owner, blocks) in [
        (json!({ "symbol": "Flow.Sum" }), "Flow.Sum(int[], int)", 13),
        (at("10:14"), "Flow.Sum(int[], int)", 13),
        (at("12:36"), "lambda expression", 6),
        (json!({ "symbol": "Flow.Wide" }), "Flow.Wide", 3),
        (json!({ "symbol": "Flow.field" }), "Flow.field", 3),
        (at("17:78"), "Inner()", 4),
    ] {
        let graph = server.ok("get-control-flow-graph", arguments.clone());
        let found = (&graph["owner"]["displayName"], &graph["blocks"]["totalCount"]);
        assert_eq!(found, (&json!(owner), &json!(blocks)), "{arguments}");
    }
    let guarded = server.ok("get-control-flow-graph", json!({ "symbol": "Guarded", "maxBlocks": 2 }));
    assert_eq!(each(&guarded["regions"], "kind"), ["Root", "LocalLifetime", "TryAndFinally", "Try", "Finally"]);
    assert_eq!(
        (each(&guarded["blocks"], "kind"), &guarded["blocks"]["hasMore"]),
        (vec!["Entry".into(), "Block".into()], &json!(true))
    );
    for wrong in [json!({}), json!({ "symbol": "Flow" }), json!({ "symbol": "System.String.Trim()" })] {
        server.fails("get-control-flow-graph", wrong, "InvalidRequest");
    }

    let mut sum = selecting("1 + Sum([], 2)");
    let tree = server.ok("get-operation-tree", sum.clone());
    assert_eq!(
        (&tree["root"]["kind"], &tree["root"]["type"], &tree["truncated"]),
        (&json!("Binary"), &json!("int"), &json!(false))
    );
    assert_eq!(tree["root"]["children"][0]["hasConstantValue"], true);
    sum["maxDepth"] = 1.into();
    let shallow = server.ok("get-operation-tree", sum.clone());
    let cut = ["/truncated", "/root/truncated", "/root/children/0/truncated", "/root/children/1/truncated"];
    assert_eq!(cut.map(|path| shallow.pointer(path).unwrap() == true), [true, false, false, true]);
    sum["nodesLimit"] = 0.into();
    assert_eq!(server.ok("get-operation-tree", sum), json!({ "root": null, "truncated": true }));

    let mut compact = Server::open(&fixture, &[]);
    let lines = [
        "Binary bool 9:17 | total > limit",
        " LocalReference int 9:17 | total",
        " ParameterReference int 9:25 | limit",
    ];
    assert_eq!(compact.ok("get-operation-tree", at("9:17-9:30"))["root"]["items"], json!(lines));
    let lines = ["0 Entry -> 1", "1 Block -> 2", " Conversion long 15:18 | 1 + Sum([], 2)", "2 Exit"];
    assert_eq!(compact.ok("get-control-flow-graph", json!({ "symbol": "Wide" }))["blocks"]["items"], json!(lines));
}
