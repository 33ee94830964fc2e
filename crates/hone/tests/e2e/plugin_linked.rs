//! A Rust plugin that does what it should not, in the harness that plugin authors use.

use std::fs;

use hone::Harness;
use hone_model::{Change, ErrorCode, Result, Span, TextEdit};
use hone_plugin::{Context, MutationCandidate, MutationTool, Plugin, Registry};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

struct Configured(fn(&mut Registry));

impl Plugin for Configured {
    fn id(&self) -> &str {
        "unruly"
    }

    fn configure(&self, registry: &mut Registry) {
        self.0(registry);
    }
}

#[derive(Default)]
struct Propose;

#[derive(Deserialize, JsonSchema)]
struct Request {
    how: String,
}

impl MutationTool for Propose {
    type Request = Request;

    fn run(&self, Request { how }: Request, context: &Context<'_>) -> Result<MutationCandidate> {
        let solution = context.solution();
        let edit = |name: &str| {
            let edits = vec![TextEdit::new(Span::new(0, 0), "// ")];
            vec![Change::Edit { path: solution.root().join(name), edits }]
        };
        let (base, changes) = match how.as_str() {
            "panic" => panic!("Out of ink."),
            "other" => (solution.apply(&edit("Order.cs"))?, edit("Order.cs")),
            "project" => (solution.clone(), edit("App.csproj")),
            "outside" => {
                let path = solution.root().join("../Out.cs");
                (solution.clone(), vec![Change::Create { path, text: String::new(), project: None }])
            }
            "write" => {
                fs::write(solution.root().join("Direct.cs"), "class Direct;").unwrap();
                (solution.clone(), edit("Order.cs"))
            }
            _ => (solution.clone(), edit("Order.cs")),
        };
        Ok(MutationCandidate::new(&base, changes, how))
    }
}

#[test]
fn each_fault_costs_one_call() -> Result<()> {
    hone_testkit::sdk();
    let plugin = Configured(|registry| _ = registry.add_mutation_tool::<Propose>().with_name("propose"));
    let harness = Harness::new(plugin, &[("Order.cs", "class Order;")])?;
    for (how, code, words) in [
        ("panic", ErrorCode::PluginFailed, "The tool 'propose' of the plugin 'unruly' failed. Panic: Out of ink."),
        ("other", ErrorCode::InvalidMutationProposal, "another solution"),
        ("project", ErrorCode::UnsupportedChange, "App.csproj"),
        ("outside", ErrorCode::UnsupportedChange, "outside the workspace root"),
        ("write", ErrorCode::TransactionConflicted, ""),
    ] {
        let error = harness.commit("propose", json!({ "how": how })).unwrap_err();
        assert!(error.code == code && error.message.contains(words), "{how}: {error}");
        assert_eq!(harness.read("Order.cs")?, "class Order;");
    }
    harness.commit("propose", json!({ "how": "properly" }))?;
    assert_eq!(harness.read("Order.cs")?, "// class Order;");
    Ok(())
}

#[test]
fn a_plugin_that_cannot_be_admitted_says_why() {
    let cases: [(Configured, &str); 4] = [
        (Configured(|registry| _ = registry.add_mutation_tool::<Propose>().with_name("server-status")), "is taken"),
        (Configured(|registry| _ = registry.add_mutation_tool::<Propose>().with_name("two words")), "A name is"),
        (Configured(|registry| _ = registry.add_mutation_tool::<Propose>()), "A name is"),
        (Configured(|_| panic!("Out of ink.")), "Out of ink."),
    ];
    for (plugin, reason) in cases {
        let message = Harness::new(plugin, &[]).err().unwrap().message;
        assert!(message.contains(reason), "{message}");
    }
}
