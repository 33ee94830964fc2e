//! Adds Hone to an MCP client's configuration, and keeps everything else in the file.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use clap::{Args, ValueEnum};
use hone_host::{Config, OperationalMode, ToolSet};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use toml_edit::{Array, DocumentMut, Item, Table};

use super::solution::repository_root;
use super::terminal::{self, PLAIN, YELLOW, paint};

const SERVER: &str = "hone";
const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Args)]
pub struct Setup {
    client: Client,

    /// Register for all of this user's projects, not just this repository (always so for codex)
    #[arg(long)]
    user: bool,

    /// Print the entry and change no file
    #[arg(long)]
    print: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Client {
    /// Claude Code
    Claude,
    /// Codex CLI
    Codex,
    /// Gemini CLI
    Gemini,
    /// GitHub Copilot in Visual Studio Code
    Vscode,
    /// Cursor
    Cursor,
}

impl Setup {
    /// `flags` are those that the server is to run with, and `config` is what they amount to.
    pub fn run(&self, flags: Vec<String>, config: &Config) -> io::Result<()> {
        // Desktop clients do not see the shell's PATH.
        let program = env::current_exe()?.into_os_string().into_string();
        let program = program.map_err(|_| io::Error::other("the path of this program is not valid Unicode"))?;
        let arguments: Vec<_> = ["serve".to_owned()].into_iter().chain(flags).collect();
        let register = |text: &str| match self.client {
            Client::Codex => register_in_toml(text, &program, &arguments),
            Client::Vscode => register_in_json(text, "servers", &program, &arguments),
            _ => register_in_json(text, "mcpServers", &program, &arguments),
        };
        let file = self.file()?;
        if self.print {
            terminal::err(&[paint(PLAIN, format!("For {}:", file.display()))]);
            terminal::out(&register("")?.lines().map(|line| paint(PLAIN, line)).collect::<Vec<_>>())?;
        } else {
            let unchanged = |error| io::Error::other(format!("{} was left as it is: {error}", file.display()));
            rewrite(&file, register).map_err(unchanged)?;
            let done = format!("Registered `hone {}` in {}. Restart the client.", arguments.join(" "), file.display());
            terminal::out(&[paint(PLAIN, done)])?;
        }
        terminal::err(&self.advice(config).map(|advice| paint(YELLOW, advice)).collect::<Vec<_>>());
        Ok(())
    }

    fn file(&self) -> io::Result<PathBuf> {
        let known =
            |directory: Option<PathBuf>| directory.ok_or_else(|| io::Error::other("no home directory is known"));
        let overridden = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let here = env::current_dir()?;
        let base = if self.user { dirs::home_dir() } else { Some(repository_root(&here).unwrap_or(&here).to_owned()) };
        Ok(match (self.client, self.user) {
            (Client::Claude, false) => known(base)?.join(".mcp.json"),
            (Client::Claude, true) => known(overridden("CLAUDE_CONFIG_DIR").or(base))?.join(".claude.json"),
            (Client::Codex, _) => {
                let usual = || dirs::home_dir().map(|home| home.join(".codex"));
                known(overridden("CODEX_HOME").or_else(usual))?.join("config.toml")
            }
            (Client::Gemini, _) => known(base)?.join(".gemini").join("settings.json"),
            (Client::Vscode, false) => known(base)?.join(".vscode").join("mcp.json"),
            (Client::Vscode, true) => known(dirs::config_dir())?.join("Code").join("User").join("mcp.json"),
            (Client::Cursor, _) => known(base)?.join(".cursor").join("mcp.json"),
        })
    }

    fn advice(&self, config: &Config) -> impl Iterator<Item = &'static str> {
        let asks = matches!(config.mode, OperationalMode::Transactional | OperationalMode::ApprovalRequired);
        [
            (
                !config.mode.allows_mutation(),
                "The agent can only read. To let it make changes that you confirm, add --operational-mode transactional.",
            ),
            (
                self.client == Client::Gemini && asks,
                "Gemini CLI may be unable to show Hone's prompts. If so, only autonomous-trusted can commit.",
            ),
            (
                self.client == Client::Cursor && config.tool_set == ToolSet::All,
                "If Cursor says that there are too many tools, add --tools core.",
            ),
        ]
        .into_iter()
        .filter_map(|(applies, advice)| applies.then_some(advice))
    }
}

/// Replaces a file in one step, through any link to it, with its permissions, byte order mark and line ends.
fn rewrite(file: &Path, change: impl Fn(&str) -> io::Result<String>) -> io::Result<()> {
    let exists = file.is_symlink() || file.try_exists()?;
    let file = if exists { dunce::canonicalize(file)? } else { file.to_owned() };
    let old = if exists { fs::read_to_string(&file)? } else { String::new() };
    let (mark, old) = old.split_at(if old.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 });
    let mut new = change(old)?;
    if old.contains("\r\n") {
        new = new.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    let directory = file.parent().unwrap_or(&file);
    fs::create_dir_all(directory)?;
    if !exists {
        return fs::write(&file, new);
    }
    let mut replacement = tempfile::NamedTempFile::new_in(directory)?;
    write!(replacement, "{mark}{new}")?;
    replacement.as_file().set_permissions(fs::metadata(&file)?.permissions())?;
    replacement.as_file().sync_all()?;
    replacement.persist(&file)?;
    Ok(())
}

fn register_in_json(text: &str, key: &str, program: &str, arguments: &[String]) -> io::Result<String> {
    let root = CstRootNode::parse(text, &ParseOptions::default()).map_err(io::Error::other)?;
    let servers = root.object_value_or_create().and_then(|root| root.object_value_or_create(key));
    let entry = servers.and_then(|servers| servers.object_value_or_create(SERVER));
    let entry = entry.ok_or_else(|| io::Error::other(format!("{key}.{SERVER} cannot be an object there")))?;
    if key == "servers" {
        set(&entry, "type", "stdio".into());
    }
    set(&entry, "command", program.into());
    set(&entry, "args", arguments.to_vec().into());
    Ok(root.to_string())
}

fn set(object: &CstObject, name: &str, value: CstInputValue) {
    match object.get(name) {
        Some(property) => property.set_value(value),
        None => drop(object.append(name, value)),
    }
}

fn register_in_toml(text: &str, program: &str, arguments: &[String]) -> io::Result<String> {
    let mut document: DocumentMut = text.parse().map_err(io::Error::other)?;
    let mut item = document.as_item_mut();
    for key in ["mcp_servers", SERVER] {
        let mut table = Table::new();
        table.set_implicit(true);
        let new = if item.is_inline_table() { toml_edit::value(table.into_inline_table()) } else { Item::Table(table) };
        item = item[key].or_insert(new);
        if !item.is_table_like() {
            return Err(io::Error::other(format!("{key} is not a table")));
        }
    }
    item["command"] = toml_edit::value(program);
    item["args"] = toml_edit::value(arguments.iter().collect::<Array>());
    Ok(document.to_string())
}
