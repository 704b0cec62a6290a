//! A loopback server for a test's own routes, which remembers what it was asked.

use std::io::Write;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::Request;
use axum::middleware::map_request;
use http::request::Parts;
use tokio::runtime::Runtime;

/// The body of a plain GET to a loopback address.
pub fn get(url: &str) -> String {
    send("GET", url, "")
}

/// The same for any method without a body. Each line of `headers` ends in CRLF.
pub fn send(method: &str, url: &str, headers: &str) -> String {
    let url: url::Url = url.parse().unwrap();
    let authority = &url[url::Position::BeforeHost..url::Position::AfterPort];
    let mut stream = std::net::TcpStream::connect(authority).unwrap();
    write!(
        stream,
        "{method} {} HTTP/1.0\r\nHost: {authority}\r\n{headers}\r\n",
        &url[url::Position::BeforePath..]
    )
    .unwrap();
    std::io::read_to_string(stream).unwrap().split_once("\r\n\r\n").unwrap().1.to_owned()
}

/// Serves until dropped.
pub struct Server {
    /// Without a trailing slash.
    pub origin: String,
    seen: Arc<Mutex<Vec<Parts>>>,
    _runtime: Runtime,
}

impl Server {
    pub fn start(routes: Router) -> Self {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let socket = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let origin = format!("http://{}", socket.local_addr().unwrap());
        let seen = Arc::<Mutex<Vec<Parts>>>::default();
        let log = seen.clone();
        let remember = move |request: Request| {
            let (parts, body) = request.into_parts();
            log.lock().unwrap().push(parts.clone());
            async { Request::from_parts(parts, body) }
        };
        runtime.spawn(axum::serve(socket, routes.layer(map_request(remember))).into_future());
        Self { origin, seen, _runtime: runtime }
    }

    pub fn requests(&self) -> Vec<Parts> {
        self.seen.lock().unwrap().clone()
    }

    /// Each request so far, as `GET /path`.
    pub fn request_lines(&self) -> Vec<String> {
        self.requests().iter().map(|request| format!("{} {}", request.method, request.uri)).collect()
    }
}
