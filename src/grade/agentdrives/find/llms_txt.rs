//! FIND-02: an llms.txt that is well formed and whose links work.

use crate::formats::discovery::llms::LlmsTxt;
use crate::grade::views::any_of;
use crate::grade::{Class, Clause, Finding, Rule, Verdict, Views, listed};
use crate::trace::{Cause, Document, FailureKind, Presence, Site, Sought, Stop};

pub(super) const RULE: Rule = Rule {
    id: "FIND-02",
    class: Class::Recommended,
    title: "A working llms.txt",
    method: "The llms.txt nearest to the docs must be text that opens with a `#` title, has a `>` summary and `##` \
        sections of Markdown links, and is under 50,000 characters; its first five links must answer. No file, or \
        all five dead: fail. Any other defect: partly. Strict: every link, up to 200, answers, and most doc pages \
        link to the file.",
    advice: "Serve /llms.txt as Markdown with a title, a one-line summary and sections of links that work. Link to \
        it from each doc page, for example with `<link rel=\"describedby\">`.",
    grade,
};

const MOST_CHARACTERS: usize = 50_000;
const LINKS_OPENED: usize = 5;

fn grade(views: &Views<'_>) -> Finding {
    let site = views.site();
    let Some(document) = site.llms_txt() else {
        return any_of(views, site.documents(Sought::LlmsTxt), |_| Ok(String::new()));
    };
    let file = LlmsTxt::parse(document.text(), document.url());
    let links: Vec<&Document> = site.documents(Sought::LlmsLink).collect();
    let was_asked = |link: &&Document| link.exchange().is_some() && !link.is_out_of_scope();
    let opened: Vec<&Document> = links.iter().copied().filter(was_asked).take(LINKS_OPENED).collect();
    let is_dead = |link: &Document| is_dead(views, link);
    let unsettled = opened.iter().filter(|link| !is_dead(link)).find_map(|link| link.doubt());

    let form = [
        ("It opens with a # title", "no # title at its start", file.starts_with_title),
        ("It has a > summary", "no > summary", file.has_summary),
        ("It has ## sections of Markdown links", "no ## section of Markdown links", file.has_linked_section),
        ("It is under 50,000 characters", "50,000 characters or more", file.characters < MOST_CHARACTERS),
    ];
    let mut defects: Vec<String> =
        form.iter().filter(|(.., met)| !met).map(|(_, lack, _)| (*lack).to_owned()).collect();
    let dead = opened.iter().filter(|link| is_dead(link)).count();
    if dead > 0 {
        defects.push(format!("{dead} dead of the {} links opened", opened.len()));
    }
    let could_all_be_dead = dead > 0 && opened.iter().all(|link| is_dead(link) || link.doubt().is_some());
    if (defects.is_empty() && opened.is_empty())
        || (unsettled.is_some() && (defects.is_empty() || could_all_be_dead))
    {
        let doubt = unsettled.or_else(|| links.iter().find_map(|link| link.doubt()));
        return Finding::not_measured(
            doubt.unwrap_or_else(|| views.why_not(RULE.id, "Its links were not opened.")),
        );
    }
    let (verdict, summary) = if defects.is_empty() {
        (Verdict::Pass, format!("{} is well formed, and the links opened all answer.", document.path()))
    } else {
        let verdict = if dead > 0 && dead == opened.len() { Verdict::Fail } else { Verdict::Partly };
        (verdict, format!("{} has {}.", document.path(), listed(&defects)))
    };
    Finding::new(verdict, summary, [document.seq()])
        .with(form.map(|(text, _, met)| Clause::new(text, met, [document.seq()])))
        .with((!opened.is_empty()).then(|| all_answer(views, "The first five links answer", &opened)))
        .strict(all_answer(views, "Every link answers", &links))
        .strict(is_linked_from_docs(site))
        .unless_unseen(|| views.lost_look(&[Sought::LlmsTxt]))
}

/// An address that wants a credential or another method, as an API's does, still leads somewhere.
fn is_dead(views: &Views<'_>, link: &Document) -> bool {
    let Some(answer) = link.exchange() else { return false };
    let has_no_host = answer.failure.as_ref().is_some_and(|failure| failure.kind == FailureKind::Dns);
    let is_gone = *link.presence() == Presence::Absent && matches!(answer.status(), Some(404 | 410));
    // One 500 may be a slip. A second at the same address is not.
    let crashes =
        views.trace.exchanges().filter(|it| it.request.url == answer.request.url && it.status() == Some(500));
    *link.presence() == Presence::Soft404
        || is_gone
        || has_no_host
        || (answer.status() == Some(500) && crashes.count() > 1)
}

fn all_answer(views: &Views<'_>, text: &str, links: &[&Document]) -> Clause {
    let dead: Vec<&Document> = links.iter().copied().filter(|link| is_dead(views, link)).collect();
    if !dead.is_empty() {
        let outcomes: Vec<String> = dead.iter().map(|link| link.outcome()).collect();
        return Clause::new(text, false, dead.iter().map(|link| link.seq())).detail(listed(&outcomes));
    }
    match links.iter().find_map(|link| link.doubt()) {
        Some(stop) => Clause::unchecked(text, stop),
        None => Clause::new(text, true, links.iter().take(LINKS_OPENED).map(|link| link.seq())),
    }
}

fn is_linked_from_docs(site: &Site) -> Clause {
    let text = "Doc pages link to it";
    let pages: Vec<&Document> = site.doc_pages().map(|(page, _)| page).collect();
    let Some(first) = pages.first() else {
        return Clause::unchecked(text, Stop::new(Cause::NotMet, "No doc page was read."));
    };
    let links_to_it =
        |page: &&&Document| page.links().iter().any(|link| link.url.path().ends_with("/llms.txt"));
    let linking = pages.iter().filter(links_to_it).count();
    Clause::new(text, linking * 2 > pages.len(), [first.seq()])
        .detail(format!("{linking} of {} do.", pages.len()))
}
