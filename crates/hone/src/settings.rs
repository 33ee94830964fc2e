//! The flags and environment variables that every command obeys.

use std::env;
use std::ffi::OsString;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{self, PathBuf};
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgMatches, Args, Command};
use hone_host::{
    CommitValidation, Config, ExternalDocumentPolicy, GeneratedSourcePolicy, OperationalMode, OutputSchemaMode, ToolSet,
};
use hone_model::reply::ReplyFormat;

const MODES: &[(&str, OperationalMode)] = &[
    ("inspection-only", OperationalMode::InspectionOnly),
    ("transactional", OperationalMode::Transactional),
    ("approval-required", OperationalMode::ApprovalRequired),
    ("autonomous-trusted", OperationalMode::AutonomousTrusted),
];

const ROOTS_VARIABLE: &str = "HONE_ALLOWED_WORKSPACE_ROOTS";
const EXCEPTIONS_VARIABLE: &str = "HONE_GENERATED_SOURCE_EXCEPTIONS";
const PLUGINS_VARIABLE: &str = "HONE_PLUGIN_DIRECTORY";

/// A later use of any other flag overrides an earlier one.
const AT_MOST_ONCE: [&str; 3] = ["--operational-mode", "--commit-validation", "--enable-plugins"];

#[derive(Args)]
#[command(next_help_heading = "Settings")]
pub struct Settings {
    /// Whether source may be changed, and who approves a commit
    #[arg(long, global = true, env = "HONE_OPERATIONAL_MODE", value_name = "MODE", value_parser = one_of(MODES))]
    operational_mode: Option<OperationalMode>,

    /// What a commit must pass
    #[arg(long, global = true, hide_short_help = true, env = "HONE_COMMIT_VALIDATION", value_name = "GATE")]
    #[arg(value_parser = one_of(&[
        ("none", CommitValidation::None),
        ("no-new-compiler-errors", CommitValidation::NoNewCompilerErrors),
    ]))]
    commit_validation: Option<CommitValidation>,

    /// Open workspaces only below this absolute directory; repeatable [env: HONE_ALLOWED_WORKSPACE_ROOTS]
    #[arg(long, global = true, hide_short_help = true, value_name = "DIRECTORY")]
    allowed_workspace_root: Vec<OsString>,

    /// What to do about source files outside the workspace root
    #[arg(long, global = true, hide_short_help = true, env = "HONE_EXTERNAL_DOCUMENT_POLICY", value_name = "POLICY")]
    #[arg(ignore_case = true, value_parser = one_of(&[
        ("allow-read-only", ExternalDocumentPolicy::AllowReadOnly),
        ("reject-workspace", ExternalDocumentPolicy::RejectWorkspace),
    ]))]
    external_document_policy: Option<ExternalDocumentPolicy>,

    /// What to do about a change to a file that looks generated
    #[arg(long, global = true, hide_short_help = true, env = "HONE_GENERATED_SOURCE_POLICY", value_name = "POLICY")]
    #[arg(value_parser = one_of(&[("warn", GeneratedSourcePolicy::Warn), ("deny", GeneratedSourcePolicy::Deny)]))]
    generated_source_policy: Option<GeneratedSourcePolicy>,

    /// Files that look generated but are kept by hand; repeatable [env: HONE_GENERATED_SOURCE_EXCEPTIONS]
    #[arg(long, global = true, hide_short_help = true, value_name = "WILDCARD")]
    generated_source_exception: Vec<OsString>,

    /// Load plugins, which run with your rights
    #[arg(long, global = true, hide_short_help = true)]
    enable_plugins: bool,

    /// A C# plugin, or a directory of them; repeatable, and added to the variable's [env: HONE_PLUGIN_DIRECTORY]
    #[arg(long, global = true, hide_short_help = true, value_name = "DIRECTORY", value_parser = absolute)]
    plugin_directory: Vec<PathBuf>,

    /// How long a call to a C# plugin may take, up to a day
    #[arg(long, global = true, hide_short_help = true, env = "HONE_PLUGIN_TIME_LIMIT")]
    #[arg(value_name = "[D.]HH:MM:SS", value_parser = up_to_a_day)]
    plugin_time_limit: Option<Duration>,

    /// The shape of JSON replies
    #[arg(long, global = true, hide_short_help = true, env = "HONE_REPLY_FORMAT", value_name = "FORMAT")]
    #[arg(value_parser = one_of(&[("compact", ReplyFormat::Compact), ("full", ReplyFormat::Full)]))]
    reply_format: Option<ReplyFormat>,

    /// Which tools the server publishes
    #[arg(long, global = true, hide_short_help = true, env = "HONE_TOOLS", value_name = "SET")]
    #[arg(value_parser = one_of(&[("all", ToolSet::All), ("core", ToolSet::Core)]))]
    tools: Option<ToolSet>,

    /// Whether the server publishes output schemas
    #[arg(long, global = true, hide_short_help = true, env = "HONE_TOOL_OUTPUT_SCHEMA_MODE", value_name = "MODE")]
    #[arg(ignore_case = true)]
    #[arg(value_parser = one_of(&[("Omit", OutputSchemaMode::Omit), ("Full", OutputSchemaMode::Full)]))]
    tool_output_schema_mode: Option<OutputSchemaMode>,

    /// The dotnet executable to use instead of searching for one
    #[arg(long, global = true, hide_short_help = true, env = "HONE_DOTNET", value_name = "PATH")]
    #[arg(value_parser = absolute)]
    dotnet: Option<PathBuf>,

    /// Where recovery records are kept
    #[arg(long, global = true, hide_short_help = true, env = "HONE_STATE_DIRECTORY", value_name = "DIRECTORY")]
    #[arg(value_parser = absolute)]
    state_directory: Option<PathBuf>,

    /// Where the index and the compiled worker are kept
    #[arg(long, global = true, hide_short_help = true, env = "HONE_CACHE_DIRECTORY", value_name = "DIRECTORY")]
    #[arg(value_parser = absolute)]
    cache_directory: Option<PathBuf>,

    /// The length of lists that have no limit of their own
    #[arg(long, global = true, hide_short_help = true, env = "HONE_DEFAULT_MAX_RESULTS", value_name = "COUNT")]
    default_max_results: Option<NonZeroUsize>,

    /// How many revisions a transaction can hold
    #[arg(long, global = true, hide_short_help = true, env = "HONE_MAX_TRANSACTION_REVISIONS", value_name = "COUNT")]
    max_transaction_revisions: Option<NonZeroU32>,

    /// How many queries a workspace runs at once
    #[arg(long, global = true, hide_short_help = true, env = "HONE_MAX_CONCURRENT_QUERIES", value_name = "COUNT")]
    max_concurrent_queries: Option<NonZeroUsize>,

    /// How long a listed code action can be staged, up to a day
    #[arg(long, global = true, hide_short_help = true, env = "HONE_CODE_ACTION_REFERENCE_LIFETIME")]
    #[arg(value_name = "[D.]HH:MM:SS", value_parser = up_to_a_day)]
    code_action_reference_lifetime: Option<Duration>,

    /// How long the compiler may sit unused before it exits and frees its memory, up to a day
    #[arg(long, global = true, hide_short_help = true, env = "HONE_WORKER_IDLE_TIME")]
    #[arg(value_name = "[D.]HH:MM:SS", value_parser = up_to_a_day)]
    worker_idle_time: Option<Duration>,
}

