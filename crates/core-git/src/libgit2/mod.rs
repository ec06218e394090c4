//! The only module that uses git2, for what gix cannot answer as git does.

mod reftable;

pub(crate) use reftable::Reftable;
