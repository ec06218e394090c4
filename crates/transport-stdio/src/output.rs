//! Writes whole lines to stdout, from any task.

use std::future;
use std::io;
use std::sync::Arc;

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::io::StdioWriter;
use tokio::io::AsyncWriteExt;
use tokio::sync::{Mutex, Notify};

#[derive(Clone)]
pub(crate) struct Output {
    writer: Arc<Mutex<StdioWriter>>,
    closed: Arc<Notify>,
}

impl Output {
    pub(crate) fn new(writer: StdioWriter) -> Self {
        Self {
            writer: Arc::new(Mutex::new(writer)),
            closed: Arc::default(),
        }
    }

    /// Must run to its end: dropped midway, it would leave half a line.
    pub(crate) async fn send_line(&self, mut line: String) {
        line.push('\n');
        let mut writer = self.writer.lock().await;
        if writer.write_all(line.as_bytes()).await.is_err() || writer.flush().await.is_err() {
            self.closed.notify_one();
        }
    }

    /// Resolves once a write has failed, which means that nobody is reading.
    pub(crate) async fn closed(&self) {
        self.closed.notified().await;
    }
}

impl Transport<RoleServer> for Output {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let output = self.clone();
        // rmcp may drop the returned future, so the write has a task of its own.
        let written = tokio::spawn(async move {
            output.send_line(serde_json::to_string(&message)?).await;
            Ok(())
        });
        async { written.await? }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        future::pending().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
