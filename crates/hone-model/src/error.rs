use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::reply::Diagnostic;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal or failure: a stable code, the cause in words, and what to try next.
#[derive(Clone, Debug)]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    pub continuation: Option<Box<Continuation>>,
    /// The places concerned.
    pub diagnostics: Vec<Diagnostic>,
    pub warnings: Vec<Warning>,
}

impl Error {
    /// An error with the usual continuation of its code.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        let continuation = code.usual_continuation().map(Box::new);
        Self { code, message: message.into(), continuation, diagnostics: Vec::new(), warnings: Vec::new() }
    }

    pub fn invalid_request(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidRequest, message)
    }

    /// A bug in Hone, a plugin or Roslyn. The message is kept for `get-error-details`.
    pub fn internal(message: impl fmt::Display) -> Self {
        Self::new(ErrorCode::UnhandledException, message.to_string())
    }

    pub fn with_continuation(mut self, continuation: Option<Continuation>) -> Self {
        self.continuation = continuation.map(Box::new);
        self
    }

    pub fn with_diagnostics(mut self, diagnostics: Vec<Diagnostic>) -> Self {
        self.diagnostics = diagnostics;
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}: {}", self.code, self.message)
    }
}

impl std::error::Error for Error {}

/// The next thing for a caller to try.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "kind")]
pub enum Continuation {
    CallTool { tool: String, instruction: String },
    ChooseTool { tools: Vec<String>, instruction: String },
    RetryRequest { instruction: String },
    ReviseRequest { instruction: String },
    ResolveExternally { instruction: String },
}

impl Continuation {
    pub fn call(tool: &str, instruction: impl Into<String>) -> Self {
        Self::CallTool { tool: tool.into(), instruction: instruction.into() }
    }

    pub fn retry(instruction: impl Into<String>) -> Self {
        Self::RetryRequest { instruction: instruction.into() }
    }

    pub fn revise(instruction: impl Into<String>) -> Self {
        Self::ReviseRequest { instruction: instruction.into() }
    }

