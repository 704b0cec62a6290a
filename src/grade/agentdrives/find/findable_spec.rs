//! FIND-04: an OpenAPI document that an agent can find.

use url::Url;

use crate::formats::pattern::pattern;
use crate::grade::{Class, Clause, Finding, Rule, Views};
use crate::trace::{Document, Found, Presence, Sought};

pub(super) const RULE: Rule = Rule {
    id: "FIND-04",
    class: Class::Core,
    title: "The OpenAPI document can be found",
    method: "Pass: an OpenAPI or Swagger 2 document that parses, needs no credential, and is named by the docs, a \
        reference viewer, llms.txt, a `Link` header or a catalog. Partly: it was only guessed or given to the \
        drive, or it wants a credential. Fail: there is none. Strict: its address holds no build hash or expiring \
        token.",
    advice: "Serve the document at a fixed public address, link it from the docs and list it as `service-desc` in \
        /.well-known/api-catalog.",
    grade,
};

fn grade(views: &Views<'_>) -> Finding {
    let site = views.site();
    let specs = || site.documents(Sought::Spec).filter(|document| document.spec().is_some());
    let published: Vec<&Document> = specs().filter(|document| document.look.found == Found::Link).collect();
    if let Some(document) = published.iter().find(|spec| is_stable(&spec.look.url)).or(published.first()) {
        let place = if document.is_html() { "is inline in the page" } else { "is published at" };
        let summary = format!("The OpenAPI document {place} {}, and needs no credential.", document.path());
        let stable = Clause::new("Its address is stable", is_stable(&document.look.url), [document.seq()]);
        return Finding::pass(summary, document.look.via.into_iter().chain([document.seq()])).strict(stable);
    }
    let named: Vec<&Document> = site.documents(Sought::Spec).filter(|look| look.look.is_named()).collect();
    let unread_pages =
        [Sought::DocPage, Sought::Reference].into_iter().filter_map(|sought| site.documents(sought).next());
    let mut leads = named
        .iter()
        .copied()
        .chain(unread_pages.filter(|page| page.look.is_named()))
        .chain(site.documents(Sought::ApiCatalog));
    if let Some(stop) = leads
        .find_map(Document::doubt)
        .or_else(|| site.documents(Sought::Start).next().map_or_else(|| views.site_doubt(), Document::doubt))
    {
        return Finding::not_measured(stop);
    }
    if let Some(document) = specs().next() {
        let how = if document.look.found == Found::Hint { "given to the drive" } else { "guessed" };
        return Finding::partly(
            format!("Nothing links to the OpenAPI document: {} was {how}.", document.path()),
            [document.seq()],
        );
    }
    if let Some(locked) = named.iter().find(|look| *look.presence() == Presence::Protected) {
        return Finding::partly(
            format!("The OpenAPI document at {} wants a credential.", locked.path()),
            [locked.seq()],
        );
    }
    if let Some((document, error)) = site.broken_spec() {
        return Finding::fail(
            format!("The OpenAPI document at {} is {error}.", document.path()),
            [document.seq()],
        );
    }
    match named.first() {
        Some(lead) if lead.is_present() => {
            Finding::fail(format!("{} is no OpenAPI document, and leads to none.", lead.path()), [lead.seq()])
        }
        Some(lead) => Finding::fail(
            format!("The OpenAPI document is not where it is said to be: {}.", lead.outcome()),
            [lead.seq()],
        ),
        None => {
            let guesses = site
                .documents(Sought::Spec)
                .filter(|guess| guess.exchange().and_then(|answer| answer.status()).is_some());
            Finding::fail(
                "No OpenAPI document is linked, catalogued or at a usual address.",
                guesses.chain(site.documents(Sought::ApiCatalog)).map(Document::seq),
            )
        }
    }
}

fn is_stable(url: &Url) -> bool {
    let is_hash = |part: &str| {
        part.len() >= 8
            && part.bytes().all(|byte| byte.is_ascii_hexdigit())
            && part.bytes().any(|byte| byte.is_ascii_alphabetic())
    };
    let expires =
        url.query_pairs().any(|(name, _)| pattern!("token|signature|^sig$|expires").is_match(&name));
    !expires && !url.path().rsplit('/').next().unwrap_or_default().split(['.', '-', '_']).any(is_hash)
}

#[cfg(test)]
mod tests {
    #[test]
    fn hashes_and_tokens_make_an_address_unstable() {
        let is_stable = |path: &str| super::is_stable(&format!("https://example.com{path}").parse().unwrap());
        assert!(is_stable("/v2/openapi-20260101.json?format=json"));
        assert!(!is_stable("/assets/openapi.3f9a2c1d.json") && !is_stable("/openapi.json?X-Amz-Expires=60"));
    }
}
