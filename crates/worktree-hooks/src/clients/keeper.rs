//! Bringing the clients' files in line with what a person has connected.
//!
//! Each folder is given an entry once for each `connect`. After that an entry is only ever updated,
//! so one that the person removes stays removed.

use std::path::Path;

use gitward_client_config::{self as config, Client, Clients, ConfigFile, Entry, Git, Home, Scope};
use gitward_core_git::GitFacts;
use gitward_host::{FileLock, resolve_path};

use super::record::{LINKS_FILE, Link, Links, Mark};
use super::site::Site;
use super::{Connected, ENTRY_NAME, EntryState, Route};
use crate::{Error, Result, Workspace, json_file};

pub(super) struct Keeper<'a> {
    workspace: &'a Workspace,
    clients: Clients,
    git: GitFacts,
    root: Site,
    /// The record as it was when this began.
    earlier: Links,
    done: Connected,
    /// One for all workspaces, since they choose names in the same user-level files.
    _turn: FileLock,
}

impl<'a> Keeper<'a> {
    pub fn begin(workspace: &'a Workspace) -> Result<Self> {
        let lock = workspace.state.file("workspace-clients.lock")?;
        let turn = FileLock::acquire(&lock).map_err(Error::writing(&lock))?;
        let home = Home::from_env()?;
        let git = GitFacts(workspace.engine.clone());
        let links_file = workspace.state_name(LINKS_FILE);
        Ok(Self {
            workspace,
            clients: Clients::new(home, git.clone()),
            git,
            root: workspace.root_site(),
            earlier: json_file::load(&workspace.state.file(links_file)?),
            done: Connected::default(),
            _turn: turn,
        })
    }

    pub fn connect(mut self, client: Client, route: Route) -> Result<Connected> {
        let mut link = Link {
            id: gitward_store::random_hex(8)?,
            route,
            user_file: client.user_file(self.clients.home()).path().to_owned(),
            user_name: None,
        };

        // Nothing is remembered unless the first file can be written.
        match client.usual_scope() {
            Scope::User => self.add_for_user(client, &mut link)?,
            Scope::Project => self.settle(&self.workspace.root_site(), client, &mut link)?,
        }
        self.remember(client, Some(&link))?;
        let worktrees = self.workspace.worktree_sites(None)?;
        self.settle_each(&worktrees, client, &mut link)?;

        let in_use = |old: &Link| old.user_file == link.user_file && link.user_name.is_some();
        if let Some(old) = self.earlier.remove(&client).filter(|old| !in_use(old))
            && let Some(name) = &old.user_name
        {
            let removed = self.clients.remove(&old.user_file(client), name);
            self.note_failure(client, removed.map(drop).map_err(Error::from));
        }
        Ok(self.done)
    }

    pub fn disconnect(mut self, client: Client) -> Result<Connected> {
        let link = self.earlier.get(&client).cloned();
        let user_file = match &link {
            Some(link) => link.user_file(client),
            None => client.user_file(self.clients.home()),
        };
        match link.and_then(|link| link.user_name) {
            Some(name) => self.remove(&user_file, &name)?,
            None if client.usual_scope() == Scope::User => {
                self.remove(&user_file, &self.workspace.user_level_name(&user_file)?)?;
            }
            None => {}
        }
        if client.usual_scope() == Scope::Project {
            self.clear(&self.workspace.root_site(), client)?;
            for site in self.workspace.worktree_sites(None)? {
                let cleared = self.clear(&site, client);
                self.note_failure(client, cleared);
            }
        }
        self.remember(client, None)?;
        Ok(self.done)
    }

    /// Catches up with the port, the token and the record, in the root and `only` or all worktrees.
    pub fn update(mut self, only: Option<&Path>) -> Result<Connected> {
        let mut sites = vec![self.workspace.root_site()];
        sites.extend(self.workspace.worktree_sites(only)?);
        for client in Client::ALL {
            let Some(mut link) = self.earlier.get(&client).cloned() else {
                for site in sites.iter().filter(|site| site.mark(client).is_some()) {
                    let cleared = self.clear(site, client);
                    self.note_failure(client, cleared);
                }
                continue;
            };
            if let Some(name) = &link.user_name {
                let refreshed = self.refresh(&link.user_file(client), name, &link.route);
                self.note_failure(client, refreshed);
            }
            self.settle_each(&sites, client, &mut link)?;
        }
        Ok(self.done)
    }

    fn settle_each(&mut self, sites: &[Site], client: Client, link: &mut Link) -> Result<()> {
        if client.usual_scope() == Scope::User {
            return Ok(());
        }
        let had_user_entry = link.user_name.is_some();
        for site in sites {
            let settled = self.settle(site, client, link);
            self.note_failure(client, settled);
        }
        match had_user_entry == link.user_name.is_some() {
            true => Ok(()),
            false => self.remember(client, Some(link)),
        }
    }

