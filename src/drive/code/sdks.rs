//! Asks the registries about the SDKs that the docs name. Nothing is installed.

use crate::drive::Session;
use crate::formats::docs::packages::{Mention, Registry, Release};
use crate::trace::{Purpose, Stop};
use crate::wire::{Call, Reach};

pub(crate) async fn look_up_sdks(session: &Session) -> Result<(), Stop> {
    let site = session.site();
    for (_, sdk) in site.own_packages().into_iter().filter(|(_, package)| !package.is_program) {
        if let Err(stop) = look_up(session, sdk).await {
            session.skip(&["CLI-03"], stop);
        }
    }
    Ok(())
}

async fn look_up(session: &Session, Mention { registry, name, .. }: Mention) -> Result<(), Stop> {
    let services = &session.drive.services;
    let stand_in = match registry {
        Registry::Npm => &services.npm,
        Registry::Pypi => &services.pypi,
        Registry::Crates => &services.crates_io,
    };
    let address = stand_in.as_ref().map_or_else(|| registry.public_address(), |address| address.0.clone());
    let Some(url) = registry.entry_url(&address, &name) else { return Ok(()) };
    let call = Call::get(url, Purpose::PackageEntry { registry, name }).accept("application/json").large();
    let entry = session.gate.fetch(call.reach(Reach::Service)).await?;

    if let Some(files) = entry.json().and_then(|entry| Release::read(registry, entry)?.files) {
        session
            .gate
            .fetch(Call::get(files, Purpose::PackageFiles).control(entry.seq).reach(Reach::Service))
            .await?;
    }
    Ok(())
}
