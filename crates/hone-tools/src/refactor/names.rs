//! Identifiers, as text and as the compiler compares them.

use std::collections::BTreeSet;

use hone_plugin::model::{Error, Result};
pub(super) use hone_plugin::model::{is_word_part, value_of};

/// Metadata allows 1023 bytes for a name with its namespace.
const LONGEST_NAME: usize = 512;

const KEYWORDS: &str = "abstract as base bool break byte case catch char checked class const continue decimal default \
    delegate do double else enum event explicit extern false finally fixed float for foreach goto if implicit in int \
    interface internal is lock long namespace new null object operator out override params private protected public \
    readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this throw true try typeof \
    uint ulong unchecked unsafe ushort using virtual void volatile while __arglist __makeref __reftype __refvalue";

/// Words that are names in some places and syntax in others.
const CONTEXTUAL_KEYWORDS: &str = "_ add alias allows and args ascending async await by descending dynamic equals \
    extension field file from get global group init into join let managed nameof nint not notnull nuint on or orderby \
    partial record remove required scoped select set unmanaged value var when where with yield";

pub(super) type Names = BTreeSet<String>;

/// Checks a name from a request, and gives it without any `@`.
pub(super) fn parse(text: &str, field: &str) -> Result<String> {
    let name = text.trim();
    let name = name.trim_prefix('@');
    let mut characters = name.chars();
    // The compiler reads UTF-16 units, so it takes no letter beyond the basic plane.
    let is_valid = characters.next().is_some_and(|first| first == '_' || unicode_ident::is_xid_start(first))
        && characters.all(unicode_ident::is_xid_continue)
        && name.chars().all(|character| character.len_utf16() == 1);
    if name.len() > LONGEST_NAME {
        return Err(Error::invalid_request(format!("{field} is longer than {LONGEST_NAME} bytes.")));
    }
    if !is_valid {
        return Err(Error::invalid_request(format!("{field} must be one C# identifier, which {text:?} is not.")));
    }
    Ok(name.to_owned())
}

/// A name as code must write it.
pub(super) fn escaped(name: &str) -> String {
    if is_listed(KEYWORDS, name) { format!("@{name}") } else { name.to_owned() }
}

pub(super) fn is_contextual_keyword(name: &str) -> bool {
    is_listed(CONTEXTUAL_KEYWORDS, name)
}

pub(super) fn is_listed(words: &str, name: &str) -> bool {
    words.split(' ').any(|word| word == name)
}

/// An attribute class's name as `[…]` may write it.
pub(super) fn without_attribute_suffix(name: &str) -> Option<&str> {
    name.strip_suffix("Attribute").filter(|short| !short.is_empty())
}
