//! FIND-04: an OpenAPI document that an agent can find.

use url::Url;

use crate::formats::text::path::last_segment;
use crate::formats::text::pattern::pattern;
use crate::grade::{Class, Clause, Finding, Rule, Views};
use crate::trace::{Document, Found, Sought, Stop};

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
    grade: |views| grade(views).into(),
};

fn grade(views: &Views<'_>) -> Result<Finding, Stop> {
    let site = views.site();
    let specs = || site.documents(Sought::Spec).filter(|document| document.spec().is_some());
    let is_public = |spec: &&Document| spec.exchange().is_some_and(|answer| answer.why.credential.is_none());
    let published: Vec<&Document> =
        specs().filter(is_public).filter(|spec| spec.look.found == Found::Link).collect();
    if let Some(document) = published.iter().find(|spec| is_stable(&spec.look.url)).or(published.first()) {
        let place = if document.is_html() { "is inline in the page" } else { "is published at" };
        let summary = format!("The OpenAPI document {place} {}, and needs no credential.", document.path());
        let stable = Clause::new("Its address is stable", is_stable(&document.look.url), [document.seq()]);
        return Ok(
            Finding::pass(summary, document.look.via.into_iter().chain([document.seq()])).strict(stable)
        );
    }
    views.unread_lead_to_spec().map_or(Ok(()), Err)?;
    if let Some(document) = specs().find(is_public) {
        let how = if document.look.found == Found::Hint { "given to the drive" } else { "guessed" };
        let summary = format!("Nothing links to the OpenAPI document: {} was {how}.", document.path());
        return Ok(Finding::partly(summary, [document.seq()]));
    }
    let protected = || site.documents(Sought::Spec).find(|look| look.is_locked_spec());
    if let Some(locked) = specs().next().or_else(protected) {
        let summary = format!("The OpenAPI document at {} wants a credential.", locked.path());
        return Ok(Finding::partly(summary, [locked.seq()]));
    }
    let absence = views.no_spec_found()?;
    if let Some((document, error)) = site.broken_spec() {
        return Ok(Finding::fail(
            format!("The OpenAPI document at {} is {error}.", document.path()),
            [document.seq()],
        ));
    }
    Ok(match site.documents(Sought::Spec).find(|look| look.look.is_named()) {
        Some(lead) if lead.is_present() => {
            Finding::fail(format!("{} is no OpenAPI document, and leads to none.", lead.path()), [lead.seq()])
        }
        Some(lead) => Finding::fail(
            format!("The OpenAPI document is not where it is said to be: {}.", lead.outcome()),
            [lead.seq()],
        ),
        None => absence.fail("No OpenAPI document is linked, catalogued or at a usual address."),
    })
}

fn is_stable(url: &Url) -> bool {
    let is_hash = |part: &str| {
        part.len() >= 8
            && part.bytes().all(|byte| byte.is_ascii_hexdigit())
            && part.bytes().any(|byte| byte.is_ascii_alphabetic())
    };
    let expires =
        url.query_pairs().any(|(name, _)| pattern!("token|signature|^sig$|expires").is_match(&name));
    !expires && !last_segment(url.path()).split(['.', '-', '_']).any(is_hash)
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
