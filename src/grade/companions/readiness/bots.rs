//! Whether the site tells AI crawlers what they may do, and lets its own bots prove who they are.

use std::collections::BTreeSet;

use crate::formats::discovery::robots::Robots;
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::shorten;
use crate::grade::companions::{Reading, any_of, json_at, require_list};
use crate::grade::{Class, Rule, Section, counted, listed};
use crate::trace::Document;

pub(super) const SECTION: Section = Section {
    id: "bot-access",
    title: "Bot access control",
    rules: &[AI_BOT_RULES, CONTENT_SIGNALS, WEB_BOT_AUTH],
};

const CRAWLERS: [&str; 15] = [
    "GPTBot",
    "ChatGPT-User",
    "Google-Extended",
    "CCBot",
    "anthropic-ai",
    "Claude-Web",
    "Bytespider",
    "PerplexityBot",
    "cohere-ai",
    "Applebot-Extended",
    "Amazonbot",
    "meta-externalagent",
    "FacebookBot",
    "omgilibot",
    "Diffbot",
];

const AI_BOT_RULES: Rule = Rule {
    id: "ai-bot-rules",
    class: Class::Scored,
    title: "robots.txt covers AI crawlers",
    method: "robots.txt has a `*` group, or names all of 15 known AI crawlers, whatever it permits them.",
    advice: "Add a `User-agent: *` group to robots.txt.",
    grade: |views| any_of(views, views.site().at("/robots.txt"), covers_crawlers),
};

const CONTENT_SIGNALS: Rule = Rule {
    id: "content-signals",
    class: Class::Scored,
    title: "robots.txt has Content Signals",
    method: "A `Content-Signal` line of robots.txt says yes or no to each of `ai-train`, `search` and `ai-input`.",
    advice: "Add a line such as `Content-Signal: search=yes, ai-input=yes, ai-train=no` to robots.txt.",
    grade: |views| {
        any_of(views, views.site().at("/robots.txt"), |file| {
            let preference = pattern!(r"\b(ai-train|search|ai-input)\s*=\s*(yes|no)\b");
            let states_all = |line: &String| {
                let stated: BTreeSet<_> =
                    preference.captures_iter(line).map(|found| found[1].to_lowercase()).collect();
                stated.len() == 3
            };
            let signal = Robots::parse(file.text()).content_signals.into_iter().find(states_all);
            Ok(format!(
                "signals \"{}\"",
                shorten(&signal.ok_or("has no Content-Signal line with all three preferences")?)
            ))
        })
    },
};

const WEB_BOT_AUTH: Rule = Rule {
    id: "web-bot-auth",
    class: Class::Scored,
    title: "The site publishes its bots' signing keys",
    method: "/.well-known/http-message-signatures-directory is a JSON Web Key Set with at least one key.",
    advice: "If you run bots, sign their requests and publish the public keys in that directory.",
    grade: |views| {
        json_at(views, &["/.well-known/http-message-signatures-directory"], |set, _| {
            match require_list(set, "keys")?.iter().filter(|key| key["kty"].is_string()).count() {
                0 => Err("has no key with a `kty`".to_owned()),
                keys => Ok(format!("holds {}", counted(keys, "key"))),
            }
        })
    },
};

fn covers_crawlers(file: &Document) -> Reading {
    let robots = Robots::parse(file.text());
    let unnamed: Vec<&str> = CRAWLERS.into_iter().filter(|crawler| !robots.names(crawler)).collect();
    match (unnamed.is_empty(), robots.names("*")) {
        (true, _) => Ok("names all 15 AI crawlers".to_owned()),
        (false, true) => Ok("covers AI crawlers with its * group".to_owned()),
        (false, false) => Err(format!("has no * group, and none for {}", listed(&unnamed))),
    }
}
