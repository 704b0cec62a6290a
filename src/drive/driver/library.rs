//! The public docs as a model reads them: a page at a time, or by keywords.

use std::collections::HashSet;

use serde_json::{Value, json};
use url::Url;

use crate::drive::Session;
use crate::drive::catalog::{cursor, paged};
use crate::drive::discover::Reader;
use crate::drive::{act, surface};
use crate::formats::openapi::{Operation, Parameter, SchemeKind, SecurityScheme};
use crate::formats::page::resolve;
use crate::formats::schema::Shape;
use crate::formats::text::data::plain_text;
use crate::formats::text::prose::shorten;
use crate::formats::text::words::stems;
use crate::lexicon::account::body_fields;
use crate::lexicon::intent::{self, Intent};
use crate::trace::{Cause, Document, Found, Look, Purpose, Quote, Sought, Stop};
use crate::wire::Call;

pub(super) const PAGE_CHARACTERS: usize = 6000;
const PASSAGE_CHARACTERS: usize = 700;
const MOST_CHOICES: usize = 8;
const MOST_LINKS: usize = 30;
const USUAL_PASSAGES: usize = 5;

pub(in crate::drive) struct Library {
    session: Session,
    reader: Reader,
    passages: Vec<Passage>,
}

struct Passage {
    url: Url,
    title: String,
    text: String,
    title_words: HashSet<String>,
    words: HashSet<String>,
}

impl Library {
    pub fn new(session: &Session) -> Self {
        let site = session.site();
        let mut passages = Vec::new();
        for (document, page) in site.docs_then_pages() {
            // Each part runs from one heading to the next.
            let starts = [(page.title.as_str(), 0)]
                .into_iter()
                .chain(page.headings.iter().map(|it| (it.text.as_str(), it.offset)));
            let ends = page.headings.iter().map(|heading| heading.offset).chain([page.text.len()]);
            let parts = starts
                .zip(ends)
                .filter_map(|((title, start), end)| Some((title, page.text.get(start..end)?)));
            passages.extend(parts.map(|(title, text)| Passage::new(document.url(), title, text.trim())));
        }
        if let Some(spec) = surface::spec_of(session) {
            let schemes = spec.security_schemes();
            passages.extend(spec.operations().iter().map(|it| {
                let title = it.graphql().map_or_else(|| it.label(), |field| field.name);
                Passage::new(spec.url(), &title, &signature(it, &schemes))
            }));
        }
        let mut seen = HashSet::new();
        passages.retain(|passage| !passage.text.is_empty() && seen.insert(passage.text.clone()));
        Self { session: session.clone(), reader: Reader::new(session), passages }
    }

    /// Rare words count for more, and a word in a heading counts twice.
    pub fn search(&self, arguments: &Value) -> Result<Value, Stop> {
        let query = stems(arguments["query"].as_str().unwrap_or_default());
        let rarity = |word: &String| {
            let holders = self.passages.iter().filter(|passage| passage.words.contains(word)).count();
            (1.0 + self.passages.len() as f64 / (1 + holders) as f64).ln()
        };
        let weights: Vec<_> = query.iter().map(|word| (word, rarity(word))).collect();
        let score = |passage: &Passage| -> f64 {
            let hits =
                |word| u8::from(passage.words.contains(word)) + u8::from(passage.title_words.contains(word));
            weights.iter().map(|(word, weight)| weight * f64::from(hits(*word))).sum()
        };
        let mut found: Vec<_> =
            self.passages.iter().map(|it| (score(it), it)).filter(|(score, _)| *score > 0.0).collect();
        found.sort_by(|(one, _), (other, _)| other.total_cmp(one));
        let shown = |(_, passage): &(f64, &Passage)| {
            let (text, _) = self.part(&passage.text, 0, PASSAGE_CHARACTERS);
            json!({"url": passage.url, "title": passage.title, "text": text})
        };
        paged("passages", &found.iter().map(shown).collect::<Vec<_>>(), USUAL_PASSAGES, arguments)
    }

