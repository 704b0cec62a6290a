//! The one repair loop.

use super::Answer;
use crate::drive::surface::Draft;
use crate::formats::answer::api_error::ApiError;
use crate::formats::schema::Generator;
use crate::formats::text::pattern::pattern;
use crate::trace::{Exchange, Stop};
use crate::wire::{Call, Gate};

/// How often one call is mended. Many APIs name one fault at a time.
const MAX_REPAIRS: usize = 5;

/// Sends `draft`, and mends it and sends it again while the answer says what is wrong with it. `send` is told which
/// refused call it mends. Gives the last answer, which may still be a refusal; `draft` is then what was last sent.
pub(crate) async fn repairing<A: Refusable, E>(
    draft: &mut Draft,
    values: &mut Generator<'_>,
    mut send: impl AsyncFnMut(&Draft, Option<&A>) -> Result<A, E>,
) -> Result<A, E> {
    let mut answer = send(draft, None).await?;
    let mut errors = Vec::new();
    while errors.len() < MAX_REPAIRS {
        // The same complaint twice means that the mending does not reach its cause.
        let Some(error) = answer.refusal().filter(|error| !errors.contains(&gist(error))) else { break };
        if !draft.repair(&error, values) {
            break;
        }
        errors.push(gist(&error));
        answer = send(draft, Some(&answer)).await?;
    }
    Ok(answer)
}

/// What an error says, without the drive's labels, which it may echo and which differ each time.
fn gist(error: &ApiError) -> Vec<String> {
    let problems =
        error.problems.iter().map(|problem| format!("{} {}", problem.path.join("."), problem.text));
    let texts = problems.chain(error.code.clone()).chain([error.message.clone()]);
    texts.map(|text| pattern!(r"roadtest\w+").replace_all(&text, "").into_owned()).collect()
}

/// The same for the HTTP call that `build` makes of `draft`.
pub(crate) async fn send_repairing(
    gate: &Gate,
    draft: &mut Draft,
    values: &mut Generator<'_>,
    build: impl Fn(&Draft) -> Result<Call, Stop>,
) -> Result<Exchange, Stop> {
    let send = async |draft: &Draft, refused: Option<&Exchange>| {
        let mut call = build(draft)?;
        call.why.repairs = refused.map(|refused| refused.seq);
        gate.send(call).await
    };
    repairing(draft, values, send).await
}

/// An answer that may have turned down what was sent.
pub(crate) trait Refusable {
    fn refusal(&self) -> Option<ApiError>;
}

impl Refusable for Answer {
    fn refusal(&self) -> Option<ApiError> {
        self.refusal.clone()
    }
}

impl Refusable for Exchange {
    fn refusal(&self) -> Option<ApiError> {
        refusal(self)
    }
}

/// The error of an answer that turned down what was sent.
pub(crate) fn refusal(answer: &Exchange) -> Option<ApiError> {
    let status = answer.status()?;
    answer.refuses_input().then(|| ApiError::read(status, &answer.text()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_that_only_echoes_another_label_is_unchanged() {
        let of = |text: &str| gist(&ApiError::read(409, text));
        assert_eq!(of("No shelf is called roadtestabc."), of("No shelf is called roadtestxyz."));
        assert_ne!(of("No shelf is called roadtestabc."), of("The name roadtestabc is too long."));
    }
}
