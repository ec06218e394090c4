//! What a handler knows about its call and its client.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use gitward_host::Cancel;
use tokio::sync::watch;

/// One call's surroundings. The default is a call with no client behind it.
#[derive(Default)]
pub struct CallContext {
    pub(crate) cancel: Cancel,
    pub(crate) connection: Connection,
    pub(crate) client_name: Option<String>,
    pub(crate) locale: Option<String>,
    pub(crate) progress: Option<watch::Sender<Progress>>,
}

#[derive(Clone, Default)]
pub(crate) struct Progress {
    pub(crate) done: u64,
    pub(crate) total: Option<u64>,
    pub(crate) message: Option<String>,
}

impl CallContext {
    /// Sets the client's name, for a call that comes through no transport.
    #[must_use]
    pub fn with_client_name(mut self, name: impl Into<String>) -> Self {
        self.client_name = Some(name.into());
        self
    }

    /// Sets the locale, for a call that comes through no transport.
    #[must_use]
    pub fn with_locale(mut self, locale: impl Into<String>) -> Self {
        self.locale = Some(locale.into());
        self
    }

    /// Fires when the client cancels, the deadline passes or the server stops. It never fires once
    /// the handler has answered in time.
    pub fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    /// The name that the client gave itself. Nothing checks it, so it is only good for display.
    pub fn client_name(&self) -> Option<&str> {
        self.client_name.as_deref()
    }

    /// The `locale` in the params of `initialize`, as the client wrote it.
    pub fn locale(&self) -> Option<&str> {
        self.locale.as_deref()
    }

    /// The connection that the call came through.
    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// Reports progress, if the client asked for it. It never blocks: a report that has not been
    /// sent yet is replaced by the next.
    pub fn progress(&self, done: u64, total: Option<u64>, message: &str) {
        if let Some(progress) = &self.progress {
            let message = (!message.is_empty()).then(|| message.to_owned());
            progress.send_replace(Progress {
                done,
                total,
                message,
            });
        }
    }
}

type Hook = Box<dyn FnOnce() + Send>;

/// One client's link to the server: a stdio pipe, an HTTP session, or else a TCP connection.
#[derive(Clone)]
pub struct Connection {
    id: u64,
    /// `None` once closed.
    hooks: Arc<Mutex<Option<Vec<Hook>>>>,
}

impl Default for Connection {
    fn default() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            hooks: Arc::new(Mutex::new(Some(Vec::new()))),
        }
    }
}

impl Connection {
    /// Tells this connection from every other one of this process.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Runs `hook` when the client leaves, or at once if it already has. Keep it quick: it runs on
    /// the thread that moves messages.
    pub fn on_close(&self, hook: impl FnOnce() + Send + 'static) {
        let mut hooks = self.hooks.lock().unwrap_or_else(PoisonError::into_inner);
        match hooks.as_mut() {
            Some(waiting) => waiting.push(Box::new(hook)),
            None => {
                drop(hooks);
                hook();
            }
        }
    }

    /// Runs the hooks, once. Whoever made the connection calls this.
    pub fn close(&self) {
        let hooks = (self.hooks.lock())
            .unwrap_or_else(PoisonError::into_inner)
            .take();
        hooks.into_iter().flatten().for_each(|hook| hook());
    }
}
