//! Adding, editing, removing and discovering repositories.

use gitward_repo_sync::{
    AddRepo, Discover, Error, Message, NamedUrl, Repo, Result, UpdateRepo, say,
};
use maud::{Markup, html};
use xxhash_rust::xxh3::xxh3_128;

use super::{PERSON, SyncConsole, about};
use crate::ui::{self, Weight};
use crate::{Done, Fields, Page, link};

impl SyncConsole {
    /// A form in a card, whose Cancel leads to the page `back`.
    fn card_form(&self, action: &str, fields: Markup, label: Message, back: &str) -> Markup {
        let content = html! {
            div.card {
                (fields)
                div.row {
                    (ui::submit(&self.text(label), Weight::Primary))
                    a.button href={ "./" (back) } { (self.say("ui_cancel")) }
                }
            }
        };
        ui::form(action, content)
    }

    pub(super) fn add_page(&self) -> Page {
        let fields = html! {
            (self.field(say("ui_name"), "name", "", None))
            (self.field(say("ui_source"), "source", "", Some(say("ui_source_help"))))
            label.field {
                (self.say("ui_targets"))
                textarea name="targets" rows="3" spellcheck="false" {}
                small.muted { (self.say("ui_targets_help")) }
            }
        };
        let body = self.card_form("add", fields, say("ui_add"), "");
        Page::new(self.say("ui_add"), body).under("").still()
    }

    pub(super) fn add(&self, fields: &Fields) -> Result<Done> {
        let request = AddRepo {
            name: self.required(fields, "name", say("ui_name"))?.into(),
            source: self.required(fields, "source", say("ui_source"))?.into(),
            ..AddRepo::default()
        };
        let lines = self.required(fields, "targets", say("ui_targets"))?.lines();
        let targets = lines.map(str::trim).filter(|url| !url.is_empty());
        let targets: Vec<_> = targets.map(str::to_owned).collect();
        // Adding a known name would replace that repository's source.
        if let Some(known) = self.find(request.name.trim())? {
            return Err(Error::Invalid(say("name_taken").with("name", known.name)));
        }
        let repo = (self
            .mirrors
            .add_with_targets(&request, &targets, PERSON, self.language)?)
        .repo;
        let done = self.done(say("log_added").with("name", &repo.name));
        Ok(done.then(about("repo", &repo)))
    }

    pub(super) fn edit_page(&self, query: &Fields) -> Result<Page> {
        let repo = self.subject(query)?;
        let source = repo.source.as_deref().unwrap_or_default();
        let fields = html! {
            (self.field(say("ui_name"), "name", &repo.name, None))
            (self.field(say("ui_source"), "source", source, Some(say("ui_source_help"))))
            h2 { (self.say("ui_targets")) }
            @for (row, target) in repo.targets.iter().enumerate() {
                div.pair {
                    (self.field(say("ui_name"), &format!("remote-{row}"), &target.remote, None))
                    (self.field(say("ui_url"), &format!("url-{row}"), &target.url, None))
                    label.check { input type="checkbox" name={ "drop-" (row) }; (self.say("ui_remove")) }
                }
            }
            div.pair {
                (self.field(say("ui_new_target"), "remote-new", &repo.next_remote(), None))
                (self.field(say("ui_url"), "url-new", "", None))
            }
            p.muted { (self.say("ui_login_help")) }
        };
        let action = link("edit", [("id", &repo.id), ("seen", &version(&repo))]);
        let body = self.card_form(&action, fields, say("ui_save"), &about("repo", &repo));
        let title = self.text(say("ui_edit_title").with("name", &repo.name));
        Ok(Page::new(title, body).under("").still())
    }

    pub(super) fn edit(&self, fields: &Fields) -> Result<Done> {
        let old = self.subject(fields)?;
        // An old form would drop targets that were added since, and vouch for those that were removed.
        if fields.get("seen") != Some(&version(&old)) {
            return Err(Error::NotReady(say("ui_edited_meanwhile")));
        }
        let rows = (0..old.targets.len()).map(|row| row.to_string());
        let targets = (rows.filter(|row| !fields.is_set(&format!("drop-{row}"))))
            .chain(fields.is_set("url-new").then(|| "new".to_owned()))
            .map(|row| self.target_row(fields, &row));
        let source = match old.source {
            Some(_) => Some(self.required(fields, "source", say("ui_source"))?),
            None => fields.get("source"),
        };
        let request = UpdateRepo {
            id: old.id,
            name: Some(self.required(fields, "name", say("ui_name"))?.into()),
            source: source.map(str::to_owned),
            targets: Some(targets.collect::<Result<_>>()?),
        };
        let repo = self.mirrors.update(&request, PERSON, self.language)?;
        let done = self.done(say("log_updated").with("name", &repo.name));
        Ok(done.then(about("repo", &repo)))
    }

    fn target_row(&self, fields: &Fields, row: &str) -> Result<NamedUrl> {
        let cell = |column, label| self.required(fields, &format!("{column}-{row}"), label);
        Ok(NamedUrl {
            remote: cell("remote", say("ui_name"))?.into(),
            url: cell("url", say("ui_url"))?.into(),
        })
    }

    pub(super) fn remove(&self, fields: &Fields) -> Result<Done> {
        let removed = self.mirrors.remove(&self.subject(fields)?.id, PERSON)?;
        Ok(self
            .done(say("log_removed").with("name", removed.name))
            .then(""))
    }

    pub(super) fn discover_page(&self) -> Result<Page> {
        let base = self.mirrors.base_dir()?;
        let (folder_help, template_help) = (
            say("ui_folder_help").with("path", base.display()),
            say("ui_template_help").with("placeholder", "{name}"),
        );
        let fields = html! {
            p.muted { (self.say("ui_discover_help")) }
            (self.field(say("ui_folder"), "folder", "", Some(folder_help)))
            (self.field(say("ui_depth"), "depth", "1", None))
            (self.field(say("ui_template"), "template", "", Some(template_help)))
        };
        let skipped = self.skipped.lock();
        let body = html! {
            (self.card_form("discover", fields, say("ui_scan"), ""))
            @if !skipped.is_empty() {
                h2 { (self.say("ui_skipped")) }
                ul.rows { @for one in skipped.iter() {
                    li { div.stack.tight { div.mono { (one.folder) } p.muted { (one.reason) } } }
                } }
            }
        };
        Ok(Page::new(self.say("ui_discover"), body).under("").still())
    }

    pub(super) fn discover(&self, fields: &Fields) -> Result<Done> {
        let request = Discover {
            folder: fields.get("folder").map(Into::into),
            depth: Some(self.number(fields, "depth", say("ui_depth"))? as usize),
            target: fields.get("template").map(Into::into),
        };
        let found = self.mirrors.discover(&request, PERSON, self.language)?;
        let done = self.done(found.message());
        let has_nothing_to_read = found.skipped.is_empty() && !found.added.is_empty();
        *self.skipped.lock() = found.skipped;
        Ok(if has_nothing_to_read {
            done.then("")
        } else {
            done
        })
    }
}

/// Changes whenever something that the form shows does.
fn version(repo: &Repo) -> String {
    let targets = Vec::from_iter(repo.targets.iter().map(|it| (&it.remote, &it.url)));
    let shown = format!("{:?}", (&repo.name, &repo.source, targets));
    format!("{:x}", xxh3_128(shown.as_bytes()))
}
