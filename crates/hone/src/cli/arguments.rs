//! The grammar of the command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use clap_complete::Shell;

use super::plugin::PluginCommand;
use super::setup::Setup;
use crate::settings::{Settings, absolute};

const SYMBOL_HELP: &str = "Total, Order.Total, 'Shop.Order.Add(int)', P:Shop.Order.Total or src/Order.cs:12:17";

const AFTER_HELP: &str = "\
Examples:
  hone refs Order.Total
  hone rename Order.Total Subtotal --commit
  hone setup claude --operational-mode transactional

Exit codes: 0 done, 1 nothing found or errors found, 2 bad request, 3 change refused,
4 solution or SDK unusable, 5 fault in Hone.";

/// Compiler-exact answers and safe changes for C# solutions, over MCP and at the terminal
#[derive(Parser)]
#[command(name = "hone", version, args_override_self = true, after_help = AFTER_HELP)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,

    /// The .sln, .slnx, .slnf or .csproj to work on [default: the nearest to this directory]
    #[arg(long, global = true, value_name = "PATH", value_parser = absolute, display_order = 100)]
    pub solution: Option<PathBuf>,

    /// Print the reply as JSON
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,

    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve MCP over standard input and output
    Serve {
        /// Open this solution in the background
        #[arg(long, value_name = "PATH", value_parser = absolute)]
        workspace: Option<PathBuf>,
    },

    #[command(flatten)]
    Query(Query),

    /// Rename a symbol everywhere, and print the diff
    Rename(Rename),

    /// List the fixes and refactorings at a place, or apply one
    Actions(Actions),

    /// Call any tool; with no arguments, list the tools
    Call(Call),

    /// Fill the index ahead of the first question
    Index,

    /// Check the SDK, the worker, the cache, unfinished commits and the solution
    Doctor(Doctor),

    /// Register the server with an MCP client
    Setup(Setup),

    /// Start a plugin of your own
    #[command(subcommand)]
    Plugin(PluginCommand),

    /// Print a shell's completion script
    Completions { shell: Shell },
}

#[derive(Subcommand)]
pub enum Query {
    /// Find types and members by name, prefix or camel humps
    Search {
        /// Order, Ord, or OL for OrderLine
        query: String,
        /// Only this kind, such as class, interface or method; repeatable
        #[arg(long)]
        kind: Vec<String>,
        #[command(flatten)]
        listing: Listing,
    },

    /// Show where a symbol is declared
    Def {
        #[arg(help = SYMBOL_HELP)]
        symbol: String,
    },

    /// List the uses of a symbol
    Refs {
        #[arg(help = SYMBOL_HELP)]
        symbol: String,
        #[command(flatten)]
        listing: Listing,
    },

    /// List the callers of a symbol
    Callers {
        #[arg(help = SYMBOL_HELP)]
        symbol: String,
        #[command(flatten)]
        listing: Listing,
    },

    /// List the implementations of an interface or one of its members
    Impls {
        #[arg(help = SYMBOL_HELP)]
        symbol: String,
        #[command(flatten)]
        listing: Listing,
    },

    /// Show what a file declares
    Outline {
        /// A source file of the solution
        file: String,
    },

    /// Print a symbol's declaration
    Source {
        #[arg(help = SYMBOL_HELP)]
        symbol: String,
    },

    /// List compiler and analyzer diagnostics
    Diagnostics {
        /// Only this severity: error, warning, info or hidden; repeatable
        #[arg(long)]
        severity: Vec<String>,
        /// Only this diagnostic, such as CS8618; repeatable
        #[arg(long)]
        id: Vec<String>,
        #[command(flatten)]
        listing: Listing,
    },
}

#[derive(Args)]
pub struct Listing {
    /// Only in this project or file
    #[arg(long)]
    pub scope: Option<String>,

    /// List no more than this many
    #[arg(long, value_name = "COUNT")]
    pub limit: Option<u32>,
}

#[derive(Args)]
pub struct Rename {
    #[arg(help = SYMBOL_HELP)]
    pub symbol: String,

    /// A C# identifier
    pub new_name: String,

    /// Write the change
    #[arg(long)]
    pub commit: bool,

    /// Rename the method's overloads too
    #[arg(long)]
    pub overloads: bool,

    /// Replace the name in comments too
    #[arg(long)]
    pub comments: bool,

    /// Replace the name in strings too
    #[arg(long)]
    pub strings: bool,

    /// Rename the type's file too
    #[arg(long)]
    pub file: bool,

    /// Go on even if the name stands where its meaning cannot be checked; such places stay as they are
    #[arg(long)]
    pub allow_unverified: bool,
}

#[derive(Args)]
pub struct Actions {
    /// src/Order.cs, src/Order.cs:12:17 or src/Order.cs:12:9-14:30
    pub location: String,

    /// Stage the action with this title, or with this part of a title, and print the diff
    #[arg(long, value_name = "TITLE")]
    pub apply: Option<String>,

    /// Write the change
    #[arg(long, requires = "apply")]
    pub commit: bool,
}

#[derive(Args)]
pub struct Call {
    /// Such as find-references
    pub tool: Option<String>,

    /// The arguments as a JSON object, or - to read them from standard input
    #[arg(value_name = "JSON")]
    pub arguments: Option<String>,

    /// Write the change that the tool stages
    #[arg(long)]
    pub commit: bool,

    /// Print get-dependency-graph or get-type-hierarchy as a Mermaid diagram
    #[arg(long, conflicts_with_all = ["json", "commit"])]
    pub mermaid: bool,
}

#[derive(Args)]
pub struct Doctor {
    /// Roll unfinished commits back
    #[arg(long)]
    pub recover: bool,

    /// Give up on this unfinished commit: keep its files as they are now, and save its old and new versions
    #[arg(long, value_name = "COMMIT")]
    pub keep_current: Option<String>,
}
