//! MCP-06: input schemas are typed and tight.

use serde_json::Value;

use crate::formats::mcp::tool::{Parameter, Tool};
use crate::formats::schema::{Kind, Schema, Shape};
use crate::formats::text::pattern::pattern;
use crate::grade::views::Mcp;
use crate::grade::{Class, Clause, Finding, Rule, Verdict, Views};
use crate::trace::{Purpose, ToolFault};

pub(super) const RULE: Rule = Rule {
    id: "MCP-06",
    class: Class::Recommended,
    title: "Tool inputs are strictly typed",
    method: "A tool is sound if each parameter has a type and a description, each one called required is listed so, \
        each text whose description lists its values is an enum, and, without parameters, its schema forbids extra \
        fields. All sound: pass. Under half: fail. Strict: a call with an extra field is really refused.",
    advice: "Type and describe each parameter, list fixed values as an `enum`, and set `additionalProperties: false`.",
    grade: |views| views.with_tools(RULE.id, |mcp| grade(views, mcp)),
};

fn grade(views: &Views<'_>, mcp: &Mcp<'_>) -> Finding {
    mcp.score_tools("have a typed, tight input schema", Verdict::of_majority, flaw)
        .strict(refuses_extras(views, mcp))
}

fn flaw(tool: &Tool) -> Option<String> {
    if tool.input_schema()["type"] != "object" {
        return Some("inputSchema is not a schema of type object".to_owned());
    }
    if tool.input_schema().get("properties").is_some_and(|properties| !properties.is_object()) {
        return Some("its `properties` is no object".to_owned());
    }
    let schema = Schema::new(tool.input_schema().clone());
    let (shape, parameters) = (schema.shape(), tool.parameters());
    if shape.property_names().is_empty() {
        let is_closed = ["additionalProperties", "unevaluatedProperties"]
            .iter()
            .any(|key| shape.keyword(key) == Some(&Value::Bool(false)));
        return (!is_closed && shape.keyword("maxProperties").is_none_or(|most| most != 0))
            .then(|| "takes any field".to_owned());
    }
    parameters.iter().find_map(|parameter| {
        let flaw = parameter_flaw(parameter, &shape.property(parameter.name).unwrap_or_default())?;
        Some(format!("`{}` {flaw}", parameter.name))
    })
}

fn parameter_flaw(parameter: &Parameter, shape: &Shape) -> Option<&'static str> {
    let description = shape.text("description").unwrap_or_default().trim();
    let called_required = parameter.schema["required"] == true
        || pattern!(r"^required\b|\(required\)|\. required\.?$").is_match(description);
    let lists_values = pattern!(
        r#"\b(one of|(allowed|valid|possible|accepted) values( are)?|options( are)?)(:| ['"`])|\b(either|must be) ['"`][\w-]+['"`],? or ['"`]|\bone of \w+, \w+"#
    );
    let is_free_text = shape.kind() == Some(Kind::String)
        && shape.choices().is_empty()
        && shape.keyword("pattern").is_none();
    match shape.kind() {
        None => Some("has no type"),
        _ if description.is_empty() => Some("has no description"),
        _ if called_required && !parameter.required => Some("is not listed as required"),
        _ if is_free_text && lists_values.is_match(description) => Some("lists its values without an enum"),
        _ => None,
    }
}

fn refuses_extras(views: &Views<'_>, mcp: &Mcp<'_>) -> Clause {
    let text = "A call with an extra field is refused";
    let tries = mcp
        .calls
        .iter()
        .filter(|call| matches!(call.why.purpose, Purpose::McpFault { fault: ToolFault::ExtraField, .. }));
    let tries: Vec<_> =
        tries.filter(|call| call.why.control.is_some() && call.inconclusive().is_none()).collect();
    if tries.is_empty() {
        return Clause::unchecked(
            text,
            views.why_not(RULE.id, "No tool that forbids extra fields could be called safely."),
        );
    }
    let lax: Vec<_> = tries
        .iter()
        .filter(|call| call.worked())
        .map(|call| format!("`{}` took one", call.label()))
        .collect();
    super::none_of(text, &lax, tries.iter().map(|call| call.seq))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn flaw_of(parameter: Value) -> Option<String> {
        flaw(&Tool(json!({"inputSchema": {
            "type": "object", "properties": {"p": parameter}, "$defs": {"Kind": {"enum": ["a"], "description": "A kind."}},
        }})))
    }

    #[test]
    fn types_and_descriptions_count_through_references_and_unions() {
        assert_eq!(flaw_of(json!({"$ref": "#/$defs/Kind"})), None);
        assert_eq!(
            flaw_of(
                json!({"anyOf": [{"type": "null"}, {"type": "string"}], "description": "One of your lists."})
            ),
            None
        );
    }

    #[test]
    fn each_kind_of_looseness_is_named() {
        for (parameter, named) in [
            (json!({"type": "int", "description": "d"}), "has no type"),
            (json!({"type": "string"}), "has no description"),
            (json!({"type": "string", "description": "Required. The id."}), "is not listed as required"),
            (
                json!({"type": "string", "description": "One of: asc, desc"}),
                "lists its values without an enum",
            ),
        ] {
            assert_eq!(flaw_of(parameter), Some(format!("`p` {named}")));
        }
    }
}
