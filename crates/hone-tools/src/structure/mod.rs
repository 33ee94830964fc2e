//! What a solution, a project and a file are made of.

mod api_surface;
mod options;
mod outline;
mod projects;

use hone_plugin::Registry;
pub(crate) use projects::ProjectFile;

pub(crate) fn register(registry: &mut Registry) {
    registry
        .add_query_tool::<projects::GetSolutionStructure>()
        .with_name("get-solution-structure")
        .with_description("List the projects with their frameworks and references. Start here in an unknown solution.")
        .is_core()
        .is_paged();
    registry
        .add_query_tool::<projects::GetProjectDetails>()
        .with_name("get-project-details")
        .with_description("Get a project's compiler options, references, analyzers and files.")
        .is_paged();
    registry
        .add_query_tool::<options::GetDocumentOptions>()
        .with_name("get-document-options")
        .with_description("Get the language version, defines and editorconfig values of a file.")
        .is_paged();
    registry
        .add_query_tool::<outline::GetDocumentOutline>()
        .with_name("get-document-outline")
        .with_description("List a file's types and members with signatures and lines. Cheaper than reading it.")
        .is_core()
        .is_paged();
    registry
        .add_query_tool::<api_surface::GetApiSurface>()
        .with_name("get-api-surface")
        .with_title("Get API Surface")
        .with_description("List the types and members that other code can see.")
        .is_paged();
}