    /// The page, and what the driver is shown of it.
    pub async fn read(&mut self, arguments: &Value) -> Result<(Document, Value), Stop> {
        let url = address(&self.session, arguments["url"].as_str().unwrap_or_default())?;
        let document = match self.held(&url) {
            Some(document) => document.clone(),
            None => self.fetch(url).await?,
        };
        let page = self.reader.site.text_of(&document);
        let start = cursor(arguments)?;
        let (text, next) = self.part(page.map_or(document.text(), |page| &page.text), start, PAGE_CHARACTERS);
        let mut result = json!({"url": document.url(), "text": text});
        if let Some(next) = next {
            result["next_cursor"] = next.to_string().into();
        }
        if let Some(page) = page
            && start == 0
        {
            let mut seen = HashSet::new();
            let links = page
                .links
                .iter()
                .filter(|link| !link.text.is_empty() && self.may_visit(&link.url) && seen.insert(&link.url));
            result["links"] = links.take(MOST_LINKS).map(|link| link.url.as_str()).collect();
        }
        Ok((document, result))
    }

    /// `text` as a quote, if it stands in the page at `url`.
    pub fn quote(&self, url: &str, text: &str) -> Option<Quote> {
        let page = self.held(&address(&self.session, url).ok()?)?.seq();
        Some(Quote { page, text: text.to_owned() }).filter(|quote| self.reader.site.bears_out(quote))
    }

    fn held(&self, url: &Url) -> Option<&Document> {
        let url = self.session.gate.mapped(url);
        let mut present = self.reader.site.all().iter().filter(|document| document.is_present());
        present.find(|document| *document.url() == url || document.look.url == url)
    }

    async fn fetch(&mut self, url: Url) -> Result<Document, Stop> {
        let refuse = |cause, reason: &str| {
            self.session.gate.refuse(
                &Call::get(url.clone(), Purpose::Explore),
                Stop::new(cause, format!("{url} {reason}.")),
            )
        };
        if !self.may_visit(&url) {
            return Err(refuse(Cause::OutOfScope, "belongs neither to the product nor to its docs"));
        }
        let spec = surface::spec_of(&self.session);
        let acts = spec
            .as_ref()
            .and_then(|spec| spec.operation_for("GET", &url))
            .is_some_and(|it| !act::is_harmless_read(it));
        if acts || intent::of_request(&http::Method::GET, &url, b"") != Intent::Reads {
            return Err(refuse(Cause::Unsafe, "may act when it is opened"));
        }
        let document = self.reader.look(Look::new(Sought::Asked, url, Found::Guess)).await;
        if document.is_present() {
            return Ok(document);
        }
        Err(Stop::new(
            Cause::NotMet,
            format!("{}. Take `url` from search_docs or from a page's links.", document.outcome()),
        ))
    }

    /// Any other host could be told, through an address, what the model has read.
    pub(super) fn may_visit(&self, url: &Url) -> bool {
        self.reader.is_own(url)
            || self.reader.site.docs_text().any(|(page, _)| page.url().origin() == url.origin())
    }

    /// Scrubbed before it is cut, since half a secret would slip through. Also gives where the rest starts.
    fn part(&self, text: &str, start: usize, length: usize) -> (String, Option<usize>) {
        let text = self.session.gate.secrets().scrub(text);
        let mut rest = text.chars().skip(start);
        let part = rest.by_ref().take(length).collect();
        (part, rest.next().map(|_| start + length))
    }
}

impl Passage {
    fn new(url: &Url, title: &str, text: &str) -> Self {
        let [title_words, words] = [title, text].map(|text| stems(text).into_iter().collect());
        Self { url: url.clone(), title: title.to_owned(), text: text.to_owned(), title_words, words }
    }
}

/// An address that a driver wrote. A path counts from the target.
pub(super) fn address(session: &Session, written: &str) -> Result<Url, Stop> {
    let url = resolve(session.target(), written)
        .filter(|url| url.username().is_empty() && url.password().is_none());
    url.ok_or_else(|| {
        Stop::stuck("`url` must be an http or https address without a user name, or a path such as /docs.")
    })
}

