//! What an agent is told about working with this server.

use crate::{CommitValidation, Config, OperationalMode};

/// Clients cut server instructions at 2 KB.
pub(crate) fn instructions(config: &Config) -> String {
    let writing = if config.mode.allows_mutation() {
        format!(
            "To change code: transaction-start; then rename-symbol, stage-edit or another mutation, each with the \
             latest reply's snapshot as expectedSnapshot; then {} Nothing is written before the commit, and queries \
             see the staged code. Keep a transaction to one coherent change, edit no file by other means while it is \
             open, and call transaction-rollback if it holds more than you meant. {}If workspace-status reports \
             WorkspaceInUse, only query until the user says who may write.",
            finishing(config.mode),
            gate(config),
        )
    } else {
        "This server is inspection-only: it cannot change source files.".into()
    };
    format!(
        "Hone answers questions about a C# solution exactly as the compiler would. Prefer it to text search for \
         definitions, references, callers, implementations and diagnostics.\n\n\
         Start with workspace-open, unless workspace-status shows that the solution is open. Open only solutions that \
         you trust: loading runs their build logic and analyzers. Changes on disk are seen by the next call.\n\n\
         Name a symbol as Order.Total or Shop.Order.Add(int), and a place as src/Order.cs:12:17. Names and places in \
         replies work as arguments. When a list gives an offset, pass it back for more. Heed IncompleteResult \
         warnings, and follow an error's continuation.\n\n{writing}"
    )
}

pub(crate) fn guide(config: &Config) -> String {
    let reading = include_str!("guide/reading.md");
    if !config.mode.allows_mutation() {
        return format!(
            "{reading}\n## Changing code\n\nThis server is inspection-only. It stages and writes nothing.\n"
        );
    }
    let finish = format!("{} {}", finishing(config.mode), gate(config));
    format!("{reading}\n{}", include_str!("guide/writing.md").replace("{finish}", finish.trim_end()))
}

fn finishing(mode: OperationalMode) -> &'static str {
    match mode {
        OperationalMode::ApprovalRequired => {
            "transaction-review, and transaction-commit with its receiptId, which asks the user to approve that receipt."
        }
        OperationalMode::Transactional => {
            "transaction-preview, and transaction-commit, which asks the user to confirm."
        }
        _ => "transaction-preview, and transaction-commit, which writes without asking.",
    }
}

fn gate(config: &Config) -> &'static str {
    match config.commit_validation {
        CommitValidation::None => "",
        CommitValidation::NoNewCompilerErrors => {
            "A commit that adds compiler errors is refused; transaction-validate lists them. "
        }
    }
}
