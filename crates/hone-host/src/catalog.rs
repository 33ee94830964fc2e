//! The published tools, the host's own and those of plugins, in one shape.

use std::sync::OnceLock;

use hone_model::reply::ReplyFormat;
use hone_model::{Result, Snapshot, WorkspaceSelector};
use hone_plugin::{Handler, Schema, Tool, input_schema_of, output_schema_of, parse_arguments};
use schemars::JsonSchema;
use serde_json::{Map, Value, json};

use crate::call::{Call, Common};
use crate::tools::HostTool;
use crate::{Caller, Config, Host, OutputSchemaMode, PublishedTool, Reply, ToolSet, dispatch, envelope, wire};

const ADDED_ARGUMENTS: [&str; 3] = ["workspace", "expectedSnapshot", "offset"];

/// What the host must know of a tool, beyond its types.
#[derive(Clone, Copy)]
pub(crate) struct Traits {
    takes_workspace: bool,
    takes_snapshot: bool,
    requires_snapshot: bool,
    is_paged: bool,
    is_read_only: bool,
    is_destructive: bool,
    is_mutation: bool,
    is_core: bool,
}

impl Traits {
    pub const SERVER: Self = Self {
        takes_workspace: false,
        takes_snapshot: false,
        requires_snapshot: false,
        is_paged: false,
        is_read_only: false,
        is_destructive: false,
        is_mutation: false,
        is_core: true,
    };
    pub const WORKSPACE: Self = Self { takes_workspace: true, ..Self::SERVER };

    pub const fn accepting_snapshot(self) -> Self {
        Self { takes_snapshot: true, ..self }
    }

    pub const fn requiring_snapshot(self) -> Self {
        Self { takes_snapshot: true, requires_snapshot: true, ..self }
    }

    pub const fn paged(self) -> Self {
        Self { is_paged: true, ..self }
    }

    pub const fn read_only(self) -> Self {
        Self { is_read_only: true, ..self }
    }

    pub const fn destructive(self) -> Self {
        Self { is_destructive: true, ..self }
    }

    pub const fn beyond_core(self) -> Self {
        Self { is_core: false, ..self }
    }
}

type Run = Box<dyn Fn(Value, &Call) -> Result<Reply> + Send + Sync>;

/// Schemas are made on first use, so a command that runs one tool pays for one.
pub(crate) struct Entry {
    pub name: String,
    /// `Host`, `Query` or `Mutation`.
    pub family: &'static str,
    title: String,
    description: String,
    traits: Traits,
    request_schema: Schema,
    data_schema: Option<Schema>,
    input_schema: OnceLock<Value>,
    run: Run,
}

impl Entry {
    pub fn of<T: HostTool + 'static>() -> Self {
        let run = |arguments, call: &Call| parse_arguments::<T>(arguments)?.run(call)?.render(&call.host.config);
        Self {
            name: T::NAME.into(),
            family: "Host",
            title: T::TITLE.into(),
            description: T::DESCRIPTION.into(),
            traits: T::TRAITS,
            request_schema: Box::new(input_schema_of::<T>),
            data_schema: Some(Box::new(output_schema_of::<T::Data>)),
            input_schema: OnceLock::new(),
            run: Box::new(run),
        }
    }

    pub fn of_plugin(tool: Tool, is_foreign: bool) -> Self {
        let is_mutation = matches!(tool.handler, Handler::Mutation(_));
        let traits = Traits {
            takes_workspace: true,
            takes_snapshot: true,
            requires_snapshot: tool.snapshot_required || is_mutation,
            is_paged: tool.paged,
            is_read_only: !is_mutation,
            is_destructive: tool.destructive,
            is_mutation,
            is_core: tool.core,
        };
        let name = tool.name.clone();
        let (run, data_schema): (Run, _) = match tool.handler {
            Handler::Query(query) => (
                Box::new(move |arguments, call| dispatch::query(call, |context| query(arguments, context))),
                tool.output_schema,
            ),
            Handler::Mutation(propose) => (
                Box::new(move |arguments, call| {
                    dispatch::mutate(call, &name, is_foreign, |context| propose(arguments, context))
                }),
                Some(Box::new(output_schema_of::<dispatch::Staged>) as Schema),
            ),
        };
        let Tool { name, title, description, input_schema: request_schema, .. } = tool;
        let family = if is_mutation { "Mutation" } else { "Query" };
        Self {
            name,
            family,
            title,
            description,
            traits,
            request_schema,
            data_schema,
            input_schema: OnceLock::new(),
            run,
        }
    }

    pub fn call(&self, host: &Host, arguments: Value, caller: &Caller) -> Result<Reply> {
        let mut arguments = wire::normalize(arguments, self.input_schema())?;
        let mut common = Map::new();
        if let Some(members) = arguments.as_object_mut() {
            common.extend(self.added_arguments().filter_map(|name| members.shift_remove_entry(name)));
        }
        (self.run)(arguments, &Call { host, caller, common: parse_arguments::<Common>(common.into())? })
    }

    /// Whether the mode and the tool set allow it.
    pub fn is_allowed(&self, config: &Config) -> bool {
        let Traits { is_mutation, is_core, .. } = self.traits;
        (!is_mutation || config.mode.allows_mutation()) && (is_core || config.tool_set == ToolSet::All)
    }

    pub fn published(&self, config: &Config) -> PublishedTool {
        let output_schema = (config.output_schema_mode == OutputSchemaMode::Full).then(|| {
            // A result's schema describes the full format only.
            let data = self.data_schema.as_ref().filter(|_| config.reply_format == ReplyFormat::Full);
            envelope::schema(data.map_or_else(|| json!({}), |schema| schema()))
        });
        PublishedTool {
            name: self.name.clone(),
            title: self.title.clone(),
            description: self.description.clone(),
            input_schema: wire::publish(self.input_schema(), config.reply_format),
            output_schema,
            is_read_only: self.traits.is_read_only,
            is_destructive: self.traits.is_destructive,
            is_mutation: self.traits.is_mutation,
        }
    }

    fn added_arguments(&self) -> impl Iterator<Item = &'static str> {
        let Traits { takes_workspace, takes_snapshot, is_paged, .. } = self.traits;
        ADDED_ARGUMENTS
            .into_iter()
            .zip([takes_workspace, takes_snapshot, is_paged])
            .filter_map(|(name, is_taken)| is_taken.then_some(name))
    }

    fn input_schema(&self) -> &Value {
        self.input_schema.get_or_init(|| {
            let mut schema = (self.request_schema)();
            schema["additionalProperties"] = false.into();
            if schema["properties"].is_null() {
                schema["properties"] = json!({});
            }
            for name in self.added_arguments() {
                schema["properties"][name] = match name {
                    "workspace" => subschema::<Option<WorkspaceSelector>>(),
                    "offset" => subschema::<u32>(),
                    _ if self.traits.requires_snapshot => subschema::<Snapshot>(),
                    _ => subschema::<Option<Snapshot>>(),
                };
            }
            if self.traits.requires_snapshot {
                let own = schema["required"].as_array().into_iter().flatten().cloned();
                schema["required"] = own.chain(["expectedSnapshot".into()]).collect();
            }
            schema
        })
    }
}

pub(crate) fn subschema<T: JsonSchema>() -> Value {
    let mut schema = input_schema_of::<T>();
    schema.as_object_mut().map(|members| members.shift_remove("title"));
    schema
}
