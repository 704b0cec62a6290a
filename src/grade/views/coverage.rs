//! Whether the docs describe an operation, a tool or a command.

use std::collections::HashSet;

use super::Docs;
use crate::formats::docs::example::examples;
use crate::formats::docs::viewer;
use crate::formats::mcp::tool::Tool;
use crate::formats::openapi::Operation;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words;
use crate::trace::{Document, Seq, Sought};

/// What the docs name, gathered once so that a spec of a thousand operations can be checked against it.
pub(crate) struct Coverage {
    /// The event of a viewer that shows the whole spec.
    pub viewer: Option<Seq>,
    /// Each method with the segments of the path that follows it.
    requests: HashSet<(String, Vec<String>)>,
    /// Every run of letters, digits, `_` and `-`, in lower case.
    names: HashSet<String>,
    /// The stems of each heading, joined.
    headings: HashSet<String>,
}

impl Docs<'_> {
    pub fn coverage(&self) -> Coverage {
        let texts = || self.texts.iter().map(|(_, page)| *page);
        let written = texts().flat_map(|page| {
            let named = pattern!(
                r"\b(get|post|put|patch|del|delete|head)[\s|`]*(?:https?://[^/\s]+)?(/[^\s`?\x22']*)"
            );
            named.captures_iter(&page.text).map(|found| (found[1].to_owned(), found[2].to_owned()))
        });
        let shown = texts().flat_map(examples).map(|example| (example.method, example.url));
        let names = texts()
            .flat_map(|page| page.text.split(|c: char| !(c.is_alphanumeric() || matches!(c, '_' | '-'))));
        Coverage {
            viewer: self.viewer(),
            requests: written
                .chain(shown)
                .map(|(method, path)| (method_name(&method), segments(&path)))
                .collect(),
            names: names.map(str::to_lowercase).collect(),
            headings: texts()
                .flat_map(|page| &page.headings)
                .map(|heading| words::stems(&heading.text).concat())
                .collect(),
        }
    }

    /// A page that draws the spec, whichever link led the drive to the spec first.
    fn viewer(&self) -> Option<Seq> {
        let site = self.site;
        let url = site.spec()?.spec.url();
        let is_the_spec = |look: &Document| look.spec().is_some_and(|spec| spec.url() == url);
        let leads_to_it = |page: &&Document| {
            let named = viewer::spec_addresses(page.text(), page.url());
            // A viewer that names no file itself takes the address from a script.
            named.is_empty()
                || is_the_spec(page)
                || site.documents(Sought::Spec).any(|look| {
                    named.contains(&look.look.url)
                        && (is_the_spec(look) || (look.is_present() && look.spec().is_none()))
                })
        };
        site.all().iter().filter(|page| page.is_viewer()).find(leads_to_it).map(Document::seq)
    }
}

impl Coverage {
    pub fn has_operation(&self, operation: &Operation) -> bool {
        self.viewer.is_some()
            || self.has_request(&operation.method, &operation.path)
            || (!operation.summary.is_empty()
                && self.headings.contains(&words::stems(&operation.summary).concat()))
    }

    /// Whether the docs write `method` before a path that ends like `template`.
    pub fn has_request(&self, method: &str, template: &str) -> bool {
        let wanted = segments(template);
        let is_variable = |segment: &String| segment.starts_with(['{', ':', '<', '$']);
        // The docs may write the base path, or leave it to the reader.
        let is_base =
            |segment: &String| pattern!(r"^(v\d[\w.]*|api|rest|[$<{].*|.*[.:].*)$").is_match(segment);
        self.requests.iter().any(|(written_method, written)| {
            let shared = written.len().min(wanted.len());
            let ((written_base, written), (wanted_base, wanted)) =
                (written.split_at(written.len() - shared), wanted.split_at(wanted.len() - shared));
            written_method == method
                && written_base.iter().chain(wanted_base).all(is_base)
                && written.iter().zip(wanted).all(|(one, other)| one == other || is_variable(other))
        })
    }

    /// Whether the docs hold the name of a tool, whole.
    pub fn has_name(&self, name: &str) -> bool {
        name.split(['.', '/', ' ']).all(|part| self.names.contains(&part.to_lowercase()))
    }

    /// Whether a heading is about `subject`.
    pub fn has_heading_on(&self, subject: &str) -> bool {
        let subject = words::stems(subject).concat();
        self.headings.iter().any(|heading| heading.contains(&subject))
    }
}

fn method_name(written: &str) -> String {
    if written.eq_ignore_ascii_case("del") { "DELETE".to_owned() } else { written.to_ascii_uppercase() }
}

fn segments(address: &str) -> Vec<String> {
    let path = address.split('?').next().unwrap_or_default().trim_end_matches(['.', ',', ')', ':', ';']);
    path.split('/').filter(|segment| !segment.is_empty()).map(str::to_owned).collect()
}

impl super::Views<'_> {
    /// The MCP server's tools, each with the event that lists it.
    pub fn tool_names(&self) -> Vec<(Seq, String)> {
        let Ok(mcp) = self.mcp() else { return Vec::new() };
        let listed = |tool: &Tool| Some((mcp.pages.first()?.seq, tool.name().to_owned()));
        mcp.tools.iter().filter_map(listed).collect()
    }
}
