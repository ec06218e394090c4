//! Turns a request into a call of the product, and its outcome into a response.

use gitward_host::visible_lines;
use gitward_transport_http::pages::http::header::{self, HeaderName, HeaderValue};
use gitward_transport_http::pages::http::{Method, StatusCode};
use gitward_transport_http::pages::{Request, Response};
use maud::Markup;
use xxhash_rust::xxh3::xxh3_64;

use crate::gate::{Gate, SECRET_FIELD};
use crate::ui::{self, Tone};
use crate::words::Words;
use crate::{Fault, Fields, Page, Product, layout};

const SCRIPT: &str = "text/javascript; charset=utf-8";
/// Each file's path, type and content.
const ASSETS: [(&str, &str, &str); 4] = [
    (
        "/console.css",
        "text/css; charset=utf-8",
        include_str!("../assets/console.css"),
    ),
    ("/console.js", SCRIPT, include_str!("../assets/console.js")),
    ("/morph.js", SCRIPT, include_str!("../assets/morph.js")),
    (
        "/icon.svg",
        "image/svg+xml",
        include_str!("../assets/icon.svg"),
    ),
];

const ON_EVERY_RESPONSE: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

pub(crate) struct Routes<P> {
    pub gate: Gate,
    pub product: P,
}

impl<P: Product> Routes<P> {
    pub(crate) fn answer(&self, request: &Request) -> Response {
        let mut response = self.route(request);
        for (name, value) in ON_EVERY_RESPONSE {
            set(&mut response, HeaderName::from_static(name), value);
        }
        response
    }

    fn route(&self, request: &Request) -> Response {
        let path = request.uri().path();
        if let Some((_, kind, content)) = ASSETS.iter().find(|(known, ..)| *known == path) {
            return respond(StatusCode::OK, kind, (*content).into());
        }
        let fields = Fields::of(request.uri().query(), request.body());
        let secret = fields.get(SECRET_FIELD).filter(|_| path == "/");
        if let Some(cookie) = secret.and_then(|secret| self.gate.exchange(secret)) {
            let mut response = self.to_first_page();
            set(&mut response, header::SET_COOKIE, &cookie);
            return response;
        }
        if !self.gate.admits(request.headers()) {
            return html(
                StatusCode::UNAUTHORIZED,
                layout::locked(&self.product.frame()),
            );
        }
        match (request.method(), path.strip_prefix(self.gate.base())) {
            (&Method::GET, Some(name)) => unless_known(request, self.page(name, &fields)),
            (&Method::GET, None) => self.to_first_page(),
            (&Method::POST, Some(name)) => self.act(name, &fields),
            _ => respond(StatusCode::METHOD_NOT_ALLOWED, "text/plain", String::new()),
        }
    }

    fn to_first_page(&self) -> Response {
        let mut response = respond(StatusCode::SEE_OTHER, "text/plain", String::new());
        set(&mut response, header::LOCATION, self.gate.base());
        response
    }

    fn page(&self, name: &str, query: &Fields) -> Response {
        let (page, frame) = (self.product.page(name, query), self.product.frame());
        let status = match page {
            Ok(_) => StatusCode::OK,
            Err(_) => StatusCode::UNPROCESSABLE_ENTITY,
        };
        let failed = |fault| Page::new(Words::of(frame.language).failed, ui::fault(&fault)).still();
        html(
            status,
            layout::document(&frame, name, &page.unwrap_or_else(failed)),
        )
    }

    fn act(&self, name: &str, fields: &Fields) -> Response {
        let (outcome, frame) = (self.product.act(name, fields), self.product.frame());
        match outcome {
            Ok(done) => {
                let tone = match done.warnings.is_empty() {
                    true => Tone::Good,
                    false => Tone::Warning,
                };
                let notice = layout::notice(&frame, tone, &done.notice, &done.warnings.join("\n"));
                let mut response = html(StatusCode::OK, notice);
                if let Some(next) = done.next {
                    set(&mut response, header::LOCATION, &format!("./{next}"));
                }
                response
            }
            Err(Fault { message, hint }) => {
                let notice = layout::notice(&frame, Tone::Bad, &message, &hint);
                html(StatusCode::UNPROCESSABLE_ENTITY, notice)
            }
        }
    }
}

/// Spares an open page the content that it already shows.
fn unless_known(request: &Request, mut response: Response) -> Response {
    let version = format!("\"{:x}\"", xxh3_64(response.body().as_bytes()));
    if (request.headers().get(header::IF_NONE_MATCH)).is_some_and(|known| *known == version) {
        *response.status_mut() = StatusCode::NOT_MODIFIED;
        response.body_mut().clear();
    }
    set(&mut response, header::ETAG, &version);
    response
}

/// Hidden characters are made visible here, once, so that no page can forget to.
fn html(status: StatusCode, markup: Markup) -> Response {
    let text = visible_lines(&markup.into_string()).into_owned();
    respond(status, "text/html; charset=utf-8", text)
}

fn respond(status: StatusCode, kind: &str, body: String) -> Response {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    set(&mut response, header::CONTENT_TYPE, kind);
    response
}

fn set(response: &mut Response, name: HeaderName, value: &str) {
    if let Ok(value) = HeaderValue::from_str(value) {
        response.headers_mut().insert(name, value);
    }
}
