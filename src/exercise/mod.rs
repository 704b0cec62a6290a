//! Feeds any bytes to the readers, and asserts what must hold whatever they are.
//! There is one function for each family of input.

use std::hint::black_box;
use std::time::{Duration, SystemTime};

use http::{HeaderMap, HeaderName, HeaderValue, Method};
use serde_json::Value;
use url::Url;

use crate::formats::answer::*;
use crate::formats::auth::*;
use crate::formats::discovery::*;
use crate::formats::docs::*;
use crate::formats::openapi::{Operation, Spec};
use crate::formats::page::Page;
use crate::formats::schema::{Direction, Generator, Schema};
use crate::formats::text::*;
use crate::formats::*;
use crate::lexicon::forms;
use crate::lexicon::*;

#[cfg(test)]
mod properties;

/// Enough to reach every kind of operation, and few enough to keep each input quick.
const MOST_OPERATIONS: usize = 8;

fn base() -> Url {
    "https://product.test/docs/page".parse().expect("a valid address")
}

/// A page in HTML or Markdown, with the examples, forms and viewers in it.
pub(crate) fn page(bytes: &[u8]) {
    let text = decode::text(bytes, None);
    for page in [Page::from_html(&text, &base()), Page::from_markdown(&text, &base())] {
        black_box((page.heading(), page.prose(), page.is_english(), page.sections().count()));
        black_box((example::examples(&page), packages::mentions(&page)));
        for snippet in page.code.iter().filter_map(snippet::Snippet::of) {
            let _ = black_box((snippet.variables(), snippet.filled(|name| Some(name.to_owned()))));
        }
    }
    for form in form::read(&text) {
        black_box((forms::hurdle(&form), forms::signs_up(&form, true), form.pairs(None)));
    }
    black_box((viewer::spec_addresses(&text, &base()), viewer::inline_spec(&text)));
    black_box((viewer::configured_addresses(&text, &base()), viewer::spec_in_script(&text)));
    black_box((challenge::detect(403, &HeaderMap::new(), &text), challenge::captcha(&text)));
    black_box(assistant::find(&text));
    described(sketch::from_docs(&base(), [&Page::from_markdown(&text, &base())]));
}

/// A file that a site publishes at a fixed address.
pub(crate) fn site_file(bytes: &[u8]) {
    const LIMIT: usize = 1 << 16;
    if let Ok(inflated) = decode::gunzip(bytes, LIMIT) {
        assert!(inflated.len() <= LIMIT.max(bytes.len()));
    }
    let text = decode::text(bytes, None);
    let robots = robots::Robots::parse(&text);
    assert_eq!(robots.allows("roadtest", &base()), robots.refusal("roadtest", &base()).is_none());
    black_box((llms::LlmsTxt::parse(&text, &base()), sitemap::Sitemap::parse(&text, &base())));
    black_box((skills::index(&text), dns::Answer::parse(bytes), pdf::text(bytes)));
    if let Some(card) = a2a::Card::parse(&text) {
        black_box((card.interfaces(), card.states_auth(), card.missing_fields()));
    }
    let Ok(document) = data::parse(&text) else { return };
    black_box((api_catalog::links(&document, &base()), server_card::cards(&document, &base())));
    black_box(ard::entries(&document).iter().filter_map(ard::defect).count());
    for (pointer, value) in data::walk(&document) {
        assert!(document.pointer(&pointer).is_some_and(|found| std::ptr::eq(found, value)), "{pointer}");
    }
}

/// Response headers, one `name: value` a line.
pub(crate) fn header(bytes: &[u8]) {
    let pair = |line: &[u8]| {
        let (name, value) = line.split_at(line.iter().position(|byte| *byte == b':')?);
        Some((HeaderName::from_bytes(name).ok()?, HeaderValue::from_bytes(value[1..].trim_ascii()).ok()?))
    };
    let headers: HeaderMap = bytes.split(|byte| *byte == b'\n').filter_map(pair).collect();
    let now = SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000);
    black_box((rate_limit::RateLimit::read(&headers, now), rate_limit::retry_time(&headers, "", now)));
    black_box((link_header::links(&headers, &base()), challenge::detect(403, &headers, "")));
    black_box(www_authenticate::parse(headers.values().filter_map(|value| value.to_str().ok())));
    black_box(payment::Receipt::read(&headers));
    price_offers(&headers, None);
}

fn price_offers(headers: &HeaderMap, body: Option<&Value>) {
    for offer in payment::offers(headers, body) {
        black_box((
            offer.price(&[]),
            offer.seconds_valid(),
            offer.nonce_source(),
            offer.takes_signed_transfer(),
        ));
    }
}

