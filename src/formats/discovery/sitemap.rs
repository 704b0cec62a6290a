//! XML sitemaps and sitemap indexes.

use quick_xml::Reader;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::Event;
use url::Url;

use crate::formats::page::resolve;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Sitemap {
    /// Whether the locations are further sitemaps rather than pages.
    pub is_index: bool,
    pub locations: Vec<Url>,
}

impl Sitemap {
    /// `None` unless `text` is well-formed XML whose root is `urlset` or `sitemapindex`.
    pub fn parse(text: &str, base: &Url) -> Option<Self> {
        // The root, an entry, its `loc`. Deeper ones belong to extensions such as images.
        const LOC_DEPTH: usize = 3;
        let mut reader = Reader::from_str(text.trim_start());
        let mut sitemap = None;
        let mut depth = 0_usize;
        let mut location = String::new();
        loop {
            match reader.read_event().ok()? {
                Event::Empty(root) if depth == 0 => return Self::empty(root.local_name().as_ref()),
                Event::Start(element) => {
                    if depth == 0 {
                        sitemap = Some(Self::empty(element.local_name().as_ref())?);
                    }
                    depth += 1;
                    location.clear();
                }
                Event::Text(text) => location.push_str(&text),
                Event::CData(text) => location.push_str(&text),
                Event::GeneralRef(entity) => match entity.resolve_char_ref().ok()? {
                    Some(character) => location.push(character),
                    None => location.push_str(resolve_predefined_entity(&entity)?),
                },
                Event::End(_) if depth == 1 => return sitemap,
                Event::End(element) => {
                    if depth == LOC_DEPTH && element.local_name().as_ref() == "loc" {
                        sitemap.as_mut()?.locations.extend(resolve(base, &location));
                    }
                    depth = depth.checked_sub(1)?;
                }
                Event::Eof => return None,
                _ => {}
            }
        }
    }

    fn empty(root: &str) -> Option<Self> {
        let is_index = root == "sitemapindex";
        (is_index || root == "urlset").then(|| Self { is_index, locations: Vec::new() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Option<Sitemap> {
        Sitemap::parse(text, &"https://example.com/sitemap.xml".parse().unwrap())
    }

    #[test]
    fn reads_locations_through_entities_and_cdata() {
        let map = parse(
            "\n<?xml version='1.0'?><urlset><url><loc> https://example.com/a?b=1&amp;c=&#50; </loc>\
             <image:image><image:loc>/i.png</image:loc></image:image></url>\
             <url><loc><![CDATA[/d]]></loc></url></urlset>",
        )
        .unwrap();
        let locations: Vec<_> = map.locations.iter().map(Url::as_str).collect();
        assert_eq!(locations, ["https://example.com/a?b=1&c=2", "https://example.com/d"]);
        assert!(parse("<s:sitemapindex xmlns:s='x'/>").unwrap().is_index);
    }

    #[test]
    fn refuses_other_documents_and_broken_xml() {
        for text in ["<html><body/></html>", "<urlset><url><loc>/a</loc>", "<urlset><url></urlset>", "urlset"]
        {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
