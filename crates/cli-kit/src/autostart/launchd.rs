//! A launchd agent. launchd drops its stdout, and with it the console's secret.

use std::path::{Path, PathBuf};
use std::{fs, io};

use gitward_host::{Program, expand_home};

use super::{Job, Manager, succeeds};

pub(super) struct Launchd;

impl Manager for Launchd {
    fn file(&self, name: &str) -> io::Result<PathBuf> {
        expand_home(format!("~/Library/LaunchAgents/{name}.plist").as_ref())
    }

    fn describe(&self, job: &Job) -> String {
        let label = string(&job.name);
        let words: String = job.words().map(string).collect();
        let variables = job.env.iter();
        let variables =
            variables.map(|(name, value)| format!("<key>{name}</key>{}", string(value)));
        let variables: String = variables.collect();
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key>{label}
  <key>ProgramArguments</key><array>{words}</array>
  <key>EnvironmentVariables</key><dict>{variables}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict>
</plist>
"#
        )
    }

    fn start(&self, _: &str, file: &Path) -> bool {
        // A job that is loaded but has ended cannot be loaded again.
        launchctl("bootout", file);
        launchctl("bootstrap", file)
    }

    fn restart(&self, _: &str, file: &Path) {
        if launchctl("bootout", file) {
            launchctl("bootstrap", file);
        }
    }

    fn remove(&self, _: &str, file: &Path) -> io::Result<()> {
        launchctl("bootout", file);
        fs::remove_file(file)
    }
}

fn launchctl(verb: &str, file: &Path) -> bool {
    let program = Program::new("launchctl").arg(verb);
    #[cfg(unix)]
    let program = program.arg(format!("gui/{}", nix::unistd::getuid()));
    succeeds(program.arg(file))
}

fn string(text: &str) -> String {
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;");
    let escaped = escaped.replace('>', "&gt;").replace('\r', "&#13;");
    format!("<string>{escaped}</string>")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        let agent = Launchd.describe(&super::super::awkward_job());
        assert!(agent.contains(r"<string>/a&amp;b &lt;100%&gt; $HOME\</string></array>"));
        assert!(agent.contains("<key>PATH</key><string>/50% $x</string>"));
    }
}
