//! JUnit XML: a suite per rule set, a case per result. Only a fail is a failure.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{plain, words};
use crate::grade::{Report, RuleResult, Verdict};

pub(super) fn report(report: &Report) -> io::Result<String> {
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites")
        .with_attribute(("name", text(&report.product).as_str()))
        .write_inner_content(|xml| report.sets().try_for_each(|(id, set)| suite(xml, id, &set.results)))?;
    Ok(String::from_utf8_lossy(&xml.into_inner()).into_owned() + "\n")
}

fn suite(xml: &mut Writer<Vec<u8>>, id: &str, results: &[RuleResult]) -> io::Result<()> {
    let count = |counts: fn(Verdict) -> bool| {
        results.iter().filter(|result| counts(result.verdict)).count().to_string()
    };
    let counts =
        [count(|_| true), count(|verdict| verdict == Verdict::Fail), count(|verdict| !verdict.is_graded())];
    let attributes = [
        ("name", id),
        ("tests", &counts[0]),
        ("failures", &counts[1]),
        ("errors", "0"),
        ("skipped", &counts[2]),
    ];
    let element = xml.create_element("testsuite").with_attributes(attributes);
    element.write_inner_content(|xml| results.iter().try_for_each(|result| case(xml, id, result))).map(drop)
}

fn case(xml: &mut Writer<Vec<u8>>, suite: &str, result: &RuleResult) -> io::Result<()> {
    let name = text(&format!("{} {}", result.id, result.title));
    let message = text(&format!("{}: {}", words(result.verdict), result.summary));
    let next_step = text(result.advice.as_deref().or(result.remedy.as_deref()).unwrap_or_default());
    let element = xml.create_element("testcase").with_attributes([("classname", suite), ("name", &name)]);
    element.write_inner_content(|xml| {
        let (inner, content) = match result.verdict {
            Verdict::Pass | Verdict::Partly => {
                (xml.create_element("system-out"), format!("{message} {next_step}"))
            }
            Verdict::Fail => {
                (xml.create_element("failure").with_attribute(("message", message.as_str())), next_step)
            }
            _ => (xml.create_element("skipped").with_attribute(("message", message.as_str())), next_step),
        };
        inner.write_text_content(BytesText::new(content.trim_end())).map(drop)
    })?;
    Ok(())
}

/// XML cannot hold control characters or these two, even escaped.
fn text(text: &str) -> String {
    plain(text).replace(['\u{FFFE}', '\u{FFFF}'], " ")
}
