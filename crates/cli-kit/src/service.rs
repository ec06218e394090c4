//! A product's long-running command.

use gitward_host::shell_word;

use crate::Language;

/// A product's long-running command, as `doctor`, `open` and `autostart` speak of it.
#[derive(Clone, Debug)]
pub struct Service {
    /// The binary's name.
    pub program: &'static str,
    /// The folder that it serves, if there is one service for each folder. It is given with `-C`.
    pub folder: Option<String>,
    /// The subcommand that runs it.
    pub subcommand: &'static str,
    /// The language of the person who asks about it.
    pub language: Language,
}

impl Service {
    /// A command of this product, to be pasted into a shell.
    ///
    /// ```
    /// let service = gitward_cli_kit::Service {
    ///     program: "workspace-mcp",
    ///     folder: Some("/my project".into()),
    ///     subcommand: "serve",
    ///     language: Default::default(),
    /// };
    /// assert_eq!(service.command("autostart on"), "workspace-mcp -C '/my project' autostart on");
    /// ```
    pub fn command(&self, rest: &str) -> String {
        match &self.folder {
            Some(folder) => format!("{} -C {} {rest}", self.program, shell_word(folder)),
            None => format!("{} {rest}", self.program),
        }
    }

    /// The arguments that run it.
    pub(crate) fn args(&self) -> impl Iterator<Item = String> {
        let folder = self.folder.iter().flat_map(|folder| ["-C", folder]);
        folder.chain([self.subcommand]).map(str::to_owned)
    }

    /// That it is not running, and how to start it.
    pub(crate) fn stopped(&self) -> (String, String) {
        let Self {
            program,
            subcommand,
            ..
        } = self;
        let (start, autostart) = (self.command(subcommand), self.command("autostart on"));
        let fact = crate::phrase!(
            self.language,
            "`{program} {subcommand}` is not running",
            "`{program} {subcommand}` 未在运行",
        );
        let next_step = crate::phrase!(
            self.language,
            "Run `{start}`, or `{autostart}` to have it start at login.",
            "请运行 `{start}`；如需登录时自动启动，请运行 `{autostart}`。",
        );
        (fact, next_step)
    }
}
