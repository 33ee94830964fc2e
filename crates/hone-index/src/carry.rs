//! Finds a view's facts. If only members have changed since an earlier version, most of its facts are carried over.
//!
//! C# infers no type across declarations. So a method, property, field or event matters only to code that looks up
//! its name, and a file that does not hold the name means what it meant. The worker leaves the kinds of member for
//! which that is false in the *frame*, and [`Index::changed_members`] gives up on the names for which it is.

use std::collections::BTreeSet;
use std::sync::Arc;

use hone_model::{Fingerprint, ProjectId};
use hone_roslyn::requests::Members;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::Index;
use crate::pack::{Content, Pack};
use crate::references::is_looked_up_unspelled;
use crate::view::{FACTS, View};
use crate::words::Token;

/// A name can also be spelled as one of its accessors.
const PREFIXES: [&str; 5] = ["", "get_", "set_", "add_", "remove_"];
/// This attribute names a method for collection expressions to call.
const BUILDER_ATTRIBUTE: [&str; 2] = ["CollectionBuilder", "CollectionBuilderAttribute"];

/// The declarations under which a pack's facts hold.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Basis {
    frame: Fingerprint,
    /// Of the project and all that it references.
    surfaces: FxHashMap<Uuid, Fingerprint>,
}

impl Index<'_> {
    /// A view's facts, which it shares with every version that has the same declarations.
    pub(crate) fn pack_of<'v>(&self, project: ProjectId, view: &'v View) -> &'v Arc<Pack> {
        view.pack.get_or_init(|| {
            let (versions, key) = (self.store.versions_of(view.key.project), view.facts_key);
            let packs = versions.iter().filter_map(|other| Some((other, other.pack.get()?)));
            if let Some((_, shared)) = packs.clone().find(|(other, _)| other.facts_key.content == key.content) {
                return shared.clone();
            }
            if let Some(content) = self.store.disk.read(key) {
                return Arc::new(Pack::new(key, content, true));
            }
            let visible = self.solution().with_dependencies([project]);
            let visible: Vec<_> = visible.into_iter().filter_map(|other| self.loaded_view(other)).collect();
            let surfaces = visible.iter().map(|other| (other.key.project, other.surface())).collect();
            let basis = Basis { frame: view.frame, surfaces };
            let carry = |earlier: &Content| {
                let names = self.changed_members(&earlier.basis, view, &visible)?;
                let spellings = names.iter().flat_map(|name| PREFIXES.map(|prefix| format!("{prefix}{name}")));
                let touched: BTreeSet<_> = spellings.flat_map(|word| view.holders_of(&Token::new(&word))).collect();
                let untouched = view.documents.iter().enumerate().filter(|(position, _)| !touched.contains(position));
                Some(earlier.carried(basis.clone(), untouched.map(|(_, document)| document)))
            };
            let carried = match packs.clone().find(|(other, _)| other.frame == view.frame) {
                Some((_, earlier)) => carry(&earlier.content.read()),
                None if packs.count() > 0 => None,
                None => self.store.disk.read_latest(key.project, FACTS).and_then(|earlier| carry(&earlier)),
            };
            Arc::new(Pack::new(key, carried.unwrap_or_else(|| Content::new(basis)), false))
        })
    }

    /// The names of the members that came, went or changed. `None` if code that does not spell them may be affected.
    fn changed_members(&self, earlier: &Basis, view: &View, visible: &[&View]) -> Option<BTreeSet<String>> {
        let has_builder = |view: &&View| BUILDER_ATTRIBUTE.iter().any(|word| view.spells(&Token::new(word)));
        if earlier.frame != view.frame || visible.iter().any(has_builder) {
            return None;
        }
        let mut changed = BTreeSet::new();
        for view in visible {
            let (project, surface) = (view.key.project, *earlier.surfaces.get(&view.key.project)?);
            if surface != view.surface() {
                // Equal frames have the same files in the same order.
                let [old, new] = [surface, view.surface()].map(|surface| self.store.members_of(project, surface));
                for (old, new) in old?.iter().zip(new?.iter()).filter(|(old, new)| old != new) {
                    changed.extend(differing_names(old.get(), new.get()));
                }
            }
        }
        let tokens: Vec<_> = changed.iter().map(|name| Token::new(name)).collect();
        for view in visible {
            let holders: BTreeSet<_> = tokens.iter().flat_map(|token| view.holders_of(token)).collect();
            if holders.is_empty() {
                continue;
            }
            let members = self.store.members_of(view.key.project, view.surface())?;
            if holders.iter().flat_map(|&file| &members[file].get().in_constants).any(|name| changed.contains(name)) {
                return None;
            }
        }
        (!changed.iter().any(|name| is_looked_up_unspelled(name))).then_some(changed)
    }
}

fn differing_names(old: &Members, new: &Members) -> Vec<String> {
    let mut balance = FxHashMap::<_, i32>::default();
    for (members, weight) in [(old, -1), (new, 1)] {
        members.names.iter().zip(&members.fingerprints).for_each(|key| *balance.entry(key).or_default() += weight);
    }
    balance.into_iter().filter(|(_, count)| *count != 0).map(|((name, _), _)| name.clone()).collect()
}
