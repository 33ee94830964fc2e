//! What can be said of names and ancestors that did not bind, and of files that the compiler does not read.

use hone_plugin::index::{Accessibility, Declaration, File, Index, Roles, Subkind, Symbol, SymbolKind, Traits, Use};
use hone_plugin::model::GapKind;
use hone_plugin::roslyn::{Mention, Receiver};

use super::Survey;
use crate::refactor::names;
use crate::refactor::objections::{Objections, Places};
use crate::refactor::reach::Reach;
use crate::refactor::special::is_extension;

impl Survey {
    /// Objects where a member is bound to something that a refactoring cannot change with it.
    pub fn check_contracts(&self, objections: &mut Objections) {
        for declaration in self.declarations.iter().filter(|declaration| !declaration.symbol.is_type()) {
            Self::doubt_contracts(declaration, &mut objections.unverified);
        }
        for library in self.family.iter().filter(|member| member.is_library()) {
            let heir = self.declarations.iter().find(|found| found.symbol.parents().any(|parent| parent == *library));
            let reason = format!("This is tied to {}, a library's, by overriding or implementing.", library.display);
            objections.conflicts.add(heir.map(Declaration::location).or_else(|| self.definitions().next()), reason);
        }
    }

    /// Doubts a member that may override or implement something which did not bind.
    pub fn doubt_contracts(declaration: &Declaration, unverified: &mut Places) {
        let symbol = &declaration.symbol;
        let Some(owner) = symbol.containing_type() else { return };
        if symbol.has(Traits::OVERRIDE) && symbol.base().is_none() {
            unverified.add(declaration.location(), "This overrides a member that did not bind.");
        } else if may_implement(symbol) && has_unbound_interface(&owner) {
            let reason = format!("This may implement an interface of {} that did not bind.", owner.name);
            unverified.add(declaration.location(), reason);
        }
    }

    /// Whether a name that did not bind could be one of the family. Where references are missing, a name that the
    /// compiler looked up and did not find is a package's; elsewhere it is a mistake, perhaps meant for this symbol.
    pub(super) fn may_be_meant(&self, found: &Use, mention: &Mention, lacks_references: bool) -> bool {
        let is_label = found.roles.contains(Roles::ARGUMENT_NAME);
        self.family.iter().any(|symbol| match symbol.kind {
            SymbolKind::Parameter if is_label => symbol.container().is_some_and(|owner| {
                let callee = mention.callee.map(|span| names::value_of(found.file.document().text.slice(span)));
                let is_method = owner.kind == SymbolKind::Method && !owner.is(Subkind::DelegateInvoke);
                match callee {
                    Some(callee) if is_method => {
                        [Some(&*owner.name), names::without_attribute_suffix(&owner.name)].contains(&Some(&callee))
                    }
                    Some(_) => true,
                    None => !is_method || owner.is(Subkind::Constructor),
                }
            }),
            _ if is_label => false,
            SymbolKind::Method | SymbolKind::Property | SymbolKind::Field | SymbolKind::Event
                if symbol.site.is_none() && !symbol.is(Subkind::Constructor) =>
            {
                let is_extension = is_extension(symbol);
                let fits = mention.arguments.is_none_or(|count| accepts(symbol, count));
                match mention.receiver {
                    Some(Receiver::Unknown) => fits && (is_extension || !symbol.has(Traits::STATIC | Traits::CONST)),
                    Some(Receiver::Missing) => fits && (is_extension || !lacks_references),
                    Some(Receiver::Known) => is_extension && !lacks_references,
                    None => !lacks_references,
                }
            }
            SymbolKind::NamedType | SymbolKind::Namespace | SymbolKind::Alias | SymbolKind::Method => {
                !lacks_references && mention.receiver.is_none()
            }
            _ => false,
        })
    }

    pub(super) fn doubt_foreign_files(&self, index: &Index<'_>, unverified: &mut Places) {
        let is_nameable = |symbol: &&Symbol| {
            symbol.site.is_none() && (symbol.documentation_id.is_some() || symbol.kind == SymbolKind::Parameter)
        };
        let nameable: Vec<_> = self.family.iter().filter(is_nameable).cloned().collect();
        if nameable.is_empty() {
            return;
        }
        let are_parameters = nameable.iter().all(|symbol| symbol.kind == SymbolKind::Parameter);
        for place in index.foreign_mentions(&nameable, &self.spellings, &Reach::of(index, &nameable).scope) {
            let text = &place.document().text;
            let is_label = text.as_str()[text.bytes_of(place.span).end..].trim_start().starts_with([':', '=']);
            if is_label || !are_parameters {
                unverified.add(place, "The C# compiler does not read this file.");
            }
        }
    }
}

pub(super) fn lacks_references(index: &Index<'_>, file: &File) -> bool {
    let solution = index.solution();
    let seen = solution.with_dependencies([file.project()]);
    let mut gaps = solution.blueprint().gaps.iter();
    gaps.any(|gap| {
        matches!(gap.kind, GapKind::NotRestored | GapKind::ListedPackagesMissing | GapKind::FrameworkBorrowed)
            && seen.iter().any(|&project| gap.projects.contains(&solution.project(project).path))
    })
}

/// Whether a method can be given so many arguments. Anything else that is called is a delegate, and might.
pub(in crate::refactor) fn accepts(symbol: &Symbol, count: usize) -> bool {
    let parameters = &symbol.parameters;
    let required = parameters.iter().filter(|parameter| !parameter.is_optional && !parameter.is_params).count();
    let has_receiver = symbol.has(Traits::EXTENSION_METHOD);
    let is_in_block = symbol.container().is_some_and(|owner| owner.is(Subkind::Extension));
    symbol.kind != SymbolKind::Method
        || count + usize::from(has_receiver) >= required
            && (count <= parameters.len() + usize::from(is_in_block)
                || parameters.iter().any(|parameter| parameter.is_params))
}

fn may_implement(symbol: &Symbol) -> bool {
    symbol.accessibility == Accessibility::Public
        && matches!(symbol.kind, SymbolKind::Method | SymbolKind::Property | SymbolKind::Event)
        && !symbol.is_named_after_type()
        && !symbol.has(Traits::STATIC)
}

fn has_unbound_interface(owner: &Symbol) -> bool {
    let mut contracts = owner.interfaces().flat_map(|contract| contract.ancestors().into_iter().chain([(contract, 0)]));
    !owner.is(Subkind::Interface)
        && (owner.has(Traits::UNBOUND_BASE) || contracts.any(|(contract, _)| contract.has(Traits::UNBOUND_BASE)))
}
