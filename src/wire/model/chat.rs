//! A conversation in which the model acts through tools: by tool calls, or by JSON where it has none.

use genai::chat::{self, ChatMessage, ChatRequest, ChatResponse, ToolResponse};
use serde_json::{Value, json};

use super::{Model, json_in, output_schema};
use crate::formats::mcp::tool::Tool;
use crate::trace::Stop;
use crate::wire::Gate;

/// Answers in a row that use no tool, before the conversation is taken to be over.
const IDLE_ANSWERS: u32 = 3;
const NUDGE: &str = "Nobody reads prose here. Go on by using one of the tools.";

pub(crate) struct ToolCall {
    pub tool: String,
    pub arguments: Value,
    /// Absent when the model answered in JSON.
    native: Option<chat::ToolCall>,
}

pub(crate) struct Chat<'m> {
    model: &'m Model,
    tools: Vec<Tool>,
    request: ChatRequest,
    has_called_natively: bool,
    /// Results that wait for the other calls of their turn.
    results: Vec<ToolResponse>,
    /// What the trace has not seen yet.
    unrecorded: String,
}

impl<'m> Chat<'m> {
    pub fn new(model: &'m Model, gate: &Gate, brief: &str, opening: &str, tools: Vec<Tool>) -> Self {
        let offered = tools.iter().map(|tool| {
            chat::Tool::new(tool.name())
                .with_description(tool.description())
                .with_schema(tool.input_schema().clone())
        });
        let request = ChatRequest::from_system(brief).with_tools(offered);
        let mut chat = Self {
            model,
            tools,
            request,
            has_called_natively: false,
            results: Vec::new(),
            unrecorded: format!("{brief}\n\n"),
        };
        if !model.address.calls_tools {
            chat.turn_to_json();
        }
        chat.tell(gate, opening);
        chat
    }

    /// The calls of the model's next turn. Give each its result before asking again.
    pub async fn next(&mut self, gate: &Gate) -> Result<Vec<ToolCall>, Stop> {
        if !self.results.is_empty() {
            self.request.messages.push(std::mem::take(&mut self.results).into());
        }
        for _ in 0..=IDLE_ANSWERS {
            let is_native = self.request.tools.is_some();
            let schema = (!is_native).then(|| output_schema::one_call_of(&self.tools));
            let told = std::mem::take(&mut self.unrecorded);
            if let Some(response) = self.model.complete(gate, &self.request, schema, &told).await? {
                let calls =
                    if is_native { self.native_calls(response) } else { self.written_call(&response) };
                if !calls.is_empty() {
                    return Ok(calls);
                }
                self.tell(gate, NUDGE);
            }
            // Some servers take the tools and never use them.
            if is_native && !self.has_called_natively {
                self.turn_to_json();
            }
        }
        Err(Stop::stuck(format!("{} stopped using its tools.", self.model.name()))
            .with_remedy("Try a more capable model."))
    }

    pub fn give_result(&mut self, gate: &Gate, call: &ToolCall, result: Result<Value, Stop>) {
        let result = result.unwrap_or_else(|stop| json!({"error": stop.reason})).to_string();
        let Some(native) = &call.native else {
            return self.tell(gate, &format!("Result of {}:\n{result}", call.tool));
        };
        let result = self.outgoing(gate, &result);
        self.results.push(ToolResponse::from_tool_call(native, result));
    }

    fn tell(&mut self, gate: &Gate, text: &str) {
        let text = self.outgoing(gate, text);
        self.request.messages.push(ChatMessage::user(text));
    }

    /// Nothing reaches the model unscrubbed or unrecorded.
    fn outgoing(&mut self, gate: &Gate, text: &str) -> String {
        let text = gate.secrets().scrub(text);
        self.unrecorded += &format!("{text}\n");
        text
    }

    fn turn_to_json(&mut self) {
        let manual = output_schema::manual(&self.tools);
        self.unrecorded += &manual;
        self.request.system.get_or_insert_default().push_str(&manual);
        self.request.tools = None;
    }

    fn native_calls(&mut self, response: ChatResponse) -> Vec<ToolCall> {
        let calls = response.tool_calls().into_iter().cloned();
        let calls: Vec<_> = calls
            .map(|call| ToolCall {
                tool: call.fn_name.clone(),
                arguments: call.fn_arguments.clone(),
                native: Some(call),
            })
            .collect();
        if calls.is_empty() {
            self.keep_text(&response);
        }
        self.has_called_natively |= !calls.is_empty();
        self.request.messages.extend(response.into_assistant_message_for_tool_use());
        calls
    }

    fn written_call(&mut self, response: &ChatResponse) -> Vec<ToolCall> {
        self.keep_text(response);
        let answer = json_in(response);
        let call = answer.get("call").unwrap_or(&answer);
        let tool = call["tool"].as_str().map(String::from);
        tool.map(|tool| ToolCall { tool, arguments: call["arguments"].clone(), native: None })
            .into_iter()
            .collect()
    }

    /// Providers refuse an empty message, and some want the roles to alternate.
    fn keep_text(&mut self, response: &ChatResponse) {
        let text = response.content.joined_texts().filter(|text| !text.trim().is_empty());
        self.request.messages.push(ChatMessage::assistant(text.unwrap_or("(no answer)".into())));
    }
}
