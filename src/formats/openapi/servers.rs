//! The base URLs of an API, from `servers` or from Swagger's `schemes`, `host` and `basePath`.

use oas3::spec::Server;
use serde_json::{Value, json};
use url::Url;

use super::{Operation, Spec, Version};
use crate::formats::text::data::plain_text;

pub(super) fn of_spec(spec: &Spec) -> Vec<Url> {
    let mut servers = match spec.version {
        Version::V2 => swagger_server(spec.document(), &spec.url).into_iter().collect(),
        _ => listed(&spec.document()["servers"], &spec.url),
    };
    if servers.is_empty() {
        servers.push(spec.url.join("/").unwrap_or_else(|_| spec.url.clone()));
    }
    servers
}

/// A `servers` list, with each variable at its default and relative URLs resolved against the document's.
pub(super) fn listed(servers: &Value, base: &Url) -> Vec<Url> {
    let address = |server: Server| {
        let fill = |url: String, (name, variable): (&String, &oas3::spec::ServerVariable)| {
            url.replace(&format!("{{{name}}}"), &variable.default)
        };
        server.variables.iter().fold(server.url.clone(), fill)
    };
    let servers = servers.as_array().into_iter().flatten().filter_map(normalised).map(address);
    // An empty address would be the document's own, where viewers and generators take it for the root.
    let resolved = |url: String| base.join(if url.trim().is_empty() { "/" } else { &url }).ok();
    servers.filter(|url| !url.contains('{')).filter_map(resolved).collect()
}

impl Spec {
    /// The servers of `operation` whose host is only the default of a free variable, as a tenant's name is.
    pub(crate) fn defaulted_servers(&self, operation: &Operation) -> Vec<Url> {
        let owners = [self.document(), &self.document()["paths"][&operation.path], operation.place.value()];
        let servers = owners.into_iter().filter_map(|owner| owner["servers"].as_array()).flatten();
        let defaulted = servers.filter_map(|server| {
            let url = listed(&json!([server]), &self.url).pop()?;
            let mut fixed = server["url"].as_str()?.to_ascii_lowercase();
            for (name, variable) in server["variables"].as_object()? {
                if let Some(first) = variable["enum"].get(0) {
                    let choice = plain_text(variable.get("default").unwrap_or(first));
                    fixed = fixed.replace(&format!("{{{}}}", name.to_ascii_lowercase()), &choice);
                }
            }
            (!fixed.starts_with('/') && !fixed.contains(url.host_str()?)).then_some(url)
        });
        defaulted.collect()
    }
}

/// Repairs what is common in variables: a number for a port, or choices without a default.
fn normalised(server: &Value) -> Option<Server> {
    let variables = server["variables"].as_object().into_iter().flatten().filter_map(|(name, variable)| {
        let default = variable.get("default").or_else(|| variable["enum"].get(0))?;
        Some((name.clone(), json!({"default": plain_text(default)})))
    });
    serde_json::from_value(json!({"url": server["url"], "variables": variables.collect::<Value>()})).ok()
}

fn swagger_server(document: &Value, base: &Url) -> Option<Url> {
    let path = format!("/{}", document["basePath"].as_str().unwrap_or_default().trim_start_matches('/'));
    let Some(host) = document["host"].as_str().filter(|host| !host.is_empty()) else {
        return base.join(&path).ok();
    };
    let offered =
        |scheme: &&str| document["schemes"].as_array().is_none_or(|schemes| schemes.contains(&json!(scheme)));
    let scheme = [base.scheme(), "https", "http"].into_iter().find(offered).unwrap_or(base.scheme());
    Url::parse(&format!("{scheme}://{}{path}", host.rsplit("://").next()?.trim_end_matches('/'))).ok()
}
