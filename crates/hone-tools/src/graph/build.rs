//! Builds a dependency graph in one pass over the declarations and one over the uses.

use std::path::Path;

use hone_plugin::Context;
use hone_plugin::index::{File, Need, Subkind, Symbol, SymbolId, SymbolKind};
use hone_plugin::model::{Result, Scope, Solution, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::relations::is_dependency;
use crate::structure::ProjectFile;

const GLOBAL_NAMESPACE: &str = "<global namespace>";

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(super) enum Granularity {
    Project,
    Namespace,
    #[default]
    Type,
    Symbol,
}

pub(super) struct Node {
    pub id: String,
    pub name: String,
    /// Set for a type or member.
    pub symbol: Option<Symbol>,
}

pub(super) struct Graph {
    /// In order of name.
    pub nodes: Vec<Node>,
    /// From the position of a node to that of one it depends on, in order. No node depends on itself.
    pub edges: Vec<(usize, usize)>,
}

impl Graph {
    pub(super) fn of(scope: &Scope, granularity: Granularity, context: &Context<'_>) -> Result<Self> {
        if granularity == Granularity::Project {
            return Ok(Self::of_projects(scope, context.solution()));
        }
        let files = context.index().read(scope, &Need::everything())?;
        let mut nodes = Nodes { granularity, ..Nodes::default() };
        for file in &files {
            context.task().check()?;
            nodes.add_file(file);
        }
        let mut edges = FxHashSet::default();
        for fact in files.iter().flat_map(File::use_facts).filter(|fact| is_dependency(fact)) {
            if let Some(&to) = nodes.by_symbol.get(&fact.target) {
                edges.extend(nodes.by_symbol.get(&fact.enclosing).map(|&from| (from, to)));
            }
        }
        Ok(Self::in_order(nodes.all, edges))
    }

    fn of_projects(scope: &Scope, solution: &Solution) -> Self {
        let files = ProjectFile::all_of(solution, scope.projects.iter().copied());
        let position_of = |file: ProjectFile<'_>| files.binary_search_by(|known| known.path.cmp(&file.path)).ok();
        let edges = files
            .iter()
            .enumerate()
            .flat_map(|(from, file)| file.references().into_iter().filter_map(position_of).map(move |to| (from, to)));
        let node = |file: &ProjectFile<'_>| Node {
            id: format!("project:{}", file.path),
            name: file.name.to_owned(),
            symbol: None,
        };
        Self::in_order(files.iter().map(node).collect(), edges)
    }

    fn in_order(nodes: Vec<Node>, edges: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut nodes: Vec<_> = nodes.into_iter().enumerate().collect();
        nodes.sort_by(|(_, left), (_, right)| (&left.name, &left.id).cmp(&(&right.name, &right.id)));
        let mut moved = vec![0; nodes.len()];
        nodes.iter().enumerate().for_each(|(new, (old, _))| moved[*old] = new);
        let edges = edges.into_iter().filter(|(from, to)| from != to).map(|(from, to)| (moved[from], moved[to]));
        let mut edges: Vec<_> = edges.collect();
        edges.sort_unstable();
        Self { nodes: nodes.into_iter().map(|(_, node)| node).collect(), edges }
    }

    pub(super) fn edges_from(&self, node: usize) -> &[(usize, usize)] {
        let rest = &self.edges[self.edges.partition_point(|&(from, _)| from < node)..];
        &rest[..rest.partition_point(|&(from, _)| from == node)]
    }
}

#[derive(Default)]
struct Nodes<'a> {
    granularity: Granularity,
    all: Vec<Node>,
    /// The node that each type and member in scope counts toward.
    by_symbol: FxHashMap<SymbolId, usize>,
    by_id: FxHashMap<String, usize>,
    /// A file that several projects compile declares a symbol in each, and they are one node.
    by_place: FxHashMap<(&'a Path, Span, SymbolKind), usize>,
}

impl<'a> Nodes<'a> {
    fn add_file(&mut self, file: &'a File) {
        let document = file.document();
        for found in file.declarations() {
            let (symbol, place) = (&found.symbol, (document.path.as_path(), found.name_span, found.symbol.kind));
            if matches!(symbol.kind, SymbolKind::Namespace | SymbolKind::Alias) {
                continue;
            }
            // What a generator adds to a type counts toward that type, and the rest of its output is left out.
            let is_known = |owner: Symbol| self.by_symbol.contains_key(&owner.id);
            let joins_type = self.granularity != Granularity::Symbol && symbol.containing_type().is_some_and(is_known);
            if found.location().document().is_intermediate && (symbol.is_type() || !joins_type) {
                continue;
            }
            let node = self.by_place.get(&place).copied().unwrap_or_else(|| self.node_of(symbol));
            self.by_symbol.entry(symbol.id).or_insert(node);
            self.by_place.insert(place, node);
        }
        // Top-level statements are held by a method that nothing declares.
        for fact in file.use_facts().iter().filter(|_| !document.is_intermediate) {
            if !self.by_symbol.contains_key(&fact.enclosing)
                && let Some(holder) = file.symbol(fact.enclosing)
            {
                self.node_of(&holder);
            }
        }
    }

    fn node_of(&mut self, symbol: &Symbol) -> usize {
        if let Some(&node) = self.by_symbol.get(&symbol.id) {
            return node;
        }
        let stands_alone = match self.granularity {
            Granularity::Symbol => !symbol.is(Subkind::Extension),
            Granularity::Type => symbol.is_type() && !symbol.is(Subkind::Extension),
            Granularity::Namespace | Granularity::Project => symbol.kind == SymbolKind::Namespace,
        };
        let node = match symbol.container() {
            _ if stands_alone && symbol.kind == SymbolKind::Namespace => self.namespace(&symbol.display),
            _ if stands_alone => self.own_node(symbol),
            Some(container) => self.node_of(&container),
            None => self.namespace(GLOBAL_NAMESPACE),
        };
        self.by_symbol.insert(symbol.id, node);
        node
    }

    fn namespace(&mut self, name: &str) -> usize {
        let id = format!("namespace:{name}");
        self.by_id.get(&id).copied().unwrap_or_else(|| self.push(Node { id, name: name.to_owned(), symbol: None }))
    }

    fn own_node(&mut self, symbol: &Symbol) -> usize {
        let mut id = match &symbol.documentation_id {
            Some(id) if self.granularity == Granularity::Symbol => id.clone(),
            _ => format!("type:{}", symbol.display),
        };
        // Several projects can each have a `Program`.
        if self.by_id.contains_key(&id) {
            id = format!("{id}#{}", self.all.len());
        }
        self.push(Node { id, name: symbol.display.clone(), symbol: Some(symbol.clone()) })
    }

    fn push(&mut self, node: Node) -> usize {
        self.by_id.insert(node.id.clone(), self.all.len());
        self.all.push(node);
        self.all.len() - 1
    }
}
