//! Generated GraphQL schemas, which show each caller only its own part and have several calls for one job.

use super::*;
use crate::support::Site;

/// A type from `[Jar]` or `ID!`.
fn type_of(written: &str) -> Value {
    match (written.strip_suffix('!'), written.strip_prefix('[')) {
        (Some(inner), _) => json!({"kind": "NON_NULL", "ofType": type_of(inner)}),
        (None, Some(inner)) => json!({"kind": "LIST", "ofType": type_of(inner.trim_end_matches(']'))}),
        (None, None) => json!({"name": written}),
    }
}

/// Each field is `name:Type`, followed by its arguments in the same form.
fn definition(name: &str, fields: &str) -> Value {
    let typed =
        |text: &str| text.split_once(':').map(|(name, kind)| json!({"name": name, "type": type_of(kind)}));
    let field = |written: &str| {
        let mut parts = written.split(' ').filter_map(typed);
        let mut field = parts.next().unwrap();
        field["args"] = parts.collect();
        field
    };
    let (kind, key) =
        if name.ends_with("Input") { ("INPUT_OBJECT", "inputFields") } else { ("OBJECT", "fields") };
    json!({"kind": kind, "name": name, key: fields.split(", ").map(field).collect::<Value>()})
}

fn schema(is_in: bool) -> Value {
    let entry = "signUp:Member input:SignUpInput!, signIn:Session email:String! password:String!";
    let work = "create_jar_items:[Jar] data:[JarInput], create_jar_item:Jar data:JarInput!, \
        update_jar_item:Jar id:ID! changes:JarInput, delete_jar_items:Int ids:[ID], delete_jar_item_by_id:Int id:ID!";
    let types = [
        definition("Query", if is_in { "version:String, jar_by_id:Jar id:ID!" } else { "version:String" }),
        definition("Mutation", &if is_in { format!("{entry}, {work}") } else { entry.to_owned() }),
        definition("SignUpInput", "fields:MemberInput, clientMutationId:String"),
        definition("MemberInput", "email:String, password:String, passwordHint:String"),
        definition("Member", "id:ID!, rank:Int!"),
        definition("Session", "token:String"),
        definition("JarInput", "title:String"),
        definition("Jar", "id:ID!, title:String"),
    ];
    json!({"__schema": {"queryType": {"name": "Query"}, "mutationType": {"name": "Mutation"}, "types": types}})
}

#[derive(Default)]
struct Pantry {
    members: Vec<Value>,
    jars: BTreeMap<String, Value>,
    made: usize,
    changed: usize,
}

impl Pantry {
    fn answer(&mut self, query: &str, given: &Value, is_in: bool) -> Value {
        let field = query.split_once("{ ").unwrap().1.split([' ', '(']).next().unwrap();
        let id = given["id"].as_str().unwrap_or_default().to_owned();
        let result = match field {
            "__schema" => return json!({"data": schema(is_in)}),
            "__typename" | "version" => "Query".into(),
            "signUp" => {
                self.members.push(given["input"]["fields"].clone());
                return json!({"data": {"signUp": null}, "errors": [{"message": "rank is required", "path": ["signUp", "rank"]}]});
            }
            "signIn" if self.members.contains(given) => json!({"token": TOKEN}),
            "jar_by_id" if is_in => json!(self.jars.get(&id)),
            "create_jar_item" if is_in => {
                self.made += 1;
                let id = format!("jar-{}", self.made);
                self.jars
                    .entry(id.clone())
                    .or_insert(json!({"id": id, "title": given["data"]["title"]}))
                    .clone()
            }
            "update_jar_item" if is_in => {
                self.changed += 1;
                self.jars.get_mut(&id).unwrap()["title"] = given["changes"]["title"].clone();
                self.jars[&id].clone()
            }
            "delete_jar_item_by_id" if is_in => self.jars.remove(&id).iter().count().into(),
            _ => {
                return json!({"errors": [{"message": format!("Cannot query field \"{field}\" on type \"Query\".")}]});
            }
        };
        json!({"data": {field: result}})
    }
}

#[test]
fn a_sign_up_that_lost_its_result_is_not_sent_again_and_the_hidden_work_is_done() {
    let pantry = Arc::<Mutex<Pantry>>::default();
    let shared = pantry.clone();
    let answer = async move |headers: HeaderMap, Json(asked): Json<Value>| {
        let is_in = headers.get("authorization").is_some_and(|it| *it == format!("Bearer {TOKEN}"));
        Json(shared.lock().unwrap().answer(asked["query"].as_str().unwrap(), &asked["variables"], is_in))
    };
    let server =
        Server::start(Site::with_home("Jars").router().route("/graphql", axum::routing::post(answer)));
    let run =
        Roadtest::drive(&server.origin, &["--allow", "signup,write,delete", "--only", "IN-01,API-05"]).run();
    run.assert_in_by("api_sign_up");
    run.assert_verdict("API-05", "pass");
    let pantry = pantry.lock().unwrap();
    assert_eq!((pantry.members.len(), accounts(&run)), (1, vec!["made".to_owned()]));
    assert!(pantry.made > 0 && pantry.changed > 0 && pantry.jars.is_empty());
}
