//! The API key, a client's configuration and the base folder.

use gitward_client_config::{Format, snippet};
use gitward_repo_sync::{Result, client_entry, say};
use maud::{Markup, html};

use super::{PERSON, SyncConsole};
use crate::ui::{self, Weight};
use crate::{Done, Fields, Page};

/// How much of each end of the key is shown: its prefix, and enough to tell two apart.
const SHOWN: usize = 4;

impl SyncConsole {
    pub(super) fn settings_page(&self) -> Result<Page> {
        let (base, key) = (self.mirrors.base_dir()?, self.key.reveal()?);
        let folder = html! {
            div.row {
                (self.field(say("ui_folder"), "folder", &base.to_string_lossy(), None))
                (ui::submit(&self.say("ui_save"), Weight::Usual))
            }
        };
        let body = html! {
            (self.key_card(&key))
            section.card {
                h2 { (self.say("ui_config")) }
                p.muted { (self.say("ui_config_help")) }
                (self.configuration(&key).unwrap_or_else(|error| ui::fault(&self.fault(&error))))
            }
            section.card {
                h2 { (self.say("ui_base_dir")) }
                p.muted { (self.say("ui_base_dir_help")) }
                (ui::form("base-dir", folder))
            }
        };
        Ok(Page::new(self.say("ui_settings"), body))
    }

    fn key_card(&self, key: &str) -> Markup {
        let question = html! { p { (self.say("ui_regenerate_question")) } };
        html! {
            section.card {
                h2 { (self.say("ui_key")) }
                p.muted { (self.say("ui_key_help")) }
                div.row {
                    (ui::code(&masked(key)))
                    (ui::copy_button(&self.say("ui_copy"), key))
                    (self.confirm("regenerate", say("ui_regenerate"), Weight::Danger, question))
                }
            }
        }
    }

    fn configuration(&self, key: &str) -> Result<Markup> {
        let entry = client_entry(key, self.language)?;
        let json = snippet(&entry, Format::Json);
        Ok(html! {
            (ui::code(&json.replace(key, &masked(key))))
            div.row {
                (ui::copy_button(&self.say("ui_copy_json"), &json))
                (ui::copy_button(&self.say("ui_copy_toml"), &snippet(&entry, Format::Toml)))
            }
        })
    }

    pub(super) fn set_base_dir(&self, fields: &Fields) -> Result<Done> {
        let typed = self.required(fields, "folder", say("ui_folder"))?;
        let folder = self.mirrors.set_base_dir(typed, PERSON)?;
        Ok(self.done(say("log_base_dir").with("path", folder.display())))
    }

    pub(super) fn regenerate(&self) -> Result<Done> {
        self.key.regenerate()?;
        Ok(self.done(say("ui_regenerated")))
    }
}

fn masked(key: &str) -> String {
    let hidden = SHOWN..key.len().saturating_sub(SHOWN);
    let mask = |(at, character)| {
        if hidden.contains(&at) {
            '•'
        } else {
            character
        }
    };
    key.char_indices().map(mask).collect()
}
