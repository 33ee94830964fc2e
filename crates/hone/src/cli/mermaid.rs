//! Draws full replies as Mermaid flowcharts. Arrows point at what is depended on.

use serde_json::Value;

use super::terminal::{PLAIN, paint};

pub const TOOLS: [&str; 2] = ["get-dependency-graph", "get-type-hierarchy"];

pub fn draw(data: &Value) -> Vec<String> {
    let mut chart = Chart::default();
    if data["nodes"].is_object() {
        chart.add_graph(data);
    } else {
        chart.add_hierarchy(data);
    }
    let nodes = chart.nodes.values().enumerate().map(|(index, label)| format!("  n{index}[\"{}\"]", escape(label)));
    let is_cut = data.as_object().into_iter().flatten().any(|(_, list)| list["hasMore"] == true);
    let cut = is_cut.then(|| "  more[\"Not everything is shown: raise the limits\"]".to_owned());
    ["flowchart BT".to_owned()].into_iter().chain(nodes).chain(chart.edges).chain(cut).collect()
}

#[derive(Default)]
struct Chart<'a> {
    /// Labels by id.
    nodes: indexmap::IndexMap<&'a str, &'a str>,
    edges: Vec<String>,
}

impl<'a> Chart<'a> {
    fn add_graph(&mut self, data: &'a Value) {
        for node in items(&data["nodes"]) {
            self.node(&node["id"], &node["displayName"]);
        }
        for edge in items(&data["edges"]) {
            let from = self.node(&edge["fromId"], &edge["fromDisplayName"]);
            let to = self.node(&edge["toId"], &edge["toDisplayName"]);
            self.edges.push(format!("  n{from} --> n{to}"));
        }
    }

    fn add_hierarchy(&mut self, data: &'a Value) {
        let subject = self.symbol(&data["type"]);
        let mut child = subject;
        for base in items(&data["baseTypes"]) {
            let parent = self.symbol(base);
            self.edges.push(format!("  n{child} --> n{parent}"));
            child = parent;
        }
        for interface in items(&data["interfaces"]) {
            let interface = self.symbol(interface);
            self.edges.push(format!("  n{subject} -.-> n{interface}"));
        }
        // The reply gives a descendant's depth, not its parent.
        for derived in items(&data["derivedTypes"]) {
            let (node, depth) = (self.symbol(&derived["type"]), &derived["depth"]);
            let arrow = if depth == 1 { "-->".to_owned() } else { format!("-- \"{depth} levels\" -->") };
            self.edges.push(format!("  n{node} {arrow} n{subject}"));
        }
    }

    fn symbol(&mut self, symbol: &'a Value) -> usize {
        self.node(&symbol["displayName"], &symbol["displayName"])
    }

    fn node(&mut self, id: &'a Value, label: &'a Value) -> usize {
        self.nodes.insert_full(id.as_str().unwrap_or_default(), label.as_str().unwrap_or_default()).0
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list["items"].as_array().into_iter().flatten()
}

fn escape(label: &str) -> String {
    let entity = |character: char| match character {
        '"' | '#' | '&' | '<' | '>' | '`' | '%' => format!("#{};", u32::from(character)),
        _ => character.to_string(),
    };
    paint(PLAIN, label.chars().map(entity).collect::<String>())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn hierarchies_and_graphs_are_drawn() {
        let named = |name: &str| json!({ "displayName": name });
        let hierarchy = json!({
            "type": named("Box<T>"),
            "baseTypes": { "items": [named("Base"), named("object")] },
            "interfaces": { "items": [named("IBox")] },
            "derivedTypes": { "items": [{ "type": named("Crate"), "depth": 2 }] },
        });
        let expected = [
            "flowchart BT",
            "  n0[\"Box#60;T#62;\"]",
            "  n1[\"Base\"]",
            "  n2[\"object\"]",
            "  n3[\"IBox\"]",
            "  n4[\"Crate\"]",
            "  n0 --> n1",
            "  n1 --> n2",
            "  n0 -.-> n3",
            "  n4 -- \"2 levels\" --> n0",
        ];
        assert_eq!(draw(&hierarchy), expected);

        let graph = json!({
            "nodes": { "items": [{ "id": "a", "displayName": "App" }, { "id": "b", "displayName": "\"Core\"" }] },
            "edges": {
                "items": [{ "fromId": "a", "fromDisplayName": "App", "toId": "b", "toDisplayName": "\"Core\"" }],
                "hasMore": true,
            },
        });
        assert_eq!(draw(&graph)[1..4], ["  n0[\"App\"]", "  n1[\"#34;Core#34;\"]", "  n0 --> n1"]);
        assert!(draw(&graph)[4].starts_with("  more["));
    }
}
