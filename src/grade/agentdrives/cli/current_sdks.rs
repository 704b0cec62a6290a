//! CLI-03: there are typed SDKs that keep up with the API.

use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::formats::docs::packages::{Registry, Release, lists_type_files};
use crate::formats::text::decode::gunzip;
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::{first_date, tokens};
use crate::grade::{Class, Clause, Finding, Rule, Views, listed};
use crate::trace::{Exchange, Purpose, Seq, Sought, Stop};

pub(super) const RULE: Rule = Rule {
    id: "CLI-03",
    class: Class::Advanced,
    title: "SDKs are typed and current",
    method: "The packages that the docs name as the product's own are looked up in npm, PyPI and crates.io; nothing is \
        installed. Python and JavaScript must each have one that exists, ships types, and was released no earlier than \
        the last API version. That date comes from the spec's version or the changelog; without one, a release in the \
        past year counts. A Rust crate is judged alike if there is one. No SDK: fail. Strict: their published files \
        name 90% of the spec's operations, by id or by path.",
    advice: "Generate typed SDKs for Python and TypeScript from the spec, and release them with each API version.",
    grade,
};

const MOST_UNPACKED: usize = 64 << 20;

struct Sdk<'t> {
    label: String,
    entry: &'t Exchange,
    release: Release,
    /// Its archive as text, if that was fetched whole.
    files: Option<(Seq, String)>,
}

fn grade(views: &Views<'_>) -> Finding {
    let packages = views.site().own_packages();
    let named = |registry| packages.iter().find(|(_, it)| it.registry == registry && !it.is_program);
    if [Registry::Pypi, Registry::Npm, Registry::Crates].into_iter().all(|registry| named(registry).is_none())
    {
        return views.with_docs(|docs| docs.missing("The docs name no SDK to install."));
    }
    let (mut clauses, mut sdks) = (Vec::new(), Vec::new());
    for registry in [Registry::Pypi, Registry::Npm, Registry::Crates] {
        let text = format!("There is a {} SDK", registry.language());
        match (find(views, registry), named(registry)) {
            (Some(sdk), _) => {
                clauses.extend([
                    Clause::new(text, true, [sdk.entry.seq]).detail(&sdk.label),
                    typed(&sdk),
                    current(views, &sdk),
                ]);
                sdks.push(sdk);
            }
            (None, _) if registry == Registry::Crates => {}
            (None, Some((_, package))) => {
                clauses.push(match entries(views, registry).find(|(_, entry)| entry.status() == Some(404)) {
                    Some((_, entry)) => Clause::new(text, false, [entry.seq])
                        .detail(format!("{registry} has no {}.", package.name)),
                    None => Clause::unchecked(text, no_answer(views, registry)),
                })
            }
            (None, None) => clauses.push(Clause::missing(text, views.absent_from_docs())),
        }
    }
    let labels: Vec<_> = sdks.iter().map(|sdk| &sdk.label).collect();
    let unmet: Vec<_> =
        clauses.iter().filter(|clause| clause.is_unmet()).map(|clause| &clause.text).collect();
    let summary = match (labels.is_empty(), unmet.is_empty()) {
        (true, _) => "No SDK that the docs name is in its registry.".to_owned(),
        (false, true) => format!("{} are typed and current.", listed(&labels)),
        (false, false) => format!("Found {}. Not so: {}.", listed(&labels), listed(&unmet)),
    };
    let with_files = sdks.iter().filter(|sdk| sdk.release.files.is_some());
    with_files.fold(Finding::of_clauses(summary, clauses), |finding, sdk| {
        finding.strict(names_operations(views, sdk))
    })
}

fn entries<'t>(
    views: &Views<'t>,
    wanted: Registry,
) -> impl Iterator<Item = (&'t str, &'t Exchange)> + use<'t> {
    views.trace.answers().filter_map(move |answer| match &answer.why.purpose {
        Purpose::PackageEntry { registry, name } if *registry == wanted => Some((name.as_str(), answer)),
        _ => None,
    })
}

/// The most recently released of the product's packages in a registry.
fn find<'t>(views: &Views<'t>, registry: Registry) -> Option<Sdk<'t>> {
    let released = entries(views, registry)
        .filter_map(|(name, entry)| Some((name, entry, Release::read(registry, entry.json()?)?)));
    let (name, entry, release) = released.max_by_key(|(.., release)| release.published)?;
    let archive = views
        .answer_after(entry, Purpose::PackageFiles)
        .filter(|archive| archive.succeeded() && archive.failure.is_none());
    let files = archive.and_then(|archive| {
        let bytes = archive.response.as_ref()?.body.bytes();
        Some((archive.seq, String::from_utf8_lossy(&gunzip(bytes, MOST_UNPACKED).ok()?).into_owned()))
    });
    Some(Sdk { label: format!("{name} {} on {registry}", release.version), entry, release, files })
}

