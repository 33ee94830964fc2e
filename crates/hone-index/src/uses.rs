//! A file's uses, stored so that those of one target can be read without decoding the rest.

use std::sync::OnceLock;

use hone_model::Span;
use hone_roslyn::requests::{Roles, SymbolId, UseFact};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

/// A use without its target. The number is the position of the enclosing symbol.
type Row = (Span, usize, Roles);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Uses {
    /// For each target in order, its id and where its rows end.
    #[serde(with = "serde_bytes")]
    targets: Vec<u8>,
    #[serde(with = "serde_bytes")]
    enclosing: Vec<u8>,
    #[serde(with = "serde_bytes")]
    rows: Vec<u8>,
    #[serde(skip)]
    all: OnceLock<Vec<UseFact>>,
}

impl Uses {
    pub(crate) fn new(mut facts: Vec<UseFact>) -> Self {
        facts.sort_unstable();
        facts.dedup();
        let (mut uses, mut enclosing) = (Self::default(), IndexSet::<_, FxBuildHasher>::default());
        for of_target in facts.chunk_by(|one, other| one.target == other.target) {
            for fact in of_target {
                let row: Row = (fact.span, enclosing.insert_full(fact.enclosing).0, fact.roles);
                postcard::to_extend(&row, &mut uses.rows).expect("a vector takes any write");
            }
            uses.targets.extend(of_target[0].target.0.to_le_bytes());
            uses.targets.extend((uses.rows.len() as u32).to_le_bytes());
        }
        uses.enclosing = enclosing.iter().flat_map(|id| id.0.to_le_bytes()).collect();
        uses.targets.shrink_to_fit();
        uses.rows.shrink_to_fit();
        uses
    }

    /// By target, then in source order.
    pub(crate) fn all(&self) -> &[UseFact] {
        self.all.get_or_init(|| self.of_targets(|_| true).collect())
    }

    /// In source order.
    pub(crate) fn of(&self, target: SymbolId) -> impl Iterator<Item = UseFact> {
        let found = self.targets().binary_search_by_key(&target, |entry| split(entry).0);
        found.into_iter().flat_map(|position| self.at(position))
    }

    pub(crate) fn of_targets(&self, is_wanted: impl Fn(SymbolId) -> bool) -> impl Iterator<Item = UseFact> {
        let wanted = self.targets().iter().enumerate().filter(move |(_, entry)| is_wanted(split(entry).0));
        wanted.flat_map(|(position, _)| self.at(position))
    }

    pub(crate) fn target_count(&self) -> usize {
        self.targets().len()
    }

    fn targets(&self) -> &[[u8; 12]] {
        self.targets.as_chunks().0
    }

    fn at(&self, position: usize) -> impl Iterator<Item = UseFact> {
        let (target, end) = split(&self.targets()[position]);
        let start = position.checked_sub(1).map_or(0, |before| split(&self.targets()[before]).1);
        let mut rest = &self.rows[start..end];
        std::iter::from_fn(move || {
            let ((span, enclosing, roles), after): (Row, _) = postcard::take_from_bytes(rest).ok()?;
            rest = after;
            let enclosing = SymbolId(u64::from_le_bytes(self.enclosing.as_chunks().0[enclosing]));
            Some(UseFact { target, span, enclosing, roles })
        })
    }
}

fn split(&[ref id @ .., a, b, c, d]: &[u8; 12]) -> (SymbolId, usize) {
    (SymbolId(u64::from_le_bytes(*id)), u32::from_le_bytes([a, b, c, d]) as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_uses_read_back_as_a_sorted_list() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in 0..100 {
            let mut fact = |_| UseFact {
                target: SymbolId(u64::MAX / random.u64(1..9)),
                span: Span::new(u32::MAX >> random.u32(0..32), random.u32(0..3)),
                enclosing: SymbolId(random.u64(0..count * 3)),
                roles: Roles::from_bits_truncate(random.u16(..)),
            };
            let mut facts: Vec<_> = (0..count * 3).map(&mut fact).collect();
            let stored: Uses = postcard::from_bytes(&postcard::to_vec(&Uses::new(facts.clone())).unwrap()).unwrap();
            facts.sort();
            facts.dedup();
            assert_eq!(stored.all(), facts);
            for target in (1..10).map(|divisor| SymbolId(u64::MAX / divisor)) {
                assert!(stored.of(target).eq(facts.iter().copied().filter(|fact| fact.target == target)));
            }
        }
    }
}
