//! Unguessable values from the operating system.

pub(crate) fn bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system gives random bytes");
    bytes
}

/// `2 * N` lowercase hex digits.
pub(crate) fn hex<const N: usize>() -> String {
    ::hex::encode(bytes::<N>())
}

/// A version 4 UUID.
pub(crate) fn uuid() -> String {
    let digits = hex::<16>();
    format!("{}-{}-4{}-8{}-{}", &digits[..8], &digits[8..12], &digits[13..16], &digits[17..20], &digits[20..])
}
