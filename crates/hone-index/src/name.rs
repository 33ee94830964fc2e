//! Reads the name forms of a symbol selector and matches them against symbols.
//!
//! This is the syntax of Hone's selectors, which follows how Roslyn displays symbols. It is not C#.

use hone_model::is_word_part;
use hone_roslyn::requests::{ParameterData, Subkind, SymbolKind};

use crate::Symbol;

const KEYWORD_TYPES: [(&str, &str); 15] = [
    ("Boolean", "bool"),
    ("Byte", "byte"),
    ("SByte", "sbyte"),
    ("Char", "char"),
    ("Decimal", "decimal"),
    ("Double", "double"),
    ("Single", "float"),
    ("Int16", "short"),
    ("UInt16", "ushort"),
    ("Int32", "int"),
    ("UInt32", "uint"),
    ("Int64", "long"),
    ("UInt64", "ulong"),
    ("Object", "object"),
    ("String", "string"),
];

pub(crate) fn is_type_keyword(word: &str) -> bool {
    KEYWORD_TYPES.iter().any(|(_, keyword)| *keyword == word)
}

pub(crate) struct NamePattern<'a> {
    text: &'a str,
    is_documentation_id: bool,
    /// Outermost first, each with its number of type parameters where that was given.
    segments: Vec<(&'a str, Option<usize>)>,
    parameters: Option<Vec<String>>,
}

/// How well a symbol fits, worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    /// An alias, or a constructor named without parameters, which gives way to its type.
    Incidental,
    /// The name ends like the symbol's.
    Suffix,
    /// Every container is named.
    Qualified,
    Exact,
}

