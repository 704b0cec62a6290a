//! Which links and addresses of a site lead to its docs and its spec.

use url::Url;

use super::topic::is_page_address;
use crate::formats::page::Link;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;

/// How likely a link leads to the docs; the higher the better.
pub(crate) fn docs_rating(link: &Link, is_own: bool, from_generated_site: bool) -> Option<i32> {
    let is_labelled = pattern!(
            r"^\W*((read|view|browse|see) (the |our )?|api |developer |project.)?(docs?|documentation|dokumentation|documentaci.n)(.url)?\W*$"
        )
        .is_match(&link.text);
    let is_hinted = pattern!(r"^(developers?|guides?|manual|handbook|help)$").is_match(&link.text);
    let is_placed = named_root(&link.url).is_some();
    // On a site made by a docs generator, only a docs folder or host is more the docs than the site itself.
    let rating = match (is_own, is_placed, is_labelled) {
        (true, true, true) => 6,
        (true, true, false) if !from_generated_site || pattern!(r"\bdocs\b").is_match(link.url.as_str()) => 5,
        _ if from_generated_site => return None,
        (true, false, true) => 4,
        (false, _, true) => 3,
        _ if link.has_rel("service-doc") => 2,
        (false, true, _) | (true, ..) if is_hinted && (is_placed || link.text.to_lowercase() != "help") => 1,
        _ => return None,
    };
    is_page_address(&link.url).then_some(rating)
}

/// The docs root that the address itself shows, with the language and version that it is in.
pub(crate) fn named_root(url: &Url) -> Option<Url> {
    let path = format!("{}/", url.path().trim_end_matches('/'));
    let folder = pattern!(r"^(/[^/]+){0,2}?/(docs?|documentation|developers?)/")
        .find(&path)
        .map(|found| found.as_str());
    let on_docs_host = pattern!(r"^(api-?)?(docs?|developers?)\.|\.(readthedocs|readme|gitbook)\.io$")
        .is_match(url.host_str()?);
    let root = folder.or(on_docs_host.then_some("/"))?;
    let edition = pattern!(r"^(en(-[a-z]{2})?/|latest/|stable/|current/)*").find(path.strip_prefix(root)?)?;
    url.join(&format!("{root}{}", edition.as_str())).ok()
}

/// Whether a documentation generator made this page.
pub(crate) fn is_generated(html: &str) -> bool {
    pattern!(
        r#"(?x) <meta[^>]+content=["']?(mkdocs|zensical|docusaurus|vitepress|vuepress|starlight|mintlify|gitbook
                                       |docutils|sphinx|antora|mdbook|docfx|nextra|rspress|fumadocs)
          | documentation_options\.js | MkDocs\sversion | window\.\$docsify | generated\susing\smdBook"#
    )
    .is_match(html)
}

/// Whether a path below the docs root may be a page of the edition that is read.
pub(crate) fn may_be_doc_page(inner: &str) -> bool {
    let other_edition =
        pattern!(r"^((de|es|fr|it|ja|ko|nl|pl|pt|ru|tr|uk|vi|zh)([-_][a-z]{2,4})?|v?\d+\.[\dx.]+|next)/");
    let added_listing = pattern!(r"^(blog|tags|_\w+)/|^(search|genindex|py-modindex|404|print)(\.html)?/+$");
    !other_edition.is_match(inner) && !added_listing.is_match(inner) && !ends_something(inner)
}

/// Such an address acts when it is opened, wherever it stands.
pub(crate) fn ends_something(path: &str) -> bool {
    pattern!(r"(^|/)((log|sign)[-_]?out|unsubscribe)/*$").is_match(path)
}

pub(crate) fn is_in_reference(url: &Url) -> bool {
    pattern!(r"^/(api-?)?reference/").is_match(url.path())
}

pub(crate) fn names_only_the_api(label: &str) -> bool {
    pattern!(r"^\W*((rest|http|web|json|graphql|public) )?api\W*$").is_match(label)
}

/// For a link inside the signed-in app.
pub(crate) fn leads_to_api_docs(link: &Link) -> bool {
    let words = Words::of(&format!("{} {}", link.text, link.url.path()));
    words.has_any(&["open api", "swagger", "redoc"])
        || (words.has("api") && words.has_any(&["doc", "documentation", "reference"]))
}

