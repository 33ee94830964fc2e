//! One tool call, running on a thread of its own and heard from through events.

use std::sync::mpsc as blocking;
use std::time::Duration;

use hone_host::{Answer, Approver, Caller, Prompt, Reply};
use hone_model::{Progress, Task};
use tokio::sync::mpsc;

/// How long a person has to answer a prompt.
pub const ANSWER_TIME: Duration = Duration::from_secs(10 * 60);

pub enum Event {
    Progress(Progress),
    /// The call waits until the answer is sent or its sender is dropped.
    Question(Prompt, blocking::Sender<Answer>),
    Finished(Option<Reply>),
}

/// Dropping it cancels the call.
pub struct Call {
    task: Task,
    events: mpsc::UnboundedReceiver<Event>,
}

impl Call {
    pub fn start(can_ask: bool, work: impl FnOnce(&Caller) -> Option<Reply> + Send + 'static) -> Self {
        let (sender, events) = mpsc::unbounded_channel();
        let for_progress = sender.downgrade();
        let task = Task::with_progress(move |progress| {
            for_progress.upgrade().map(|sender| sender.send(Event::Progress(progress)));
        });
        let call = Self { task: task.clone(), events };
        tokio::task::spawn_blocking(move || {
            let relay = Relay(sender);
            let reply = work(&Caller { task, approver: can_ask.then_some(&relay) });
            let _ = relay.0.send(Event::Finished(reply));
        });
        call
    }

    /// `None` if the call's thread ended without a reply.
    pub async fn next_event(&mut self) -> Option<Event> {
        self.events.recv().await
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.task.cancel();
    }
}

struct Relay(mpsc::UnboundedSender<Event>);

impl Approver for Relay {
    fn ask(&self, prompt: &Prompt) -> Answer {
        let (sender, answer) = blocking::channel();
        let _ = self.0.send(Event::Question(prompt.clone(), sender));
        answer.recv_timeout(ANSWER_TIME).unwrap_or_else(|_| Answer::Unavailable("No answer came.".into()))
    }
}
