//! A member must not come to override or implement another.

use hone_plugin::index::{Subkind, Symbol, SymbolKind};
use hone_plugin::model::Result;

use super::{Keys, Proof};
use crate::refactor::objections::Places;

impl Proof<'_> {
    /// The whole family of the `changed` members of the result, and where it has gained on the old `family`.
    pub fn new_relatives(&self, keys: &Keys, family: &[Symbol], changed: &[Symbol]) -> Result<(Vec<Symbol>, Places)> {
        let is_member = |symbol: &&Symbol| {
            matches!(symbol.kind, SymbolKind::Method | SymbolKind::Property | SymbolKind::Event)
                && !symbol.is(Subkind::Constructor)
        };
        let old_keys: Vec<_> = family.iter().map(|member| self.key(keys, member, false)).collect();
        let (mut relatives, mut gains) = (Vec::new(), Places::default());
        for member in changed.iter().filter(is_member) {
            if relatives.contains(member) {
                continue;
            }
            let own = self.after.family(member)?;
            if let Some(stranger) = own.iter().find(|relative| !old_keys.contains(&self.key(keys, relative, true))) {
                let place = self.after.definitions(member)?.first().map(|place| self.original(place));
                gains.add(place, format!("This would be tied to {} by overriding or implementing.", stranger.display));
            }
            relatives.extend(own);
        }
        Ok((relatives, gains))
    }
}
