//! Maps MCP requests onto the host.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hone_host::{PublishedTool, Reply};
use hone_model::{Error, ErrorCode, Progress};
use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, JsonObject, ListResourcesResult,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, Resource, ResourceContents, ServerCapabilities, ServerConfig, Tool,
    ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;

use super::call::{Call, Event};
use super::elicitation::{self, ParkedCalls};
use crate::engine::Engine;

const GUIDE_URI: &str = "skill://hone/SKILL.md";
const MARKDOWN: &str = "text/markdown";

/// A counted step is reported no more often than this.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);
/// Some clients give up on a call that stays silent.
const HEARTBEAT: Duration = Duration::from_secs(10);

type Context = RequestContext<RoleServer>;

pub struct Handler {
    engine: Arc<Engine>,
    unopened: Mutex<Option<PathBuf>>,
    parked: ParkedCalls,
}

impl Handler {
    pub fn new(engine: Arc<Engine>, workspace: Option<PathBuf>) -> Self {
        Self { engine, unopened: Mutex::new(workspace), parked: ParkedCalls::default() }
    }

    /// Some clients start a second server just for the handshake, so that alone must not load anything.
    fn open_workspace(&self) {
        if let Some(path) = self.unopened.lock().take()
            && let Err(error) = self.engine.host.open_in_background(&path)
        {
            crate::cli::report(&error.into());
        }
    }

    fn start(&self, request: &CallToolRequestParams, context: &Context) -> Call {
        let elicitation = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
        let (engine, name) = (self.engine.clone(), request.name.clone());
        let arguments = request.arguments.clone().unwrap_or_default().into();
        Call::start(elicitation.is_some_and(|modes| modes.supports_form()), move |caller| {
            engine.call(&name, arguments, caller)
        })
    }

    async fn follow(
        &self,
        mut call: Call,
        request: CallToolRequestParams,
        context: &Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let mut reporter = Reporter { context, message: "Working".into(), count: 0, sent_at: None };
        loop {
            match tokio::time::timeout(HEARTBEAT, call.next_event()).await {
                Err(_) => reporter.send().await,
                Ok(Some(Event::Progress(progress))) => reporter.update(progress).await,
                Ok(Some(Event::Question(prompt, answer))) => {
                    if context.protocol_version().is_some_and(|version| !version.has_initialize()) {
                        return Ok(self.parked.park(request, call, &prompt, answer).into());
                    }
                    let _ = answer.send(elicitation::ask(&context.peer, &prompt).await);
                }
                Ok(Some(Event::Finished(Some(reply)))) => return Ok(response(reply)),
                Ok(Some(Event::Finished(None))) => {
                    let name: String = request.name.chars().take(100).collect();
                    return Err(ErrorData::invalid_params(format!("This server publishes no tool '{name}'."), None));
                }
                Ok(None) => return Err(ErrorData::internal_error("The call ended without a reply.", None)),
            }
        }
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_resources().build())
            .with_server_info(Implementation::new("hone", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.engine.host.instructions())
    }

    async fn list_tools(&self, _: Option<PaginatedRequestParams>, _: Context) -> Result<ListToolsResult, ErrorData> {
        self.open_workspace();
        // C# plugins may have to be compiled first.
        let engine = self.engine.clone();
        let tools = tokio::task::spawn_blocking(move || engine.host.tools()).await;
        let tools = tools.map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        Ok(ListToolsResult::with_all_items(tools.iter().map(describe).collect()))
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Result<CallToolResponse, ErrorData> {
        self.open_workspace();
        let call = match request.request_state.as_deref().map(|handle| self.parked.resume(handle, &request)) {
            None => self.start(&request, &context),
            Some(Some(resumed)) => resumed,
            Some(None) => {
                let message = "The answer belongs to no open question of this call. Nothing was written.";
                return Ok(response(Error::new(ErrorCode::InvalidApprovalResponse, message).into()));
            }
        };
        let followed = context.ct.run_until_cancelled(self.follow(call, request, &context)).await;
        followed.unwrap_or_else(|| Err(ErrorData::internal_error("The call was cancelled.", None)))
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        let guide = Resource::new(GUIDE_URI, "hone-guide").with_description("How to work with this server's tools.");
        Ok(ListResourcesResult::with_all_items(vec![guide.with_mime_type(MARKDOWN)]))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        if request.uri != GUIDE_URI {
            return Err(ErrorData::resource_not_found(format!("The only resource is {GUIDE_URI}."), None));
        }
        let guide = ResourceContents::text(self.engine.host.guide(), GUIDE_URI).with_mime_type(MARKDOWN);
        Ok(ReadResourceResult::new(vec![guide]).into())
    }
}

fn describe(tool: &PublishedTool) -> Tool {
    let object = |schema: &Value| -> Arc<JsonObject> { schema.as_object().cloned().unwrap_or_default().into() };
    let hints = ToolAnnotations::new().read_only(tool.is_read_only).idempotent(tool.is_read_only);
    let mut described = Tool::new(tool.name.clone(), tool.description.clone(), object(&tool.input_schema))
        .with_title(&tool.title)
        .with_annotations(hints.destructive(tool.is_destructive).open_world(false));
    described.output_schema = tool.output_schema.as_ref().map(object);
    described
}

fn response(reply: Reply) -> CallToolResponse {
    let result = if reply.is_ok() { CallToolResult::structured } else { CallToolResult::structured_error };
    result(reply.envelope).into()
}

/// MCP wants a number that only grows, while each step of a call counts from zero. So notifications are numbered,
/// and a step's own count goes in the message.
struct Reporter<'a> {
    context: &'a Context,
    message: String,
    count: u32,
    sent_at: Option<Instant>,
}

impl Reporter<'_> {
    async fn update(&mut self, Progress { message, count }: Progress) {
        let is_new_step = !self.message.starts_with(&message);
        self.message = match count {
            Some((done, total)) => format!("{message} ({done}/{total})"),
            None => message,
        };
        if is_new_step || self.sent_at.is_none_or(|sent_at| sent_at.elapsed() >= PROGRESS_INTERVAL) {
            self.send().await;
        }
    }

    async fn send(&mut self) {
        let Some(token) = self.context.meta.get_progress_token() else { return };
        (self.count, self.sent_at) = (self.count + 1, Some(Instant::now()));
        let notification = ProgressNotificationParam::new(token, self.count.into()).with_message(&self.message);
        // A client that has gone is noticed by the transport.
        let _ = self.context.peer.notify_progress(notification).await;
    }
}
