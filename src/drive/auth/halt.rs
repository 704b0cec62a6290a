//! Where a way in ends, and the answer that shows it.

use crate::formats::text::prose::shorten;
use crate::lexicon::asks::Hurdle;
use crate::trace::{Exchange, Halt, Seq, Stop};

pub(crate) fn person(hurdle: Hurdle, evidence: Seq) -> Halt {
    Halt::Person { hurdle, evidence, screenshot: None }
}

pub(crate) fn fault(evidence: Seq, reason: impl Into<String>) -> Halt {
    Halt::Fault { reason: reason.into(), evidence }
}

pub(crate) fn stuck(reason: impl Into<String>) -> Halt {
    Stop::stuck(reason).into()
}

/// An error if the answer is not the product's own word on the call.
pub(crate) fn conclusive(answer: &Exchange) -> Result<(), Halt> {
    if answer.bot_challenge().is_some() {
        return Err(Halt::Challenge { evidence: answer.seq });
    }
    answer.inconclusive().map_or(Ok(()), |stop| Err(stop.into()))
}

/// The halt at an answer that asks for a person.
pub(crate) fn wall_in(answer: &Exchange) -> Option<Halt> {
    Hurdle::demanded_by(&answer.message()).map(|hurdle| person(hurdle, answer.seq))
}

/// Why an answer that did not work ends the way.
pub(crate) fn refused(answer: &Exchange) -> Halt {
    conclusive(answer).err().or_else(|| wall_in(answer)).unwrap_or_else(|| {
        let status = answer.status().unwrap_or_default();
        stuck(format!("{} answered {status}: {}", answer.operation_label(), shorten(&answer.message())))
    })
}
