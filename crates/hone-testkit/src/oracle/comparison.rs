//! Puts each question to Hone, and sets its answer against the oracle's.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::{Value, json};

use super::requests::{Answer, Group, Place, Subject, Symbol, Use};
use super::rules::{self, Rule};
use crate::{Fixture, Server};

const NO_LIMIT: i32 = i32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Question {
    /// Whether the place, the documentation id and the display name all select the symbol.
    Identity,
    References,
    Callers,
    Implementations,
    Overrides,
    DerivedTypes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Hone,
    Roslyn,
}

/// Something that only one side's answer has.
#[derive(Debug)]
pub struct Difference {
    pub question: Question,
    pub side: Side,
    pub subject: Subject,
    pub item: String,
    /// The source line, where the item is a place in a file on disk.
    pub line: String,
    /// Why the difference is deliberate. Without one it is a fault.
    pub rule: Option<Rule>,
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { question, side, subject, item, line, .. } = self;
        let (name, place) = (&subject.symbol.display, &subject.place);
        write!(formatter, "{question:?} of {name} ({place}): only {side:?} has {item}  {line}")
    }
}

/// Every difference between the oracle's answer and that of a server with the full reply format.
pub fn differences(server: &mut Server, fixture: &Fixture, subject: &Subject, answer: &Answer) -> Vec<Difference> {
    let definitions = server.call("go-to-definition", json!({ "symbol": subject.selector() }));
    let has_other_declaration =
        items_of(&definitions["data"]["definitions"]).len() > subject.symbol.places.len().max(1);
    let mut comparison = Comparison { server, fixture, subject, answer, has_other_declaration, found: Vec::new() };
    comparison.identity();
    comparison.references();
    let symbol = &subject.symbol;
    let is_member = ["Method", "Property", "Event"].iter().any(|kind| symbol.is(kind));
    if is_member {
        comparison.callers();
        comparison.symbols(Question::Overrides, "find-overrides", "overrides", &answer.overrides);
    }
    if symbol.is("Interface") || (is_member && subject.is_contract) {
        let expected = &answer.implementations;
        comparison.symbols(Question::Implementations, "find-implementations", "implementations", expected);
    }
    if symbol.is("NamedType") {
        comparison.symbols(Question::DerivedTypes, "find-derived-types", "derivedTypes", &answer.derived_types);
    }
    comparison.found
}

/// What a rule may know of a place that only one side lists.
pub(super) struct Evidence<'a> {
    pub subject: &'a Subject,
    /// Whether Hone knows more declarations of the subject than the oracle does.
    pub has_other_declaration: bool,
    /// The oracle's uses at the place.
    pub uses: Vec<(&'a Group, &'a Use)>,
    /// The oracle's callers at the place.
    pub callers: Vec<&'a Symbol>,
    /// The documentation id of Hone's caller at the place.
    pub own_caller: Option<&'a str>,
    /// The source line, cut at the place.
    pub before: &'a str,
    pub after: &'a str,
}

struct Comparison<'a> {
    server: &'a mut Server,
    fixture: &'a Fixture,
    subject: &'a Subject,
    answer: &'a Answer,
    has_other_declaration: bool,
    found: Vec<Difference>,
}

impl<'a> Comparison<'a> {
    fn identity(&mut self) {
        let symbol = &self.subject.symbol;
        let Some(id) = &symbol.id else { return };
        for selector in [&self.subject.selector(), id, &symbol.display] {
            let envelope = self.server.call("go-to-definition", json!({ "symbol": selector }));
            // Two projects can declare one name, and a name alone leaves out a library's own qualifiers.
            let is_ambiguous = envelope["error"]["code"] == "SymbolAmbiguous";
            if envelope["data"]["symbol"]["documentationCommentId"] != **id && !is_ambiguous {
                let found = format!("{} {}", envelope["data"]["symbol"]["displayName"], self.error_of(&envelope));
                let definitions = items_of(&envelope["data"]["definitions"]);
                let found_id = envelope["data"]["symbol"]["documentationCommentId"].as_str().unwrap_or_default();
                let is_twin = *selector == self.subject.selector()
                    && found_id.split('(').next() == id.split('(').next()
                    && definitions.iter().any(|it| place_of(&it["location"]) == self.subject.place);
                let rule = is_twin.then_some(Rule::SignaturePerFramework);
                self.note(Question::Identity, Side::Hone, format!("{selector} as {found}"), String::new(), rule);
            }
        }
    }

    fn references(&mut self) {
        let arguments = json!({ "includeDefinitions": false });
        let items = self.ask(Question::References, "find-references", "references", arguments);
        let own: BTreeSet<_> = items.iter().map(|item| place_of(&item["location"])).collect();
        let expected = self.uses().map(|(_, found)| comparable(&found.place)).collect();
        let (own, expected) = (own, self.moved_to_markup(Question::References, expected));
        for (side, place) in one_sided(&own, &expected) {
            self.judge_place(Question::References, side, place, None, place.to_string());
        }
    }

    fn callers(&mut self) {
        let arguments = json!({ "callSitesPerCallerLimit": NO_LIMIT });
        let mut own = BTreeSet::new();
        for item in self.ask(Question::Callers, "find-callers", "callers", arguments) {
            let caller = item["caller"]["documentationCommentId"].as_str().unwrap_or_default();
            let sites = items_of(&item["callSites"]).iter();
            own.extend(sites.map(|site| (place_of(&site["location"]), caller.to_owned())));
        }
        let mut expected = BTreeSet::new();
        for call in &self.answer.callers {
            let places = self.moved_to_markup(Question::Callers, call.places.iter().map(comparable).collect());
            expected.extend(places.into_iter().map(|place| (place, call.caller.id.clone().unwrap_or_default())));
        }
        for (side, (place, caller)) in one_sided(&own, &expected) {
            let own_caller = own.iter().find(|(other, _)| other == place).map(|(_, caller)| caller.as_str());
            self.judge_place(Question::Callers, side, place, own_caller, format!("{place} in {caller}"));
        }
    }

