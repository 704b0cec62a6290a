//! A staging site's Mailpit. Only mail to the drive's address is opened, and none of it enters the trace as served.

use anyhow::{Context, Result, ensure};
use url::Url;

use super::Message;
use crate::trace::{Exchange, Purpose};
use crate::wire::{Call, Gate, Reach};

const MOST_MESSAGES: &str = "20";

pub(super) async fn messages_to(gate: &Gate, base: &Url, address: &str) -> Result<Vec<Message>> {
    let mut search = at(base, &["search"])?;
    search
        .query_pairs_mut()
        .append_pair("query", &format!("to:\"{address}\""))
        .append_pair("limit", MOST_MESSAGES);
    let found = get(gate, search).await?;
    let listed = found.json().and_then(|found| found["messages"].as_array());
    let listed = listed.with_context(|| format!("{base} does not answer as Mailpit does"))?;
    let mut messages = Vec::new();
    for id in listed.iter().rev().filter_map(|message| message["ID"].as_str()) {
        let answer = get(gate, at(base, &["message", id, "raw"])?).await?;
        let raw = answer.response.map(|response| response.body.bytes().to_vec()).unwrap_or_default();
        messages.push(Message { id: id.to_owned(), raw });
    }
    Ok(messages)
}

fn at(base: &Url, segments: &[&str]) -> Result<Url> {
    let mut url = base.clone();
    url.path_segments_mut()
        .ok()
        .context("its address has no path")?
        .pop_if_empty()
        .extend(["api", "v1"])
        .extend(segments);
    Ok(url)
}

async fn get(gate: &Gate, url: Url) -> Result<Exchange> {
    let answer = gate.send(Call::get(url, Purpose::ReadInbox).reach(Reach::Service)).await?;
    answer.inconclusive().map_or(Ok(()), Err)?;
    ensure!(answer.succeeded(), "{} answered {}", answer.label(), answer.status().unwrap_or_default());
    Ok(answer)
}
