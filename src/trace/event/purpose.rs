//! Why a request was sent, and how its address was come by.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Purpose {
    // Reading the site
    /// The target's own address, asked first to see that anything answers.
    Start,
    /// A page or a file of the site. The `look` events say what it was sought as.
    Document,
    /// An address that cannot exist, to tell real documents from a catch-all.
    MadeUpPath,
    /// A request as the docs show it.
    Example,

    // Getting in and leaving
    /// A harmless read without a credential, to see whether it needs one.
    Anonymous,
    /// A harmless read at a guessed address, where the spec's base led nowhere or there is no spec.
    LocateApi,
    /// The call of `control` again, now with what may be a credential.
    Proof,
    SignUp,
    /// Uses a mailed link or code.
    Confirm,
    SignIn,
    /// Checks whether a credential has run out, or gets a new one.
    Renew,
    ReadInbox,
    /// Does what a key needs first, such as finding a team or accepting the terms.
    Prepare,
    /// Opens a page of the signed-in app, on the way to its keys.
    FindKey,
    MakeKey {
        key: super::KeyKind,
    },
    ListKeys,
    OauthMetadata,
    RegisterClient,
    /// A step of an OAuth sign-in, or of a person's approval.
    Authorize,
    /// Starts the device flow or a back-channel approval.
    StartApproval,
    Token {
        grant: String,
    },
    Claim,
    /// One request in several signings. The valid one is the others' `control`.
    SignatureProbe,
    Export,
    Revoke,
    DeleteAccount,
    BeforeRemoval,
    AfterRemoval,

    // Work, over any surface
    Read,
    Create,
    ReadBack,
    Update,
    Delete,
    /// A read for the ledger: is an object there, and is it the drive's own?
    Verify,
    /// A driver's own call, or the planner's beyond the core work. It is no evidence of that work.
    Explore,
    // Probes of the API
    /// Asks whether an address is a GraphQL API.
    FindGraphql,
    /// The create of `control` again, with the same idempotency key and body.
    Retry,
    /// The same key as `control`, with another body.
    ChangedRetry,
    /// The call of `control` with other values that the spec allows too.
    Variation,
    /// One page of a walk through a list. Its `control` is the page before.
    Page,
    /// The call of `control`, broken on purpose.
    Provoke {
        fault: super::Fault,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        fields: Vec<String>,
    },
    /// A provoked call, mended from its error alone.
    Recover,
    StartJob,
    /// Asks after the job that `control` started.
    Poll,
    /// Opens a stream of events.
    Listen,
    /// A core call in the product's test mode or sandbox.
    TestMode,
    Burst,
    /// The burst's read again, after waiting out the refusal that is its `control`.
    AfterLimit,

    // MCP and the browser
    /// `server/discover` or `initialize`.
    McpOpen,
    McpList,
    /// HTTP that only carries MCP. A request in it has an `mcp` event, with a purpose of its own.
    McpTransport,
    /// A tool call that is wrong on purpose.
    McpFault {
        fault: super::ToolFault,
        /// The argument that is at fault.
        field: Option<String>,
    },
    /// Shows whether the connection outlived the call that is its `control`.
    McpAlive,
    /// Reads what the account holds, for comparison before and after a read-only tool.
    McpState,
    /// A request of a page in the browser.
    Browse,
    /// Asks an A2A interface for a task that cannot exist.
    A2aProbe {
        interface: String,
    },
    // Paying and running code
    /// A call sent unpaid, to see what it costs.
    AskPrice,
    /// The call of `control` again, now with a payment.
    Pay,
    /// The payment of `control` again, to see whether it is charged twice.
    RetryPayment,
    ListPlans,
    BuyPlan,
    /// The plan-gated call of `control` again, after a plan was bought.
    PassPlanGate,
    ReadSpending,
    ListReceipts,
    SetSpendCap,
    ReadSpendCap,
    CancelPlan,
    /// A request that a program in the sandbox made.
    Sandboxed,
    /// A registry's entry for a package that the docs name.
    PackageEntry {
        registry: crate::formats::docs::packages::Registry,
        name: String,
    },
    /// The published files of the package whose entry is `control`.
    PackageFiles,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Found {
    /// The product published it: a link, a header, a catalog, a spec.
    Link,
    /// A standard fixes the path.
    WellKnown,
    /// The user gave it.
    Hint,
    Guess,
}
