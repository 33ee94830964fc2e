//! The names in a component's markup that Razor's generator maps to no token: tags, and type arguments.
//!
//! This scan only proposes places. The proof compares what the generator makes of the result.

use std::ops::Range;
use std::path::Path;

use hone_plugin::index::{Index, Need, Symbol, SymbolKind};
use hone_plugin::model::reply::Location;
use hone_plugin::model::{Document, Result};

use super::names::is_word_part;
use super::special::has_attribute;

/// Whether Razor's generator wrote a file.
pub(super) fn is_from_markup(document: &Document) -> bool {
    markup_path(document).is_some()
}

fn markup_path(generated: &Document) -> Option<&Path> {
    generated.text.line(1).strip_prefix("#pragma checksum \"")?.split('"').next().map(Path::new)
}

/// The `.razor` file that a file was generated from.
pub(super) fn component_markup<'a>(index: &'a Index<'_>, generated: &Document) -> Option<&'a Document> {
    let path =
        markup_path(generated).filter(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("razor")));
    index.solution().document(path?)
}

pub(super) fn is_component(symbol: &Symbol) -> bool {
    symbol.is_type() && symbol.ancestors().iter().any(|(ancestor, _)| ancestor.name == "IComponent")
}

pub(super) fn is_parameter(symbol: &Symbol) -> bool {
    symbol.kind == SymbolKind::Property && has_attribute(symbol, "Parameter")
}

/// The places that stand for a component, for its type parameter or for its child content.
pub(super) fn mentions(index: &Index<'_>, symbol: &Symbol) -> Result<Vec<Location>> {
    let is_content = is_parameter(symbol)
        && symbol.type_data(symbol.r#type).is_some_and(|data| data.display.contains("RenderFragment"));
    let is_part = is_content || symbol.kind == SymbolKind::TypeParameter;
    let owner = if is_part { symbol.container() } else { Some(symbol.clone()) };
    let mut components = Vec::from_iter(owner.filter(is_component));
    if is_content {
        components.extend(index.descendants(&components)?.into_iter().map(|heir| heir.declaration.symbol));
    }
    let mut places = Vec::new();
    for component in &components {
        for file in index.read(&index.reach_of([component]), &Need::names([&component.name]))? {
            let uses_it = |_: &&Document| file.uses_of(component.id).next().is_some();
            let Some(markup) = component_markup(index, file.document()).filter(uses_it) else { continue };
            let text = markup.text.as_str();
            let is_it = |name: &Range<usize>| text[name.clone()] == component.name;
            let place = |bytes| index.solution().location(file.project(), markup, markup.text.span_of(bytes));
            for Tag { name, parent, attributes } in tags(text) {
                if !is_part && is_it(&name) || is_content && parent.is_some_and(|it| is_it(&it)) {
                    places.extend((text[name.clone()] == symbol.name).then(|| place(name)));
                } else if is_it(&name) && !is_content {
                    let is_attribute = |word: &Range<usize>| {
                        attributes.contains(&word.start)
                            && text[..word.start].ends_with(char::is_whitespace)
                            && text[word.end..].starts_with("=\"")
                    };
                    places.extend(markup.text.find_word(&symbol.name).filter(is_attribute).map(place));
                }
            }
        }
    }
    Ok(places)
}

/// An opening or closing tag whose name, after any namespace, starts with a capital.
struct Tag {
    name: Range<usize>,
    /// The name in the innermost such tag that is open.
    parent: Option<Range<usize>>,
    attributes: Range<usize>,
}

fn tags(text: &str) -> Vec<Tag> {
    let (mut tags, mut open, mut at) = (Vec::new(), Vec::<Range<usize>>::new(), 0);
    while let Some(found) = text[at..].find(['<', '@']) {
        let start = at + found;
        at = start + 1;
        if let Some((_, end)) = [("@*", "*@"), ("<!--", "-->")].iter().find(|(it, _)| text[start..].starts_with(it)) {
            at = text[at..].find(end).map_or(text.len(), |length| at + length);
            continue;
        }
        let is_closing = text[start..].starts_with("</");
        // After a word, `<` starts type arguments.
        if text[start..].starts_with('@') || !is_closing && text[..start].ends_with(is_word_part) {
            continue;
        }
        at += usize::from(is_closing);
        let whole =
            text[at..].split(|character| character != '.' && !is_word_part(character)).next().unwrap_or_default();
        let name = at + whole.rfind('.').map_or(0, |dot| dot + 1)..at + whole.len();
        if !text[name.clone()].starts_with(char::is_uppercase) {
            continue;
        }
        let mut is_quoted = false;
        let is_end = |character| {
            is_quoted ^= character == '"';
            character == '>' && !is_quoted
        };
        let Some(length) = text[name.end..].find(is_end) else { break };
        at = name.end + length;
        let is_empty = text[..at].ends_with('/');
        if let Some(depth) = open.iter().rposition(|other| is_closing && text[other.clone()] == text[name.clone()]) {
            open.truncate(depth);
        }
        let attributes = name.end..at;
        tags.push(Tag { name: name.clone(), parent: open.last().cloned(), attributes });
        open.extend((!is_closing && !is_empty).then_some(name));
    }
    tags
}
