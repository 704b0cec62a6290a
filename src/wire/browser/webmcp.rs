//! The WebMCP tools of the open page: keeping track of them, and running one.

use std::time::Duration;

use serde_json::{Value, json};

use super::cdp::describe_exception;
use super::tab::text;
use super::{Browser, BrowserError, QUIET};
use crate::formats::mcp::tool::Tool;
use crate::trace::{Body, Cause, Kind, PageCall, PageOutcome, PageTool, Registration, Seq, Stop};

const SHIM: &str = include_str!("scripts/shim.js");
/// How long a settled page gets to register more tools.
const LATE_TOOLS: Duration = Duration::from_millis(1500);
/// How long it gets to register a first one, when its code mentions WebMCP.
const FIRST_TOOL: Duration = Duration::from_secs(5);
const MOST_TOOLS: usize = 500;

/// The tools of the tab and its frames, as they come and go.
#[derive(Debug, Default)]
pub(super) struct Registry(Vec<Registered>);

#[derive(Debug, Clone)]
struct Registered {
    tool: PageTool,
    session: String,
    /// The frame's id, or for the shim that of its execution context.
    owner: Value,
}

impl Registry {
    pub fn take_in(&mut self, session: &str, method: &str, params: &Value) {
        let listed = params["tools"].as_array().into_iter().flatten();
        match method {
            "WebMCP.toolsAdded" => {
                for tool in listed {
                    self.remove(&tool["frameId"], Some(&tool["name"]));
                    self.add(native(tool), session, &tool["frameId"]);
                }
            }
            "WebMCP.toolsRemoved" => {
                listed.for_each(|tool| self.remove(&tool["frameId"], Some(&tool["name"])))
            }
            "Runtime.bindingCalled" => {
                let context = &params["executionContextId"];
                self.remove(context, None);
                let reported: Vec<Tool> = serde_json::from_str(&text(&params["payload"])).unwrap_or_default();
                for definition in reported {
                    self.add(
                        PageTool { definition, registration: Registration::Navigator },
                        session,
                        context,
                    );
                }
            }
            "Page.frameNavigated" => self.remove(&params["frame"]["id"], None),
            "Page.frameDetached" if params["reason"] != "swap" => self.remove(&params["frameId"], None),
            "Runtime.executionContextDestroyed" => self.remove(&params["executionContextId"], None),
            "Runtime.executionContextsCleared" => self.0.retain(|known| known.session != session),
            _ => {}
        }
    }

    fn add(&mut self, tool: PageTool, session: &str, owner: &Value) {
        if self.0.len() < MOST_TOOLS {
            self.0.push(Registered { tool, session: session.to_owned(), owner: owner.clone() });
        }
    }

    fn remove(&mut self, owner: &Value, name: Option<&Value>) {
        self.0.retain(|known| {
            known.owner != *owner || name.is_some_and(|name| name != known.tool.definition.name())
        });
    }
}

/// A tool as DevTools reports it, back in the form in which pages write it.
fn native(tool: &Value) -> PageTool {
    let mut definition = json!({"name": tool["name"], "description": tool["description"]});
    if let Some(schema) = tool.get("inputSchema") {
        definition["inputSchema"] = schema.clone();
    }
    if let Some(read_only) = tool["annotations"].get("readOnly") {
        definition["annotations"] = json!({"readOnlyHint": read_only});
    }
    let registration =
        if tool.get("backendNodeId").is_some() { Registration::Form } else { Registration::Document };
    PageTool { definition: Tool(definition), registration }
}

impl Browser {
    /// Whether the pages opened from now on find `navigator.modelContext`.
    pub fn offer_older_webmcp(&mut self, offer: bool) {
        self.preludes.retain(|prelude| prelude != SHIM);
        self.preludes.extend(offer.then(|| SHIM.to_owned()));
    }

    /// Whether the code of the open page speaks of WebMCP at all.
    pub fn mentions_webmcp(&self) -> bool {
        self.relay.traffic().page.exchanges.iter().any(|exchange| exchange.text().contains("modelContext"))
    }

