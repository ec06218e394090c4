//! The app's socket, which is always in a folder that only its owner can enter.
//!
//! A socket's path holds about a hundred bytes. If the state folder is too deep for that, the
//! socket goes in a temporary folder, and a file in the state folder points there.

use std::io::{self, ErrorKind};
use std::net::Shutdown;
use std::path::{Path, PathBuf};
use std::time::Duration;

use gitward_host::{Access, resolve_folder, write_atomic};
use socket2::{Domain, SockAddr, Socket, Type};
use tempfile::TempDir;

use crate::{Error, Result};

const SOCKET: &str = "app.sock";
const POINTER: &str = "app.address";
const BACKLOG: i32 = 128;
/// A peer that reads nothing for this long is given up on.
const WRITE_PATIENCE: Duration = Duration::from_secs(10);

/// Listens for as long as it lives. Only the holder of the app's lock may make one.
pub(crate) struct Listener {
    socket: Socket,
    folder: PathBuf,
    _elsewhere: Option<TempDir>,
}

impl Listener {
    pub fn bind(folder: &Path) -> io::Result<Self> {
        remove_traces(folder);
        let mut path = folder.join(SOCKET);
        let mut elsewhere = None;
        if SockAddr::unix(&path).is_err() {
            path = elsewhere
                .insert(short_private_folder()?)
                .path()
                .join(SOCKET);
            let address = path.as_os_str().as_encoded_bytes();
            write_atomic(&folder.join(POINTER), address, Access::OwnerOnly)?;
        }
        let socket = Socket::new(Domain::UNIX, Type::STREAM, None)?;
        socket.bind(&SockAddr::unix(&path)?)?;
        #[cfg(unix)]
        std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        socket.listen(BACKLOG)?;
        Ok(Self {
            socket,
            folder: folder.to_owned(),
            _elsewhere: elsewhere,
        })
    }

    pub fn accept(&self) -> io::Result<Socket> {
        let (socket, _) = self.socket.accept()?;
        socket.set_write_timeout(Some(WRITE_PATIENCE))?;
        Ok(socket)
    }

    /// Makes a blocked [`accept`](Self::accept) return, and says whether that worked. Connecting
    /// needs the socket's file, and shutting down wakes only Linux.
    pub fn wake(&self) -> bool {
        connect(&self.folder).is_ok() | self.socket.shutdown(Shutdown::Both).is_ok()
    }
}

/// Removes what an app leaves in `folder`. Whatever stays makes the next `bind` fail, and say why.
pub(crate) fn remove_traces(folder: &Path) {
    for name in [SOCKET, POINTER] {
        let _ = std::fs::remove_file(folder.join(name));
    }
}

/// Connects to the app that owns `folder`, writing no file.
pub(crate) fn connect(folder: &Path) -> Result<Socket> {
    let connected = address(folder).and_then(|address| {
        let socket = Socket::new(Domain::UNIX, Type::STREAM, None)?;
        socket.set_write_timeout(Some(WRITE_PATIENCE))?;
        socket.connect(&address)?;
        Ok(socket)
    });
    connected.map_err(|error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::ConnectionRefused => {
            Error::NotRunning
        }
        _ => Error::Socket(error),
    })
}

fn address(folder: &Path) -> io::Result<SockAddr> {
    let pointer = folder.join(POINTER);
    if !pointer.exists() {
        return SockAddr::unix(resolve_folder(folder)?.join(SOCKET))
            .map_err(|_| ErrorKind::NotFound.into());
    }
    let path = std::fs::read_to_string(&pointer)?;
    // After a crash and a reboot, another user could have taken the temporary folder's name.
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let holder = Path::new(&path).parent().ok_or(ErrorKind::NotFound)?;
        if holder.symlink_metadata()?.uid() != pointer.metadata()?.uid() {
            return Err(ErrorKind::NotFound.into());
        }
    }
    SockAddr::unix(path)
}

fn short_private_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("gitward-");
    // `TMPDIR` may be as deep as the state folder.
    #[cfg(unix)]
    return (builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700)))
        .tempdir_in("/tmp");
    #[cfg(not(unix))]
    builder.tempdir()
}
