use hone_model::reply::{self, Style};
use hone_model::{Error, Result};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Context, MutationCandidate};

/// A set of tools.
pub trait Plugin: Send + Sync {
    /// Names the plugin in status reports and errors.
    fn id(&self) -> &str;

    /// For people, in status reports.
    fn display_name(&self) -> &str {
        self.id()
    }

    /// The plugin's own version, for status reports.
    fn version(&self) -> &str {
        "0.0.0"
    }

    /// Runs once, at start-up. A panic, or a tool name that is taken or not valid, disables this plugin alone.
    fn configure(&self, registry: &mut Registry);
}

/// A tool that answers a question. The host adds `workspace` and `expectedSnapshot` to its request.
pub trait QueryTool: Send + Sync + 'static {
    /// A struct with named fields, which become the arguments.
    type Request: DeserializeOwned + JsonSchema;
    /// Becomes the `data` of the reply.
    type Response: Serialize + JsonSchema + Send + 'static;

    fn run(&self, request: Self::Request, context: &Context<'_>) -> Result<Self::Response>;
}

/// A tool that proposes a change. The host adds `workspace` and a required `expectedSnapshot` to its request.
pub trait MutationTool: Send + Sync + 'static {
    /// A struct with named fields, which become the arguments.
    type Request: DeserializeOwned + JsonSchema;

    /// Runs inside a transaction, once the host has checked `expectedSnapshot`.
    fn run(&self, request: Self::Request, context: &Context<'_>) -> Result<MutationCandidate>;
}

/// A typed result that waits to be told its format.
pub trait Reply: Send {
    fn render(&self, style: Style) -> Result<Value>;
}

impl<T: Serialize + Send> Reply for T {
    fn render(&self, style: Style) -> Result<Value> {
        reply::render(self, style).map_err(Error::internal)
    }
}

type Run<T> = Box<dyn Fn(Value, &Context<'_>) -> Result<T> + Send + Sync>;
/// Makes a JSON schema when it is first needed.
pub type Schema = Box<dyn Fn() -> Value + Send + Sync>;

/// Takes the arguments that are left once the host has removed its own.
pub enum Handler {
    Query(Run<Box<dyn Reply>>),
    Mutation(Run<MutationCandidate>),
}

/// A registered tool. Its schemas are made on demand, so that a command which runs one tool pays for one.
pub struct Tool {
    pub name: String,
    pub title: String,
    pub description: String,
    pub destructive: bool,
    /// Published under `--tools core`.
    pub core: bool,
    /// Takes `offset`.
    pub paged: bool,
    /// A query that needs `expectedSnapshot`, as every mutation does.
    pub snapshot_required: bool,
    pub input_schema: Schema,
    /// The schema of a query's `data` in the full format.
    pub output_schema: Option<Schema>,
    pub handler: Handler,
}

impl Tool {
    /// Sets the name, and a title to match: `find-references` gives `Find References`.
    pub fn with_name(&mut self, name: impl Into<String>) -> &mut Self {
        self.name = name.into();
        if self.title.is_empty() {
            let capitalised = |word: &str| {
                word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>()
            };
            self.title = self.name.split('-').map(capitalised).collect::<Vec<_>>().join(" ");
        }
        self
    }

    /// For people, in a client's list of tools.
    pub fn with_title(&mut self, title: impl Into<String>) -> &mut Self {
        self.title = title.into();
        self
    }

    /// Tell a model when to pick this tool.
    pub fn with_description(&mut self, description: impl Into<String>) -> &mut Self {
        self.description = description.into();
        self
    }

    /// Tells clients that the tool may change or remove what is there, rather than only add.
    pub fn is_destructive(&mut self) -> &mut Self {
        self.destructive = true;
        self
    }

    /// Publishes the tool under `--tools core` too.
    pub fn is_core(&mut self) -> &mut Self {
        self.core = true;
        self
    }

    /// For a tool that uses [`Context::page`].
    pub fn is_paged(&mut self) -> &mut Self {
        self.paged = true;
        self
    }

    /// For a query whose arguments mean something in one snapshot only. Every mutation requires it anyway.
    pub fn requires_snapshot(&mut self) -> &mut Self {
        self.snapshot_required = true;
        self
    }
}

/// Collects the tools of one plugin.
#[derive(Default)]
pub struct Registry {
    tools: Vec<Tool>,
}

impl Registry {
    /// Adds a query. Name and describe it through the result.
    pub fn add_query_tool<T: QueryTool + Default>(&mut self) -> &mut Tool {
        self.add_query(T::default())
    }

    /// Adds a mutation. Name and describe it through the result.
    pub fn add_mutation_tool<T: MutationTool + Default>(&mut self) -> &mut Tool {
        self.add_mutation(T::default())
    }

    /// Adds a query that holds state of its own.
    pub fn add_query<T: QueryTool>(&mut self, tool: T) -> &mut Tool {
        let run: Run<Box<dyn Reply>> =
            Box::new(move |arguments, context| Ok(Box::new(tool.run(parse_arguments(arguments)?, context)?)));
        self.add(
            Box::new(input_schema_of::<T::Request>),
            Some(Box::new(output_schema_of::<T::Response>)),
            Handler::Query(run),
        )
    }

    /// Adds a mutation that holds state of its own.
    pub fn add_mutation<T: MutationTool>(&mut self, tool: T) -> &mut Tool {
        let run: Run<MutationCandidate> =
            Box::new(move |arguments, context| tool.run(parse_arguments(arguments)?, context));
        self.add(Box::new(input_schema_of::<T::Request>), None, Handler::Mutation(run))
    }

    /// Adds a tool whose types are not Rust's.
    pub fn add(&mut self, input_schema: Schema, output_schema: Option<Schema>, handler: Handler) -> &mut Tool {
        self.tools.push_mut(Tool {
            name: String::new(),
            title: String::new(),
            description: String::new(),
            destructive: false,
            core: false,
            paged: false,
            snapshot_required: matches!(handler, Handler::Mutation(_)),
            input_schema,
            output_schema,
            handler,
        })
    }

    pub fn into_tools(self) -> Vec<Tool> {
        self.tools
    }
}

/// A request from its JSON, or an `InvalidRequest`.
pub fn parse_arguments<T: DeserializeOwned>(arguments: Value) -> Result<T> {
    serde_json::from_value(arguments)
        .map_err(|error| Error::invalid_request(format!("The arguments are not valid: {error}.")))
}

/// A request's schema, with every subschema inlined.
pub fn input_schema_of<T: JsonSchema>() -> Value {
    schema_of::<T>(SchemaSettings::draft07().for_deserialize().with(|settings| settings.inline_subschemas = true))
}

/// A result's schema in the full format. Only recursive types are left as `$ref`, into `$defs` at its root.
pub fn output_schema_of<T: JsonSchema>() -> Value {
    schema_of::<T>(SchemaSettings::draft2020_12().for_serialize().with(|settings| settings.inline_subschemas = true))
}

fn schema_of<T: JsonSchema>(settings: SchemaSettings) -> Value {
    settings.with(|settings| settings.meta_schema = None).into_generator().into_root_schema_for::<T>().to_value()
}
