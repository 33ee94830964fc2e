use std::ops::Deref;
use std::sync::Arc;

use hone_model::reply::Location;
use hone_model::{Document, Position, ProjectId, Solution, Span};
use hone_roslyn::requests::{DeclarationFact, SymbolId, UseFact};
use rustc_hash::FxHashSet;

use crate::Symbol;
use crate::pack::{FileFacts, Pack, unbound_id};
use crate::symbol::Home;

/// One file's facts, as one project compiles it. It holds at least those that were asked for, and perhaps more.
#[derive(Clone)]
pub struct File(Arc<FileData>);

struct FileData {
    solution: Solution,
    document: Document,
    facts: Arc<FileFacts>,
    home: Home,
}

impl File {
    pub(crate) fn new(
        solution: &Solution,
        project: ProjectId,
        document: &Document,
        pack: &Arc<Pack>,
        facts: Arc<FileFacts>,
    ) -> Self {
        let home = Home { project, pack: pack.clone(), file: Some(facts.clone()) };
        Self(Arc::new(FileData { solution: solution.clone(), document: document.clone(), facts, home }))
    }

    pub fn project(&self) -> ProjectId {
        self.0.home.project
    }

    pub fn document(&self) -> &Document {
        &self.0.document
    }

    pub fn symbol(&self, id: SymbolId) -> Option<Symbol> {
        self.0.home.symbol(id)
    }

    /// In source order. Cheaper than [`File::declarations`] for a scan.
    pub fn declaration_facts(&self) -> &[DeclarationFact] {
        self.0.facts.declarations.get()
    }

    /// In source order.
    pub fn declarations(&self) -> impl Iterator<Item = Declaration> {
        self.declarations_where(|_| true)
    }

    pub fn declarations_where(&self, wanted: impl Fn(&DeclarationFact) -> bool) -> impl Iterator<Item = Declaration> {
        let facts = self.declaration_facts().iter().enumerate().filter(move |(_, fact)| wanted(fact));
        facts.filter_map(|(position, fact)| {
            Some(Declaration { symbol: self.symbol(fact.symbol)?, file: self.clone(), position })
        })
    }

    /// By target. Cheaper than [`File::uses`] for a scan.
    pub fn use_facts(&self) -> &[UseFact] {
        self.0.facts.uses.all()
    }

    pub fn uses(&self) -> impl Iterator<Item = Use> {
        self.use_facts().iter().map(|&fact| Use { file: self.clone(), fact })
    }

    pub fn uses_of(&self, target: SymbolId) -> impl Iterator<Item = Use> {
        self.0.facts.uses.of(target).map(|fact| Use { file: self.clone(), fact })
    }

    /// In no order.
    pub fn uses_of_any(&self, targets: &FxHashSet<SymbolId>) -> Vec<Use> {
        if targets.len() < self.0.facts.uses.target_count() {
            return targets.iter().flat_map(|&target| self.uses_of(target)).collect();
        }
        let facts = self.0.facts.uses.of_targets(|target| targets.contains(&target));
        facts.map(|fact| Use { file: self.clone(), fact }).collect()
    }

    /// The places where a name stands and means nothing that the compiler knows.
    pub fn unbound_uses(&self, name: &str) -> impl Iterator<Item = Use> {
        self.uses_of(unbound_id(name))
    }

    /// The text that `#if` leaves out of this compilation.
    pub fn inactive(&self) -> &[Span] {
        &self.0.facts.inactive
    }

    /// A span of this very file, generated or not.
    pub fn location(&self, span: Span) -> Location {
        self.0.solution.location(self.project(), self.document(), span)
    }

    /// Where a person wrote the token at `span`: in Razor markup if this file was generated from it.
    pub fn written_location(&self, span: Span) -> Location {
        let mapped = self.0.facts.mapped();
        let in_markup = || {
            let place = &mapped[mapped.binary_search_by_key(&span.start, |place| place.offset).ok()?];
            let markup = self.0.solution.document(&place.path).filter(|document| document.is_razor())?;
            let written =
                Span::new(markup.text.offset(Position { line: place.line, column: place.column })?, span.length);
            (markup.text.slice(written) == self.document().text.slice(span))
                .then(|| self.0.solution.location(self.project(), markup, written))
        };
        in_markup().unwrap_or_else(|| self.location(span))
    }
}

/// One declaration of a namespace, type, member or alias. Its spans are in `file`.
#[derive(Clone)]
pub struct Declaration {
    pub symbol: Symbol,
    pub file: File,
    position: usize,
}

impl Declaration {
    /// Where the name was written.
    pub fn location(&self) -> Location {
        self.file.written_location(self.name_span)
    }
}

impl Deref for Declaration {
    type Target = DeclarationFact;

    fn deref(&self) -> &DeclarationFact {
        &self.file.declaration_facts()[self.position]
    }
}

/// One use of a symbol. Its span is in `file`.
#[derive(Clone)]
pub struct Use {
    pub file: File,
    fact: UseFact,
}

impl Use {
    /// Where the use was written.
    pub fn location(&self) -> Location {
        self.file.written_location(self.span)
    }

    /// `None` for a name that did not bind.
    pub fn target(&self) -> Option<Symbol> {
        self.file.symbol(self.target)
    }

    /// The member or type that holds the use; `None` in a `using` directive or an assembly attribute.
    pub fn enclosing(&self) -> Option<Symbol> {
        self.file.symbol(self.enclosing)
    }

    pub fn text(&self) -> &str {
        self.file.document().text.slice(self.span)
    }
}

impl Deref for Use {
    type Target = UseFact;

    fn deref(&self) -> &UseFact {
        &self.fact
    }
}
