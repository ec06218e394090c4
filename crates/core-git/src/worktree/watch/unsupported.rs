//! Platforms whose watchers deliver late, so that every scan looks at everything.

use std::sync::Arc;

use super::{Event, Folder, MarkId, Topic};

pub(super) enum Queue {}

pub(super) enum Mark {}

impl Queue {
    pub fn new(_: &Folder, _: Topic) -> Option<Arc<Self>> {
        None
    }

    pub fn mark(&self, _: &Folder, _: Option<&Arc<Mark>>) -> Option<Arc<Mark>> {
        match *self {}
    }

    pub fn drain(&self, _: impl FnMut(Event<'_>)) {
        match *self {}
    }
}

impl Mark {
    pub fn id(&self) -> MarkId {
        match *self {}
    }
}
