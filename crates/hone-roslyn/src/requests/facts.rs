use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hone_model::{ProjectId, Span};
use serde::{Deserialize, Serialize};

use super::{SymbolData, SymbolId, TypeData, request};

/// Reads declarations and uses from files of one project.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReadFacts<'a> {
    pub project: ProjectId,
    pub files: &'a [FileWanted<'a>],
    /// Use only half of the processors.
    pub is_background: bool,
}
request!(ReadFacts<'a> -> Facts);

#[derive(Serialize)]
pub struct FileWanted<'a> {
    pub path: &'a Path,
    pub declarations: Coverage,
    pub uses: Coverage,
}

/// All of a file's facts, or those that belong to certain tokens.
///
/// A use belongs to the identifier that spells it, or to the keyword or bracket that implies it. A declaration
/// belongs to its own name and to each name in its base list or alias target.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    pub all: bool,
    pub names: BTreeSet<String>,
}

impl Coverage {
    pub fn all() -> Self {
        Self { all: true, names: BTreeSet::new() }
    }

    pub fn named(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { all: false, names: names.into_iter().map(Into::into).collect() }
    }

    pub fn is_empty(&self) -> bool {
        !self.all && self.names.is_empty()
    }

    /// The part of this that `known` does not cover.
    pub fn without(&self, known: &Coverage) -> Coverage {
        match (known.all, self.all) {
            (true, _) => Self::default(),
            (false, true) => Self::all(),
            (false, false) => Self::named(self.names.difference(&known.names)),
        }
    }

    pub fn add(&mut self, other: &Coverage) {
        self.all |= other.all;
        if self.all { self.names.clear() } else { self.names.extend(other.names.iter().cloned()) }
    }
}

#[derive(Deserialize)]
pub struct Facts {
    /// In the order of the request.
    pub files: Vec<FoundFacts>,
    /// Every symbol and type that the files mention, and that those mention in turn.
    pub symbols: Vec<SymbolData>,
    pub types: Vec<TypeData>,
}

#[derive(Deserialize)]
pub struct FoundFacts {
    pub declarations: Vec<DeclarationFact>,
    uses: Vec<u64>,
    /// Text that `#if` leaves out.
    pub inactive: Vec<Span>,
    pub mapped: Vec<MappedPlace>,
}

impl FoundFacts {
    pub fn uses(&self) -> impl Iterator<Item = UseFact> {
        self.uses.as_chunks().0.iter().map(|&[start, length, target, enclosing, roles]| UseFact {
            target: SymbolId(target),
            span: Span::new(start as u32, length as u32),
            enclosing: SymbolId(enclosing),
            roles: Roles::from_bits_retain(roles as u16),
        })
    }
}

/// The declaration of a namespace, type, member or alias.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DeclarationFact {
    pub symbol: SymbolId,
    pub name: String,
    /// False for a namespace, type or alias.
    pub is_member: bool,
    pub name_span: Span,
    /// From the first attribute to the last token. For one of several fields in a statement, its declarator alone.
    pub span: Span,
    pub documentation: Option<Span>,
    /// The block, expression body or accessor list.
    pub body: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct UseFact {
    pub target: SymbolId,
    pub span: Span,
    /// The member or type that holds the use. Lambdas and local functions count as their member.
    pub enclosing: SymbolId,
    pub roles: Roles,
}

bitflags::bitflags! {
    /// How a use uses its target. A plain read has none of these.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
    #[serde(transparent)]
    pub struct Roles: u16 {
        const WRITE = 1;
        const CALL = 1 << 1;
        /// The text does not name the target: `new()`, `foreach`, an operator, a conversion.
        const IMPLICIT = 1 << 2;
        /// In a `cref`, `param`, `paramref` or the like.
        const DOCUMENTATION = 1 << 3;
        const NAME_OF = 1 << 4;
        /// The text names an alias of the target.
        const THROUGH_ALIAS = 1 << 5;
        /// Binding failed or was ambiguous, and the target is one that the name might mean.
        const CANDIDATE = 1 << 6;
        /// The name means nothing that the compiler knows.
        const UNBOUND = 1 << 7;
        /// Declares a local, parameter, type parameter, label, tuple element or the like, or a part of a namespace.
        const DECLARATION = 1 << 8;
        /// Gives its name to a member of an anonymous type or tuple.
        const INFERS_NAME = 1 << 9;
        const ATTRIBUTE = 1 << 10;
        const ARGUMENT_NAME = 1 << 11;
        /// Stands after a dot.
        const QUALIFIED = 1 << 12;
        /// Stands in a lambda or a query, which the compiler binds once for each overload that might take it.
        const IN_LAMBDA = 1 << 13;
    }
}

/// Where a generator's `#line` directive says that the token at `offset` came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MappedPlace {
    pub offset: u32,
    pub path: PathBuf,
    pub line: u32,
    pub column: u32,
}

/// Finds the namespaces and types of a name that a project can see, and the members of that name in `container`.
#[derive(Serialize)]
pub struct FindLibrarySymbols<'a> {
    pub project: ProjectId,
    pub name: &'a str,
    pub container: Option<&'a str>,
}
request!(FindLibrarySymbols<'a> -> LibrarySymbols);

#[derive(Deserialize)]
pub struct LibrarySymbols {
    pub matches: Vec<SymbolId>,
    pub facts: Facts,
}
