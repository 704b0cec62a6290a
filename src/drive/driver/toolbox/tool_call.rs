//! The `list_tools` and `call_tool` tools: the product's own MCP server.

use serde_json::{Value, json};

use super::Toolbox;
use super::sent::{CallContext, SentCall, Surface};
use crate::drive::catalog;
use crate::drive::driver::conduct::{Act, Intent};
use crate::drive::mcp::Connection;
use crate::drive::mcp::Server;
use crate::drive::tools;
use crate::formats::mcp::naming::Action;
use crate::formats::mcp::resources::subject_of;
use crate::formats::mcp::tool::Tool;
use crate::formats::schema::Schema;
use crate::lexicon::billing::Billing;
use crate::lexicon::danger::{self, Danger};
use crate::lexicon::effect;
use crate::lexicon::housekeeping;
use crate::trace::{Placeholder, Purpose, Stop};

const USUAL_TOOLS: usize = 8;

impl Toolbox {
    pub(super) async fn list_tools(&self, arguments: &Value) -> Result<Value, Stop> {
        // A connection that is opened now would stay anonymous for the rest of the drive.
        let tools = match self.session.known.slot::<Server>().get() {
            None => [].into(),
            Some(server) if self.entering.is_some() => server.tools,
            Some(_) => Connection::of(&self.session).await?.tools.clone(),
        };
        let shown = |tool: &Tool| json!({"name": tool.name(), "description": tool.description(), "input": self.cut(tool.input_schema())});
        catalog::paged("tools", &tools.iter().map(shown).collect::<Vec<_>>(), USUAL_TOOLS, arguments)
    }

    pub(super) async fn call_tool(
        &mut self,
        written: &Value,
        context: CallContext<'_>,
    ) -> Result<SentCall, Stop> {
        if self.entering.is_some() {
            return Err(Stop::stuck(
                "Claim or skip get-in first: the product's tools are called with the drive's credential.",
            ));
        }
        let connection = Connection::of(&self.session).await?;
        let tool = catalog::find(&connection.tools, written["name"].as_str().unwrap_or_default())?;
        let arguments = written.get("arguments").cloned().unwrap_or(json!({}));
        let reading = connection.reading(&self.session, tool, Purpose::Explore);
        let intent = if reading.is_some() { Intent::Read } else { writing_intent(tool) };
        let call = reading.unwrap_or_else(|| connection.client.call(Purpose::Explore)).operation(tool.name());
        if Placeholder::is_in(&arguments.to_string()) {
            return Err(self.hold_back(&call, "would be given a secret"));
        }
        let act = act_of(tool, &arguments, intent);
        let (answer, made) = self
            .carry_out(
                &tools::planner(&connection, &self.session),
                call.json(&arguments),
                &act,
                intent,
                context,
            )
            .await?;
        Ok(SentCall {
            surface: Surface::Mcp,
            arguments: written.clone(),
            intent,
            noun: act.noun,
            seq: answer.seq,
            worked: answer.worked,
            body: answer.data,
            details: json!({}),
            made,
        })
    }
}

fn writing_intent(tool: &Tool) -> Intent {
    match tool.naming().action {
        Some(Action::Delete) => Intent::Delete,
        Some(Action::Update | Action::Other) => Intent::Update,
        _ if tool.hint("destructiveHint") == Some(true) => Intent::Update,
        _ => Intent::Create,
    }
}

fn act_of(tool: &Tool, arguments: &Value, intent: Intent) -> Act {
    let noun = subject_of(tool);
    let is_billing = Billing::of_tool(tool.name(), tool.description(), intent == Intent::Read).is_some();
    let input = Schema::new(tool.input_schema().clone());
    Act {
        names: vec![tool.name().to_owned()],
        path_ids: Vec::new(),
        values: arguments.clone(),
        danger: if is_billing {
            Some(Danger::Money)
        } else {
            danger::of_making(&noun, tool.description(), &input.shape())
        },
        is_account: housekeeping::is_account_noun(&noun) || effect::hands_out_secrets(tool.name()),
        noun,
    }
}
