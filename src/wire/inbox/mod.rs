//! Where a product's mail to the drive arrives.

pub(crate) mod imap;
pub(crate) mod smtp;

const MAX_MESSAGE: usize = 2 << 20;

/// A mail as it was delivered.
pub(crate) struct Message {
    /// Unique within its inbox.
    pub id: String,
    pub raw: Vec<u8>,
}
