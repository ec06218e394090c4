//! As much of HTTP/1.1 as git and git-lfs use.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Read, Write};

/// A request to a [`GitHttp`](super::GitHttp).
#[derive(Clone, Debug)]
pub struct Request {
    /// Such as `GET`.
    pub method: String,
    /// From the first slash up to any `?`.
    pub path: String,
    /// What follows the `?`.
    pub query: String,
    /// The whole body, with any chunks joined.
    pub body: Vec<u8>,
    headers: BTreeMap<String, String>,
}

/// An answer from a [`GitHttp`](super::GitHttp).
#[derive(Clone, Debug)]
pub struct Response {
    status: u16,
    headers: BTreeMap<String, String>,
    body: Vec<u8>,
}

impl Request {
    /// A header's value, whatever the case of its name.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(&name.to_lowercase()).map(String::as_str)
    }

    /// `None` once the client has gone.
    pub(super) fn read(from: &mut impl BufRead, mut to: impl Write) -> Option<Self> {
        let first = line(from)?;
        let mut words = first.split(' ');
        let (method, target) = (words.next()?, words.next()?);
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let mut request = Self {
            method: method.into(),
            path: path.into(),
            query: query.into(),
            body: Vec::new(),
            headers: headers(from),
        };
        if request.header("expect").is_some() {
            to.write_all(b"HTTP/1.1 100 Continue\r\n\r\n").ok()?;
        }
        if request.header("transfer-encoding").is_some() {
            request.body = chunks(from)?;
        } else if let Some(length) = request.header("content-length") {
            request.body = exactly(from, length.parse().ok()?)?;
        }
        Some(request)
    }
}

impl Response {
    /// An answer with this status and body.
    pub fn new(status: u16, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self {
            status,
            headers: [("content-type".into(), content_type.into())].into(),
            body: body.into(),
        }
    }

    /// Adds a header.
    #[must_use]
    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.insert(name.to_lowercase(), value.into());
        self
    }

    pub(super) fn from_cgi(mut printed: &[u8]) -> Self {
        let mut headers = headers(&mut printed);
        let status = headers.remove("status");
        headers.remove("content-length");
        Self {
            status: status.map_or(200, |status| status[..3].parse().unwrap()),
            headers,
            body: printed.into(),
        }
    }

    pub(super) fn write(&self, to: impl Write) -> io::Result<()> {
        let mut to = io::BufWriter::new(to);
        write!(to, "HTTP/1.1 {} Answer\r\n", self.status)?;
        for (name, value) in &self.headers {
            write!(to, "{name}: {value}\r\n")?;
        }
        write!(to, "content-length: {}\r\n\r\n", self.body.len())?;
        to.write_all(&self.body)?;
        to.flush()
    }
}

fn line(from: &mut impl BufRead) -> Option<String> {
    from.lines().next()?.ok()
}

fn headers(from: &mut impl BufRead) -> BTreeMap<String, String> {
    let next = || {
        let line = line(from)?;
        let (name, value) = line.split_once(':')?;
        Some((name.to_lowercase(), value.trim().to_owned()))
    };
    std::iter::from_fn(next).collect()
}

fn exactly(from: &mut impl Read, length: usize) -> Option<Vec<u8>> {
    let mut bytes = vec![0; length];
    from.read_exact(&mut bytes).ok().map(|()| bytes)
}

fn chunks(from: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    loop {
        let length = usize::from_str_radix(&line(from)?, 16).ok()?;
        body.extend(exactly(from, length)?);
        line(from)?;
        if length == 0 {
            return Some(body);
        }
    }
}
