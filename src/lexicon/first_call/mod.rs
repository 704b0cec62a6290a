//! The request that a page of the docs shows, and what it says of the answer.

mod answer;
mod request;

pub(crate) use self::answer::{answer, mention_of_answer};
pub(crate) use self::request::{
    calls_named_host, is_template, may_miss_the_api, requests, sets_up_client, use_of_product, whole_call,
};

#[cfg(test)]
fn page(markdown: &str) -> crate::formats::page::Page {
    crate::formats::page::Page::from_markdown(markdown, &"https://acme.example/docs".parse().unwrap())
}
