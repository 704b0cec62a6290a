//! PROTO-04: an Agent Skills index whose digests and contents hold.

use crate::formats::discovery::skills::{self, INDEX_PATH, Skill};
use crate::formats::docs::example::examples;
use crate::formats::page::resolve;
use crate::formats::text::pattern::pattern;
use crate::grade::agentdrives::mcp::none_of;
use crate::grade::{Class, Clause, Finding, Rule, Verdict, Views, counted, listed};
use crate::trace::{Cause, Document, Sought, Stop, digest};

pub(super) const RULE: Rule = Rule {
    id: "PROTO-04",
    class: Class::Advanced,
    title: "A skills index is published",
    method: "/.well-known/agent-skills/index.json lists skills, each with a name, a URL and a SHA-256 digest. All \
        complete: pass. No index, one that does not parse, or an empty one: fail. Strict: each file has its digest, \
        and the API calls and MCP tools that the skills name exist.",
    advice: "List each skill with `name`, `url` and `digest`, and work the digests out when you publish the files.",
    grade: |views| grade(views).into(),
};

fn grade(views: &Views<'_>) -> Result<Finding, Stop> {
    let index = views
        .site()
        .on_any_host(INDEX_PATH)
        .ok_or_else(|| views.why_not(RULE.id, "The drive did not look for an index."))?;
    let absence = views.absent_at([index])?;
    let skills = match skills::index(index.text()) {
        _ if !index.is_present() => Err(format!("There is no skills index: {}.", index.outcome())),
        None => Err(format!("{INDEX_PATH} does not parse as an index.")),
        Some(skills) if skills.is_empty() => Err(format!("{INDEX_PATH} lists no skill.")),
        Some(skills) => Ok(skills),
    };
    let skills = match skills {
        Ok(skills) => skills,
        Err(summary) => return Ok(absence.fail(summary)),
    };
    let incomplete: Vec<_> = skills.iter().filter_map(lacking).collect();
    let (verdict, summary) = match incomplete.as_slice() {
        [] => (
            Verdict::Pass,
            format!(
                "The index lists {}, each with a name, a URL and a digest.",
                counted(skills.len(), "skill")
            ),
        ),
        _ => (
            Verdict::Partly,
            format!(
                "The index lists {}. Incomplete: {}.",
                counted(skills.len(), "skill"),
                listed(&incomplete)
            ),
        ),
    };
    let file_of = |skill: &Skill| {
        let url = resolve(index.url(), skill.url.as_deref()?)?;
        views
            .site()
            .documents(Sought::Skill)
            .find(|file| file.look.url.path() == url.path() && file.look.url.query() == url.query())
    };
    let files: Vec<_> = skills.iter().filter_map(|skill| Some((skill, file_of(skill)?))).collect();
    let finding = Finding::new(verdict, summary, [index.seq()]).strict(digests_match(views, &files));
    Ok(calls_exist(views, &files).into_iter().fold(finding, Finding::strict))
}

fn label(skill: &Skill) -> String {
    format!("`{}`", skill.name.as_deref().or(skill.url.as_deref()).unwrap_or("?"))
}

fn lacking(skill: &Skill) -> Option<String> {
    let parts = [(&skill.name, "no name"), (&skill.url, "no URL"), (&skill.sha256, "no SHA-256 digest")];
    let missing: Vec<_> =
        parts.into_iter().filter(|(part, _)| part.is_none()).map(|(_, what)| what).collect();
    (!missing.is_empty()).then(|| format!("{} ({})", label(skill), missing.join(", ")))
}