impl Settings {
    /// The configuration, in `unset_mode` if the user chose none.
    pub fn config(&self, unset_mode: OperationalMode) -> Config {
        let default = Config::default();
        let exceptions = list(&self.generated_source_exception, EXCEPTIONS_VARIABLE);
        Config {
            mode: self.operational_mode.unwrap_or(unset_mode),
            commit_validation: self.commit_validation.unwrap_or_default(),
            allowed_roots: list(&self.allowed_workspace_root, ROOTS_VARIABLE),
            external_document_policy: self.external_document_policy.unwrap_or_default(),
            generated_source_policy: self.generated_source_policy.unwrap_or_default(),
            generated_source_exceptions: exceptions.iter().map(|path| path.to_string_lossy().into_owned()).collect(),
            external_plugins_enabled: self.enable_plugins,
            plugin_directories: self.plugin_directories(),
            plugin_time_limit: self.plugin_time_limit.unwrap_or(default.plugin_time_limit),
            output_schema_mode: self.tool_output_schema_mode.unwrap_or_default(),
            reply_format: self.reply_format.unwrap_or_default(),
            tool_set: self.tools.unwrap_or_default(),
            state_directory: self.state_directory.clone().unwrap_or(default.state_directory),
            cache_directory: self.cache_directory.clone().unwrap_or(default.cache_directory),
            dotnet: self.dotnet.clone(),
            default_max_results: self.default_max_results.map_or(default.default_max_results, NonZeroUsize::get),
            max_transaction_revisions: (self.max_transaction_revisions)
                .map_or(default.max_transaction_revisions, NonZeroU32::get),
            max_concurrent_queries: self.max_concurrent_queries.map_or(default.max_concurrent_queries, usize::from),
            code_action_reference_lifetime: (self.code_action_reference_lifetime)
                .unwrap_or(default.code_action_reference_lifetime),
            worker_idle_time: self.worker_idle_time.unwrap_or(default.worker_idle_time),
            ..default
        }
    }

