//! Amounts of money, kept exactly.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

const DECIMALS: u32 = 6;
const WHOLE: u64 = 10_u64.pow(DECIMALS);

/// Dollars, to the millionth. A dollar stablecoin counts at face value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Money(u64);

impl Money {
    pub const ZERO: Self = Self(0);

    /// An amount in a token's smallest unit. It rounds up, so that no spending goes uncounted.
    pub fn from_units(units: u128, decimals: u32) -> Option<Self> {
        let millionths = match decimals.checked_sub(DECIMALS) {
            Some(finer) => units.div_ceil(10_u128.checked_pow(finer)?),
            None => units.checked_mul(10_u128.pow(DECIMALS - decimals))?,
        };
        millionths.try_into().ok().map(Self)
    }

    /// A JSON number or string that counts whole dollars.
    pub fn from_json(value: &Value) -> Option<Self> {
        match value {
            Value::String(text) => text.parse().ok(),
            // Unlike serde_json, `f64` never writes an exponent.
            other => other.as_f64()?.to_string().parse().ok(),
        }
    }

    pub fn checked_sub(self, other: Self) -> Option<Self> {
        self.0.checked_sub(other.0).map(Self)
    }

    pub fn saturating_add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }

    /// One of `parts` equal shares, rounded down.
    pub fn share(self, parts: u64) -> Self {
        Self(self.0 / parts.max(1))
    }
}

impl FromStr for Money {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let figure = text.trim().trim_start_matches('$');
        let (whole, fraction) = figure.split_once('.').unwrap_or((figure, ""));
        let digits = format!("{whole}{fraction}");
        let units = if digits.bytes().all(|byte| byte.is_ascii_digit()) { digits.parse().ok() } else { None };
        units
            .and_then(|units| Self::from_units(units, fraction.len().try_into().ok()?))
            .ok_or_else(|| format!("`{text}` is not an amount in dollars; write it as 0.50"))
    }
}

impl fmt::Display for Money {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fraction = format!("{:06}", self.0 % WHOLE);
        write!(formatter, "${}.{:0<2}", self.0 / WHOLE, fraction.trim_end_matches('0'))
    }
}

impl Serialize for Money {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Money {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        Self::from_json(&value).ok_or_else(|| {
            de::Error::custom(format!("{value} is not an amount in dollars; write it as 0.50"))
        })
    }
}
