//! The faults and variants of billing.

use crate::demo::switches;

switches! { FAULTS:
    NO_PAYMENT_RAIL = "no-payment-rail", "Nothing takes x402 or MPP: a plan is billed by invoice";
    WRONG_PRICE = "wrong-price", "A paid call asks for ten times its published price";
    PAYMENTS_NEVER_SETTLE = "payments-never-settle", "A valid payment for a call is answered with another 402";
    CHECKOUT_IN_BROWSER = "checkout-in-browser", "Buying a plan leads to a card form in a browser";
    SALES_CALL = "sales-call", "Buying a plan leads to a call with sales";
    NO_RECEIPTS = "no-receipts", "The answer to a payment holds no receipt";
    CHARGES_TWICE = "charges-twice", "A retry with the same payment identifier is charged again";
    NO_SPEND_CAP = "no-spend-cap", "There is no spend cap";
    CAP_IS_LOST = "cap-is-lost", "A spend cap is accepted but not stored";
    VAGUE_PLAN_GATE = "vague-plan-gate", "A plan-gated call names neither the plan nor how to buy it";
    NO_CANCEL = "no-cancel", "A plan cannot be cancelled by API";
    CANCEL_SAYS_NOTHING = "cancel-says-nothing", "Cancelling says neither when access ends nor what is owed";
}

switches! { VARIANTS:
    X402_V1_ONLY = "x402-v1-only", "Payments are taken with x402 version 1 alone";
    MPP_ONLY = "mpp-only", "Payments are taken with MPP alone";
}
