//! The console of `approval-mcp app`.

mod card;
mod copies;
mod going_back;
mod history;
mod parts;
mod patch;
mod places;
mod policy;
mod setup;
mod waiting;

use std::sync::Arc;

use gitward_change_approval::App;

use self::going_back::GoingBack;
use self::places::Places;
use self::waiting::Waiting;
use crate::{Done, Fault, Fields, Frame, Page, Product, Tab};

/// The name by which this console is started and found.
pub const NAME: &str = "approval";

/// The requests, history, recovery copies and policy of a running [`App`].
pub struct Approval {
    app: Arc<App>,
    places: Places,
    waiting: Waiting,
    going_back: GoingBack,
}

impl Approval {
    /// The pages of `app`.
    pub fn new(app: Arc<App>) -> Self {
        Self {
            places: Places::new(Arc::clone(&app)),
            waiting: Waiting::new(Arc::clone(&app)),
            going_back: GoingBack::default(),
            app,
        }
    }
}

impl Product for Approval {
    fn frame(&self) -> Frame {
        let tabs = [
            Tab::new("", "Requests").count(self.waiting.count()),
            Tab::new("history", "History"),
            Tab::new("copies", "Recovery copies"),
            Tab::new("policy", "Policy"),
            Tab::new("setup", "Set-up"),
        ];
        Frame::new("approval-mcp", tabs)
    }

    fn page(&self, name: &str, query: &Fields) -> Result<Page, Fault> {
        let (app, places) = (&*self.app, &self.places);
        match name {
            "" => self.waiting.page(),
            "request" => Ok(card::page(&app.request(query.text("id")?)?)),
            "diff" => patch::page(&app.request(query.text("id")?)?, query.parse("part")?),
            "history" => history::page(app, places, query),
            "copies" => copies::page(places, &self.going_back, query),
            "undo" => self.going_back.offer_undo(places.named_in(query)?),
            "restore" => {
                (self.going_back).offer_restore(places.named_in(query)?, query.text("id")?)
            }
            "policy" => policy::page(app, places),
            "setup" => setup::page(places, query),
            "widen" => policy::question(app, places, query),
            _ => Err(Fault::unknown(name)),
        }
    }

    fn act(&self, name: &str, fields: &Fields) -> Result<Done, Fault> {
        let (id, places) = (|| fields.text("id"), &self.places);
        match name {
            "approve" => self.waiting.approve(id()?, App::approve),
            "allow" => self.waiting.approve(id()?, App::approve_for_an_hour),
            "decline" => self.waiting.decline(id()?, fields.get("reason")),
            "dismiss" => Ok(self.waiting.dismiss(id()?)),
            "look" => Ok(Done::new("").then(copies::address(&places.named_in(fields)?))),
            "go-back" => self.going_back.accept(fields.text("offer")?),
            "export" => copies::export(&places.named_in(fields)?, id()?, fields.text("to")?),
            "choose" => setup::choose(fields.text(places::FOLDER)?),
            "policy" => policy::store(&self.app, places, fields),
            _ => Err(Fault::unknown(name)),
        }
    }
}
