//! PROTO-03: the product verifies signed agents, lets them in, and says so.

use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::quote;
use crate::grade::{Class, Clause, Finding, Rule, Views};
use crate::trace::{Exchange, Purpose, Signing, Stop};

pub(super) const RULE: Rule = Rule {
    id: "PROTO-03",
    class: Class::Advanced,
    title: "Web Bot Auth is verified",
    method: "Three clauses: a request with a valid signature is let through; one with a corrupted or expired \
        signature is treated differently; the site states a policy for signed agents. Treating all alike \
        with no policy is a fail. Not measured while the drive's key directory is unpublished.",
    advice: "Verify Web Bot Auth signatures, answer a bad one with 403 and `Accept-Signature`, and publish what a \
        signed agent may do.",
    grade: |views| grade(views).into(),
};

fn grade(views: &Views<'_>) -> Result<Finding, Stop> {
    views.signature_doubt(None).map_or(Ok(()), Err)?;
    let probes: Vec<&Exchange> =
        views.trace.answers().filter(|answer| answer.why.purpose == Purpose::SignatureProbe).collect();
    let (valid, others): (Vec<&Exchange>, Vec<&Exchange>) =
        probes.iter().partition(|probe| probe.why.signing == Signing::Valid);
    if valid.is_empty() {
        return Err(views.why_not("PROTO-03", "The drive sent no signatures to compare."));
    }
    let doubt = |probe: &&Exchange| if probe.bot_challenge().is_some() { None } else { probe.inconclusive() };
    probes.iter().find_map(doubt).map_or(Ok(()), Err)?;
    let pairs = || {
        others.iter().filter_map(|other| {
            Some((*valid.iter().find(|valid| other.why.control == Some(valid.seq))?, *other))
        })
    };

    let is_turned_away = |(valid, other): &(&Exchange, &Exchange)| {
        let fares_worse = !valid.succeeded()
            && other.why.signing == Signing::Unsigned
            && other.succeeded()
            && other.bot_challenge().is_none();
        valid.bot_challenge().is_some() || fares_worse
    };
    let turned_away = pairs().find(is_turned_away).map(|(valid, _)| valid);
    turned_away.and_then(|valid| views.signature_doubt(valid.bot_challenge())).map_or(Ok(()), Err)?;
    let admitted = Clause::new(
        "A valid signature is let through",
        turned_away.is_none(),
        [turned_away.unwrap_or(valid[0]).seq],
    );

    let told_apart = pairs().find(|(valid, other)| {
        other.why.signing != Signing::Unsigned && treatment(valid) != treatment(other)
    });
    let evidence = told_apart.map_or_else(
        || probes.iter().map(|probe| probe.seq).collect(),
        |(valid, bad)| vec![valid.seq, bad.seq],
    );
    let verifies = Clause::new(
        "A corrupted or expired signature is treated differently",
        told_apart.is_some(),
        evidence,
    );
    let policy = policy(views);
    let summary = format!(
        "A valid signature is {}, a bad one is treated {}, and {} policy for signed agents is stated.",
        if admitted.is_met() { "let through" } else { "turned away" },
        if verifies.is_met() { "differently" } else { "the same" },
        if policy.is_met() { "a" } else { "no" },
    );
    // With no sign of verifying, the policy alone decides between partly and fail.
    if verifies.is_unmet() && !policy.is_met() {
        views.not_found_in_docs()?;
    }
    let is_indifferent = verifies.is_unmet() && policy.is_unmet();
    let clauses = [admitted, verifies, policy];
    Ok(if is_indifferent {
        Finding::fail(summary, []).with(clauses)
    } else {
        Finding::of_clauses(summary, clauses)
    })
}

/// What of an answer may show a verifier's decision.
fn treatment(answer: &Exchange) -> (Option<u16>, bool, Vec<(&http::HeaderName, &http::HeaderValue)>) {
    let headers = answer.response.iter().flat_map(|response| &response.headers);
    let telling = headers
        .filter(|(name, _)| pattern!("accept-signature|signed|verified|bot-auth").is_match(name.as_str()));
    (answer.status(), answer.bot_challenge().is_some(), telling.collect())
}

fn policy(views: &Views<'_>) -> Clause {
    let (text, site) = ("A policy for signed agents is stated", views.site());
    let statement = pattern!(
        r"\b(allow|welcome|verif|accept|permit|admit|block)\w*\b.{0,60}(web bot auth|signed (agent|bot))|(web bot auth|signed (agent|bot)s?)\b.{0,60}\b(allow|welcome|verif|accept|permit|admit|block)"
    );
    let mut said = site
        .docs_then_pages()
        .filter_map(|(document, page)| Some((document.seq(), quote(&page.text, statement)?)));
    match said.next() {
        Some((seq, words)) => Clause::new(text, true, [seq]).detail(words),
        None => Clause::missing(text, views.not_found_in_docs()),
    }
}
