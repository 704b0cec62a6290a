//! Ajv's error objects, and the sentences that Fastify makes of them.

use serde_json::Value;

use super::{Body, Problem, text};
use crate::formats::text::pattern::pattern;

pub(super) fn read(body: &Body) -> Vec<Problem> {
    let errors = [body.objects_with(&["instancePath"]), body.objects_with(&["dataPath"])].concat();
    if !errors.is_empty() {
        return errors.into_iter().filter_map(of_error).collect();
    }
    let clause = pattern!(r"(?:^|, )(body|querystring|params|headers)(/\S+)? must ");
    let mut problems = Vec::new();
    for message in body.messages {
        for (found, rest) in clause.captures_iter(message).zip(clause.split(message).skip(1)) {
            let missing = pattern!(r"required property '([^']+)'").captures(rest);
            let [path, name] =
                [found.get(2), missing.and_then(|it| it.get(1))].map(|it| it.map_or("", |it| it.as_str()));
            if !path.is_empty() || !name.is_empty() {
                problems
                    .extend(Problem::new(&format!("{}{path}/{name}", &found[1]), &format!("must {rest}")));
            }
        }
    }
    problems
}

fn of_error(error: &Value) -> Option<Problem> {
    let (path, params) =
        (format!("{}{}", text(error, "instancePath"), text(error, "dataPath")), &error["params"]);
    if let Some(name) = params["missingProperty"].as_str() {
        Problem::new(&format!("{path}/{name}"), "is required")
    } else if let Some(name) = params["additionalProperty"].as_str() {
        Problem::new(&format!("{path}/{name}"), "is not allowed")
    } else if let Some(values) = params.get("allowedValues") {
        Problem::new(&path, &format!("must be one of {values}"))
    } else {
        Problem::new(&path, text(error, "message"))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::summary;

    #[test]
    fn reads_error_objects_and_sentences() {
        let errors = json!([{"instancePath": "/a", "params": {"allowedValues": ["x", "y"]}},
        {"instancePath": "", "params": {"additionalProperty": "b"}},
        {"dataPath": ".c", "message": "must match format \"date\""}]);
        assert_eq!(summary(errors), ["a OneOf([x, y])", "b Unwanted", "c Format(date)"]);
        let message = "body/a must have required property 'b', querystring/n must be <= 9";
        assert_eq!(summary(json!({"message": message})), ["a.b Missing", "query:n TooLarge(Some(9))"]);
    }
}
