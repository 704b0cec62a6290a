//! What the probes of an API record beside their exchanges.

use serde::{Deserialize, Serialize};

use crate::trace::{Body, Seq};

/// What is wrong, on purpose, with a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Fault {
    #[strum(to_string = "broken JSON")]
    BadJson,
    #[strum(to_string = "a value of the wrong type")]
    WrongType,
    #[strum(to_string = "a missing field")]
    MissingField,
    #[strum(to_string = "two invalid fields")]
    TwoInvalidFields,
    #[strum(to_string = "an unknown id")]
    UnknownId,
    #[strum(to_string = "a wrong method")]
    WrongMethod,
    #[strum(to_string = "no credential")]
    NoCredential,
    #[strum(to_string = "an invalid credential")]
    InvalidCredential,
    /// Expired or revoked, whichever the drive could have.
    #[strum(to_string = "an expired credential")]
    ExpiredCredential,
    #[strum(to_string = "a credential without the scope")]
    UnderScoped,
}

/// A message about a job that the product sent of its own accord.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Notification {
    /// The call that started the job.
    pub job: Seq,
    pub channel: Channel,
    pub body: Body,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Channel {
    #[strum(to_string = "webhook")]
    Webhook,
    #[strum(to_string = "SSE")]
    Sse,
    #[strum(to_string = "WebSocket")]
    WebSocket,
}
