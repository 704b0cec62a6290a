//! Name lookup. A name keeps its first answer, so the address that the scope checked is the one connected to.

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use tokio::sync::Mutex;
use url::{Host, Url};

#[derive(Clone)]
pub(crate) struct Resolver(Arc<Mutex<HashMap<String, Vec<IpAddr>>>>);

impl Resolver {
    /// `fixed` answers for their names, as curl's `--resolve` does. Other names go to the system.
    pub fn new(fixed: impl IntoIterator<Item = (String, IpAddr)>) -> Self {
        let known = fixed.into_iter().map(|(name, address)| (name.to_ascii_lowercase(), vec![address]));
        Self(Arc::new(Mutex::new(known.collect())))
    }

    pub async fn addresses(&self, url: &Url) -> io::Result<Vec<IpAddr>> {
        match url.host() {
            Some(Host::Ipv4(address)) => Ok(vec![address.into()]),
            Some(Host::Ipv6(address)) => Ok(vec![address.into()]),
            Some(Host::Domain(name)) => self.look_up(name).await,
            None => Err(io::Error::other("the address has no host")),
        }
    }

    async fn look_up(&self, name: &str) -> io::Result<Vec<IpAddr>> {
        if let Some(known) = self.0.lock().await.get(name) {
            return Ok(known.clone());
        }
        let found = tokio::net::lookup_host((name, 0)).await?.map(|address| address.ip()).collect();
        Ok(self.0.lock().await.entry(name.to_owned()).or_insert(found).clone())
    }
}

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let resolver = self.clone();
        Box::pin(async move {
            let addresses = resolver.look_up(name.as_str()).await?;
            Ok(Box::new(addresses.into_iter().map(|address| SocketAddr::new(address, 0))) as Addrs)
        })
    }
}
