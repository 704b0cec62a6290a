//! The forms of an HTML page: their fields as a person sees them.

use scraper::ElementRef;

use crate::formats::page::parse_html;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;

#[derive(Debug, Clone, Default)]
pub(crate) struct Form {
    /// As written; empty for the page's own address.
    pub action: String,
    /// Whether it can be sent without a script.
    pub posts: bool,
    pub fields: Vec<Field>,
    pub buttons: Vec<Field>,
    /// Whether it holds the widget of a captcha.
    pub captcha: bool,
}

/// A control: an input, a list, a text area or a button.
#[derive(Debug, Clone, Default)]
pub(crate) struct Field {
    /// Its number among the controls of a page in the browser.
    pub handle: Option<usize>,
    pub name: String,
    /// An input's `type`, or else the tag's name.
    pub kind: String,
    pub label: String,
    pub autocomplete: String,
    pub value: String,
    pub options: Vec<String>,
    pub checked: bool,
    pub required: bool,
    /// A field that a person cannot see or change is left as served: it is a token, or a trap for bots.
    pub open: bool,
    pub max_length: Option<usize>,
}

impl Field {
    pub fn is_choice(&self) -> bool {
        matches!(self.kind.as_str(), "checkbox" | "radio")
    }

    /// What to call the field in a report.
    pub fn title(&self) -> &str {
        if self.name.is_empty() { &self.label } else { &self.name }
    }
}

impl Form {
    pub fn open_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| field.open)
    }

    /// What a browser would send for the fields as they stand.
    pub fn pairs(&self, pressed: Option<&Field>) -> Vec<(String, String)> {
        let sent = self.fields.iter().filter(|field| field.checked || !field.is_choice()).chain(pressed);
        sent.filter(|field| !field.name.is_empty())
            .map(|field| (field.name.clone(), field.value.clone()))
            .collect()
    }
}

/// The page's forms. Controls outside any form, as scripts often build them, make one more at the end.
pub(crate) fn read(html: &str) -> Vec<Form> {
    let page = parse_html(html);
    let all = |tag: &'static str| {
        page.root_element().descendent_elements().filter(move |e| e.value().name() == tag)
    };
    let (owners, labels): (Vec<_>, Vec<_>) = (all("form").collect(), all("label").collect());
    let mut forms: Vec<Form> = owners.iter().map(empty_form).chain([Form::default()]).collect();
    for element in page.root_element().descendent_elements() {
        let (control, captcha) = (is_control(element), is_captcha(element));
        if !control && !captcha {
            continue;
        }
        let named =
            element.attr("form").and_then(|id| owners.iter().position(|form| form.attr("id") == Some(id)));
        let around = || lineage(element).find_map(|parent| owners.iter().position(|form| *form == parent));
        let form = &mut forms[named.or_else(around).unwrap_or(owners.len())];
        form.captcha |= captcha;
        if control {
            let field = read_field(element, &labels);
            match field.kind.as_str() {
                "submit" | "button" | "image" if field.open => form.buttons.push(field),
                "submit" | "button" | "image" | "reset" | "file" => {}
                _ if element.attr("disabled").is_some() => {}
                _ => form.fields.push(field),
            }
        }
    }
    forms.retain(|form| !form.fields.is_empty() || !form.buttons.is_empty());
    forms
}

fn empty_form(element: &ElementRef) -> Form {
    Form {
        action: element.attr("action").unwrap_or_default().trim().to_owned(),
        posts: element.attr("method").is_some_and(|method| method.eq_ignore_ascii_case("post")),
        ..Form::default()
    }
}

fn is_control(element: ElementRef) -> bool {
    matches!(element.value().name(), "input" | "select" | "textarea" | "button")
}

fn is_captcha(element: ElementRef) -> bool {
    let widget = |text| pattern!("captcha|turnstile").is_match(text);
    let embeds =
        matches!(element.value().name(), "iframe" | "img") && element.attr("src").is_some_and(widget);
    embeds || widget(element.value().name()) || element.attr("data-sitekey").is_some()
}

