use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::{Fixture, Hone};

/// Only a hung server is silent for this long.
const PATIENCE: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Protocol {
    /// 2025-11-25: a handshake, and requests from the server.
    #[default]
    Session,
    /// 2026-07-28: each request stands alone.
    Stateless,
}

/// What the client tells the server about itself.
#[derive(Clone, Copy, Debug)]
pub struct Client {
    pub protocol: Protocol,
    pub can_elicit: bool,
}

impl Default for Client {
    fn default() -> Self {
        Self { protocol: Protocol::default(), can_elicit: true }
    }
}

/// A running `hone serve` and a synchronous MCP client for it. Failures panic.
///
/// ```no_run
/// # use hone_testkit::{Fixture, Server};
/// # use serde_json::json;
/// let fixture = Fixture::new("//- App/App.csproj\n//- App/Order.cs\nclass Order;");
/// let mut server = Server::open(&fixture, Server::AUTONOMOUS);
/// server.ok("transaction-start", json!({}));
/// server.ok("rename-symbol", json!({ "symbol": "Order", "newName": "Purchase" }));
/// server.ok("transaction-commit", json!({}));
/// ```
pub struct Server {
    pub hone: Hone,
    /// The result of `initialize` or `server/discover`.
    pub greeting: Value,
    /// The entries of `tools/list`.
    pub tools: Vec<Value>,
    /// The snapshot of the latest reply that had one.
    pub snapshot: Value,
    /// The parameters of each elicitation so far.
    pub prompts: Vec<Value>,
    /// The parameters of each progress notification so far.
    pub progress: Vec<Value>,
    answer: Box<dyn FnMut(&Value) -> Value + Send>,
    client: Client,
    process: Child,
    messages: Receiver<Value>,
    last_id: u64,
}

impl Server {
    /// Flags for commits that need no confirmation.
    pub const AUTONOMOUS: &[&str] = &["--operational-mode", "autonomous-trusted"];

    pub fn start(flags: &[&str]) -> Self {
        Self::start_with(Hone::default(), flags, Client::default())
    }

    /// Starts a server and opens the fixture's solution.
    #[track_caller]
    pub fn open(fixture: &Fixture, flags: &[&str]) -> Self {
        let mut server = Self::start(flags);
        server.open_workspace(fixture);
        server
    }

    pub fn start_with(hone: Hone, flags: &[&str], client: Client) -> Self {
        let mut command = hone.command();
        Self::spawn(hone, command.arg("serve").args(flags), client)
    }