    /// Gives `site` its entry or updates it, and turns to the user-level file if git is in the way.
    fn settle(&mut self, site: &Site, client: Client, link: &mut Link) -> Result<()> {
        let mark = site.mark(client).filter(|mark| mark.link == link.id);
        if mark.as_ref().is_some_and(|mark| mark.diverted) {
            return Ok(());
        }
        let is_due = mark.is_none() && (site.is_root || self.is_still_wanted(client, link)?);
        let file = client.project_file(&site.folder);
        let obstacle = match site.obstacle(client, &self.root, &self.git) {
            None if is_due => git_objection(self.add_for_project(&file, &link.route))?,
            None => git_objection(self.refresh(&file, ENTRY_NAME, &link.route))?,
            obstacle => obstacle,
        };
        if let Some(obstacle) = &obstacle
            && link.user_name.is_none()
            && (is_due || mark.is_some())
        {
            self.add_for_user(client, link)?;
            let (title, file) = (client.title(), link.user_file.display());
            (self.done.notes).push(format!("{title}'s entry is in {file}, because {obstacle}."));
        }
        let (link, diverted) = (link.id.clone(), obstacle.is_some());
        site.set_mark(client, Some(Mark { link, diverted }))
    }

    /// A person who has removed the root's entry does not want it in new worktrees either.
    fn is_still_wanted(&self, client: Client, link: &Link) -> Result<bool> {
        let is_diverted = self.root.mark(client).is_some_and(|mark| mark.diverted);
        let (file, name) = match &link.user_name {
            Some(name) if is_diverted => (link.user_file(client), name.as_str()),
            _ => (client.project_file(&self.root.folder), ENTRY_NAME),
        };
        Ok(self.workspace.entry_state(&file, name)? != EntryState::Missing)
    }

    fn add_for_project(&mut self, file: &ConfigFile, route: &Route) -> Result<()> {
        // Even with no secret in it, the file would show in `git status` and hold up a removal.
        file.read(ENTRY_NAME)?;
        let path = resolve_path(file.path()).map_err(Error::writing(file.path()))?;
        let hidden = self.git.exclude(&path);
        hidden.map_err(|source| config::Error::Git { path, source })?;
        self.put(file, ENTRY_NAME, route)
    }

    fn add_for_user(&mut self, client: Client, link: &mut Link) -> Result<()> {
        let file = link.user_file(client);
        let earlier = (self.earlier.get(&client)).filter(|it| it.user_file == link.user_file);
        let name = match earlier.and_then(|earlier| earlier.user_name.clone()) {
            Some(name) => name,
            None => self.workspace.user_level_name(&file)?,
        };
        self.put(&file, &name, &link.route)?;
        link.user_name = Some(name);
        Ok(())
    }

    /// Rewrites an entry that is there and has an old port or token.
    fn refresh(&mut self, file: &ConfigFile, name: &str, route: &Route) -> Result<()> {
        match self.workspace.entry_state(file, name)? {
            EntryState::StalePort | EntryState::StaleToken => self.put(file, name, route),
            _ => Ok(()),
        }
    }

    fn put(&mut self, file: &ConfigFile, name: &str, route: &Route) -> Result<()> {
        let entry = Entry {
            name: name.to_owned(),
            ..self.workspace.client_entry(route)?
        };
        self.clients.put(file, &entry)?;
        self.done.files.push(file.path().to_owned());
        Ok(())
    }

    fn clear(&mut self, site: &Site, client: Client) -> Result<()> {
        let file = client.project_file(&site.folder);
        let obstacle = match site.obstacle(client, &self.root, &self.git) {
            None => git_objection(self.remove(&file, ENTRY_NAME))?,
            obstacle => obstacle,
        };
        if let Some(obstacle) = obstacle
            && matches!(file.read(ENTRY_NAME), Ok(Some(_)))
        {
            let file = file.path().display();
            (self.done.notes).push(format!("The entry in {file} stays, because {obstacle}."));
        }
        site.set_mark(client, None)
    }

    fn remove(&mut self, file: &ConfigFile, name: &str) -> Result<()> {
        if self.clients.remove(file, name)? {
            self.done.files.push(file.path().to_owned());
        }
        Ok(())
    }

    fn remember(&self, client: Client, link: Option<&Link>) -> Result<()> {
        let file = self.workspace.links_file();
        let mut links: Links = json_file::load(&file);
        links.remove(&client);
        links.extend(link.map(|link| (client, link.clone())));
        json_file::save(&file, &links)
    }

    fn note_failure(&mut self, client: Client, outcome: Result<()>) {
        if let Err(error) = outcome {
            let title = client.title();
            (self.done.notes).push(format!("A file of {title} is left as it was: {error}."));
        }
    }
}

/// Tells a file that git keeps us from editing, with the reason, from any other failure.
fn git_objection(outcome: Result<()>) -> Result<Option<String>> {
    match outcome {
        Err(Error::Client(config::Error::Tracked(file))) => {
            Ok(Some(format!("git tracks {}", file.display())))
        }
        Err(Error::Client(config::Error::Git { source, .. })) => Ok(Some(source.to_string())),
        other => other.map(|()| None),
    }
}
