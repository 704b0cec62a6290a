//! The pages that are generated, so that they cannot fall behind: the API reference and the error reference.

use serde_json::Value;

use super::{Rendered, indexes, well_known};
use crate::demo::app::App;
use crate::demo::{AREAS, spec};

const VERSION_LINE: &str = "API version: v1.";

pub(super) fn errors(app: &App) -> String {
    let mut kinds: Vec<_> = AREAS.iter().flat_map(|area| area.errors).collect();
    kinds.sort_by_key(|kind| kind.status);
    let rows =
        kinds.iter().map(|it| format!("| `{}` | {} | {}. | {} |\n", it.code, it.status, it.meaning, it.fix));
    app.render(include_str!("pages/errors.md")) + &rows.collect::<String>()
}

/// A page for each tag of the OpenAPI document, after one that lists them.
pub(super) fn pages(app: &App) -> Vec<Rendered> {
    let mut pages: Vec<_> = items(&app.spec()["tags"]).map(|tag| tag_page(app, tag)).collect();
    let spec_line =
        well_known::spec_link(app).map(|url| format!(" Programs can read the [OpenAPI document]({url})."));
    let text = format!(
        "# API reference\n\n{VERSION_LINE}{}\n\n## Resources\n\n{}\n## Try it\n\n```sh\n{}\n```\n",
        spec_line.unwrap_or_default(),
        indexes::links(app, pages.iter(), false),
        curl(app, "/v1/account", "get", &app.spec()["paths"]["/v1/account"]["get"]),
    );
    pages.insert(
        0,
        Rendered { path: "/docs/reference".into(), summary: "Every operation of the REST API".into(), text },
    );
    pages
}

fn tag_page(app: &App, tag: &Value) -> Rendered {
    let (name, summary) = (text(&tag["name"]), text(&tag["description"]));
    let mut page = format!("# {name} reference\n\n{summary} {VERSION_LINE}\n");
    for (path, method, operation) in spec::operations(app.spec()).filter(|(.., it)| it["tags"][0] == name) {
        page += &section(app, path, method, &spec::inlined(app.spec(), operation));
    }
    Rendered { path: format!("/docs/reference/{}", name.to_lowercase()), summary: summary.into(), text: page }
}

fn section(app: &App, path: &str, method: &str, operation: &Value) -> String {
    let (summary, description) = (text(&operation["summary"]), text(&operation["description"]));
    let mut section = format!("\n## {summary}\n\n`{} {path}`\n\n{description}", method.to_uppercase());
    if let Some(scope) = operation["security"][0]["apiKey"][0].as_str() {
        section += &format!(" It needs the `{scope}` scope.");
    }
    section += &format!("\n{}", field_table(operation));

    let mut responses = operation["responses"].as_object().into_iter().flatten();
    let Some((status, response)) = responses.find(|(status, _)| status.starts_with('2')) else {
        return section;
    };
    section += &format!(
        "\n```sh\n{}\n```\n\nThe answer has status `{status}`.\n",
        curl(app, path, method, operation)
    );
    if let Some(example) = response["content"]["application/json"].get("example") {
        section += &format!("\n```json\n{example:#}\n```\n");
    }
    section
}

fn field_table(operation: &Value) -> String {
    let body = &operation["requestBody"]["content"]["application/json"]["schema"];
    let row = |name: &str, place: &str, required: bool, description: &Value| {
        format!("| `{name}` | {place} | {} | {} |\n", if required { "yes" } else { "no" }, text(description))
    };
    let parameters = items(&operation["parameters"])
        .map(|it| row(text(&it["name"]), text(&it["in"]), it["required"] == true, &it["description"]));
    let fields = body["properties"].as_object().into_iter().flatten().map(|(name, schema)| {
        row(name, "body", items(&body["required"]).any(|it| it == name), &schema["description"])
    });
    let rows: String = parameters.chain(fields).collect();
    if rows.is_empty() {
        rows
    } else {
        format!("\n| Field | In | Required | Meaning |\n|---|---|---|---|\n{rows}")
    }
}

/// The operation as a command in which only the key and ids are left to fill in.
fn curl(app: &App, path: &str, method: &str, operation: &Value) -> String {
    let fill = |segment: &str| match segment.strip_prefix('{') {
        Some(name) => name.trim_end_matches('}').to_uppercase(),
        None => segment.into(),
    };
    let url = app.url(&path.split('/').map(fill).collect::<Vec<_>>().join("/"));
    let mut lines = vec![match method {
        "get" => format!("curl {url}"),
        _ => format!("curl -X {} {url}", method.to_uppercase()),
    }];
    if operation["security"][0].is_object() {
        lines.push(r#"-H "Authorization: Bearer $QUILLBOX_API_KEY""#.into());
    }
    if let Some(mut body) =
        operation["requestBody"]["content"]["application/json"]["example"].as_object().cloned()
    {
        for (name, value) in body.iter_mut().filter(|(name, _)| name.ends_with("_id")) {
            *value = name.to_uppercase().into();
        }
        lines.push(r#"-H "Content-Type: application/json""#.into());
        lines.push(format!("-d '{}'", Value::from(body)));
    }
    lines.join(" \\\n  ")
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
