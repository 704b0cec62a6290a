//! The errors that any operation can give.

crate::demo::problem::kinds! {
    INVALID_JSON = 400 "invalid_json", "The body is not JSON", "Send one JSON object as the body.";
    NOT_FOUND = 404 "not_found", "Nothing has this path or id",
        "Check the path against /openapi.json, and take ids from the matching list.";
    METHOD_NOT_ALLOWED = 405 "method_not_allowed", "The path does not take this method",
        "Use a method that the Allow header lists.";
    STILL_RUNNING = 409 "idempotency_key_in_use", "The first call with this Idempotency-Key is still running",
        "Wait a second, then send the same call again.";
    INVALID_FIELDS = 422 "invalid_fields", "Some fields are missing or invalid",
        "Correct each field that `errors` lists, then send the call again.";
    KEY_REUSED = 422 "idempotency_key_reused", "This Idempotency-Key was used for a different call",
        "Send a new Idempotency-Key, or the body of the first call.";
    RATE_LIMITED = 429 "rate_limited", "Too many calls to one URL", "Wait one second, then send the call again.";
    SERVER_ERROR = 500 "server_error", "Something broke on our side", "Send the call again.";
}
