//! The 80-point AI Agent Readiness Score for docs: five surface checks and a reading test.

use super::any_of;
use crate::formats::discovery::llms::LlmsTxt;
use crate::formats::docs::assistant;
use crate::formats::mcp::INITIALIZE;
use crate::formats::page::addresses_in;
use crate::formats::text::prose::word_count;
use crate::grade::panel::{READING_POINTS, reading_test};
use crate::grade::views::Docs;
use crate::grade::views::NoServer;
use crate::grade::{Class, Finding, Rule, RuleResult, RuleSet, Score, Section, Verdict, Views, counted};
use crate::trace::{Cause, Document, Sought, Stop};

pub(in crate::grade) const RULE_SET: RuleSet = RuleSet {
    id: "docs-score",
    title: "Docs readiness score",
    sections: &[
        Section {
            id: "docs-surface",
            title: "Agent surface",
            rules: &[LLMS_TXT, LLMS_FULL, MIRROR, MCP_SERVER, DOCS_AI],
        },
        Section { id: "docs-reading", title: "Reading", rules: &[READING_TEST] },
    ],
    score,
};

const LLMS_TXT: Rule = Rule {
    id: "llms-txt",
    class: Class::Scored,
    title: "llms.txt lists the docs",
    method: "10 points if an llms.txt at or above the docs root is text with at least two links.",
    advice: "Serve llms.txt at the docs root, with a link to each page.",
    grade: |views| {
        any_of(views, views.site().documents(Sought::LlmsTxt), |file| {
            let written = addresses_in(file.text()).count();
            match LlmsTxt::parse(file.text(), file.url()).links.len().max(written) {
                links @ 2.. => Ok(format!("has {links} links")),
                _ => Err("is no list of links".to_owned()),
            }
        })
    },
};

const LLMS_FULL: Rule = Rule {
    id: "llms-full-txt",
    class: Class::Scored,
    title: "llms-full.txt holds the docs",
    method: "10 points if an llms-full.txt at or above the docs root is Markdown with headings and at least 50 \
        words, and is not a copy of a bare index.",
    advice: "Serve all doc pages, joined into one Markdown file, as llms-full.txt at the docs root.",
    grade: |views| any_of(views, views.site().documents(Sought::LlmsFull), holds_the_docs),
};

const MIRROR: Rule = Rule {
    id: "markdown-mirror",
    class: Class::Scored,
    title: "A doc page has a Markdown mirror",
    method: "10 points if a doc page's content is served as Markdown, at a `.md` address or by negotiation.",
    advice: "Serve each doc page as Markdown at its address plus `.md`.",
    grade: |views| views.with_findable_docs(mirror),
};

const MCP_SERVER: Rule = Rule {
    id: "mcp-server",
    class: Class::Scored,
    title: "An MCP endpoint answers",
    method: "10 points if an endpoint answers a JSON-RPC `initialize` POST. One that wants a credential which the \
        drive lacks is not measured.",
    advice: "Offer an MCP server that answers `initialize`, and name it in the docs.",
    grade: mcp_server,
};

const DOCS_AI: Rule = Rule {
    id: "docs-ai",
    class: Class::Scored,
    title: "The docs have an assistant",
    method: "10 points if a doc page embeds a known assistant, or has a control such as \"Ask AI\". Without one in \
        the HTML, the first page is rendered, since scripts add most of them.",
    advice: "Embed an assistant that answers questions from the docs.",
    grade: |views| views.with_findable_docs(docs_ai),
};

const READING_TEST: Rule = Rule {
    id: "reading-test",
    class: Class::Scored,
    title: "Models can do first jobs from the docs",
    method: "Three models each work out five first jobs from the public docs alone, and vote PASS (2 points), \
        PARTIAL (1) or FAIL (0). A PASS or PARTIAL counts only with a quote from a recorded page. Two pages that are \
        quoted as contradicting each other cap the job's votes at PARTIAL. All 30 points: pass. None: fail.",
    advice: "Give each first job one documented path, and remove pages that contradict each other.",
    grade: reading_test,
};

/// There is no total until all 80 points are measured.
fn score(results: &[RuleResult]) -> Option<Score> {
    const CHECK_POINTS: usize = 10;
    let out_of = (results.len() - 1) * CHECK_POINTS + READING_POINTS;
    let earned = |result: &RuleResult| {
        result.points.unwrap_or(if result.verdict == Verdict::Pass { CHECK_POINTS } else { 0 })
    };
    let points: usize = results.iter().map(earned).sum();
    // Rounded down, so that the figure never reaches a mark that the letter does not.
    let percent = 100 * points / out_of;
    let letter = letter(percent);
    let note =
        format!("{points} of {out_of} points, {:.1}%, grade {letter}", 100.0 * points as f64 / out_of as f64);
    let score = Score::new(percent as f64, 100.0, note)?;
    results.iter().all(|result| result.verdict.is_graded()).then_some(Score { letter: Some(letter), ..score })
}

