//! DOCS-10: a page or section that tells an agent its way in, its surface and its limits.

use crate::formats::page::{Heading, Page};
use crate::formats::text::pattern::{Pattern, pattern};
use crate::formats::text::prose::{quote, shorten};
use crate::grade::panel::best_page;
use crate::grade::views::{Docs, Passage};
use crate::grade::{Class, Clause, Finding, Rule, Views, listed};
use crate::lexicon::topic::{Topic, addresses_agents, is_changelog, is_reference, page_key};
use crate::trace::{Document, Question, Sought, Stop};

pub(super) const RULE: Rule = Rule {
    id: "DOCS-10",
    class: Class::Advanced,
    title: "Agents have a guide of their own",
    method: "Takes the best page or section for agents, or on MCP, from the docs read and llms.txt. Pass: its title \
        and headings name how an agent gets in, which surface to use, and its limits. Partly: one or two of those. \
        Fail: there is no such page. Strict: the text under the headings gives the three answers too.",
    advice: "Add a page for agents with a heading each for signing in, the API or MCP server to use, and rate limits.",
    grade: |views: &Views<'_>| {
        views.with_docs(|docs| docs.unless_unread(&[Topic::Agents, Topic::Mcp], grade(views, docs)))
    },
};

struct Guide<'v> {
    document: &'v Document,
    page: &'v Page,
    /// Its title and headings, a line each.
    outline: String,
    text: &'v str,
}

impl Guide<'_> {
    /// The heading that has `words`, after the guide's title. One that names a protocol or signing in is plainest.
    fn heading_that(&self, words: &Pattern) -> Option<String> {
        let is_plain = pattern!(r"\b(mcp|model context protocol|rest|graphql|cli|sdks?|o?auth\w*)\b");
        // A tool's parameters may have any name, and a list of errors tells of no way in.
        let is_other = pattern!(r"^\w+\(|\berrors$");
        let having = self.outline.lines().filter(|line| words.is_match(line) && !is_other.is_match(line));
        let heading = having.min_by_key(|line| !is_plain.is_match(line))?;
        let title = self.outline.lines().next()?;
        Some(shorten(&if heading == title { title.to_owned() } else { format!("{title} … {heading}") }))
    }

    /// The strict clauses: what the text under the headings answers.
    fn answers(&self) -> Vec<Clause> {
        let is_text = |line: &&str| !self.outline.lines().any(|heading| heading == *line);
        let body = self.text.lines().filter(is_text).collect::<Vec<_>>().join("\n");
        let clause =
            |(name, _, answers)| self.clause(&format!("The text gives {name}"), quote(&body, answers));
        questions().map(clause).map(Clause::for_strict).into()
    }

    fn clause(&self, text: &str, words: Option<String>) -> Clause {
        match words {
            Some(words) => Passage::on_page(self.document, self.page, words).clause(text),
            None => Clause::new(text, false, [self.document.seq()]),
        }
    }
}

