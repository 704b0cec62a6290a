//! Whether a document is valid OpenAPI: each object against `structure.yaml`, and each reference followed.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{Spec, Version, constraints};
use crate::formats::schema::Node;
use crate::formats::text::data::{self, pointer_token};
use crate::formats::text::pattern::pattern;

/// One way in which a document breaks the OpenAPI specification.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Defect {
    /// A JSON pointer, after the document's URL unless that is the root document.
    pub(crate) pointer: String,
    pub(crate) message: String,
}

#[derive(Debug)]
struct Rule {
    form: String,
    required: bool,
}

/// For each kind of object, the rule for each of its fields in one version.
type Grammar = HashMap<String, HashMap<String, Rule>>;

impl Spec {
    /// A reference into a document that is still missing is not a defect: ask why it is missing.
    pub(crate) fn defects(&self) -> Vec<Defect> {
        let grammar = grammar(self.version);
        let mut check = Check {
            spec: self,
            grammar: &grammar,
            pending: Vec::new(),
            seen: HashSet::new(),
            defects: Vec::new(),
        };
        check.pending.push((self.root.node(), String::new(), "root"));
        while let Some((node, pointer, form)) = check.pending.pop() {
            check.value(node, &pointer, form);
        }
        check.defects.reverse();
        check.defects
    }
}

struct Check<'a> {
    spec: &'a Spec,
    grammar: &'a Grammar,
    pending: Vec<(Node<'a>, String, &'a str)>,
    /// Objects that were checked, since references can lead to one many times.
    seen: HashSet<*const Value>,
    defects: Vec<Defect>,
}

impl<'a> Check<'a> {
    fn report(&mut self, pointer: &str, message: impl Into<String>) {
        self.defects.push(Defect { pointer: pointer.to_owned(), message: message.into() });
    }

    fn value(&mut self, node: Node<'a>, pointer: &str, form: &'a str) {
        let version = self.spec.version;
        // JSON Schema lets a type be a list of types, and so did Swagger, where `items` may be a list too.
        let may_be_a_list = version != Version::V3_0 && form.starts_with("object|")
            || version == Version::V2 && pointer.ends_with("/items");
        let element = form.strip_suffix("[]").or(may_be_a_list.then_some(form));
        let wanted = match (node.value, element, form.strip_suffix("{}")) {
            (Value::Array(items), Some(form), _) => {
                let items = items.iter().enumerate();
                return self
                    .pending
                    .extend(items.map(|(index, item)| (node.at(item), format!("{pointer}/{index}"), form)));
            }
            (Value::Object(members), _, Some(form)) => {
                let at = |key| format!("{pointer}/{}", pointer_token(key));
                return self
                    .pending
                    .extend(members.iter().map(|(key, member)| (node.at(member), at(key), form)));
            }
            _ if form.ends_with("[]") => "a list".to_owned(),
            (_, _, Some(_)) => "an object".to_owned(),
            (Value::Object(_), ..) if self.grammar.contains_key(form) => {
                return self.object(node, pointer, form);
            }
            (Value::Bool(_), ..)
                if form == "schema"
                    && (version >= Version::V3_1 || pointer.ends_with("/additionalProperties")) =>
            {
                return;
            }
            (value, ..) => match form {
                "any" => return,
                "text" if value.is_string() => return,
                "flag" if value.is_boolean() => return,
                "number" if value.is_number() => return,
                "text" => "a string".to_owned(),
                "flag" => "true or false".to_owned(),
                "number" => "a number".to_owned(),
                _ if self.grammar.contains_key(form) => "an object".to_owned(),
                choices if choices.split('|').any(|choice| value == choice) => return,
                choices => format!("one of {}", choices.replace('|', ", ")),
            },
        };
        self.report(pointer, format!("must be {wanted}"));
    }

    fn object(&mut self, node: Node<'a>, pointer: &str, kind: &'a str) {
        let own_dialect =
            node.get("$schema").is_some() || self.spec.document().get("jsonSchemaDialect").is_some();
        if !self.seen.insert(node.value)
            || kind == "schema" && own_dialect && self.spec.version >= Version::V3_1
        {
            return;
        }
        let rules = &self.grammar[kind];
        if let Some(reference) = node.reference()
            && rules.contains_key("$ref")
        {
            return self.reference(node, pointer, reference, kind);
        }
        let mut absent: Vec<_> =
            rules.iter().filter(|(key, rule)| rule.required && node.get(key).is_none()).collect();
        absent.sort_by_key(|(key, _)| *key);
        for (key, _) in absent {
            self.report(pointer, format!("lacks the required field `{key}`"));
        }
        if let Some(message) = constraints::fault(kind, node, self.spec.version) {
            self.report(pointer, message);
        }
        for (key, member) in
            node.value.as_object().into_iter().flatten().filter(|(key, _)| !key.starts_with("x-"))
        {
            let pointer = format!("{pointer}/{}", pointer_token(key));
            match rules.get(key).or_else(|| rules.get("*")) {
                Some(rule) if key_is_well_formed(kind, key) => {
                    self.pending.push((node.at(member), pointer, &rule.form))
                }
                _ => self.report(&pointer, format!("is not allowed here in {}", self.spec.version)),
            }
        }
    }

