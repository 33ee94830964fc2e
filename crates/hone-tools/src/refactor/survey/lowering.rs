//! What the compiler depends on only when it lowers. Any error prevents that, and a change of meaning shows no error.

use hone_plugin::index::{Accessibility, Index, Need, Roles, Symbol, Use};
use hone_plugin::model::{DocumentKind, Result};

use super::Survey;
use crate::refactor::names::is_listed;
use crate::refactor::objections::Places;
use crate::refactor::reach::Reach;
use crate::refactor::special::{self, BUILDER_MEMBERS};

/// The runtime's types that lowered code uses, beside those of `System.Runtime.CompilerServices`.
const LOWERED_TO: &str = "Index Range ValueTuple Span ReadOnlySpan MemoryExtensions MemoryMarshal CollectionsMarshal \
    FormattableString Nullable Activator Lock Monitor Interlocked Task ValueTask IAsyncDisposable IAsyncEnumerable \
    IAsyncEnumerator IValueTaskSource ManualResetValueTaskSourceCore";

pub(super) fn doubt(index: &Index<'_>, survey: &Survey, unverified: &mut Places) -> Result<()> {
    for declaration in survey.declarations.iter().filter(|found| is_polyfill(&found.symbol)) {
        unverified.add(declaration.location(), "This stands in for a part of the runtime that the compiler uses.");
    }
    let called = survey.family.iter().filter(|member| !member.is_library() && may_serve_async_method(member));
    for builder in called.filter_map(Symbol::container).filter(Symbol::is_type) {
        for found in index.uses_of(&[builder], &index.whole_solution())?.uses.iter().filter(|it| names_builder(it)) {
            unverified.add(found.location(), "Async methods call the members of this builder by name.");
        }
    }
    // A generator writes its interceptors anew.
    let names = Need::names(["InterceptsLocation", "InterceptsLocationAttribute"]);
    for file in index.read(&Reach::of(index, &survey.family).scope, &names)? {
        let is_written = file.document().kind == DocumentKind::Source;
        let is_it = |found: &Use| found.roles.contains(Roles::ATTRIBUTE) && names.uses.names.contains(found.text());
        for found in is_written.then(|| file.uses()).into_iter().flatten().filter(is_it) {
            unverified.add(found.location(), "This intercepts a call by its place in a file, which an edit can move.");
        }
    }
    Ok(())
}

fn is_polyfill(symbol: &Symbol) -> bool {
    let is_known = |owner: &Symbol| {
        owner.display.starts_with("System.Runtime.CompilerServices.") || is_listed(LOWERED_TO, &owner.name)
    };
    symbol.accessibility != Accessibility::Private
        && special::is_in_system(symbol)
        && std::iter::once(symbol.clone()).chain(symbol.containers()).filter(Symbol::is_type).any(|it| is_known(&it))
}

fn may_serve_async_method(member: &Symbol) -> bool {
    let most_parameters = match member.name.as_str() {
        "Create" => 0,
        name if name.starts_with("Await") => 2,
        _ => 1,
    };
    is_listed(BUILDER_MEMBERS, &member.name) && member.parameters.len() <= most_parameters
}

/// Whether a use is the type in `[AsyncMethodBuilder(typeof(…))]`, rather than a qualifier or a type argument there.
fn names_builder(found: &Use) -> bool {
    let text = &found.file.document().text;
    let bytes = text.bytes_of(found.span);
    let before = text.as_str()[..bytes.start].rsplit(['[', ']', '{', ';']).next().unwrap_or_default();
    let after = text.as_str()[bytes.end..].split([')', ';']).next().unwrap_or_default().trim();
    before.contains("AsyncMethodBuilder")
        && before.contains("typeof")
        && (after.is_empty() || after.starts_with('<') && !after.contains(">."))
}
