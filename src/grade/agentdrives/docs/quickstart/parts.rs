//! What one page gives of a quickstart's three parts.

use crate::formats::page::{CodeBlock, Form, Page};
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::excerpt;
use crate::grade::views::Docs;
use crate::lexicon::claims::{
    Setting, may_tell_how_to_get_one, posts_for_one, tells_how_to_get_one, with_source,
};
use crate::lexicon::first_call::{
    answer, calls_named_host, is_template, may_miss_the_api, mention_of_answer, requests, use_of_product,
    whole_call,
};
use crate::trace::Stop;

pub(super) const PARTS: [&str; 3] = ["how to get a credential", "a complete request", "the expected answer"];

/// What the docs as a whole tell of the product.
pub(super) struct Product {
    names: Vec<String>,
    is_keyless: bool,
    /// Its API is on a host that bears its name, so a call to any other may be somebody else's.
    has_named_host: bool,
}

impl Product {
    pub fn of(docs: &Docs<'_>, is_keyless: bool) -> Self {
        let names = docs.site.names();
        let mut code = docs.texts.iter().flat_map(|(_, page)| &page.code);
        Self { has_named_host: code.any(|block| calls_named_host(block, &names)), names, is_keyless }
    }

    /// The words that show each part.
    pub fn parts(&self, page: &Page) -> [Option<String>; 3] {
        let mut requests = requests(page);
        requests.retain(|block| !is_template(block));
        if self.has_named_host {
            requests.retain(|block| !may_miss_the_api(block, page, &self.names));
        }
        // A call that signs up is how one gets a credential, and counts as the first call only where there is no other.
        let gets_in =
            |block: &&CodeBlock| posts_for_one(&block.text) || pattern!(r"/auth/").is_match(&block.text);
        if !requests.iter().all(gets_in) {
            requests.retain(|block| !gets_in(block));
        }
        let credential = self.step(page).or(self.is_keyless.then(|| "The product needs none.".to_owned()));
        [credential, whole_call(page, &requests, &self.names), answer(page, &requests)]
    }

    fn step(&self, page: &Page) -> Option<String> {
        let (setting, statements) = (Setting::new(page, &self.names), page.statements());
        let says_where =
            pattern!(r"\b(dashboard|settings|console|portal|(keys?|tokens?) page|click|cli)\b|[→>›]");
        let mut steps: Vec<_> =
            statements.iter().enumerate().filter(|(_, it)| tells_how_to_get_one(it, &setting)).collect();
        steps.sort_by_cached_key(|(_, step)| {
            let is_vague = (step.form == Form::Code, !says_where.is_match(&page.quotation(step)));
            (is_vague, page.is_summed_up_by(step), step.form != Form::Heading, !step.is_whole())
        });
        steps.into_iter().find_map(|(at, _)| with_source(&statements, at, &setting))
    }

    /// For each part that was not `found`, the words that may give it though the rules cannot tell.
    pub fn doubts(&self, page: &Page, found: &[Option<String>; 3]) -> [Option<Stop>; 3] {
        let setting = Setting::new(page, &self.names);
        let step = || {
            let statements = page.statements();
            let bare = statements.iter().find(|it| tells_how_to_get_one(it, &setting));
            Some(page.quotation(
                bare.or_else(|| statements.iter().find(|it| may_tell_how_to_get_one(it, &setting)))?,
            ))
        };
        let call = || requests(page).first().copied().or_else(|| use_of_product(page, &self.names));
        let answer = || Some(page.quotation(&mention_of_answer(page, call()?)?));
        let searches: [&dyn Fn() -> Option<String>; 3] = [&step, &|| Some(call()?.text.clone()), &answer];
        std::array::from_fn(|part| {
            if found[part].is_some() {
                return None;
            }
            let (path, name, words) = (page.url.path(), PARTS[part], excerpt(&searches[part]()?, 0));
            Some(Stop::undecided(format!("The rules cannot tell whether {path} gives {name}: \"{words}\"")))
        })
    }
}
