//! Gemini CLI has no option for servers, and skips system-level settings that root does not own. So
//! it gets a home of its own: a copy of the user's settings, and links to everything else.

use std::path::Path;
use std::{env, fs, io};

use gitward_client_config::{Client, Entry, Home};
use gitward_host::Program;

use super::write_private;
use crate::Failure;

/// What Gemini reads in the home folder, besides its own folder.
const BESIDE: [&str; 2] = [".agents", ".env"];
const TRUST_VARIABLE: &str = "GEMINI_CLI_TRUSTED_FOLDERS_PATH";

pub(super) fn with_servers<'a>(
    program: Program<'a>,
    servers: &[Entry],
    home: &Path,
) -> Result<Program<'a>, Failure> {
    let usual = Client::Gemini.user_file(&Home::from_env().map_err(Failure::client)?);
    let settings = Client::Gemini.user_file(&Home::at(home));
    let [usual_folder, folder] = [&usual, &settings].map(|it| above(it.path()));
    // One launched Gemini may launch another.
    if usual_folder != folder {
        link_all(usual_folder, folder).map_err(|error| {
            let failure = Failure::io("link to Gemini's files")(error);
            failure.hint("Use `connect gemini` instead. On Windows, links need Developer Mode.")
        })?;
    }
    write_private(
        settings.path(),
        &usual.text_with(servers).map_err(Failure::client)?,
    )?;
    // Gemini replaces this file when it saves, which would cut a link.
    let trust = env::var_os(TRUST_VARIABLE);
    let trust = trust.unwrap_or_else(|| usual_folder.join("trustedFolders.json").into());
    Ok(program
        .env("GEMINI_CLI_HOME", home)
        .env(TRUST_VARIABLE, trust))
}

fn above(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn link_all(usual_folder: &Path, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    if usual_folder.exists() {
        for entry in fs::read_dir(usual_folder)? {
            let name = entry?.file_name();
            if name != "settings.json" {
                link(&usual_folder.join(&name), &folder.join(&name))?;
            }
        }
    }
    (BESIDE.iter()).try_for_each(|it| link(&above(usual_folder).join(it), &above(folder).join(it)))
}

/// The user's own file wins over one that an earlier run saved here. A folder that an earlier run
/// made stays, since it may hold sessions.
fn link(original: &Path, place: &Path) -> io::Result<()> {
    if !original.exists() || fs::read_link(place).is_ok_and(|target| target == original) {
        return Ok(());
    }
    match place.symlink_metadata() {
        Ok(found) if found.is_dir() => return Ok(()),
        Ok(_) => fs::remove_file(place)?,
        Err(_) => {}
    }
    #[cfg(unix)]
    return std::os::unix::fs::symlink(original, place);
    #[cfg(windows)]
    match original.is_dir() {
        true => std::os::windows::fs::symlink_dir(original, place),
        false => std::os::windows::fs::symlink_file(original, place),
    }
}
