//! PAY-01 to PAY-06.

use crate::grade::{Class, Rule, Section};

pub(super) const SECTION: Section = Section {
    id: "pay",
    title: "Pay",
    rules: &[
        Rule::pending("PAY-01", Class::Recommended, "No card is needed to start"),
        Rule::pending("PAY-02", Class::Advanced, "Calls can be paid by x402 or MPP"),
        Rule::pending("PAY-03", Class::Recommended, "A plan can be bought by API"),
        Rule::pending("PAY-04", Class::Recommended, "Payments are idempotent and receipted"),
        Rule::pending("PAY-05", Class::Advanced, "Spend can be read and capped"),
        Rule::pending("PAY-06", Class::Core, "Buying needs no person"),
    ],
};
