//! Derived types, overrides and implementations.

use std::collections::BTreeSet;

use hone_model::Result;
use hone_roslyn::requests::{Accessibility, Subkind, SymbolId, SymbolKind, Traits};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::references::need_for;
use crate::{Declaration, Index, Need, Symbol};

/// Goes from members to others of their family.
type Step<I> = fn(&I, &[Symbol]) -> Result<Vec<Symbol>>;

/// A source type that derives from, or implements, another.
pub struct Descendant {
    pub declaration: Declaration,
    /// 1 for a direct subtype.
    pub depth: u32,
}

impl Index<'_> {
    /// The source types that descend from any of `types`, once for each declaration and compilation.
    pub fn descendants(&self, types: &[Symbol]) -> Result<Vec<Descendant>> {
        let is_open = |symbol: &&Symbol| {
            symbol.is(Subkind::Interface) || (symbol.is(Subkind::Class) && !symbol.has(Traits::SEALED | Traits::STATIC))
        };
        let roots: Vec<_> = types.iter().filter(is_open).collect();
        let (ids, scope) =
            (roots.iter().map(|root| root.id).collect::<FxHashSet<_>>(), self.reach_of(roots.iter().copied()));
        let (mut depths, mut found) = (FxHashMap::default(), IndexMap::new());
        let mut unread: BTreeSet<String> = roots.iter().map(|root| root.name.clone()).collect();
        let mut names = unread.clone();
        // A library type can be reached through other library types, whose names nothing here gives away.
        let is_exhaustive = roots.iter().any(|root| root.is_library());
        while !unread.is_empty() {
            let wanted = std::mem::take(&mut unread);
            let need = if is_exhaustive { Need::all_declarations() } else { Need::declarations(wanted) };
            for file in self.read(&scope, &need)? {
                for declaration in file.declarations_where(|fact| !fact.is_member) {
                    let symbol = &declaration.symbol;
                    let nearest = || {
                        let mut ancestors = symbol.ancestors().into_iter();
                        ancestors.find(|(ancestor, _)| ids.contains(&ancestor.id)).map(|(_, depth)| depth)
                    };
                    let Some(depth) = *depths.entry((file.project(), symbol.id)).or_insert_with(nearest) else {
                        continue;
                    };
                    if !is_exhaustive && !symbol.has(Traits::SEALED) && names.insert(symbol.name.clone()) {
                        unread.insert(symbol.name.clone());
                    }
                    // A later read may describe the type anew, and then replaces it.
                    if symbol.is_type() {
                        let place = (file.project(), file.document().display_path.clone(), declaration.name_span);
                        found.insert(place, Descendant { declaration, depth });
                    }
                }
            }
        }
        Ok(found.into_values().collect())
    }

    /// The source members that override one of `members`, directly or not.
    pub fn overrides(&self, members: &[Symbol]) -> Result<Vec<Declaration>> {
        let overridable: Vec<_> = members
            .iter()
            .filter(|member| member.has(Traits::VIRTUAL | Traits::ABSTRACT | Traits::OVERRIDE))
            .cloned()
            .collect();
        let (mut found, members) = (self.namesakes(&overridable)?, members.iter().collect::<FxHashSet<_>>());
        found.retain(|declaration| {
            std::iter::successors(declaration.symbol.base(), Symbol::base).any(|base| members.contains(&base))
        });
        Ok(found)
    }

    /// The members that implement one of these interface members for a source type. One that a class inherits may
    /// come from a library.
    pub fn implementations(&self, members: &[Symbol]) -> Result<Vec<Symbol>> {
        let contracts: Vec<_> = members
            .iter()
            .filter(|member| member.container().is_some_and(|owner| owner.is(Subkind::Interface)))
            .cloned()
            .collect();
        let ids: FxHashSet<_> = contracts.iter().map(|contract| contract.id).collect();
        let is_wanted = |id: &SymbolId| ids.contains(id);
        let own = self
            .namesakes(&contracts)?
            .into_iter()
            .map(|declaration| declaration.symbol)
            .filter(|symbol| symbol.interfaces.iter().any(is_wanted));
        let inherited =
            self.inherited_implementations(&contracts)?.into_iter().filter(|(contract, _)| is_wanted(&contract.id));
        Ok(own
            .chain(inherited.map(|(_, implementation)| implementation))
            .collect::<IndexSet<_>>()
            .into_iter()
            .collect())
    }

    /// A symbol, first, and all that must bear the same name: its twins, what it overrides or implements, and what
    /// overrides or implements those. A library member joins without bringing in its other implementations, or
    /// every `Dispose` would be one family.
    pub fn family(&self, symbol: &Symbol) -> Result<Vec<Symbol>> {
        Ok(self.spread(symbol, &[Self::above, Self::below])?.into_iter().collect())
    }

    /// The part of a symbol's family that is above or below it. A call to a sibling never runs it.
    pub fn line_of_descent(&self, symbol: &Symbol) -> Result<Vec<Symbol>> {
        let mut line = self.spread(symbol, &[Self::above])?;
        line.extend(self.spread(symbol, &[Self::below])?);
        Ok(line.into_iter().collect())
    }

    /// Takes each step from the symbol and from every source member that is reached, until none is new.
    fn spread(&self, symbol: &Symbol, steps: &[Step<Self>]) -> Result<IndexSet<Symbol>> {
        let mut reached = self.twins_of_all(std::slice::from_ref(symbol))?;
        let leads_on = |member: &&Symbol| {
            matches!(member.kind, SymbolKind::Method | SymbolKind::Property | SymbolKind::Event)
                && !member.is_named_after_type()
                && (!member.is_library() || *member == symbol)
        };
        let mut seen = 0;
        while seen < reached.len() {
            let fresh: Vec<_> = reached.iter().skip(seen).filter(leads_on).cloned().collect();
            seen = reached.len();
            for step in steps {
                reached.extend(step(self, &fresh)?);
            }
            reached.extend(self.twins_of_all(&fresh)?);
        }
        Ok(reached)
    }

    /// What the members override or implement.
    fn above(&self, members: &[Symbol]) -> Result<Vec<Symbol>> {
        let mut versions = members.to_vec();
        // That can differ between a project's frameworks.
        let several = members.iter().filter(|member| !member.is_library() && self.homes_of(member).len() > 1);
        versions.extend(self.declarations_of_all(several)?.into_iter().map(|found| found.symbol));
        let may_be_inherited = |member: &&Symbol| {
            member.accessibility == Accessibility::Public
                && member.container().is_some_and(|owner| owner.is(Subkind::Class))
        };
        let inheritable: Vec<_> = members.iter().filter(may_be_inherited).cloned().collect();
        let inherited = self.inherited_implementations(&inheritable)?.into_iter();
        let inheritable: FxHashSet<_> = inheritable.iter().collect();
        let contracts = inherited.filter(|(_, member)| inheritable.contains(member)).map(|(contract, _)| contract);
        Ok(versions.iter().flat_map(Symbol::ancestors).map(|(ancestor, _)| ancestor).chain(contracts).collect())
    }

    /// What overrides or implements the members.
    fn below(&self, members: &[Symbol]) -> Result<Vec<Symbol>> {
        let mut found: Vec<_> = self.overrides(members)?.into_iter().map(|declaration| declaration.symbol).collect();
        found.extend(self.implementations(members)?);
        let is_open = |member: &&Symbol| member.has(Traits::VIRTUAL | Traits::ABSTRACT | Traits::OVERRIDE);
        for member in members.iter().filter(|member| member.is_library()).filter(is_open) {
            // No source declares a library's own overrides, or those of a record, so only their uses show them.
            let need = need_for(std::slice::from_ref(member), [member.name.clone()].into());
            let mut seen = FxHashSet::default();
            for file in self.read(&self.whole_solution(), &need)? {
                let targets = file.use_facts().iter().filter(|fact| seen.insert(fact.target));
                let namesakes = targets.filter_map(|fact| file.symbol(fact.target)).filter(|it| it.name == member.name);
                found.extend(namesakes.filter(|it| it.ancestors().iter().any(|(ancestor, _)| ancestor == member)));
            }
        }
        Ok(found)
    }

    /// The declarations that bear the name of one of `members` and can see it.
    fn namesakes(&self, members: &[Symbol]) -> Result<Vec<Declaration>> {
        let names: BTreeSet<_> = members.iter().map(|member| member.name.as_str()).collect();
        self.declarations_named(&Vec::from_iter(names), &self.reach_of(members))
    }

    /// Interface members with their implementations, where a descendant of the members' types joins the two.
    fn inherited_implementations(&self, members: &[Symbol]) -> Result<Vec<(Symbol, Symbol)>> {
        let owners: Vec<_> = members.iter().filter_map(Symbol::container).collect();
        let mut pairs = Vec::new();
        for Descendant { declaration: Declaration { symbol, .. }, .. } in self.descendants(&owners)? {
            pairs.extend(symbol.inherited.iter().filter_map(|&(contract, implementation)| {
                symbol.relative(contract).zip(symbol.relative(implementation))
            }));
        }
        Ok(pairs)
    }
}
