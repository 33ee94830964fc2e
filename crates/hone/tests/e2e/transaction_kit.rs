//! What the tests of workspaces and transactions share, and a host in this process for what no client can arrange.

use std::collections::BTreeMap;
use std::sync::Arc;

use hone_host::{Answer, Approver, Caller, Config, Host, OperationalMode, Prompt};
use hone_model::{DocumentKind, Result};
use hone_plugin::{Context, Handler, MutationCandidate, Plugin, Registry};
use hone_testkit::{Fixture, Hone, Server};
use parking_lot::Mutex;
use serde_json::{Value, json};

pub const ORDER: &str = "Core/Order.cs";
pub const REPORT: &str = "App/Report.cs";

pub fn two_projects() -> Fixture {
    Fixture::new(
        "
        //- Core/Core.csproj
        //- Core/Order.cs
        public class Order
        {
            public int Total => 1;
        }
        //- App/App.csproj refs Core
        //- App/Report.cs
        class Report
        {
            int Sum(Order order) => order.Total;
        }
        ",
    )
}

/// The arguments of `stage-edit` for one replacement.
pub fn edit(path: &str, old: &str, new: &str) -> Value {
    json!({ "edits": [{ "path": path, "oldText": old, "newText": new }] })
}

pub fn create(path: &str, text: &str) -> Value {
    json!({ "create": [{ "path": path, "text": text }] })
}

#[track_caller]
pub fn begin(server: &mut Server, staged: Value) {
    server.ok("transaction-start", json!({}));
    server.ok("stage-edit", staged);
}

#[track_caller]
pub fn state(server: &mut Server) -> Value {
    server.ok("workspace-status", json!({}))["state"].take()
}

/// One member of each item of an array.
pub fn column(items: &Value, member: &str) -> Value {
    items.as_array().into_iter().flatten().map(|item| item[member].clone()).collect()
}

type Proposal = dyn Fn(&Context) -> Result<MutationCandidate> + Send + Sync;
type Hook = dyn Fn() + Send + Sync;

/// The bundled tools, and among them two whose behaviour a test sets.
#[derive(Clone, Default)]
struct Probe {
    proposal: Arc<Mutex<Option<Arc<Proposal>>>>,
    hook: Arc<Mutex<Option<Arc<Hook>>>>,
}

impl Plugin for Probe {
    fn id(&self) -> &str {
        hone_tools::Bundled.id()
    }

    fn configure(&self, registry: &mut Registry) {
        hone_tools::Bundled.configure(registry);
        let no_arguments = || Box::new(|| json!({ "type": "object" }));
        let (hook, proposal) = (self.hook.clone(), self.proposal.clone());
        let read = Handler::Query(Box::new(move |_, context| {
            let hook = hook.lock().take();
            hook.inspect(|hook| hook());
            let documents = context.solution().documents();
            let sources = documents.filter(|file| file.kind == DocumentKind::Source && !file.is_intermediate);
            let texts = sources.map(|file| (file.display_path.clone(), file.text.as_str().to_owned()));
            Ok(Box::new(texts.collect::<BTreeMap<_, _>>()))
        }));
        registry.add(no_arguments(), None, read).with_name("read");
        let propose = Handler::Mutation(Box::new(move |_, context| proposal.lock().take().unwrap()(context)));
        registry.add(no_arguments(), None, propose).with_name("propose");
    }
}

/// A host with the bundled tools, `read` and `propose`. Like [`Server`], it echoes the latest snapshot.
pub struct Embedded {
    pub host: Host,
    probe: Probe,
    snapshot: Mutex<Value>,
    _home: Hone,
}

impl Embedded {
    /// Autonomous, unless `adjust` says otherwise.
    pub fn new(adjust: impl FnOnce(&mut Config)) -> Self {
        let (home, probe) = (Hone::default(), Probe::default());
        let mut config = Config {
            mode: OperationalMode::AutonomousTrusted,
            state_directory: home.state_directory(),
            cache_directory: home.cache_directory.clone(),
            dotnet: Some(hone_testkit::sdk().dotnet.clone()),
            ..Config::default()
        };
        adjust(&mut config);
        let host = Host::new(config, vec![Box::new(probe.clone())]).unwrap();
        Self { host, probe, snapshot: Mutex::default(), _home: home }
    }

    pub fn open(fixture: &Fixture, adjust: impl FnOnce(&mut Config)) -> Self {
        let embedded = Self::new(adjust);
        while embedded.code("workspace-open", json!({ "path": fixture.solution() })) == "WorkspaceLoading" {}
        embedded
    }

    pub fn call_as(&self, caller: &Caller, tool: &str, mut arguments: Value) -> Value {
        let required = self.host.tool(tool).unwrap().input_schema["required"].take();
        if required.as_array().is_some_and(|names| names.contains(&"expectedSnapshot".into())) {
            arguments["expectedSnapshot"] = self.snapshot.lock().clone();
        }
        let envelope = self.host.call(tool, arguments, caller).unwrap().envelope;
        if envelope["snapshot"].is_object() {
            *self.snapshot.lock() = envelope["snapshot"].clone();
        }
        envelope
    }

    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        self.call_as(&Caller::default(), tool, arguments)
    }

    /// The error code, or `ok`.
    pub fn code(&self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments)["error"]["code"].as_str().unwrap_or("ok").to_owned()
    }

    #[track_caller]
    pub fn ok(&self, tool: &str, arguments: Value) -> Value {
        let mut envelope = self.call(tool, arguments);
        assert_eq!(envelope["ok"], true, "{tool}: {envelope:#}");
        envelope["data"].take()
    }

    /// The text of every source file, as a tool sees it.
    #[track_caller]
    pub fn read(&self) -> BTreeMap<String, String> {
        serde_json::from_value(self.ok("read", json!({}))).unwrap()
    }

    /// Makes the next `read` run `hook` while it holds its lease.
    pub fn during_next_read(&self, hook: impl Fn() + Send + Sync + 'static) {
        *self.probe.hook.lock() = Some(Arc::new(hook));
    }

    pub fn propose(&self, proposal: impl Fn(&Context) -> Result<MutationCandidate> + Send + Sync + 'static) -> Value {
        *self.probe.proposal.lock() = Some(Arc::new(proposal));
        self.call("propose", json!({}))
    }

    /// Commits, running `meanwhile` while the prompt is open and then answering with `choice`.
    pub fn commit_asking(&self, arguments: Value, choice: &str, meanwhile: impl Fn() + Sync) -> Value {
        let approver = Person(|| {
            meanwhile();
            Answer::Chose(choice.into())
        });
        self.call_as(&Caller { approver: Some(&approver), ..Caller::default() }, "transaction-commit", arguments)
    }
}

struct Person<F>(F);

impl<F: Fn() -> Answer + Sync> Approver for Person<F> {
    fn ask(&self, _: &Prompt) -> Answer {
        self.0()
    }
}
