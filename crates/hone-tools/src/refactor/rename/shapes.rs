//! Anonymous types and tuples of one shape are one type, however unrelated the code that declares them.

use hone_plugin::index::{Roles, SymbolKind, Use};
use hone_plugin::model::Result;
use hone_plugin::model::reply::Location;

use crate::refactor::configurations::Configurations;
use crate::refactor::objections::Places;
use crate::refactor::survey::{Survey, describe};

/// Keeps the uses that come from the same member as the one at `chosen`.
pub(super) fn narrow(
    configurations: &Configurations<'_>,
    survey: &mut Survey,
    chosen: &Location,
    unverified: &mut Places,
) -> Result<()> {
    let is_tuple = survey.family[0].kind == SymbolKind::Field;
    let mut sourced = Vec::<(Option<String>, (usize, Use))>::new();
    for (position, index) in configurations.all().enumerate() {
        let uses: Vec<_> = survey.uses.iter().filter(|(at, _)| *at == position).cloned().collect();
        // A tuple's names travel with its type, and must agree between a member and its overrides, which bear one name.
        // An anonymous type cannot leave its member.
        let sources: Vec<_> = if is_tuple {
            let mentions = describe(index, uses.iter().map(|(_, found)| (&found.file, found.span)))?;
            mentions.into_iter().map(|mention| mention.tuple_source).collect()
        } else {
            uses.iter().map(|(_, found)| found.enclosing().map(|member| member.display.clone())).collect()
        };
        sourced.extend(sources.into_iter().zip(uses));
    }
    let is_chosen =
        |place: Location| place.document().path == chosen.document().path && place.span.touches(chosen.span);
    let own = sourced.iter().find(|(_, (_, found))| is_chosen(found.location())).and_then(|(source, _)| source.clone());
    let (kept, others): (Vec<_>, Vec<_>) = sourced.into_iter().partition(|(source, _)| *source == own);
    for (_, (_, found)) in others.iter().filter(|(_, (_, found))| !is_tuple && found.roles.contains(Roles::DECLARATION))
    {
        unverified
            .add(found.location(), "This has the same type now, and would not: an Equals or a cast may need that.");
    }
    survey.uses = kept.into_iter().map(|(_, found)| found).collect();
    Ok(())
}
