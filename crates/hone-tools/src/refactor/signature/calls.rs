//! Changes the arguments of a call, or the parameter types of a `cref`.

use hone_plugin::index::{Roles, Subkind, Symbol, Use};
use hone_plugin::model::DocumentKind;
use hone_plugin::model::reply::Location;
use hone_plugin::roslyn::{Effect, List, ListKind};

use super::layout::{Entry, relist};
use super::slots::{Slot, Slots};
use crate::refactor::names;
use crate::refactor::objections::Places;
use crate::refactor::rewrite::Rewrite;
use crate::refactor::written::Written;

type Refusal = &'static str;

/// Gives the token if it stops standing for a call, because the call is now written out.
pub(super) fn plan(
    found: &Use,
    list: Option<List>,
    slots: &Slots<'_>,
    rewrite: &mut Rewrite,
    conflicts: &mut Places,
) -> Option<Location> {
    let (place, target) = (found.location(), found.target()?);
    // An initializer's `Add` stands at its element, whose own arguments are not those of `Add`.
    let list = list.filter(|_| !(found.roles.contains(Roles::IMPLICIT) && target.is(Subkind::Ordinary)));
    let mut change = |list: &List| {
        let entries = if list.kind == ListKind::Cref {
            cref_entries(list, slots)?
        } else {
            argument_entries(list, &target, slots)?
        };
        let written =
            Written::around(&found.file, found.span, list.inside).ok_or("Markup or the build writes this call.")?;
        relist(&written, list, &entries, rewrite)
    };
    let outcome = match &list {
        // The generator writes the call again, and the compiler checks that.
        _ if place.document().kind == DocumentKind::Generated => Ok(()),
        Some(list) => change(list),
        None if found.roles.intersects(Roles::NAME_OF | Roles::DOCUMENTATION) => Ok(()),
        None if !found.roles.contains(Roles::IMPLICIT) => {
            Err("The method group would stop converting, or take its arguments differently.")
        }
        None if slots.only_appends_optional() => Ok(()),
        None => Err("The compiler makes this call, and cannot be given other arguments."),
    };
    if let Err(reason) = outcome {
        conflicts.add(place.clone(), reason);
    }
    list.filter(|list| list.kind == ListKind::OmittedBaseCall && slots.added().any(|added| added.argument.is_some()))
        .map(|_| place)
}

fn cref_entries(list: &List, slots: &Slots<'_>) -> Result<Vec<Entry>, Refusal> {
    if list.items.len() != slots.symbol.parameters.len() {
        return Err("This cref lists other parameters.");
    }
    let entry = |slot: &Slot<'_>| match slot {
        Slot::Kept(position, _) => Entry::Old(*position, None),
        Slot::Added(added) => {
            Entry::New(added.r#type.trim_start_matches("params ").replace('<', "{").replace('>', "}"))
        }
    };
    Ok(slots.slots.iter().map(entry).collect())
}

fn argument_entries(list: &List, target: &Symbol, slots: &Slots<'_>) -> Result<Vec<Entry>, Refusal> {
    let (items, parameters) = (&list.items, &target.parameters);
    let receivers = usize::from(list.first_ordinal < 0);
    let arguments = receivers..items.iter().take_while(|item| !item.sets_property).count();
    let mut given = vec![Vec::new(); parameters.len()];
    for position in arguments.clone() {
        let by_position = position.saturating_add_signed(list.first_ordinal as isize);
        let ordinal = match &items[position].name {
            Some(label) => parameters.iter().position(|parameter| parameter.name == *label),
            None if by_position < parameters.len() => Some(by_position),
            None => parameters.iter().rposition(|parameter| parameter.is_params),
        };
        let ordinal = ordinal.ok_or("These arguments do not fit the parameters.")?;
        if !slots.keeps(ordinal) && items[position].effect == Effect::Acts {
            return Err("The argument that would be dropped may have a side effect.");
        }
        given[ordinal].push(position);
    }

    let wanted = &slots.slots[list.first_ordinal.max(0) as usize..];
    let given_to = |slot: &Slot<'_>| match slot {
        Slot::Kept(ordinal, _) => given.get(*ordinal).map_or(&[][..], Vec::as_slice),
        Slot::Added(_) => &[],
    };
    let mut entries: Vec<_> = (0..receivers).map(|position| Entry::Old(position, None)).collect();
    // Arguments go by position for as long as they can, and by name from then on.
    let (mut by_name, mut added_by_name, mut is_positional) = (Vec::new(), Vec::new(), true);
    for (position, slot) in wanted.iter().enumerate() {
        let later = || wanted[position + 1..].iter().map(given_to);
        let needs_position = later().any(|given| given.len() > 1);
        match slot {
            Slot::Added(added) => match added.argument.or(added.default_value.filter(|_| needs_position)) {
                Some(argument) if is_positional => entries.push(Entry::New(argument.to_owned())),
                Some(argument) => {
                    added_by_name.push(Entry::New(format!("{}: {argument}", names::escaped(&added.name))))
                }
                None => is_positional = false,
            },
            Slot::Kept(ordinal, _) => {
                let own = given_to(slot);
                let is_followed = later().flatten().any(|&other| items[other].name.is_none());
                is_positional &= own.first().is_some_and(|&first| items[first].name.is_none() || is_followed);
                if is_positional {
                    entries.extend(own.iter().map(|&item| Entry::Old(item, None)));
                } else if own.len() > 1 {
                    return Err("The params arguments cannot be passed by name.");
                } else {
                    by_name.extend(own.iter().map(|&item| {
                        (item, items[item].name.is_none().then(|| names::escaped(&parameters[*ordinal].name)))
                    }));
                }
            }
        }
    }
    by_name.sort();
    entries.extend(by_name.into_iter().map(|(item, label)| Entry::Old(item, label)).chain(added_by_name));
    entries.extend((arguments.end..items.len()).map(|position| Entry::Old(position, None)));
    check_order(list, &entries)?;
    Ok(entries)
}

fn check_order(list: &List, entries: &[Entry]) -> Result<(), Refusal> {
    let old = entries.iter().filter_map(|entry| match entry {
        Entry::Old(position, _) => Some((*position, list.items[*position].effect)),
        Entry::New(_) => None,
    });
    let ordered: Vec<_> = old.filter(|(_, effect)| *effect != Effect::None).collect();
    for (at, (first, _)) in ordered.iter().enumerate().filter(|(_, (_, effect))| *effect == Effect::Acts) {
        let is_crossed = ordered[..at].iter().any(|(other, _)| other > first)
            || ordered[at..].iter().any(|(other, _)| other < first);
        if is_crossed {
            return Err("An argument that may have a side effect would run in another order.");
        }
    }
    Ok(())
}
