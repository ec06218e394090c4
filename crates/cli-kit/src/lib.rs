//! What the gitward command lines share.
