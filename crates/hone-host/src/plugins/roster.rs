//! Decides which plugins are enabled. A fault in one disables that one alone.

use std::collections::HashSet;

use hone_model::reply::{Diagnostic, Severity};
use hone_model::{Error, ErrorCode, Result};
use hone_plugin::{Handler, Plugin, Registry, Tool};
use schemars::JsonSchema;
use serde::Serialize;

use super::API_VERSION;
use crate::catalog::Entry;
use crate::{Config, crash};

/// The id of Hone's own tools, whose faults are Hone's bugs.
const BUNDLED: &str = "hone";
/// Clients put a prefix before a name, and some allow 64 characters in all.
const NAME_CHARACTERS: usize = 46;

#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PluginStatus {
    pub plugin_id: String,
    pub display_name: String,
    pub version: String,
    pub supported_api_version: String,
    pub enabled: bool,
    /// Errors say why it is disabled.
    pub diagnostics: Vec<Diagnostic>,
}

/// A plugin, as far as it could be loaded.
pub(super) struct Offer {
    pub status: PluginStatus,
    pub tools: Vec<Tool>,
}

impl Offer {
    pub fn new(id: &str, display_name: &str, version: &str) -> Self {
        let status = PluginStatus {
            plugin_id: id.into(),
            display_name: display_name.into(),
            version: version.into(),
            supported_api_version: API_VERSION.to_string(),
            enabled: true,
            diagnostics: Vec::new(),
        };
        Self { status, tools: Vec::new() }
    }

    pub fn linked(plugin: &dyn Plugin) -> Self {
        let mut offer = Self::new(plugin.id(), plugin.display_name(), plugin.version());
        let configured = crash::catch(|| {
            let mut registry = Registry::default();
            plugin.configure(&mut registry);
            Ok(registry.into_tools())
        });
        match configured {
            Ok(tools) => offer.tools = tools,
            Err(error) => offer.disable("PluginLoadFailed", error.message),
        }
        offer
    }

    pub fn disable(&mut self, id: impl Into<String>, message: impl Into<String>) {
        self.status.enabled = false;
        self.status.diagnostics.push(Diagnostic::new(id, Severity::Error, message, None));
    }
}

#[derive(Default)]
pub(super) struct Roster {
    pub entries: Vec<Entry>,
    pub statuses: Vec<PluginStatus>,
    ids: HashSet<String>,
    /// Published or not, so that a plugin which works in one mode works in all.
    names: HashSet<String>,
}

impl Roster {
    pub fn of_host(mut entries: Vec<Entry>, config: &Config) -> Self {
        let names = entries.iter().map(|entry| entry.name.clone()).collect();
        entries.retain(|entry| entry.is_allowed(config));
        Self { names, entries, ..Self::default() }
    }

    /// An empty roster, in which this one's names are taken.
    pub fn sequel(&self) -> Self {
        Self { ids: self.ids.clone(), names: self.names.clone(), ..Self::default() }
    }

    pub fn admit(&mut self, mut offer: Offer, config: &Config) {
        let (id, tools) = (offer.status.plugin_id.clone(), std::mem::take(&mut offer.tools));
        if offer.status.enabled && self.ids.contains(&id) {
            offer.disable("PluginIdTaken", format!("Another plugin has the id '{id}'."));
        }
        let mut names = HashSet::new();
        for tool in &tools {
            let name = &tool.name;
            if name.starts_with("transaction-") || self.names.contains(name) || !names.insert(name.clone()) {
                offer.disable("PluginToolNameTaken", format!("The tool name '{name}' is taken."));
            } else if id != BUNDLED
                && let Err(error) = crash::catch(|| check(tool))
            {
                offer.disable("PluginToolInvalid", format!("The tool '{name}' is not valid. {}", error.message));
            }
        }
        if offer.status.enabled {
            let is_foreign = id != BUNDLED;
            let guarded = tools.into_iter().map(|tool| if is_foreign { blaming(&id, tool) } else { tool });
            let entries = guarded.map(|tool| Entry::of_plugin(tool, is_foreign));
            self.entries.extend(entries.filter(|entry| entry.is_allowed(config)));
            self.names.extend(names);
            self.ids.insert(id);
        }
        self.statuses.push(offer.status);
    }
}

fn check(tool: &Tool) -> Result<()> {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || matches!(character, '-' | '_');
    if tool.name.is_empty() || tool.name.len() > NAME_CHARACTERS || !tool.name.chars().all(is_plain) {
        return Err(Error::invalid_request(format!("A name is 1 to {NAME_CHARACTERS} letters, digits, '-' or '_'.")));
    }
    let schema = (tool.input_schema)();
    if schema["type"] != "object" {
        return Err(Error::invalid_request("Its request is not an object with named fields."));
    }
    let added = ["workspace", "expectedSnapshot"].into_iter().chain(tool.paged.then_some("offset"));
    let mut declared = schema["properties"].as_object().into_iter().flat_map(|properties| properties.keys());
    match declared.find(|name| added.clone().any(|added| name.eq_ignore_ascii_case(added))) {
        Some(name) => Err(Error::invalid_request(format!("Its request declares '{name}', which the host adds."))),
        None => Ok(()),
    }
}

/// Makes a panic or an exception in the tool an error that names its plugin.
fn blaming(id: &str, tool: Tool) -> Tool {
    fn guarded<T>(culprit: &str, run: impl FnOnce() -> Result<T>) -> Result<T> {
        crash::catch(run).map_err(|error| match error.code {
            ErrorCode::UnhandledException => {
                Error::new(ErrorCode::PluginFailed, format!("{culprit} failed. {}", error.message))
            }
            _ => error,
        })
    }
    let culprit = format!("The tool '{}' of the plugin '{id}'", tool.name);
    let handler = match tool.handler {
        Handler::Query(run) => {
            Handler::Query(Box::new(move |arguments, context| guarded(&culprit, || run(arguments, context))))
        }
        Handler::Mutation(run) => {
            Handler::Mutation(Box::new(move |arguments, context| guarded(&culprit, || run(arguments, context))))
        }
    };
    Tool { handler, ..tool }
}
