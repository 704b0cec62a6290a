//! Which links lead to a product's terms, and to the policies that those take in.

use crate::formats::page::Link;
use crate::formats::text::path::last_segment;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;

/// How plainly a link names the terms, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Naming {
    /// "Legal": a page that may list them.
    Legal,
    /// "Terms", which in docs may be a glossary or a search filter.
    Bare,
    /// "Terms of Service" and the like.
    Full,
}

impl Naming {
    pub fn of(link: &Link) -> Option<Self> {
        const LONGEST_LABEL: usize = 8;
        let file = last_segment(link.url.path());
        let names = [link.text.as_str(), file.split('.').next().unwrap_or_default()].map(Words::of);
        let names = names.iter().map(Words::as_slice).filter(|words| words.len() <= LONGEST_LABEL);
        names.filter_map(|words| Self::of_name(&words.join(" "))).max()
    }

    fn of_name(name: &str) -> Option<Self> {
        let full = pattern!(
            r"(?x) \bterms\s?(of\s?(service|use)|(and\s?)?conditions) | \bconditions\sof\s(use|service) | \bacceptable\suse
              | \b(user|customer|services?|subscription|subscriber|developer|cloud)\s(agreement|terms)\b
              | ^(tos|to\ss|t\scs?|eula|msa|aup|agb|cgu|nutzungsbedingungen)$"
        );
        if full.is_match(name) {
            Some(Self::Full)
        } else if pattern!(r"^(\w+ )?terms( (and )?(privacy|policies))?$").is_match(name) {
            Some(Self::Bare)
        } else {
            pattern!(r"^(legal|policies)( (notices?|information|center|hub))?$")
                .is_match(name)
                .then_some(Self::Legal)
        }
    }
}

/// Whether a link in the terms leads to more rules on how the product may be used.
pub(crate) fn is_policy(link: &Link) -> bool {
    let on_use = pattern!(
        r"\b(use|usage|abuse|api|bots?|automation|account)[\s_-](polic|rules|guidelines|restrictions)"
    );
    Naming::of(link) >= Some(Naming::Bare) || on_use.is_match(&link.text) || on_use.is_match(link.url.path())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexicon::labelled::score;

    const EXAMPLES: &str = "
Some(Full): [Terms of Service /t, Read them /legal/terms-of-use.pdf, Customer Agreement /a, ToS /x, T&Cs /y]
Some(Bare): [Terms /t, Here /legal/terms, Terms & Privacy /p]
Some(Legal): [Legal /l, Policies /p]
None: [Privacy Policy /privacy, Long-term storage /storage, How we think in terms of teams /blog/teams]
";

    fn link(text: &str) -> Link {
        let (label, path) = text.rsplit_once(' ').unwrap();
        Link::described(format!("https://a.example{path}").parse().unwrap(), Some(label), None, None)
    }

    #[test]
    fn rates_links_by_label_and_file_name() {
        score("links to terms", EXAMPLES, |text| Naming::of(&link(text)));
    }

    #[test]
    fn policies_on_use_are_told_from_other_policies() {
        let examples = "
'true': [Acceptable Use Policy /a, our rules /legal/api-guidelines, Developer Terms /d]
'false': [Privacy Policy /privacy, Cookie Policy /cookies, Refunds /legal/refunds]
";
        score("links to policies", examples, |text| is_policy(&link(text)));
    }
}