/// The body of an answer from an API or an MCP server.
pub(crate) fn answer(bytes: &[u8]) {
    let mut decoder = sse::Decoder::default();
    let piecemeal: Vec<_> = bytes.chunks(3).flat_map(|piece| decoder.push(piece)).collect();
    assert!(sse::events(bytes).starts_with(&piecemeal), "events must not depend on how a stream is cut");

    let text = String::from_utf8_lossy(bytes);
    let error = api_error::ApiError::read(400, &text);
    black_box((error.mentions("title"), error.says_what_to_change()));
    black_box(error.problems.iter().map(|problem| (problem.name(), problem.complaint())).collect::<Vec<_>>());
    let (mut sent, any) = (serde_json::json!({"title": "a", "tags": [1]}), Schema::new(true.into()));
    black_box(error.repair(&mut sent, &any.shape(), &mut Generator::new(1)));
    black_box(rate_limit::retry_time(&HeaderMap::new(), &text, SystemTime::UNIX_EPOCH));
    black_box((intent::of_request(&Method::POST, &base(), bytes), intent::of_message(bytes)));
    for message in mcp::rpc::messages(bytes) {
        json_answer(&message);
        json_answer(&message["result"]);
    }
}

fn json_answer(answer: &Value) {
    black_box((paging::items(answer), paging::Next::of(answer), job::status_address(answer)));
    black_box((record::Record::in_answer(answer, "note").id(), key_candidates::in_json(answer)));
    black_box((api_error::hides_in_success(answer), mcp::result::ToolResult(answer).data()));
    black_box((
        graphql::results::is_refusal("mutation { a }", answer),
        graphql::results::wants_sign_in(answer),
    ));
    black_box((sketch::routes_in(&base(), answer), prerequisites::tenant_in(answer)));
    described(Spec::from_introspection(base(), answer));
    price_offers(&HeaderMap::new(), Some(answer));
    let tools = mcp::tool::Tool::listed_in(answer);
    for tool in tools.iter().take(MOST_OPERATIONS) {
        black_box((tool.defects(), tool.parameters(), effect::of_tool(tool)));
        black_box(mcp::headers::mirrored(answer, tool.input_schema()));
        generate(&Schema::new(tool.input_schema().clone()));
    }
}

/// Text for people: terms, prices, help, names and messages.
pub(crate) fn prose(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    black_box((
        terms::strictest_ban(&Page::from_markdown(&text, &base())),
        prices::Prices::read(&text),
        key_candidates::in_text(&text),
    ));
    black_box((cli_help::Help::read(&text, &["tool"]), cli_help::token_variables(&text)));
    black_box((asks::Asks::of(&text), asks::Hurdle::demanded_by(&text), graphql::mutations(&text)));
    black_box((words::stems(&text), mcp::naming::Naming::of(&text), prose::shorten(&text)));
    black_box((api_error::Complaint::read(&text), snippet::missing_here(&text)));
    if let Ok(money) = text.parse::<payment::Money>() {
        assert_eq!(money.to_string().parse().ok(), Some(money));
    }
}

/// An OpenAPI document in JSON or YAML, and the values that are made from its schemas.
pub(crate) fn openapi(bytes: &[u8]) {
    let document = data::parse(&String::from_utf8_lossy(bytes));
    let Some(spec) = document.ok().and_then(|document| Spec::new(base(), document)) else { return };
    assert!(!spec.servers().is_empty());
    black_box((spec.defects(), spec.missing_documents(), spec.security_schemes()));
    spec.operations().iter().take(MOST_OPERATIONS).for_each(operation);
}

/// A description that roadtest wrote from what a product showed.
fn described(spec: Option<Spec>) {
    spec.iter().flat_map(Spec::operations).take(MOST_OPERATIONS).for_each(operation);
}

fn operation(operation: &Operation) {
    black_box((
        operation.is_list(),
        operation.is_paged(),
        operation.is_stream(),
        job::webhook_field(operation),
    ));
    black_box((operation.path_values(&base()), openapi::fill_path(&operation.path, |_| Some("1".into()))));
    black_box((billing::is_own_billing(operation), effect::of_operation(operation)));
    black_box((
        mailed::slots(operation),
        prerequisites::needed_nouns(operation),
        route::skeleton(&operation.path),
    ));
    let request = operation.request_content().and_then(|content| content.schema.as_ref());
    request.into_iter().chain(operation.success_schema()).for_each(generate);
}

fn generate(schema: &Schema) {
    let [value, again] = [(); 2].map(|()| Generator::new(1).value(&schema.shape()));
    assert_eq!(value, again, "one seed must give one value");
    let _ = black_box(schema.mismatches(&value, Direction::Response));
}

/// A mail as it arrives.
pub(crate) fn mail(bytes: &[u8]) {
    for link in mail::Mail::read(bytes).links {
        black_box(mail::tokens_in(&link));
    }
}