/// Each question, the words by which a heading names it, and those by which a text answers it.
fn questions() -> [(&'static str, &'static Pattern, &'static Pattern); 3] {
    [
        (
            "how an agent gets in",
            pattern!(
                r"(?m)\b(auth(\b|entic|ori[sz])|oauth|sign(ing)?[ -]?(up|in)|log(ging)?[ -]?in|(api|an?|your|access|and|secret) (keys?|tokens?)\b|(keys?|tokens?)(\s*$| and\b)|credentials?(\s*$|s\b| and\b)|regist(ration|er(\s*$|\s+(an?|your|for|with|as)\b))|get(s|ting)? (in|access)\b|way in\b|onboard)"
            ),
            pattern!(
                r"\b(oauth|api[ _-]?keys?|bearer|tokens?|signs?[ -]?(up|in)|register|credentials?|no (auth\w*|key|account))\b"
            ),
        ),
        (
            "which surface to use",
            pattern!(
                r"(?m)\b(mcp|model context protocol|rest|graphql|cli|sdks?|endpoints?|surfaces?|tools|skills?|api(\s*$|\s+[^k]))\b"
            ),
            pattern!(r"\b(mcp|rest|graphql|cli|sdks?|endpoints?|api)\b"),
        ),
        (
            "its limits",
            pattern!(
                r"(?m)(^\W*|[,:&] |\b(rate|usage|request|api|plan|agents?|call|tool|size|and|the|its|your|our|which|what|known|current)[ -])(limit(s|ations?)?\b|limiting(\s*$| and\b)|restrict)|\blimits\s*$|\b(quota|throttl)"
            ),
            pattern!(
                r"\d.{0,40}\b(per|an?|each|every|at most|maximum)\b|\b(at most|up to|maximum|limit\w*)\b.{0,40}\d|\bno (rate )?limits?\b|\bunlimited\b"
            ),
        ),
    ]
}

const CLAUSES: [(Question, &str); 3] = [
    (Question::TellsAgentsWayIn, "A heading names how an agent gets in"),
    (Question::TellsAgentsSurface, "A heading names which surface to use"),
    (Question::TellsAgentsLimits, "A heading names its limits"),
];

fn grade(views: &Views<'_>, docs: &Docs<'_>) -> Finding {
    let rest = |document: &Document, page: &Page| {
        let outline = outline(page.heading(), &page.headings);
        Guide { document, page, outline, text: &page.text }.answers()
    };
    best_page(by_rules(docs), &CLAUSES, rest, docs, views)
}

fn by_rules(docs: &Docs<'_>) -> Finding {
    let named = |guide: &Guide<'_>| questions().map(|(_, names, _)| guide.heading_that(names));
    let names = docs.site.names();
    let (unclear, own): (Vec<_>, Vec<_>) =
        guides(docs).into_iter().partition(|it| may_be_on_other_servers(it.text, &names));
    if let ([], [guide, ..]) = (&own[..], &unclear[..]) {
        let path = guide.page.url.path();
        let reason =
            format!("{path} is on MCP servers, but the rules cannot tell whether one is the product's.");
        return Finding::not_measured(Stop::unclear_page(reason)).of_page(guide.document.seq());
    }
    let best = own.into_iter().rev().max_by_key(|guide| named(guide).iter().flatten().count());
    let found = best.as_ref().map(named).unwrap_or_default();
    if let Some(stop) = docs.illegible()
        && found.iter().any(Option::is_none)
    {
        return Finding::not_measured(stop);
    }
    let Some(guide) = best else {
        return docs.missing("No page or section is written for agents, or is on MCP.");
    };
    let (seq, path) = (guide.document.seq(), guide.page.url.path());
    let lacking: Vec<&str> = questions()
        .iter()
        .zip(&found)
        .filter(|(_, found)| found.is_none())
        .map(|((name, ..), _)| *name)
        .collect();
    let summary = if lacking.is_empty() {
        format!("The headings of {path} name how an agent gets in, which surface to use and its limits.")
    } else if lacking.len() == found.len() {
        format!("No page tells an agent its way in, its surface or its limits. The nearest is {path}.")
    } else {
        format!("The headings of {path} do not name {}.", listed(&lacking))
    };
    let headed = CLAUSES
        .into_iter()
        .zip(found)
        .map(|((question, text), words)| guide.clause(text, words).asking(question));
    Finding::of_clauses(summary, headed).declared().of_page(seq).with(guide.answers())
}

fn outline(title: &str, headings: &[Heading]) -> String {
    let headings = headings.iter().map(|heading| heading.text.as_str());
    [title].into_iter().chain(headings).collect::<Vec<_>>().join("\n")
}

fn guides<'v>(docs: &Docs<'v>) -> Vec<Guide<'v>> {
    const MANY_PAGES: usize = 5;
    // Where agents are what the product builds, a title that is only that word is about those.
    let on_agents = docs.texts.iter().filter(|(_, page)| pattern!(r"\bagents?\b").is_match(page.heading()));
    let builds_agents = on_agents.filter(|(_, page)| !addresses_agents(page.heading())).count() >= MANY_PAGES;
    let addresses_agents =
        |title: &str| addresses_agents(title) && !(builds_agents && pattern!(r"^agents?$").is_match(title));
    let mut guides = Vec::new();
    for &(document, page) in &docs.texts {
        if is_no_guide(page) {
            continue;
        }
        let is_index = document.sought() == Sought::LlmsTxt;
        let key = page_key(&page.url).replace(['-', '_'], " ");
        let mut parts = key.rsplit('/');
        let (name, folder) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        // The first page of a folder takes its subject from the folder.
        let opens_folder = (Topic::Quickstart.is_named_by(name)
            || pattern!(r"^(intro|overview|setup|connect)").is_match(name))
            && Topic::Mcp.is_named_by(folder)
            && !addresses_agents(page.heading());
        let title =
            if opens_folder { format!("{folder}: {}", page.heading()) } else { page.heading().to_owned() };
        let is_on_their_server = !builds_agents
            && pattern!(r"^agents?\b").is_match(&title)
            && page.headings.iter().any(|it| Topic::Mcp.is_named_by(&it.text));
        if !is_index && (addresses_agents(&title) || addresses_agents(name) || is_on_their_server) {
            guides.push(Guide { document, page, outline: outline(&title, &page.headings), text: &page.text });
        }
        for section in page
            .sections()
            .filter(|section| section.heading.level > 1 && addresses_agents(&section.heading.text))
        {
            guides.push(Guide {
                document,
                page,
                outline: outline(&section.heading.text, section.subheadings),
                text: section.text,
            });
        }
    }
    guides
}

/// Whether the text keeps speaking of any MCP server, and never of one with the product's name.
fn may_be_on_other_servers(text: &str, names: &[String]) -> bool {
    let any = pattern!(r"\bmcp servers\b|\b(your|an|any|each) (own |remote |custom )?mcp server");
    let named = pattern!(r"(\S+ ){0,3}\S*mcp\S*( add .*|servers\W+\w+)?|\S+ model context");
    let is_own = |words: &str| {
        let words = words.to_lowercase();
        pattern!(r"\bour\b").is_match(&words) || names.iter().any(|name| words.contains(name.as_str()))
    };
    any.find_iter(text).count() >= 2 && !named.find_iter(text).any(|found| is_own(found.as_str()))
}

/// Whether the page only helps with failures, lists changes, describes one call or the product's own agents, or tells
/// how the product itself connects to the MCP servers of others.
fn is_no_guide(page: &Page) -> bool {
    let manages_one = pattern!(r"^(creat|delet|updat)(e|ing) an agent$");
    let of_others = pattern!(r"\b(external|third.party|custom|your own) (mcp )?servers\b|^mcp servers$");
    pattern!(r"^(\w+ )?troubleshoot").is_match(page.heading())
        || (is_reference("", &page.url)
            && pattern!(r"^(create|list|update|delete) ").is_match(page.heading()))
        || (pattern!(r"^agents?$").is_match(page.heading())
            && page.headings.iter().any(|it| manages_one.is_match(&it.text)))
        || pattern!(r"^build(ing)? (an?|your) .*\bagent\b").is_match(page.heading())
        || is_changelog(page.heading(), &page.url)
        || (Topic::Mcp.is_named_by(page.heading())
            && page.headings.iter().any(|it| of_others.is_match(&it.text)))
}
