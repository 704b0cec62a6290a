//! The user's own core tasks.

use super::Walk;
use crate::drive::Session;
use crate::drive::file::Task;
use crate::drive::scenario::Does;
use crate::trace::{Capability, CapabilitySource, Kind, Stop, TaskRun};

pub(crate) async fn run_tasks(session: &Session) -> Result<(), Stop> {
    let mut outcome = Ok(());
    for task in &session.drive.tasks {
        let writes = task.steps.iter().any(|step| step.stated_effect() == Some(Does::Create));
        let capability = Capability { name: task.name.clone(), source: CapabilitySource::Task, writes };
        session.gate.record(Kind::Capability(capability));
        // One task that the gate stops does not cost the others their turn.
        outcome = outcome.and(run_task(session, task).await);
    }
    outcome
}

async fn run_task(session: &Session, task: &Task) -> Result<(), Stop> {
    let mut walk = Walk::new(session, Some(&task.name));
    let mut completed = true;
    for step in &task.steps {
        completed = completed && walk.take(session, step).await?;
    }
    session.gate.record(Kind::TaskRun(TaskRun { task: task.name.clone(), checks: walk.checks, completed }));
    Ok(())
}
