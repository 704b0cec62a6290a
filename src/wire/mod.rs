//! The only code that touches the outside.
pub(crate) mod inbox;
