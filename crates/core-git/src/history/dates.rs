//! Reading the dates that bound a log.

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use crate::{Error, Result};

/// The first second that `text` covers.
pub(super) fn since(text: &str) -> Result<i64> {
    parse(text.trim(), Time::MIN).ok_or_else(|| unreadable("since", text))
}

/// The last second that `text` covers.
pub(super) fn until(text: &str) -> Result<i64> {
    parse(text.trim(), Time::MAX).ok_or_else(|| unreadable("until", text))
}

/// With no offset, the date is local. With no time of day, `time` is used: git would use the
/// current one, which makes the answer depend on when it is asked.
fn parse(text: &str, time: Time) -> Option<i64> {
    if let Ok(exact) = text.parse::<Timestamp>() {
        return Some(exact.as_second());
    }
    let local = match Date::strptime("%Y-%m-%d", text) {
        Ok(day) => Ok(day.to_datetime(time)),
        Err(_) => text.parse::<DateTime>(),
    };
    match local {
        Ok(local) => Some(TimeZone::system().to_timestamp(local).ok()?.as_second()),
        Err(_) => Some(
            gix::date::parse(text, Some(ZonedDateTime::now()))
                .ok()?
                .seconds,
        ),
    }
}

fn unreadable(name: &'static str, text: &str) -> Error {
    let examples = "2026-03-01, 2026-03-01T12:00:00+01:00 or \"2 weeks ago\"";
    Error::invalid(name, format!("is {text:?}, not a date such as {examples}"))
}
