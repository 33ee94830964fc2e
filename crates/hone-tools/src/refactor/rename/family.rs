//! Symbols that are renamed together though the index does not count them as one family.

use hone_plugin::index::{File, Index, Roles, Subkind, Symbol, SymbolKind, Traits};
use hone_plugin::model::{Result, Scope};

/// A method, then the others of its name in its type.
pub(super) fn overloads(index: &Index<'_>, symbol: &Symbol) -> Result<Vec<Symbol>> {
    let mut overloads = vec![symbol.clone()];
    if symbol.kind == SymbolKind::Method && symbol.site.is_none() {
        for declaration in index.declarations_named(&[&symbol.name], &Scope::of(index.homes_of(symbol)))? {
            let other = declaration.symbol;
            let is_overload = other.container == symbol.container && !other.has(Traits::EXPLICIT_IMPLEMENTATION);
            if is_overload && other.kind == SymbolKind::Method && !overloads.contains(&other) {
                overloads.push(other);
            }
        }
    }
    Ok(overloads)
}

/// A record's positional parameter stands for the property of its name, even one that is inherited or written out,
/// and gives that name to a parameter of `Deconstruct`.
pub(super) fn record_companions(family: &[Symbol], file: &File) -> Vec<Symbol> {
    let is_data = |symbol: &Symbol| matches!(symbol.kind, SymbolKind::Property | SymbolKind::Field);
    let record_of = |parameter: &Symbol| {
        let owner = parameter.container().filter(|_| parameter.kind == SymbolKind::Parameter)?;
        owner.container().filter(|record| record.has(Traits::RECORD)).map(|record| (owner, record))
    };
    let inherits = |record: &Symbol, member: &Symbol| {
        std::iter::successors(Some(record.clone()), Symbol::base).any(|owner| owner.id == member.container)
    };
    let name = &family[0].name;
    let mut companions = Vec::new();
    for found in file.uses().filter(|found| found.text().trim_start_matches('@') == name) {
        let Some(parameter) = found.target() else { continue };
        let Some((owner, record)) = record_of(&parameter) else { continue };
        let is_positional = found.roles.contains(Roles::DECLARATION) && found.enclosing == record.id;
        let is_synthesized = owner.has(Traits::IMPLICIT) && !owner.is(Subkind::Constructor);
        if (is_positional || is_synthesized) && family.iter().any(|member| is_data(member) && inherits(&record, member))
        {
            companions.push(parameter);
        }
    }
    companions
}
