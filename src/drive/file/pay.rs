//! `pay` in a drive file: the ceiling, the wallet and the tokens that it may spend.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{InputError, Mistake, Parsed};
use crate::formats::payment::{Asset, Money};
use crate::formats::text::pattern::pattern;
use crate::wire::wallet::{Spent, Wallet, WalletKey};

const USUAL_VARIABLE: &str = "ROADTEST_WALLET_KEY";

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct PaySettings {
    /// The most that the run may pay in dollars, all attempts together.
    #[schemars(with = "Option<f64>")]
    pub ceiling: Option<Parsed<Money>>,
    /// The environment variable that holds the wallet's private key. `ROADTEST_WALLET_KEY` by default.
    pub wallet_env: Option<String>,
    /// Tokens that may be spent besides USDC on Base Sepolia.
    #[serde(default)]
    pub assets: Vec<Asset>,
    /// Set by [`Self::load_key`].
    #[serde(skip)]
    pub key: Option<WalletKey>,
    /// Clones share it, so that attempts do too.
    #[serde(skip)]
    pub spent: Spent,
}

impl PaySettings {
    pub(super) fn check(&self) -> Result<(), Mistake> {
        let is_address = |text: &str| pattern!(r"^0x[0-9a-f]{40}$").is_match(text);
        for asset in &self.assets {
            let (value, mistake) = if asset.chain_id().is_none() {
                (&asset.network, Mistake::new("this is no EVM network", "write it like eip155:8453"))
            } else if !is_address(&asset.address) {
                (
                    &asset.address,
                    Mistake::new("this is no token address", "give 0x and 40 hex digits, in quotes"),
                )
            } else {
                continue;
            };
            return Err(mistake.at(value).at("assets").at("pay"));
        }
        Ok(())
    }

    /// Reads the key from the environment. Without one the drive goes on, and pays nothing.
    pub fn load_key(&mut self) -> Result<(), InputError> {
        let variable = self.wallet_env.as_deref().unwrap_or(USUAL_VARIABLE);
        match std::env::var(variable).ok().filter(|text| !text.trim().is_empty()) {
            _ if self.key.is_some() => {}
            Some(text) => {
                self.key = Some(text.parse().map_err(|why| InputError(format!("{variable} {why}")))?)
            }
            None if self.wallet_env.is_some() => {
                return Err(InputError(format!(
                    "{variable}, which `pay.wallet_env` names, is not set; export it"
                )));
            }
            None => {}
        }
        Ok(())
    }

    pub(in crate::drive) fn wallet(&self) -> Option<Wallet> {
        Some(Wallet::new(self.key.clone()?, self.ceiling.as_ref()?.0, self.spent.clone(), &self.assets))
    }
}
