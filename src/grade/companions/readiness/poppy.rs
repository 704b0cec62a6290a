//! The Personal Agent Protocol's declaration, and the OAuth issuer behind it.

use serde_json::Value;

use super::interfaces::RESOURCE_PATH;
use crate::formats::auth::oauth::strings;
use crate::grade::companions::{Reading, is_filled, json_at, require};
use crate::grade::{Class, Finding, Rule, Verdict, Views};
use crate::trace::{Document, Site, Sought};

const PATH: &str = "/.well-known/poppy.json";

pub(super) const RULE: Rule = Rule {
    id: "poppy",
    class: Class::Informational,
    title: "A Poppy declaration is valid",
    method: "/.well-known/poppy.json has `protocol_version`, an `organization` whose domain is the host that served \
        it, and one of `agent`, `apis` and `web`. An issuer that the domain names must publish metadata with the \
        same `issuer`, the domain in `protected_resources`, token and revocation endpoints, and the \
        `refresh_token` grant. Not scored.",
    advice: "Publish the declaration for your own domain, and complete your issuer's metadata.",
    grade,
};

fn grade(views: &Views<'_>) -> Finding {
    let site = views.site();
    let finding = json_at(views, &[PATH], |declaration, file| {
        let domain = own_domain(declaration, file)?;
        match issuer(site, declaration)? {
            Some(issuer) => has_matching_metadata(site, issuer, domain, file),
            None => Ok(format!("is valid for {domain}, which names no issuer")),
        }
    });
    let issuers = site.documents(Sought::WellKnown).filter(|look| look.look.of.is_some());
    let doubt = site.at(RESOURCE_PATH).into_iter().chain(issuers).find_map(Document::doubt);
    let is_declared = site.at(PATH).is_some_and(Document::is_present);
    match doubt {
        Some(stop) if is_declared && finding.verdict != Verdict::NotMeasured => Finding::not_measured(stop),
        _ => finding,
    }
}

fn own_domain<'d>(declaration: &'d Value, file: &Document) -> Result<&'d str, String> {
    require(declaration, &["/protocol_version", "/organization/name", "/organization/domain"])?;
    if !["agent", "apis", "web"].iter().any(|key| is_filled(&declaration[key])) {
        return Err("has none of `agent`, `apis` and `web`".to_owned());
    }
    if file.url().path() != PATH || file.url().query().is_some() {
        return Err("redirects to another path".to_owned());
    }
    let (domain, host) =
        (declaration["organization"]["domain"].as_str(), file.url().host_str().unwrap_or_default());
    domain.filter(|domain| domain.eq_ignore_ascii_case(host)).ok_or_else(|| format!("is not for {host}"))
}

fn issuer<'s>(site: &'s Site, declaration: &Value) -> Result<Option<&'s str>, String> {
    let resource = site.at(RESOURCE_PATH).and_then(Document::json);
    let servers = resource.map(|resource| strings(&resource["authorization_servers"])).unwrap_or_default();
    match (declaration["auth"]["issuer"].as_str(), servers.as_slice()) {
        (None, []) => Ok(None),
        (None, [only]) => Ok(Some(only)),
        (None, _) => Err("does not pick one of the domain's issuers with `auth.issuer`".to_owned()),
        (Some(named), _) => {
            let listed = servers.iter().find(|server| **server == named);
            listed
                .copied()
                .map(Some)
                .ok_or_else(|| "names an issuer that the domain's resource metadata does not list".to_owned())
        }
    }
}

fn has_matching_metadata(site: &Site, issuer: &str, domain: &str, file: &Document) -> Reading {
    let mut published =
        site.documents(Sought::WellKnown).filter(|look| look.look.of.is_some()).filter_map(Document::json);
    let metadata = published
        .find(|metadata| metadata["issuer"] == issuer)
        .ok_or_else(|| format!("relies on {issuer}, which publishes no matching metadata"))?;
    let own = [format!("https://{domain}"), file.url().origin().ascii_serialization()];
    let protects = strings(&metadata["protected_resources"])
        .iter()
        .any(|resource| own.iter().any(|own| own.eq_ignore_ascii_case(resource)));
    let lack = match require(metadata, &["/token_endpoint", "/revocation_endpoint"]) {
        Err(lack) => lack,
        Ok(_) if !protects => format!("does not list {domain} in `protected_resources`"),
        Ok(_) if !strings(&metadata["grant_types_supported"]).contains(&"refresh_token") => {
            "has no `refresh_token` grant".to_owned()
        }
        Ok(_) => return Ok(format!("is valid for {domain}, and the metadata of {issuer} matches")),
    };
    Err(format!("relies on {issuer}, whose metadata {lack}"))
}
