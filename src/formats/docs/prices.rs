//! Prices in a page's text: what they are, what each is per and what it buys.

use crate::formats::text::pattern::{Pattern, pattern};
use crate::formats::text::prose::{quote, shorten};

/// A passage for each part of a price list that the text has.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Prices {
    pub price: Option<String>,
    /// What a price is per.
    pub unit: Option<String>,
    /// The plan, or for usage pricing the resource.
    pub plan: Option<String>,
    pub limit: Option<String>,
    /// What happens beyond a limit.
    pub overage: Option<String>,
    /// Whether a price is per amount used, which leaves no allowance to exceed.
    pub is_metered: bool,
}

impl Prices {
    pub fn read(text: &str) -> Self {
        let amount = pattern!(
            r"(?x) [$€£¥₹]\s?\d | \b(USD|EUR|GBP|CHF|USDC)\s?\d
              | \d\s?([$€£¥₹¢円]|(USD|EUR|GBP|CHF|USDC|dollars?|euros?|cents?|kr|zł)\b)"
        );
        let unit = pattern!(
            r"(?x) \b(per|each|every)\s+\w | \ban?\s(month|year|day|seat|user|call|request)\b
              | \b(monthly|yearly|annually|one[-\s]time|lifetime)\b | (^|[\d\s€$£])/\s?(\d|[a-z]{2})"
        );
        let lines: Vec<&str> = text.lines().collect();
        // Layouts put a price's sign, figure and unit on lines of their own, or the unit in a table's head.
        let around =
            |at: usize, before: usize| lines[at.saturating_sub(before)..lines.len().min(at + 3)].join(" ");
        let starts_price = |at: &usize| {
            amount.is_match(lines[*at])
                || (lines[*at].chars().count() == 1 && amount.is_match(&around(*at, 0)))
        };
        let priced: Vec<usize> = (0..lines.len()).filter(starts_price).collect();
        let Some(&first) = priced.first() else { return Self::default() };
        let beside_prices: Vec<String> = priced.iter().map(|at| around(*at, 0)).collect();
        let beside = |wanted: &Pattern| {
            beside_prices.iter().find(|near| wanted.is_match(near)).map(|near| shorten(near))
        };
        let for_all =
            pattern!(r"\b(prices?|costs?|billed|billing)\b.{0,80}\b(per \w|monthly|yearly|annually)");
        let metered = beside(pattern!(
            r"(?x) (\b(per|an?|each)\s|/\s?) ([\d,.]+\s?[km]?\s|million\s|thousand\s)? (\w+\s)?
              (request|call|token|message|[gmt]i?b|minute|second|hour|event|credit)s?\b"
        ));
        let plan = pattern!(
            r"\b(plan|tier|free|starter|hobby|basic|standard|pro|plus|premium|team|business|growth|scale|enterprise)\b"
        );
        let limit = pattern!(
            r"(?x) \b(up\sto|includes?|included|limit(ed|s)?)\b.*\d | \bunlimited\b | \d\s?[gmt]i?b\b
              | (^|\s)\d[\d,.]*\s?[km]?\s+[a-z]+s\b"
        );
        let overage = pattern!(
            r"(?x) \b(overages?|additional|extra|beyond|exceed\w*|thereafter|after\sthat|hard\s(limit|cap))\b
              | \b(over|past|reach|hit)\s(the|your|a)\b | \bthen\s[$€£\d]"
        );
        let label = || priced.iter().find_map(|at| label_of(&lines, *at));
        Self {
            price: quote(lines[first], amount).or_else(|| Some(shorten(&around(first, 0)))),
            unit: beside(unit).or_else(|| quote(text, for_all)),
            plan: quote(text, plan).or_else(|| metered.clone()).or_else(label),
            limit: quote(text, limit),
            overage: quote(text, overage),
            is_metered: metered.is_some(),
        }
    }
}

/// The name that a price stands beside or under: its row's first cell, or a short line just above.
fn label_of(lines: &[&str], at: usize) -> Option<String> {
    let is_name = |text: &&str| {
        pattern!(r"^[^\d$€£][^$€£]{1,30}$").is_match(text) && !pattern!(r"pric|cost|^from$").is_match(text)
    };
    let cell = lines[at].split_once(['|', ':']).map(|(cell, _)| cell.trim());
    cell.into_iter().chain(lines[at.saturating_sub(2)..at].iter().rev().copied()).find(is_name).map(shorten)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_card_whose_parts_are_on_separate_lines() {
        let prices =
            Prices::read("Pricing\nSeedling\n$\n19\n/mo\nUp to 5 projects\nEach extra one is refused.");
        assert_eq!(prices.price.as_deref(), Some("$ 19 /mo"));
        assert_eq!(prices.plan.as_deref(), Some("Seedling"));
        assert!(
            prices.unit.is_some() && prices.limit.is_some() && prices.overage.is_some() && !prices.is_metered
        );
    }

    #[test]
    fn usage_pricing_names_a_resource() {
        let prices = Prices::read("Lookups cost 0,40 € per 1000 requests");
        assert!(prices.is_metered && prices.plan.is_some() && prices.unit.is_some());
    }

    #[test]
    fn a_table_may_name_things_with_figures_and_have_its_unit_above() {
        let prices = Prices::read("The price goes by the size of what you send, per page.\nScanner 3.1 | $2");
        assert!(prices.unit.is_some() && prices.plan.as_deref() == Some("Scanner 3.1"));
    }

    #[test]
    fn a_unit_far_from_any_price_is_not_its_unit() {
        let prices = Prices::read("We ship every week.\nTeam plan\n$49\nContact us and/or sales");
        assert!(prices.price.is_some() && prices.unit.is_none());
        assert_eq!(Prices::read("Team plan\nAsk us, per month"), Prices::default());
    }
}
