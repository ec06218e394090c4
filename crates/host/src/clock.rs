//! Times as the person reads them.

use jiff::Timestamp;
use jiff::tz::TimeZone;

/// The date and time of day in the system's zone, to the second.
pub fn local_time(at: Timestamp) -> String {
    (at.to_zoned_datetime(TimeZone::system()).strftime("%F %T")).to_string()
}
