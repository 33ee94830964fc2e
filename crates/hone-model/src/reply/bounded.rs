use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::{Location, RENDERING, is_compact};

/// Longer source lines are shown only around the place that is meant.
const LINE_CHARACTERS: usize = 160;

/// Something that a reply lists.
pub trait Item: Serialize {
    /// The item as one row under its file in a compact reply. Without a row, it is written out as itself.
    fn row(&self) -> Option<Row<'_>> {
        None
    }

    /// The item as text in a compact reply, for one that a single row does not suit.
    fn to_lines(&self) -> Vec<Line<'_>> {
        self.row().into_iter().map(Line::from).collect()
    }
}

impl Item for String {}

/// One string of a compact list, under its file if it has one.
pub struct Line<'a> {
    pub file: Option<&'a str>,
    pub text: String,
}

impl<'a> Line<'a> {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { file: None, text: text.into() }
    }

    /// Reads `12:17 text`.
    pub fn at(location: &'a Location, text: &str) -> Self {
        Self { file: Some(&location.document().display_path), text: format!("{} {text}", location.place()) }
    }
}

impl<'a> From<Row<'a>> for Line<'a> {
    fn from(row: Row<'a>) -> Self {
        Self { file: Some(&row.location.document().display_path), text: row.text() }
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Entry<'a, T> {
    Text(String),
    Itself(&'a T),
}

/// Reads `12:17 note | source line`.
pub struct Row<'a> {
    pub location: &'a Location,
    /// What the source line does not tell. May be empty.
    pub note: String,
}

impl Row<'_> {
    fn text(&self) -> String {
        let (place, line) = (self.location.place(), self.location.source_line());
        let mut shown = Cow::Borrowed(line);
        if line.chars().count() > LINE_CHARACTERS {
            let position = self.location.position();
            let whole = self.location.document().text.line(position.line);
            let skipped = (position.column as usize).saturating_sub(LINE_CHARACTERS / 2);
            let part: String = whole.chars().skip(skipped).take(LINE_CHARACTERS).collect();
            shown = format!("…{}…", part.trim()).into();
        }
        if self.note.is_empty() { format!("{place} {shown}") } else { format!("{place} {} | {shown}", self.note) }
    }
}

/// A part of a list, with the size of the whole.
#[derive(Clone, Debug)]
pub struct Bounded<T> {
    pub items: Vec<T>,
    pub total: usize,
    /// How many items came before these, for a list that the request's `offset` pages through.
    pub offset: Option<usize>,
}

impl<T> Default for Bounded<T> {
    fn default() -> Self {
        Self::all(Vec::new())
    }
}

impl<T> Bounded<T> {
    pub fn all(items: Vec<T>) -> Self {
        Self { total: items.len(), items, offset: None }
    }

    pub fn first(mut items: Vec<T>, limit: usize) -> Self {
        let total = items.len();
        items.truncate(limit);
        Self { items, total, offset: None }
    }

    pub fn page(items: Vec<T>, offset: usize, limit: usize) -> Self {
        Self { total: items.len(), items: items.into_iter().skip(offset).take(limit).collect(), offset: Some(offset) }
    }

    /// The items that fit into the reply that is being rendered.
    pub fn shown(&self) -> &[T] {
        let rendering = RENDERING.get();
        let cap = if self.offset.is_some() { rendering.paged_cap } else { rendering.other_cap };
        &self.items[..self.items.len().min(cap.unwrap_or(usize::MAX))]
    }

    /// Converts the items that made the cut.
    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Bounded<U> {
        Bounded { items: self.items.into_iter().map(convert).collect(), total: self.total, offset: self.offset }
    }

    pub fn try_map<U, E>(self, convert: impl FnMut(T) -> Result<U, E>) -> Result<Bounded<U>, E> {
        Ok(Bounded {
            items: self.items.into_iter().map(convert).collect::<Result<_, E>>()?,
            total: self.total,
            offset: self.offset,
        })
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Full<'a, T> {
    items: &'a [T],
    has_more: bool,
    total_count: usize,
}

impl<T: Item> Serialize for Bounded<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let items = self.shown();
        let end = self.offset.unwrap_or(0).saturating_add(items.len());
        if !is_compact() {
            return Full { items, has_more: end < self.total, total_count: self.total }.serialize(serializer);
        }
        if self.total == 0 && self.offset.is_none() {
            return serializer.serialize_none();
        }
        let (mut files, mut others) = (indexmap::IndexMap::<&str, Vec<String>>::new(), Vec::new());
        for item in items {
            let lines = item.to_lines();
            if lines.is_empty() {
                others.push(Entry::Itself(item));
            }
            for Line { file, text } in lines {
                match file {
                    Some(file) => files.entry(file).or_default().push(text),
                    None => others.push(Entry::Text(text)),
                }
            }
        }
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("total", &self.total)?;
        if end < self.total {
            match self.offset {
                Some(_) => map.serialize_entry("offset", &end)?,
                None => map.serialize_entry("hasMore", &true)?,
            }
        }
        if !files.is_empty() {
            map.serialize_entry("files", &files)?;
        }
        map.serialize_entry("items", &others)?;
        map.end()
    }
}

impl<T: JsonSchema> JsonSchema for Bounded<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("Bounded_{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Full::<T>::json_schema(generator)
    }
}
