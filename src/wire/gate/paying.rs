//! The only place where money is committed: with `pay` consent, within the ceiling, and on the record.

use super::Gate;
use crate::formats::payment::{Money, Offer};
use crate::trace::{Cause, Consent, Exchange, Kind, Payment, SecretKind, Seq, SignedFor, Stop};
use crate::wire::wallet::{Signed, Wallet};
use crate::wire::{Call, Reach};

impl Gate {
    /// What `offer` would take from the wallet, or why it cannot be paid.
    pub fn quote(&self, offer: &Offer) -> Result<Money, Stop> {
        Ok(self.wallet()?.quote(offer)?.1)
    }

    /// `call` with a payment of `offer`, which the answer `asked_in` made. The amount is spent from now on.
    pub async fn with_payment(
        &self,
        call: Call,
        offer: &Offer,
        asked_in: Seq,
        payment_id: &str,
    ) -> Result<Call, Stop> {
        // Nothing is signed for a call that would not be let out, and a payment follows no redirect.
        let call = self.admit(call.reach(Reach::Product).no_redirects()).await?.call;
        let signed = self.wallet().and_then(|wallet| wallet.sign(offer, self.secrets()));
        let Signed { transfer, amount, left } = signed.map_err(|stop| self.refuse(&call, stop))?;
        let header = offer.header_value(&transfer, payment_id).unwrap_or_default();
        self.secrets().learn(header.trim_start_matches("Payment "), SecretKind::Password);
        let transfer = Some(SignedFor {
            rail: offer.rail,
            network: offer.network.clone().unwrap_or_default(),
            asset: offer.asset.clone(),
            from: transfer.from,
            to: transfer.to,
        });
        self.record(Kind::Payment(Payment { asked_in, amount, left, transfer }));
        Ok(call.header(offer.header_name(), &header))
    }

    /// Sends a purchase that the product may bill to the account, at the `price` that the event `asked_in` states.
    pub async fn purchase(&self, call: Call, price: Money, asked_in: Seq) -> Result<Exchange, Stop> {
        let wallet = self.wallet().map_err(|stop| self.refuse(&call, stop))?;
        let left = wallet.commit(price).map_err(|stop| self.refuse(&call, stop))?;
        let answer = self.send(call.no_redirects()).await;
        // After a 5xx or a lost answer it may have been billed.
        if answer.as_ref().is_ok_and(|answer| !matches!(answer.status(), Some(300..500))) {
            self.record(Kind::Payment(Payment { asked_in, amount: price, left, transfer: None }));
        } else {
            wallet.release(price);
        }
        answer
    }

    /// Whether the drive has all that paying takes.
    pub fn may_pay(&self) -> Result<(), Stop> {
        self.wallet().map(drop)
    }

    fn wallet(&self) -> Result<&Wallet, Stop> {
        let remedy = "Pass --allow pay and --ceiling, and put a wallet's key in ROADTEST_WALLET_KEY.";
        self.require(Consent::Pay).map_err(|stop| stop.with_remedy(remedy))?;
        let lacking =
            || Stop::new(Cause::NoConsent, "The drive had no wallet key, or no ceiling.").with_remedy(remedy);
        self.shared.settings.wallet.as_ref().ok_or_else(lacking)
    }
}
