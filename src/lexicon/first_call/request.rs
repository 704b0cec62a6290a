//! The code blocks of a page that call the product.

use crate::formats::docs::example::{Obstacle, examples};
use crate::formats::page::{CodeBlock, Page};
use crate::formats::text::pattern::{Pattern, pattern};
use crate::formats::text::prose::{excerpt, shorten, tokens};

fn by_hand() -> &'static Pattern {
    pattern!(r#"\bcurl(\.exe)? +([-\\'"$<{]|\S*[/:])|(?m)^(?-i:GET|POST|PUT|PATCH|DELETE) \S"#)
}

fn by_program() -> &'static Pattern {
    pattern!(
        r"(?x) \b(fetch|requests|httpx|urlopen)(\.\w+)*\( | \b(client|api|sdk)(\.\w+)+\( | \b(axios|https?)(\.(get|post|put|patch|delete|(new)?request))?\(
          | \w\.(?-i:[A-Z]?[a-z])\w*\.(create|list|get|retrieve|send|search|query)\w*\(
          | \bmcp\sadd\b | mcpServers | tools/call | \bInvoke-RestMethod\b | (?m)^(\$\s)?https?\s+(GET|POST|\S*[:/.])"
    )
}

/// The code blocks that make a call: by curl, as HTTP, in a program, or by connecting an MCP client.
pub(crate) fn requests(page: &Page) -> Vec<&CodeBlock> {
    const MOST_CLIENTS: usize = 8;
    let has_whole_example =
        examples(page).iter().any(|example| example.obstacle != Some(Obstacle::BrokenQuoting));
    // An SDK's client has any name, and is known by the key that it is made with.
    let is_made = pattern!(
        r"(\w+) = (?:await |new )?[\w.]+\([\s{]*\w*(?:key|token|secret)\s*[=:]|\bwith [\w.]+\(\s*\w*(?:key|token|secret)=[^:]*\) as (\w+):"
    );
    let clients: Vec<&str> = (page.code.iter().filter_map(|block| is_made.captures(&block.text)))
        .filter_map(|made| Some(made.get(1).or(made.get(2))?.as_str()))
        .take(MOST_CLIENTS)
        .collect();
    let makes_call = |block: &&CodeBlock| {
        (has_whole_example && by_hand().is_match(&block.text) && !gets_a_file(&block.text))
            || pattern!(r"(?m)^(?-i:GET) https?://").is_match(&block.text)
            || calls_out(&block.text)
            || clients.iter().any(|client| block.text.contains(&format!(" {client}.")))
    };
    // A step of OAuth is how one gets a credential, and no first call.
    let is_other =
        |block: &CodeBlock| pattern!(r"/oauth2?/|\bgrant_type\b").is_match(&block.text) || is_prompt(block);
    page.code.iter().filter(makes_call).filter(|block| !is_other(block)).collect()
}

/// An installer or sample data, which comes without a credential.
fn gets_a_file(code: &str) -> bool {
    pattern!(r"\|\s*(sudo\s+)?(ba|z)?sh\b|\w/[\w./-]*\.(sh|zip|t?gz)\b").is_match(code)
        || (pattern!(r"\bcurl\b(.|\\\n)*\s(-o|--output)\s").is_match(code)
            && !pattern!(r"\s-[hdu-]\w*\s|key|token").is_match(code))
}

