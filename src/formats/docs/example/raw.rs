//! Reads a request written out as HTTP.

use super::Example;
use crate::formats::text::pattern::pattern;

/// The request, and the answer if the same block goes on to show one.
///
/// A lone `GET /things/{id}` only names an endpoint: a request has an HTTP version or a header too.
pub(super) fn parse(block: &str) -> Option<(Example, &str)> {
    let answer_start = pattern!(r"\nHTTP/\d").find(block).map_or(block.len(), |found| found.start());
    let (request, answer) = block.split_at_checked(answer_start)?;
    let mut lines = request.trim().lines().peekable();
    let first = pattern!(
        r"^(?-i:(GET|HEAD|POST|PUT|PATCH|DELETE))\s+((?:/|https?://|[$<{])\S*)(\s+HTTP/[\d.]+)?\s*$"
    )
    .captures(lines.next()?)?;
    let mut example = Example { method: first[1].to_owned(), url: first[2].to_owned(), ..Example::default() };
    while let Some(header) = lines.peek().and_then(|line| pattern!(r"^([a-z][\w-]*):\s*(.*)$").captures(line))
    {
        example.headers.push((header[1].to_owned(), header[2].trim().to_owned()));
        lines.next();
    }
    if first.get(3).is_none() && example.headers.is_empty() {
        return None;
    }
    if let Some(host) = example.header("host")
        && example.url.starts_with('/')
    {
        // The scheme is not written, so it is left to whoever resolves the address.
        example.url = format!("//{host}{}", example.url);
    }
    example
        .headers
        .retain(|(name, _)| !matches!(name.to_ascii_lowercase().as_str(), "host" | "content-length"));
    example.body =
        Some(lines.collect::<Vec<_>>().join("\n").trim().to_owned()).filter(|body| !body.is_empty());
    Some((example, answer))
}
