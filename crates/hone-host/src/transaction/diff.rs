//! Line diffs of staged files.

use std::ops::Range;
use std::time::{Duration, Instant};

use hone_model::Document;
use schemars::JsonSchema;
use serde::Serialize;
use similar::{Algorithm, DiffOp, DiffTag};

use super::FileChange;

/// Past this, the rest of a file is shown as replaced: still a true diff, but not the shortest.
const SEARCH_TIME: Duration = Duration::from_secs(2);

/// The difference that a transaction makes to one file. Paths are as replies give them.
#[derive(Clone, Debug)]
pub struct FileDiff {
    /// `None` for a created file.
    pub old_path: Option<String>,
    /// `None` for a deleted file.
    pub new_path: Option<String>,
    pub lines: LineCounts,
    pub hunks: Vec<Hunk>,
}

/// In each block, lines that replace others count as changed, and the surplus as added or removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LineCounts {
    pub added_lines: usize,
    pub removed_lines: usize,
    pub changed_lines: usize,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hunk {
    pub original_start_line: usize,
    pub original_line_count: usize,
    pub updated_start_line: usize,
    pub updated_line_count: usize,
    /// Each begins with a space, `+` or `-`, and has no line end.
    pub lines: Vec<String>,
}

impl FileDiff {
    pub(crate) fn new(change: &FileChange, context_lines: usize) -> Self {
        fn text(document: &Option<Document>) -> &str {
            document.as_ref().map_or("", |document| document.text.as_str())
        }
        let path = |document: &Option<Document>| document.as_ref().map(|document| document.display_path.clone());
        let (lines, hunks) = compare(text(&change.before), text(&change.after), context_lines);
        Self { old_path: path(&change.before), new_path: path(&change.after), lines, hunks }
    }

    /// The lines of a unified diff, headers included.
    pub fn unified(&self) -> impl Iterator<Item = String> {
        let header = |mark: &str, path: &Option<String>| format!("{mark} {}", path.as_deref().unwrap_or("/dev/null"));
        // An empty side is named by the line before it.
        let side = |start: usize, count: usize| format!("{},{count}", start - usize::from(count == 0));
        let hunks = self.hunks.iter().flat_map(move |hunk| {
            let old = side(hunk.original_start_line, hunk.original_line_count);
            let new = side(hunk.updated_start_line, hunk.updated_line_count);
            std::iter::once(format!("@@ -{old} +{new} @@")).chain(hunk.lines.iter().cloned())
        });
        [header("---", &self.old_path), header("+++", &self.new_path)].into_iter().chain(hunks)
    }
}

impl std::fmt::Display for LineCounts {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "+{} -{}", self.added_lines + self.changed_lines, self.removed_lines + self.changed_lines)
    }
}

impl std::iter::Sum for LineCounts {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            added_lines: sum.added_lines + part.added_lines,
            removed_lines: sum.removed_lines + part.removed_lines,
            changed_lines: sum.changed_lines + part.changed_lines,
        })
    }
}

fn compare(old: &str, new: &str, context_lines: usize) -> (LineCounts, Vec<Hunk>) {
    let (old, new): (Vec<_>, Vec<_>) = (old.split_inclusive('\n').collect(), new.split_inclusive('\n').collect());
    let deadline = Some(Instant::now() + SEARCH_TIME);
    let operations = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline);
    let blocks = operations.iter().filter(|operation| operation.tag() != DiffTag::Equal).map(|block| {
        let (removed, added) = (block.old_range().len(), block.new_range().len());
        let changed_lines = removed.min(added);
        LineCounts { added_lines: added - changed_lines, removed_lines: removed - changed_lines, changed_lines }
    });
    let counts = blocks.sum();
    let groups = similar::group_diff_ops(operations, context_lines.min(old.len()));
    (counts, groups.iter().map(|group| hunk(group, &old, &new)).collect())
}

fn hunk(group: &[DiffOp], old: &[&str], new: &[&str]) -> Hunk {
    let mut lines = Vec::new();
    let mut show = |mark: char, text: &[&str], range: Range<usize>| {
        lines.extend(text[range].iter().map(|line| format!("{mark}{}", line.trim_end_matches(['\r', '\n']))));
    };
    for operation in group {
        if operation.tag() == DiffTag::Equal {
            show(' ', old, operation.old_range());
        } else {
            show('-', old, operation.old_range());
            show('+', new, operation.new_range());
        }
    }
    Hunk {
        original_start_line: group[0].old_range().start + 1,
        original_line_count: group.iter().map(|operation| operation.old_range().len()).sum(),
        updated_start_line: group[0].new_range().start + 1,
        updated_line_count: group.iter().map(|operation| operation.new_range().len()).sum(),
        lines,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_counted_and_shown() {
        for (old, new, [added_lines, removed_lines, changed_lines], shown) in [
            ("a\r\nb\r\nc\r\nd\r\n", "a\r\nb\r\nx\r\ny\r\nd\r\n", [1, 0, 1], "@@ -2,3 +2,4 @@| b|-c|+x|+y| d"),
            ("", "a\nb", [2, 0, 0], "@@ -0,0 +1,2 @@|+a|+b"),
            ("a\n", "", [0, 1, 0], "@@ -1,1 +0,0 @@|-a"),
            ("a\n", "a\n", [0, 0, 0], ""),
        ] {
            let (lines, hunks) = compare(old, new, 1);
            assert_eq!(lines, LineCounts { added_lines, removed_lines, changed_lines });
            let diff = FileDiff { old_path: None, new_path: None, lines, hunks };
            assert_eq!(diff.unified().skip(2).collect::<Vec<_>>().join("|"), shown);
        }
    }
}