fn read_field(element: ElementRef, labels: &[ElementRef]) -> Field {
    let attr = |name| element.attr(name).unwrap_or_default().to_owned();
    let has = |name| element.attr(name).is_some();
    let kind = match (element.value().name(), element.attr("type")) {
        ("input" | "button", Some(kind)) => kind.to_ascii_lowercase(),
        ("input", None) => "text".to_owned(),
        ("button", None) => "submit".to_owned(),
        (tag, _) => tag.to_owned(),
    };
    let options: Vec<_> =
        element.descendent_elements().filter(|child| child.value().name() == "option").collect();
    let option_value =
        |option: &ElementRef| option.attr("value").map_or_else(|| text_of(*option), str::to_owned);
    let value = match kind.as_str() {
        "select" => {
            options.iter().find(|o| o.attr("selected").is_some()).or(options.first()).map(option_value)
        }
        "textarea" => Some(element.text().collect()),
        "checkbox" | "radio" if !has("value") => Some("on".to_owned()),
        _ => Some(attr("value")),
    };
    let label = label_of(element, labels);
    Field {
        handle: None,
        name: attr("name"),
        autocomplete: attr("autocomplete").to_ascii_lowercase(),
        value: value.unwrap_or_default(),
        options: options.iter().map(option_value).collect(),
        checked: has("checked"),
        required: has("required") || element.attr("aria-required") == Some("true") || label.ends_with('*'),
        open: kind != "hidden"
            && !has("readonly")
            && !lineage(element).any(is_out_of_sight)
            && !is_trap(element, &label),
        max_length: element.attr("maxlength").and_then(|length| length.parse().ok()),
        kind,
        label,
    }
}

/// The element and what holds it, innermost first.
fn lineage(element: ElementRef<'_>) -> impl Iterator<Item = ElementRef<'_>> {
    std::iter::once(element).chain(element.ancestors().filter_map(ElementRef::wrap))
}

fn text_of(element: ElementRef) -> String {
    element.text().flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

fn label_of(element: ElementRef, labels: &[ElementRef]) -> String {
    let pointing =
        element.attr("id").and_then(|id| labels.iter().copied().find(|label| label.attr("for") == Some(id)));
    let around = || lineage(element).find(|parent| matches!(parent.value().name(), "label" | "button"));
    let caption =
        if matches!(element.attr("type"), Some("submit" | "button")) { element.attr("value") } else { None };
    let attributes = [caption, element.attr("aria-label"), element.attr("placeholder"), element.attr("id")];
    let candidates = pointing
        .or_else(around)
        .map(text_of)
        .into_iter()
        .chain(attributes.into_iter().flatten().map(str::to_owned));
    candidates.into_iter().find(|text| !text.is_empty()).unwrap_or_default()
}

fn is_out_of_sight(element: ElementRef) -> bool {
    let style: String =
        element.attr("style").unwrap_or_default().to_ascii_lowercase().split_whitespace().collect();
    let hiding = |rule: &str| match rule.trim_end_matches("!important").split_once(':') {
        Some(("display", "none") | ("visibility", "hidden") | ("opacity", "0")) => true,
        Some(("height" | "width", size)) => matches!(size, "0" | "0px"),
        Some(("left" | "top" | "margin-left" | "text-indent", offset)) => {
            offset.trim_end_matches(char::is_alphabetic).parse().is_ok_and(|offset: f32| offset <= -100.0)
        }
        _ => false,
    };
    element.attr("hidden").is_some()
        || element.attr("aria-hidden") == Some("true")
        || style.split(';').any(hiding)
}

/// Style sheets are not read here, so a field that is hidden by class is known by its other marks.
fn is_trap(element: ElementRef, label: &str) -> bool {
    let skipped = element.attr("tabindex") == Some("-1") && element.attr("required").is_none();
    let says_so =
        Words::of(label).has_any(&["leave this", "leave blank", "leave empty", "do not fill", "honeypot"]);
    element.value().name() == "input" && (skipped || says_so)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_and_off_screen_fields_are_sent_as_served() {
        let forms = read(
            r#"<form action="/join" method="POST"><input type="hidden" name="_csrf" value="t0">
            <div style="position: absolute; left: -9999px"><input name="email2" type="email"></div>
            <input name="website" tabindex="-1"><label for="e">Work e-mail</label><input id="e" name="f1">
            <input type="password" name="retype"><input type="checkbox" name="news">
            <select name="size"><option>1</option><option value="b" selected>9</option></select>
            <button name="go" value="1">Create account</button></form>"#,
        );
        let open: Vec<_> =
            forms[0].open_fields().map(|field| (field.title(), field.label.as_str())).collect();
        assert_eq!(open[0], ("f1", "Work e-mail"));
        assert_eq!(
            open.iter().map(|(title, _)| *title).collect::<Vec<_>>(),
            ["f1", "retype", "news", "size"]
        );
        let pairs = forms[0].pairs(forms[0].buttons.first());
        let sent: Vec<_> = pairs.iter().map(|(name, value)| format!("{name}={value}")).collect();
        assert_eq!(sent.join("&"), "_csrf=t0&email2=&website=&f1=&retype=&size=b&go=1");
        assert!(forms[0].posts && forms[0].buttons[0].label == "Create account");
    }

    #[test]
    fn loose_controls_make_a_form() {
        let forms = read(
            r#"<form><input name="q"></form><input placeholder="Password"><button type="button">Go</button>"#,
        );
        assert!(forms[1].fields[0].label == "Password" && !forms[1].posts);
        assert_eq!(forms[1].buttons[0].label, "Go");
    }
}
