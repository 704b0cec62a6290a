//! `google.rpc.BadRequest`, which Google APIs and gRPC gateways put among the `details` of a status.

use super::{Body, Problem, items, text};

pub(super) fn read(body: &Body) -> Vec<Problem> {
    let lists =
        body.values.iter().flat_map(|(_, detail)| [&detail["fieldViolations"], &detail["field_violations"]]);
    lists.flat_map(items).filter_map(|it| Problem::new(text(it, "field"), text(it, "description"))).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::summary;

    #[test]
    fn reads_field_violations() {
        let violations = json!([{"field": "book.authors[0].name", "description": "value is required"}]);
        let body =
            json!({"error": {"status": "INVALID_ARGUMENT", "details": [{"fieldViolations": violations}]}});
        assert_eq!(summary(body), ["book.authors.0.name Missing"]);
    }
}
