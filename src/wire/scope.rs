//! Which hosts and addresses a drive may contact.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr};
use std::str::FromStr;

use url::{Host, Url};

use super::Reach;
use crate::trace::{Cause, Stop};

/// A host that the user named, on one port or on any.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct NamedHost {
    host: Host,
    port: Option<u16>,
}

impl NamedHost {
    /// The host and port of `url`.
    pub fn of(url: &Url) -> Option<Self> {
        Some(Self { host: url.host()?.to_owned(), port: url.port_or_known_default() })
    }

    pub fn covers(&self, url: &Url) -> bool {
        url.host().is_some_and(|host| host == self.host)
            && self.port.is_none_or(|port| url.port_or_known_default() == Some(port))
    }
}

impl FromStr for NamedHost {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let invalid = || format!("`{text}` is not a host; write it as api.example.com or 127.0.0.1:8080");
        if text.contains("://") {
            return text.parse().ok().as_ref().and_then(Self::of).ok_or_else(invalid);
        }
        let (host, port) = match text.rsplit_once(':') {
            Some((host, port)) if !text.ends_with(']') => (host, Some(port.parse().map_err(|_| invalid())?)),
            _ => (text, None),
        };
        Ok(Self { host: Host::parse(host).ok().filter(|_| !host.contains('*')).ok_or_else(invalid)?, port })
    }
}

impl fmt::Display for NamedHost {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.host)?;
        self.port.map_or(Ok(()), |port| write!(formatter, ":{port}"))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Scope {
    target: Url,
    local: bool,
    /// The user vouches for these, wherever they resolve to.
    hosts: Vec<NamedHost>,
    /// Services that the user pointed roadtest at.
    services: Vec<NamedHost>,
}

impl Scope {
    /// `addresses` are the target's. If any is not public, the scope is closed to the outside.
    pub fn new(target: &Url, addresses: &[IpAddr], hosts: Vec<NamedHost>, services: &[Url]) -> Self {
        Self {
            target: target.clone(),
            local: addresses.iter().any(|address| !is_public(*address)),
            hosts,
            services: services.iter().filter_map(NamedHost::of).collect(),
        }
    }

    pub fn is_local(&self) -> bool {
        self.local
    }

    /// Whether `url` belongs to the product.
    pub fn holds(&self, url: &Url) -> bool {
        let is_own = if self.local {
            NamedHost::of(&self.target).is_some_and(|target| target.covers(url))
        } else {
            url.host() == self.target.host() || site(url).is_some_and(|name| site(&self.target) == Some(name))
        };
        is_own || self.hosts.iter().any(|host| host.covers(url))
    }

    /// Checks the name alone, so that a name outside the scope is not even looked up.
    pub fn admit_name(&self, url: &Url, reach: Reach) -> Result<(), Stop> {
        if !matches!(url.scheme(), "http" | "https" | "ws" | "wss") {
            return Err(Stop::new(
                Cause::OutOfScope,
                format!("roadtest does not open {}: addresses.", url.scheme()),
            ));
        }
        let may_leave = reach != Reach::Product && !self.local;
        if self.holds(url) || may_leave || self.is_named_service(url, reach) {
            return Ok(());
        }
        let host = NamedHost::of(url).map(|host| host.to_string()).unwrap_or_default();
        let stop = Stop::new(Cause::OutOfScope, format!("{host} is outside the drive's scope."));
        Err(match reach {
            Reach::Service => {
                stop.with_remedy("A local target asks no outside service; name a stand-in in a drive file.")
            }
            _ => stop.with_remedy(format!("Pass --host {host} if it belongs to the product.")),
        })
    }