impl<'a> NamePattern<'a> {
    pub(crate) fn parse(text: &'a str) -> Self {
        let text = text.trim().trim_start_matches("global::");
        if let [b'N' | b'T' | b'M' | b'P' | b'F' | b'E', b':', ..] = text.as_bytes() {
            let path = text[2..].split(['(', '~']).next().unwrap_or_default();
            let bare = |segment: &'a str| {
                segment.rsplit('#').next().and_then(|name| name.split('`').next()).unwrap_or_default()
            };
            let mut segments: Vec<_> =
                split_outside_brackets(path, '.').into_iter().map(|segment| (bare(segment), None)).collect();
            if let [.., (owner, _), (name, _)] = &mut segments[..] {
                *name = match *name {
                    "ctor" | "cctor" => owner,
                    "Finalize" if path.ends_with(".Finalize") => owner,
                    "Item" if text.starts_with("P:") && text.contains('(') => "this",
                    name if name.starts_with("op_") => "operator",
                    name => name,
                };
            }
            return Self { text, is_documentation_id: true, segments, parameters: None };
        }
        if let Some(at) = text.find("operator ").filter(|&at| at == 0 || text[..at].ends_with(['.', ' '])) {
            let owner =
                text[..at].trim_end().trim_end_matches("implicit").trim_end_matches("explicit").trim_end_matches('.');
            let mut segments = if owner.is_empty() { Vec::new() } else { segments_of(owner) };
            segments.push(("operator", None));
            return Self { text, is_documentation_id: false, segments, parameters: None };
        }
        let last = split_outside_brackets(text, '.').pop().unwrap_or_default();
        let opening = top_level(last)
            .find(|(_, character)| matches!(character, '(' | '['))
            .map(|(at, _)| text.len() - last.len() + at);
        let list = opening.and_then(|at| text[at + 1..].strip_suffix([')', ']']));
        let parameters = list.map(|list| {
            split_outside_brackets(list, ',').into_iter().map(simple_type).filter(|name| !name.is_empty()).collect()
        });
        Self {
            text,
            is_documentation_id: false,
            segments: segments_of(&text[..opening.filter(|_| list.is_some()).unwrap_or(text.len())]),
            parameters,
        }
    }

    /// The token that declares the symbol.
    pub(crate) fn name(&self) -> &'a str {
        self.segments.last().map_or("", |segment| segment.0)
    }

    pub(crate) fn container(&self) -> Option<&'a str> {
        self.segments.iter().rev().nth(1).map(|segment| segment.0)
    }

    pub(crate) fn fit(&self, symbol: &Symbol) -> Option<Fit> {
        if self.is_documentation_id {
            return (symbol.documentation_id.as_deref() == Some(self.text)).then_some(Fit::Exact);
        }
        if symbol.kind == SymbolKind::Alias {
            return (symbol.name == self.text).then_some(Fit::Incidental);
        }
        if symbol.display == self.text {
            return Some(Fit::Exact);
        }
        if symbol.name == "operator" {
            let (shown, wanted) = (simple_type(&symbol.display), simple_type(self.text));
            return (shown == wanted || shown.starts_with(&format!("{wanted}(")))
                .then(|| self.fit_of_containers(symbol))
                .flatten();
        }
        if let Some(wanted) = &self.parameters {
            let types = symbol
                .parameters
                .iter()
                .map(|parameter| symbol.type_data(parameter.r#type).map_or_default(|data| simple_type(&data.display)));
            let takes_parameters = symbol.kind == SymbolKind::Method || symbol.name == "this";
            let is_alike = |((actual, parameter), wanted): ((String, &ParameterData), &String)| {
                *wanted == actual || wanted.strip_suffix(&parameter.name) == Some(&actual)
            };
            if !takes_parameters
                || wanted.len() != symbol.parameters.len()
                || !types.zip(&symbol.parameters).zip(wanted).all(is_alike)
            {
                return None;
            }
        }
        let fit = self.fit_of_containers(symbol)?;
        let gives_way = symbol.is_named_after_type() && (self.parameters.is_none() || !symbol.is(Subkind::Constructor));
        Some(if gives_way { Fit::Incidental } else { fit })
    }

    fn fit_of_containers(&self, symbol: &Symbol) -> Option<Fit> {
        let mut chain =
            std::iter::once(symbol.clone()).chain(symbol.containers()).filter(|link| !link.is(Subkind::Extension));
        for &(name, arity) in self.segments.iter().rev() {
            let link = chain.next()?;
            if (link.name != name && link.display != name) || arity.is_some_and(|arity| arity != arity_of(&link)) {
                return None;
            }
        }
        Some(if chain.next().is_none() && self.segments.len() > 1 { Fit::Qualified } else { Fit::Suffix })
    }
}

fn arity_of(symbol: &Symbol) -> usize {
    let id = symbol.documentation_id.as_deref().unwrap_or_default();
    let last = id.split('(').next().and_then(|path| path.rsplit('.').next()).unwrap_or_default();
    last.rsplit_once('`').and_then(|(_, arity)| arity.parse().ok()).unwrap_or(0)
}

fn segments_of(path: &str) -> Vec<(&str, Option<usize>)> {
    let segments =
        split_outside_brackets(path, '.').into_iter().map(|segment| segment.trim().trim_start_matches(['@', '~']));
    segments
        .map(|segment| match (segment.split_once('<'), segment.split_once('`')) {
            (Some((name, arguments)), _) => (name, Some(split_outside_brackets(arguments.trim_suffix('>'), ',').len())),
            (None, Some((name, arity))) => (name, arity.trim_start_matches('`').parse().ok()),
            (None, None) => (segment, None),
        })
        .collect()
}

/// The characters that no bracket encloses, opening brackets included.
fn top_level(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0usize;
    text.char_indices().filter(move |(_, character)| {
        let is_outside = depth == 0;
        match character {
            '(' | '[' | '<' | '{' => depth += 1,
            ')' | ']' | '>' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_outside
    })
}

fn split_outside_brackets(text: &str, separator: char) -> Vec<&str> {
    let mut start = 0;
    let ends = top_level(text).filter(|&(_, character)| character == separator).map(|(at, _)| at).chain([text.len()]);
    ends.map(|end| &text[std::mem::replace(&mut start, end + 1)..end]).collect()
}

/// A type without namespaces, modifiers, spaces and `?`, so that the ways to write it compare equal.
fn simple_type(text: &str) -> String {
    let mut simple = String::new();
    for piece in text.split_inclusive(|character| !is_word_part(character)) {
        let word = piece.trim_end_matches(|character| !is_word_part(character));
        let mark = &piece[word.len()..];
        if mark != "." && !matches!(word, "ref" | "out" | "in" | "params" | "this" | "readonly" | "scoped") {
            simple += KEYWORD_TYPES.iter().find(|(name, _)| *name == word).map_or(word, |(_, keyword)| keyword);
            simple += mark.trim_matches([' ', '?']);
        }
    }
    simple
}
