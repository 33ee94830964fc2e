//! The MCP server.

mod call;
mod elicitation;
mod handler;
mod transport;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use self::handler::Handler;
use self::transport::Stdio;
use crate::engine::Engine;

/// How long replies may still take once the client has closed its end. Clients wait two seconds, then kill.
const LAST_REPLIES: Duration = Duration::from_millis(500);

/// Serves until the client closes standard input. `workspace` is opened once the client shows that it means to stay.
pub fn serve(engine: Arc<Engine>, workspace: Option<PathBuf>) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().thread_stack_size(8 << 20).build()?;
    let served = runtime.block_on(async {
        let (transport, closed) = Stdio::start();
        let service = match Handler::new(engine.clone(), workspace).serve(transport).await {
            Ok(service) => service,
            // A client that only probes leaves before its first real request.
            Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
            Err(error) => return Err(io::Error::other(error)),
        };
        let _ = closed.await;
        let _ = tokio::time::timeout(LAST_REPLIES, service.waiting()).await;
        Ok(())
    });
    // This drops the calls under way, which cancels them.
    runtime.shutdown_background();
    engine.shut_down();
    served
}
