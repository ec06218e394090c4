//! A systemd user unit.

use std::path::{Path, PathBuf};
use std::{fs, io};

use gitward_host::Program;

use super::{Job, Manager, succeeds, user_folder};

pub(super) struct Systemd;

impl Manager for Systemd {
    fn file(&self, name: &str) -> io::Result<PathBuf> {
        let units = user_folder("XDG_CONFIG_HOME", ".config")?.join("systemd/user");
        Ok(units.join(unit(name)))
    }

    fn describe(&self, job: &Job) -> String {
        let (name, command) = (&job.name, command_line(job));
        let variables = job
            .env
            .iter()
            .map(|(name, value)| format!("Environment={}\n", quoted(&format!("{name}={value}"))));
        let variables: String = variables.collect();
        format!(
            "[Unit]\n\
             Description={name}\n\
             StartLimitIntervalSec=120\n\
             StartLimitBurst=5\n\
             \n\
             [Service]\n\
             ExecStart={command}\n\
             {variables}\
             # The console's address holds a secret, which must stay out of the journal.\n\
             StandardOutput=null\n\
             StandardError=journal\n\
             # Only the main process is asked to stop, so that it can let git finish.\n\
             KillMode=mixed\n\
             Restart=on-failure\n\
             RestartSec=5\n\
             \n\
             [Install]\n\
             WantedBy=default.target\n"
        )
    }

    /// The link that `systemctl enable` would make, which needs no session.
    fn enable(&self, file: &Path) -> io::Result<()> {
        let link = link_to(file);
        if fs::read_link(&link).is_ok_and(|target| target == file) {
            return Ok(());
        }
        link.parent().map_or(Ok(()), fs::create_dir_all)?;
        remove_if_there(&link)?;
        #[cfg(unix)]
        std::os::unix::fs::symlink(file, link)?;
        Ok(())
    }

    fn start(&self, name: &str, _: &Path) -> bool {
        systemctl(&["daemon-reload"]) && systemctl(&["enable", "--now", &unit(name)])
    }

    fn restart(&self, name: &str, _: &Path) {
        if systemctl(&["daemon-reload"]) {
            systemctl(&["try-restart", &unit(name)]);
        }
    }

    fn remove(&self, name: &str, file: &Path) -> io::Result<()> {
        systemctl(&["disable", "--now", &unit(name)]);
        remove_if_there(&link_to(file))?;
        remove_if_there(file)?;
        systemctl(&["daemon-reload"]);
        Ok(())
    }
}

fn unit(name: &str) -> String {
    format!("{name}.service")
}

fn link_to(file: &Path) -> PathBuf {
    let wanted = file.with_file_name("default.target.wants");
    wanted.join(file.file_name().unwrap_or_default())
}

fn remove_if_there(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}

fn systemctl(args: &[&str]) -> bool {
    succeeds(Program::new("systemctl").arg("--user").args(args))
}

fn command_line(job: &Job) -> String {
    // systemd refuses these in a program's own path, however they are escaped, and reads `$` there
    // in another way than in an argument.
    let is_refused = |it: char| it.is_control() || r#""'\$*?["#.contains(it);
    let shell = ["/bin/sh", "-c", r#"exec "$0" "$@""#];
    let shell = (shell.into_iter()).filter(|_| job.program.contains(is_refused));
    let words = shell.chain(job.words());
    let words: Vec<_> = words.map(|word| quoted(word).replace('$', "$$")).collect();
    words.join(" ")
}

fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|character| match character {
        '"' | '\\' => format!("\\{character}"),
        '%' => "%%".to_owned(),
        _ if character.is_ascii_control() => format!("\\x{:02x}", u32::from(character)),
        _ => character.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        let mut job = super::super::awkward_job();
        let unit = Systemd.describe(&job);
        assert!(unit.contains(r#"ExecStart="/opt/my tools/app" "-C" "/a&b <100%%> $$HOME\\""#));
        assert!(unit.contains(r#"Environment="PATH=/50%% $x""#));

        (job.program, job.args) = ("/it's\n".into(), Vec::new());
        let through_a_shell = r#""/bin/sh" "-c" "exec \"$$0\" \"$$@\"" "/it's\x0a""#;
        assert_eq!(command_line(&job), through_a_shell);
    }
}
