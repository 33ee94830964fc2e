use std::cmp::Reverse;
use std::iter::Peekable;

use hone_plugin::index::{Accessibility, Declaration, Index, Need, SymbolKind};
use hone_plugin::model::reply::{Bounded, DocumentRef, Forms, Location};
use hone_plugin::model::{DocumentSelector, Result, Scope, ScopeKind, ScopeSelector};
use hone_plugin::{Context, Limit, QueryTool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::symbols::shapes::{modifiers_of, signature_of};

#[derive(Default)]
pub(super) struct GetDocumentOutline;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Request {
    document: DocumentSelector,
    #[serde(default = "crate::yes")]
    include_members: bool,
    #[serde(default)]
    nodes_limit: Limit<200, 2000>,
    #[serde(default)]
    max_depth: Limit<16, 24>,
}

type Response = Forms<Tree, Listing>;

#[derive(Serialize, JsonSchema)]
pub(super) struct Tree {
    document: DocumentRef,
    root: Node,
    truncated: bool,
}

#[derive(Serialize, JsonSchema)]
struct Node {
    name: String,
    kind: &'static str,
    accessibility: Option<Accessibility>,
    modifiers: Vec<&'static str>,
    location: Option<Location>,
    children: Vec<Node>,
}

/// One indented line for each node: `12:17-20 public decimal Total()`.
#[derive(Serialize)]
pub(super) struct Listing {
    document: DocumentRef,
    nodes: Bounded<String>,
    truncated: Option<bool>,
}

struct Entry {
    declaration: Declaration,
    name: Location,
    extent: Location,
    /// How many entries hold this one.
    depth: usize,
    is_in_type: bool,
}

impl Entry {
    fn line(&self) -> String {
        let (name, last) = (self.name.position(), self.name.document().text.position(self.extent.span.end()).line);
        let end = if last > name.line { format!("-{last}") } else { String::new() };
        format!("{}{}:{}{end} {}", " ".repeat(self.depth), name.line, name.column, signature_of(&self.declaration))
    }
}

impl QueryTool for GetDocumentOutline {
    type Request = Request;
    type Response = Response;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<Response> {
        let document = context.resolve_document(&request.document)?;
        let scope = context.resolve_scope(&Some(ScopeSelector::Fields {
            kind: ScopeKind::Document,
            document: Some(Box::new(request.document)),
            project: None,
            projects: None,
        }))?;
        let mut entries = entries_of(&scope, context.index())?;
        entries.retain(|entry| request.include_members || !entry.is_in_type);
        let is_too_deep = entries.extract_if(.., |entry| entry.depth >= request.max_depth.get()).count() > 0;
        let page = context.page(entries, request.nodes_limit);
        let root = Node {
            name: document.document.path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            kind: "Document",
            accessibility: None,
            modifiers: Vec::new(),
            location: None,
            children: nodes_of(&mut page.items.iter().peekable(), 0),
        };
        let truncated = is_too_deep || context.offset().saturating_add(page.items.len()) < page.total;
        Ok(Forms {
            full: Tree { document: document.clone(), root, truncated },
            compact: Listing {
                document,
                nodes: page.map(|entry| entry.line()),
                truncated: is_too_deep.then_some(true),
            },
        })
    }
}

/// What any framework declares in the scope's file, in source order.
fn entries_of(scope: &Scope, index: &Index<'_>) -> Result<Vec<Entry>> {
    let files = index.read(scope, &Need::all_declarations())?;
    let declarations = files.iter().flat_map(|file| file.declarations());
    let mut entries: Vec<_> = declarations
        .filter(|found| found.symbol.kind != SymbolKind::Alias && scope.contains(&found.location()))
        .map(|declaration| {
            let (name, extent) = (declaration.location(), declaration.written(declaration.span));
            let extent = if scope.contains(&extent) { extent } else { name.clone() };
            Entry { declaration, name, extent, depth: 0, is_in_type: false }
        })
        .collect();
    // A primary constructor shares its name with its type, which stands for both.
    entries.sort_by_key(|entry| (entry.name.span, Reverse(entry.extent.span.length)));
    entries.dedup_by_key(|entry| entry.name.span);
    let mut open = Vec::new();
    for entry in &mut entries {
        open.retain(|&(end, _)| end > entry.name.span.start);
        (entry.depth, entry.is_in_type) = (open.len(), open.iter().any(|&(_, is_type)| is_type));
        open.push((entry.extent.span.end(), entry.declaration.symbol.is_type()));
    }
    Ok(entries)
}

fn nodes_of<'a>(entries: &mut Peekable<impl Iterator<Item = &'a Entry>>, depth: usize) -> Vec<Node> {
    let mut nodes = Vec::new();
    while let Some(entry) = entries.next_if(|entry| entry.depth >= depth) {
        let symbol = &entry.declaration.symbol;
        let is_namespace = symbol.kind == SymbolKind::Namespace;
        nodes.push(Node {
            name: symbol.name.clone(),
            kind: symbol.kind.into(),
            accessibility: (!is_namespace).then_some(symbol.accessibility),
            modifiers: if is_namespace { Vec::new() } else { modifiers_of(symbol) },
            location: Some(entry.name.clone()),
            children: nodes_of(entries, entry.depth + 1),
        });
    }
    nodes
}
