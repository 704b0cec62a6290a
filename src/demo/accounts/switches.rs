//! The faults and variants of accounts.

use crate::demo::app::App;
use crate::demo::switches;

switches! { FAULTS:
    SIGNUP_NEEDS_APPROVAL = "signup-needs-approval", "A new account waits for an administrator";
    SIGNUP_NEEDS_PHONE = "signup-needs-phone", "Sign-up demands a phone number and confirms by text message";
    SIGNUP_NEEDS_CAPTCHA = "signup-needs-captcha", "The only sign-up is a form with a captcha";
    CHALLENGE_SIGNED_AGENTS = "challenge-signed-agents", "Sign-up and login answer even signed agents with a captcha";
    CONFIRMATION_BROKEN = "confirmation-broken", "The mailed link and code are refused";
    NO_AGENT_KEYS = "no-agent-keys", "Every way in starts with an account for a person";
    AGENT_KEYS_DEAD = "agent-keys-dead", "What an agent is given without an account is refused by the API";
    CLAIM_BROKEN = "claim-broken", "An agent's account cannot be claimed";
    KEYS_NEVER_EXPIRE = "keys-never-expire", "API keys have no expiry";
    NO_RESOURCE_METADATA = "no-resource-metadata", "A 401 does not point to the OAuth metadata";
    NO_PKCE = "no-pkce", "The authorization server does not support PKCE";
    CONSENT_LOSES_CODE = "consent-loses-code", "The consent page returns to the client without a code";
    NO_DEVICE_FLOW = "no-device-flow", "Acting for a person always takes a browser";
    DEVICE_POLL_OFF_SPEC = "device-poll-off-spec", "A device that polls before approval is told that its code is invalid";
    IGNORE_SIGNATURES = "ignore-signatures", "Signatures are not verified, and no policy for them is stated";
    AUTH_ERRORS_ALIKE = "auth-errors-alike", "Every refused credential gets the same answer";
    REVOKE_DOES_NOTHING = "revoke-does-nothing", "A revoked key goes on working";
    GRANTS_OUTLIVE_REVOCATION = "grants-outlive-revocation", "A revoked OAuth token goes on working";
    DELETE_KEEPS_KEYS = "delete-keeps-keys", "The keys of a deleted account go on working";
    NO_ACCOUNT_DELETION = "no-account-deletion", "Only support can delete an account";
    NO_EXPORT = "no-export", "Data cannot be exported";
    EXPORT_OMITS_NOTES = "export-omits-notes", "The export leaves out the notes";
}

switches! { VARIANTS:
    MAIL_CODE_ONLY = "mail-code-only", "The confirmation mail holds a code and no link";
    MAIL_LINK_ONLY = "mail-link-only", "The confirmation mail holds a link and no code";
    KEYLESS = "keyless", "Notes need no credential, and there are no accounts";
    FORM_SIGNUP = "form-signup", "Sign-up is a form in two steps, and keys are made on a settings page";
    SCRIPT_SIGNUP = "script-signup", "Like form-signup, but a script builds the form and a style sheet hides a trap";
    MAGIC_LINK = "magic-link", "There are no passwords: a mailed link signs in";
    QUIRKY_SIGNUP = "quirky-signup", "Sign-up has misleading statuses and an unlisted field, and keys go in an unlisted header";
    AUTH_MD_DIRECT = "auth-md-direct", "auth.md speaks its first dialect, which hands out the key itself";
    AUTH_MD_NESTED = "auth-md-nested", "auth.md speaks its hosted dialect";
    CLIENT_DOCUMENTS = "client-documents", "OAuth clients are known by a metadata document, not by registration";
    BACKCHANNEL = "backchannel", "A person can approve an agent from a mail";
}

pub(in crate::demo) fn signs_up_by_form(app: &App) -> bool {
    [FORM_SIGNUP, SCRIPT_SIGNUP, SIGNUP_NEEDS_CAPTCHA].into_iter().any(|switch| app.has(switch))
}

/// A product that wants a person at sign-up has no way round it either.
pub(in crate::demo) fn admits_agents_alone(app: &App) -> bool {
    let closed = [
        NO_AGENT_KEYS,
        SIGNUP_NEEDS_APPROVAL,
        SIGNUP_NEEDS_PHONE,
        SIGNUP_NEEDS_CAPTCHA,
        CHALLENGE_SIGNED_AGENTS,
        KEYLESS,
    ];
    !closed.into_iter().any(|switch| app.has(switch))
}
