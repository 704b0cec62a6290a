//! One step of a scenario or of a user's task, as written.

use std::collections::{BTreeMap, BTreeSet};

use http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json_path::JsonPath;

use super::Action;
use super::expect::Expect;
use super::template;
use crate::drive::catalog;
use crate::drive::input::{Mistake, Parsed, nearest};
use crate::formats::graphql;
use crate::lexicon::call_names;

/// A step has exactly one of the kinds that [`Step::kinds`] lists.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Step {
    pub name: String,

    /// Runs logic that is built into roadtest.
    pub action: Option<Parsed<Action>>,
    /// Sends an HTTP request.
    pub request: Option<RequestStep>,
    /// Calls an operation of the OpenAPI document.
    pub operation: Option<OperationStep>,
    /// Calls a tool of the MCP server.
    pub tool: Option<ToolStep>,
    /// Calls a WebMCP tool of a page, in the browser.
    pub webmcp: Option<WebMcpStep>,
    /// Uses a tool of the driver's toolbox, as a saved scenario does.
    pub toolbox: Option<ToolboxStep>,
    /// Waits for a mail. Its `subject`, `text`, `links` and `codes` are the answer.
    pub mail: Option<MailStep>,

    /// What the call does to the product. By default it follows from the method.
    pub does: Option<Does>,
    /// Variables to set from the answer, by JSONPath.
    #[serde(default)]
    pub capture: BTreeMap<String, Parsed<JsonPath>>,
    /// The same, for values that must not reach the trace.
    #[serde(default)]
    pub capture_secret: BTreeMap<String, Parsed<JsonPath>>,
    #[serde(default)]
    pub expect: Expect,
    /// Repeats a read until its expectations are met.
    pub poll: Option<Poll>,
}