    pub fn external(instruction: impl Into<String>) -> Self {
        Self::ResolveExternally { instruction: instruction.into() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ErrorCode {
    InvalidRequest,
    UnhandledException,
    ErrorDetailsUnavailable,
    Cancelled,
    WorkerUnavailable,
    PluginFailed,
    SystemFailure,

    WorkspaceNotOpen,
    WorkspaceSelectorRequired,
    WorkspaceSelectorNotFound,
    WorkspaceSelectorMismatch,
    WorkspaceSelectorInvalid,
    WorkspaceBusy,
    WorkspaceLoading,
    WorkspacePathInvalid,
    WorkspacePathNotAllowed,
    WorkspaceRootNotAllowed,
    WorkspaceRootInvalid,
    WorkspaceMsBuildPropertiesInvalid,
    WorkspaceCapacityReached,
    WorkspaceAlreadyOpen,
    WorkspaceLoadFailed,
    WorkspaceNotSupported,
    WorkspaceProjectOutsideRoot,
    WorkspaceExternalDocumentRejected,
    WorkspaceChangedDuringLoad,
    WorkspaceOutOfDate,
    WorkspaceReloadBlocked,
    WorkspaceAuthorityChanged,
    RecoveryPending,

    SnapshotMismatch,
    DocumentNotFound,
    DocumentAmbiguous,
    DocumentSelectorInvalid,
    ProjectNotFound,
    ProjectAmbiguous,
    ProjectSelectorInvalid,
    SymbolNotFound,
    SymbolAmbiguous,
    SymbolSelectorInvalid,
    LocationNotFound,
    LocationAmbiguous,
    LocationSelectorInvalid,
    AnalysisLimitExceeded,

    SourceMutationDisabled,
    TransactionReviewUnavailable,
    CompilerValidationUnavailable,
    NoActiveTransaction,
    TransactionOpen,
    TransactionAlreadyActive,
    TransactionOwnedByWorkspace,
    TransactionConflicted,
    TransactionHistoryUnavailable,
    RevisionCapacityReached,
    InvalidMutationProposal,
    UnsupportedChange,
    LinkedDocumentConflict,
    GeneratedSourceMutationDenied,
    TransactionCommitNotApproved,
    ApprovalUnavailable,
    InvalidApprovalResponse,
    TransactionReceiptUnavailable,
    TransactionReceiptRequired,
    TransactionReceiptMismatch,
    NewCompilerErrors,
    CompilerValidationIncomplete,
    CommitLockFailed,
    CommitPreparationFailed,
    CommitRecoveryCapacityReached,
    CommitFailed,

    RefactoringConflict,
    UnverifiedOccurrences,
    SymbolInUse,
    EditTextNotFound,
    EditTextAmbiguous,

    ActionExpired,
    ActionAmbiguous,
    ActionUnavailable,
    InvalidRange,
    FixAllLimitExceeded,
    FixAllUnavailable,
    MutationCandidateChanged,
    UnsupportedActionOperation,
    CodeActionsUnavailable,
}

impl ErrorCode {
    fn usual_continuation(self) -> Option<Continuation> {
        use ErrorCode::*;
        Some(match self {
            WorkspaceNotOpen => Continuation::call("workspace-open", "Open a solution first."),
            WorkspaceOutOfDate => Continuation::call("workspace-reload", "Fix the cause, then reload."),
            NoActiveTransaction => Continuation::call("transaction-start", "Start a transaction first."),
            RevisionCapacityReached => Continuation::call("transaction-history", "Undo a revision, or commit."),
            TransactionConflicted | CommitRecoveryCapacityReached | CompilerValidationIncomplete => {
                Continuation::call("transaction-rollback", "Roll back, then stage the change again.")
            }
            TransactionReceiptUnavailable | TransactionReceiptRequired | TransactionReceiptMismatch => {
                Continuation::call("transaction-review", "Review the transaction to get a new receipt.")
            }
            WorkspaceReloadBlocked | TransactionOpen | TransactionAlreadyActive | TransactionOwnedByWorkspace => {
                Continuation::ChooseTool {
                    tools: vec!["transaction-commit".into(), "transaction-rollback".into()],
                    instruction: "Finish the open transaction first.".into(),
                }
            }
            WorkspaceBusy | WorkspaceLoading | WorkspaceChangedDuringLoad => {
                Continuation::retry("Send the same request again shortly.")
            }
            CommitLockFailed
            | CommitPreparationFailed
            | CommitFailed
            | ApprovalUnavailable
            | InvalidApprovalResponse => Continuation::retry("Nothing was written. Fix the cause and commit again."),
            RecoveryPending => Continuation::external("Run `hone doctor` to see how to resolve the unfinished commit."),
            SnapshotMismatch => {
                Continuation::revise("Use the snapshot of the latest reply, and look positions up again.")
            }
            WorkspaceSelectorRequired
            | WorkspaceSelectorNotFound
            | WorkspaceSelectorMismatch
            | WorkspaceSelectorInvalid => Continuation::revise("Name one of the workspaces that workspace-list gives."),
            DocumentNotFound
            | DocumentAmbiguous
            | DocumentSelectorInvalid
            | ProjectNotFound
            | ProjectAmbiguous
            | ProjectSelectorInvalid
            | SymbolNotFound
            | SymbolAmbiguous
            | SymbolSelectorInvalid
            | LocationNotFound
            | LocationAmbiguous
            | LocationSelectorInvalid => Continuation::revise("Correct the selector."),
            RefactoringConflict | SymbolInUse => Continuation::revise("Change the request, or the places listed."),
            UnverifiedOccurrences => {
                Continuation::revise("Check the places listed. With allowUnverified they are left as they are.")
            }
            EditTextNotFound | EditTextAmbiguous => Continuation::revise("Give oldText that matches exactly once."),
            ActionExpired | ActionAmbiguous | MutationCandidateChanged => {
                Continuation::revise("List the code actions again and use a new actionId.")
            }
            FixAllLimitExceeded => Continuation::revise("Narrow the scope or raise maxChanges."),
            _ => return None,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Warning {
    pub code: WarningCode,
    pub message: String,
}

impl Warning {
    pub fn new(code: WarningCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum WarningCode {
    IncompleteResult,
    ProjectMembership,
    GeneratedSourceMutation,
    CompilerValidationIncomplete,
    CodeActionProviderWarning,
    CodeActionDiagnosticWarning,
}
