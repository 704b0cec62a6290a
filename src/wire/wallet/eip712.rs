//! Signs an EIP-3009 `TransferWithAuthorization` as EIP-712 typed data. Both rails pay with one.

use k256::ecdsa::SigningKey;
use sha3::{Digest, Keccak256};

use crate::formats::payment::{Asset, SignedTransfer};

const DOMAIN_TYPE: &str =
    "EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)";
const TRANSFER_TYPE: &str = "TransferWithAuthorization(address from,address to,uint256 value,\
                             uint256 validAfter,uint256 validBefore,bytes32 nonce)";

type Word = [u8; 32];

pub(super) struct Transfer<'a> {
    pub asset: &'a Asset,
    pub to: &'a str,
    pub value: u128,
    pub valid_before: u64,
    pub nonce: Word,
}

impl Transfer<'_> {
    /// `None` if an address or the network is not an EVM one.
    pub fn sign(&self, key: &SigningKey) -> Option<SignedTransfer> {
        let from = address_of(key);
        let (signature, recovery) = key.sign_prehash_recoverable(&self.digest(&from)?);
        Some(SignedTransfer {
            from,
            to: self.to.to_owned(),
            value: self.value.to_string(),
            valid_after: "0".into(),
            valid_before: self.valid_before.to_string(),
            nonce: format!("0x{}", hex::encode(self.nonce)),
            signature: format!("0x{}{:02x}", hex::encode(signature.to_bytes()), 27 + recovery.to_byte()),
        })
    }

    fn digest(&self, from: &str) -> Option<Word> {
        let Asset { name, version, address: contract, .. } = self.asset;
        let domain = [
            keccak(DOMAIN_TYPE),
            keccak(name),
            keccak(version),
            number(self.asset.chain_id()?),
            address(contract)?,
        ];
        let message = [
            keccak(TRANSFER_TYPE),
            address(from)?,
            address(self.to)?,
            number(self.value),
            number(0_u8),
            number(self.valid_before),
            self.nonce,
        ];
        Some(keccak([b"\x19\x01".as_slice(), &keccak(domain.concat()), &keccak(message.concat())].concat()))
    }
}

/// With the EIP-55 checksum in its capitals, since some servers compare addresses as text.
pub(super) fn address_of(key: &SigningKey) -> String {
    let point = key.verifying_key().to_sec1_point(false);
    let digits = hex::encode(&keccak(&point.as_bytes()[1..])[12..]);
    let checksum = hex::encode(keccak(&digits));
    let cased = |(digit, check): (char, char)| if check >= '8' { digit.to_ascii_uppercase() } else { digit };
    format!("0x{}", digits.chars().zip(checksum.chars()).map(cased).collect::<String>())
}

pub(super) fn keccak(bytes: impl AsRef<[u8]>) -> Word {
    Keccak256::digest(bytes).into()
}

pub(super) fn address(text: &str) -> Option<Word> {
    let mut word = Word::default();
    hex::decode_to_slice(text.strip_prefix("0x")?, &mut word[12..]).ok()?;
    Some(word)
}

fn number(value: impl Into<u128>) -> Word {
    let mut word = Word::default();
    word[16..].copy_from_slice(&value.into().to_be_bytes());
    word
}