    fn reference(&mut self, node: Node<'a>, pointer: &str, reference: &str, kind: &'a str) {
        let fragment = reference.split_once('#').map_or("", |(_, fragment)| fragment);
        let unfetched = |url| !self.spec.root.documents().holds(&url);
        match node.target() {
            Some(target) => {
                let elsewhere = target.url().filter(|url| Some(*url) != self.spec.root.node().url());
                self.pending.push((
                    target,
                    elsewhere.map_or(fragment.to_owned(), |url| format!("{url}#{fragment}")),
                    kind,
                ));
            }
            None if node.foreign_document().is_some_and(unfetched) => {}
            None => self.report(&format!("{pointer}/$ref"), format!("leads nowhere: {reference}")),
        }
    }
}

fn key_is_well_formed(kind: &str, key: &str) -> bool {
    match kind {
        "paths" => key.starts_with('/'),
        "responses" => pattern!("^(default|[1-5]([0-9]{2}|(?-i:XX)))$").is_match(key),
        _ => true,
    }
}

fn grammar(version: Version) -> Grammar {
    let written = data::parse(include_str!("structure.yaml")).expect("structure.yaml is valid YAML");
    let rules = |fields: &Value| {
        let rule = |(key, written): (&String, &Value)| {
            let mut variants = written.as_array().map_or(std::slice::from_ref(written), Vec::as_slice).iter();
            Some((key.clone(), variants.find_map(|variant| rule_in(version, variant.as_str()?))?))
        };
        fields.as_object().into_iter().flatten().filter_map(rule).collect()
    };
    written.as_object().into_iter().flatten().map(|(kind, fields)| (kind.clone(), rules(fields))).collect()
}

/// Reads `TYPE [VERSIONS] [required [VERSIONS]]`. `None` if the field does not exist in `version`.
fn rule_in(version: Version, written: &str) -> Option<Rule> {
    let name = version.to_string();
    let number = name.rsplit(' ').next()?;
    let covers = |range: &str| match range.split_once('-') {
        Some((first, last)) => first <= number && (last.is_empty() || number <= last),
        None => range.is_empty() || range == number,
    };
    let (allowed, required) =
        written.split_once(" required").map_or((written, None), |(a, b)| (a, Some(b.trim())));
    let (form, versions) = allowed.split_once(' ').unwrap_or((allowed, ""));
    covers(versions).then(|| Rule { form: form.to_owned(), required: required.is_some_and(covers) })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn defects(version: &str, schema: Value) -> Vec<String> {
        let document = json!({"openapi": version, "info": {"title": "t", "version": "1"}, "paths": {},
            "components": {"schemas": {"S": schema}}});
        let spec = Spec::new("http://api.test/".parse().unwrap(), document).unwrap();
        spec.defects().into_iter().map(|defect| defect.pointer.replace("/components/schemas/S", "")).collect()
    }

    #[test]
    fn each_version_has_its_own_schema_dialect() {
        let old = json!({"type": "number", "nullable": true, "minimum": 0, "exclusiveMinimum": true});
        let new = json!({"type": ["string", "null"], "const": "a", "properties": {"any": true}});
        assert!(defects("3.0.3", old.clone()).is_empty() && defects("3.1.0", new.clone()).is_empty());
        assert_eq!(defects("3.1.0", old), ["/exclusiveMinimum"]);
        assert_eq!(defects("3.0.3", new), ["/type", "/properties/any", "/const"]);
    }

    #[test]
    fn a_dangling_reference_is_a_defect_and_a_cycle_is_not() {
        let schema = json!({"items": {"$ref": "#/components/schemas/S"}, "not": {"$ref": "#/nowhere"}});
        assert_eq!(defects("3.1.0", schema), ["/not/$ref"]);
        assert!(defects("3.1.0", json!({"$ref": "unfetched.json"})).is_empty());
    }

    #[test]
    fn every_type_in_the_grammar_exists() {
        let grammar = grammar(Version::V3_2);
        for rule in grammar.values().flat_map(HashMap::values) {
            let form = rule.form.trim_end_matches(['[', ']', '{', '}']);
            let known = ["text", "flag", "number", "any"].contains(&form) || form.contains('|');
            assert!(known || grammar.contains_key(form), "{form}");
        }
    }
}
