//! An API description pieced together from calls that were shown or seen, for a product that publishes none.

mod path;
#[cfg(test)]
mod tests;
mod values;

use std::collections::HashSet;

use serde_json::{Value, json};
use url::Url;

use crate::formats::docs::example::{Answer, Example, examples};
use crate::formats::openapi::{Source, Spec};
use crate::formats::page::Page;
use crate::formats::text::data::{self, last_key, plain_text};
use crate::formats::text::pattern::pattern;
use crate::formats::text::public_suffix::site_of;

const MOST_OPERATIONS: usize = 300;
/// Docs name one call many times over.
const MOST_MENTIONS: usize = 10 * MOST_OPERATIONS;

pub(crate) struct Sketch {
    /// What a bare path counts from.
    base: Url,
    /// The addresses below which the product is known to have its API.
    roots: Vec<Url>,
    /// The ids that shown answers hold, which mark a path's segment as a sample.
    sample_ids: HashSet<String>,
    document: Value,
    size: usize,
}

impl Sketch {
    /// A bare path counts from the first of `roots`, or else from the docs' first whole address, or else from `home`.
    pub(crate) fn new(home: &Url, roots: Vec<Url>) -> Self {
        let document = json!({"openapi": "3.1.0", "paths": {}, "components": {"securitySchemes": {}}});
        Self {
            base: roots.first().unwrap_or(home).clone(),
            roots,
            sample_ids: HashSet::new(),
            document,
            size: 0,
        }
    }

    /// Adds the examples of `pages`, and then the calls that their prose names, as in `DELETE /keys/:id`.
    pub(crate) fn add_docs(&mut self, pages: &[&Page]) {
        let shown: Vec<Example> =
            pages.iter().flat_map(|page| examples(page)).take(MOST_OPERATIONS).collect();
        let mut addresses = shown.iter().filter_map(|example| Url::parse(&example.url).ok());
        if let Some(first) = addresses.find(|url| self.roots.is_empty() && self.is_own(url)) {
            self.base = first;
        }
        let answered =
            shown.iter().filter_map(|example| example.answer.as_ref()?.body.as_ref()).flat_map(data::walk);
        let ids = answered.filter(|(pointer, _)| last_key(pointer) == "id");
        self.sample_ids = ids.map(|(_, id)| plain_text(id)).collect();
        for example in &shown {
            self.add_call(example, true);
        }
        let mention = pattern!(
            r"\b((?-i:GET|POST|PUT|PATCH|DELETE))`? +`?((?:https?://[^\s/]+)?/[\w/{}:<>.-]*[\w}>/])"
        );
        for found in pages.iter().flat_map(|page| mention.captures_iter(&page.text)).take(MOST_MENTIONS) {
            self.add(&found[1], &found[2], json!({}));
        }
    }

    /// Adds a call that the product's own app made. Its values are somebody's, so only their types are kept.
    pub(crate) fn add_seen(&mut self, call: &Example) {
        self.add_call(call, false);
    }

    /// Adds a route that an API's root lists.
    pub(crate) fn add_route(&mut self, url: &Url) {
        self.add("GET", url.as_str(), json!({}));
    }

    /// Adds what an answer to `OPTIONS` allows at `url`, with the fields that its `metadata` describes.
    pub(crate) fn add_options(&mut self, url: &Url, allow: &str, metadata: Option<&Value>) {
        for method in
            ["GET", "POST", "PUT", "PATCH", "DELETE"].into_iter().filter(|method| allow.contains(method))
        {
            let mut operation = json!({});
            if method.starts_with('P') {
                let fields = metadata.map_or(&Value::Null, |metadata| &metadata["actions"][method]);
                operation["requestBody"] = body("application/json", values::schema_of_metadata(fields));
            }
            self.add(method, url.as_str(), operation);
        }
    }

    /// `None` if nothing was added.
    pub(crate) fn finish(mut self) -> Option<Spec> {
        self.lend_fields_to_updates();
        Spec::from_source(Source::Inferred, self.base, self.document)
            .filter(|spec| !spec.operations().is_empty())
    }

    /// An update whose fields nothing shows takes those of its collection's create.
    fn lend_fields_to_updates(&mut self) {
        const SCHEMA: &str = "/requestBody/content/application~1json/schema";
        let paths = self.document["paths"].clone();
        for (path, item) in self.document["paths"].as_object_mut().into_iter().flatten() {
            let Some((collection, _)) = path.rsplit_once("/{") else { continue };
            let creates = [collection.to_owned(), format!("{collection}/")].map(|path| &paths[path]["post"]);
            let Some(schema) = creates.iter().find_map(|create| create.pointer(SCHEMA)) else { continue };
            for method in ["put", "patch"] {
                let is_known = |own: &Value| own["properties"].as_object().is_some_and(|it| !it.is_empty());
                if let Some(update) =
                    item.get_mut(method).filter(|it| !it.pointer(SCHEMA).is_some_and(is_known))
                {
                    update["requestBody"] = body("application/json", schema.clone());
                }
            }
        }
    }

