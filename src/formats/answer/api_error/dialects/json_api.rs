//! JSON:API error objects, whose `source` names a place in the body, a query parameter or a header.

use serde_json::Value;

use super::{Body, Problem, describe, items};

pub(super) fn read(body: &Body) -> Vec<Problem> {
    let problem = |error: &Value| {
        let places = [("pointer", ""), ("parameter", "query."), ("header", "header.")];
        let field = places
            .iter()
            .find_map(|(key, start)| Some(format!("{start}{}", error["source"][key].as_str()?)))?;
        Problem::new(&field, &describe(error))
    };
    items(&body.root["errors"]).filter_map(problem).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::summary;

    #[test]
    fn reads_each_kind_of_source() {
        let errors = json!([{"source": {"pointer": "/data/attributes/title"}, "detail": "can't be blank"},
        {"source": {"parameter": "sort"}, "title": "Invalid Query Parameter"}]);
        assert_eq!(
            summary(json!({"errors": errors})),
            ["data.attributes.title Missing", "query:sort Invalid"]
        );
    }
}