    /// Starts a complete `serve` command, for a test that sets the environment itself.
    pub fn spawn(hone: Hone, command: &mut Command, client: Client) -> Self {
        let process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut process = process.unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let lines = BufReader::new(process.stdout.take().expect("stdout is piped")).lines().map_while(Result::ok);
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            let parse = |line: String| serde_json::from_str(&line).unwrap_or_else(|_| panic!("not JSON: {line}"));
            lines.map(parse).try_for_each(|message| sender.send(message))
        });
        let mut server = Self {
            hone,
            greeting: Value::Null,
            tools: Vec::new(),
            snapshot: Value::Null,
            prompts: Vec::new(),
            progress: Vec::new(),
            answer: Box::new(|_| json!({ "action": "decline" })),
            client,
            process,
            messages,
            last_id: 0,
        };
        server.greet();
        server
    }

    fn greet(&mut self) {
        if self.client.protocol == Protocol::Stateless {
            self.greeting = self.result("server/discover", json!({}));
        } else {
            let (capabilities, info) = self.identity();
            let offer = json!({ "protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": info });
            self.greeting = self.result("initialize", offer);
            self.notify("notifications/initialized", json!({}));
        }
        self.tools = self.result("tools/list", json!({}))["tools"].as_array().expect("a list of tools").clone();
    }

    fn identity(&self) -> (Value, Value) {
        let capabilities = if self.client.can_elicit { json!({ "elicitation": { "form": {} } }) } else { json!({}) };
        (capabilities, json!({ "name": "hone-testkit", "version": "1" }))
    }

    /// Opens the fixture's solution, however long that takes.
    #[track_caller]
    pub fn open_workspace(&mut self, fixture: &Fixture) -> Value {
        let mut envelope = self.call("workspace-open", json!({ "path": fixture.solution() }));
        while envelope["error"]["code"] == "WorkspaceLoading" {
            envelope = self.call("workspace-open", json!({ "path": fixture.solution() }));
        }
        assert_eq!(envelope["ok"], true, "workspace-open: {envelope:#}");
        envelope["data"].take()
    }

    /// The `data` of a call that must succeed.
    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> Value {
        let mut envelope = self.call(tool, arguments.clone());
        assert_eq!(envelope["ok"], true, "{tool} {arguments}: {envelope:#}");
        envelope["data"].take()
    }

    /// The envelope of a call that must fail with `code`.
    #[track_caller]
    pub fn fails(&mut self, tool: &str, arguments: Value, code: &str) -> Value {
        let envelope = self.call(tool, arguments.clone());
        assert_eq!(envelope["error"]["code"], code, "{tool} {arguments}: {envelope:#}");
        envelope
    }

    /// The envelope of a call. If the tool requires `expectedSnapshot` and none is given, the latest is sent.
    #[track_caller]
    pub fn call(&mut self, tool: &str, mut arguments: Value) -> Value {
        let published = self.tools.iter().find(|published| published["name"] == tool);
        let required = published.and_then(|published| published["inputSchema"]["required"].as_array());
        if required.is_some_and(|names| names.contains(&"expectedSnapshot".into()))
            && let Some(members) = arguments.as_object_mut()
        {
            members.entry("expectedSnapshot").or_insert_with(|| self.snapshot.clone());
        }
        self.call_exactly(tool, arguments)
    }

    /// The envelope of a call with these arguments and no others.
    #[track_caller]
    pub fn call_exactly(&mut self, tool: &str, arguments: Value) -> Value {
        let mut call = json!({ "name": tool, "arguments": arguments, "_meta": { "progressToken": tool } });
        let mut result = self.result("tools/call", call.clone());
        while let Some(requests) = result["inputRequests"].as_object() {
            let answers = requests.iter().map(|(key, request)| (key.clone(), self.answer_prompt(request)));
            call["inputResponses"] = answers.collect();
            call["requestState"] = result["requestState"].take();
            result = self.result("tools/call", call.clone());
        }
        let envelope = result["structuredContent"].take();
        assert_eq!(result["isError"], envelope["ok"] != true, "{tool}: {envelope}");
        if envelope["snapshot"].is_object() {
            self.snapshot = envelope["snapshot"].clone();
        }
        envelope
    }

    /// Accepts each prompt from now on with this choice. Prompts are declined until then.
    pub fn choose(&mut self, choice: &str) {
        let result = json!({ "action": "accept", "content": { "choice": choice } });
        self.answer_with(move |_| result.clone());
    }

    /// Sets the function from an elicitation's parameters to its result.
    pub fn answer_with(&mut self, answer: impl FnMut(&Value) -> Value + Send + 'static) {
        self.answer = Box::new(answer);
    }

    fn answer_prompt(&mut self, request: &Value) -> Value {
        assert_eq!(request["method"], "elicitation/create");
        self.prompts.push(request["params"].clone());
        (self.answer)(&request["params"])
    }

    /// The result of a request that must not be a protocol error.
    #[track_caller]
    pub fn result(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.request(method, params);
        assert!(response["error"].is_null(), "{method}: {response}");
        response["result"].take()
    }

    /// The whole JSON-RPC response. Progress and prompts that come before it are dealt with.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send_request(method, params);
        loop {
            let message = self.receive();
            match message["method"].as_str() {
                None if message["id"] == id => return message,
                Some("notifications/progress") => self.progress.push(message["params"].clone()),
                Some("elicitation/create") => {
                    let result = self.answer_prompt(&message);
                    self.send_line(&json!({ "jsonrpc": "2.0", "id": message["id"], "result": result }).to_string());
                }
                _ => {}
            }
        }
    }

    /// Sends a request without waiting, and returns its id.
    pub fn send_request(&mut self, method: &str, mut params: Value) -> u64 {
        if self.client.protocol == Protocol::Stateless {
            let (capabilities, info) = self.identity();
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = "2026-07-28".into();
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = capabilities;
            params["_meta"]["io.modelcontextprotocol/clientInfo"] = info;
        }
        self.last_id += 1;
        let request = json!({ "method": method, "params": params, "jsonrpc": "2.0", "id": self.last_id });
        self.send_line(&request.to_string());
        self.last_id
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_line(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    pub fn send_line(&mut self, line: &str) {
        let input = self.process.stdin.as_mut().expect("the server's input is open");
        input.write_all(format!("{line}\n").as_bytes()).expect("the server is running");
    }

    /// The server's next message.
    #[track_caller]
    pub fn receive(&mut self) -> Value {
        self.messages.recv_timeout(PATIENCE).expect("the server sends a message")
    }

    pub fn process_id(&self) -> u32 {
        self.process.id()
    }

    /// Closes the server's input, as a client that leaves does, and waits for its exit.
    pub fn close(&mut self) -> ExitStatus {
        self.process.wait().expect("the server was started")
    }

    /// Ends the server with no chance to tidy up.
    pub fn kill(&mut self) {
        self.process.kill().expect("the server was started");
        self.close();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if thread::panicking() {
            self.kill();
        } else {
            self.close();
        }
    }
}
