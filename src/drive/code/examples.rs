//! Runs the Python and JavaScript examples of the docs, with only their key and ids filled in.

use std::path::{Path, PathBuf};

use super::{Leeway, job, run};
use crate::drive::Session;
use crate::drive::api::own_id;
use crate::formats::docs::snippet::{Language, Snippet};
use crate::formats::text::pattern::pattern;
use crate::trace::{Consent, Role, Stop};
use crate::wire::sandbox::{Input, Job, locate};

const MEASURES: &[&str] = &["DOCS-05"];

pub(crate) async fn run_code_examples(session: &Session) -> Result<(), Stop> {
    let site = session.site();
    for (document, block, snippet) in site.code_examples() {
        session.gate.require(Consent::Exec)?;
        let role = Role::Example { page: document.seq(), block, language: snippet.language };
        if let Err(stop) = run_example(session, &snippet, role).await {
            session.skip(MEASURES, stop);
        }
    }
    Ok(())
}

async fn run_example(session: &Session, snippet: &Snippet, role: Role) -> Result<(), Stop> {
    let unfilled = |blank: &str| {
        Stop::stuck(format!("The drive has no value for {blank} in a {} example.", snippet.language))
    };
    let source = snippet.filled(|name| value_for(session, name)).map_err(|blank| unfilled(&blank))?;
    let file = tempfile::NamedTempFile::new().map_err(Stop::internal)?;
    std::fs::write(&file, source).map_err(Stop::internal)?;

    let settings = &session.drive.sandbox;
    let mut job = Job { arguments: vec![snippet.file_name().into()], ..job(session) };
    job.home_files.push((snippet.file_name().into(), file.path().into()));
    job.program = match snippet.language {
        Language::Python => settings.python.clone().unwrap_or_else(|| systems_own("python3")),
        Language::JavaScript => {
            job.home_files
                .extend(settings.node_modules.clone().map(|folder| ("node_modules".into(), folder)));
            settings.node.clone().unwrap_or_else(|| systems_own("node"))
        }
    };
    for variable in snippet.variables() {
        let value = value_for(session, &variable.to_ascii_lowercase()).ok_or_else(|| unfilled(variable))?;
        job.env.push((variable.to_owned(), value));
    }
    run(session, &job, role, Input::Closed, Leeway::Writes).await.map(drop)
}

fn value_for(session: &Session, name: &str) -> Option<String> {
    if pattern!(r"(key|token|secret)([_-]here)?$").is_match(name) {
        return session.known.credential.get().map(|credential| credential.current_secret());
    }
    own_id(session, name)
}

/// What the PATH gives first is often a version manager's shim, which cannot work without the user's home.
fn systems_own(name: &str) -> PathBuf {
    let mut usual = ["/usr/local/bin", "/usr/bin"].into_iter().map(|folder| Path::new(folder).join(name));
    usual.find(|path| locate(path).is_ok()).unwrap_or_else(|| name.into())
}
