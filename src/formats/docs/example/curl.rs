//! Reads the arguments of a curl command into the request that curl would send.

use url::form_urlencoded::byte_serialize;

use super::{Example, Obstacle};
use crate::formats::text::pattern::pattern;

const SHORT_WITH_VALUE: &str = "XHduFAebomwxTcDEKrCUY";
const LONG_WITH_VALUE: &str = "request header data data-raw data-binary data-ascii data-urlencode json user url \
    url-query form form-string user-agent referer cookie cookie-jar output max-time connect-timeout write-out proxy \
    upload-file dump-header cert key cacert config retry range resolve oauth2-bearer limit-rate max-redirs proto";

#[derive(Default)]
struct Command<'a> {
    example: Example,
    data: Vec<String>,
    query: Vec<String>,
    data_in_query: bool,
    is_json: bool,
    /// What a here-document feeds to `@-`.
    input: Option<&'a str>,
}

/// `None` when the arguments name no address.
pub(super) fn parse(arguments: &[String], input: Option<&str>) -> Option<Example> {
    let mut command = Command { input, ..Command::default() };
    let mut arguments = arguments.iter().map(String::as_str);
    while let Some(argument) = arguments.next() {
        if let Some(name) = argument.strip_prefix("--") {
            let takes_value = LONG_WITH_VALUE.split(' ').any(|known| known == name);
            command.apply(name, if takes_value { arguments.next().unwrap_or_default() } else { "" });
        } else if let Some(mut letters) = argument.strip_prefix('-').map(str::chars) {
            while let Some(letter) = letters.next() {
                if SHORT_WITH_VALUE.contains(letter) {
                    let attached = Some(letters.as_str()).filter(|rest| !rest.is_empty());
                    command.apply(
                        &letter.to_string(),
                        attached.or_else(|| arguments.next()).unwrap_or_default(),
                    );
                    break;
                }
                command.apply(&letter.to_string(), "");
            }
        } else if pattern!(r"^(https?://|[$<{/]|localhost|[\w-]+(\.[\w-]+)+)").is_match(argument) {
            command.apply("url", argument);
        }
    }
    command.finish()
}

impl Command<'_> {
    fn apply(&mut self, option: &str, value: &str) {
        let example = &mut self.example;
        let mut header =
            |name: &str, value: &str| example.headers.push((name.to_owned(), value.trim().to_owned()));
        match option {
            "H" | "header" => {
                value.split_once(':').into_iter().for_each(|(name, value)| header(name.trim(), value))
            }
            "oauth2-bearer" => header("Authorization", &format!("Bearer {value}")),
            "b" | "cookie" if value.contains('=') => header("Cookie", value),
            "X" | "request" => example.method = value.to_ascii_uppercase(),
            "I" | "head" => example.method = "HEAD".to_owned(),
            "u" | "user" => example.user = Some(value.to_owned()),
            "url" if example.url.is_empty() => example.url = value.to_owned(),
            "G" | "get" => self.data_in_query = true,
            "url-query" => self.query.push(encode_pair(value)),
            "data-urlencode" => self.data.push(encode_pair(value)),
            "data-raw" => self.data.push(value.to_owned()),
            "d" | "data" | "data-binary" | "data-ascii" | "json" => {
                self.is_json |= option == "json";
                match (value.strip_prefix('@'), self.input) {
                    (None, _) => self.data.push(value.to_owned()),
                    (Some("-"), Some(input)) => self.data.push(input.to_owned()),
                    (Some(_), _) => example.obstacle = Some(Obstacle::LocalInput),
                }
            }
            "F" | "form" | "form-string" | "T" | "upload-file" | "K" | "config" | "E" | "cert" | "b"
            | "cookie" => {
                example.obstacle = Some(Obstacle::LocalInput);
            }
            _ => {}
        }
    }

    fn finish(mut self) -> Option<Example> {
        let mut example = Some(self.example).filter(|example| !example.url.is_empty())?;
        if pattern!(r"^(localhost|[\w-]+(\.[\w-]+)+)").is_match(&example.url) {
            example.url.insert_str(0, "http://");
        }
        if self.data_in_query {
            self.query.append(&mut self.data);
        }
        for pair in &self.query {
            example.url.push(if example.url.contains('?') { '&' } else { '?' });
            example.url.push_str(pair);
        }
        if !self.data.is_empty() {
            example.body = Some(self.data.join("&"));
            if example.header("content-type").is_none() {
                let default =
                    if self.is_json { "application/json" } else { "application/x-www-form-urlencoded" };
                example.headers.push(("Content-Type".to_owned(), default.to_owned()));
            }
        }
        if example.method.is_empty() {
            example.method = if example.body.is_some() { "POST" } else { "GET" }.to_owned();
        }
        Some(example)
    }
}

fn encode_pair(pair: &str) -> String {
    let encode = |value: &str| byte_serialize(value.as_bytes()).collect::<String>();
    pair.split_once('=').map_or_else(|| encode(pair), |(name, value)| format!("{name}={}", encode(value)))
}
