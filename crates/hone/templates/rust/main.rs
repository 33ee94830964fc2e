//! A whole Hone, with two more tools.

use hone_plugin::index::Need;
use hone_plugin::model::{Change, DocumentSelector, Error, Result, Scope, Span, SymbolSelector, TextEdit};
use hone_plugin::{Context, MutationCandidate, MutationTool, Plugin, QueryTool, Registry};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

fn main() -> std::process::ExitCode {
    hone::run(vec![Box::new(Tools)])
}

struct Tools;

impl Plugin for Tools {
    fn id(&self) -> &str {
        "{name}"
    }

    fn version(&self) -> &str {
        env!("CARGO_PKG_VERSION")
    }

    fn configure(&self, registry: &mut Registry) {
        registry
            .add_query_tool::<ListMembers>()
            .with_name("{name}-members")
            .with_title("List Members")
            .with_description("Lists the names of a type's members.");
        registry
            .add_mutation_tool::<AddComment>()
            .with_name("{name}-comment")
            .with_title("Add Comment")
            .with_description("Stages a comment at the top of a file.")
            .is_destructive();
    }
}

#[derive(Default)]
struct ListMembers;

#[derive(Deserialize, JsonSchema)]
struct MembersRequest {
    symbol: SymbolSelector,
}

#[derive(Serialize, JsonSchema)]
struct MembersResponse {
    r#type: String,
    members: Vec<String>,
}

impl QueryTool for ListMembers {
    type Request = MembersRequest;
    type Response = MembersResponse;

    fn run(&self, request: MembersRequest, context: &Context<'_>) -> Result<MembersResponse> {
        let owner = context.resolve_symbol(&request.symbol)?;
        if !owner.is_type() || owner.is_library() {
            return Err(Error::invalid_request("The symbol is not a type of this solution."));
        }
        let mut members = Vec::new();
        for file in context.index().read(&Scope::of(context.index().homes_of(&owner)), &Need::all_declarations())? {
            for member in file.declarations().map(|declaration| declaration.symbol) {
                // A project with several target frameworks declares each member once for each.
                if member.container == owner.id && !member.is_named_after_type() && !members.contains(&member) {
                    members.push(member);
                }
            }
        }
        let members = members.iter().map(|member| member.name.clone()).collect();
        Ok(MembersResponse { r#type: owner.display.clone(), members })
    }
}

#[derive(Default)]
struct AddComment;

#[derive(Deserialize, JsonSchema)]
struct CommentRequest {
    document: DocumentSelector,
    /// The comment, without slashes.
    text: String,
}

impl MutationTool for AddComment {
    type Request = CommentRequest;

    fn run(&self, request: CommentRequest, context: &Context<'_>) -> Result<MutationCandidate> {
        let file = context.resolve_document(&request.document)?.document;
        let lines = request.text.replace("\r\n", "\n");
        let lines = lines.split(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']);
        let comment: String = lines.map(|line| format!("// {line}{}", file.text.line_end())).collect();
        let change = Change::Edit { path: file.path.clone(), edits: vec![TextEdit::new(Span::new(0, 0), comment)] };
        Ok(MutationCandidate::new(context.solution(), vec![change], format!("Add a comment to {}", file.display_path)))
    }
}

#[cfg(test)]
mod tests {
    use hone::Harness;
    use serde_json::json;

    #[test]
    fn lists_members_and_adds_a_comment() -> hone_plugin::model::Result<()> {
        let harness = Harness::new(super::Tools, &[("Order.cs", "class Order { int total; }\n")])?;

        let listed = harness.query("{name}-members", json!({ "symbol": "Order" }))?;
        assert_eq!(listed["members"], json!(["total"]));

        harness.commit("{name}-comment", json!({ "document": "Order.cs", "text": "Hello" }))?;
        assert_eq!(harness.read("Order.cs")?, "// Hello\nclass Order { int total; }\n");
        Ok(())
    }
}
