//! Fills an example's blanks: its base address and its credential. Ids are only marked, for `sending` to choose.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use url::Url;

use crate::drive::Session;
use crate::drive::surface::spec_of;
use crate::formats::docs::example::{Example, placeholder};
use crate::formats::openapi::SchemeKind;
use crate::formats::record;
use crate::formats::text::pattern::pattern;
use crate::lexicon::fields::{self, holds_credential};
use crate::trace::{Cause, Purpose, SecretKind, Stop};
use crate::wire::{self, Call, Credential, Effect, Placement};

/// Stands for an id until the drive has chosen an object of its own.
pub(super) const ID_MARK: &str = "roadtest-id";

/// Whether the example is about the product's API, as opposed to an installer or another vendor.
pub(super) fn calls_the_product(session: &Session, example: &Example) -> bool {
    let Ok(url) = address(session, example) else { return false };
    let is_described =
        spec_of(session).is_some_and(|spec| spec.servers().iter().any(|server| server.host() == url.host()));
    let is_download = pattern!(r"\.(sh|ps1|md|txt|zip|t?gz|deb|ya?ml)$|/install$").is_match(url.path());
    (is_described || session.gate.scope().holds(&session.gate.mapped(&url))) && !is_download
}

/// The example as a call, with its effect still to be decided.
pub(super) fn call_of(session: &Session, example: &Example) -> Result<Call, Stop> {
    let method = example.method.parse().map_err(|_| Stop::stuck("The example has no HTTP method."))?;
    let mut call =
        Call::new(method, address(session, example)?, Purpose::Example, Effect::Read).accept("*/*");
    let query: Vec<(String, String)> = call.url.query_pairs().into_owned().collect();
    let mut used = None;
    let mut secret_for = |place: Placement, url: &Url| -> Result<Credential, Stop> {
        Ok(used.insert(credential_for(session, &place, url)?).clone())
    };
    if query.iter().any(|(name, _)| holds_credential(name)) {
        let url = call.url.clone();
        call.url.set_query(None);
        for (name, mut value) in query {
            if holds_credential(&name) {
                value = secret_for(Placement::Query { name: name.clone() }, &url)?.secret;
            }
            call.url.query_pairs_mut().append_pair(&name, &value);
        }
    }
    for (name, value) in &example.headers {
        let value = match (holds_credential(name), fields::is_idempotency_key(name)) {
            (true, _) => {
                // The scheme stays as written, since a wrong one is the example's fault.
                let scheme = pattern!(r"^[a-z-]+ (token=)?").find(value).map_or("", |scheme| scheme.as_str());
                format!("{scheme}{}", secret_for(Placement::header(name), &call.url)?.secret)
            }
            (_, true) => wire::random::hex::<16>(),
            _ => filled(value)?,
        };
        call = call.header(name, &value);
    }
    if let Some(user) = &example.user {
        let pair = basic_pair(user, &secret_for(Placement::Basic { user: String::new() }, &call.url)?);
        let encoded = STANDARD.encode(pair);
        session.gate.secrets().learn(&encoded, SecretKind::Password);
        call = call.header("authorization", &format!("Basic {encoded}"));
    }
    call.body = example.body.as_deref().map(filled).transpose()?.unwrap_or_default().into();
    call.why.credential = used.map(|credential| credential.name);
    // A redirect could carry a credential in the query to another host.
    Ok(if call.why.credential.is_some() { call.no_redirects() } else { call })
}

/// The example's address, with the API's own in place of a variable or of nothing.
fn address(session: &Session, example: &Example) -> Result<Url, Stop> {
    let servers = spec_of(session).map(|spec| spec.servers()).unwrap_or_default();
    let in_scope = servers.iter().find(|server| session.gate.scope().holds(&session.gate.mapped(server)));
    let base = in_scope.or(servers.first()).unwrap_or(session.target());
    let variable = pattern!(r"^(https?://)?(\$\{?\w+\}?|\{+\w+\}+|<[\w-]+>)");
    let marked = placeholder::fill(&variable.replace(&example.url, ""), |_| Some(ID_MARK.to_owned()))
        .unwrap_or_default();
    let is_below_base =
        marked.starts_with('/') && !marked.starts_with("//") && !marked.starts_with(base.path());
    let written = if is_below_base && !servers.is_empty() {
        format!("{}{marked}", base.path().trim_end_matches('/'))
    } else {
        marked
    };
    base.join(&written).map_err(|_| Stop::stuck("The example's address cannot be read."))
}

/// `text` with its ids marked. Any other blank is for a person to fill.
fn filled(text: &str) -> Result<String, Stop> {
    placeholder::fill(text, |name| record::ends_in_id(name).then(|| ID_MARK.to_owned()))
        .map_err(|blank| Stop::stuck(format!("The example leaves {blank} to the reader.")))
}

/// The drive's credential, unless the example asks for another kind that the API also takes.
fn credential_for(session: &Session, place: &Placement, url: &Url) -> Result<Credential, Stop> {
    let missing =
        || Stop::new(Cause::NoCredential, "The examples need a credential, and the drive holds none.");
    let credential = session.known.credential.get().ok_or_else(missing)?;
    if !credential.is_for(url) && !credential.is_for(&session.gate.mapped(url)) {
        let host = url.host_str().unwrap_or_default();
        let stop = Stop::new(Cause::OutOfScope, format!("The drive's credential is not for {host}."));
        return Err(stop.with_remedy("Send that origin's calls to the product under test with --map-origin."));
    }
    let name_of = |place: &Placement| match place {
        Placement::Header { name, .. } | Placement::Query { name } => name.to_ascii_lowercase(),
        Placement::Basic { .. } | Placement::BasicUser => "basic".to_owned(),
    };
    let wanted = name_of(place);
    let is_declared = |kind: &SchemeKind| match kind {
        SchemeKind::ApiKey { name, .. } => name.eq_ignore_ascii_case(&wanted),
        _ => matches!(wanted.as_str(), "authorization" | "basic"),
    };
    let schemes = spec_of(session).map(|spec| spec.security_schemes()).unwrap_or_default();
    let may_be_another_kind = schemes.is_empty() || schemes.iter().any(|scheme| is_declared(&scheme.kind));
    if wanted != name_of(&credential.placement) && may_be_another_kind {
        return Err(Stop::stuck("The example takes another kind of credential than the drive holds."));
    }
    Ok(credential)
}

/// A password goes with its user. A key goes where the example has it: `KEY:` or `name:KEY`.
fn basic_pair(written: &str, credential: &Credential) -> String {
    let secret = &credential.secret;
    match (&credential.placement, written.split_once(':')) {
        (Placement::Basic { user }, _) => format!("{user}:{secret}"),
        (_, Some((user, password))) if !password.is_empty() => format!("{user}:{secret}"),
        _ => format!("{secret}:"),
    }
}
