//! What the site says about where its MCP server is.

use url::Url;

use super::{Document, Site};
use crate::formats::discovery::a2a;
use crate::formats::discovery::ard;
use crate::formats::discovery::server_card::{self, Card};
use crate::formats::page::{addresses_in, resolve};
use crate::formats::text::data;
use crate::formats::text::pattern::pattern;
use crate::lexicon::site_links::named_root;
use crate::lexicon::topic::Topic;
use crate::trace::Sought;

impl Site {
    /// The ARD manifests that parse, wherever they were found.
    pub fn manifests(&self) -> impl Iterator<Item = (&Document, &serde_json::Value)> {
        let fixed = [ard::PATH, ard::OLDER_PATH].into_iter().filter_map(|path| self.at(path));
        fixed.chain(self.documents(Sought::Manifest)).filter_map(|file| Some((file, file.json()?)))
    }

    /// The server cards that the site publishes, as files or inside a manifest.
    pub fn server_cards(&self) -> Vec<(&Document, Card)> {
        let fixed =
            server_card::PATHS.into_iter().chain([server_card::LIST_PATH]).filter_map(|path| self.at(path));
        let files =
            fixed.chain(self.documents(Sought::ServerCard)).filter_map(|file| Some((file, file.json()?)));
        let inline = self.manifests().flat_map(|(file, manifest)| {
            ard::entries_of_type(manifest, "mcp").map(move |entry| (file, &entry["data"]))
        });
        let cards = |(file, value)| {
            server_card::cards(value, Document::url(file)).into_iter().map(move |card| (file, card))
        };
        files.chain(inline).flat_map(cards).collect()
    }

    /// The well-known file at `path`: the start origin's, or else one that another host of the product has.
    pub fn on_any_host(&self, path: &str) -> Option<&Document> {
        let own = self.at(path);
        let others = self.documents(Sought::WellKnown).filter(|file| file.look.url.path() == path);
        own.into_iter().chain(others).find(|file| file.is_present()).or(own)
    }

    /// The A2A card at its current path, or else at the older one.
    pub fn agent_card(&self) -> Option<(&Document, a2a::Card)> {
        let files =
            a2a::CARD_PATHS.iter().filter_map(|path| self.on_any_host(path)).filter(|file| file.is_present());
        files.into_iter().find_map(|file| Some((file, a2a::Card::parse(file.text())?)))
    }

    /// The addresses that the site gives for an MCP server, the most explicit first. Some may be other vendors'.
    pub fn mcp_addresses(&self) -> Vec<Url> {
        let carded = self.server_cards().into_iter().flat_map(|(_, card)| card.endpoints);
        let profile = self.at("/.well-known/ucp").and_then(|file| Some((file.url(), file.json()?)));
        let profiled = profile.into_iter().flat_map(|(base, profile)| {
            let services = data::walk(profile).filter(|(_, service)| service["transport"] == "mcp");
            services.filter_map(move |(_, service)| resolve(base, service["endpoint"].as_str()?))
        });
        let is_a_page = |url: &Url| self.pages().any(|(_, page)| page.url == *url);
        let written = self.docs_then_pages().flat_map(|(_, page)| addresses_in(&page.text));
        let listed =
            self.documents(Sought::Start).filter(|start| start.json().is_some()).flat_map(Document::links);
        let mentioned =
            written.chain(listed.map(|link| link.url)).filter(|url| is_mcp_address(url) && !is_a_page(url));
        // A page on the server may give any address below `/mcp/`.
        let on_mcp = self
            .docs_text()
            .filter(|(_, page)| Topic::Mcp.is_named_by(&format!("{} {}", page.heading(), page.url.path())));
        let in_code = on_mcp.flat_map(|(_, page)| &page.code).flat_map(|block| addresses_in(&block.text));
        let below = in_code.filter(|url| {
            pattern!(r"/mcp/[\w-]+/?$").is_match(url.path()) && named_root(url).is_none() && !is_a_page(url)
        });
        let mut addresses = Vec::new();
        for url in carded.chain(profiled).chain(mentioned).chain(below) {
            if !addresses.contains(&url) {
                addresses.push(url);
            }
        }
        addresses
    }
}

/// Whether an address has the look of an MCP endpoint.
pub(crate) fn is_mcp_address(url: &Url) -> bool {
    let on_mcp_host = url.host_str().is_some_and(|host| pattern!(r"(^|[.-])mcp[.-]").is_match(host));
    let is_root = pattern!(r"^/((v\d+/?)?(sse|http)?)/?$").is_match(url.path());
    (on_mcp_host && is_root) || pattern!(r"[/_-]mcp(/(v\d+|sse|http|stream))?/?$").is_match(url.path())
}
