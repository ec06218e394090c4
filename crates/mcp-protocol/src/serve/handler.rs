//! The bridge from rmcp's asynchronous dispatch to blocking handlers.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomRequest,
    CustomResult, ErrorCode, ErrorData, Implementation, InitializeRequestParams, InitializeResult,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler};
use serde_json::Value;
use tokio::sync::watch;

use super::message::rpc_error;
use super::session::Ticket;
use super::{Server, progress};
use crate::fault::{self, Fault};
use crate::{CallContext, CallError};

/// Answers one request. Its line goes to stderr when the last clone is dropped.
#[derive(Clone)]
pub struct Handler(pub(super) Arc<Ticket>);

impl Handler {
    /// Whether the client has cancelled this request, and so wants no answer.
    pub fn is_withdrawn(&self) -> bool {
        self.0.withdrawn.is_cancelled()
    }

    fn server(&self) -> &Arc<Server> {
        self.0.session.server()
    }

    /// Runs the tool until it ends, is cancelled or is out of time.
    async fn supervise(
        &self,
        request: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<String, CallError> {
        let server = self.server();
        let mut call = self.0.session.call_context();
        if let Some(client) = context.meta.client_info() {
            call.client_name = Some(client.name);
        }
        let reports = context.meta.get_progress_token().map(|token| {
            let (sender, receiver) = watch::channel(Default::default());
            call.progress = Some(sender);
            (receiver, token)
        });
        let forward_progress = async {
            if let Some((reports, token)) = reports {
                progress::forward(reports, token, &context.peer).await;
            }
        };

        let (name, cancel) = (request.name.clone(), call.cancel.clone());
        let work = async { tokio::join!(self.run(request, call), forward_progress).0 };
        let fault = tokio::select! {
            biased;
            () = self.0.withdrawn.cancelled() => Fault::new(&fault::CANCELLED),
            () = context.ct.cancelled() => Fault::new(&fault::CANCELLED),
            () = server.stopping.cancelled() => Fault::new(&fault::CANCELLED),
            outcome = work => return outcome,
            () = tokio::time::sleep(server.deadline) => Fault::new(&fault::TIMED_OUT)
                .with("name", name)
                .with("seconds", server.deadline.as_secs_f64()),
        };
        cancel.cancel();
        Err(CallError::Failed(self.0.session.render(&fault)))
    }

    /// Waits for a free place, then runs the tool on a thread, which holds the place until it ends.
    async fn run(
        &self,
        request: CallToolRequestParams,
        call: CallContext,
    ) -> Result<String, CallError> {
        let server = Arc::clone(self.server());
        let places = match server.tools.find(&request.name) {
            Some(tool) if tool.declared.waits => &server.waiting,
            _ => &server.working,
        };
        let place = Arc::clone(places).acquire_owned().await;
        let thread = tokio::task::spawn_blocking(move || {
            let _place = place;
            let arguments = request.arguments.map_or(Value::Null, Value::Object);
            server.tools.call(&request.name, arguments, &call)
        });
        thread.await.unwrap_or_else(|error| {
            let fault = Fault::new(&fault::INTERNAL).with("reason", error);
            Err(CallError::Panicked(self.0.session.render(&fault)))
        })
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let server = self.server();
        let mut info = ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(&server.name, &server.version));
        info.instructions = server.instructions.clone();
        info
    }

    async fn initialize(
        &self,
        mut request: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        // rmcp shapes later results by this version, so store the agreed one, not the one asked for.
        let result = self.negotiate_initialize(&request)?;
        request.protocol_version = result.protocol_version.clone();
        context.peer.set_peer_info(request);
        Ok(result)
    }

    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _context: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        let fault = Fault::new(&fault::UNKNOWN_METHOD).with("name", request.method);
        Err(rpc_error(
            ErrorCode::METHOD_NOT_FOUND,
            &self.0.session.render(&fault),
        ))
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.server().tools.list(self.0.session.locale().as_deref());
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        match self.supervise(request, &context).await {
            Ok(text) => Ok(CallToolResult::success(vec![ContentBlock::text(text)]).into()),
            Err(CallError::Failed(error)) => {
                Ok(CallToolResult::error(vec![ContentBlock::text(error.to_json())]).into())
            }
            Err(CallError::UnknownTool(error)) => Err(rpc_error(ErrorCode::INVALID_PARAMS, &error)),
            Err(CallError::Panicked(error)) => Err(rpc_error(ErrorCode::INTERNAL_ERROR, &error)),
        }
    }
}
