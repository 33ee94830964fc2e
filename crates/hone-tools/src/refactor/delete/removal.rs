//! The text that goes with a declaration.

use hone_plugin::index::{Declaration, Index, Need, Roles, Subkind, Symbol, SymbolKind, Traits};
use hone_plugin::model::{Result, SourceText, Span};
use hone_plugin::roslyn::{DescribeRemovals, Effect, Removal};

use crate::refactor::configurations::Configurations;
use crate::refactor::markup::is_from_markup;
use crate::refactor::objections::Places;
use crate::refactor::rewrite::Rewrite;
use crate::refactor::special::has_attribute;
use crate::refactor::survey::{Survey, point};
use crate::refactor::written::{Written, margins, whole_lines};

pub(super) fn plan(
    configurations: &Configurations<'_>,
    survey: &Survey,
    is_deleted: impl Fn(&Symbol) -> bool,
    rewrite: &mut Rewrite,
    conflicts: &mut Places,
) -> Result<()> {
    for (index, files) in configurations.all().zip(&survey.files) {
        let declarations: Vec<_> = survey.declared_in(files).filter(|found| is_deleted(&found.symbol)).collect();
        let points = declarations.iter().map(|found| point(&found.file, found.name_span)).collect();
        for (declaration, removal) in declarations.iter().zip(index.ask(&DescribeRemovals { points })?) {
            let is_partial = declarations.iter().any(|other| !other.location().document().is_intermediate);
            match obstacle(declaration, &removal) {
                Some(reason) => conflicts.add(declaration.location(), reason),
                None if remove(declaration, &removal, rewrite).is_some() => {}
                // A generator's part of a type or method goes when the written part does, but markup's does not.
                None if is_partial && !is_from_markup(declaration.file.document()) => {}
                None => conflicts.add(declaration.location(), "This declaration is generated."),
            }
        }
    }
    Ok(())
}

fn obstacle(declaration: &Declaration, removal: &Removal) -> Option<&'static str> {
    let (symbol, owner) = (&declaration.symbol, declaration.symbol.container()?);
    let is_laid_out = has_attribute(&owner, "StructLayout");
    if removal.is_in_header && !symbol.is_type() {
        Some("This is part of its type's header. Use change-signature.")
    } else if removal.initializer == Effect::Acts {
        Some("The initializer may have a side effect.")
    } else if is_laid_out && symbol.kind == SymbolKind::Field && !symbol.has(Traits::STATIC | Traits::CONST) {
        Some("The field is part of a fixed layout.")
    } else if removal.shifts_conditional_values {
        Some("The values of the members after it depend on #if. Write them out first.")
    } else if follows_inactive_attribute(declaration) {
        Some("An attribute under #if would pass to the next declaration.")
    } else {
        None
    }
}

fn follows_inactive_attribute(declaration: &Declaration) -> bool {
    let (text, start) = (&declaration.file.document().text, declaration.span.start);
    let is_trivia = |line: &str| line.trim().is_empty() || line.trim_start().starts_with(['#', '/']);
    let mut earlier = declaration.file.inactive().iter().filter(|gap| gap.end() <= start);
    earlier.any(|gap| {
        text.slice(*gap).trim_end().ends_with(']') && text.slice(Span::between(gap.end(), start)).lines().all(is_trivia)
    })
}

fn remove(declaration: &Declaration, removal: &Removal, rewrite: &mut Rewrite) -> Option<()> {
    let mut span = declaration.span;
    // Several fields in a statement share their documentation.
    let shares_statement =
        removal.separator.is_some() && declaration.symbol.container().is_none_or(|owner| !owner.is(Subkind::Enum));
    for part in removal.separator.into_iter().chain(declaration.documentation.filter(|_| !shares_statement)) {
        span = Span::between(span.start.min(part.start), span.end().max(part.end()));
    }
    let written = Written::around(&declaration.file, declaration.name_span, span)?;
    if removal.is_alone && !written.token.document().is_razor() {
        rewrite.set_fate(&written.token.document().path, None);
        return Some(());
    }
    let place = written.at(span);
    rewrite.replace(&place.at(with_spacing(written.text(), place.span)), Vec::new());
    if let Some(successor) = &removal.successor {
        rewrite.insert(&place, written.at(Span::new(successor.end, 0)).span.start, format!(" = {}", successor.value));
    }
    Some(())
}

/// A span with the white space, and the comment on its last line, that would be left over without it.
fn with_spacing(text: &SourceText, span: Span) -> Span {
    let (before, after) = margins(text, span);
    let spaces = |margin: &str, trimmed: &str| (margin.len() - trimmed.len()) as u32;
    let (spaces_before, spaces_after) =
        (spaces(before, before.trim_end_matches(' ')), spaces(after, after.trim_start_matches(' ')));
    let ends_line = after.trim().is_empty() || after.trim_start().starts_with("//");
    if !before.trim().is_empty() && ends_line {
        return Span::between(span.start - spaces_before, span.end());
    } else if !ends_line {
        return Span::between(span.start, span.end() + spaces_after);
    }
    let lines = whole_lines(text, span);
    let (first, last) = (text.position(span.start).line, text.position(span.end()).line);
    let (above, below) = (text.line(first - 1).trim(), text.line(last + 1).trim());
    let line = |number| text.line_span(number).map(|line| whole_lines(text, line));
    match (line(first - 1), line(last + 1)) {
        (_, Some(next)) if below.is_empty() && next.length > 0 && (above.is_empty() || above.ends_with('{')) => {
            Span::between(lines.start, next.end())
        }
        (Some(previous), _) if above.is_empty() && (below.is_empty() || below.starts_with('}')) => {
            Span::between(previous.start, lines.end())
        }
        _ => lines,
    }
}

/// A namespace ends with its last type, and then so must the directives that import it.
pub(super) fn drop_emptied_usings(index: &Index<'_>, symbol: &Symbol, rewrite: &mut Rewrite) -> Result<()> {
    let Some(namespace) = symbol.container().filter(|owner| owner.kind == SymbolKind::Namespace) else { return Ok(()) };
    let rewritten = rewrite.finish();
    let files = index.read(&index.reach_of([symbol]), &Need::names([&namespace.name]))?;
    let uses: Vec<_> = files
        .iter()
        .flat_map(|file| file.uses_of(namespace.id))
        .filter(|found| rewritten.keeps_place(&found.location()))
        .collect();
    let solution = index.solution();
    let directive = format!("using {};", namespace.display);
    let mut orphans = Vec::new();
    for found in uses.iter().filter(|found| !found.roles.contains(Roles::DECLARATION)) {
        let visible = solution.with_dependencies([found.file.project()]);
        let is_declared = uses
            .iter()
            .any(|other| other.roles.contains(Roles::DECLARATION) && visible.contains(&other.file.project()));
        let place = found.location();
        if !is_declared
            && !place.document().is_intermediate
            && place.source_line().trim_start_matches("global ") == directive
        {
            orphans.push(place);
        }
    }
    if orphans.is_empty() {
        return Ok(());
    }
    // A library may fill the namespace too, so the compiler has the last word.
    let after = index.of(&solution.apply(&rewritten.changes)?);
    let wanted =
        orphans.iter().map(|place| (place.project(), place.document().path.as_path(), Need::names([&namespace.name])));
    for file in after.read_files(wanted)?.iter().filter(|file| file.unbound_uses(&namespace.name).next().is_some()) {
        for place in orphans.iter().filter(|place| place.document().path == file.document().path) {
            rewrite.replace(&place.at(whole_lines(&place.document().text, place.span)), Vec::new());
        }
    }
    Ok(())
}
