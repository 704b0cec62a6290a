//! Whether agents can find the site's APIs, tools and skills, and learn how to authenticate.

use serde_json::Value;

use super::poppy;
use crate::formats::discovery::{api_catalog, ard, server_card};
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::quote;
use crate::grade::companions::{Reading, any_of, json_at, require, require_list};
use crate::grade::{Class, Finding, Rule, Section, Views, counted};
use crate::trace::{Document, Sought};
use crate::trace::{Registration, events_of};

pub(super) const SECTION: Section = Section {
    id: "interfaces",
    title: "API, auth, MCP and skill discovery",
    rules: &[
        API_CATALOG,
        OAUTH_DISCOVERY,
        PROTECTED_RESOURCE,
        AUTH_MD,
        SERVER_CARD,
        AGENT_CARD,
        AGENT_SKILLS,
        WEBMCP,
        ARD,
        poppy::RULE,
    ],
};

pub(super) const RESOURCE_PATH: &str = "/.well-known/oauth-protected-resource";
pub(super) const AGENT_CARD_PATH: &str = "/.well-known/agent-card.json";

const API_CATALOG: Rule = Rule {
    id: "api-catalog",
    class: Class::Scored,
    title: "An API catalog is published",
    method: "/.well-known/api-catalog is JSON with a `linkset` array that holds at least one link.",
    advice: "List your APIs in /.well-known/api-catalog, as RFC 9727 describes.",
    grade: |views| {
        json_at(views, &["/.well-known/api-catalog"], |catalog, file| {
            let links = api_catalog::links(catalog, file.url()).filter(|links| !links.is_empty());
            Ok(format!("has {}", counted(links.ok_or("lists nothing in `linkset`")?.len(), "link")))
        })
    },
};

const OAUTH_DISCOVERY: Rule = Rule {
    id: "oauth-discovery",
    class: Class::Scored,
    title: "OAuth or OpenID metadata is published",
    method: "/.well-known/openid-configuration or /.well-known/oauth-authorization-server is JSON with `issuer`, \
        `authorization_endpoint` and `token_endpoint`.",
    advice: "Publish your authorization server's metadata, as RFC 8414 describes.",
    grade: |views| {
        let paths = ["/.well-known/openid-configuration", "/.well-known/oauth-authorization-server"];
        json_at(views, &paths, |server, _| {
            require(server, &["/issuer", "/authorization_endpoint", "/token_endpoint"])
        })
    },
};

const PROTECTED_RESOURCE: Rule = Rule {
    id: "oauth-protected-resource",
    class: Class::Scored,
    title: "Protected resource metadata is published",
    method: "/.well-known/oauth-protected-resource is JSON that names a `resource` and lists \
        `authorization_servers`.",
    advice: "Publish that document at the root of the origin, as RFC 9728 describes.",
    grade: |views| json_at(views, &[RESOURCE_PATH], |resource, _| names_its_servers(resource)),
};

const AUTH_MD: Rule = Rule {
    id: "auth-md",
    class: Class::Scored,
    title: "auth.md tells agents how to register",
    method: "/auth.md is Markdown, and either describes a registration call or is backed by protected resource \
        metadata.",
    advice: "Serve /auth.md with the calls by which an agent registers.",
    grade: auth_md,
};

const SERVER_CARD: Rule = Rule {
    id: "mcp-server-card",
    class: Class::Scored,
    title: "An MCP server card is published",
    method: "/.well-known/mcp/server-card.json, /.well-known/mcp.json or /.well-known/mcp/server-cards.json names a \
        server and how to connect to it.",
    advice: "Serve a card with `name` and `remotes` at /.well-known/mcp/server-card.json.",
    grade: |views| {
        json_at(views, &server_card::PATHS, |document, file| {
            let card = server_card::cards(document, file.url()).into_iter().next();
            Ok(format!(
                "says how to reach `{}`",
                card.ok_or("does not name a server and how to connect")?.name
            ))
        })
    },
};

const AGENT_CARD: Rule = Rule {
    id: "a2a-agent-card",
    class: Class::Informational,
    title: "An A2A agent card is published",
    method: "/.well-known/agent-card.json is JSON with `name`, `version` and `skills`. The scan leaves it off by \
        default, so it is not scored.",
    advice: "If you run an A2A agent, publish its card.",
    grade: |views| {
        json_at(views, &[AGENT_CARD_PATH], |card, _| require(card, &["/name", "/version", "/skills"]))
    },
};

