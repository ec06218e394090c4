//! Answers one HTTP request.

use std::sync::Arc;

use gitward_mcp_protocol::Server;
use gitward_mcp_protocol::serve::{self, Incoming, Message, Request, Session};
use http_body_util::{BodyExt, Full};
use hyper::body::Bytes;
use hyper::header::{self, HeaderName, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Method, StatusCode};
use rmcp::model::{ClientRequest, ErrorCode, GetMeta};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::json;

use crate::bodies::Bodies;
use crate::connections::Site;
use crate::guard::Guard;
use crate::places::Place;
use crate::reply::{self, Reply};
use crate::sessions::Sessions;

const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");

pub(crate) struct Endpoint {
    server: Arc<Server>,
    guard: Guard,
    sessions: Sessions,
    bodies: Bodies,
}

impl Site for Endpoint {
    /// Stands in for a session when the client has none.
    type Connection = Session;

    fn connect(&self) -> Session {
        Session::new(&self.server)
    }

    fn disconnect(&self, own_session: Session) {
        own_session.close();
    }

    async fn stop(&self) {
        self.sessions.end_all();
        self.server.stop().await;
    }

    async fn answer(
        &self,
        request: hyper::Request<hyper::body::Incoming>,
        own_session: &Session,
        place: &Place,
    ) -> Reply {
        let (head, body) = request.into_parts();
        if let Some(refusal) = self.guard.refusal(&head) {
            return refusal;
        }
        place.keep();
        let id = head.headers.get(SESSION_ID);
        let Some(session) = id.map_or(Some(own_session.clone()), |id| self.sessions.get(id)) else {
            let message = "This session has ended. Send `initialize` again, without its id.";
            return reply::refusal(StatusCode::NOT_FOUND, message);
        };
        match (&head.method, id) {
            (&Method::POST, _) => match self.bodies.read(body, &session).await {
                Ok(body) => self.post(head, &body.bytes, &session).await,
                Err(refusal) => *refusal,
            },
            (&Method::DELETE, Some(id)) => {
                self.sessions.end(id);
                reply::empty(StatusCode::OK)
            }
            _ => {
                let message = "Send messages with POST. This server opens no stream of its own.";
                let mut refusal = reply::refusal(StatusCode::METHOD_NOT_ALLOWED, message);
                let allowed = HeaderValue::from_static("POST, DELETE");
                refusal.headers_mut().insert(header::ALLOW, allowed);
                refusal
            }
        }
    }
}

impl Endpoint {
    pub(crate) fn new(server: Server, guard: Guard) -> Self {
        Self {
            server: Arc::new(server),
            guard,
            sessions: Sessions::default(),
            bodies: Bodies::default(),
        }
    }

    async fn post(&self, head: Parts, body: &[u8], session: &Session) -> Reply {
        match session.receive(body) {
            Incoming::One(Message::Request(request)) => {
                let opens = matches!(request.message.request, ClientRequest::InitializeRequest(_));
                let mut reply = dispatch(head, *request).await;
                if opens
                    && reply.status().is_success()
                    && let Some(id) = self.sessions.add(session.hand_over())
                {
                    reply.headers_mut().insert(SESSION_ID, id);
                }
                reply
            }
            Incoming::One(Message::Refused(error)) => {
                let status = match serde_json::from_value(error["error"]["code"].clone()) {
                    Ok(ErrorCode::PARSE_ERROR | ErrorCode::INVALID_REQUEST) => {
                        StatusCode::BAD_REQUEST
                    }
                    Ok(ErrorCode::METHOD_NOT_FOUND) => StatusCode::NOT_FOUND,
                    _ => StatusCode::OK,
                };
                reply::json(status, error.to_string())
            }
            Incoming::One(Message::Noted) => reply::empty(StatusCode::ACCEPTED),
            Incoming::Batch(messages) => {
                let answers = messages.into_iter().map(|one| in_batch(head.clone(), one));
                match serve::answer_batch(answers.collect()).await {
                    Some(answers) => reply::json(StatusCode::OK, answers),
                    None => reply::empty(StatusCode::ACCEPTED),
                }
            }
        }
    }
}

/// Has rmcp check the revision's headers and answer, as JSON unless progress comes first.
async fn dispatch(mut head: Parts, Request { message, handler }: Request) -> Reply {
    // rmcp insists that a client accept event streams, though only progress needs one.
    if message.request.get_meta().get_progress_token().is_none() {
        let either = HeaderValue::from_static("application/json, text/event-stream");
        head.headers.insert(header::ACCEPT, either);
    }
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        // The body was bounded when it was read.
        .with_max_request_body_bytes(usize::MAX);
    let service = StreamableHttpService::new(
        move || Ok(handler.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    let body = Full::<Bytes>::from(json!(message).to_string());
    service.handle(hyper::Request::from_parts(head, body)).await
}

/// A batch is answered with one JSON array, so its calls send no progress.
async fn in_batch(head: Parts, message: Message) -> Option<String> {
    let mut request = match message {
        Message::Request(request) => *request,
        Message::Refused(error) => return Some(error.to_string()),
        Message::Noted => return None,
    };
    let meta = request.message.request.get_meta_mut();
    meta.shift_remove("progressToken");
    let id = request.message.id.clone();
    let Ok(body) = dispatch(head, request).await.into_body().collect().await;
    let text = String::from_utf8_lossy(&body.to_bytes()).into_owned();
    if text.starts_with('{') {
        return Some(text);
    }
    // rmcp refuses bad headers in plain text.
    let error = json!({"code": ErrorCode::INVALID_REQUEST, "message": text});
    Some(json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string())
}
