//! A model server that answers from a script, in the formats of OpenAI, Anthropic and Gemini.

use std::sync::{Arc, Mutex};

use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use http::{StatusCode, Uri};
use regex::{Captures, Regex};
use serde_json::{Value, json};

use crate::support::Server;

pub const INPUT_TOKENS: u64 = 100;
pub const OUTPUT_TOKENS: u64 = 10;

/// One request to the model.
pub struct Turn {
    pub body: Value,
    /// The user's messages and the tools' results, in order.
    pub told: Vec<String>,
}

pub enum Reply {
    /// As a tool call if tools were offered, and else as JSON.
    Call(String, Value),
    Text(String),
    /// With `Retry-After: 0`.
    Error(u16, &'static str),
}

pub struct Scripted {
    pub server: Server,
    bodies: Arc<Mutex<Vec<Value>>>,
}

impl Scripted {
    pub fn start(script: impl Fn(&Turn) -> Reply + Send + Sync + 'static) -> Self {
        let (bodies, script) = (Arc::<Mutex<Vec<Value>>>::default(), Arc::new(script));
        let log = bodies.clone();
        let answer = move |uri: Uri, Json(body): Json<Value>| async move {
            log.lock().unwrap().push(body.clone());
            let turn = Turn { told: told(&body), body };
            encode(uri.path(), &turn, script(&turn))
        };
        Self { server: Server::start(Router::new().fallback(answer)), bodies }
    }

    /// Makes the moves that `plan` gives for the first open goal, then finishes.
    pub fn following(plan: impl Fn(&str) -> Value + Send + Sync + 'static) -> Self {
        Self::start(move |turn| turn.follow(&plan))
    }

    pub fn address(&self, provider: &str, name: &str) -> String {
        format!("{provider}:{name}@{}/v1", self.server.origin)
    }

    pub fn model(&self) -> String {
        self.address("openai-compatible", "scripted")
    }

    pub fn bodies(&self) -> Vec<Value> {
        self.bodies.lock().unwrap().clone()
    }
}

impl Turn {
    /// The JSON in what it was told: the goals first, then each result.
    pub fn results(&self) -> Vec<Value> {
        self.told.iter().filter_map(|text| serde_json::from_str(&text[text.find('{')?..]).ok()).collect()
    }

    pub fn follow(&self, plan: impl Fn(&str) -> Value) -> Reply {
        let results = self.results();
        // A model that drives is asked for its opinion of the docs too.
        if results.first().is_none_or(|first| first.get("goals").is_none()) {
            return Reply::Text("{}".into());
        }
        let moves = plan(results[0]["goals"][0]["name"].as_str().unwrap());
        let (tool, arguments) = next_move(&moves, &results).unwrap_or(("finish_drive".into(), json!({})));
        Reply::Call(tool, arguments)
    }
}

/// Moves are `[tool, arguments]`. In them `<2/body/id>` is that part of the second move's result, and `<0/..>` of the goals.
pub fn next_move(moves: &Value, results: &[Value]) -> Option<(String, Value)> {
    let next = moves.get(results.len() - 1)?;
    let fill = |found: &Captures<'_>| {
        let value =
            results[found[1].parse::<usize>().unwrap()].pointer(&found[2]).cloned().unwrap_or_default();
        value.as_str().map_or(value.to_string(), String::from)
    };
    let arguments =
        Regex::new(r"<(\d+)(/[^>]*)>").unwrap().replace_all(&next[1].to_string(), fill).into_owned();
    Some((next[0].as_str().unwrap().to_owned(), serde_json::from_str(&arguments).unwrap()))
}

/// Sign-up, mail, a key, then a notebook over HTTP and a note over MCP.
pub fn on_the_sample_product(goal: &str) -> Value {
    let account = json!({"email": "<0/account/email>", "password": "<0/account/password>"});
    match goal {
        "get-in" => json!([
            ["search_docs", {"query": "sign up"}],
            ["read_page", {"url": "<1/passages/0/url>"}],
            ["send_request", {"method": "POST", "url": "/v1/signup", "intent": "sign_up", "json": account}],
            ["read_inbox", {}],
            ["send_request", {"url": "<4/links/0>"}],
            ["send_request", {"method": "POST", "url": "/v1/login", "intent": "sign_in", "json": account}],
            ["send_request", {"method": "POST", "url": "/v1/keys", "intent": "make_key", "json": {"name": "<0/label>"},
                "headers": {"Authorization": "Bearer <6/body/access_token>"}}],
            ["send_request", {"url": "/v1/notebooks", "headers": {"Authorization": "Bearer <7/body/key>"}}],
            ["claim_goal", {"goal": "get-in", "read": "<8/call>"}],
        ]),
        _ => json!([
            ["send_request", {"method": "POST", "url": "/v1/notebooks", "json": {"name": "Trips <0/label>"}}],
            ["send_request", {"url": "/v1/notebooks/<1/id>"}],
            ["claim_goal", {"goal": goal, "create": "<1/call>", "read": "<2/call>"}],
            ["list_tools", {}],
            ["call_tool", {"name": "create_note", "arguments": {"notebook_id": "<1/id>", "title": "<0/label>"}}],
            ["call_tool", {"name": "get_note", "arguments": {"note_id": "<5/id>"}}],
            ["claim_goal", {"goal": goal, "create": "<5/call>", "read": "<6/call>"}],
        ]),
    }
}

fn told(body: &Value) -> Vec<String> {
    fn texts(part: &Value) -> Vec<String> {
        match part {
            Value::String(text) => vec![text.clone()],
            Value::Array(parts) => parts.iter().flat_map(texts).collect(),
            _ => ["/text", "/content", "/parts", "/functionResponse/response/content"]
                .iter()
                .filter_map(|at| part.pointer(at))
                .flat_map(texts)
                .collect(),
        }
    }
    let messages = body.get("messages").unwrap_or(&body["contents"]).as_array().unwrap();
    messages
        .iter()
        .filter(|message| message["role"] == "user" || message["role"] == "tool")
        .flat_map(texts)
        .collect()
}

fn encode(path: &str, turn: &Turn, reply: Reply) -> Response {
    let id = format!("call_{}", turn.told.len());
    let (call, text) = match reply {
        Reply::Error(status, message) => {
            let error = Json(json!({"error": {"message": message}}));
            return (StatusCode::from_u16(status).unwrap(), [("retry-after", "0")], error).into_response();
        }
        Reply::Call(tool, arguments) if turn.body.get("tools").is_some() => {
            (Some((tool, arguments)), String::new())
        }
        Reply::Call(tool, arguments) => {
            (None, json!({"call": {"tool": tool, "arguments": arguments}}).to_string())
        }
        Reply::Text(text) => (None, text),
    };
    let answer = if path.ends_with("/messages") {
        let block = call.map_or(
            json!({"type": "text", "text": text}),
            |(name, input)| json!({"type": "tool_use", "id": id, "name": name, "input": input}),
        );
        json!({"role": "assistant", "content": [block], "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}})
    } else if path.ends_with(":generateContent") {
        let part = call.map_or(
            json!({"text": text}),
            |(name, args)| json!({"functionCall": {"name": name, "args": args}, "thoughtSignature": id}),
        );
        let usage = json!({"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS});
        json!({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}], "usageMetadata": usage})
    } else {
        let calls = |(name, arguments): (String, Value)| json!({"tool_calls": [{"id": id, "type": "function", "function": {"name": name, "arguments": arguments.to_string()}}]});
        let message = call.map_or(json!({"content": text}), calls);
        json!({"choices": [{"message": message}], "usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}})
    };
    Json(answer).into_response()
}