    fn add_call(&mut self, call: &Example, keeps_values: bool) {
        let query = call.url.split_once('?').map_or("", |(_, query)| query);
        let (keys, parameters): (Vec<_>, Vec<_>) = url::form_urlencoded::parse(query.as_bytes())
            .map(|(name, _)| name)
            .partition(|name| is_key(name));
        let in_headers = call.headers.iter().map(|(name, _)| name.as_str()).filter(|name| is_key(name));
        let keys: Vec<_> = in_headers
            .map(|name| ("header", name))
            .chain(keys.iter().map(|name| ("query", &**name)))
            .collect();
        let is_refused = call.answer.as_ref().is_some_and(|answer| answer.status == Some(401));
        let is_guarded =
            call.user.is_some() || call.header("authorization").is_some() || !keys.is_empty() || is_refused;
        // A parameter is never required, since the sample's value may be one that acts.
        let parameters = parameters.iter().map(|name| json!({"name": name, "in": "query", "schema": {}}));
        let mut operation = json!({
            "security": if is_guarded { json!([{"key": []}]) } else { json!([]) },
            "parameters": parameters.collect::<Value>(),
        });
        if let Some(text) = &call.body {
            let (media_type, value) = values::of_body(text);
            operation["requestBody"] = body(media_type, values::schema_of(&value, keeps_values));
        }
        if let Some(Answer { status: status @ (None | Some(200..300)), body: Some(value) }) = &call.answer {
            let answer = body("application/json", values::schema_of(value, false));
            operation["responses"][status.unwrap_or(200).to_string()] = answer;
        }
        if self.add(&call.method, &call.url, operation) {
            for (location, name) in keys {
                let scheme = json!({"type": "apiKey", "in": location, "name": name});
                self.document["components"]["securitySchemes"][name] = scheme;
            }
        }
    }

    /// What is known of an operation first stays. Says whether `address` is the product's.
    fn add(&mut self, method: &str, address: &str, operation: Value) -> bool {
        let Some(url) = self.locate(address) else { return false };
        if self.size < MOST_OPERATIONS {
            let known = &mut self.document["paths"][path::template(url.path(), &self.sample_ids)]
                [method.to_lowercase()];
            if known.is_null() {
                self.size += 1;
                *known = json!({"servers": [{"url": url.origin().ascii_serialization()}]});
            }
            for (key, value) in operation.as_object().into_iter().flatten() {
                if known[key].is_null() {
                    known[key] = value.clone();
                }
            }
        }
        true
    }

    fn locate(&self, address: &str) -> Option<Url> {
        // A placeholder such as `$BASE_URL` may stand for the origin.
        let address = pattern!(r"^(\$\{?\w+\}?|\{\{?\w+\}\}?|<[\w-]+>)/").replace(address, "/");
        if !address.starts_with(['/', 'h']) {
            return None;
        }
        let url = self.base.join(&address).ok()?;
        let holds = |root: &&Url| root.path() != "/" && url.path().starts_with(root.path());
        match (self.roots.iter().find(holds), self.roots.first()) {
            // The docs of a product that others host name its makers' deployment.
            (Some(root), _) => root.join(url.path()).ok(),
            (None, Some(root)) if address.starts_with('/') && !url.path().starts_with("/api/") => {
                format!("{}{address}", root.as_str().trim_end_matches('/')).parse().ok()
            }
            _ => self.is_own(&url).then_some(url),
        }
    }

    fn is_own(&self, url: &Url) -> bool {
        site_of(url) == site_of(&self.base)
    }
}

fn body(media_type: &str, schema: Value) -> Value {
    json!({"content": {media_type: {"schema": schema}}})
}

fn is_key(name: &str) -> bool {
    pattern!("key|token").is_match(name) && !pattern!("idempotency|[cx]srf|page|next|keyword").is_match(name)
}

/// The routes in `listing`, if it is the root of an API: an object that is mostly addresses below its own.
pub(crate) fn routes_in(root: &Url, listing: &Value) -> Vec<Url> {
    let links = ["_links", "links"].into_iter().find_map(|name| listing.get(name)?.as_object());
    let Some(members) = links.or(listing.as_object()) else { return Vec::new() };
    let route = |member: &Value| {
        let address =
            member.get("href").unwrap_or(member).as_str().filter(|text| text.starts_with(['/', 'h']))?;
        // The optional end of a URI template, such as `{?page}`, is left off.
        let url = root.join(pattern!(r"\{[?/&]").split(address).next()?).ok()?;
        let below = url.path().strip_prefix(root.path().trim_end_matches('/'))?;
        let is_route = below.len() > 1
            && below.starts_with('/')
            && !below.contains('.')
            && url.origin() == root.origin();
        is_route.then_some(url)
    };
    let routes: Vec<Url> = members.values().filter_map(route).collect();
    if routes.len() * 2 >= members.len() { routes } else { Vec::new() }
}

/// A sketch from the docs alone.
pub(crate) fn from_docs<'p>(home: &Url, pages: impl IntoIterator<Item = &'p Page>) -> Option<Spec> {
    let mut sketch = Sketch::new(home, Vec::new());
    sketch.add_docs(&pages.into_iter().collect::<Vec<_>>());
    sketch.finish()
}
