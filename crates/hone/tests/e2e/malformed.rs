//! Seeded, mostly well-shaped nonsense for every tool.

use fastrand::Rng;
use hone_testkit::Server;
use serde_json::{Map, Value, json};

use crate::shop;

const CALLS_PER_TOOL: usize = 30;

/// Each line is one text. Some name things in the sample, so that calls get past their selectors.
const TEXTS: &str = "
 
Order
Order.Total
Shop.Domain.Order.Add(Product, int)
IDiscount
T:System.String
M:
Order.Add(
<>(,,)[].
class
名前😀
\u{0}\u{1b}[2J
Shop.Domain
src/Shop.Domain/Order.cs
src/Shop.Domain/Order.cs:12:20
src/Shop.Domain/Order.cs:17:5-20:6
src/Shop.Domain/Order.cs:20:6-17:5
src/Shop.Domain/Order.cs:0:0
src/Shop.Domain/Order.cs:4294967295:4294967295
src/Shop.Domain/New.cs
src/Shop.Domain
:1:1
0f8fad5b-d9cb-469f-a165-70867728950e
{\"span\":";

#[test]
fn a_count_past_its_maximum_is_refused() {
    let fixture = shop();
    let mut server = Server::open(&fixture, &[]);
    for (tool, arguments) in [
        ("get-document-outline", json!({ "document": "src/Shop.Domain/Order.cs", "nodesLimit": 2001 })),
        ("find-references", json!({ "symbol": "Order", "referencesLimit": 1_u64 << 31 })),
    ] {
        assert!(server.fails(tool, arguments, "InvalidRequest").to_string().contains("an integer from 0 to"), "{tool}");
    }
}

#[test]
fn no_arguments_crash_the_server_or_write_a_file() {
    let fixture = shop();
    let before = fixture.snapshot();
    // Commits are declined, so whatever is staged must stay off the disk.
    let flags = ["--operational-mode", "transactional", "--reply-format", "full"];
    let mut server = Server::open(&fixture, &flags);
    let (mut random, mut crashes) = (Rng::with_seed(8), Vec::new());
    for tool in server.tools.clone() {
        let name = tool["name"].as_str().unwrap();
        server.call("transaction-rollback", json!({}));
        server.ok("transaction-start", json!({}));
        for _ in 0..CALLS_PER_TOOL {
            let mut arguments = object(&tool["inputSchema"], &mut random);
            // These two end most calls before they begin.
            for common in ["workspace", "expectedSnapshot"] {
                if random.u8(..10) > 0 {
                    arguments.remove(common);
                }
            }
            let mut envelope = server.call(name, arguments.clone().into());
            if let Some(id) = envelope["error"].get_mut("correlationId").filter(|id| id.is_string()) {
                let details = server.ok("get-error-details", json!({ "correlationId": id }));
                let shown: String = json!(arguments).to_string().chars().take(600).collect();
                crashes.push(format!("{name} {shown}: {}", details["error"]["exceptions"][0]["message"]));
            }
        }
    }
    assert!(crashes.is_empty(), "{}", crashes.join("\n"));
    assert!(fixture.snapshot() == before);
    assert!(server.close().success());
}

fn object(schema: &Value, random: &mut Rng) -> Map<String, Value> {
    let mut members = Map::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let is_required = schema["required"].as_array().is_some_and(|names| names.contains(&name.as_str().into()));
        if random.u8(..20) < if is_required { 19 } else { 6 } {
            members.insert(name.clone(), value(property, random));
        }
    }
    if random.u8(..30) == 0 {
        members.insert(text(random), json!(1));
    }
    members
}

fn value(schema: &Value, random: &mut Rng) -> Value {
    if random.u8(..15) == 0 {
        let misfits = json!([null, true, -1, 0.5, 1e300, u64::MAX, "", "null", [], [[null]], {}, { "": {} }]);
        return random.choice(misfits.as_array().unwrap()).unwrap().clone();
    }
    let choose = |choices: &Value, random: &mut Rng| random.choice(choices.as_array()?).cloned();
    if let Some(constant) = choose(&schema["enum"], random).or(schema.get("const").cloned()) {
        return constant;
    }
    if let Some(choice) = choose(&schema["anyOf"], random).or(choose(&schema["oneOf"], random)) {
        return value(&choice, random);
    }
    match schema["type"].as_str().or(schema["type"][0].as_str()) {
        Some("object") => object(schema, random).into(),
        Some("array") => (0..random.u8(..4)).map(|_| value(&schema["items"], random)).collect(),
        Some("integer") => json!(random.choice([0, 1, 2, 24, 300, i32::MAX as u32, u32::MAX])),
        Some("boolean") => random.bool().into(),
        _ => text(random).into(),
    }
}

fn text(random: &mut Rng) -> String {
    let line = random.choice(TEXTS.lines().collect::<Vec<_>>()).unwrap();
    line.repeat(if random.u8(..25) == 0 { 5000 } else { 1 })
}
