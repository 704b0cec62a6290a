//! marshmallow's messages as webargs, flask-smorest and APIFlask give them: under the part of the request.

use super::{Body, Problem, by_field};
use crate::formats::openapi::Location;

pub(super) fn read(body: &Body) -> Vec<Problem> {
    let parts = [
        ("json", None),
        ("form", None),
        ("query", Some(Location::Query)),
        ("headers", Some(Location::Header)),
    ];
    let mut problems = Vec::new();
    for holder in ["errors", "detail", "messages"] {
        for (part, location) in parts {
            let named = by_field(&body.root[holder][part], &["_schema"]);
            problems.extend(named.into_iter().map(|problem| Problem { location, ..problem }));
        }
    }
    problems
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::summary;

    #[test]
    fn reads_each_part_of_the_request() {
        let errors = json!({"json": {"by": {"name": ["Missing data for required field."]}, "old": ["Unknown field."]},
        "query": {"n": ["Not a valid integer."]}});
        assert_eq!(
            summary(json!({"errors": errors})),
            ["old Unwanted", "by.name Missing", "query:n Expected(Integer)"]
        );
    }
}
