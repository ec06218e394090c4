//! The test kit's own tests.

mod history;
mod oracle;
