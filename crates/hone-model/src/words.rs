use std::fmt::Display;

/// The first few items for a message, as in `a, b and 3 more`. `None` if there are none.
pub fn listed(items: impl ExactSizeIterator<Item = impl Display>, most: usize) -> Option<String> {
    let count = items.len();
    let shown = items.take(most).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match count.saturating_sub(most) {
        0 => (count > 0).then_some(shown),
        more => Some(format!("{shown} and {more} more")),
    }
}
