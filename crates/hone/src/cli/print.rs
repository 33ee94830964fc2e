//! Lays any compact reply out for a person. It knows the shapes that replies share, and no tool.

use anstyle::Style;
use hone_host::FileDiff;
use serde_json::{Map, Value};

use super::paths::Paths;
use super::terminal::{BOLD, CYAN, FAINT, GREEN, PLAIN, RED, YELLOW, paint};

/// A list of short values stays on one line up to this length.
const INLINE_CHARACTERS: usize = 80;

/// A whole result, under the names of its members.
pub fn result(data: &Value, paths: &Paths) -> Vec<String> {
    Printer { paths }.value(data)
}

/// Just the lists and texts of a result, as `grep` or `cat` would give them.
pub fn essence(data: &Value, paths: &Paths) -> Vec<String> {
    let printer = Printer { paths };
    let members = data.as_object().into_iter().flatten().map(|(_, member)| member);
    members.filter(|member| printer.inline(member).is_none()).flat_map(|member| printer.value(member)).collect()
}

/// A list that a reply may have cut.
pub fn is_list(value: &Value) -> bool {
    let is_known = |key: &String| ["total", "offset", "hasMore", "files", "items"].contains(&key.as_str());
    value.as_object().is_some_and(|members| members.contains_key("total") && members.keys().all(is_known))
}

pub fn warnings(envelope: &Value) -> Vec<String> {
    elements(&envelope["warnings"]).flat_map(|warning| labelled(YELLOW, "warning", &warning["message"])).collect()
}

pub fn failure(envelope: &Value, paths: &Paths) -> Vec<String> {
    let label = format!("error[{}]", text(&envelope["error"]["code"]));
    let mut lines = labelled(RED, &label, &envelope["error"]["message"]);
    lines.extend(elements(&envelope["diagnostics"]).flat_map(|diagnostic| result(diagnostic, paths)));
    lines.extend(warnings(envelope));
    // The other kinds speak of tools and snapshots, which a command handles by itself.
    let advice = &envelope["continuation"];
    if advice["kind"] == "ResolveExternally"
        && !text(&envelope["error"]["message"]).contains(text(&advice["instruction"]))
    {
        lines.extend(labelled(CYAN, "hint", &advice["instruction"]));
    }
    if envelope["error"]["code"] == "UnverifiedOccurrences" {
        let hint = r#"--allow-unverified, or "allowUnverified": true in a call, leaves these places as they are."#;
        lines.extend(labelled(CYAN, "hint", &hint.into()));
    }
    lines
}

pub fn diff(file: &FileDiff) -> impl Iterator<Item = String> {
    file.unified().enumerate().map(|(index, line)| {
        let style = match (index, line.chars().next()) {
            (0 | 1, _) => BOLD,
            (_, Some('@')) => CYAN,
            (_, Some('-')) => RED,
            (_, Some('+')) => GREEN,
            _ => PLAIN,
        };
        paint(style, line)
    })
}

pub fn elements(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn labelled(style: Style, label: &str, message: &Value) -> Vec<String> {
    let mut lines = text(message).lines().map(|line| paint(PLAIN, line));
    let first = format!("{}: {}", paint(style.bold(), label), lines.next().unwrap_or_default());
    [first].into_iter().chain(indented(lines)).collect()
}

fn indented(lines: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("  {line}"))
}

fn severity_style(text: &str) -> Style {
    match text.split(' ').next() {
        Some("Error") => RED,
        Some("Warning") => YELLOW,
        _ => FAINT,
    }
}

struct Printer<'a> {
    paths: &'a Paths,
}

