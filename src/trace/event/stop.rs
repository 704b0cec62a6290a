//! Why the drive did not do something. These become the reasons behind "not measured".

use serde::{Deserialize, Serialize};
use url::Url;

use super::{Consent, Purpose};

/// A reason of roadtest's own, or of the moment, for not going on. Never a verdict on the product.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{reason}")]
pub(crate) struct Stop {
    pub cause: Cause,
    /// A sentence on what happened.
    pub reason: String,
    /// A sentence on what would get past it.
    pub remedy: String,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cause {
    NoConsent,
    OutOfScope,
    /// The gate or the planner judged the call a danger to data that the drive did not make.
    Unsafe,
    NoCredential,
    NoSpec,
    NoInbox,
    NoBrowser,
    NoSandbox,
    NoModel,
    /// The drive never met the thing to be graded.
    NotMet,
    /// A bot challenge or robots.txt.
    Blocked,
    RateLimited,
    /// A 5xx, or no HTTP answer.
    Unavailable,
    TimedOut,
    /// One of the drive's own limits cut the look short.
    OverLimit,
    /// The planner could not build a valid call, or the rules cannot read what came back.
    Stuck,
    NotSelected,
    Interrupted,
    NotImplemented,
    /// A fault in roadtest or on the machine that runs it.
    Internal,
}

impl Cause {
    fn usual_remedy(self) -> &'static str {
        match self {
            Self::NoConsent => "Give the consent with --allow.",
            Self::OutOfScope => "Add the host with --host if it belongs to the product.",
            Self::Unsafe => "If the call is harmless, allow it under `operations` in a drive file.",
            Self::Stuck => {
                "Spell out the calls as `tasks` in a drive file, or let a model drive with --model."
            }
            Self::NoCredential => "Pass --allow signup, or give `credentials` in a drive file.",
            Self::NoSpec => "Name the OpenAPI document with --openapi.",
            Self::NoInbox => "Give the drive an inbox with --smtp-listen, or `inbox` in a drive file.",
            Self::NoBrowser => "Install Chromium (apt-get install chromium) and drop --no-browser.",
            Self::NoSandbox => "Install bubblewrap (apt-get install bubblewrap).",
            Self::NoModel => "Name a model with --model, or let your own agent drive with `roadtest agent`.",
            Self::NotMet => {
                "Point the drive at it with --docs, --openapi or --mcp, or with `tasks` in a drive file."
            }
            Self::Blocked => "Let roadtest through the bot rules, or as the owner pass --ignore-robots.",
            Self::RateLimited => "Drive again later, or lower limits.per_second in a drive file.",
            Self::Unavailable => "Drive again when the product answers.",
            Self::TimedOut => "Drive again, or raise the time `limits` in a drive file.",
            Self::OverLimit => "Raise the `limits` in a drive file.",
            Self::NotSelected => "Drive again without --only.",
            Self::Interrupted => "Drive again and let it finish.",
            Self::NotImplemented => "This version of roadtest cannot grade it.",
            Self::Internal => "Drive again with -v, and report the log if it recurs.",
        }
    }
}

impl Stop {
    /// The remedy for a drive that could not get in, though an agent might.
    pub const GETTING_IN: &str = "Name the calls that sign up and sign in under `operations` in a drive file, let a \
        model drive with --model, or give `credentials` to measure the rest.";
    /// The remedy for what lies behind a wall that only a person gets past.
    pub const GIVING_ACCESS: &str = "Give `credentials` or a `browser_state` in a drive file.";
    /// The remedy where the drive cannot tell what an operation is for.
    pub const NAMING_OPERATIONS: &str = "Say what each call is for under `operations` in a drive file.";

    pub fn new(cause: Cause, reason: impl Into<String>) -> Self {
        Self { cause, reason: reason.into(), remedy: cause.usual_remedy().to_owned() }
    }

    /// The rules found a passage that only a reader can judge.
    pub fn undecided(reason: impl Into<String>) -> Self {
        Self::stuck(reason).with_remedy("Read the passage, or let a model judge it with --panel.")
    }

    /// The rules found a page whose purpose only a reader can tell.
    pub fn unclear_page(reason: impl Into<String>) -> Self {
        Self::stuck(reason).with_remedy("Read that page, and judge it yourself.")
    }

    pub fn with_remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: remedy.into(), ..self }
    }

    pub fn no_consent(consent: Consent) -> Self {
        Self::new(Cause::NoConsent, format!("The drive had no `{consent}` consent."))
            .with_remedy(format!("Pass --allow {consent}."))
    }

    /// The drive took no way in, though `lead` suggests that there is one.
    pub fn no_way_found(lead: &str) -> Self {
        Self::new(Cause::NotMet, format!("The drive found no way in, but {lead}."))
            .with_remedy(Self::GETTING_IN)
    }

    pub fn not_selected() -> Self {
        Self::new(Cause::NotSelected, "It was left out by --only.")
    }

    pub fn no_driver() -> Self {
        Self::new(
            Cause::NoModel,
            "A task in plain words takes a model or an agent, and the drive had neither.",
        )
    }

    pub fn no_panel(reason: impl Into<String>) -> Self {
        Self::new(Cause::NoModel, reason).with_remedy("Name the models with --panel.")
    }

    pub fn stuck(reason: impl Into<String>) -> Self {
        Self::new(Cause::Stuck, reason)
    }

    pub fn internal(error: impl std::fmt::Display) -> Self {
        Self::new(Cause::Internal, format!("roadtest itself failed: {error:#}."))
    }
}

/// A scenario, or a part of one, that did not run to its end.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Skipped {
    /// The criteria, sections and rule sets that may lack evidence because of it.
    pub measures: Vec<String>,
    #[serde(flatten)]
    pub stop: Stop,
}

/// A call that our own gate did not let out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Refused {
    pub method: String,
    pub url: Url,
    pub purpose: Purpose,
    #[serde(flatten)]
    pub stop: Stop,
}
