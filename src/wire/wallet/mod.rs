//! The key that pays, the tokens that it may spend, and the ceiling on a whole run.

mod eip712;

use std::str::FromStr;
use std::sync::{Arc, Mutex, PoisonError};

use k256::ecdsa::SigningKey;

use super::random;
use crate::formats::payment::{Asset, Money, Offer, SignedTransfer};
use crate::trace::{Cause, SecretKind, Secrets, Stop};

/// Whoever holds a signed transfer can settle it, so it lapses soon whatever the server asks.
const MOST_SECONDS_VALID: u64 = 600;

/// It has no `Debug`, to keep it out of logs.
#[derive(Clone)]
pub(crate) struct WalletKey(SigningKey);

impl WalletKey {
    pub fn random() -> Self {
        std::iter::repeat_with(|| SigningKey::from_slice(&random::bytes::<32>()))
            .find_map(Result::ok)
            .map(Self)
            .expect("nearly any 32 bytes are a key")
    }
}

impl FromStr for WalletKey {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let bytes = hex::decode(text.trim().trim_start_matches("0x")).ok().filter(|bytes| bytes.len() == 32);
        let key = bytes.and_then(|bytes| SigningKey::from_slice(&bytes).ok());
        key.map(Self).ok_or("is not a private key; give its 64 hex digits")
    }
}

/// What has been committed so far. Clones share it.
#[derive(Clone, Default)]
pub(crate) struct Spent(Arc<Mutex<Money>>);

pub(crate) struct Wallet {
    key: WalletKey,
    ceiling: Money,
    spent: Spent,
    assets: Vec<Asset>,
}

/// A transfer that was counted against the ceiling, and then signed.
pub(super) struct Signed {
    pub transfer: SignedTransfer,
    pub amount: Money,
    pub left: Money,
}

impl Wallet {
    /// Besides the `named` assets, it spends the known ones on test networks.
    pub fn new(key: WalletKey, ceiling: Money, spent: Spent, named: &[Asset]) -> Self {
        let for_testing = Asset::known().into_iter().filter(Asset::is_on_test_network);
        Self { key, ceiling, spent, assets: named.iter().cloned().chain(for_testing).collect() }
    }

    /// What `offer` would cost, if this wallet may pay it at all. The offer's own word on decimals is not taken.
    pub(super) fn quote(&self, offer: &Offer) -> Result<(&Asset, Money), Stop> {
        let Offer { rail, scheme, asset, .. } = offer;
        if !offer.takes_signed_transfer() || eip712::address(&offer.pay_to).is_none() {
            return Err(Stop::new(
                Cause::NotImplemented,
                format!("roadtest cannot pay the {rail} offer `{scheme}`."),
            )
            .with_remedy("It pays offers that take a signed EIP-3009 transfer."));
        }
        let Some(allowed) = self.assets.iter().find(|allowed| allowed.is_asked_by(offer)) else {
            let network = offer.network.as_deref().unwrap_or("an unnamed network");
            return Err(Stop::new(
                Cause::NoConsent,
                format!("The wallet may not spend {asset} on {network}."),
            )
            .with_remedy("Name the token under `pay.assets` in a drive file."));
        };
        let price = offer.amount.and_then(|units| Money::from_units(units, allowed.decimals));
        Ok((allowed, price.ok_or_else(|| self.over_ceiling("The amount asked"))?))
    }

    pub(super) fn sign(&self, offer: &Offer, secrets: &Secrets) -> Result<Signed, Stop> {
        let (asset, amount) = self.quote(offer)?;
        let left = self.commit(amount)?;
        let seconds = offer.seconds_valid().unwrap_or(MOST_SECONDS_VALID).min(MOST_SECONDS_VALID);
        let transfer = eip712::Transfer {
            asset,
            to: &offer.pay_to,
            value: offer.amount.unwrap_or_default(),
            valid_before: jiff::Timestamp::now().as_second().unsigned_abs() + seconds,
            nonce: offer.nonce_source().map_or_else(random::bytes, eip712::keccak),
        };
        let transfer = transfer.sign(&self.key.0).ok_or_else(|| {
            Stop::stuck(format!("{} on {} is not an EVM token.", asset.address, asset.network))
                .with_remedy("Correct it under `pay.assets` in the drive file.")
        })?;
        secrets.learn(&transfer.signature, SecretKind::Password);
        Ok(Signed { transfer, amount, left })
    }

