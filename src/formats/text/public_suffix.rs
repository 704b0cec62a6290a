//! The public suffix list.
//!
//! `psl` is 12,000 inline functions, which the compiler builds again for each module that calls one. So only this does.

use url::Url;

/// As `example.co.uk` for `docs.example.co.uk`. A public suffix has none.
#[inline(never)]
pub(crate) fn registrable(name: &str) -> Option<&str> {
    psl::domain_str(name)
}

#[inline(never)]
pub(crate) fn ends_in_known_suffix(name: &str) -> bool {
    psl::suffix(name.as_bytes()).is_some_and(|suffix| suffix.is_known())
}

/// The registrable domain, or else the whole host, such as an IP address.
pub(crate) fn site_of(url: &Url) -> Option<&str> {
    url.domain().and_then(registrable).or(url.host_str())
}
