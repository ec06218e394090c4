//! Typing the commands of any of the three products.

use std::process::Command;

use gitward_testkit::{McpClient, Opening, Terminal, TestRepo, binary};

/// Somebody at a shell in the project's folder.
pub struct Person<'a>(pub &'a TestRepo);

impl Person<'_> {
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let mut command = self.0.sandbox().command(binary(words.next().unwrap()));
        command.args(words).current_dir(self.0.path());
        command
    }

    /// Runs a command that may be refused, but must not crash.
    #[track_caller]
    pub fn tries(&self, line: &str) {
        let output = self.command(line).output().unwrap();
        assert!(
            matches!(output.status.code(), Some(0..=2)),
            "{line}: {output:?}"
        );
    }

    pub fn connects(&self, line: &str) -> McpClient {
        McpClient::stdio(self.command(line), Opening::Handshake)
    }

    /// Returns what was printed.
    #[track_caller]
    pub fn runs(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    #[track_caller]
    pub fn starts(&self, line: &str, sign_of_life: &str) -> Terminal {
        let terminal = Terminal::start(self.command(line));
        terminal.expect(sign_of_life);
        terminal
    }

    /// Returns what was shown before the question.
    #[track_caller]
    pub fn agrees_to(&self, line: &str) -> String {
        let mut terminal = Terminal::start(self.command(line));
        let shown = terminal.expect("[y/N]");
        terminal.press("y\n");
        assert!(terminal.wait().success(), "{}", terminal.screen());
        shown
    }
}