fn digests_match(views: &Views<'_>, files: &[(&Skill, &Document)]) -> Clause {
    let text = "Each skill's file has the digest that the index gives";
    let mut doubt = files.is_empty().then(|| views.why_not(RULE.id, "No skill file was fetched."));
    let mut wrong = Vec::new();
    for (skill, file) in files {
        let body = file.exchange().and_then(|answer| answer.response.as_ref()).map(|response| &response.body);
        match (body, file.doubt()) {
            (Some(body), None) if skill.sha256 == Some(digest(body.bytes())) => {}
            (Some(body), None) if body.size != body.bytes().len() || !body.scrubbed.is_empty() => {
                doubt = Some(Stop::stuck(format!(
                    "{} held a secret, so the trace does not have its exact bytes.",
                    label(skill)
                )));
            }
            (_, Some(stop)) => doubt = Some(stop),
            _ if file.is_present() => wrong.push(format!("{} has another digest", label(skill))),
            _ => wrong.push(file.outcome()),
        }
    }
    match doubt {
        Some(stop) if wrong.is_empty() => Clause::unchecked(text, stop),
        _ => none_of(text, &wrong, files.iter().map(|(_, file)| file.seq())),
    }
}

/// A call that a skill names, and whether the product has it. `None` if there is nothing to check it against.
type Named = (String, Option<bool>);

/// `None` if the skills name no call.
fn calls_exist(views: &Views<'_>, files: &[(&Skill, &Document)]) -> Option<Clause> {
    let text = "The calls that the skills name exist";
    let readable = || files.iter().map(|(_, file)| *file).filter(|file| file.is_present());
    let named: Vec<Named> =
        readable().flat_map(|file| [requests(views, file), tools(views, file)].concat()).collect();
    let unknown: Vec<_> = named
        .iter()
        .filter(|(_, exists)| *exists == Some(false))
        .map(|(call, _)| format!("`{call}`"))
        .collect();
    named.first()?;
    Some(match named.iter().find(|(_, exists)| exists.is_none()) {
        Some((call, _)) if unknown.is_empty() => Clause::unchecked(
            text,
            Stop::new(Cause::NoSpec, format!("There is no spec or tool list to look `{call}` up in.")),
        ),
        _ => none_of(text, &unknown, readable().map(Document::seq)),
    })
}

fn requests(views: &Views<'_>, file: &Document) -> Vec<Named> {
    let inline = pattern!(r"(?-i)\b(GET|POST|PUT|PATCH|DELETE) ((?:https?://|/)[\w./{}:<>$-]*[\w}>])")
        .captures_iter(file.text());
    let inline = inline.map(|found| (found[1].to_owned(), found[2].to_owned()));
    let shown = file
        .page()
        .map(examples)
        .unwrap_or_default()
        .into_iter()
        .map(|example| (example.method, example.url));
    let spec = views.site().spec().map(|found| &found.spec);
    let servers = spec.map(|spec| spec.servers()).unwrap_or_default();
    let judge = |(method, address): (String, String)| {
        let url = resolve(servers.first().unwrap_or(file.url()), &address)?;
        // Docs, other vendors and addresses behind a variable are not the API's to have.
        let is_for_the_api =
            address.starts_with('/') || servers.iter().any(|server| address.starts_with(server.as_str()));
        let was_read =
            views.site().all().iter().any(|document| document.is_present() && *document.url() == url);
        let under_a_server = servers
            .iter()
            .filter_map(|server| format!("{}{address}", server.as_str().trim_end_matches('/')).parse().ok());
        let mut urls = [url.clone()].into_iter().chain(under_a_server);
        let exists = spec.map(|spec| urls.any(|url| spec.operation_for(&method, &url).is_some()));
        (is_for_the_api && !was_read).then(|| (format!("{method} {address}"), exists))
    };
    inline.chain(shown).filter_map(judge).collect()
}

fn tools(views: &Views<'_>, file: &Document) -> Vec<Named> {
    let listing = views.mcp().ok().filter(|mcp| !mcp.pages.is_empty());
    let mentions = pattern!(r"`([\w.-]+)` (?:MCP )?tool\b|\btool `([\w.-]+)`").captures_iter(file.text());
    let names = mentions.filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str().to_owned()));
    names.map(|name| (name.clone(), listing.map(|mcp| mcp.tool(&name).is_some()))).collect()
}