fn no_answer(views: &Views<'_>, registry: Registry) -> Stop {
    let unread = entries(views, registry).find_map(|(_, entry)| entry.inconclusive());
    unread.unwrap_or_else(|| {
        views.why_not(RULE.id, &format!("{registry} gave no entry that roadtest can read."))
    })
}

fn typed(sdk: &Sdk<'_>) -> Clause {
    let text = format!("{} is typed", sdk.label);
    match &sdk.files {
        _ if sdk.release.declares_types => Clause::new(text, true, [sdk.entry.seq]),
        Some((seq, files)) => Clause::new(text, lists_type_files(files), [sdk.entry.seq, *seq]),
        None => Clause::unchecked(text, unread_files(sdk)),
    }
}

fn current(views: &Views<'_>, sdk: &Sdk<'_>) -> Clause {
    let text = format!("{} is current", sdk.label);
    let day = |time: jiff::Timestamp| TimeZone::UTC.to_datetime(time).date();
    let a_year_ago = day(views.trace.start().started_at).saturating_sub(1.year());
    match (sdk.release.published.map(day), last_api_version(views)) {
        (Some(released), Some((changed, seq))) => {
            Clause::new(text, released >= changed, [sdk.entry.seq, seq])
                .detail(format!("It was released on {released}, and the last API version on {changed}."))
        }
        (Some(released), None) if released >= a_year_ago => {
            Clause::new(text, true, [sdk.entry.seq]).detail(format!("It was released on {released}."))
        }
        _ => Clause::unchecked(
            text,
            Stop::stuck("No date shows whether it is older than the API.")
                .with_remedy("Date each API version in the changelog."),
        ),
    }
}

/// A version that is a date, or the date of the changelog's heading that names the spec's version.
fn last_api_version(views: &Views<'_>) -> Option<(Date, Seq)> {
    let found = views.site().spec()?;
    let version = found.spec.document()["info"]["version"].as_str()?.trim_start_matches('v');
    first_date(version).map(|date| (date, found.seq)).or_else(|| {
        let changelog = views.site().documents(Sought::Changelog).find(|it| it.is_present())?;
        let names_it = |heading: &str| {
            pattern!(r"\d+(\.\d+)+").find_iter(heading).any(|named| named.as_str() == version)
        };
        let section = changelog.page()?.sections().find(|section| names_it(&section.heading.text))?;
        Some((section.text.lines().take(2).find_map(first_date)?, changelog.seq()))
    })
}

fn names_operations(views: &Views<'_>, sdk: &Sdk<'_>) -> Clause {
    let text = format!("{} names the spec's operations", sdk.label);
    let Some(found) = views.site().spec() else {
        return Clause::unchecked(
            text,
            Stop::new(crate::trace::Cause::NoSpec, "There is no spec to compare it with."),
        );
    };
    // A wheel is a zip file, which shows only the names of what it holds.
    let Some((seq, files)) = sdk.files.as_ref().filter(|(_, files)| !files.starts_with("PK")) else {
        return Clause::unchecked(text, unread_files(sdk));
    };
    let squeeze =
        |text: &str| tokens(&pattern!(r"\{[^{}\n/]{0,60}\}").replace_all(text, "")).collect::<String>();
    let source = squeeze(files);
    let operations: Vec<_> =
        found.spec.operations().iter().filter(|operation| !operation.deprecated).collect();
    let is_named = |id: &Option<String>, label: String| {
        id.iter().chain([&label]).any(|name| source.contains(&squeeze(name)))
    };
    let missing: Vec<_> =
        operations.iter().filter(|it| !is_named(&it.id, it.label())).map(|it| it.label()).collect();
    let lacking =
        if missing.is_empty() { String::new() } else { format!(" Not named: {}.", listed(&missing)) };
    Clause::new(text, missing.len() * 10 <= operations.len(), [*seq, found.seq]).detail(format!(
        "{} of {}.{lacking}",
        operations.len() - missing.len(),
        operations.len()
    ))
}

fn unread_files(sdk: &Sdk<'_>) -> Stop {
    Stop::stuck(format!("The source files of {} could not be read.", sdk.label))
        .with_remedy("Publish a source archive.")
}
