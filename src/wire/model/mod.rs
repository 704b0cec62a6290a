//! Language models, reached through genai. Every request is within a budget, scrubbed and recorded.

mod address;
mod chat;
mod output_schema;

use std::cell::Cell;
use std::time::{Duration, SystemTime};

use genai::chat::{ChatOptions, ChatRequest, ChatResponse, JsonSpec};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

pub(crate) use self::address::ModelAddress;
pub(crate) use self::chat::Chat;
pub(crate) use self::output_schema::closed as closed_object;
use super::{Gate, Reach};
use crate::formats::answer::api_error::ApiError;
use crate::formats::answer::rate_limit;
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose;
use crate::trace::{Body, Cause, Kind, ModelTurn, SecretKind, Stop};

const RETRIES: u32 = 3;
/// For a provider that reports no usage.
const CHARACTERS_A_TOKEN: usize = 4;

/// What one driver may spend, and each model of the panel on each of its jobs.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Budget {
    /// Answers of a model, or tool calls of an outside agent.
    pub turns: u32,
    /// Tokens sent and received, over all turns.
    pub tokens: u64,
    /// The longest single answer.
    pub answer_tokens: u32,
    /// Time spent waiting for the model or the agent.
    pub seconds: u32,
}

impl Default for Budget {
    fn default() -> Self {
        Self { turns: 100, tokens: 2_000_000, answer_tokens: 8192, seconds: 15 * 60 }
    }
}

/// What is used up of a budget.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spent {
    pub turns: u32,
    pub tokens: u64,
    pub time: Duration,
}

impl Budget {
    /// The time that is left for another turn, unless a part of the budget is used up.
    pub fn left_after(&self, spent: Spent, spender: &str) -> Result<Duration, Stop> {
        let left = Duration::from_secs(self.seconds.into()).saturating_sub(spent.time);
        let (amount, unit) = if spent.turns >= self.turns {
            (self.turns.into(), "turns")
        } else if spent.tokens >= self.tokens {
            (self.tokens, "tokens")
        } else if left.is_zero() {
            (self.seconds.into(), "seconds")
        } else {
            return Ok(left);
        };
        Err(Stop::new(Cause::OverLimit, format!("{spender} used up its budget of {amount} {unit}."))
            .with_remedy(format!("Raise agent.budget.{unit} in a drive file.")))
    }
}

/// One model, with what it has spent so far.
pub(crate) struct Model {
    address: ModelAddress,
    client: genai::Client,
    budget: Budget,
    spent: Cell<Spent>,
}

/// Why a request got no answer.
enum Trouble {
    /// It may pass: a rate limit, an overload, a broken connection, a garbled answer.
    Passing {
        reason: String,
        wait: Option<Duration>,
    },
    /// The model or its server cannot call tools.
    NoTools(String),
    Lasting(String),
}

impl Model {
    pub async fn open(gate: &Gate, address: &ModelAddress, budget: Budget) -> Result<Self, Stop> {
        let url = address.url();
        let is_nearby = gate
            .check_destination(&url, Reach::Service)
            .await?
            .is_ok_and(|all| all.iter().all(|address| address.is_loopback()));
        if let Some(key) = &address.key {
            gate.secrets().learn(key, SecretKind::Password);
        }
        let http = gate.client_for_models(is_nearby).map_err(Stop::internal)?;
        let client = genai::Client::builder().with_reqwest(http).build().map_err(Stop::internal)?;
        Ok(Self { address: address.clone(), client, budget, spent: Cell::default() })
    }

    pub fn name(&self) -> String {
        self.address.to_string()
    }

    /// Asks one question. The answer is JSON, asked for in the form of `schema`; null if it is no JSON.
    pub async fn answer(
        &self,
        gate: &Gate,
        brief: &str,
        question: &str,
        schema: Value,
    ) -> Result<Value, Stop> {
        let question = gate.secrets().scrub(question);
        let request = ChatRequest::from_user(question.as_str()).with_system(brief);
        let response = self.complete(gate, &request, Some(schema), &format!("{brief}\n\n{question}")).await?;
        Ok(response.map_or(Value::Null, |response| json_in(&response)))
    }

    /// One turn, through the provider's passing troubles. `None` if the model cannot take the request's tools.
    async fn complete(
        &self,
        gate: &Gate,
        request: &ChatRequest,
        schema: Option<Value>,
        mut told: &str,
    ) -> Result<Option<ChatResponse>, Stop> {
        let mut options = ChatOptions::default().with_max_tokens(self.budget.answer_tokens);
        if let Some(schema) = schema {
            options = options.with_response_format(JsonSpec::new("answer", schema));
        }
        let mut sent = request.clone();
        // A single question is not asked again, and writing to a cache costs extra.
        if request.tools.is_some() || request.messages.len() > 1 {
            self.address.ask_for_caching(&mut sent, &mut options);
        }
        let mut retries = 0;
        loop {
            let left = self.budget.left_after(self.spent.get(), &self.name())?;
            let started = Instant::now();
            let asked = self.client.exec_chat(self.address.target(), sent.clone(), Some(&options));
            let outcome = match tokio::time::timeout(left, asked).await {
                Ok(answered) => answered.map_err(|error| Trouble::of(&error, request.tools.is_some())),
                Err(_) => {
                    Err(Trouble::Passing { reason: "no answer in time".into(), wait: Some(Duration::ZERO) })
                }
            };
            self.account(gate, request, std::mem::take(&mut told), &outcome, started.elapsed());
            match outcome {
                Ok(response) => return Ok(Some(response)),
                Err(Trouble::NoTools(_)) => return Ok(None),
                Err(Trouble::Lasting(reason)) => {
                    return Err(Stop::new(
                        Cause::NoModel,
                        format!("{} refused the request: {reason}", self.name()),
                    )
                    .with_remedy("Check the model's name, address and key."));
                }
                Err(Trouble::Passing { reason, wait }) => {
                    let wait = wait.unwrap_or(Duration::from_secs(1 << retries));
                    if retries == RETRIES || wait > gate.limits().longest_wait() {
                        return Err(Stop::new(
                            Cause::NoModel,
                            format!("{} is unavailable: {reason}", self.name()),
                        )
                        .with_remedy("Drive again when the model's provider answers."));
                    }
                    retries += 1;
                    tokio::time::sleep(wait.min(left)).await;
                    self.spent.update(|spent| Spent { time: spent.time + wait, ..spent });
                }
            }
        }
    }

