//! Repeats a core call in the test mode or sandbox that the spec declares.

use super::Planner;
use crate::drive::Session;
use crate::formats::openapi::Location;
use crate::formats::schema::Kind;
use crate::lexicon::fields;
use crate::lexicon::housekeeping;
use crate::trace::{Purpose, Stop};
use crate::wire::{Call, Effect};

pub(crate) async fn try_test_mode(session: &Session) -> Result<(), Stop> {
    let planner = Planner::new(session);
    planner.create_with_switch().await?;
    planner.read_from_sandbox().await
}

impl Planner<'_> {
    /// Only a create that was harmless anyway is sent, since the product may ignore the switch.
    async fn create_with_switch(&self) -> Result<(), Stop> {
        for (resource, first) in self.disposable_objects() {
            let mut draft = self.draft_another(resource, &first)?;
            let is_switch = |name: &str, kind| fields::switches_to_test(name) && kind == Some(Kind::Boolean);
            let mut parameters =
                resource.create.parameters.iter().filter(|parameter| parameter.location != Location::Path);
            let shape = first.sent.body_shape();
            match (
                parameters.find(|it| is_switch(&it.name, it.schema.shape().kind())),
                shape.properties().find(|(name, it)| is_switch(name, it.kind())),
            ) {
                (Some(parameter), _) => draft.set(parameter, &true.into()),
                (None, Some((name, _))) => draft.set_field(&[name], true.into()),
                (None, None) => continue,
            }
            let complete = |call: Call| call.purpose(Purpose::TestMode).control(first.created);
            return self.create_and_discard(resource, &draft, complete).await.map(drop);
        }
        Ok(())
    }

    async fn read_from_sandbox(&self) -> Result<(), Stop> {
        let (Some(spec), Some(read)) = (
            crate::drive::surface::spec_of(self.session),
            self.good_reads().into_iter().find(|read| read.is_core && read.draft.path.is_empty()),
        ) else {
            return Ok(());
        };
        let gate = &self.session.gate;
        let listed = spec.document()["servers"].as_array().into_iter().flatten();
        let is_sandbox = |server: &&serde_json::Value| {
            housekeeping::names_sandbox(&format!("{} {}", server["url"], server["description"]))
        };
        let sandboxes =
            listed.filter(is_sandbox).filter_map(|server| spec.url().join(server["url"].as_str()?).ok());
        let Some(server) = sandboxes.into_iter().find(|server| gate.scope().holds(&gate.mapped(server)))
        else {
            return Ok(());
        };
        let call = self.call(&read.draft.at_server(server), Purpose::TestMode, Effect::Read)?;
        self.send(call.control(read.seq)).await.map(drop)
    }
}
