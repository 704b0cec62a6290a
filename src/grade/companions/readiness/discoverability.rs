//! Whether agents can find the site's content and entry points, and read it as Markdown.

use crate::formats::discovery::dns::Answer;
use crate::formats::discovery::robots::Robots;
use crate::grade::companions::any_of;
use crate::grade::{Class, Finding, Rule, Section, Views, counted, listed};
use crate::trace::{Cause, Document, Exchange, Found, Sought, Stop};

pub(super) const SECTION: Section = Section {
    id: "discoverability",
    title: "Discoverability",
    rules: &[ROBOTS_TXT, SITEMAP, LINK_HEADERS, DNS_AID],
};
pub(super) const CONTENT: Section =
    Section { id: "content-accessibility", title: "Content accessibility", rules: &[MARKDOWN_NEGOTIATION] };

const ROBOTS_TXT: Rule = Rule {
    id: "robots-txt",
    class: Class::Scored,
    title: "robots.txt is published",
    method: "/robots.txt answers 200 with at least one `User-agent` line.",
    advice: "Serve /robots.txt as text, with at least `User-agent: *`.",
    grade: |views| {
        any_of(views, views.site().at("/robots.txt"), |file| {
            if Robots::parse(file.text()).has_groups() {
                Ok("has rules for crawlers".to_owned())
            } else {
                Err("has no User-agent line".to_owned())
            }
        })
    },
};

const SITEMAP: Rule = Rule {
    id: "sitemap",
    class: Class::Scored,
    title: "A sitemap is published",
    method: "An address in robots.txt, or /sitemap.xml, /sitemap_index.xml, /sitemap-index.xml or /sitemap.xml.gz, \
        gives a well-formed sitemap or sitemap index.",
    advice: "Serve an XML sitemap, and name it in robots.txt.",
    grade: sitemap,
};

const LINK_HEADERS: Rule = Rule {
    id: "link-headers",
    class: Class::Scored,
    title: "The home page has Link headers for agents",
    method: "A `Link` header of the home page has the relation `service-desc`, `service-doc`, `service-meta`, \
        `api-catalog`, `describedby`, `ard` or `ai-catalog`.",
    advice: "Send a header such as `Link: </.well-known/api-catalog>; rel=\"api-catalog\"` with the home page.",
    grade: |views| any_of(views, views.site().documents(Sought::Home).take(1), useful_relations),
};

const DNS_AID: Rule = Rule {
    id: "dns-aid",
    class: Class::Scored,
    title: "DNS announces agents (DNS-AID)",
    method: "Over DNS-over-HTTPS, `_index._agents`, `_a2a._agents` or `_mcp._agents` under the site's domain has an \
        SVCB or HTTPS record in service mode. An alias does not count.",
    advice: "Publish an SVCB record with a priority of 1 or more at `_index._agents.<your domain>`.",
    grade: |views| dns_aid(views).into(),
};

const MARKDOWN_NEGOTIATION: Rule = Rule {
    id: "markdown-negotiation",
    class: Class::Scored,
    title: "The home page comes as Markdown",
    method: "Asked with `Accept: text/markdown`, the home page answers with `Content-Type: text/markdown`.",
    advice: "Answer `Accept: text/markdown` with Markdown, and send `Vary: Accept`.",
    grade: |views| {
        let home = views.site().documents(Sought::Negotiated).filter(|look| look.look.of.is_none());
        any_of(views, home, |page| match page.exchange().and_then(Exchange::media_type).unwrap_or_default() {
            served if served == "text/markdown" => {
                Ok("answers a request for Markdown with text/markdown".to_owned())
            }
            served => Err(format!("answers a request for Markdown with {served}")),
        })
    },
};

fn sitemap(views: &Views<'_>) -> Finding {
    let site = views.site();
    let robots = site.at("/robots.txt").map(Document::seq);
    let in_robots = |look: &&Document| look.look.via.is_some() && look.look.via == robots;
    let looks =
        site.documents(Sought::Sitemap).filter(|look| in_robots(look) || look.look.found == Found::WellKnown);
    any_of(views, looks, |file| {
        let map = file.sitemap().ok_or("is no well-formed sitemap")?;
        Ok(format!("lists {}", counted(map.locations.len(), if map.is_index { "sitemap" } else { "page" })))
    })
}

fn useful_relations(home: &Document) -> Result<String, String> {
    let useful =
        ["service-desc", "service-doc", "service-meta", "api-catalog", "describedby", "ard", "ai-catalog"];
    let links = home.header_links();
    let sent: Vec<&str> =
        useful.into_iter().filter(|rel| links.iter().any(|link| link.has_rel(rel))).collect();
    if sent.is_empty() {
        Err("has no Link header with a relation for agents".to_owned())
    } else {
        Ok(format!("has Link headers for {}", listed(&sent)))
    }
}

fn dns_aid(views: &Views<'_>) -> Result<Finding, Stop> {
    // The other questions ask where a manifest is.
    let questions: Vec<&Document> =
        views.site().documents(Sought::Dns).filter(|look| look.look.of.is_none()).collect();
    let answers: Vec<Option<Answer>> = questions.iter().map(|look| look.dns_answer()).collect();
    let mut settled =
        questions.iter().zip(&answers).filter_map(|(look, answer)| Some((look, answer.as_ref()?)));
    if let Some((look, answer)) = settled.find(|(_, answer)| answer.has_service) {
        return Ok(Finding::pass(format!("{} has a record in service mode.", answer.name), [look.seq()]));
    }
    if questions.is_empty() {
        let stop =
            Stop::new(Cause::NotMet, "The target has no domain name.").with_remedy("Drive it by its name.");
        return Err(views.skipped(DNS_AID.id).unwrap_or(stop));
    }
    if let Some((look, _)) = questions.iter().zip(&answers).find(|(_, answer)| answer.is_none()) {
        let unsettled =
            Stop::new(Cause::Unavailable, "The DNS-over-HTTPS resolver did not settle the question.");
        return Err(look
            .doubt()
            .unwrap_or(unsettled)
            .with_remedy("Name a resolver that can be reached with --doh-url."));
    }
    let summary = "None of _index, _a2a and _mcp under _agents has an SVCB or HTTPS record in service mode.";
    Ok(Finding::fail(summary, questions.iter().map(|look| look.seq())))
}
