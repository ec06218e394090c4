//! The only module that uses git2, for what gix cannot answer as git does.

mod merge_file;
mod reftable;

pub(crate) use merge_file::merge_with_base_sections;
pub(crate) use reftable::Reftable;
