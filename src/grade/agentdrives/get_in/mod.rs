//! IN-01 to IN-12.

use crate::grade::{Class, Rule, Section};

pub(super) const SECTION: Section = Section {
    id: "get-in",
    title: "Get in",
    rules: &[
        Rule::pending("IN-01", Class::Core, "An agent gets in alone"),
        Rule::pending("IN-02", Class::Recommended, "The way in suits an agent"),
        Rule::pending("IN-03", Class::Recommended, "The first call comes quickly"),
        Rule::pending("IN-04", Class::Core, "Signed requests meet no challenge"),
        Rule::pending("IN-05", Class::Recommended, "Sign-up asks only what an agent has"),
        Rule::pending("IN-06", Class::Recommended, "Keys are managed by API"),
        Rule::pending("IN-07", Class::Recommended, "OAuth follows the specs"),
        Rule::pending("IN-08", Class::Advanced, "Delegated sign-in needs no browser"),
        Rule::pending("IN-09", Class::Recommended, "An agent's account can be claimed"),
        Rule::pending("IN-10", Class::Core, "The terms permit agents"),
        Rule::pending("IN-11", Class::Recommended, "Each way in admits an agent"),
        Rule::pending("IN-12", Class::Recommended, "The best way in is agent-native"),
    ],
};