/// What it takes to call an operation, in a few lines.
fn signature(operation: &Operation, schemes: &[SecurityScheme]) -> String {
    let server = operation.servers.first().map_or("", |server| server.as_str().trim_end_matches('/'));
    let parameter = |it: &Parameter| {
        format!("{} in {}", described(&it.name, &it.schema.shape(), it.required), it.location)
    };
    let parameters: Vec<_> = operation.parameters.iter().map(parameter).collect();
    let body =
        operation.request_content().and_then(|content| content.schema.as_ref()).map(|schema| schema.shape());
    let required = body.map(|body| body.required()).unwrap_or_default();
    let mut fields = body_fields(operation);
    fields.retain(|(_, shape)| !shape.flag("readOnly"));
    fields.sort_by_key(|(name, _)| !required.contains(name));
    let field = |(name, shape): &(&str, Shape)| described(name, shape, required.contains(name));
    let fields: Vec<_> = fields.iter().map(field).collect();
    let Operation { method, path, summary, description, .. } = operation;
    if let Some(field) = operation.graphql() {
        let holder =
            field.wrapper.as_ref().map(|wrapper| format!(", all inside `{wrapper}`")).unwrap_or_default();
        let variables = [parameters, fields].concat().join(", ").replace(" in query", "");
        return format!(
            "POST {server} (GraphQL)\nVariables{holder}: {variables}\nQuery: {}\n{description}",
            field.whole_query()
        );
    }
    let named: Vec<_> = operation.security.iter().flatten().flatten().collect();
    let credentials: Vec<_> =
        schemes.iter().filter(|it| named.contains(&&it.name)).map(how_to_send).collect();
    let is_optional = operation.security.iter().flatten().any(|schemes| schemes.is_empty());
    let lists = [
        (if is_optional { "Optional credential" } else { "Credential" }, credentials.join(" or ")),
        ("Parameters", parameters.join(", ")),
        ("Body", fields.join(", ")),
    ];
    let lists: String = lists
        .iter()
        .filter(|(_, list)| !list.is_empty())
        .map(|(name, list)| format!("{name}: {list}\n"))
        .collect();
    format!("{method} {server}{path}\n{lists}{summary}\n{description}")
}

/// As in `X-Key in header (Starts with "Token")`.
fn how_to_send(scheme: &SecurityScheme) -> String {
    let place = match &scheme.kind {
        SchemeKind::ApiKey { location, name } => format!("{name} in {location}"),
        SchemeKind::Http { scheme } => format!("Authorization: {scheme}"),
        SchemeKind::OAuth2 { .. } | SchemeKind::OpenIdConnect { .. } => {
            "Authorization: bearer, by OAuth".into()
        }
    };
    if scheme.description.is_empty() { place } else { format!("{place} ({})", shorten(&scheme.description)) }
}

/// As in `title (string, required)`.
fn described(name: &str, shape: &Shape, is_required: bool) -> String {
    let choices: Vec<_> = shape.choices().into_iter().take(MOST_CHOICES).map(plain_text).collect();
    let kind = match shape.kind() {
        _ if !choices.is_empty() => choices.join("|"),
        Some(kind) => format!("{kind:?}").to_lowercase(),
        None => "any".to_owned(),
    };
    format!("{name} ({kind}{})", if is_required { ", required" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::openapi::Spec;

    #[test]
    fn a_signature_is_what_a_caller_must_send() {
        let address: Url = "http://api.test/gql".parse().unwrap();
        let schema = json!({"required": ["id", "size"], "properties": {"id": {"readOnly": true}, "size": {"type": "integer"}}});
        let schemes = json!({"own": {"type": "apiKey", "in": "header", "name": "X-Jar", "description": "After Token."}});
        let post = json!({"security": [{"own": []}], "requestBody": {"content": {"application/json": {"schema": schema}}}});
        let spec =
            Spec::new(address.clone(), json!({"openapi": "3.1.0", "paths": {"/jars": {"post": post}}, "components": {"securitySchemes": schemes}}))
                .unwrap();
        let shown = signature(&spec.operations()[0], &spec.security_schemes());
        assert!(
            shown.contains("Credential: X-Jar in header (After Token.)\nBody: size (integer, required)\n"),
            "{shown}"
        );

        let text = json!({"kind": "SCALAR", "name": "String"});
        let fields = json!([{"name": "greet", "args": [{"name": "who", "type": text}], "type": text}]);
        let types = json!([{"kind": "OBJECT", "name": "Query", "fields": fields}]);
        let answer = json!({"data": {"__schema": {"queryType": {"name": "Query"}, "types": types}}});
        let shown = signature(&Spec::from_introspection(address, &answer).unwrap().operations()[0], &[]);
        assert!(
            shown.starts_with("POST http://api.test/gql ")
                && shown.contains("query($who: String) { greet(who: $who) }"),
            "{shown}"
        );
    }
}
