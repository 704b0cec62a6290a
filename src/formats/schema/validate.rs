//! Validation. The schema is first rewritten as plain JSON Schema 2020-12 with no references.
//!
//! The rewrite follows the value: it keeps only the subschemas that some part of the value reaches.
//! So it ends on recursive schemas, and stays small where every schema of a spec refers to every other.

use serde_json::{Map, Value, json};

use super::{Kind, Node, Shape};

const MAX_DEPTH: usize = 64;
const MAX_SUBSCHEMAS: usize = 50_000;
const MAX_MISMATCHES: usize = 100;

/// Decides whether `readOnly` or `writeOnly` properties are excused from `required`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Request,
    Response,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Mismatch {
    /// A JSON pointer into the value.
    pub(crate) pointer: String,
    /// What is wrong, without the value itself.
    pub(crate) message: String,
}

/// The schema could not be applied, so nothing is known about the value.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unusable {
    #[error("the schema is too deep or too large to apply")]
    TooLarge,
    #[error("the schema does not compile: {0}")]
    Invalid(String),
}

impl Shape<'_> {
    /// Where `value` departs from this schema, all its branches considered.
    pub(crate) fn mismatches(&self, value: &Value, direction: Direction) -> Result<Vec<Mismatch>, Unusable> {
        let mut rewrite = Rewrite { direction, budget: MAX_SUBSCHEMAS, depth: 0 };
        let mut parts = vec![Value::Bool(true)];
        for root in &self.roots {
            parts.push(rewrite.schema(*root, &[value], &[])?);
        }
        let validator = jsonschema::options()
            .with_draft(jsonschema::Draft::Draft202012)
            .should_validate_formats(true)
            .offline()
            .build(&json!({"allOf": parts}))
            .map_err(|error| Unusable::Invalid(error.masked().to_string()))?;
        let mismatch = |error: jsonschema::ValidationError| Mismatch {
            pointer: error.instance_path().to_string(),
            message: error.masked().to_string(),
        };
        Ok(validator.iter_errors(value).take(MAX_MISMATCHES).map(mismatch).collect())
    }

    /// Whether `value` may be sent. A schema that cannot be applied refuses nothing.
    pub(crate) fn accepts(&self, value: &Value) -> bool {
        self.mismatches(value, Direction::Request).map_or(true, |found| found.is_empty())
    }
}

struct Rewrite {
    direction: Direction,
    budget: usize,
    depth: usize,
}

impl Rewrite {
    /// `values` are what the schema will be applied to; `open` are the schemas already being applied to them.
    fn schema(&mut self, node: Node, values: &[&Value], open: &[Node]) -> Result<Value, Unusable> {
        let Value::Object(source) = node.value else { return Ok((*node.value != false).into()) };
        if values.is_empty() || open.iter().any(|outer| std::ptr::eq(outer.value, node.value)) {
            return Ok(true.into());
        }
        if self.budget == 0 || self.depth >= MAX_DEPTH {
            return Err(Unusable::TooLarge);
        }
        self.budget -= 1;
        self.depth += 1;
        let mut schema: Map<_, _> =
            source.iter().filter_map(|(key, value)| assertion(key, value, source)).collect();
        let open = [open, &[node]].concat();
        self.add_combinations(&mut schema, node, values, &open)?;
        self.add_properties(&mut schema, node, values)?;
        self.add_required(&mut schema, node, open);
        self.add_items(&mut schema, node, values)?;
        self.depth -= 1;
        let nullable = ["nullable", "x-nullable"].iter().any(|key| node.value[key] == true);
        Ok(if nullable { json!({"if": {"type": "null"}, "else": schema}) } else { schema.into() })
    }

    fn add_combinations(
        &mut self,
        schema: &mut Map<String, Value>,
        node: Node,
        values: &[&Value],
        open: &[Node],
    ) -> Result<(), Unusable> {
        for keyword in ["allOf", "anyOf", "oneOf"] {
            let target = if keyword == "allOf" { node.target() } else { None };
            let branches =
                target.into_iter().chain(node.list(keyword)).map(|branch| self.schema(branch, values, open));
            let branches = branches.collect::<Result<Vec<_>, _>>()?;
            // A discriminator tells apart branches that overlap, so more than one may fit.
            let keyword =
                if keyword == "oneOf" && node.get("discriminator").is_some() { "anyOf" } else { keyword };
            if !branches.is_empty() {
                schema.insert(keyword.into(), branches.into());
            }
        }
        for keyword in ["not", "if", "then", "else"] {
            if let Some(child) = node.get(keyword) {
                schema.insert(keyword.into(), self.schema(child, values, open)?);
            }
        }
        Ok(())
    }

