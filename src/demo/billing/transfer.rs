//! Checks the signature on an EIP-3009 transfer, as the token's contract would.

use k256::ecdsa::{RecoveryId, Signature, VerifyingKey};
use serde_json::Value;
use sha3::{Digest, Keccak256};

pub(super) const CHAIN_ID: u64 = 84532;
pub(super) const TOKEN: &str = "0x036CbD53842c5426634e7929541eC2318f3dCF7e";
pub(super) const TOKEN_NAME: &str = "USDC";
pub(super) const TOKEN_VERSION: &str = "2";

/// The address that signed `transfer`, in lower case.
pub(super) fn signer(transfer: &Value, signature: &str) -> Option<String> {
    let bytes = hex::decode(signature.strip_prefix("0x")?).ok()?;
    let (v, r_and_s) = bytes.split_last()?;
    let recovery = RecoveryId::from_byte(v.checked_sub(27)?)?;
    let key = VerifyingKey::recover_from_prehash(
        &digest(transfer)?,
        &Signature::from_slice(r_and_s).ok()?,
        recovery,
    );
    let hash = Keccak256::digest(&key.ok()?.to_sec1_point(false).as_bytes()[1..]);
    Some(format!("0x{}", hex::encode(&hash[12..])))
}

pub(super) fn keccak_hex(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Keccak256::digest(bytes))
}

/// The EIP-712 encoding, built up as hex text.
fn digest(transfer: &Value) -> Option<Vec<u8>> {
    let word = |text: &str| match text.strip_prefix("0x") {
        Some(digits) => Some(format!("{digits:0>64}")),
        None => Some(format!("{:064x}", text.parse::<u128>().ok()?)),
    };
    let hash = |digits: String| hex::decode(digits).ok().map(keccak_hex);

    let domain = [
        "EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)",
        TOKEN_NAME,
        TOKEN_VERSION,
    ];
    let domain = format!("{}{CHAIN_ID:064x}{}", domain.map(keccak_hex).concat(), word(TOKEN)?);
    let fields = [
        ("address", "from"),
        ("address", "to"),
        ("uint256", "value"),
        ("uint256", "validAfter"),
        ("uint256", "validBefore"),
        ("bytes32", "nonce"),
    ];
    let members = fields.map(|(kind, name)| format!("{kind} {name}")).join(",");
    let mut message = keccak_hex(format!("TransferWithAuthorization({members})"));
    for (_, name) in fields {
        message += &word(transfer[name].as_str()?)?;
    }
    hex::decode(hash(format!("1901{}{}", hash(domain)?, hash(message)?))?).ok()
}