pub(crate) fn may_lead_to_spec(link: &Link, is_own: bool) -> bool {
    let name = pattern!(r"open[-_ ]?api|swagger|\bapi[-_ .]?(spec|schema|definition|description)|\boas3?\b");
    let is_typed = link.has_rel("service-desc")
        || link.media_type.as_deref().is_some_and(|kind| kind.contains("openapi"));
    let is_named = name.is_match(&link.text) || name.is_match(link.url.path());
    let is_api_file = is_data_file(&link.url)
        && pattern!(r"\b(api|spec)\b").is_match(link.url.path())
        && is_own
        && pattern!(r"\b(spec|download|definition)").is_match(&link.text);
    let is_asset = pattern!(r"\.(css|js|png|svg|ico)$").is_match(link.url.path());
    !is_sample(&link.url)
        && !is_asset
        && (is_typed || is_api_file || (is_named && (is_own || is_data_file(&link.url))))
}

pub(crate) fn is_data_file(url: &Url) -> bool {
    pattern!(r"\.(json|ya?ml)$").is_match(url.path())
}

/// Viewers ship set up for their makers' own sample API.
pub(crate) fn is_sample(url: &Url) -> bool {
    url.domain().is_some_and(|host| pattern!(r"^petstore\d*\.|^galaxy\.scalar\.").is_match(host))
}

/// A form with a captcha must link to the terms of the captcha's maker.
pub(crate) fn is_a_captchas(url: &Url) -> bool {
    pattern!(r"^https://(policies\.google\.com|(www\.)?(hcaptcha\.com|google\.com/(intl/[\w-]+/)?policies))/")
        .is_match(url.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexicon::labelled::sort;

    /// From a path, and then a label.
    fn link(example: &str) -> Link {
        let (path, label) = example.split_once(' ').unwrap_or((example, ""));
        Link { text: label.into(), ..Link::to(format!("https://shop.example{path}").parse().unwrap()) }
    }

    #[test]
    fn an_address_shows_its_docs_root() {
        for (address, root) in [
            ("https://example.com/docs", Some("/docs/")),
            ("https://example.com/de/docs/a/b", Some("/de/docs/")),
            ("https://docs.example.com/intro", Some("/")),
            ("https://acme.readthedocs.io/en/latest/a.html", Some("/en/latest/")),
            ("https://example.com/blog/better-docs", None),
        ] {
            assert_eq!(named_root(&address.parse().unwrap()).as_ref().map(Url::path), root, "{address}");
        }
    }

    #[test]
    fn each_guess_sorts_its_examples() {
        sort(
            "docs_rating",
            |it| docs_rating(&link(it), true, false).is_some(),
            &["/learn Read the docs", "/docs/start Begin"],
            &["/support Help", "/docs/logo.png Docs"],
        );
        sort(
            "is_generated",
            is_generated,
            &[r#"<meta name="generator" content="Docusaurus v3">"#],
            &["<p>We love Docusaurus</p>"],
        );
        sort(
            "may_be_doc_page",
            may_be_doc_page,
            &["guides/keys/", "designs/"],
            &["de/guides/", "2.4/guides/", "search.html/", "logout/"],
        );
        sort("ends_something", ends_something, &["/account/sign-out"], &["/blogout", "/logout/how-it-works"]);
        sort(
            "is_in_reference",
            |it| is_in_reference(&link(it).url),
            &["/api-reference/delete-a-note"],
            &["/app/reference/7"],
        );
        sort("names_only_the_api", names_only_the_api, &["REST API"], &["API keys"]);
        sort(
            "leads_to_api_docs",
            |it| leads_to_api_docs(&link(it)),
            &["/swagger Try it", "/help/api Documentation"],
            &["/settings/api Keys"],
        );
        sort(
            "may_lead_to_spec",
            |it| may_lead_to_spec(&link(it), true),
            &["/openapi.yaml Get it", "/api/v2.json Download"],
            &["/swagger-ui.css Style", "/api/status.json Status"],
        );
        sort(
            "is_sample",
            |it| is_sample(&it.parse().unwrap()),
            &["https://petstore3.swagger.io/"],
            &["https://pets.example/"],
        );
        sort(
            "is_a_captchas",
            |it| is_a_captchas(&it.parse().unwrap()),
            &["https://policies.google.com/terms"],
            &["https://shop.example/terms"],
        );
    }
}
