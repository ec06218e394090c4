//! Smart HTTP.

use std::io::{BufReader, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, RwLock};
use std::thread;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Port, Request, Response};
use crate::Sandbox;

type Route = Arc<dyn Fn(&Request) -> Option<Response> + Send + Sync>;

/// `git http-backend`, serving every repository in a sandbox for fetch and push until it is dropped.
///
/// ```
/// use gitward_testkit::{GitHttp, TestRepo};
///
/// let repo = TestRepo::base();
/// let server = GitHttp::start(repo.sandbox());
/// server.require_login("u", "SECRET");
/// assert!(repo.git(&["ls-remote", &server.url("repo")]).contains("refs/heads/main"));
/// assert!(server.requests() > 0);
/// ```
pub struct GitHttp {
    port: Port,
    state: Arc<State>,
}

struct State {
    sandbox: Sandbox,
    requests: AtomicUsize,
    settings: RwLock<Settings>,
}

#[derive(Clone, Default)]
struct Settings {
    login: Option<String>,
    delay: Duration,
    routes: Vec<Route>,
}

impl GitHttp {
    /// Starts it on a free loopback port.
    pub fn start(sandbox: &Sandbox) -> Self {
        let state = Arc::new(State {
            sandbox: sandbox.clone(),
            requests: AtomicUsize::new(0),
            settings: RwLock::default(),
        });
        let shared = state.clone();
        let port = Port::open(move |stream| shared.serve(&stream));
        Self { port, state }
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.port.address
    }

    /// The URL of the repository at `path` in the sandbox, with the login if one is required.
    pub fn url(&self, path: &str) -> String {
        let login = self.state.settings().login;
        let login = login.map(|login| login + "@").unwrap_or_default();
        format!("http://{login}{}/{path}", self.address())
    }

    /// How many requests have arrived.
    pub fn requests(&self) -> usize {
        self.state.requests.load(Ordering::SeqCst)
    }

    /// Answers 401 to every request without this login, before any route sees it.
    pub fn require_login(&self, user: &str, password: &str) {
        self.state.settings.write().unwrap().login = Some(format!("{user}:{password}"));
    }

    /// Waits this long before each answer.
    pub fn delay(&self, delay: Duration) {
        self.state.settings.write().unwrap().delay = delay;
    }

    /// Lets `route` answer requests, ahead of earlier routes and of git. `None` passes one on.
    pub fn route(&self, route: impl Fn(&Request) -> Option<Response> + Send + Sync + 'static) {
        let mut settings = self.state.settings.write().unwrap();
        settings.routes.push(Arc::new(route));
    }

    /// Answers the next `count` requests with `status`.
    pub fn fail_next(&self, count: usize, status: u16) {
        self.fail_next_to("", count, status);
    }

    /// Answers the next `count` requests whose path ends in `suffix` with `status`.
    pub fn fail_next_to(&self, suffix: &'static str, count: usize, status: u16) {
        let seen = AtomicUsize::new(0);
        self.route(move |request| {
            (request.path.ends_with(suffix) && seen.fetch_add(1, Ordering::SeqCst) < count)
                .then(|| Response::new(status, "text/plain", "injected failure"))
        });
    }
}

impl State {
    fn settings(&self) -> Settings {
        self.settings.read().unwrap().clone()
    }

    fn serve(&self, stream: &TcpStream) {
        let mut reader = BufReader::new(stream);
        while let Some(request) = Request::read(&mut reader, stream) {
            self.requests.fetch_add(1, Ordering::SeqCst);
            if self.answer(&request).write(stream).is_err() {
                return;
            }
        }
    }

    fn answer(&self, request: &Request) -> Response {
        let settings = self.settings();
        thread::sleep(settings.delay);
        let expected = (settings.login).map(|it| format!("Basic {}", BASE64_STANDARD.encode(it)));
        if expected.is_some() && request.header("authorization") != expected.as_deref() {
            return Response::new(401, "text/plain", "wrong login")
                .with_header("www-authenticate", "Basic realm=\"git\"");
        }
        let mut routes = settings.routes.iter().rev();
        (routes.find_map(|route| route(request))).unwrap_or_else(|| self.ask_git(request))
    }

    fn ask_git(&self, request: &Request) -> Response {
        let headers = [
            ("CONTENT_TYPE", "content-type"),
            ("HTTP_CONTENT_ENCODING", "content-encoding"),
            ("HTTP_GIT_PROTOCOL", "git-protocol"),
        ];
        let present = |(variable, name)| Some((variable, request.header(name)?));
        let mut backend = (self.sandbox.command("git").arg("http-backend"))
            .envs(headers.into_iter().filter_map(present))
            .env("GIT_PROJECT_ROOT", self.sandbox.root())
            .env("GIT_HTTP_EXPORT_ALL", "1")
            .env("REMOTE_USER", "test")
            .env("REQUEST_METHOD", &request.method)
            .env("PATH_INFO", &request.path)
            .env("QUERY_STRING", &request.query)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut input = backend.stdin.take().unwrap();
        thread::scope(|scope| {
            scope.spawn(move || input.write_all(&request.body));
            Response::from_cgi(&backend.wait_with_output().unwrap().stdout)
        })
    }
}
