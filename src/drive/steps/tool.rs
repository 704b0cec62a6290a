//! The `tool` and `webmcp` steps.

use serde_json::Value;

use super::{Answer, Walk, objects};
use crate::drive::Session;
use crate::drive::file::nearest;
use crate::drive::mcp::Connection;
use crate::drive::scenario::{Does, Step, ToolStep, WebMcpStep};
use crate::drive::webmcp;
use crate::formats::mcp::naming::Action;
use crate::formats::mcp::result::ToolResult;
use crate::formats::mcp::tool::Tool;
use crate::trace::{Cause, PageOutcome, Purpose, Stop};
use crate::wire::Call;
use crate::wire::browser::Browser;

pub(super) async fn call(
    session: &Session,
    walk: &Walk<'_>,
    step: &Step,
    wanted: &ToolStep,
) -> Result<Answer, Stop> {
    let connection = Connection::of(session).await?;
    let tool = named(&wanted.name, connection.tools.iter())?;
    let arguments = walk.variables.fill(&Value::Object(wanted.arguments.clone()));
    let does = effect_of(step, tool)?;
    let call = objects::accounted_for(
        session,
        walk,
        step,
        does,
        connection.client.call(Purpose::Read).json(&arguments),
    )?;
    let called = connection.call(session, call.clone(), tool, &arguments).await?;
    if let Some(stop) = called.inconclusive().filter(|_| called.status().is_none_or(|status| status < 500)) {
        return Err(stop);
    }
    let value = called.tool_result().map(ToolResult::data).unwrap_or_default();
    let answer = Answer { seq: called.seq, status: None, worked: called.worked(), value };
    objects::settle(session, step, does, &call, &answer)?;
    Ok(answer)
}

pub(super) async fn call_in_page(
    session: &Session,
    walk: &Walk<'_>,
    step: &Step,
    wanted: &WebMcpStep,
) -> Result<Answer, Stop> {
    let mut browser = session.browser().await?;
    let answer = run_in_page(session, &mut browser, walk, step, wanted).await;
    browser.close().await;
    answer
}

async fn run_in_page(
    session: &Session,
    browser: &mut Browser,
    walk: &Walk<'_>,
    step: &Step,
    wanted: &WebMcpStep,
) -> Result<Answer, Stop> {
    let address = walk.variables.fill_url(&wanted.page);
    let page = session
        .target()
        .join(&address)
        .map_err(|error| Stop::stuck(format!("{address} is no address: {error}.")))?;
    if let Some(state) = session.known.browser_state.get() {
        browser.load_state(&state).await?;
    }
    let tools = webmcp::tools_at(browser, &page).await?;
    let tool = named(&wanted.name, tools.iter().map(|tool| &tool.definition))?;
    let arguments = walk.variables.fill(&Value::Object(wanted.arguments.clone()));
    let does = effect_of(step, tool)?;
    let call =
        objects::accounted_for(session, walk, step, does, Call::get(page, Purpose::Read).json(&arguments))?;
    if does != Does::Read {
        browser.allow_writes(Purpose::Browse, call.stated_effect());
    }
    let (seq, ran) = browser.call_page_tool(tool.name(), &arguments).await?;
    let value = ran.data();
    let answer =
        Answer { seq, status: None, worked: ran.outcome == PageOutcome::Completed && !ran.is_error(), value };
    objects::settle(session, step, does, &call, &answer)?;
    Ok(answer)
}

fn named<'t>(name: &str, tools: impl Iterator<Item = &'t Tool> + Clone) -> Result<&'t Tool, Stop> {
    tools.clone().find(|tool| tool.name() == name).ok_or_else(|| {
        let help = nearest(name, tools.map(Tool::name));
        Stop::new(Cause::NotMet, format!("There is no tool `{name}`."))
            .with_remedy(format!("Check the name: {help}."))
    })
}

/// A tool that does not say that it only reads counts as writing.
fn effect_of(step: &Step, tool: &Tool) -> Result<Does, Stop> {
    let does = step.does.unwrap_or(match tool.naming().action {
        Some(Action::Update) => Does::Update,
        Some(Action::Delete) => Does::Delete,
        _ if tool.claims_read_only() => Does::Read,
        _ => Does::Create,
    });
    if step.poll.is_some() && does != Does::Read {
        let stop = Stop::new(Cause::Unsafe, format!("`{}` may write, so it is not polled.", tool.name()));
        return Err(stop.with_remedy("Add `does: read` to the step if it only reads."));
    }
    Ok(does)
}