    /// Counts `amount` as spent, and returns what is left.
    pub(super) fn commit(&self, amount: Money) -> Result<Money, Stop> {
        let mut spent = self.spent.0.lock().unwrap_or_else(PoisonError::into_inner);
        let total = spent.saturating_add(amount);
        let left =
            self.ceiling.checked_sub(total).ok_or_else(|| self.over_ceiling(&format!("Paying {amount}")))?;
        *spent = total;
        Ok(left)
    }

    /// Takes back a commitment for which nothing was signed and which the product refused.
    pub(super) fn release(&self, amount: Money) {
        let mut spent = self.spent.0.lock().unwrap_or_else(PoisonError::into_inner);
        *spent = spent.checked_sub(amount).unwrap_or(Money::ZERO);
    }

    fn over_ceiling(&self, what: &str) -> Stop {
        Stop::new(
            Cause::OverLimit,
            format!("{what} would take the run past its ceiling of {}.", self.ceiling),
        )
        .with_remedy("Raise --ceiling.")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::formats::payment::offers;

    const PAY_TO: &str = "0x000000000000000000000000000000000000dEaD";

    fn wallet(ceiling: &str, spent: &Spent, named: &[Asset]) -> Wallet {
        Wallet::new(WalletKey::random(), ceiling.parse().unwrap(), spent.clone(), named)
    }

    fn offer(asset: &Asset, units: &str) -> Offer {
        let accepted = json!({ "scheme": "exact", "network": asset.network, "asset": asset.address, "amount": units, "payTo": PAY_TO });
        offers(&http::HeaderMap::new(), Some(&json!({ "x402Version": 2, "accepts": [accepted] }))).remove(0)
    }

    fn cause(wallet: &Wallet, offer: &Offer) -> Option<Cause> {
        wallet.sign(offer, &Secrets::default()).err().map(|stop| stop.cause)
    }

    #[test]
    fn attempts_share_one_ceiling_and_a_signature_counts_as_spent() {
        let (spent, test_usdc) = (Spent::default(), &Asset::known()[0]);
        let [first, second] = [wallet("0.05", &spent, &[]), wallet("0.05", &spent, &[])];
        assert_eq!(cause(&first, &offer(test_usdc, "30000")), None);
        assert_eq!(cause(&second, &offer(test_usdc, "20001")), Some(Cause::OverLimit));
        assert_eq!(cause(&second, &offer(test_usdc, &u128::MAX.to_string())), Some(Cause::OverLimit));
        assert_eq!(cause(&second, &offer(test_usdc, "20000")), None);
        assert_eq!(cause(&first, &offer(test_usdc, "1")), Some(Cause::OverLimit));
    }

    #[test]
    fn real_money_is_spent_only_when_the_user_names_it() {
        let real_usdc = Asset::known().into_iter().find(|asset| !asset.is_on_test_network()).unwrap();
        let asked = offer(&real_usdc, "1");
        assert_eq!(cause(&wallet("1", &Spent::default(), &[]), &asked), Some(Cause::NoConsent));
        assert_eq!(cause(&wallet("1", &Spent::default(), &[real_usdc]), &asked), None);
    }

    #[test]
    fn the_address_has_its_checksum() {
        let key: WalletKey = format!("{:064x}", 1).parse().unwrap();
        assert_eq!(eip712::address_of(&key.0), "0x7E5F4552091A69125d5DfCb7b8C2659029395Bdf");
    }
}
