//! The errors of signing up and of credentials.

crate::demo::problem::kinds! {
    WRONG_CODE = 400 "wrong_code", "The confirmation code or link is wrong or used",
        "Use the code or link in the newest mail from us.";
    MISSING_KEY = 401 "missing_key", "The call has no credential",
        "Send `Authorization: Bearer` with a key. POST /v1/signup starts an account.";
    INVALID_KEY = 401 "invalid_key", "The credential is not known",
        "Check that the whole key was sent, or create another with POST /v1/keys.";
    EXPIRED_KEY = 401 "expired_key", "The credential has expired", "Create another with POST /v1/keys.";
    REVOKED_KEY = 401 "revoked_key", "The credential was revoked", "Create another with POST /v1/keys.";
    WRONG_LOGIN = 401 "wrong_login", "No account has this email and password",
        "Check `email` and `password`, or start an account with POST /v1/signup.";
    INSUFFICIENT_SCOPE = 403 "insufficient_scope", "The key lacks a scope that the call needs",
        "Create a key with the scope that `required_scope` names.";
    NOT_VERIFIED = 403 "not_verified", "The account is not confirmed yet",
        "Open the link that we sent, or send the code to POST /v1/verify.";
    AWAITING_APPROVAL = 403 "awaiting_approval", "The account has not been let in yet",
        "Wait for our message, then log in again.";
    BAD_SIGNATURE = 403 "bad_signature", "The Web Bot Auth signature does not hold",
        "Sign the request again with a key from your directory, or send it unsigned.";
    EMAIL_TAKEN = 409 "email_taken", "An account has this email already",
        "Log in with POST /v1/login, or use another `email`.";
    MAIL_FAILED = 503 "mail_failed", "We could not send the confirmation mail", "Sign up again in a minute.";
}
