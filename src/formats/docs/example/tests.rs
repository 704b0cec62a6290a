//! Tests of the example reader.

use serde_json::json;

use super::*;

fn read(markdown: &str) -> Vec<Example> {
    examples(&Page::from_markdown(markdown, &"https://example.com/docs".parse().unwrap()))
}

fn one(code: &str) -> Example {
    let mut found = read(&format!("```\n{code}\n```"));
    assert_eq!(found.len(), 1, "{code}");
    found.remove(0)
}

#[test]
fn reads_a_curl_command_over_several_lines() {
    let example =
        one("$ curl -sSXPUT \\\n  --url https://a.test/v1/x \\\n -H \"Authorization: Bearer $KEY\" \\\n \
                       --json '{\n\"a\": \"b|c\"}' | jq .");
    assert_eq!((example.method.as_str(), example.url.as_str()), ("PUT", "https://a.test/v1/x"));
    assert_eq!(example.header("authorization"), Some("Bearer $KEY"));
    assert_eq!(example.header("content-type"), Some("application/json"));
    assert_eq!(example.body.as_deref(), Some("{\n\"a\": \"b|c\"}"));
}

#[test]
fn data_is_a_form_post_unless_it_goes_in_the_query() {
    let post = one("curl a.test/x -u <your key>: -d a=1 --data-urlencode 'b=x y'");
    assert_eq!((post.method.as_str(), post.body.as_deref()), ("POST", Some("a=1&b=x+y")));
    assert_eq!(post.header("content-type"), Some("application/x-www-form-urlencoded"));
    assert_eq!(post.user.as_deref(), Some("<your_key>:"));
    let get = one("curl -G https://a.test/x?a=1&c=3 -d b=2 -o out.json");
    assert_eq!((get.method.as_str(), get.url.as_str()), ("GET", "https://a.test/x?a=1&c=3&b=2"));
}

#[test]
fn takes_addresses_from_earlier_blocks_and_bodies_from_here_documents() {
    let found = read(
        "```\nexport API=https://a.test\n```\n```\ncurl $API/x -d @- <<'EOF'\n{}\nEOF\nID=$(curl ${API}/y)\n```",
    );
    assert_eq!((found[0].url.as_str(), found[0].body.as_deref()), ("https://a.test/x", Some("{}")));
    assert_eq!((found[1].url.as_str(), found[1].obstacle), ("https://a.test/y", None));
}

#[test]
fn names_what_keeps_an_example_from_running() {
    assert_eq!(one("curl https://a.test -d @body.json").obstacle, Some(Obstacle::LocalInput));
    assert_eq!(one("curl https://a.test -H \"Key: $(cat key)\"").obstacle, Some(Obstacle::LocalInput));
    assert_eq!(one("curl https://a.test -d '{\"a\": 1}").obstacle, Some(Obstacle::BrokenQuoting));
    assert!(read("```\ncurl --version\napt install curl jq\nGET /v1/things/{id}\n```").is_empty());
}

#[test]
fn reads_raw_http_with_its_answer() {
    let example = one("POST /v1/x HTTP/1.1\nHost: a.test\nContent-Length: 9\nX-Key: k\n\n{\"a\":1}\n\n\
                       HTTP/1.1 201 Created\nETag: 1\n\n{\"id\": \"a//b\", // ours\n ...\n}");
    assert_eq!((example.url.as_str(), example.body.as_deref()), ("//a.test/v1/x", Some("{\"a\":1}")));
    assert_eq!(example.headers.len(), 1);
    assert_eq!(example.answer, Some(Answer { status: Some(201), body: Some(json!({"id": "a//b"})) }));
}

#[test]
fn an_answer_belongs_to_the_request_before_it_in_the_same_section() {
    let found = read(
        "```\ncurl https://a.test/1\n```\n### Response\nIt answers 200 with:\n```\n{\"a\": 1}\n```\n\
         ```\ncurl https://a.test/2\n```\nPut this in your settings:\n```\n{\"b\": 1}\n```\n\
         ## The object\n```\n{\"c\": 1}\n```",
    );
    assert_eq!(found[0].answer, Some(Answer { status: Some(200), body: Some(json!({"a": 1})) }));
    assert_eq!(found[1].answer, None);
}

#[test]
fn fills_each_form_of_placeholder() {
    let by_name = |name: &str| Some(format!("[{name}]"));
    let filled =
        placeholder::fill("$A_B ${c} {{d}} {e} <f g> /:h YOUR_KEY NOTE_ID {\"a\":\"<b>$5</b>\"}", by_name);
    assert_eq!(filled.unwrap(), "[a_b] [c] [d] [e] [f g] /[h] [your_key] [note_id] {\"a\":\"<b>$5</b>\"}");
    assert_eq!(placeholder::fill("/my-orders/my-desk-key", by_name).unwrap(), "/my-orders/[my-desk-key]");
    assert_eq!(placeholder::fill("/x/{id}", |_| None), Err("{id}".to_owned()));
}
