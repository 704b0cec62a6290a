//! Turns the connections that leave a sandbox into requests for the gate. It opens no connection itself.

use std::convert::Infallible;
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::body::{Body, to_bytes};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use http::uri::Authority as HostAndPort;
use http::{HeaderMap, Method, Request, StatusCode};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use url::Url;

use super::tls::Authority;
use crate::trace::{Cause, Exchange, Purpose, Stop};
use crate::wire::{Call, Effect};

const TLS_HANDSHAKE: u8 = 0x16;
const LONGEST_CONNECT: u64 = 8192;
const MOST_CONNECTIONS: usize = 64;
/// These describe one hop or its coding, and the gate makes a hop of its own.
const OF_ONE_HOP: [&str; 10] = [
    "host",
    "connection",
    "keep-alive",
    "proxy-connection",
    "transfer-encoding",
    "te",
    "upgrade",
    "expect",
    "content-length",
    "accept-encoding",
];

/// A request that a sandboxed program wants to make.
pub(crate) struct Asked {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Bytes,
}

pub(super) enum Traffic {
    Request(Box<Asked>, oneshot::Sender<Result<Exchange, Stop>>),
    /// A connection that the proxy could not read.
    Broken(Stop),
}

impl Asked {
    /// The request as it stands. The program follows redirects and waits out limits itself.
    pub fn call(&self, effect: Effect) -> Call {
        let mut call = Call::new(self.method.clone(), self.url.clone(), Purpose::Sandboxed, effect);
        (call.headers, call.body) = (self.headers.clone(), self.body.clone());
        call.no_redirects()
    }
}

#[derive(Clone)]
struct Proxy {
    authority: Arc<Authority>,
    traffic: mpsc::Sender<Traffic>,
    most_bytes: usize,
}

pub(super) async fn serve(
    sockets: UnixListener,
    authority: Authority,
    traffic: mpsc::Sender<Traffic>,
    most_bytes: usize,
) {
    let proxy = Proxy { authority: Arc::new(authority), traffic, most_bytes };
    let mut connections = JoinSet::new();
    while let Ok((socket, _)) = sockets.accept().await {
        connections.spawn(proxy.clone().take(socket));
        if connections.len() >= MOST_CONNECTIONS {
            connections.join_next().await;
        }
    }
}

impl Proxy {
    async fn take(self, socket: UnixStream) -> Result<()> {
        let mut stream = BufReader::new(socket);
        let tunnel = open_tunnel(&mut stream).await?;
        if stream.fill_buf().await?.first() != Some(&TLS_HANDSHAKE) {
            return self.speak_http(stream, "http").await;
        }
        let acceptor = self.authority.acceptor(tunnel.as_ref().map(HostAndPort::host))?;
        match acceptor.accept(stream).await {
            Ok(stream) => self.speak_http(stream, "https").await,
            Err(error) => {
                let stop = Stop::new(
                    Cause::NoSandbox,
                    format!("The program refused the sandbox's certificate: {error}."),
                )
                .with_remedy("Have it trust the file that SSL_CERT_FILE names.");
                self.traffic.send(Traffic::Broken(stop)).await.ok().context("the program has ended")
            }
        }
    }

    async fn speak_http(
        self,
        stream: impl AsyncRead + AsyncWrite + Unpin + Send,
        scheme: &'static str,
    ) -> Result<()> {
        let answer = |request| {
            let proxy = self.clone();
            async move {
                let answer = proxy.forward(request, scheme).await;
                Ok::<_, Infallible>(answer.unwrap_or_else(|error| {
                    (StatusCode::BAD_GATEWAY, format!("roadtest did not pass this on: {error}\n"))
                        .into_response()
                }))
            }
        };
        let service = hyper::service::service_fn(answer);
        Ok(hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service).await?)
    }

    async fn forward(self, request: Request<Incoming>, scheme: &str) -> Result<Response> {
        let (parts, body) = request.into_parts();
        let url = match parts.uri.scheme() {
            Some(_) => parts.uri.to_string(),
            None => format!(
                "{scheme}://{}{}",
                parts.headers.get("host").context("it has no Host")?.to_str()?,
                parts.uri
            ),
        };
        let body = to_bytes(Body::new(body), self.most_bytes).await?;
        let asked =
            Asked { method: parts.method, url: url.parse()?, headers: end_to_end(parts.headers), body };

        let (reply, answer) = oneshot::channel();
        self.traffic
            .send(Traffic::Request(Box::new(asked), reply))
            .await
            .ok()
            .context("the program has ended")?;
        let exchange = answer.await??;
        let response =
            exchange.response.with_context(|| exchange.failure.map(|it| it.message).unwrap_or_default())?;
        let mut headers = end_to_end(response.headers);
        // The gate has decoded the body.
        headers.remove("content-encoding");
        let mut answer = Response::new(Body::from(response.body.bytes().clone()));
        (*answer.status_mut(), *answer.headers_mut()) = (response.status.try_into()?, headers);
        Ok(answer)
    }
}

/// Accepts a `CONNECT`, if the connection opens with one, and returns where it wants to go.
async fn open_tunnel(stream: &mut BufReader<UnixStream>) -> Result<Option<HostAndPort>> {
    if !stream.fill_buf().await?.starts_with(b"CONNECT ") {
        return Ok(None);
    }
    let (mut head, mut bounded) = (String::new(), (&mut *stream).take(LONGEST_CONNECT));
    while !head.ends_with("\r\n\r\n") && bounded.read_line(&mut head).await? > 0 {}
    stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
    Ok(Some(head.split(' ').nth(1).unwrap_or_default().parse()?))
}

fn end_to_end(mut headers: HeaderMap) -> HeaderMap {
    for name in OF_ONE_HOP {
        headers.remove(name);
    }
    headers
}
