//! Puts rmcp on top of a recorded [`Line`].
//!
//! rmcp opens the connection, agrees on a revision and builds each request. It would also reject the faults
//! that are graded, so answers are recorded as they came and rmcp is handed a sound stand-in.

use std::sync::Arc;

use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ErrorCode, ProtocolVersion, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::{Value, json};
use tokio::sync::{Mutex, mpsc};

use super::line::Line;
use crate::formats::mcp::{DISCOVER, INITIALIZE};
use crate::trace::McpCall;

pub(super) struct Bridge {
    line: Arc<Mutex<Line>>,
    answers: mpsc::UnboundedSender<ServerJsonRpcMessage>,
    inbox: mpsc::UnboundedReceiver<ServerJsonRpcMessage>,
}

impl Bridge {
    pub fn new(line: Arc<Mutex<Line>>) -> Self {
        let (answers, inbox) = mpsc::unbounded_channel();
        Self { line, answers, inbox }
    }
}

impl Transport<RoleClient> for Bridge {
    type Error = serde_json::Error;

    fn send(
        &mut self,
        item: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send + 'static {
        let (line, answers) = (self.line.clone(), self.answers.clone());
        async move {
            let message = serde_json::to_value(item)?;
            let mut line = line.lock().await;
            let Some(id) = message.get("id") else {
                line.notify(&message).await;
                return Ok(());
            };
            let (member, content) = stand_in(line.request(&message).await);
            answers.send(serde_json::from_value(json!({"jsonrpc": "2.0", "id": id, member: content}))?).ok();
            Ok(())
        }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        self.inbox.recv().await
    }

    async fn close(&mut self) -> Result<(), Self::Error> {
        Ok(())
    }
}

/// As much of an answer as rmcp needs to go on.
fn stand_in(call: Option<&McpCall>) -> (&'static str, Value) {
    let failed = ("error", json!({"code": ErrorCode::INTERNAL_ERROR, "message": "no usable answer"}));
    let Some(call) = call else { return failed };
    let result = match (call.method.as_str(), call.revisions().as_slice()) {
        (DISCOVER | INITIALIZE, []) => return failed,
        (DISCOVER, revisions) => json!({
            "resultType": "complete", "supportedVersions": revisions, "capabilities": {},
            "ttlMs": 0, "cacheScope": "private",
        }),
        (INITIALIZE, [revision, ..]) => {
            let known = ProtocolVersion::KNOWN_VERSIONS.iter().find(|known| known.as_str() == *revision);
            json!({
                "protocolVersion": known.unwrap_or(&ProtocolVersion::LATEST_WITH_INITIALIZE),
                "capabilities": {}, "serverInfo": {"name": "", "version": ""},
            })
        }
        _ => json!({}),
    };
    ("result", result)
}