    fn add_properties(
        &mut self,
        schema: &mut Map<String, Value>,
        node: Node,
        values: &[&Value],
    ) -> Result<(), Unusable> {
        let members = || values.iter().filter_map(|value| value.as_object()).flatten();
        let mut properties = Map::new();
        for (name, child) in node.value["properties"].as_object().into_iter().flatten() {
            let reached: Vec<&Value> = values.iter().filter_map(|value| value.get(name)).collect();
            if !reached.is_empty() {
                properties.insert(name.clone(), self.schema(node.at(child), &reached, &[])?);
            }
        }
        let mut patterns = Map::new();
        for (pattern, child) in node.value["patternProperties"].as_object().into_iter().flatten() {
            let reached: Vec<&Value> = members().map(|(_, value)| value).collect();
            patterns.insert(pattern.clone(), self.schema(node.at(child), &reached, &[])?);
        }
        for keyword in ["additionalProperties", "unevaluatedProperties"] {
            if let Some(child) = node.get(keyword) {
                let unlisted = members().filter(|(name, _)| !properties.contains_key(*name));
                let reached: Vec<&Value> = unlisted.map(|(_, value)| value).collect();
                schema.insert(keyword.into(), self.schema(child, &reached, &[])?);
            }
        }
        for (keyword, map) in [("properties", properties), ("patternProperties", patterns)] {
            if !map.is_empty() {
                schema.insert(keyword.into(), map.into());
            }
        }
        Ok(())
    }

    /// Any of the `open` schemas may excuse a property, as when `required` is in another branch of an `allOf`.
    fn add_required(&self, schema: &mut Map<String, Value>, node: Node, open: Vec<Node>) {
        let Some(names) = node.value["required"].as_array() else { return };
        let excuse = if self.direction == Direction::Request { "readOnly" } else { "writeOnly" };
        let shape = Shape::of(open.into_iter().rev().collect());
        let excused = |name: &str| shape.property(name).is_some_and(|property| property.flag(excuse));
        let names: std::collections::BTreeSet<_> =
            names.iter().filter_map(Value::as_str).filter(|name| !excused(name)).collect();
        schema.insert("required".into(), names.into_iter().collect());
    }

    fn add_items(
        &mut self,
        schema: &mut Map<String, Value>,
        node: Node,
        values: &[&Value],
    ) -> Result<(), Unusable> {
        let elements: Vec<&Value> = values.iter().filter_map(|value| value.as_array()).flatten().collect();
        // Before 2020-12 a tuple was written as a list under `items`.
        let tuple =
            node.list("prefixItems").chain(node.list("items")).map(|item| self.schema(item, &elements, &[]));
        let tuple = tuple.collect::<Result<Vec<_>, _>>()?;
        if !tuple.is_empty() {
            schema.insert("prefixItems".into(), tuple.into());
        }
        let rest = if node.value["items"].is_array() { "additionalItems" } else { "items" };
        for (written, keyword) in [(rest, "items"), ("contains", "contains")] {
            if let Some(child) = node.get(written) {
                schema.insert(keyword.into(), self.schema(child, &elements, &[])?);
            }
        }
        Ok(())
    }
}

/// A keyword that holds no subschema, in its 2020-12 form. A malformed one is dropped.
fn assertion(key: &str, value: &Value, source: &Map<String, Value>) -> Option<(String, Value)> {
    let is_type = |name: &Value| name.as_str().is_some_and(|name| name.parse::<Kind>().is_ok());
    let exclusive = |flag: &str| source.get(flag) == Some(&Value::Bool(true));
    let key = match key {
        "minimum" if exclusive("exclusiveMinimum") => "exclusiveMinimum",
        "maximum" if exclusive("exclusiveMaximum") => "exclusiveMaximum",
        other => other,
    };
    let sound = match key {
        "type" => {
            is_type(value)
                || value.as_array().is_some_and(|names| !names.is_empty() && names.iter().all(is_type))
        }
        "const" => true,
        "enum" => value.as_array().is_some_and(|choices| !choices.is_empty()),
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => value.is_number(),
        "multipleOf" => value.as_f64().is_some_and(|step| step > 0.0),
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties" => {
            value.is_u64()
        }
        "uniqueItems" => value.is_boolean(),
        "dependentRequired" => value.is_object(),
        "format" => value.is_string(),
        "pattern" => value.is_string() && jsonschema::validator_for(&json!({"pattern": value})).is_ok(),
        _ => false,
    };
    sound.then(|| (key.to_owned(), value.clone()))
}
