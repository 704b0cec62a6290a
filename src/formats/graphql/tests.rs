use serde_json::json;

use super::*;

#[test]
fn mutations_are_told_from_queries_that_mention_them() {
    assert_eq!(
        mutations("# a\nmutation Add($in: In = {a: 1}) { made: addNote(input: $in) { id } }"),
        ["addNote"]
    );
    assert_eq!(mutations("query A { a } mutation{ drop }"), ["drop"]);
    assert!(mutations("{ mutation search(text: \"} mutation { x\") { id } } # mutation { y }").is_empty());
}

#[test]
fn a_search_body_is_not_graphql() {
    assert!(query_in(&json!({"query": "{ notes { id } }"})).is_some());
    assert!(
        query_in(&json!({"query": "query planning"})).is_none()
            && query_in(&json!({"query": "{\"a\": 1}"})).is_none()
    );
}

#[test]
fn an_error_about_a_subfield_is_no_failure_of_the_call() {
    let answer =
        |data: Value, path: Value| json!({"data": data, "errors": [{"message": "No.", "path": path}]});
    assert!(!has_failed(&answer(json!({"add": {"id": 1, "cost": null}}), json!(["add", "cost"]))));
    assert!(has_failed(&answer(json!({"add": null}), json!(["add", "cost"]))));
    assert!(has_failed(&answer(json!({"a": 1, "b": null}), json!(["b"]))));
}

#[test]
fn a_null_that_came_up_from_a_subfield_shows_that_the_call_ran() {
    let answer = |path: Value| json!({"data": {"add": null}, "errors": [{"message": "No.", "path": path}]});
    assert!(has_lost_result(&answer(json!(["add", "cost"]))) && !has_lost_result(&answer(json!(["add"]))));
}

/// `[Note!]` as introspection writes it.
fn type_of(written: &str) -> Value {
    match (written.strip_suffix('!'), written.strip_prefix('[')) {
        (Some(inner), _) => json!({"kind": "NON_NULL", "ofType": type_of(inner)}),
        (None, Some(inner)) => json!({"kind": "LIST", "ofType": type_of(inner.strip_suffix(']').unwrap())}),
        (None, None) => json!({"name": written}),
    }
}

/// A field from `name:Type`, followed by its arguments in the same form.
fn field(written: &str) -> Value {
    let typed = |text: &str| {
        let (name, kind) = text.split_once(':').unwrap();
        json!({"name": name, "type": type_of(kind)})
    };
    let mut parts = written.split(' ').map(typed);
    let mut field = parts.next().unwrap();
    field["args"] = parts.collect();
    field
}

fn described() -> Value {
    let with = |kind: &str, key: &str, name: &str, fields: &str| json!({"kind": kind, "name": name, key: fields.split(", ").map(field).collect::<Value>()});
    let object = |name, fields| with("OBJECT", "fields", name, fields);
    let types = [
        object("Query", "note:Note id:ID!, notes:Notes! first:Int tags:[String!], find:Found, a}b:Int"),
        object("Mutation", "addNote:Added input:NoteInput!, dropNote:Boolean! id:ID! hard:Boolean"),
        object(
            "Note",
            "title:String!, id:ID!, password:String!, author:Note, due:DateTime, excerpt:String length:Int!",
        ),
        object("Notes", "edges:[Note], nodes:[Note], pageInfo:Page!"),
        object("Page", "endCursor:String"),
        object("Added", "note:Note, query:Query, again:Added, userErrors:[Fault!]!"),
        object("Fault", "title:String, message:String!"),
        with("INPUT_OBJECT", "inputFields", "NoteInput", "title:String!, parent:NoteInput, due:DateTime"),
        json!({"kind": "UNION", "name": "Found", "possibleTypes": [{"name": "Note"}, {"name": "Fault"}]}),
    ];
    let schema =
        json!({"queryType": {"name": "Query"}, "mutationType": {"name": "Mutation"}, "types": types});
    describe(&"http://api.test/gql".parse().unwrap(), &json!({"data": {"__schema": schema}})).unwrap()
}

fn request(path: &str, method: &str, values: Value) -> Value {
    let field: Field = serde_json::from_value(described()["paths"][path][method][EXTENSION].clone()).unwrap();
    field.request(values.as_object().unwrap().clone())
}

#[test]
fn a_selection_follows_payloads_and_connections_and_stops_at_a_record() {
    assert_eq!(
        request("/notes", "get", json!({}))["query"],
        "query { notes { nodes { id title due } pageInfo { endCursor } } }"
    );
    assert_eq!(
        request("/addNote", "post", json!({"title": "A"})),
        json!({
            "query": "mutation($input: NoteInput!) { addNote(input: $input) \
                      { note { id title due } userErrors { title message } } }",
            "variables": {"input": {"title": "A"}},
        })
    );
}

#[test]
fn fragments_do_not_share_a_field_whose_types_differ() {
    assert_eq!(
        request("/find", "get", json!({}))["query"],
        "query { find { __typename ... on Note { id title due } ... on Fault { message } } }"
    );
}

#[test]
fn only_the_arguments_that_are_given_are_declared() {
    assert_eq!(
        request("/dropNote", "post", json!({"id": "7", "other": 1})),
        json!({"query": "mutation($id: ID!) { dropNote(id: $id) }", "variables": {"id": "7"}})
    );
}

#[test]
fn arguments_become_parameters_and_bodies() {
    let paths = &described()["paths"];
    assert_eq!(paths.as_object().unwrap().len(), 5, "a name that would break a document is left out");
    let body = &paths["/addNote"]["post"]["requestBody"]["content"]["application/json"]["schema"];
    assert_eq!(body["required"], json!(["title"]));
    assert_eq!(body["properties"]["due"]["format"], "date-time");
    assert_eq!(body["properties"]["parent"]["$ref"], "#/components/schemas/NoteInput");
    let parameters = &paths["/notes"]["get"]["parameters"];
    assert_eq!([&parameters[0]["required"], &parameters[1]["required"]], [true, false]);
}