#[derive(Clone, Copy)]
pub(crate) enum StepKind<'s> {
    Action(&'s Action),
    Toolbox(&'s ToolboxStep),
    Request(&'s RequestStep),
    Mail(&'s MailStep),
    Operation(&'s OperationStep),
    Tool(&'s ToolStep),
    WebMcp(&'s WebMcpStep),
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct MailStep {
    /// `{{$email}}` by default.
    pub to: Option<String>,
    /// Mail without this text in its subject is passed over.
    pub subject: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ToolStep {
    pub name: String,
    #[serde(default)]
    pub arguments: serde_json::Map<String, Value>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct WebMcpStep {
    /// Counts from the target, which is the default.
    #[serde(default)]
    pub page: String,
    pub name: String,
    #[serde(default)]
    pub arguments: serde_json::Map<String, Value>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct RequestStep {
    /// GET by default, or POST where there is a body.
    #[serde(skip_serializing)]
    pub method: Option<Verb>,
    /// Counts from the target.
    pub url: String,
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    pub json: Option<Value>,
    pub form: Option<BTreeMap<String, String>>,
    /// Send it without the drive's credential.
    #[serde(default)]
    pub anonymous: bool,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct OperationStep {
    /// Its `operationId`, or its method and path, as in `GET /notes/{id}`.
    pub name: String,
    /// By name, wherever the spec puts them. Required ones outside the path are made up if left out.
    #[serde(default)]
    pub parameters: BTreeMap<String, Value>,
    /// Headers that the spec does not declare.
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    /// The body. Without it, one is made up from the schema.
    pub json: Option<Value>,
    /// Send it without the drive's credential.
    #[serde(default)]
    pub anonymous: bool,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ToolboxStep {
    pub tool: String,
    #[serde(default)]
    pub arguments: Value,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Verb {
    #[serde(alias = "get")]
    Get,
    #[serde(alias = "head")]
    Head,
    #[serde(alias = "post")]
    Post,
    #[serde(alias = "put")]
    Put,
    #[serde(alias = "patch")]
    Patch,
    #[serde(alias = "delete")]
    Delete,
}

impl RequestStep {
    pub fn method(&self) -> Method {
        let has_body = self.json.is_some() || self.form.is_some();
        self.method.unwrap_or(if has_body { Verb::Post } else { Verb::Get }).into()
    }
}

impl From<Verb> for Method {
    fn from(verb: Verb) -> Self {
        match verb {
            Verb::Get => Self::GET,
            Verb::Head => Self::HEAD,
            Verb::Post => Self::POST,
            Verb::Put => Self::PUT,
            Verb::Patch => Self::PATCH,
            Verb::Delete => Self::DELETE,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Does {
    Read,
    Create,
    Update,
    Delete,
}

impl Does {
    pub fn by(method: &Method) -> Self {
        match *method {
            Method::POST => Self::Create,
            Method::PUT | Method::PATCH => Self::Update,
            Method::DELETE => Self::Delete,
            _ => Self::Read,
        }
    }

    /// For a body that is a GraphQL request.
    pub fn in_body(body: &[u8]) -> Option<Self> {
        Some(Self::in_graphql(graphql::query_in(&serde_json::from_slice(body).ok()?)?))
    }

    /// A query reads. A mutation is judged by its name, and creates unless that says otherwise.
    fn in_graphql(document: &str) -> Self {
        let names = graphql::mutations(document).join(" ");
        if names.is_empty() {
            Self::Read
        } else if call_names::deletes(&names) {
            Self::Delete
        } else if call_names::changes(&names) {
            Self::Update
        } else {
            Self::Create
        }
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Poll {
    pub every_ms: u64,
    pub up_to_seconds: u16,
}

impl Step {
    const KIND_NAMES: &str = "`request`, `operation`, `tool`, `webmcp`, `toolbox`, `mail` or `action`";

    /// Each kind that is written, with the values in it that may hold `{{variables}}`.
    fn kinds(&self) -> Vec<(StepKind<'_>, Value)> {
        let kinds = [
            self.action.as_ref().map(|action| (StepKind::Action(action), Value::Null)),
            self.toolbox.as_ref().map(|used| (StepKind::Toolbox(used), used.arguments.clone())),
            self.request.as_ref().map(|request| (StepKind::Request(request), serde_json::json!(request))),
            self.operation
                .as_ref()
                .map(|operation| (StepKind::Operation(operation), serde_json::json!(operation))),
            self.tool.as_ref().map(|tool| (StepKind::Tool(tool), serde_json::json!(tool))),
            self.webmcp.as_ref().map(|tool| (StepKind::WebMcp(tool), serde_json::json!(tool))),
            self.mail.as_ref().map(|mail| (StepKind::Mail(mail), serde_json::json!(mail))),
        ];
        kinds.into_iter().flatten().collect()
    }

    /// Only for a step that [`check_steps`] has passed.
    pub fn kind(&self) -> StepKind<'_> {
        self.kinds()[0].0
    }

    /// Whether every variable in its call has a value.
    pub fn is_filled_by(&self, variables: &template::Variables) -> bool {
        template::names(&self.kinds()[0].1).iter().all(|name| variables.has(name))
    }

    /// What it does, as far as the file alone tells.
    pub fn stated_effect(&self) -> Option<Does> {
        let method = self.request.as_ref().map(RequestStep::method);
        self.does.or(self.graphql_effect()).or(method.as_ref().map(Does::by))
    }

    fn graphql_effect(&self) -> Option<Does> {
        let body = self
            .request
            .as_ref()
            .and_then(|request| request.json.as_ref())
            .or(self.operation.as_ref().and_then(|it| it.json.as_ref()));
        Some(Does::in_graphql(graphql::query_in(body?)?))
    }

    fn check<'s>(&'s self, known: &mut BTreeSet<&'s str>) -> Result<(), Mistake> {
        let [(_, values)] = &self.kinds()[..] else {
            return Err(Mistake::new(
                "a step does exactly one thing",
                format!("give it one of {}", Self::KIND_NAMES),
            ));
        };
        if self.does == Some(Does::Read) && self.graphql_effect().is_some_and(|does| does != Does::Read) {
            return Err(Mistake::new(
                "a GraphQL mutation is a write",
                "leave out `does`, or name the kind of write",
            )
            .at("does"));
        }
        if let Some(Err(stop)) = self.toolbox.as_ref().map(|used| catalog::find(&catalog::TOOLS, &used.tool))
        {
            return Err(Mistake::new("the toolbox has no such tool", stop.reason).at("toolbox"));
        }
        if self.poll.is_some() && self.stated_effect().is_some_and(|does| does != Does::Read) {
            return Err(Mistake::new("only a read can be repeated", "poll in a step of its own").at("poll"));
        }
        if self.request.as_ref().is_some_and(|request| request.json.is_some() && request.form.is_some()) {
            return Err(Mistake::new("a request has one body", "keep either `json` or `form`").at("form"));
        }
        for name in template::names(values).into_iter().chain(template::names(&self.expect.values())) {
            if !known.contains(name.as_str()) {
                let help = nearest(&name, known.iter().copied());
                return Err(Mistake::new(format!("no earlier step captures `{name}`"), help)
                    .at(&name)
                    .at("{{"));
            }
        }
        known.extend(self.capture.keys().chain(self.capture_secret.keys()).map(String::as_str));
        Ok(())
    }
}

/// Finds, before anything is sent, what would stop the steps from running.
pub(crate) fn check_steps(steps: &[Step]) -> Result<(), Mistake> {
    if steps.is_empty() {
        return Err(Mistake::new("there are no steps", "add at least one").at("steps"));
    }
    let mut known = template::BUILT_IN.into_iter().collect();
    steps
        .iter()
        .try_for_each(|step| step.check(&mut known).map_err(|mistake| mistake.at(&step.name).at("steps")))
}
