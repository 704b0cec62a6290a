//! The errors of paying.

crate::demo::problem::kinds! {
    PAYMENT_REQUIRED = 402 "payment_required", "The call has to be paid for",
        "Pay one of the offers in this answer, as /docs/billing explains.";
    PAYMENT_REFUSED = 402 "payment_refused", "The payment does not hold",
        "Sign a new transfer for the amount and recipient in this answer.";
    PLAN_REQUIRED = 403 "plan_required", "Your plan does not include this", "See `detail` for the way on.";
    SPEND_CAP_REACHED = 403 "spend_cap_reached", "This purchase would pass your spend cap",
        "Raise the cap, then send the call again.";
    ALREADY_SUBSCRIBED = 409 "already_subscribed", "The account is on this plan already",
        "Read GET /v1/billing/subscription; there is nothing to pay.";
    NOT_SUBSCRIBED = 409 "not_subscribed", "The account has no plan to cancel",
        "Read GET /v1/billing/subscription; there is nothing to stop.";
}
