//! The faults and variants of accounts.

use crate::demo::switches;

switches! { FAULTS:
    SIGNUP_NEEDS_APPROVAL = "signup-needs-approval", "A new account waits for an administrator";
    SIGNUP_NEEDS_PHONE = "signup-needs-phone", "Sign-up demands a phone number and confirms by text message";
    CHALLENGE_SIGNED_AGENTS = "challenge-signed-agents", "Sign-up and login answer even signed agents with a captcha";
    IGNORE_SIGNATURES = "ignore-signatures", "Signatures are not verified, and no policy for them is stated";
    AUTH_ERRORS_ALIKE = "auth-errors-alike", "Every refused credential gets the same answer";
    REVOKE_DOES_NOTHING = "revoke-does-nothing", "A revoked key goes on working";
    DELETE_KEEPS_KEYS = "delete-keeps-keys", "The keys of a deleted account go on working";
    EXPORT_OMITS_NOTES = "export-omits-notes", "The export leaves out the notes";
}

switches! { VARIANTS:
    MAIL_CODE_ONLY = "mail-code-only", "The confirmation mail holds a code and no link";
    MAIL_LINK_ONLY = "mail-link-only", "The confirmation mail holds a link and no code";
}
