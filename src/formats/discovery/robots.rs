//! robots.txt, by RFC 9309, with the extension lines that agents care about.

use std::fmt::Write;

use url::{Position, Url};

/// The token by which robots.txt can name us.
pub(crate) const AGENT_TOKEN: &str = "roadtest";
/// RFC 9309 asks a reader to parse at least this much, and lets it ignore the rest.
const MOST_READ: usize = 512 << 10;

#[derive(Debug, Default, Clone)]
pub(crate) struct Robots {
    groups: Vec<Group>,
    pub sitemaps: Vec<String>,
    /// Addresses of ARD manifests, from `Agentmap` lines.
    pub agentmaps: Vec<String>,
    /// The values of `Content-Signal` lines.
    pub content_signals: Vec<String>,
}

#[derive(Debug, Default, Clone)]
struct Group {
    agents: Vec<String>,
    rules: Vec<Rule>,
}

#[derive(Debug, Clone)]
struct Rule {
    allows: bool,
    path: String,
}

impl Robots {
    pub fn parse(text: &str) -> Self {
        let mut robots = Self::default();
        let text = text.get(..text.floor_char_boundary(MOST_READ)).unwrap_or_default();
        for line in text.lines() {
            let line = line.split('#').next().unwrap_or_default();
            if let Some((key, value)) = line.split_once(':') {
                robots.add_line(&key.trim().to_ascii_lowercase(), value.trim());
            }
        }
        robots
    }

    fn add_line(&mut self, key: &str, value: &str) {
        match key {
            "allow" | "disallow" => {
                if let Some(group) = self.groups.last_mut() {
                    group.rules.push(Rule { allows: key == "allow", path: normalise(value) });
                }
            }
            _ if value.is_empty() => {}
            "user-agent" => match self.groups.last_mut() {
                Some(group) if group.rules.is_empty() => group.agents.push(product_token(value)),
                _ => self.groups.push(Group { agents: vec![product_token(value)], rules: Vec::new() }),
            },
            "sitemap" => self.sitemaps.push(value.to_owned()),
            "agentmap" => self.agentmaps.push(value.to_owned()),
            "content-signal" => self.content_signals.push(value.to_owned()),
            _ => {}
        }
    }

    pub fn has_groups(&self) -> bool {
        !self.groups.is_empty()
    }

    /// Whether a group names `agent`, which may be `*`.
    pub fn names(&self, agent: &str) -> bool {
        self.groups_of(agent).next().is_some()
    }

    pub fn allows(&self, agent: &str, url: &Url) -> bool {
        self.refusal(agent, url).is_none()
    }

    /// The path of the `Disallow` rule that keeps `agent` from `url`, if one does.
    pub fn refusal(&self, agent: &str, url: &Url) -> Option<&str> {
        if url.path() == "/robots.txt" {
            return None;
        }
        let path = normalise(&url[Position::BeforePath..Position::AfterQuery]);
        let rules =
            self.groups_of(if self.names(agent) { agent } else { "*" }).flat_map(|group| &group.rules);
        let matching = rules.filter(|rule| !rule.path.is_empty() && matches(&rule.path, &path));
        let winner = matching.max_by_key(|rule| (rule.path.len(), rule.allows))?;
        (!winner.allows).then_some(&winner.path)
    }

    fn groups_of(&self, agent: &str) -> impl Iterator<Item = &Group> {
        let token = agent.to_ascii_lowercase();
        self.groups.iter().filter(move |group| group.agents.contains(&token))
    }
}

/// `ExampleBot/2.1 (+https://…)` names `examplebot`.
fn product_token(value: &str) -> String {
    value.split(['/', ' ', '\t']).next().unwrap_or_default().to_ascii_lowercase()
}

/// One spelling for comparison: escapes of unreserved characters undone, other escapes and non-ASCII as `%XX`.
fn normalise(path: &str) -> String {
    let mut normal = String::new();
    let mut rest = path.as_bytes();
    while let [first, tail @ ..] = rest {
        let escaped =
            if *first == b'%' { tail.get(..2).and_then(|digits| hex::decode(digits).ok()) } else { None };
        let (byte, plain) = match escaped.as_deref() {
            Some(&[byte]) => (byte, byte.is_ascii_alphanumeric() || b"-._~".contains(&byte)),
            _ => (*first, first.is_ascii_graphic()),
        };
        if plain {
            normal.push(char::from(byte));
        } else {
            let _ = write!(normal, "%{byte:02X}");
        }
        rest = if escaped.is_some() { &tail[2..] } else { tail };
    }
    normal
}

/// Matches a prefix pattern in which `*` is any run of characters and a last `$` is the end.
fn matches(pattern: &str, path: &str) -> bool {
    let (pattern, anchored) = pattern.strip_suffix('$').map_or((pattern, false), |open| (open, true));
    let mut pieces = pattern.split('*');
    let Some(mut rest) = path.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let Some(last) = pieces.next_back() else { return !anchored || rest.is_empty() };
    for piece in pieces {
        let Some((_, after)) = rest.split_once(piece) else { return false };
        rest = after;
    }
    if anchored { rest.ends_with(last) } else { rest.contains(last) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(robots: &str, agent: &str, path: &str) -> bool {
        Robots::parse(robots).allows(agent, &format!("https://example.com{path}").parse().unwrap())
    }

    #[test]
    fn the_longest_rule_wins_and_allow_wins_a_tie() {
        let robots =
            "User-agent: *\nDisallow: /\nAllow: /$\nAllow: /docs\nDisallow: /docs\nDisallow: /docs/old";
        assert!(allows(robots, "a", "/") && allows(robots, "a", "/docs/new"));
        assert!(!allows(robots, "a", "/app") && !allows(robots, "a", "/docs/old/1"));
        assert!(allows(robots, "a", "/robots.txt"));
    }

    #[test]
    fn named_groups_merge_and_replace_the_wildcard() {
        let robots = "User-agent: *\nDisallow: /\n\nUser-agent: Bot/2\nCrawl-delay: 1\nUser-agent: b\nDisallow: /x\n\
                      user-agent: BOT\ndisallow: /y";
        assert!(allows(robots, "bot", "/z"));
        assert!(
            !allows(robots, "bot", "/x") && !allows(robots, "bot", "/y") && !allows(robots, "bots", "/z")
        );
    }

    #[test]
    fn an_empty_disallow_allows_all_and_ends_its_group() {
        assert!(allows("User-agent: *\nDisallow:\nUser-agent: other\nDisallow: /", "a", "/docs"));
    }

    #[test]
    fn matches_wildcards_queries_and_escapes() {
        let robots = "User-agent: *\nDisallow: /*.md$\nDisallow: /*?print\nDisallow: /café\nDisallow: /%7ea";
        for path in ["/a/b.md", "/a?print=1", "/caf%c3%a9", "/~a"] {
            assert!(!allows(robots, "a", path), "{path}");
        }
        assert!(allows(robots, "a", "/a.md.html"));
    }

    #[test]
    fn reads_extension_lines_but_not_comments() {
        let robots = Robots::parse("# User-agent: *\nsitemap: /map.xml # ours\nContent-Signal: search=yes");
        assert!(!robots.has_groups());
        assert_eq!(robots.sitemaps, ["/map.xml"]);
        assert_eq!(robots.content_signals, ["search=yes"]);
    }
}