    /// An empty entry in the variable names nothing, rather than the working directory.
    fn plugin_directories(&self) -> Vec<PathBuf> {
        let inherited = list(&[], PLUGINS_VARIABLE).into_iter().filter_map(|directory| path::absolute(directory).ok());
        self.plugin_directory.iter().cloned().chain(inherited).collect()
    }

    /// For a command that only reads. With no mode chosen, a gate that is set for other commands is no mistake.
    pub fn config_for_reading(&self) -> Config {
        let config = Config { recovers: false, ..self.config(OperationalMode::InspectionOnly) };
        match self.operational_mode {
            Some(_) => config,
            None => Config { commit_validation: CommitValidation::None, ..config },
        }
    }

    /// The settings in force as flags, for a server that will see neither this directory nor this environment.
    pub fn as_flags(&self, matches: &ArgMatches) -> Vec<String> {
        let mut flags = Vec::new();
        for setting in Self::augment_args(Command::new("hone")).get_arguments() {
            let (id, flag) = (setting.get_id().as_str(), format!("--{}", setting.get_long().unwrap_or_default()));
            let values = match (id, matches.try_get_many::<PathBuf>(id)) {
                ("allowed_workspace_root", _) => list(&self.allowed_workspace_root, ROOTS_VARIABLE),
                ("generated_source_exception", _) => list(&self.generated_source_exception, EXCEPTIONS_VARIABLE),
                ("plugin_directory", _) => self.plugin_directories(),
                _ if !setting.get_action().takes_values() => {
                    flags.extend(matches.get_flag(id).then_some(flag));
                    continue;
                }
                (_, Ok(Some(absolute))) => absolute.cloned().collect(),
                _ => matches.get_raw(id).into_iter().flatten().map(PathBuf::from).collect(),
            };
            flags.extend(values.iter().flat_map(|value| [flag.clone(), value.display().to_string()]));
        }
        flags
    }
}

/// The arguments, with flag names in lower case. Refuses the mistakes that the parser would let pass.
pub fn checked_arguments(command: &Command) -> Result<Vec<OsString>, String> {
    let mut arguments: Vec<_> = env::args_os().collect();
    let mut flags = Vec::new();
    for argument in arguments.iter_mut().skip(1).take_while(|argument| *argument != "--") {
        let Some(text) = argument.to_str().filter(|text| text.starts_with("--")) else { continue };
        let (flag, value) = text.split_at(text.find('=').unwrap_or(text.len()));
        let flag = flag.to_ascii_lowercase();
        if AT_MOST_ONCE.contains(&flag.as_str()) && flags.contains(&flag) {
            return Err(format!("{flag} can be given only once"));
        }
        *argument = format!("{flag}{value}").into();
        flags.push(flag);
    }
    let declared = command.get_arguments().filter_map(|argument| argument.get_env()?.to_str());
    let known: Vec<_> = declared.chain([ROOTS_VARIABLE, EXCEPTIONS_VARIABLE, PLUGINS_VARIABLE]).collect();
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        let is_meant = |known: &&&str| strsim::osa_distance(known, &name.to_ascii_uppercase()) <= 2;
        if name.to_ascii_uppercase().starts_with("HONE_")
            && let Some(meant) = known.iter().find(is_meant).filter(|meant| env::var_os(meant).is_none())
        {
            return Err(format!("the environment variable {} is unknown; did you mean {meant}?", name.escape_debug()));
        }
    }
    Ok(arguments)
}

/// The values of a repeatable flag, or else of its variable.
fn list(given: &[OsString], variable: &str) -> Vec<PathBuf> {
    match env::var_os(variable) {
        Some(joined) if given.is_empty() => env::split_paths(&joined).collect(),
        _ => given.iter().map(PathBuf::from).collect(),
    }
}

fn one_of<T: Copy + Send + Sync + 'static>(choices: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|(name, _)| name)).try_map(|given| {
        choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&given)).map(|(_, value)| *value).ok_or("not listed")
    })
}

pub fn absolute(text: &str) -> std::io::Result<PathBuf> {
    path::absolute(text)
}

fn up_to_a_day(text: &str) -> Result<Duration, &'static str> {
    let (days, clock) = text.split_once('.').unwrap_or(("0", text));
    let parts: Result<Vec<u32>, _> = std::iter::once(days).chain(clock.split(':')).map(str::parse).collect();
    let Ok(&[days @ ..2, hours @ ..24, minutes @ ..60, seconds @ ..60]) = parts.as_deref() else {
        return Err("expected a time such as 00:05:00, up to 1.00:00:00");
    };
    match ((days * 24 + hours) * 60 + minutes) * 60 + seconds {
        seconds @ 1..=86_400 => Ok(Duration::from_secs(seconds.into())),
        _ => Err("expected more than nothing and no more than a day"),
    }
}
