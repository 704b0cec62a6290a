//! An HTTP listener of roadtest's own, such as the key directory or a webhook receiver.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};

use tokio::net::TcpListener;
use tokio::task::JoinHandle;
use url::Url;

/// Stops serving when dropped.
pub(crate) struct Listener {
    pub url: Url,
    server: JoinHandle<io::Result<()>>,
}

impl Listener {
    pub async fn on_loopback(router: axum::Router) -> io::Result<Self> {
        Self::on((Ipv4Addr::LOCALHOST, 0).into(), router).await
    }

    pub async fn on(address: SocketAddr, router: axum::Router) -> io::Result<Self> {
        let socket = TcpListener::bind(address).await?;
        let url = format!("http://{}/", socket.local_addr()?).parse().map_err(io::Error::other)?;
        Ok(Self { url, server: tokio::spawn(axum::serve(socket, router).into_future()) })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.server.abort();
    }
}