    /// The page's tools, once late ones have had time to appear. A stop if it had no way to register any.
    pub async fn page_tools(&self) -> Result<Vec<PageTool>, Stop> {
        if let Some(stop) = self.document().and_then(|document| document.ok()?.inconclusive()) {
            return Err(stop);
        }
        let support = self.ask("support()").await?;
        if support["secure"] != true {
            let stop = Stop::new(Cause::NoBrowser, "Browsers offer WebMCP only over HTTPS or on loopback.");
            return Err(stop.with_remedy("Drive the product at an https address."));
        }
        if support["native"] != true {
            let stop = Stop::new(Cause::NoBrowser, "This browser has no WebMCP.");
            return Err(stop.with_remedy("Install a current Chromium, or name one in ROADTEST_CHROMIUM."));
        }
        if !self.is_at_rest().await? {
            if self.mentions_webmcp() && !self.is_idle().await? {
                self.wait_for(FIRST_TOOL, |seen| (!seen.tools.0.is_empty()).then_some(())).await.ok();
            }
            self.settle_within(LATE_TOOLS + QUIET).await?;
        }
        Ok(self.seen.borrow().tools.0.iter().map(|known| known.tool.clone()).collect())
    }

    /// Runs a tool of the page and records what came of it, with the writes that were held back meanwhile.
    pub async fn call_page_tool(&self, name: &str, input: &Value) -> Result<(Seq, PageCall), Stop> {
        let known =
            self.seen.borrow().tools.0.iter().find(|known| known.tool.definition.name() == name).cloned();
        let known = known.ok_or_else(|| Stop::new(Cause::NotMet, format!("The page has no tool {name}.")))?;
        let held_before = self.relay.traffic().page.held.len();
        let ran = match known.tool.registration {
            Registration::Navigator => self.run_through_shim(&known, input).await,
            Registration::Document | Registration::Form => self.run_natively(&known, input).await,
        };
        let (outcome, output) = match ran {
            Ok(output) => (PageOutcome::Completed, output),
            Err(BrowserError::Refused(thrown)) => (PageOutcome::Threw, thrown.into()),
            Err(BrowserError::Hung(_)) => (PageOutcome::NoAnswer, Value::Null),
            Err(broken) => return Err(broken.into()),
        };
        if outcome != PageOutcome::NoAnswer {
            // A write may follow the answer.
            self.settle().await.ok();
        }
        let held = self.relay.traffic().page.held_since(held_before);
        self.relay.gate.secrets().sniff_output(&output);
        let output = Body::new(output.to_string());
        let read_only = known.tool.definition.claims_read_only();
        let call = PageCall { tool: name.to_owned(), read_only, input: input.clone(), outcome, output, held };
        Ok((self.relay.gate.record(Kind::PageCall(Box::new(call.clone()))), call))
    }

    async fn run_through_shim(&self, known: &Registered, input: &Value) -> Result<Value, BrowserError> {
        let name = json!(known.tool.definition.name());
        let run = format!("globalThis[Symbol.for('roadtest.run')]({name}, {input})");
        self.cdp.session(&known.session).evaluate(&known.owner, &run).await
    }

    async fn run_natively(&self, known: &Registered, input: &Value) -> Result<Value, BrowserError> {
        let cdp = self.cdp.session(&known.session);
        let invocation =
            json!({"frameId": known.owner, "toolName": known.tool.definition.name(), "input": input});
        let id = text(&cdp.call_by_name("WebMCP.invokeTool", invocation).await?["invocationId"]);
        if known.tool.registration == Registration::Form {
            // Without `toolautosubmit` the form is only filled in, and waits for a person to send it.
            let submit = format!("submit({})", json!(known.tool.definition.name()));
            if self.wait_for(LATE_TOOLS, |seen| seen.responses.get(&id).map(drop)).await.is_err() {
                self.ask(&submit).await.ok();
            }
        }
        let mut response = self.wait_for(self.patience(), |seen| seen.responses.get(&id).cloned()).await?;
        match (response["status"] == "Completed", response["errorText"].as_str()) {
            (true, _) => Ok(response["output"].take()),
            (false, Some(error)) if !error.is_empty() => Err(BrowserError::Refused(error.to_owned())),
            (false, _) => Err(BrowserError::Refused(describe_exception(&response["exception"]))),
        }
    }
}
