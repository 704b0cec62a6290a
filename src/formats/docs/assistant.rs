//! Assistants embedded in docs sites, recognised by each vendor's markers or by a control's label.

use scraper::ElementRef;

use crate::formats::page::parse_html;
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::one_line;

/// Lower-case text of a script, a script's address, an id or a class. A platform's name alone proves nothing.
const VENDORS: &[(&str, &[&str])] = &[
    ("Kapa", &["kapa-widget"]),
    (
        "Inkeep",
        &["inkeep.chatbutton", "inkeep.embeddedchat", "inkeep.modalsearchandchat", "inkeep.sidebarchat"],
    ),
    ("Mintlify", &["assistant-entry", "chat-assistant-floating-input"]),
    ("Fern", &["fern-ask-ai"]),
    ("GitBook", &["/~gitbook/embed/script.js"]),
    ("ReadMe", &["rm-askai-button"]),
    ("Algolia", &["docsearch-askai"]),
];

/// The assistant's vendor, or the label of the control that opens it. Prose about one does not count.
pub(crate) fn find(html: &str) -> Option<String> {
    // Every marker and every invitation holds one of these, and parsing costs far more than looking.
    if !pattern!(r"\bask|askai|assistant|chat|kapa|gitbook").is_match(html) {
        return None;
    }
    let document = parse_html(html);
    let elements = || document.root_element().descendent_elements();
    let marks: String = elements().map(marks).collect();
    let vendor = VENDORS.iter().find(|(_, markers)| markers.iter().any(|marker| marks.contains(marker)));
    vendor.map(|(name, _)| (*name).to_owned()).or_else(|| elements().find_map(inviting_label))
}

fn marks(element: ElementRef<'_>) -> String {
    let mut marks: Vec<&str> = ["src", "class"].into_iter().filter_map(|name| element.attr(name)).collect();
    match element.value().name() {
        // Data for hydration repeats the page's prose.
        "script" if element.attr("type").is_none_or(|kind| !kind.contains("json")) => {
            marks.extend(element.text())
        }
        // A heading's id repeats its words.
        "h1" | "h2" | "h3" | "h4" | "section" => {}
        _ => marks.extend(element.attr("id")),
    }
    marks.join(" ").to_ascii_lowercase() + " "
}

fn inviting_label(element: ElementRef<'_>) -> Option<String> {
    let is_control = matches!(element.value().name(), "button" | "input" | "textarea")
        || element.attr("role") == Some("button");
    let text = is_control.then(|| element.text().collect::<String>())?;
    let labels = [element.attr("aria-label"), element.attr("placeholder"), Some(&text)];
    let invitation = pattern!(
        r"\bask (the |our |an? )?(ai|assistant|docs)\b|\b(ai|docs) (assistant|chat)\b|\bchat with (the )?(ai|docs)\b"
    );
    labels
        .into_iter()
        .flatten()
        .map(one_line)
        .find(|label| label.len() < 60 && invitation.is_match(label))
        .map(|label| format!("\"{label}\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_vendors_markers_are_found() {
        for (vendor, markers) in VENDORS {
            for marker in *markers {
                assert_eq!(find(&format!("<div id='{marker}'></div>")).as_deref(), Some(*vendor));
            }
        }
    }

    #[test]
    fn finds_widgets_and_controls_but_not_prose() {
        assert_eq!(find("<script src='/kapa-widget.bundle.js'></script>").unwrap(), "Kapa");
        assert_eq!(find("<button><span>Ask AI</span></button>").unwrap(), "\"Ask AI\"");
        assert_eq!(
            find("<h2 id='kapa-widget'>Ask AI</h2><pre>kapa-widget</pre><button>Search</button>"),
            None
        );
    }
}
