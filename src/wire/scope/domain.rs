//! Which names belong together: one owner's site, and one deployment within it.

use crate::formats::text::public_suffix::{ends_in_known_suffix, registrable};

use url::Url;

/// Platforms that give each customer a subdomain, and that the public suffix list lacks.
const PLATFORMS: [&str; 9] = [
    "apidog.io",
    "fastmcp.app",
    "koyeb.app",
    "mintlify.app",
    "modal.run",
    "readme.io",
    "stoplight.io",
    "zendesk.com",
    "zuplo.app",
];

/// First labels that name a part of a deployment. Any other may name a deployment or a tenant.
const PARTS: [&str; 7] = ["www", "app", "api", "mcp", "docs", "developer", "developers"];

/// The domain that one owner holds: the registrable domain, or a customer's subdomain of a platform.
pub(crate) fn site(url: &Url) -> Option<&str> {
    let name = name(url)?;
    let registrable = registrable(name)?;
    if !PLATFORMS.contains(&registrable) {
        return Some(registrable);
    }
    let customer = suffixes(name).find(|suffix| parent(suffix) == Some(registrable));
    Some(customer.filter(|customer| !is_part(customer)).unwrap_or(registrable))
}

/// The domain of the deployment that `url` is a host of: `example.com` for `www.example.com`, and
/// `staging.example.com` for itself and for `app.staging.example.com`.
pub(super) fn deployment(url: &Url) -> Option<&str> {
    let (name, site) = (name(url)?, site(url)?);
    if name != site && is_part(name) { parent(name) } else { Some(name) }
}

/// Whether the host of `url` is `domain` or below it.
pub(super) fn is_within(url: &Url, domain: &str) -> bool {
    name(url).is_some_and(|name| suffixes(name).any(|suffix| suffix == domain))
}

pub(super) fn has_public_suffix(url: &Url) -> bool {
    name(url).is_some_and(ends_in_known_suffix)
}

fn name(url: &Url) -> Option<&str> {
    Some(url.domain()?.trim_end_matches('.'))
}

fn is_part(name: &str) -> bool {
    name.split_once('.').is_some_and(|(label, _)| PARTS.contains(&label))
}

fn parent(name: &str) -> Option<&str> {
    Some(name.split_once('.')?.1)
}

fn suffixes(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| parent(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_has_a_site_and_a_deployment() {
        for (host, its_site, its_deployment) in [
            ("shop.co.uk", "shop.co.uk", "shop.co.uk"),
            ("www.shop.co.uk.", "shop.co.uk", "shop.co.uk"),
            ("pr-7.preview.shop.com", "shop.com", "pr-7.preview.shop.com"),
            ("app.staging.shop.com", "shop.com", "staging.shop.com"),
            ("app.dev", "app.dev", "app.dev"),
            ("app.vercel.app", "app.vercel.app", "app.vercel.app"),
            ("docs.shop.readme.io", "shop.readme.io", "shop.readme.io"),
            ("www.zendesk.com", "zendesk.com", "zendesk.com"),
        ] {
            let url = format!("https://{host}/").parse().unwrap();
            assert_eq!((site(&url), deployment(&url)), (Some(its_site), Some(its_deployment)), "{host}");
        }
    }
}
