//! Checks of git, the state folder and the long-running command.

use gitward_core_git::git_program::{GitError, GitProgram, OLDEST};
use gitward_store::{Error, StateDir};

use super::{Checkup, is_open_to_others};
use crate::phrase;

impl Checkup {
    /// Checks the git program, and gives its major and minor version if it will do.
    pub fn git(&mut self) -> Option<(u32, u32)> {
        let language = self.service.language;
        let message = match GitProgram::default().version() {
            Ok((major, minor)) => {
                self.ok("git", format!("git {major}.{minor}"));
                return Some((major, minor));
            }
            Err(GitError::Missing) => {
                phrase!(
                    language,
                    "git was not found on PATH",
                    "在 PATH 中找不到 git"
                )
            }
            Err(GitError::TooOld(found)) => {
                phrase!(language, "git {found} is too old", "git {found} 版本过旧")
            }
            Err(error) => phrase!(
                language,
                "git does not run: {error}",
                "git 无法运行：{error}"
            ),
        };
        let (major, minor) = OLDEST;
        let hint = phrase!(
            language,
            "Install git {major}.{minor} or newer, and put it on PATH.",
            "请安装 git {major}.{minor} 或更新的版本，并将其加入 PATH。",
        );
        self.broken("git", message, hint);
        None
    }

    /// Checks that the state folder is private and can be written to, and opens it.
    pub fn state(&mut self) -> Option<StateDir> {
        let language = self.service.language;
        // Opening the folder closes it to others.
        let was_open = StateDir::locate().is_ok_and(|path| is_open_to_others(&path, 0o077));
        let state = StateDir::from_env().and_then(|state| state.check_writable().map(|()| state));
        match &state.as_ref().map(|state| state.path().display()) {
            Ok(path) if was_open => self.warn(
                "state",
                phrase!(
                    language,
                    "{path} was open to other users, and is now yours alone",
                    "{path} 此前允许其他用户访问，现已改为仅你本人可访问",
                ),
                phrase!(
                    language,
                    "If they may have read it, replace your keys and tokens.",
                    "如果其他用户可能已读取其内容，请更换密钥和令牌。",
                ),
            ),
            Ok(path) => self.ok("state", path),
            Err(error) => self.broken(
                "state",
                phrase!(language, "{error}", "状态目录不可用：{error}"),
                phrase!(
                    language,
                    "Make it a folder that you own, on a disk with free space, or set GITWARD_HOME to one.",
                    "请确保它是你拥有的目录且磁盘有剩余空间，或将 GITWARD_HOME 设为这样的目录。",
                ),
            ),
        }
        state.ok()
    }

    /// Records what checking the product's databases gave, and says whether all can be used.
    pub fn databases(&mut self, outcomes: impl IntoIterator<Item = Result<(), Error>>) -> bool {
        let language = self.service.language;
        let errors: Vec<_> = outcomes.into_iter().filter_map(Result::err).collect();
        for error in &errors {
            let message = phrase!(language, "{error}", "数据库不可用：{error}");
            let hint = match error {
                Error::NewerDatabase { .. } => phrase!(
                    language,
                    "Upgrade gitward. The database has not been touched.",
                    "该数据库来自更新的版本，请升级 gitward。数据库未被改动。",
                ),
                _ => phrase!(
                    language,
                    "If it is yours and readable, it is damaged: stop gitward and move it aside, with its -wal and -shm files. An empty one takes its place.",
                    "如果该文件属于你且可读，则它已损坏：请停止 gitward，并将它连同 -wal 和 -shm 文件一起移走，之后会自动新建一个空数据库。",
                ),
            };
            self.broken("database", message, hint);
        }
        if errors.is_empty() {
            self.ok(
                "database",
                phrase!(language, "no damage found", "未发现损坏"),
            );
        }
        errors.is_empty()
    }

    /// Records whether the long-running command runs. A stopped one is only a warning.
    pub fn running(&mut self, is_running: bool) {
        let (program, subcommand) = (self.service.program, self.service.subcommand);
        if is_running {
            let message = phrase!(
                self.service.language,
                "`{program} {subcommand}` is running",
                "`{program} {subcommand}` 正在运行",
            );
            self.ok("running", message);
        } else {
            let (fact, next_step) = self.service.stopped();
            self.warn("running", fact, next_step);
        }
    }
}
