//! Prompts as MCP forms.
//!
//! Up to protocol 2025-11-25 the server sends a request and waits. From 2026-07-28 it answers the call with the form,
//! and the client repeats the call with the answer; the first call is parked meanwhile and then resumed, so an answer
//! applies to exactly the question that was shown.

use std::collections::VecDeque;
use std::sync::mpsc::Sender;

use hone_host::{Answer, Prompt};
use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction, InputRequest,
    InputRequiredResult,
};
use rmcp::{Peer, RoleServer};
use serde_json::{Value, json};
use uuid::Uuid;

use super::call::{ANSWER_TIME, Call};

const FORM_KEY: &str = "approval";

/// Past this many unanswered forms, the oldest is withdrawn.
const MOST_PARKED: usize = 16;

pub async fn ask(peer: &Peer<RoleServer>, prompt: &Prompt) -> Answer {
    match peer.create_elicitation_with_timeout(form(prompt), Some(ANSWER_TIME)).await {
        Ok(result) => answer_of(result),
        Err(error) => Answer::Unavailable(error.to_string()),
    }
}

fn form(prompt: &Prompt) -> ElicitRequestParams {
    let choices: Vec<_> =
        prompt.choices.iter().map(|choice| json!({ "const": choice.value, "title": choice.title })).collect();
    let choice = json!({
        "type": "string",
        "title": "Decision",
        "description": "Whether Hone may write these changes to disk.",
        "oneOf": choices,
    });
    let schema = json!({ "type": "object", "required": ["choice"], "properties": { "choice": choice } });
    ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: prompt.message.clone(),
        requested_schema: serde_json::from_value(schema).expect("a titled choice is a valid form"),
    }
}

fn answer_of(result: ElicitResult) -> Answer {
    if result.action != ElicitationAction::Accept {
        return Answer::Declined;
    }
    let choice = result.content.as_ref().and_then(|content| content["choice"].as_str());
    Answer::Chose(choice.unwrap_or_default().to_owned())
}

#[derive(Default)]
pub struct ParkedCalls(Mutex<VecDeque<Parked>>);

struct Parked {
    handle: String,
    request: CallToolRequestParams,
    call: Call,
    answer: Sender<Answer>,
}

impl ParkedCalls {
    pub fn park(
        &self,
        request: CallToolRequestParams,
        call: Call,
        prompt: &Prompt,
        answer: Sender<Answer>,
    ) -> InputRequiredResult {
        let handle = Uuid::new_v4().to_string();
        let mut parked = self.0.lock();
        if parked.len() == MOST_PARKED {
            parked.pop_front();
        }
        parked.push_back(Parked { handle: handle.clone(), request, call, answer });
        let form = InputRequest::Elicitation(ElicitRequest::new(form(prompt)));
        InputRequiredResult::new(Some([(FORM_KEY.to_owned(), form)].into()), Some(handle))
    }

    /// Hands the answer to the call that asked. A handle works once, and only with the same tool and arguments.
    pub fn resume(&self, handle: &str, request: &CallToolRequestParams) -> Option<Call> {
        let mut all = self.0.lock();
        let parked = all.iter().position(|parked| parked.handle == handle).and_then(|index| all.remove(index))?;
        if (&parked.request.name, &parked.request.arguments) != (&request.name, &request.arguments) {
            return None;
        }
        let response = request.input_responses.as_ref().and_then(|responses| responses.get(FORM_KEY));
        let result = serde_json::from_value(response.cloned().unwrap_or(Value::Null));
        let unreadable = |_| Answer::Unavailable("The repeated call carries no readable answer.".into());
        // If the question has timed out, the call's own reply says so.
        let _ = parked.answer.send(result.map_or_else(unreadable, answer_of));
        Some(parked.call)
    }
}