    /// Records the turn and charges it to the budget.
    fn account(
        &self,
        gate: &Gate,
        request: &ChatRequest,
        told: &str,
        outcome: &Result<ChatResponse, Trouble>,
        elapsed: Duration,
    ) {
        let (input_tokens, output_tokens) =
            outcome.as_ref().map_or((0, 0), |response| tokens(request, response));
        self.spent.update(|spent| Spent {
            turns: spent.turns + u32::from(outcome.is_ok()),
            tokens: spent.tokens + input_tokens + output_tokens,
            time: spent.time + elapsed,
        });
        let said = outcome.as_ref().ok().map(|response| {
            let calls = response.tool_calls().into_iter();
            let calls: Vec<_> =
                calls.map(|call| json!({"tool": call.fn_name, "arguments": call.fn_arguments})).collect();
            Body::new(json!({"text": response.content.joined_texts(), "calls": calls}).to_string())
        });
        gate.record(Kind::ModelTurn(Box::new(ModelTurn {
            model: self.name(),
            elapsed_ms: elapsed.as_millis() as u64,
            input_tokens,
            output_tokens,
            told: Body::new(told.to_owned()),
            said: said.unwrap_or_default(),
            failure: outcome.as_ref().err().map(|trouble| trouble.reason().to_owned()),
        })));
    }
}

impl Trouble {
    fn of(error: &genai::Error, offers_tools: bool) -> Self {
        use genai::webc::Error as Web;
        let passing = |reason: String| Self::Passing { reason, wait: None };
        let web = match error {
            genai::Error::WebModelCall { webc_error, .. } => webc_error,
            genai::Error::ChatResponseGeneration { cause, .. } => {
                return passing(format!("its answer cannot be read ({}).", prose::shorten(cause)));
            }
            other => return Self::Lasting(prose::shorten(&other.to_string())),
        };
        let (status, body, headers) = match web {
            Web::ResponseFailedStatus { status, body, headers } => (status.as_u16(), body, headers),
            Web::Reqwest(error) => {
                let chain =
                    std::iter::successors(Some(error as &dyn std::error::Error), |error| (*error).source());
                return passing(format!("{}.", chain.last().map(ToString::to_string).unwrap_or_default()));
            }
            _ => return Self::Lasting("its answer is not JSON.".into()),
        };
        let message = ApiError::read(status, body).message;
        let reason = format!("status {status}. {}", prose::shorten(&message)).trim_end().to_owned();
        let lacks_tools = pattern!(
            r"(not support|unsupported)\W+(\w+\W+){0,2}(tool|function)|\btools?\b.{0,40}(requires --|not supported|not enabled)"
        );
        match status {
            _ if offers_tools && lacks_tools.is_match(body) => Self::NoTools(reason),
            408 | 429 | 500.. => {
                Self::Passing { reason, wait: rate_limit::retry_time(headers, body, SystemTime::now()) }
            }
            _ => Self::Lasting(reason),
        }
    }

    fn reason(&self) -> &str {
        let (Self::Passing { reason, .. } | Self::NoTools(reason) | Self::Lasting(reason)) = self;
        reason
    }
}

/// The tokens in and out: the provider's count, or else an estimate, so that the budget always binds.
fn tokens(request: &ChatRequest, response: &ChatResponse) -> (u64, u64) {
    let or_estimate = |counted: Option<i32>, characters: usize| {
        counted.and_then(|count| count.try_into().ok()).unwrap_or((characters / CHARACTERS_A_TOKEN) as u64)
    };
    let sent = request.messages.iter().map(|message| message.size()).sum::<usize>()
        + request.system.as_ref().map_or(0, String::len);
    (
        or_estimate(response.usage.prompt_tokens, sent),
        or_estimate(response.usage.completion_tokens, response.content.size()),
    )
}

/// The JSON object in an answer, which some models wrap in prose or a code fence.
fn json_in(response: &ChatResponse) -> Value {
    let text = response.content.joined_texts().unwrap_or_default();
    let from_brace = text.find('{').and_then(|start| text.get(start..)).unwrap_or_default();
    serde_json::Deserializer::from_str(from_brace).into_iter().next().and_then(Result::ok).unwrap_or_default()
}
