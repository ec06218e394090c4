//! A running console, and the record by which other processes find it.

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::time::Duration;
use std::{fs, thread};

use gitward_host::{Access, Cancel, FileLock, write_atomic};
use gitward_store::{Secret, StateDir};
use gitward_transport_http::{Shutdown, pages};

use crate::gate::{Gate, entry_url};
use crate::routes::Routes;
use crate::{Error, Product};

/// A process that looks for the console holds its lock for a moment.
const LOOKERS: Duration = Duration::from_millis(200);

/// Serves a product's pages on a free port of 127.0.0.1, on its own thread, until it is dropped.
pub struct Console {
    url: String,
    shutdown: Shutdown,
    /// Missing if another process of the same name came first.
    _findable: Option<FileLock>,
}

impl Console {
    /// Starts serving. `name` is a file name by which [`find`](Self::find) knows this console.
    pub fn start(product: impl Product, state: &StateDir, name: &str) -> Result<Self, Error> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let port = listener.local_addr()?.port();
        let record = Record::of(state, name)?;
        let findable = FileLock::acquire_within(&record.lock, LOOKERS, &Cancel::default())?;
        if findable.is_some() {
            record.ticket.regenerate()?;
            write_atomic(&record.port, port.to_string().as_bytes(), Access::OwnerOnly)?;
        }
        let gate = Gate::new(record.ticket)?;
        let url = entry_url(port, gate.secret());
        let routes = Routes { gate, product };
        let shutdown = Shutdown::default();
        let requested = shutdown.clone();
        thread::Builder::new()
            .name("console".into())
            .spawn(move || pages::serve(listener, move |it| routes.answer(&it), &requested))?;
        Ok(Self {
            url,
            shutdown,
            _findable: findable,
        })
    }

    /// The address that lets a browser in. It holds a secret that lasts as long as this console.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// An address of the running console called `name`, if there is one. It lets a browser in only
    /// once, because other users can read the arguments that a browser is started with.
    pub fn find(state: &StateDir, name: &str) -> Result<Option<String>, Error> {
        let record = Record::of(state, name)?;
        if FileLock::try_acquire(&record.lock)?.is_some() {
            return Ok(None);
        }
        let port = fs::read_to_string(&record.port)?;
        Ok(Some(entry_url(port, &record.ticket.reveal()?)))
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.shutdown.request();
    }
}

struct Record {
    lock: PathBuf,
    port: PathBuf,
    ticket: Secret,
}

impl Record {
    fn of(state: &StateDir, name: &str) -> Result<Self, Error> {
        Ok(Self {
            lock: state.file(format!("console/{name}/running.lock"))?,
            port: state.file(format!("console/{name}/port"))?,
            ticket: state.secret(format!("console/{name}/ticket"), "", 32)?,
        })
    }
}
