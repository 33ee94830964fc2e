//! JSON-RPC over standard input and output, one message a line.
//!
//! `rmcp`'s own transport drops a request that is too deep or too long without a reply, which leaves its client
//! waiting. This one finds the request's id and says what was wrong.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::thread;

use rmcp::model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::sync::{mpsc, oneshot};

const MESSAGE_MEBIBYTES: usize = 16;
const MESSAGE_BYTES: usize = MESSAGE_MEBIBYTES << 20;

pub struct Stdio {
    incoming: mpsc::Receiver<ClientJsonRpcMessage>,
    closed: Option<oneshot::Sender<()>>,
}

impl Stdio {
    /// The transport, and a receiver that resolves when the client has closed it.
    pub fn start() -> (Self, oneshot::Receiver<()>) {
        let (sender, incoming) = mpsc::channel(1);
        thread::spawn(move || read_messages(io::stdin().lock(), &sender));
        let (closed, on_close) = oneshot::channel();
        (Self { incoming, closed: Some(closed) }, on_close)
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        // Off the runtime's only thread: a client may be slow to read while it writes.
        let written = move || write_message(&message);
        async { tokio::task::spawn_blocking(written).await? }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let message = self.incoming.recv().await;
        if message.is_none() {
            self.closed = None;
        }
        message
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_message(message: &ServerJsonRpcMessage) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    let mut output = io::stdout().lock();
    output.write_all(&line)?;
    output.flush()
}

/// What can be read of a message that was refused. Skipping the rest takes no recursion and keeps no text.
#[derive(Deserialize)]
struct Header {
    id: RequestId,
    method: Option<IgnoredAny>,
}

fn read_messages(mut input: impl BufRead, sender: &mpsc::Sender<ClientJsonRpcMessage>) -> io::Result<()> {
    while !input.fill_buf()?.is_empty() {
        let mut line = Line { input: &mut input, has_ended: false };
        let mut bytes = Vec::new();
        line.by_ref().take(MESSAGE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let parsed = if bytes.len() > MESSAGE_BYTES {
            Err(format!("A message can be at most {MESSAGE_MEBIBYTES} MiB long."))
        } else {
            serde_json::from_slice(text).map_err(|error| {
                format!("The message is not valid JSON-RPC, or is nested more than 127 levels deep: {error}.")
            })
        };
        let message = match parsed {
            Ok(message) => message,
            Err(reason) => {
                let mut whole = serde_json::Deserializer::from_reader(BufReader::new(text.chain(&mut line)));
                let header = Header::deserialize(&mut whole);
                io::copy(&mut line, &mut io::sink())?;
                let error = ErrorData::invalid_request(reason, None);
                match header {
                    // An unreadable answer fails the request that waits for it.
                    Ok(Header { id, method: None }) => ClientJsonRpcMessage::error(error, Some(id)),
                    Ok(Header { id, method: Some(_) }) => {
                        write_message(&ServerJsonRpcMessage::error(error, Some(id)))?;
                        continue;
                    }
                    Err(_) => continue,
                }
            }
        };
        sender.blocking_send(message).map_err(io::Error::other)?;
    }
    Ok(())
}

/// The input up to the next line feed.
struct Line<R> {
    input: R,
    has_ended: bool,
}

impl<R: BufRead> Read for Line<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.has_ended {
            return Ok(0);
        }
        let available = self.input.fill_buf()?;
        let available = &available[..available.len().min(buffer.len())];
        let end = available.iter().position(|byte| *byte == b'\n');
        let length = end.map_or(available.len(), |end| end + 1);
        buffer[..length].copy_from_slice(&available[..length]);
        self.input.consume(length);
        self.has_ended = end.is_some();
        Ok(length)
    }
}
