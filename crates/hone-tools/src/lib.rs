//! Hone's bundled queries and mutations. They use the same traits as any plugin.

mod actions;
mod diagnostics;
mod flow;
mod format;
mod graph;
mod refactor;
mod relations;
mod stage_edit;
mod structure;
mod symbols;

use hone_plugin::{Plugin, Registry};

pub struct Bundled;

impl Plugin for Bundled {
    fn id(&self) -> &str {
        "hone"
    }

    fn version(&self) -> &str {
        env!("CARGO_PKG_VERSION")
    }

    fn configure(&self, registry: &mut Registry) {
        structure::register(registry);

        symbols::register(registry);

        relations::register(registry);

        graph::register(registry);
        refactor::register(registry);

        diagnostics::register(registry);
        flow::register(registry);
        actions::register(registry);

        format::register(registry);
        stage_edit::register(registry);
    }
}

/// The default of a switch that is on unless the request turns it off.
fn yes() -> bool {
    true
}

/// The default of a depth or a size that must be at least one.
fn three() -> std::num::NonZeroU32 {
    std::num::NonZeroU32::MIN.saturating_add(2)
}
