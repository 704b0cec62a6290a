//! Takes a drive from its plan to a sealed trace: opens the gate, checks that the target answers, runs.

use std::net::IpAddr;
use std::path::Path;
use std::pin::pin;
use std::rc::Rc;
use std::{fs, io};

use anyhow::Context;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::file::HostAccess;
use super::input::InputError;
use super::runner::{Progress, Runner};
use super::scenario::Scenario;
use super::{DriveFile, Plan, Session};
use crate::trace::{Account, End, Ending, FORMAT, Kind, Planned, Purpose, Recorder, Secrets, Start};
use crate::wire::browser::SharedBrowser;
use crate::wire::identity::{Key, directory};
use crate::wire::{
    ACCEPT_PAGE, Call, Gate, Listener, NamedHost, Reach, Resolver, Scope, Settings, Signer, StagingLogin,
    random, site, state,
};

#[derive(Debug, thiserror::Error)]
pub(crate) enum SetupError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Own(#[from] anyhow::Error),
}

/// Drives the product and leaves its trace in `folder`. Once `interrupt` fires, it only tidies up.
/// Gives the digest of the trace's last line.
pub(crate) async fn run(
    plan: &Plan,
    key: &Key,
    folder: &Path,
    watch: &dyn Fn(Progress<'_>),
    interrupt: &CancellationToken,
) -> Result<String, SetupError> {
    let drive = &plan.drive;
    let run_id = random::hex::<8>();
    let (settings, _directory) = signing_settings(drive, key, &run_id).await?;

    let start = start_event(plan, &settings, run_id);
    let recorder = create_trace(folder)?;
    if drive.has_given_access() {
        recorder.masks().enter(if drive.has_persons_account() { Account::Persons } else { Account::Own });
    }
    let gate = Gate::new(settings, recorder.clone()).map_err(|error| InputError(format!("{error:#}")))?;
    if let Some(earlier) = &plan.earlier {
        recorder.carry_over(earlier).context("cannot carry the earlier run over")?;
    }
    recorder.record(Kind::Start(Box::new(start)));

    let session = Session { gate, drive: Rc::new(drive.clone()), known: Rc::default() };
    match interrupt.run_until_cancelled(open_start_page(&session)).await.unwrap_or(Err(Ending::Interrupted)) {
        Ok(()) => {
            // A visible window would stay open for as long as its process.
            let _browser = (!drive.is_headed).then(SharedBrowser::keep_alive);
            let mut first_writes = session.gate.first_writes();
            let mut driving = pin!(Runner::new(plan, session, watch, interrupt).run());
            loop {
                tokio::select! {
                    () = &mut driving => break,
                    Some(write) = first_writes.recv() => watch(Progress::FirstWrite(&write.origin)),
                }
            }
        }
        Err(ending) => drop(recorder.record(Kind::End(End { ending }))),
    }
    Ok(recorder
        .seal(key.signing_key())
        .with_context(|| format!("cannot write the trace in {}", folder.display()))?)
}

pub(super) fn create_trace(folder: &Path) -> Result<Recorder, InputError> {
    Recorder::create(folder, Secrets::default()).map_err(|error| {
        let folder = folder.display();
        InputError(match error.kind() {
            io::ErrorKind::AlreadyExists => format!("{folder} already holds a run; give --out a new folder"),
            _ => format!("cannot write in {folder}: {error}; give --out a writable folder"),
        })
    })
}

/// For a loopback target, also serves the key directory for as long as the listener is kept.
pub(super) async fn signing_settings(
    drive: &DriveFile,
    key: &Key,
    run_id: &str,
) -> Result<(Settings, Option<Listener>), SetupError> {
    let (mut settings, is_loopback) = gate_settings(drive, key, run_id).await?;
    if settings.signer.agent.is_some() || !is_loopback {
        return Ok((settings, None));
    }
    let listener = Listener::on_loopback(directory::router(key.clone(), None))
        .await
        .context("cannot serve the key directory")?;
    settings.signer.agent = Some(listener.url.clone());
    Ok((settings, Some(listener)))
}

/// Also says whether the target is on loopback.
async fn gate_settings(drive: &DriveFile, key: &Key, run_id: &str) -> Result<(Settings, bool), SetupError> {
    let resolver = Resolver::new(drive.resolve.clone());
    let origin_map: Vec<_> =
        drive.map_origin.iter().map(|(from, to)| (from.0.clone(), to.0.clone())).collect();
    let moved = origin_map.iter().find(|(from, _)| from.origin() == drive.target.origin());
    let target = moved.map_or(&drive.target.0, |(_, to)| to);
    let addresses = resolver.addresses(target).await.unwrap_or_default();
    let scope =
        Scope::new(target, &addresses, hosts(drive), &drive.services()).with_resolved(resolved(drive));
    check_hints(drive, &scope)?;

    let read_roots =
        |path| fs::read(path).map_err(|error| InputError(format!("cannot read the CA file: {error}")));
    let settings = Settings {
        consent: drive.allow.clone(),
        limits: drive.limits.clone(),
        signer: Signer {
            key: key.clone(),
            agent: drive.signature.agent.as_ref().map(|agent| agent.0.clone()),
            form: drive.signature.form,
        },
        staging_logins: drive.access.iter().filter_map(|given| staging_login(given, target)).collect(),
        extra_roots: drive.ca_file.as_ref().map(read_roots).transpose()?,
        proxy: drive.proxy.as_ref().map(|proxy| proxy.0.clone()),
        ledger_file: state::ledger_file(run_id).context("cannot keep a ledger")?,
        wallet: drive.pay.wallet(),
        scope,
        resolver,
        origin_map,
    };
    Ok((settings, !addresses.is_empty() && addresses.iter().all(IpAddr::is_loopback)))
}

/// Besides `hosts`, the user vouches for where origins are mapped to.
fn hosts(drive: &DriveFile) -> Vec<NamedHost> {
    let mapped = drive.map_origin.values().filter_map(|to| NamedHost::of(to));
    drive.hosts.iter().map(|host| host.0.clone()).chain(mapped).collect()
}

/// The names in `resolve` that are on the target's site.
fn resolved(drive: &DriveFile) -> Vec<NamedHost> {
    let is_on_site = |name: &&String| {
        let mut url = drive.target.0.clone();
        url.set_host(Some(name)).is_ok() && site(&url).is_some_and(|it| site(&drive.target) == Some(it))
    };
    drive.resolve.keys().filter(is_on_site).filter_map(|name| name.parse().ok()).collect()
}

fn check_hints(drive: &DriveFile, scope: &Scope) -> Result<(), InputError> {
    for (name, hint) in drive.hints.by_name() {
        let reach = if matches!(name.as_str(), "docs" | "openapi" | "sign_up") {
            Reach::Linked
        } else {
            Reach::Product
        };
        let is_mapped = drive.map_origin.keys().any(|from| from.origin() == hint.origin());
        if !is_mapped
            && hint.scheme() != "file"
            && let Err(stop) = scope.admit_name(&hint, reach)
        {
            return Err(InputError(format!("a hint cannot be followed: {} {}", stop.reason, stop.remedy)));
        }
    }
    Ok(())
}

fn staging_login(given: &HostAccess, target: &Url) -> Option<StagingLogin> {
    Some(StagingLogin {
        host: given.host.as_ref().map(|host| host.0.clone()).or_else(|| NamedHost::of(target))?,
        basic: given.basic.as_ref().map(|basic| (basic.user.clone(), basic.password_env.value.clone())),
        headers: given
            .headers_env
            .iter()
            .map(|(name, secret)| (name.clone(), secret.value.clone()))
            .collect(),
        identity: given.certificate_env.as_ref().map(|pem| pem.value.clone().into_bytes()),
    })
}

fn start_event(plan: &Plan, settings: &Settings, run_id: String) -> Start {
    let drive = &plan.drive;
    let planned = |scenario: &Scenario| Planned {
        scenario: scenario.name.clone(),
        measures: scenario.measures.clone(),
    };
    Start {
        format: FORMAT,
        roadtest: env!("CARGO_PKG_VERSION").to_owned(),
        run_id,
        started_at: jiff::Timestamp::now(),
        product: drive.product(),
        target: drive.target.0.clone(),
        local: settings.scope.is_local(),
        hosts: hosts(drive).iter().map(ToString::to_string).collect(),
        consent: drive.allow.clone(),
        limits: drive.limits.clone(),
        signature_agent: settings.signer.agent.clone(),
        registered_with: drive.signature.registered_with.clone(),
        only: plan.only.clone(),
        planned: plan.scenarios().map(planned).collect(),
        left_out: plan.left_out.iter().map(planned).collect(),
        hints: drive.hints.by_name(),
        named_operations: drive.operations.by_role(),
        from_drive_file: drive.is_from_file,
    }
}

/// Asks for the start page. Without an answer, or behind a wall, every later result would mislead.
async fn open_start_page(session: &Session) -> Result<(), Ending> {
    let call = Call::get(session.target().clone(), Purpose::Start).accept(ACCEPT_PAGE).reach(Reach::Linked);
    let answer = session.gate.fetch(call).await.map_err(|_| Ending::Unreachable)?;
    let asks_for_basic = answer
        .header("www-authenticate")
        .is_some_and(|value| value.to_ascii_lowercase().starts_with("basic"));
    let is_walled = session.drive.access.iter().any(|given| {
        given.host.as_ref().is_none_or(|host| host.covers(&answer.request.url))
            && (asks_for_basic || given.basic.is_none())
    });
    match answer.status() {
        None => Err(Ending::Unreachable),
        Some(401 | 403) if is_walled => Err(Ending::AccessRefused),
        Some(_) => {
            follow_move(session, &answer.request.url).await;
            Ok(())
        }
    }
}

/// A start page may lead to a sign-in service or a code host as well. A site has moved only if even a made-up path
/// is sent on to the same path there.
async fn follow_move(session: &Session, landed: &Url) {
    let scope = session.gate.scope();
    if !scope.may_move_to(landed) {
        return;
    }
    let Ok(made_up) = session.target().join(&format!("/roadtest-{}", random::hex::<6>())) else { return };
    let call = Call::get(made_up.clone(), Purpose::MadeUpPath).reach(Reach::Linked);
    let Ok(answer) = session.gate.send(call).await else { return };
    if answer.request.url.host() == landed.host() && answer.request.url.path() == made_up.path() {
        scope.move_to(landed);
    }
}