const AGENT_SKILLS: Rule = Rule {
    id: "agent-skills",
    class: Class::Scored,
    title: "A skills index is published",
    method: "/.well-known/agent-skills/index.json or /.well-known/skills/index.json is JSON that lists `skills`.",
    advice: "Describe what agents can do as skills, and list them in /.well-known/agent-skills/index.json.",
    grade: |views| {
        let paths = ["/.well-known/agent-skills/index.json", "/.well-known/skills/index.json"];
        json_at(views, &paths, |index, _| {
            Ok(format!("lists {}", counted(require_list(index, "skills")?.len(), "skill")))
        })
    },
};

const WEBMCP: Rule = Rule {
    id: "webmcp",
    class: Class::Scored,
    title: "The home page registers WebMCP tools",
    method: "While it loads in Chromium, the page registers a tool through `navigator.modelContext` or \
        `document.modelContext`.",
    advice: "Register the page's main actions with `document.modelContext.registerTool`.",
    grade: webmcp,
};

const ARD: Rule = Rule {
    id: "ard",
    class: Class::Scored,
    title: "An AI catalog is published",
    method: "/.well-known/ai-catalog.json, or a manifest that a robots.txt `Agentmap` line or a `_catalog._agents` \
        DNS record points to, has a `specVersion` and a valid entry. This scan does not read the newer ard.json.",
    advice: "Serve the manifest at /.well-known/ai-catalog.json as well, with a `specVersion`.",
    grade: ai_catalog,
};

fn names_its_servers(resource: &Value) -> Reading {
    require_list(resource, "authorization_servers")?;
    require(resource, &["/resource", "/authorization_servers"])
}

fn auth_md(views: &Views<'_>) -> Finding {
    let resource = views.site().at(RESOURCE_PATH).and_then(Document::json);
    any_of(views, views.site().at("/auth.md"), |file| {
        let page =
            file.page().filter(|page| !page.headings.is_empty()).ok_or("is not a Markdown document")?;
        let has_call = pattern!(r"\b(?-i:POST)\b|\bcurl\b").is_match(&page.text);
        match quote(&page.text, pattern!(r"\bregist(er|ration)|\bsign[ -]?up")) {
            Some(words) if has_call => Ok(format!("describes registration: \"{words}\"")),
            None if resource.is_some_and(|resource| names_its_servers(resource).is_ok()) => {
                Ok("is backed by protected resource metadata".to_owned())
            }
            _ => {
                Err("describes no registration call, and no protected resource metadata backs it".to_owned())
            }
        }
    })
}

fn webmcp(views: &Views<'_>) -> Finding {
    let home = events_of!(views.trace, PageTools).find(|(_, page)| !page.signed_in);
    let Some((seq, page)) = home.filter(|(_, page)| !page.listed().is_empty()) else {
        return views.without_page_tools(WEBMCP.id, home.as_slice()).into();
    };
    let tools = page.listed();
    let is_older = tools.iter().all(|tool| tool.registration == Registration::Navigator);
    let context = if is_older { "navigator.modelContext" } else { "document.modelContext" };
    Finding::pass(
        format!("{} registers {} through `{context}`.", page.url.path(), counted(tools.len(), "tool")),
        [seq],
    )
}

fn ai_catalog(views: &Views<'_>) -> Finding {
    let site = views.site();
    let pointers: Vec<_> =
        site.at("/robots.txt").into_iter().chain(site.documents(Sought::Dns)).map(Document::seq).collect();
    let pointed = site
        .documents(Sought::Manifest)
        .filter(|file| file.look.via.is_some_and(|via| pointers.contains(&via)));
    any_of(views, site.at(ard::OLDER_PATH).into_iter().chain(pointed), |file| {
        let manifest = file.json().ok_or("is not JSON")?;
        require(manifest, &["/specVersion"])?;
        match ard::entries(manifest).iter().filter(|entry| ard::defect(entry).is_none()).count() {
            0 => Err("has no valid entry".to_owned()),
            valid => Ok(format!("has a specVersion and {}", counted(valid, "valid item"))),
        }
    })
}