    fn symbols(&mut self, question: Question, tool: &str, list: &str, expected: &[Symbol]) {
        let arguments = if question == Question::DerivedTypes { json!({ "maxDepth": NO_LIMIT }) } else { json!({}) };
        let items = self.ask(question, tool, list, arguments);
        let own = items.iter().map(|item| if item["type"].is_object() { &item["type"] } else { item });
        let own: BTreeSet<_> = own.map(|symbol| symbol["documentationCommentId"].as_str()).collect();
        let ids = expected.iter().map(|symbol| symbol.id.as_deref()).collect();
        for (side, &id) in one_sided(&own, &ids) {
            let symbol = expected.iter().find(|symbol| symbol.id.as_deref() == id);
            let rule = symbol.and_then(|symbol| {
                rules::for_symbol(symbol, &symbol.places.first().map_or_default(|place| self.line_at(place).1))
            });
            self.note(question, side, id.unwrap_or_default().to_owned(), String::new(), rule);
        }
    }

    /// The items of a tool's list, whose limit is lifted.
    fn ask(&mut self, question: Question, tool: &str, list: &str, mut arguments: Value) -> Vec<Value> {
        arguments["symbol"] = self.subject.selector().into();
        arguments[format!("{list}Limit")] = NO_LIMIT.into();
        let envelope = self.server.call(tool, arguments);
        if envelope["ok"] != true {
            let item = format!("the error {}", self.error_of(&envelope));
            self.note(question, Side::Hone, item, String::new(), None);
        }
        items_of(&envelope["data"][list]).to_vec()
    }

    /// A call's error, with the details if it was a crash.
    fn error_of(&mut self, envelope: &Value) -> Value {
        match envelope["error"]["correlationId"].as_str() {
            Some(id) => self.server.call("get-error-details", json!({ "correlationId": id }))["data"].take(),
            None => envelope["error"].clone(),
        }
    }

    fn uses(&self) -> impl Iterator<Item = (&'a Group, &'a Use)> + use<'a> {
        self.answer.references.iter().flat_map(|group| group.uses.iter().map(move |found| (group, found)))
    }

    /// Where Hone reports each of the oracle's places: in the markup, if the same token stands there.
    fn moved_to_markup(&mut self, question: Question, mut places: BTreeSet<Place>) -> BTreeSet<Place> {
        for (_, found) in self.uses() {
            if let Some(markup) = &found.markup
                && self.line_at(markup).1.starts_with(&found.token)
                && places.remove(&comparable(&found.place))
            {
                places.insert(markup.clone());
                self.note(question, Side::Hone, markup.to_string(), String::new(), Some(Rule::RazorMarkup));
            }
        }
        places
    }

    fn judge_place(&mut self, question: Question, side: Side, place: &Place, own_caller: Option<&str>, item: String) {
        let is_here = |found: &Use| comparable(&found.place) == *place || found.markup.as_ref() == Some(place);
        let uses = self.uses().filter(|(_, found)| is_here(found)).collect();
        let (before, after) = self.line_at(place);
        let calls = self.answer.callers.iter().filter(|call| call.places.iter().any(|it| comparable(it) == *place));
        let evidence = Evidence {
            subject: self.subject,
            has_other_declaration: self.has_other_declaration,
            uses,
            callers: calls.map(|call| &call.caller).collect(),
            own_caller,
            before: &before,
            after: &after,
        };
        let rule = rules::for_place(question, side, &evidence);
        self.note(question, side, item, format!("{}»{}", before.trim_start(), after.trim_end()), rule);
    }

    /// The text before and after a place, on its line. Empty in generated code.
    fn line_at(&self, place: &Place) -> (String, String) {
        let text = hone_model::SourceText::decode(std::fs::read(self.fixture.path(&place.path)).unwrap_or_default());
        let halves = text.line_span(place.line).zip(text.offset(place.position())).map(|(line, offset)| {
            let part = |start, end| text.slice(hone_model::Span::between(start, end)).to_owned();
            (part(line.start, offset), part(offset, line.end()))
        });
        halves.unwrap_or_default()
    }

    fn note(&mut self, question: Question, side: Side, item: String, line: String, rule: Option<Rule>) {
        self.found.push(Difference { question, side, subject: self.subject.clone(), item, line, rule });
    }
}

fn one_sided<'a, T: Ord>(own: &'a BTreeSet<T>, expected: &'a BTreeSet<T>) -> impl Iterator<Item = (Side, &'a T)> {
    let extra = own.difference(expected).map(|item| (Side::Hone, item));
    extra.chain(expected.difference(own).map(|item| (Side::Roslyn, item)))
}

fn items_of(list: &Value) -> &[Value] {
    list["items"].as_array().map_or(&[], Vec::as_slice)
}

fn place_of(location: &Value) -> Place {
    let number = |name: &str| location[name].as_u64().unwrap_or_default() as u32;
    let path = location["document"]["path"].as_str().unwrap_or_default().to_owned();
    comparable(&Place { path, line: number("line"), column: number("column") })
}

/// The two sides put generated files in different directories.
fn comparable(place: &Place) -> Place {
    let parts: Vec<_> = place.path.split(['/', '\\']).collect();
    match parts.last() {
        Some(name) if parts.contains(&"obj") => Place { path: format!("(generated)/{name}"), ..*place },
        _ => place.clone(),
    }
}
