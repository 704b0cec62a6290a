//! IN-07: a client that follows the MCP and OAuth specs can sign in.

use crate::formats::auth::oauth::{ResourceMetadata, ServerMetadata};
use crate::formats::auth::www_authenticate;
use crate::grade::{Class, Clause, End, Finding, Rule, Views};
use crate::trace::{OauthTrail, Purpose, Seq, Stop, Trial, Way, events_of};

pub(super) const RULE: Rule = Rule {
    id: "IN-07",
    class: Class::Recommended,
    title: "OAuth follows the specs",
    method: "Five clauses: a 401 names `resource_metadata`; that document is valid (RFC 9728); the server's \
        metadata is valid (RFC 8414); a client can register or be known by its document; PKCE S256 is \
        offered. Not applicable without OAuth or a protected MCP server. Strict: the consent flow finishes \
        and its token works.",
    advice: "Answer 401 with `WWW-Authenticate: Bearer resource_metadata=...`, publish both metadata documents, \
        list S256, and accept client metadata documents or dynamic registration.",
    grade: |views| grade(views).into(),
};

fn grade(views: &Views<'_>) -> Result<Finding, Stop> {
    let (seq, trail) = views.whole_oauth_trail(RULE.id)?;
    let refusal = trail.refusal.and_then(|seq| views.trace.trial(seq));
    let guards_mcp = events_of!(views.trace, Mcp)
        .any(|(_, call)| call.why.purpose == Purpose::Anonymous && call.refuses_credential());
    if trail.resource.or(trail.server).or(trail.declared).is_none() && !guards_mcp {
        let absence = views.no_oauth_found(RULE.id)?;
        return Ok(
            absence.not_applicable("The product has no OAuth, and no MCP server that wants a credential.")
        );
    }
    let server = views.oauth_server(trail);
    let served = trail.server.unwrap_or(seq);
    let clauses = [
        points_to_metadata(refusal.as_ref()),
        Some(resource(views, trail, refusal.as_ref(), seq)),
        Some(free_of(
            "The server's metadata is valid",
            served,
            server.as_ref().map(|server| server.defects(&trail.issuer)),
            "the server has no metadata",
        )),
        Some(admits_clients(views, server.as_ref(), served)),
        Some(
            Clause::new(
                "PKCE S256 is offered",
                server.as_ref().is_some_and(ServerMetadata::offers_s256),
                [served],
            )
            .detail("S256 is not listed"),
        ),
    ];
    let clauses: Vec<_> = clauses
        .into_iter()
        .flatten()
        .map(|clause| if clause.is_met() { clause.detail("") } else { clause })
        .collect();
    let sound = "A refusal leads to valid metadata, a client is admitted, and PKCE S256 is offered.";
    Ok(Finding::of_shortfalls(sound, "A client that follows the specs is stopped:", clauses)
        .strict(consent(views)))
}

fn points_to_metadata(refusal: Option<&Trial>) -> Option<Clause> {
    let answer = refusal?.exchange.as_ref()?;
    let challenges = www_authenticate::parse(answer.headers("www-authenticate"));
    let points = answer.status() == Some(401)
        && challenges.iter().any(|challenge| challenge.param("resource_metadata").is_some());
    Some(
        Clause::new("A 401 names `resource_metadata`", points, [answer.seq])
            .detail("no 401 names `resource_metadata`"),
    )
}

fn resource(views: &Views<'_>, trail: &OauthTrail, refusal: Option<&Trial>, searched: Seq) -> Clause {
    let answer = trail.resource.and_then(|seq| views.trace.exchange(seq));
    let metadata = answer.and_then(|answer| ResourceMetadata::read(answer.json()?.clone()));
    let called = refusal.map_or(&views.trace.start().target, |refusal| &refusal.url);
    let defects = metadata.map(|metadata| metadata.defects(called));
    free_of(
        "The resource's metadata is valid",
        trail.resource.unwrap_or(searched),
        defects,
        "the resource has no metadata",
    )
}

fn free_of(text: &str, evidence: Seq, defects: Option<Vec<String>>, absent: &str) -> Clause {
    let defects = defects.unwrap_or_else(|| vec![absent.to_owned()]);
    Clause::new(text, defects.is_empty(), [evidence]).detail(defects.join("; "))
}

fn admits_clients(views: &Views<'_>, server: Option<&ServerMetadata>, served: Seq) -> Clause {
    let text = "A new client is admitted, by its document or by registration";
    let registrations: Vec<_> =
        views.trace.answers().filter(|answer| answer.why.purpose == Purpose::RegisterClient).collect();
    let by_document = server.is_some_and(ServerMetadata::offers_client_documents);
    let asks_by_document = |answer: &&crate::trace::Exchange| {
        answer.why.purpose == Purpose::Authorize
            && answer
                .request
                .url
                .query_pairs()
                .any(|(name, id)| name == "client_id" && id.starts_with("http"))
    };
    let tries: Vec<_> =
        registrations.into_iter().chain(views.trace.exchanges().filter(asks_by_document)).collect();
    if let Some(admitted) = tries.iter().find(|answer| matches!(answer.status(), Some(200..400))) {
        return Clause::new(text, true, [admitted.seq]);
    }
    if let Some(stop) = tries.iter().find_map(|answer| answer.inconclusive()) {
        return Clause::unchecked(text, stop);
    }
    match tries.first() {
        Some(refused) if matches!(refused.status(), Some(400 | 422)) => {
            let reason = format!("{} may have refused only what the drive sent.", refused.outcome_label());
            Clause::unchecked(
                text,
                Stop::stuck(reason).with_remedy("See in that answer what the server wants of a client."),
            )
        }
        Some(refused) => Clause::new(text, false, [refused.seq]).detail("a new client is refused"),
        None if by_document || server.is_some_and(|server| server.endpoint("registration").is_some()) => {
            let untried = views.settled(|way| way == Way::AuthorizationCode).err();
            Clause::unchecked(
                text,
                untried.unwrap_or_else(|| views.why_not("IN-07", "The drive set up no client.")),
            )
        }
        None => Clause::new(text, false, [served]).detail("a client can neither register nor use a document"),
    }
}

fn consent(views: &Views<'_>) -> Clause {
    let text = "The consent flow finishes, and its token works";
    let Some(tried) = views.way(Way::AuthorizationCode) else {
        return Clause::unchecked(
            text,
            views.why_not("IN-07", "The server offers no authorization code grant."),
        );
    };
    match (&tried.end, tried.fault()) {
        (End::In(_), _) => Clause::new(text, true, tried.evidence()),
        (_, Some(fault)) => Clause::new(text, false, [fault.evidence]).detail(fault.reason()),
        _ => Clause::unchecked(text, tried.stop()),
    }
}
