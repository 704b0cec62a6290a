//! Quillbox, the sample product: a small notes service that keeps its data in memory.
//!
//! It imports nothing else from this crate, so it cannot share a bug with the drive. Each folder is an
//! [`Area`] that declares its own routes, pages, part of the OpenAPI document, errors, faults and variants.

mod accounts;
mod agents;
mod api;
mod app;
mod billing;
mod call;
mod kit;
mod outbound;
mod problem;
mod site;
mod spec;
#[cfg(test)]
mod tests;

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use axum::extract::State;
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

use app::App;
pub(crate) use kit::cli::run as run_cli;

const AREAS: &[Area] = &[site::AREA, accounts::AREA, api::AREA, agents::AREA, billing::AREA, kit::AREA];

/// One part of the product.
struct Area {
    routes: fn(&App) -> Router<App>,
    pages: &'static [site::Page],
    /// A template of the `tags`, `paths` and `components` that the area adds to the OpenAPI document.
    spec: Option<&'static str>,
    errors: &'static [problem::Kind],
    faults: &'static [Switch],
    variants: &'static [Switch],
}

/// A fault, which breaks one behaviour, or a variant, which is another sound way to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Switch {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
}

/// Declares each switch as a constant, and all of them as a list.
macro_rules! switches {
    ($list:ident: $($constant:ident = $name:literal, $about:literal;)*) => {
        $(pub(in crate::demo) const $constant: $crate::demo::Switch =
            $crate::demo::Switch { name: $name, about: $about };)*
        pub(super) const $list: &[$crate::demo::Switch] = &[$($constant),*];
    };
}
use switches;

pub(crate) fn faults() -> Vec<Switch> {
    AREAS.iter().flat_map(|area| area.faults).copied().collect()
}

pub(crate) fn variants() -> Vec<Switch> {
    AREAS.iter().flat_map(|area| area.variants).copied().collect()
}

#[derive(Clone, Debug)]
pub(crate) struct Options {
    /// A loopback address. Port 0 picks a free port.
    pub(crate) listen: SocketAddr,
    /// The loopback SMTP server that takes the product's mail. Without one, mail is logged.
    pub(crate) smtp: Option<SocketAddr>,
    pub(crate) faults: Vec<String>,
    pub(crate) variants: Vec<String>,
    /// Its hosts are reached through a proxy that adds TLS, on the usual port.
    pub(crate) behind_tls: bool,
}

/// The product, serving until this is dropped.
pub(crate) struct Running {
    app: App,
    url: Url,
    _stop: DropGuard,
}

impl Running {
    pub(crate) fn url(&self) -> Url {
        self.url.clone()
    }

    /// The host names that must resolve to the address that it listens on.
    pub(crate) fn host_names(&self) -> Vec<String> {
        if self.url.domain().is_some() { site::hosts::names().collect() } else { Vec::new() }
    }

    /// Writes the product's CLI into `folder`, as a program that starts `command`, which calls [`run_cli`].
    pub(crate) fn install_cli(&self, folder: &Path, command: &[&str]) -> anyhow::Result<PathBuf> {
        kit::cli::install(&self.app, folder, command)
    }
}

pub(crate) async fn start(options: Options) -> anyhow::Result<Running> {
    for address in std::iter::once(options.listen).chain(options.smtp) {
        ensure!(
            address.ip().is_loopback(),
            "the sample product stays on loopback: use 127.0.0.1, not {address}"
        );
    }
    let mut switches = choose("fault", &options.faults, &faults())?;
    switches.extend(choose("variant", &options.variants, &variants())?);

    let listener = TcpListener::bind(options.listen)
        .await
        .with_context(|| format!("cannot listen on {}: choose another port", options.listen))?;
    let origin = format!("http://{}", listener.local_addr()?);
    switches.extend(options.behind_tls.then_some(site::hosts::BEHIND_TLS));
    let app = App::new(origin.clone(), options.smtp, switches);
    let url = Url::parse(&if options.behind_tls { origin } else { app.url("/") })?;

    let stop = CancellationToken::new();
    let server =
        axum::serve(listener, router(app.clone())).with_graceful_shutdown(stop.clone().cancelled_owned());
    tokio::spawn(server.into_future());
    Ok(Running { app, url, _stop: stop.drop_guard() })
}

fn choose(kind: &str, names: &[String], known: &[Switch]) -> anyhow::Result<Vec<Switch>> {
    let find = |name: &String| {
        known.iter().copied().find(|switch| switch.name == name).with_context(|| {
            let names: Vec<_> = known.iter().map(|switch| switch.name).collect();
            format!("the sample product has no {kind} `{name}`. Choose from: {}", names.join(", "))
        })
    };
    names.iter().map(find).collect()
}

/// The last layer is the first to see a request.
fn router(app: App) -> Router {
    AREAS
        .iter()
        .fold(Router::new(), |router, area| router.merge((area.routes)(&app)))
        .route("/_demo/state", get(state_digest))
        .method_not_allowed_fallback(problem::wrong_method)
        .fallback(site::serve_page)
        .layer(from_fn_with_state(app.clone(), api::idempotency::replay))
        .layer(from_fn_with_state(app.clone(), billing::per_call::charge))
        .layer(from_fn_with_state(app.clone(), api::limiter::limit))
        .layer(from_fn_with_state(app.clone(), accounts::signatures::verify))
        .layer(from_fn_with_state(app.clone(), problem::finish))
        .layer(from_fn_with_state(app.clone(), site::hosts::keep_apart))
        .with_state(app)
}

/// Linked from nowhere: it lets a test see whether a drive changed anything, and which secrets it must not have kept.
async fn state_digest(State(app): State<App>) -> Json<Value> {
    Json(
        json!({ "digest": app::sha256_hex(format!("{:?}", *app.store())), "secrets": *app::lock(&app::SECRETS) }),
    )
}
