//! Which operations list things, and how their pages are asked for.

use super::{Location, Operation, Parameter};
use crate::formats::paging::{self, Role};
use crate::formats::schema::{Kind, Shape};
use crate::formats::text::path::last_segment;
use crate::formats::text::words::{self, Words};

impl Operation {
    /// Whether it is a GET that returns a list, bare or in an envelope.
    pub(crate) fn is_list(&self) -> bool {
        let noun = last_segment(&self.path);
        let says_list =
            Words::of(noun).has_any(&["list", "search"]) || self.paging_shape(Role::Limit).is_some();
        let successes = self.responses.iter().filter(|response| response.status.starts_with('2'));
        let mut examples =
            successes.flat_map(|response| &response.content).filter_map(|content| content.example.as_ref());
        self.method == "GET"
            && match self.success_schema() {
                Some(schema) => holds_list(&schema.shape(), noun, says_list),
                None => self.paging(Role::Limit).is_some() || examples.any(|example| example.is_array()),
            }
    }

    /// The query parameter that plays `role` in paging.
    pub(crate) fn paging(&self, role: Role) -> Option<&Parameter> {
        let queries = self.parameters.iter().filter(|parameter| parameter.location == Location::Query);
        queries.into_iter().find(|parameter| {
            // `start` and `from` are as often the start of a range of dates.
            let is_date =
                parameter.schema.shape().text("format").is_some_and(|format| format.starts_with("date"));
            !is_date && Role::of(&parameter.name) == Some(role)
        })
    }

    /// The schema of what plays `role` in paging: a parameter, or a member of an object that the query spells out.
    pub(crate) fn paging_shape(&self, role: Role) -> Option<Shape<'_>> {
        let in_object = || {
            let queries = self.parameters.iter().filter(|parameter| parameter.location == Location::Query);
            let mut members =
                queries.flat_map(|parameter| parameter.schema.shape().properties().collect::<Vec<_>>());
            members.find(|(name, _)| Role::of(name) == Some(role)).map(|(_, shape)| shape)
        };
        self.paging(role).map(|parameter| parameter.schema.shape()).or_else(in_object)
    }

    pub(crate) fn is_paged(&self) -> bool {
        [Role::Limit, Role::Cursor, Role::Page, Role::Offset]
            .into_iter()
            .any(|role| self.paging_shape(role).is_some())
    }
}

fn holds_list(shape: &Shape, noun: &str, says_list: bool) -> bool {
    if shape.kind() == Some(Kind::Array) {
        return true;
    }
    let names = shape.property_names();
    // One object may have lists in it, but then it has an id as well.
    if noun.starts_with('{')
        || names
            .iter()
            .any(|name| ["id", "uuid"].contains(&name.to_lowercase().trim_matches(['_', '$', '@'])))
    {
        return false;
    }
    let paged = says_list || shape.properties().any(|(name, it)| paging::describes_page(name, it.kind()));
    shape.properties().any(|(name, property)| match property.kind() {
        Some(Kind::Array) => paged || paging::is_list_key(name) || words::same(name, noun),
        Some(Kind::Object) if Words::of(name).is_any(&["data", "result", "embedded"]) => {
            let lists = |(name, inner): (&str, Shape)| {
                inner.kind() == Some(Kind::Array)
                    && (says_list || paging::is_list_key(name) || words::same(name, noun))
            };
            property.property("id").is_none() && property.properties().any(lists)
        }
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::formats::openapi::Spec;

    fn is_list(parameter: &str, properties: Value) -> bool {
        let answer = json!({"content": {"application/json": {"schema": {"properties": properties}}}});
        let get = json!({"parameters": [{"name": parameter, "in": "query"}], "responses": {"200": answer}});
        let document = json!({"openapi": "3.1.0", "paths": {"/jars": {"get": get}}});
        Spec::new("https://a.test/".parse().unwrap(), document).unwrap().operations()[0].is_list()
    }

    #[test]
    fn a_limit_makes_a_list_of_an_array_by_any_name_and_only_one_id_makes_an_object() {
        let array = json!({"type": "array"});
        let wrapped = json!({"data": {"type": "object", "properties": {"stock": array}}});
        assert!(is_list("limit", wrapped.clone()) && !is_list("colour", wrapped));
        assert!(is_list("limit", json!({"ids": array, "stock": array})));
        assert!(!is_list("limit", json!({"id": {}, "stock": array})));
    }
}