/// The US school scale.
fn letter(percent: usize) -> String {
    let Some((floor, letter)) =
        [(90, 'A'), (80, 'B'), (70, 'C'), (60, 'D')].into_iter().find(|(floor, _)| percent >= *floor)
    else {
        return "F".to_owned();
    };
    match percent - floor {
        ..3 => format!("{letter}-"),
        3..7 => letter.to_string(),
        _ => format!("{letter}+"),
    }
}

fn holds_the_docs(file: &Document) -> super::Reading {
    const FEWEST_WORDS: usize = 50;
    let page = file.page().filter(|page| page.is_markdown).ok_or("is not Markdown")?;
    let is_index_line =
        |line: &&str| line.trim_start().starts_with("- [") || line.trim_start().starts_with("* [");
    let words: usize = file.text().lines().filter(|line| !is_index_line(line)).map(word_count).sum();
    if page.headings.is_empty() || words < FEWEST_WORDS {
        return Err("does not hold the text of the docs".to_owned());
    }
    Ok(format!("holds {} under {}", counted(words, "word"), counted(page.headings.len(), "heading")))
}

fn mirror(docs: &Docs<'_>) -> Finding {
    let mut looks = Vec::new();
    for (document, page) in
        docs.site.doc_pages().filter_map(|(document, _)| Some((document, document.page()?)))
    {
        let twin = docs.site.twins_of(document).find(|twin| twin.mirrors(page));
        if let Some(twin) = twin.or(page.is_markdown.then_some(document)) {
            return Finding::pass(format!("{} gives a doc page as Markdown.", twin.path()), [twin.seq()]);
        }
        looks.extend(docs.site.twins_of(document));
    }
    match looks.iter().find_map(|look| look.doubt()) {
        Some(stop) => Finding::not_measured(stop),
        None if looks.is_empty() => docs.missing("There are no doc pages to mirror."),
        None => {
            Finding::fail("No doc page's content is served as Markdown.", looks.iter().map(|look| look.seq()))
        }
    }
}

fn mcp_server(views: &Views<'_>) -> Finding {
    let openings = || views.mcp_calls().filter(|call| call.method == INITIALIZE);
    if let Some(call) = openings().find(|call| !call.revisions().is_empty() && call.http.is_some()) {
        return Finding::pass(format!("{} answers `initialize`.", call.endpoint), [call.seq]);
    }
    let tried = openings().map(|call| call.seq);
    match views.mcp() {
        // This score goes by HTTP requests alone, so links that only scripts would show do not count.
        Err(NoServer::Unsure(stop)) if stop.cause != Cause::NoBrowser => Finding::not_measured(stop),
        Ok(mcp)
            if openings().any(|call| call.endpoint == mcp.server.endpoint && call.refuses_credential()) =>
        {
            Finding::not_measured(Stop::new(Cause::NoCredential, "The MCP endpoint wants a credential."))
        }
        Ok(mcp) if let Some(stop) = mcp.initialization().and_then(|call| call.outage()) => {
            Finding::not_measured(stop)
        }
        _ => Finding::fail("No endpoint answered `initialize`.", tried),
    }
}

fn docs_ai(docs: &Docs<'_>) -> Finding {
    let pages = || docs.pages.iter().map(|(document, _)| *document).filter(|document| document.is_html());
    let sources = pages().flat_map(|page| {
        let rendered = docs.site.rendering(page).map(|rendering| (rendering.seq, rendering.html.as_str()));
        [(page.seq(), page.text())].into_iter().chain(rendered).map(move |source| (page, source))
    });
    if let Some((page, seq, name)) =
        sources.filter_map(|(page, (seq, html))| Some((page, seq, assistant::find(html)?))).next()
    {
        return Finding::pass(format!("{} embeds an assistant: {name}.", page.url().path()), [seq]);
    }
    let rendered: Vec<_> = pages().filter_map(|page| Some(docs.site.rendering(page)?.seq)).collect();
    if rendered.is_empty() && pages().any(|page| page.page().is_some_and(|page| page.is_scripted)) {
        return Finding::not_measured(Stop::new(
            Cause::NoBrowser,
            "Scripts may add an assistant, and no page was rendered.",
        ));
    }
    Finding::fail("No doc page embeds an assistant.", rendered.into_iter().chain(docs.searched()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn letters_change_at_the_published_marks() {
        assert_eq!(
            [100, 97, 96, 93, 92, 90, 89, 60, 59].map(super::letter),
            ["A+", "A+", "A", "A", "A-", "A-", "B+", "D-", "F"]
        );
    }
}
