//! The frame around every reply.

use hone_model::reply::{COMPACT_BYTES, Diagnostic, ReplyFormat, Severity, Style, render};
use hone_model::{Continuation, Error, ErrorCode, Result, Snapshot, Warning};
use serde::Serialize;
use serde_json::{Value, json};
use uuid::Uuid;

use crate::{Config, Lifetime, Reply};

/// What is left of a compact reply for its diagnostics, and the most that one of them or a message may take.
const DIAGNOSTIC_BYTES: usize = COMPACT_BYTES * 3 / 4;
const MESSAGE_BYTES: usize = 2_000;

/// A tool's result, with what the envelope adds to it.
pub(crate) struct Success<T> {
    pub data: T,
    pub snapshot: Option<Snapshot>,
    pub warnings: Vec<Warning>,
}

impl<T> Success<T> {
    pub fn new(data: T, snapshot: impl Into<Option<Snapshot>>) -> Self {
        Self { data, snapshot: snapshot.into(), warnings: Vec::new() }
    }

    pub fn with_warnings(self, warnings: impl IntoIterator<Item = Warning>) -> Self {
        Self { warnings: warnings.into_iter().collect(), ..self }
    }

    pub fn render(self, config: &Config) -> Result<Reply>
    where
        T: Serialize,
    {
        self.render_with(config, |data, style| render(data, style).map_err(Error::internal))
    }

    pub fn render_with(self, config: &Config, render_data: impl FnOnce(&T, Style) -> Result<Value>) -> Result<Reply> {
        let mut envelope = json!({ "ok": true, "data": null });
        if let Some(snapshot) = self.snapshot {
            envelope["snapshot"] = json!(snapshot);
        }
        if !self.warnings.is_empty() {
            envelope["warnings"] = json!(self.warnings);
        }
        let room = COMPACT_BYTES.saturating_sub(envelope.to_string().len()).max(COMPACT_BYTES / 2);
        // A terminal has no context window to spare.
        let is_cut = config.reply_format == ReplyFormat::Compact && config.lifetime == Lifetime::Server;
        let style = Style { format: config.reply_format, snapshot: self.snapshot, byte_limit: is_cut.then_some(room) };
        envelope["data"] = render_data(&self.data, style)?;
        Ok(Reply { envelope })
    }
}

#[derive(Serialize)]
struct Failure {
    ok: bool,
    error: Cause,
    #[serde(skip_serializing_if = "Option::is_none")]
    continuation: Option<Box<Continuation>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    diagnostics: Vec<Diagnostic>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<Warning>,
}

#[derive(Serialize)]
struct Cause {
    code: ErrorCode,
    message: String,
}

pub(crate) fn failure(error: Error, format: ReplyFormat) -> Reply {
    let Error { code, mut message, continuation, diagnostics, warnings } = error;
    if format == ReplyFormat::Compact {
        shorten(&mut message);
    }
    let diagnostics = fitted(diagnostics, format);
    let failure = Failure { ok: false, error: Cause { code, message }, continuation, diagnostics, warnings };
    Reply { envelope: render(&failure, Style { format, ..Style::default() }).expect("a failure is plain data") }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        failure(error, ReplyFormat::Compact)
    }
}

pub(crate) fn crash(correlation_id: Uuid) -> Reply {
    let envelope = json!({
        "ok": false,
        "error": {
            "code": ErrorCode::UnhandledException,
            "message": "Tool execution failed.",
            "correlationId": correlation_id,
        },
        "diagnostics": { "detailsAvailable": true, "detailsTool": "get-error-details" },
    });
    Reply { envelope }
}

/// As many diagnostics as the format has room for. A last one counts those left out.
pub(crate) fn fitted(mut diagnostics: Vec<Diagnostic>, format: ReplyFormat) -> Vec<Diagnostic> {
    if format == ReplyFormat::Full {
        return diagnostics;
    }
    let (total, mut bytes) = (diagnostics.len(), 0);
    diagnostics.retain_mut(|diagnostic| {
        if bytes <= DIAGNOSTIC_BYTES {
            shorten(&mut diagnostic.message);
            bytes += render(diagnostic, Style::default()).map_or(0, |rendered| rendered.to_string().len());
        }
        bytes <= DIAGNOSTIC_BYTES
    });
    if diagnostics.len() < total {
        let message = format!("{} of {total} are shown.", diagnostics.len());
        diagnostics.push(Diagnostic::new("MoreDiagnostics", Severity::Info, message, None));
    }
    diagnostics
}

fn shorten(message: &mut String) {
    if message.len() > MESSAGE_BYTES {
        message.replace_range(message.floor_char_boundary(MESSAGE_BYTES).., "…");
    }
}

/// Covers success and failure alike, since clients check both against it.
pub(crate) fn schema(mut data: Value) -> Value {
    // Recursive results refer to definitions at the root of the schema.
    let definitions = data.as_object_mut().and_then(|data| data.remove("$defs"));
    let mut schema = json!({
        "type": "object",
        "required": ["ok"],
        "properties": {
            "ok": { "type": "boolean" },
            "data": data,
            "snapshot": crate::catalog::subschema::<Snapshot>(),
            "warnings": { "type": "array", "items": { "type": "object", "required": ["code", "message"] } },
            "error": { "type": "object", "required": ["code", "message"] },
            "continuation": { "type": "object", "required": ["kind", "instruction"] },
            "diagnostics": { "type": ["array", "object"] },
        },
    });
    if let Some(definitions) = definitions {
        schema["$defs"] = definitions;
    }
    schema
}
