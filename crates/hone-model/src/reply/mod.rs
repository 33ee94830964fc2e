//! The shapes that replies share, and their two formats.
//!
//! A tool returns one typed result. [`render`] turns it into JSON, and only the shapes in this module ask which
//! format is wanted, so no tool has to. One may still look, to skip work that a compact reply would not show.

mod bounded;
mod forms;
mod shapes;

use std::cell::Cell;

pub use bounded::{Bounded, Item, Line, Row};
pub use forms::{Forms, FullOnly};
use serde::Serialize;
use serde_json::Value;
pub use shapes::{Diagnostic, DocumentRef, Location, SelectorOf, Severity, SymbolRef};

use crate::Snapshot;

/// A compact reply stops near this many bytes.
pub const COMPACT_BYTES: usize = 16_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReplyFormat {
    /// For models: strings that work as selectors, grouped by file, with nothing empty.
    #[default]
    Compact,
    /// Every field, always.
    Full,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub format: ReplyFormat,
    /// What full locations carry as their snapshot.
    pub snapshot: Option<Snapshot>,
    /// The size near which lists are cut.
    pub byte_limit: Option<usize>,
}

/// The state of the rendering under way on this thread. `serde` has no other way to hand it to nested values.
#[derive(Clone, Copy, Default)]
struct Rendering {
    style: Style,
    /// The most items that a paged list may show, and that any other list may.
    paged_cap: Option<usize>,
    other_cap: Option<usize>,
}

thread_local! {
    static RENDERING: Cell<Rendering> = Cell::default();
}

fn is_compact() -> bool {
    RENDERING.get().style.format == ReplyFormat::Compact
}

/// Renders a value. To fit the byte limit, paged lists are cut first, and other lists only if that is not enough.
pub fn render<T: Serialize + ?Sized>(value: &T, style: Style) -> serde_json::Result<Value> {
    let attempt = |paged_cap, other_cap| {
        let outer = RENDERING.replace(Rendering { style, paged_cap, other_cap });
        let rendered = serde_json::to_value(value);
        RENDERING.set(outer);
        rendered.map(|mut rendered| {
            if style.format == ReplyFormat::Compact {
                drop_empty_members(&mut rendered);
            }
            rendered
        })
    };
    let Some(limit) = style.byte_limit else { return attempt(None, None) };
    let fitting = |rendered: Value| (rendered.to_string().len() <= limit).then_some(rendered);
    // No item takes less than four bytes, so longer lists never need to be rendered.
    let most = limit / 4;
    let largest = |render_with: &dyn Fn(usize) -> serde_json::Result<Value>| {
        let (mut best, mut low, mut high) = (None, 1, most);
        while low <= high {
            // Growing from below keeps each attempt near the size of the answer.
            let middle = (low * 4).min(low.midpoint(high));
            match fitting(render_with(middle)?) {
                Some(rendered) => (best, low) = (Some(rendered), middle + 1),
                None => high = middle - 1,
            }
        }
        Ok::<_, serde_json::Error>(best)
    };
    if let Some(rendered) = fitting(attempt(Some(most), Some(most))?) {
        return Ok(rendered);
    }
    if let Some(rendered) = largest(&|cap| attempt(Some(cap), Some(most)))? {
        return Ok(rendered);
    }
    largest(&|cap| attempt(Some(cap), Some(cap)))?.map_or_else(|| attempt(Some(1), Some(1)), Ok)
}

fn drop_empty_members(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_empty_members),
        // A snapshot is echoed back whole.
        Value::Object(members) if members.contains_key("snapshotId") && members.len() == 4 => {}
        Value::Object(members) => {
            members.values_mut().for_each(drop_empty_members);
            members.retain(|_, member| !member.is_null() && member.as_array().is_none_or(|items| !items.is_empty()));
        }
        _ => {}
    }
}
