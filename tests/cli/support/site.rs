//! A small static site, written out in a test. `{origin}` in any text becomes the origin that was asked.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::response::Response;

use super::{Roadtest, Run, Server};

#[derive(Clone, Default)]
pub struct Site {
    /// By path, or by `accept path` for an answer to one `Accept` only. `*` answers for any other path.
    files: HashMap<String, File>,
}

#[derive(Clone)]
struct File {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
}

impl Site {
    /// A site whose home page has this body.
    pub fn with_home(body: &str) -> Self {
        Self::default().page("/", body)
    }

    pub fn page(self, path: &str, body: &str) -> Self {
        self.file(path, "text/html", format!("<!doctype html><html><body>{body}</body></html>"))
    }

    pub fn text(self, path: &str, body: &str) -> Self {
        self.file(path, "text/plain", body)
    }

    pub fn json(self, path: &str, value: serde_json::Value) -> Self {
        self.file(path, "application/json", value.to_string())
    }

    pub fn file(self, path: &str, media_type: &str, body: impl Into<Vec<u8>>) -> Self {
        self.answer(path, 200, &[("content-type", media_type)], body)
    }

    pub fn answer(
        mut self,
        path: &str,
        status: u16,
        headers: &[(&str, &str)],
        body: impl Into<Vec<u8>>,
    ) -> Self {
        let headers = headers.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        self.files.insert(path.to_owned(), File { status, headers, body: body.into() });
        self
    }

    pub fn router(self) -> Router {
        let site = Arc::new(self);
        Router::new().fallback(move |request: Request| std::future::ready(site.respond(&request)))
    }

    pub fn serve(self) -> Server {
        Server::start(self.router())
    }

    /// Serves it for one drive without a browser.
    pub fn drive(self, flags: &[&str]) -> Run {
        Roadtest::drive(&self.serve().origin, flags).run()
    }

    fn respond(&self, request: &Request) -> Response {
        let header = |name: &str| request.headers().get(name).map_or("", |value| value.to_str().unwrap());
        let (path, origin) = (request.uri().path(), format!("http://{}", header("host")));
        let keys = [format!("{} {path}", header("accept")), path.to_owned(), "*".to_owned()];
        let Some(file) = keys.iter().find_map(|key| self.files.get(key)) else {
            return Response::builder().status(404).body(Body::empty()).unwrap();
        };
        let mut response = Response::builder().status(file.status);
        for (name, value) in &file.headers {
            response = response.header(name, value.replace("{origin}", &origin));
        }
        let text = str::from_utf8(&file.body).map(|text| text.replace("{origin}", &origin).into_bytes());
        response.body(Body::from(text.unwrap_or_else(|_| file.body.clone()))).unwrap()
    }
}