impl Printer<'_> {
    fn value(&self, value: &Value) -> Vec<String> {
        match value {
            _ if is_list(value) => self.list(value),
            Value::Object(members) => self.record(members),
            Value::Array(items) => items.iter().flat_map(|item| self.item(item)).collect(),
            Value::String(text) if text.contains('\n') => text.lines().map(|line| paint(PLAIN, line)).collect(),
            _ => self.inline(value).into_iter().collect(),
        }
    }

    /// A value that fits beside its name.
    fn inline(&self, value: &Value) -> Option<String> {
        match value {
            Value::Object(_) => None,
            Value::String(text) => (!text.contains('\n')).then(|| paint(PLAIN, self.paths.shown(text))),
            Value::Array(items) => {
                let is_word = |item: &Value| !item.is_array() && !text(item).contains(' ');
                let words = items.iter().map(|item| self.inline(item).filter(|_| is_word(item)));
                Some(words.collect::<Option<Vec<_>>>()?.join(", ")).filter(|line| line.len() <= INLINE_CHARACTERS)
            }
            _ => Some(value.to_string()),
        }
    }

    fn record(&self, members: &Map<String, Value>) -> Vec<String> {
        if let Some(lines) = self.diagnostic(members) {
            return lines;
        }
        members.iter().flat_map(|(name, member)| self.member(name, member)).collect()
    }

    fn member(&self, name: &str, member: &Value) -> Vec<String> {
        let label = paint(BOLD, format!("{name}:"));
        match self.inline(member) {
            Some(inline) => vec![format!("{label} {inline}")],
            None if is_list(member) && member["total"] == 0 => vec![format!("{label} none")],
            None => [label].into_iter().chain(indented(self.value(member))).collect(),
        }
    }

    fn diagnostic(&self, members: &Map<String, Value>) -> Option<Vec<String>> {
        let (id, severity) = (members.get("id")?.as_str()?, members.get("severity")?.as_str()?);
        let mut lines = labelled(severity_style(severity), &format!("{severity} {id}"), members.get("message")?);
        if let Some(location) = members.get("location").and_then(Value::as_str) {
            lines[0].insert_str(0, &format!("{}: ", paint(CYAN, self.paths.shown(location))));
        }
        Some(lines)
    }

    /// One line for what is short, beginning with any location, and the rest below it.
    fn item(&self, item: &Value) -> Vec<String> {
        let Some(members) = item.as_object().filter(|_| !is_list(item)) else { return self.value(item) };
        if let Some(lines) = self.diagnostic(members) {
            return lines;
        }
        let (mut place, mut head, mut below, mut has_subject) = (None, Vec::new(), Vec::new(), false);
        for (name, member) in members {
            match (self.inline(member), member) {
                (Some(location), _) if name == "location" => place = Some(format!("{CYAN}{location}{CYAN:#}:")),
                (Some(subject), Value::String(_)) if !has_subject => {
                    has_subject = true;
                    head.insert(0, subject);
                }
                (_, Value::Bool(false)) => {}
                (_, Value::Bool(true)) => head.push(paint(FAINT, name)),
                (Some(inline), _) => head.push(format!("{}{inline}", paint(FAINT, format!("{name}=")))),
                (None, _) => below.push((name, member)),
            }
        }
        head.splice(..0, place);
        let below = match below[..] {
            [(_, only)] => self.value(only),
            _ => below.into_iter().flat_map(|(name, member)| self.member(name, member)).collect(),
        };
        if head.is_empty() { below } else { [head.join(" ")].into_iter().chain(indented(below)).collect() }
    }

    fn list(&self, list: &Value) -> Vec<String> {
        let mut lines = Vec::new();
        for (path, rows) in list["files"].as_object().into_iter().flatten() {
            let path = self.paths.shown(path);
            lines.extend(elements(rows).map(|row| {
                let (place, rest) = text(row).split_once([' ', '|']).unwrap_or((text(row), ""));
                // Rows with a severity are diagnostics.
                let style = Some(severity_style(rest)).filter(|style| *style != FAINT && rest.contains(" | "));
                let (marked, rest) = rest.split_at(style.and(rest.find(':')).unwrap_or(0));
                let place = paint(CYAN, format!("{path}:{place}"));
                format!("{place}: {}{}", paint(style.unwrap_or(PLAIN), marked), paint(PLAIN, rest))
            }));
        }
        lines.extend(elements(&list["items"]).flat_map(|item| self.item(item)));
        if list["hasMore"] == true || list["offset"].is_number() {
            lines.push(paint(FAINT, format!("… cut short; there are {} in all", list["total"])));
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn plain(lines: Vec<String>) -> String {
        anstream::adapter::strip_str(&lines.join("\n")).to_string()
    }

    #[test]
    fn shared_shapes_are_laid_out() {
        let cases = [
            (
                json!({ "symbol": "A.B", "uses": { "total": 9, "offset": 1, "files": { "a.cs": ["1:2 write | B = 1;"] } } }),
                "symbol: A.B\nuses:\n  a.cs:1:2: write | B = 1;\n  … cut short; there are 9 in all",
            ),
            (
                json!({ "uses": { "total": 0 }, "modifiers": ["static", "async"] }),
                "uses: none\nmodifiers: static, async",
            ),
            (
                json!([{ "name": "A", "kind": "Class", "location": "a.cs:1:7", "children": [{ "name": "B", "isNew": true }] }]),
                "a.cs:1:7: A kind=Class\n  B isNew",
            ),
            (
                json!({ "id": "CS1", "severity": "Error", "message": "No.\nReally.", "location": "a.cs:3:4" }),
                "a.cs:3:4: Error CS1: No.\n  Really.",
            ),
            (json!({ "text": "a\r\n\tb" }), "text:\n  a\n  \tb"),
            (json!({ "na\u{7}me": "\u{1b}[2J\u{202e}x\r" }), "na\\u{7}me: \\u{1b}[2J\\u{202e}x\\u{d}"),
        ];
        for (data, expected) in cases {
            assert_eq!(plain(result(&data, &Paths::default())), expected);
        }
    }
}
