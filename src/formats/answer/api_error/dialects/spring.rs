//! Spring Boot: Bean Validation's field errors, refused request parameters, and Jackson's messages.

use super::{Body, Problem, text};
use crate::formats::text::pattern::pattern;

pub(super) fn read(body: &Body) -> Vec<Problem> {
    let listed = body.objects_with(&["field", "defaultMessage"]).into_iter();
    let mut problems: Vec<Problem> =
        listed.filter_map(|it| Problem::new(text(it, "field"), text(it, "defaultMessage"))).collect();
    // The first "default message" of a field error is the field's label, and the last is the complaint.
    let written = pattern!(r"^[^']*'[^']*' on field '([^']+)':.*default message \[(.+?)\]\]");
    let absent = pattern!(r"Required (?:\w+ )?parameter '([\w.]+)'.* is not present");
    let mistyped =
        pattern!(r"parameter '([\w.]+)': Failed to convert .* to required type '(?:[\w$]+\.)*(\w+)'");
    for message in body.messages {
        let errors = message.split("Field error in object").filter_map(|error| written.captures(error));
        problems.extend(errors.filter_map(|it| Problem::new(&it[1], &it[2])));
        let in_query = |name: &str, complaint: &str| Problem::new(&format!("query.{name}"), complaint);
        problems.extend(absent.captures(message).and_then(|it| in_query(&it[1], "is required")));
        problems.extend(mistyped.captures(message).and_then(|it| in_query(&it[1], &of_type(&it[2]))));
        problems.extend(of_jackson(message));
    }
    problems
}

fn of_jackson(message: &str) -> Option<Problem> {
    if let Some(unknown) = pattern!(r#"Unrecognized field "([^"]+)" \(class"#).captures(message) {
        return Problem::new(&unknown[1], "is not allowed");
    }
    let chain = message.split_once("through reference chain: ")?.1;
    let steps: Vec<String> =
        pattern!(r#"\["?(\w+)"?\]"#).captures_iter(chain).map(|it| it[1].to_owned()).collect();
    let choices = pattern!(r"accepted for Enum class: (\[.*?\])").captures(message);
    let kind = pattern!(r"of (?:type )?`(?:[\w$]+\.)*(\w+)").captures(message);
    let complaint =
        choices.map(|it| format!("must be one of {}", &it[1])).or_else(|| kind.map(|it| of_type(&it[1])));
    Problem::new(&steps.join("."), &complaint?)
}

fn of_type(name: &str) -> String {
    let kind = match name {
        "Long" | "long" | "Short" => "integer",
        "Double" | "double" | "BigDecimal" => "number",
        "LocalDate" => "date",
        "Instant" | "OffsetDateTime" | "ZonedDateTime" => "date-time",
        other => other,
    };
    format!("must be a valid {kind}")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::summary;

    #[test]
    fn reads_field_errors_parameters_and_jackson() {
        let listed =
            json!({"errors": [{"field": "isbn", "defaultMessage": "size must be between 10 and 13"}]});
        assert_eq!(summary(listed), ["isbn Between(10, 13)"]);
        for (message, expected) in [
            ("Required parameter 'shelf' is not present.", "query:shelf Missing"),
            (
                "[Field error in object 'book' on field 'title': rejected value [null]; arguments [default message \
             [title]]; default message [must not be blank]]",
                "title Missing",
            ),
            (
                "Cannot deserialize value of type `a.Kind` from String \"q\": not one of the values accepted for Enum \
             class: [NEW, USED] (through reference chain: a.Book[\"copies\"]->java.util.ArrayList[0]->a.Copy[\"kind\"])",
                "copies.0.kind OneOf([NEW, USED])",
            ),
        ] {
            assert_eq!(summary(json!({"detail": message})), [expected]);
        }
    }
}
