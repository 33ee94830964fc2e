//! How replies describe symbols, their types and their text.

use hone_plugin::Context;
use hone_plugin::index::{Accessibility, Declaration, ParameterData, Symbol, SymbolKind, Traits, TypeData};
use hone_plugin::model::reply::{Bounded, Forms, Item, Line, Location, SymbolRef};
use hone_plugin::model::{Document, Error, Result, Span};
use schemars::JsonSchema;
use serde::Serialize;

const SIGNATURE_CHARACTERS: usize = 200;
/// An accessor list up to this long, such as `{ get; private set; }`, is part of a signature.
const SHORT_ACCESSORS: u32 = 24;
const SOURCE_LINE_CHARACTERS: usize = 2000;

/// Compact: the type's name.
pub(crate) type TypeInfo = Forms<FullType, String>;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FullType {
    display_name: String,
    kind: String,
    nullable_annotation: String,
    documentation_comment_id: Option<String>,
}

pub(crate) fn type_info(data: &TypeData) -> TypeInfo {
    let full = FullType {
        display_name: data.display.clone(),
        kind: data.kind.clone(),
        nullable_annotation: data.nullable_annotation.clone(),
        documentation_comment_id: data.documentation_id.clone(),
    };
    Forms { full, compact: data.display.clone() }
}

/// The type of a value, the return type of a method, or a type itself.
pub(crate) fn type_of(symbol: &Symbol) -> Option<TypeInfo> {
    symbol.type_data(symbol.r#type).map(|data| type_info(&data))
}

/// Compact: `ref int count = 1`.
pub(super) type Parameter = Forms<FullParameter, String>;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct FullParameter {
    pub name: String,
    r#type: Option<TypeInfo>,
    ref_kind: String,
    is_optional: bool,
    has_explicit_default_value: bool,
    default_value: Option<String>,
}

pub(super) fn parameters_of(symbol: &Symbol) -> Vec<Parameter> {
    let describe = |parameter: &ParameterData| {
        let r#type = symbol.type_data(parameter.r#type).map(|data| type_info(&data));
        let keyword = match parameter.ref_kind.as_str() {
            "Ref" => "ref ",
            "Out" => "out ",
            "In" | "RefReadOnly" => "in ",
            "RefReadOnlyParameter" => "ref readonly ",
            _ if parameter.is_params => "params ",
            _ => "",
        };
        let default = parameter.default_value.as_ref().map_or_default(|value| format!(" = {value}"));
        let type_name = r#type.as_ref().map_or("?", |known| &known.compact);
        Forms {
            compact: format!("{keyword}{type_name} {}{default}", parameter.name),
            full: FullParameter {
                name: parameter.name.clone(),
                r#type,
                ref_kind: parameter.ref_kind.clone(),
                is_optional: parameter.is_optional,
                has_explicit_default_value: parameter.default_value.is_some(),
                default_value: parameter.default_value.clone(),
            },
        }
    };
    symbol.parameters.iter().map(describe).collect()
}

pub(crate) fn modifiers_of(symbol: &Symbol) -> Vec<&'static str> {
    let all = [
        (Traits::ABSTRACT, "abstract"),
        (Traits::ASYNC, "async"),
        (Traits::OVERRIDE, "override"),
        (Traits::SEALED, "sealed"),
        (Traits::STATIC, "static"),
        (Traits::VIRTUAL, "virtual"),
    ];
    all.into_iter().filter(|(bit, _)| symbol.has(*bit)).map(|(_, name)| name).collect()
}

/// How far away code can name a symbol, given the types that hold it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Visibility {
    Private,
    Internal,
    Protected,
    Public,
}

pub(crate) fn visibility_of(symbol: &Symbol) -> Visibility {
    let chain = std::iter::once(symbol.clone()).chain(symbol.containers().take_while(Symbol::is_type));
    let own = chain.map(|link| match link.accessibility {
        Accessibility::NotApplicable | Accessibility::Private => Visibility::Private,
        Accessibility::ProtectedAndInternal | Accessibility::Internal => Visibility::Internal,
        Accessibility::Protected | Accessibility::ProtectedOrInternal => Visibility::Protected,
        Accessibility::Public => Visibility::Public,
    });
    own.min().unwrap_or(Visibility::Private)
}

/// Whether it bears an attribute, named without the `Attribute` suffix, or one derived from it.
pub(crate) fn has_attribute(symbol: &Symbol, wanted: impl Fn(&str) -> bool) -> bool {
    symbol.attributes.iter().any(|name| wanted(name.trim_suffix("Attribute")))
}

