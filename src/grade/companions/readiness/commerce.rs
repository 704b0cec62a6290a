//! Whether agents can discover how to pay or check out. These checks are not scored.

use super::interfaces::AGENT_CARD_PATH;
use crate::formats::text::pattern::pattern;
use crate::grade::companions::{any_of, json_at, require};
use crate::grade::{Class, Finding, Rule, Section, Views, counted};
use crate::trace::{Document, Exchange, Sought};

pub(super) const SECTION: Section =
    Section { id: "commerce", title: "Commerce", rules: &[X402, MPP, UCP, ACP, AP2] };

const X402: Rule = Rule {
    id: "x402",
    class: Class::Informational,
    title: "The site speaks x402",
    method: "/, /api or /api/v1 answers 402, or carries x402 headers or metadata.",
    advice: "If you sell by the call, answer unpaid requests with an x402 challenge.",
    grade: x402,
};

const MPP: Rule = Rule {
    id: "mpp",
    class: Class::Informational,
    title: "The OpenAPI document has MPP prices",
    method: "An operation of /openapi.json has `x-payment-info`.",
    advice: "If you sell by the call, add `x-payment-info` to each paid operation of /openapi.json.",
    grade: |views| {
        any_of(views, views.site().at("/openapi.json"), |file| {
            let operations = file.spec().ok_or("is no OpenAPI document")?.operations();
            match operations
                .iter()
                .filter(|operation| operation.place.value()["x-payment-info"].is_object())
                .count()
            {
                0 => Err("has no operation with `x-payment-info`".to_owned()),
                priced => Ok(format!("prices {}", counted(priced, "operation"))),
            }
        })
    },
};

const UCP: Rule = Rule {
    id: "ucp",
    class: Class::Informational,
    title: "A Universal Commerce Protocol profile is published",
    method: "/.well-known/ucp is JSON that declares a version and services.",
    advice: "If you run a shop, publish its UCP profile.",
    grade: |views| {
        json_at(views, &["/.well-known/ucp"], |document, _| {
            let profile = document.get("ucp").unwrap_or(document);
            require(profile, &["/version", "/services"])
                .or_else(|lack| require(profile, &["/protocol_version", "/services"]).or(Err(lack)))
        })
    },
};

const ACP: Rule = Rule {
    id: "acp",
    class: Class::Informational,
    title: "An Agentic Commerce Protocol document is published",
    method: "/.well-known/acp.json declares `protocol.name` as `acp`, and a `protocol.version`.",
    advice: "If you run a shop, publish its ACP discovery document.",
    grade: |views| {
        json_at(views, &["/.well-known/acp.json"], |document, _| {
            if document["protocol"]["name"] == "acp" {
                require(document, &["/protocol/name", "/protocol/version"])
            } else {
                Err("does not declare `protocol.name` as acp".to_owned())
            }
        })
    },
};

const AP2: Rule = Rule {
    id: "ap2",
    class: Class::Informational,
    title: "The agent card offers AP2",
    method: "/.well-known/agent-card.json lists an Agent Payments Protocol extension.",
    advice: "If your A2A agent takes payments, list the AP2 extension under `capabilities.extensions`.",
    grade: |views| {
        json_at(views, &[AGENT_CARD_PATH], |card, _| {
            let extensions = card["capabilities"]["extensions"].as_array().into_iter().flatten();
            let mut uris = extensions.filter_map(|extension| extension["uri"].as_str());
            let uri =
                uris.find(|uri| pattern!(r"google-agentic-commerce/ap2\b|\bap2-protocol\b").is_match(uri));
            Ok(format!("lists {}", uri.ok_or("lists no AP2 extension")?))
        })
    },
};

fn x402(views: &Views<'_>) -> Finding {
    let site = views.site();
    let looks: Vec<&Document> =
        site.documents(Sought::Home).take(1).chain(site.documents(Sought::Paywall)).collect();
    let asks_for_payment = |answer: &Exchange| {
        answer.status() == Some(402)
            || ["payment-required", "payment-response", "x-payment-response"]
                .iter()
                .any(|name| answer.header(name).is_some())
            || answer.json().is_some_and(|body| body.get("x402Version").is_some())
    };
    match looks.iter().find(|look| look.exchange().is_some_and(asks_for_payment)) {
        Some(look) => Finding::pass(format!("{} asks for payment.", look.path()), [look.seq()]),
        None => any_of(views, looks, |_| Err("asks for no payment".to_owned())),
    }
}