/// Reading a request that came in is no call, and nor is setting a client up, or a wrapper that passes on whatever
/// address it is given.
fn calls_out(code: &str) -> bool {
    let reads =
        pattern!(r"\.(headers?|env|environ|\w*params|query|args|body|cookies)\.get\w*\(|\.(new|on|set\w+)\(");
    let is_wrapper =
        pattern!(r"\bfetch\(\w+[,)]").is_match(code) && !pattern!(r#"://|["'`}]/\w"#).is_match(code);
    by_program().is_match(&reads.replace_all(code, "")) && !is_wrapper
}

/// Whether the block is addressed to a host that bears the product's name.
pub(crate) fn calls_named_host(block: &CodeBlock, names: &[String]) -> bool {
    host_called(&block.text).is_some_and(|host| names.iter().any(|name| host.contains(name.as_str())))
}

/// Whether the block may be something else than a call to the product's API: a call to another's host or to the
/// reader's own server, or the set-up of an MCP client.
pub(crate) fn may_miss_the_api(block: &CodeBlock, page: &Page, names: &[String]) -> bool {
    let is_elsewhere = host_called(&block.text).is_some_and(|host| page.url.host_str() != Some(&host));
    sets_up_client(&block.text) || (is_elsewhere && !calls_named_host(block, names))
}

pub(crate) fn sets_up_client(code: &str) -> bool {
    pattern!(r"\bmcp add\b|mcpServers").is_match(code)
}

/// Whether its path or its data is left for the reader to fill in, as where only a header is shown.
pub(crate) fn is_template(block: &CodeBlock) -> bool {
    pattern!(r#"://\S+/(\.\.\.|…|[<{]?(\w+[-_])?endpoint[>}]?)(["'\s]|$)|[{\[]\s*/\*[^*]*\*/\s*[}\]]"#)
        .is_match(&block.text)
}

/// An address in a call's data is not where the call goes, and nor is any after a variable for the host.
fn host_called(code: &str) -> Option<String> {
    let call = pattern!(
        r#"(?:\bcurl\b(?:[^{$]|\$\{?\w*(?:key|token))*?|\b(?:fetch|get|post)(?:\(["'`]| ))https?://([\w.{}<>-]+)"#
    );
    Some(call.captures(code)?[1].to_lowercase())
}

/// The words to quote for the plainest of `requests`: a curl command, or else a call to the vendor's host. One without
/// an address is quoted with the making of its client, which may stand in an earlier block.
pub(crate) fn whole_call(page: &Page, requests: &[&CodeBlock], names: &[String]) -> Option<String> {
    let block = requests.iter().min_by_key(|block| {
        let host =
            pattern!(r"(?:://|\bhost: )([\w.-]+)").captures(&block.text).map(|it| it[1].to_lowercase());
        let is_vendors =
            host.as_ref().is_some_and(|host| names.iter().any(|name| host.contains(name.as_str())));
        let with_curl = block.text.contains("curl");
        let names_it = tokens(&block.text).any(|word| names.contains(&word));
        (!(is_vendors || with_curl), !with_curl, !names_it, host.is_none())
    })?;
    if let Some(call) = by_hand().find(&block.text) {
        return Some(excerpt(&block.text[call.start()..], 0));
    }
    let on_client = || pattern!(r"(=|await) \w+(\.\w+)+\(").find_iter(&block.text).last();
    let call = by_program().find(&block.text).or_else(on_client).map_or(0, |call| call.end());
    let words = excerpt(&block.text, call);
    let made = pattern!(
        r"(?m)^.*= (await |new )?(?-i:[A-Z])[\w.]+\(([^()]{0,80}(key|token|secret)[^()\n]{0,60})?\)?"
    );
    let mut earlier = page.code.iter().take_while(|earlier| earlier.offset <= block.offset);
    let client = earlier.find_map(|earlier| made.find(&earlier.text)).map(|line| shorten(line.as_str()));
    Some(match client {
        Some(client) if !made.is_match(&words) && !words.contains("://") => {
            format!("{client} … {}", words.trim_start_matches('…'))
        }
        _ => words,
    })
}

/// Code that names the product and calls something, or runs its command: an SDK or a CLI that no rule knows.
pub(crate) fn use_of_product<'p>(page: &'p Page, names: &[String]) -> Option<&'p CodeBlock> {
    let uses_it = |line: &str| {
        let lower = line.to_lowercase();
        let command = lower.trim_start_matches(['$', ' ']).trim_start_matches("sudo ");
        let is_call = pattern!(r"\w\.\w+\(").is_match(line);
        names
            .iter()
            .any(|name| command.starts_with(name.as_str()) || (is_call && lower.contains(name.as_str())))
    };
    let imports_it = |block: &CodeBlock| {
        let mut imports =
            block.text.lines().filter(|line| pattern!(r"^\s*(import|from|use)\b|require\(").is_match(line));
        imports.any(|line| names.iter().any(|name| line.to_lowercase().contains(name.as_str())))
    };
    page.code
        .iter()
        .find(|block| block.text.lines().any(uses_it) || (imports_it(block) && block.text.contains('(')))
}