/// Refuses a symbol that a tool has no answer for.
pub(crate) fn require(symbol: &Symbol, fits: bool, wanted: &str) -> Result<()> {
    let kind = <&str>::from(symbol.kind);
    if fits { Ok(()) } else { Err(Error::invalid_request(format!("'{symbol:?}' is a {kind}. Name {wanted}."))) }
}

/// Sorts by name. What one token declares in several projects is kept once.
pub(crate) fn sort_distinct<T>(items: &mut Vec<T>, symbol_of: impl Fn(&T) -> &Symbol) {
    fn key(symbol: &Symbol) -> impl Ord + use<'_> {
        let site = symbol.site.as_ref().map(|site| (&site.path, site.span));
        (&symbol.display, &symbol.documentation_id, symbol.files.first(), site)
    }
    items.sort_by(|left, right| key(symbol_of(left)).cmp(&key(symbol_of(right))));
    items.dedup_by(|later, earlier| key(symbol_of(later)) == key(symbol_of(earlier)));
}

pub(crate) fn distinct(symbols: impl IntoIterator<Item = Symbol>) -> Vec<Symbol> {
    let mut symbols = symbols.into_iter().collect();
    sort_distinct(&mut symbols, |symbol| symbol);
    symbols
}

/// Looks up where the symbols of a page are declared, in one read.
pub(crate) fn with_refs<T>(
    page: Bounded<T>,
    symbol_of: impl Fn(&T) -> &Symbol,
    context: &Context<'_>,
) -> Result<Bounded<(SymbolRef, T)>> {
    let symbols: Vec<_> = page.items.iter().map(|item| symbol_of(item).clone()).collect();
    let items = context.index().symbol_refs(&symbols)?.into_iter().zip(page.items).collect();
    Ok(Bounded { items, total: page.total, offset: page.offset })
}

pub(crate) fn to_refs(page: Bounded<Symbol>, context: &Context<'_>) -> Result<Bounded<SymbolRef>> {
    Ok(with_refs(page, |symbol| symbol, context)?.map(|(reference, _)| reference))
}

/// A symbol that a compact list gives by its name alone.
#[derive(Serialize, JsonSchema)]
#[serde(transparent)]
pub(crate) struct Named(pub SymbolRef);

impl Item for Named {}

/// A declaration as it was written, on one line and without its body.
pub(crate) fn signature_of(declaration: &Declaration) -> String {
    let (text, name) = (&declaration.file.document().text, declaration.name_span);
    let line_start = name.start + 1 - text.position(name.start).column;
    let is_short = |body: Span| body.length <= SHORT_ACCESSORS && text.slice(body).starts_with('{');
    let end = match declaration.body {
        Some(body) if declaration.symbol.kind != SymbolKind::Property || !is_short(body) => body.start,
        _ => declaration.span.end(),
    };
    let mut rest = text.slice(Span::between(name.start, end));
    match declaration.symbol.kind {
        SymbolKind::Namespace => return format!("namespace {}", declaration.symbol.display),
        SymbolKind::NamedType => rest = rest.split('{').next().unwrap_or(rest),
        SymbolKind::Field => rest = rest.lines().next().unwrap_or(rest),
        _ => {}
    }
    let written = [text.slice(Span::between(line_start.max(declaration.span.start), name.start)), rest].concat();
    let code = written.lines().map(str::trim).filter(|line| !line.starts_with('#') && !line.starts_with("//"));
    let mut joined = String::new();
    for line in code.filter(|line| !line.is_empty()) {
        if !joined.is_empty() && !joined.ends_with('(') && !line.starts_with([',', ')']) {
            joined.push(' ');
        }
        joined += line;
    }
    shorten(joined.trim_end_matches(';'), SIGNATURE_CHARACTERS)
}

pub(crate) fn shorten(text: &str, characters: usize) -> String {
    text.char_indices().nth(characters).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// A whole line of a file. Compact: `12|    return total;`.
#[derive(Serialize)]
pub(super) struct SourceLine {
    #[serde(skip)]
    document: Option<Document>,
    text: String,
}

impl SourceLine {
    pub(super) fn unnumbered(text: String) -> Self {
        Self { document: None, text }
    }

    /// The lines that a location touches.
    pub(super) fn all_of(location: &Location) -> impl Iterator<Item = Self> {
        let document = location.document();
        (location.position().line..=document.text.position(location.span.end()).line).map(|number| Self {
            document: Some(document.clone()),
            text: format!("{number}|{}", document.text.line(number)),
        })
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }
}

impl Item for SourceLine {
    fn to_lines(&self) -> Vec<Line<'_>> {
        let file = self.document.as_ref().map(|document| document.display_path.as_str());
        vec![Line { file, text: shorten(&self.text, SOURCE_LINE_CHARACTERS) }]
    }
}