    /// A public product must not lead the drive into a private network.
    pub fn admit_addresses(&self, url: &Url, reach: Reach, addresses: &[IpAddr]) -> Result<(), Stop> {
        let is_vouched_for =
            self.local || self.hosts.iter().any(|host| host.covers(url)) || self.is_named_service(url, reach);
        match addresses.iter().find(|address| !is_vouched_for && !is_public(**address)) {
            None => Ok(()),
            Some(address) => Err(Stop::new(
                Cause::OutOfScope,
                format!(
                    "{} leads to {address}, which is not a public address.",
                    url.host_str().unwrap_or_default()
                ),
            )),
        }
    }

    fn is_named_service(&self, url: &Url, reach: Reach) -> bool {
        reach == Reach::Service && self.services.iter().any(|service| service.covers(url))
    }
}

/// The registrable domain, by the public suffix list.
pub(crate) fn site(url: &Url) -> Option<&str> {
    psl::domain_str(url.domain()?.trim_end_matches('.'))
}

fn is_public(address: IpAddr) -> bool {
    let embedded = |high: u16, low: u16| Ipv4Addr::from(u32::from(high) << 16 | u32::from(low));
    match address {
        IpAddr::V4(v4) => {
            let is_reserved = matches!(
                v4.octets(),
                [0 | 224.., ..] | [100, 64..128, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]
            );
            !(is_reserved || v4.is_loopback() || v4.is_private() || v4.is_link_local())
        }
        // IPv4 hides in mapped, NAT64 and 6to4 addresses.
        IpAddr::V6(v6) => match v6.segments() {
            [0, 0, 0, 0, 0, 0xffff, high, low]
            | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
            | [0x2002, high, low, ..] => is_public(embedded(high, low).into()),
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scope(target: &str, address: &str, hosts: &[&str]) -> Scope {
        let hosts = hosts.iter().map(|host| host.parse().unwrap()).collect();
        Scope::new(&target.parse().unwrap(), &[address.parse().unwrap()], hosts, &[])
    }

    fn admits(scope: &Scope, url: &str, reach: Reach) -> bool {
        scope.admit_name(&url.parse().unwrap(), reach).is_ok()
    }

    #[test]
    fn a_public_target_owns_its_registrable_domain() {
        let scope = scope("https://www.shop.co.uk/", "203.0.113.7", &["api.partner.example"]);
        assert!(admits(&scope, "https://api.shop.co.uk/v1", Reach::Product));
        assert!(admits(&scope, "https://api.partner.example/v1", Reach::Product));
        assert!(!admits(&scope, "https://other.co.uk/", Reach::Product));
        assert!(admits(&scope, "https://other.co.uk/", Reach::Linked));
        assert!(!admits(&scope, "file:///etc/passwd", Reach::Linked));
    }

    #[test]
    fn a_local_target_owns_one_port_and_never_leaves() {
        let scope = scope("http://127.0.0.1:8080/", "127.0.0.1", &["127.0.0.1:9000"]);
        assert!(admits(&scope, "http://127.0.0.1:8080/docs", Reach::Product));
        assert!(admits(&scope, "http://127.0.0.1:9000/", Reach::Product));
        assert!(!admits(&scope, "http://127.0.0.1:8081/", Reach::Linked));
        assert!(!admits(&scope, "https://registry.example/", Reach::Service));
    }

    #[test]
    fn a_public_target_cannot_lead_inward() {
        let scope = scope("https://shop.example/", "203.0.113.7", &[]);
        let url = "https://inner.shop.example/".parse().unwrap();
        let admits =
            |address: &str| scope.admit_addresses(&url, Reach::Product, &[address.parse().unwrap()]).is_ok();
        let inward =
            ["127.0.0.1", "10.1.2.3", "169.254.1.1", "100.64.0.1", "0.0.0.0", "::1", "fd00::1", "fe80::1"];
        for address in inward.into_iter().chain(["::ffff:10.0.0.1", "64:ff9b::7f00:1", "2002:c0a8:1::"]) {
            assert!(!admits(address), "{address}");
        }
        assert!(admits("203.0.113.8") && admits("2001:db8::1"));
    }
}