/// Text to paste into an assistant. Its calls stand in backticks, within sentences.
fn is_prompt(block: &CodeBlock) -> bool {
    let outside = pattern!(r"\w `[^`\n]+`").replace_all(&block.text, "");
    by_program().is_match(&block.text) && !by_program().is_match(&outside) && !by_hand().is_match(&outside)
}

#[cfg(test)]
mod tests {
    use super::super::page;
    use super::*;
    use crate::lexicon::labelled::sort;

    #[test]
    fn a_call_is_told_from_other_code() {
        sort(
            "requests",
            |it| !requests(&page(&format!("```\n{it}\n```"))).is_empty(),
            &[
                "curl https://api.acme.example/v1/shelves",
                "curl -o cover.png -H 'X-Pass: 1' https://api.acme.example/v1/covers",
                "shelves = client.shelves.list()",
                "GET https://api.acme.example/v1/a?key=<your key>",
                "const url = base + '/shelves'; fetch(url)",
            ],
            &[
                "curl https://acme.example/install.sh | sh",
                "curl -o books.csv https://files.example/books.csv",
                "curl https://id.acme.example/token -d grant_type=client_credentials",
                "pip install acme",
                "desk = Client()",
                "api.setTimeout(5)",
                "seal = request.headers.get('X-Seal')",
                "function ask(url) { return fetch(url, {headers}) }",
            ],
        );
        sort(
            "use_of_product",
            |it| use_of_product(&page(&format!("```\n{it}\n```")), &["acme".to_owned()]).is_some(),
            &["$ acme shelves add", "Acme.init(key)", "from acme import Desk\nDesk().open()"],
            &["pip install acme", "import acme", "os.getenv(name)"],
        );
    }

    #[test]
    fn a_call_to_the_api_is_told_from_one_that_goes_elsewhere_or_nowhere() {
        let has = |is_it: fn(&Page) -> bool| move |code: &str| is_it(&page(&format!("```\n{code}\n```")));
        sort(
            "may_miss_the_api",
            has(|page| may_miss_the_api(&page.code[0], page, &["acme".to_owned()])),
            &[
                "curl -X POST http://localhost:3000/loans",
                "fetch('https://books.example/a')",
                "editor mcp add acme",
            ],
            &[
                "curl -H \"Pass: $ACME_KEY\" https://api-{region}.acme.example/v1/a",
                "curl $BASE/covers -d url=https://books.example/a.png",
                "desk.covers.create(url='https://books.example/a.png')",
            ],
        );
        sort(
            "is_template",
            has(|page| is_template(&page.code[0])),
            &[
                "curl https://acme.example/v1/... -H 'Pass: 1'",
                "curl https://acme.example/any-endpoint",
                "desk.lend({ /* a loan */ })",
            ],
            &["curl https://acme.example/v1/endpoints", "curl https://acme.example/v1/a -H 'Pass: ...'"],
        );
    }

    #[test]
    fn a_call_is_quoted_with_its_address_or_its_client() {
        let quote = |blocks: &[&str]| {
            let page = page(&blocks.iter().map(|it| format!("```\n{it}\n```\n")).collect::<String>());
            whole_call(&page, &requests(&page), &[]).unwrap()
        };
        let (client, call) = ("desk = Acme(api_key=KEY)", "all = desk.shelves.list()");
        assert_eq!(quote(&[client, call]), format!("{client} … {call}"));
        assert_eq!(
            quote(&[call, "export KEY=1\ncurl https://acme.example/a"]),
            "curl https://acme.example/a"
        );
    }
}
