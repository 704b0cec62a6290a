//! Mends a refused call from what its error names.

use serde_json::Value;

use super::Draft;
use crate::formats::answer::api_error::{self, ApiError, Complaint, Problem};
use crate::formats::openapi::{Location, Nesting, Parameter, Source};
use crate::formats::schema::{Generator, Shape};
use crate::formats::text::data::plain_text;
use crate::formats::text::words;

impl Draft {
    /// Changes what `error` finds fault with, and says whether anything changed.
    pub fn repair(&mut self, error: &ApiError, values: &mut Generator) -> bool {
        let sent = self.clone();
        let is_changed = |draft: &Self| {
            (&draft.body, &draft.query, &draft.headers, draft.nesting)
                != (&sent.body, &sent.query, &sent.headers, sent.nesting)
        };
        // A GraphQL error counts from the argument, and the draft from the fields inside it.
        let wrapper = sent.operation.as_ref().and_then(|operation| operation.graphql()?.wrapper);
        let mut of_body = ApiError { problems: Vec::new(), ..error.clone() };
        for problem in &error.problems {
            let problem = match &wrapper {
                Some(wrapper) if problem.path == [wrapper.as_str()] => continue,
                Some(wrapper) => problem.inside(wrapper).unwrap_or_else(|| problem.clone()),
                None => problem.clone(),
            };
            let in_body = sent.body.as_ref().and_then(|body| problem.locate(body, &sent.body_shape()));
            let in_body = if problem.location.is_some() { None } else { in_body };
            match (in_body, sent.parameter_of(&problem)) {
                (Some(path), _) if sent.was_not_read(&path, &problem) => self.nesting = Nesting::Brackets,
                (None, Some(parameter)) => self.mend_parameter(parameter, &problem, values),
                // A GraphQL call takes nothing that its schema lacks.
                (None, None) if sent.operation.as_ref().is_some_and(|it| it.source == Source::Graphql) => {}
                (None, None) if sent.method.is_safe() || problem.location.is_some() => {
                    self.mend_query(&problem, values)
                }
                _ => of_body.problems.push(problem),
            }
        }
        if !sent.method.is_safe() && (!of_body.problems.is_empty() || !is_changed(self)) {
            let mut body = sent.body.clone().unwrap_or_default();
            if of_body.repair(&mut body, &sent.body_shape(), values) {
                self.body = Some(body);
            }
        }
        if !is_changed(self) {
            let is_absent =
                |it: &&Parameter| it.location == Location::Query && sent.query_value(&it.name).is_none();
            for parameter in
                sent.parameters().filter(is_absent).filter(|it| it.required && error.mentions(&it.name))
            {
                self.set(parameter, &values.named(&parameter.name, &parameter.schema.shape(), None));
            }
        }
        self.was_repaired |= is_changed(self);
        is_changed(self)
    }

    /// Gives each name in the body a new value, as a second object needs.
    pub fn rename(&mut self, values: &mut Generator) {
        if let Some(mut body) = self.body.take() {
            api_error::rename(&mut body, &self.body_shape(), values);
            self.body = Some(body);
        }
    }

    fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.operation.iter().flat_map(|operation| &operation.parameters)
    }

    fn parameter_of(&self, problem: &Problem) -> Option<&Parameter> {
        let named = |name: &str| self.parameters().find(|parameter| words::same(&parameter.name, name));
        named(&problem.path.join(" ")).or_else(|| named(&problem.path[0])).or_else(|| named(problem.name()))
    }

    fn query_value(&self, name: &str) -> Option<Value> {
        let (_, text) = self.query.iter().find(|(known, _)| known == name)?;
        Some(text.parse().map_or_else(|_| text.as_str().into(), Value::Number))
    }

    /// Whether a form held a list or an object that the server calls missing or of the wrong type.
    fn was_not_read(&self, path: &[String], problem: &Problem) -> bool {
        self.nesting == Nesting::Standard
            && self.media_type.contains("form")
            && self.field(&path[..1]).is_some_and(|field| field.is_array() || field.is_object())
            && self.field(path).is_some()
            && matches!(problem.complaint(), Complaint::Missing | Complaint::Expected(_))
    }

    fn mend_parameter(&mut self, parameter: &Parameter, problem: &Problem, values: &mut Generator) {
        // The path says whose object it is, so it is never guessed at.
        if matches!(parameter.location, Location::Path | Location::Cookie) {
            return;
        }
        let shape = parameter.schema.shape();
        let value = match problem.inside(&parameter.name) {
            Some(inner) => {
                let mut whole = values.named(&parameter.name, &shape, None);
                inner.mend_in(&mut whole, &shape, values);
                Some(whole)
            }
            None => problem.mended(self.query_value(&parameter.name).as_ref(), &shape, values),
        };
        match value {
            Some(value) => self.set(parameter, &value),
            None => self.unset_query(parameter),
        }
    }

    /// Mends a query parameter that the spec leaves out.
    fn mend_query(&mut self, problem: &Problem, values: &mut Generator) {
        let (name, current) = (problem.name(), self.query_value(problem.name()));
        let is_meant = match problem.location {
            Some(location) => location == Location::Query,
            // Prose may blame a word that is no parameter at all.
            None => current.is_some() || problem.complaint() == Complaint::Missing,
        };
        if is_meant {
            match problem.mended(current.as_ref(), &Shape::default(), values) {
                Some(value) => self.set_query(name, plain_text(&value)),
                None => self.query.retain(|(known, _)| known != name),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::formats::openapi::Spec;

    /// The draft of a create with this body schema, after one repair from `error`.
    fn repaired(schema: Value, error: Value) -> (bool, Draft) {
        let operation = json!({"parameters": [{"name": "mode", "in": "query", "schema": {"type": "string"}}],
            "requestBody": {"content": {"application/json": {"schema": schema}}}});
        let document = json!({"openapi": "3.1.0", "paths": {"/things": {"post": operation}}});
        let spec = Spec::new("http://api.test/".parse().unwrap(), document).unwrap();
        let mut values = Generator::new(1);
        let mut draft = Draft::of(&spec.operations()[0], spec.servers().remove(0), &mut values);
        (draft.repair(&ApiError::from_json(422, &error), &mut values), draft)
    }

    #[test]
    fn a_field_that_the_spec_leaves_out_is_added_where_the_error_says() {
        let schema = json!({"required": ["data"], "properties": {"data": {"required": ["pin"]}}});
        let (_, draft) =
            repaired(schema, json!({"details": [{"name": "data.id", "description": "Required"}]}));
        assert!(draft.field(&["data", "id"]).is_some() && draft.field(&["data", "pin"]).is_some());
    }

    #[test]
    fn each_complaint_gets_its_own_mending() {
        let schema = json!({"required": ["userName", "size", "old"], "properties": {"userName": {}, "size": {"type": "string"}}});
        let errors = json!({"errors": {"user_name": ["must be at least 40 characters"], "size": ["must be an integer"],
            "old": ["is not allowed"], "mode": ["must be one of fast, slow"]}});
        let (_, draft) = repaired(schema, errors);
        assert_eq!(draft.field(&["userName"]).unwrap().as_str().unwrap().len(), 40);
        assert_eq!((draft.field(&["size"]), draft.field(&["old"])), (Some(&json!(1)), None));
        assert_eq!(draft.url().unwrap().query(), Some("mode=fast"));
    }

    #[test]
    fn an_error_that_names_nothing_changes_nothing() {
        assert!(!repaired(json!({"required": ["name"]}), json!({"message": "Bad request"})).0);
    }

    #[test]
    fn a_field_may_be_named_under_a_key_that_no_dialect_has() {
        let schema = json!({"properties": {"shelf": {"type": "string"}, "books": {"type": "string"}}});
        let error = json!({"fault": {"message": "A value is required", "aim": "shelf", "at": "/v1/books", "known": ["books"]}});
        let (_, draft) = repaired(schema, error);
        assert!(draft.field(&["shelf"]).is_some() && draft.field(&["books"]).is_none());
    }
}
