//! Roslyn's code fixes and refactorings: list them, widen a fix to a scope, and stage one.

mod list;
mod references;
mod run;

use std::sync::Arc;

use hone_plugin::Registry;
use hone_plugin::model::Span;
use hone_plugin::model::reply::DocumentRef;
use hone_plugin::roslyn::ListActions;

/// How long a provider may take over one place. The first to search the referenced assemblies takes seconds.
const PROVIDER_SECONDS: u32 = 20;

/// Providers whose every action changes a project or its packages, or needs a service that only an editor has.
const LEFT_OUT: [&str; 9] = [
    "CSharpAddMissingReferenceCodeFixProvider",
    "CSharpAddSpecificPackageCodeFixProvider",
    "CSharpCopilotCodeFixProvider",
    "CSharpImplementNotImplementedExceptionFixProvider",
    "CSharpUpdateProjectToAllowUnsafeCodeFixProvider",
    "CSharpUpgradeProjectCodeFixProvider",
    "EnableNullableCodeRefactoringProvider",
    "RenameTrackingCodeRefactoringProvider",
    "CSharpAddMissingImportsRefactoringProvider",
];

pub(crate) fn register(registry: &mut Registry) {
    let references = Arc::new(references::References::default());
    registry
        .add_query(list::ListCodeActions(references.clone()))
        .with_name("list-code-actions")
        .with_description(
            "List Visual Studio's fixes and refactorings for a location or a whole document: extract method, inline, \
             implement interface, add using and more. Pass an actionId to stage-code-action.",
        )
        .requires_snapshot()
        .is_core()
        .is_paged();
    registry
        .add_query(run::PrepareFixAll(references.clone()))
        .with_name("prepare-fix-all")
        .with_description("Widen a listed fix to every like diagnostic in a scope. Gives a new actionId to stage.")
        .requires_snapshot()
        .is_core();
    registry
        .add_mutation(run::StageCodeAction(references))
        .with_name("stage-code-action")
        .with_description("Stage an action from list-code-actions or prepare-fix-all.")
        .is_destructive()
        .is_core();
}

/// A search of every provider.
fn search(file: &DocumentRef, span: Span) -> ListActions<'_> {
    ListActions {
        project: file.project,
        path: &file.document.path,
        span,
        fixes: true,
        refactorings: true,
        diagnostic_ids: &[],
        provider: None,
        skipped: &LEFT_OUT,
        seconds: PROVIDER_SECONDS,
    }
}
