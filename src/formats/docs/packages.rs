//! The packages that docs tell a reader to install, and what npm, PyPI and crates.io say of one.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::formats::page::Page;
use crate::formats::text::pattern::pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Registry {
    #[strum(to_string = "npm")]
    Npm,
    #[strum(to_string = "PyPI")]
    Pypi,
    #[strum(to_string = "crates.io")]
    Crates,
}

impl Registry {
    pub fn public_address(self) -> Url {
        let address = match self {
            Self::Npm => "https://registry.npmjs.org/",
            Self::Pypi => "https://pypi.org/",
            Self::Crates => "https://crates.io/",
        };
        address.parse().expect("a valid address")
    }

    pub fn entry_url(self, registry: &Url, name: &str) -> Option<Url> {
        let mut url = registry.clone();
        url.path_segments_mut().ok()?.pop_if_empty().extend(match self {
            Self::Npm => vec![name],
            Self::Pypi => vec!["pypi", name, "json"],
            Self::Crates => vec!["api", "v1", "crates", name],
        });
        Some(url)
    }

    pub fn language(self) -> &'static str {
        match self {
            Self::Npm => "JavaScript",
            Self::Pypi => "Python",
            Self::Crates => "Rust",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mention {
    pub registry: Registry,
    pub name: String,
    /// It is installed as a program to run, not as a library.
    pub is_program: bool,
}

/// The packages in a page's install commands and registry links.
pub(crate) fn mentions(page: &Page) -> Vec<Mention> {
    let commands = [
        (
            Registry::Npm,
            pattern!(r"\b(npm (?:install|i|add)|(?:yarn|pnpm|bun)(?: global)? add) +([^\n|;&#]+)"),
        ),
        (
            Registry::Pypi,
            pattern!(r"\b(pip[3x]? install|uv tool install|(?:uv|poetry|pdm) add) +([^\n|;&#]+)"),
        ),
        (Registry::Crates, pattern!(r"\b(cargo (?:add|install)) +([^\n|;&#]+)")),
    ];
    let mut found = Vec::new();
    for (registry, command) in commands {
        for typed in command.captures_iter(&page.text) {
            let is_global = pattern!(r"^(pipx|uv tool|cargo install)|\bglobal\b| -g\b").is_match(&typed[0]);
            // In running text, the words after the first are the sentence going on.
            let in_block = page.code.iter().any(|block| block.text.contains(typed[0].trim()));
            let names = names_in(&typed[2]).take(if in_block { usize::MAX } else { 1 });
            found.extend(names.map(|name| mention(registry, name, is_global)));
        }
    }
    let linked = [
        (Registry::Npm, pattern!(r"npmjs\.(?:com|org)/package/((?:@[\w.-]+/)?[\w.-]+)")),
        (Registry::Pypi, pattern!(r"pypi\.org/project/([\w.-]+)")),
        (Registry::Crates, pattern!(r"crates\.io/crates/([\w-]+)")),
    ];
    for (registry, address) in linked {
        let names = page.links.iter().filter(|link| link.url.host() != page.url.host());
        let names = names.filter_map(|link| address.captures(link.url.as_str())?.get(1));
        found.extend(names.map(|name| mention(registry, name.as_str(), false)));
    }
    found
}

fn mention(registry: Registry, name: &str, is_global: bool) -> Mention {
    let is_program = is_global || pattern!(r"(^|[/_-])(cli|mcp)($|[_-])").is_match(name);
    Mention { registry, name: name.to_owned(), is_program }
}

/// Leaves out flags, their values, paths and addresses, and cuts off versions and extras.
fn names_in(arguments: &str) -> impl Iterator<Item = &str> {
    let takes_value =
        pattern!(r"^(-[reciF]|--(registry|(extra-)?index-url|requirement|features|git|path|prefix))$");
    let package = pattern!(r#"^["']?((?:@[\w.-]+/)?[a-z](?:[\w.-]*\w)?)(?:[@\[=<>~].*|["'.,]*)$"#);
    let words = arguments.split_whitespace();
    let with_previous = std::iter::once("").chain(words.clone()).zip(words);
    with_previous
        .filter(|(previous, _)| !takes_value.is_match(previous))
        .filter_map(|(_, word)| Some(package.captures(word)?.get(1)?.as_str()))
}

/// The newest release of a package.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Release {
    pub version: String,
    pub published: Option<Timestamp>,
    /// The entry alone shows that it has types. Its files may show it too.
    pub declares_types: bool,
    /// Its files: a source archive where there is one.
    pub files: Option<Url>,
}

impl Release {
    pub fn read(registry: Registry, entry: &Value) -> Option<Self> {
        let text = |value: &Value| value.as_str().map(String::from);
        let time = |value: &Value| value.as_str()?.parse().ok();
        let address = |value: &Value| value.as_str()?.parse().ok();
        Some(match registry {
            Registry::Npm => {
                let version = text(&entry["dist-tags"]["latest"])?;
                let it = entry["versions"].get(&version)?;
                Self {
                    published: time(&entry["time"][&version]),
                    declares_types: it.get("types").or(it.get("typings")).is_some()
                        || it["exports"].to_string().contains(".d."),
                    files: address(&it["dist"]["tarball"]),
                    version,
                }
            }
            Registry::Pypi => {
                let (it, files) = (&entry["info"], entry["urls"].as_array()?);
                let file = files.iter().find(|file| file["packagetype"] == "sdist").or(files.first());
                Self {
                    version: text(&it["version"])?,
                    published: file.and_then(|file| time(&file["upload_time_iso_8601"])),
                    declares_types: it["classifiers"].to_string().contains("Typing :: Typed"),
                    files: file.and_then(|file| address(&file["url"])),
                }
            }
            Registry::Crates => {
                let it = &entry["crate"];
                Self {
                    version: text(&it["newest_version"])?,
                    published: time(&entry["versions"][0]["created_at"]).or_else(|| time(&it["updated_at"])),
                    declares_types: true,
                    files: None,
                }
            }
        })
    }
}

/// Whether the text of an archive names a file that holds types. Both tar and zip store names as they are.
pub(crate) fn lists_type_files(archive: &str) -> bool {
    pattern!(r"/py\.typed|\.pyi[\x00P]|\.d\.[cm]?ts\x00").is_match(archive)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn install_commands_and_links_name_packages() {
        let text = "# SDKs\nRun `pip install acme` and then go on, or see [Rust](https://crates.io/crates/acme-rs).\n\n\
                    ```sh\nnpm i --registry http://x/ @acme/sdk@2 zod\nnpm i -g acmectl\npip install -r all.txt 'acme[aio]>=1'\n```";
        let page = Page::parse(text, Some("text/markdown"), &"https://acme.example/".parse().unwrap());
        let found: Vec<_> = mentions(&page)
            .into_iter()
            .map(|it| format!("{} {} {}", it.registry, it.name, it.is_program))
            .collect();
        let wanted = [
            "npm @acme/sdk false",
            "npm zod false",
            "npm acmectl true",
            "PyPI acme false",
            "PyPI acme false",
            "crates.io acme-rs false",
        ];
        assert_eq!(found, wanted);
    }

    #[test]
    fn a_scoped_name_is_one_path_segment() {
        let url = Registry::Npm.entry_url(&"http://127.0.0.1/npm/".parse().unwrap(), "@acme/sdk").unwrap();
        assert_eq!(url.path(), "/npm/@acme%2Fsdk");
    }

    #[test]
    fn a_crate_is_always_typed() {
        let entry = json!({ "crate": { "newest_version": "1.0.0" }, "versions": [{ "created_at": "2026-01-02T03:04:05Z" }] });
        let release = Release::read(Registry::Crates, &entry).unwrap();
        assert!(release.declares_types && release.published.is_some());
        assert_eq!(Release::read(Registry::Npm, &entry), None);
    }
}
