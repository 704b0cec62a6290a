//! The networks and tokens that roadtest knows by name.

use serde::{Deserialize, Serialize};

use super::Offer;
use crate::formats::text::words::Words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Network {
    /// In CAIP-2 form.
    pub id: &'static str,
    /// As x402 version 1 writes it.
    pub name: &'static str,
    pub is_test: bool,
}

/// A test network stands before its main one, whose name is part of its own.
const NETWORKS: [Network; 12] = [
    Network { id: "eip155:84532", name: "base-sepolia", is_test: true },
    Network { id: "eip155:8453", name: "base", is_test: false },
    Network { id: "eip155:43113", name: "avalanche-fuji", is_test: true },
    Network { id: "eip155:43114", name: "avalanche", is_test: false },
    Network { id: "eip155:80002", name: "polygon-amoy", is_test: true },
    Network { id: "eip155:137", name: "polygon", is_test: false },
    Network { id: "eip155:11155111", name: "sepolia", is_test: true },
    Network { id: "eip155:1", name: "ethereum", is_test: false },
    Network { id: "eip155:42431", name: "tempo-testnet", is_test: true },
    Network { id: "eip155:4217", name: "tempo", is_test: false },
    Network { id: "solana:EtWTRABZaYq6iMfeYKouRu166VU2xqa1", name: "solana-devnet", is_test: true },
    Network { id: "solana:5eykt4UsFv8P8NJdTREpY1vzqKqZKvdp", name: "solana", is_test: false },
];

/// Network, address and EIP-712 name.
const USDC: [(&str, &str, &str); 2] = [
    ("eip155:84532", "0x036CbD53842c5426634e7929541eC2318f3dCF7e", "USDC"),
    ("eip155:8453", "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913", "USD Coin"),
];

impl Network {
    pub fn find(id_or_name: &str) -> Option<Self> {
        NETWORKS.into_iter().find(|network| network.id == id_or_name || network.name == id_or_name)
    }

    /// The networks that a sentence about payment names in words.
    pub fn named_in(sentence: &str) -> Vec<Self> {
        // "Base" is a network only as a name of its own, not in "base URL" or "base price".
        let sentence =
            crate::formats::text::pattern::pattern!(r"(?-i:base)\b[^-]|\bbase (url|price|plan|rate|fee)")
                .replace_all(sentence, " ");
        let mut rest = format!(" {} ", Words::of(&sentence).as_slice().join(" "));
        let is_named = |network: &Self| {
            let name = format!(" {} ", network.name.replace('-', " "));
            let named = rest.contains(&name);
            rest = rest.replace(&name, " ");
            named
        };
        NETWORKS.into_iter().filter(is_named).collect()
    }
}

/// An EIP-3009 token. One whole token counts as one dollar.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Asset {
    /// In CAIP-2 form, such as `eip155:8453`.
    pub network: String,
    /// The address of the token's contract.
    pub address: String,
    pub decimals: u32,
    /// The name in the token's EIP-712 domain. MPP challenges do not state it.
    pub name: String,
    /// The version in the token's EIP-712 domain.
    pub version: String,
}

impl Asset {
    pub fn known() -> Vec<Self> {
        let usdc = |(network, address, name): (&str, &str, &str)| Self {
            network: network.into(),
            address: address.into(),
            decimals: 6,
            name: name.into(),
            version: "2".into(),
        };
        USDC.map(usdc).into()
    }

    pub fn is_on_test_network(&self) -> bool {
        Network::find(&self.network).is_some_and(|network| network.is_test)
    }

    pub fn chain_id(&self) -> Option<u64> {
        self.network.strip_prefix("eip155:")?.parse().ok()
    }

    pub fn is_asked_by(&self, offer: &Offer) -> bool {
        offer.network.as_ref() == Some(&self.network) && offer.asset.eq_ignore_ascii_case(&self.address)
    }
}
