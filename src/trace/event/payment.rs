//! Money that the drive committed, and what an answer says of a payment.

use serde::{Deserialize, Serialize};

use super::{Cause, Exchange, Stop};
use crate::formats::payment::{self, Money, Offer, Rail, Receipt};
use crate::formats::text::pattern::pattern;
use crate::lexicon::billing::{self, Purchase};
use crate::trace::Seq;

/// It counts against the ceiling whether or not it settles.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Payment {
    /// The answer that stated the price: a 402, or a list of plans.
    pub asked_in: Seq,
    pub amount: Money,
    /// What the ceiling still allows after it.
    pub left: Money,
    /// Absent for a purchase that is billed to the account.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transfer: Option<SignedFor>,
}

/// What a signed transfer was for. The signature itself stays out of the trace.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SignedFor {
    pub rail: Rail,
    pub network: String,
    pub asset: String,
    pub from: String,
    pub to: String,
}

impl Exchange {
    /// The x402 and MPP offers of a 402.
    pub fn offers(&self) -> Vec<Offer> {
        let challenge = self.response.as_ref().filter(|response| response.status == 402);
        challenge.map(|response| payment::offers(&response.headers, response.body.json())).unwrap_or_default()
    }

    /// What identifies the payment: the transaction in a rail's own header, or a receipt in the body.
    pub fn receipt(&self) -> Option<String> {
        let in_header = Receipt::read(&self.response.as_ref()?.headers).filter(|receipt| receipt.settled);
        in_header.and_then(|receipt| receipt.reference).or_else(|| billing::receipt_in(self.json()?))
    }

    /// What became of an order. `None` if it was refused for another reason than that it takes a person.
    pub fn purchase(&self) -> Option<Purchase> {
        match self.status()? {
            302 | 303 => Some(Purchase::Checkout),
            _ if self.worked() => Some(self.json().map_or(Purchase::Done, Purchase::read)),
            _ => billing::person_in_the_way(self.json()?).map(Purchase::Person),
        }
    }

    /// Why a paid call that did not work may not be the product's failure.
    pub fn payment_doubt(&self) -> Option<Stop> {
        let told = self.response.as_ref().map(|response| payment::refusal_reason(&response.headers));
        let said = format!("{} {}", self.text(), told.unwrap_or_default());
        let stop = |reason: &str, remedy| {
            Some(Stop::new(Cause::Stuck, format!("{} {reason}.", self.label())).with_remedy(remedy))
        };
        match self.status() {
            Some(402) if pattern!(r"insufficient|exceeds.balance|not enough").is_match(&said) => stop(
                "found too little in the wallet",
                "Fund the wallet with the token that the challenge names.",
            ),
            Some(402) if pattern!(r"signature|domain|token.(name|version)").is_match(&said) => stop(
                "refused the wallet's signature",
                "Check the token's name and version under `pay.assets`.",
            ),
            Some(402)
                if pattern!(r"pending|unexpected.\w+.error|unavailable|time.?out|try again")
                    .is_match(&said) =>
            {
                stop(
                    "could not have the payment settled just then",
                    "Drive again when the product's facilitator answers.",
                )
            }
            Some(402) => None,
            _ => self.inconclusive().or_else(|| {
                Some(Stop::stuck(format!("The planner could not build a valid {}.", self.label())))
            }),
        }
    }
}
