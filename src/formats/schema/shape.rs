//! A flat view of a schema, with `$ref` and `allOf` merged and one branch of each `anyOf` or `oneOf` taken.

use serde_json::Value;

use super::Node;

/// The most subschemas merged into one view.
const MAX_PARTS: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Kind {
    Object,
    Array,
    String,
    Integer,
    Number,
    Boolean,
    Null,
}

impl Kind {
    pub(crate) fn of(value: &Value) -> Self {
        match value {
            Value::Object(_) => Self::Object,
            Value::Array(_) => Self::Array,
            Value::String(_) => Self::String,
            Value::Number(number) if number.is_f64() => Self::Number,
            Value::Number(_) => Self::Integer,
            Value::Bool(_) => Self::Boolean,
            Value::Null => Self::Null,
        }
    }
}

/// The default shape says nothing, so any value fits it.
#[derive(Clone, Default)]
pub(crate) struct Shape<'a> {
    /// The schemas as written; all of them apply.
    pub(super) roots: Vec<Node<'a>>,
    parts: Vec<Node<'a>>,
}

impl<'a> Shape<'a> {
    pub(super) fn of(roots: Vec<Node<'a>>) -> Self {
        Self::picking(roots, &mut |_| 0)
    }

    /// `pick` is given the number of branches other than `null`, and chooses one.
    pub(super) fn picking(roots: Vec<Node<'a>>, pick: &mut dyn FnMut(usize) -> usize) -> Self {
        let mut parts: Vec<Node<'a>> = Vec::new();
        let mut pending: Vec<Node<'a>> = roots.iter().rev().copied().collect();
        while parts.len() < MAX_PARTS
            && let Some(node) = pending.pop()
        {
            if parts.iter().any(|part| std::ptr::eq(part.value, node.value)) {
                continue;
            }
            parts.push(node);
            let mut next: Vec<Node<'a>> = node.target().into_iter().chain(node.list("allOf")).collect();
            for keyword in ["oneOf", "anyOf"] {
                let branches: Vec<_> =
                    node.list(keyword).filter(|branch| branch.value["type"] != "null").collect();
                if !branches.is_empty() {
                    next.extend(branches.get(pick(branches.len())));
                }
            }
            // A parent that only maps to its children stands for one of them, unless it was reached through one.
            let children = mapped_schemas(node);
            let is_reached = |child: &Node| parts.iter().any(|part| std::ptr::eq(part.value, child.value));
            let has_branches = node.get("oneOf").or(node.get("anyOf")).is_some();
            let is_inherited = parts
                .iter()
                .any(|part| part.list("allOf").nth(1).is_some() && !std::ptr::eq(part.value, node.value));
            if !children.is_empty() && !has_branches && !is_inherited && !children.iter().any(is_reached) {
                next.extend(children.get(pick(children.len())));
            }
            pending.extend(next.into_iter().rev());
        }
        Self { roots, parts }
    }

    /// Each value that the merged schemas give to `keyword`, outermost first.
    pub(crate) fn keywords(&self, keyword: &str) -> impl Iterator<Item = &'a Value> {
        self.parts.iter().filter_map(move |part| part.value.get(keyword))
    }

    pub(crate) fn keyword(&self, keyword: &str) -> Option<&'a Value> {
        self.keywords(keyword).next()
    }

    pub(crate) fn text(&self, keyword: &str) -> Option<&'a str> {
        self.keywords(keyword).find_map(Value::as_str)
    }

    pub(crate) fn flag(&self, keyword: &str) -> bool {
        self.keywords(keyword).any(|value| *value == true)
    }

    /// The declared type other than `null`, or the one that the other keywords imply.
    pub(crate) fn kind(&self) -> Option<Kind> {
        let declared: Vec<Kind> = self
            .keywords("type")
            .flat_map(|names| names.as_array().map_or(std::slice::from_ref(names), Vec::as_slice))
            .filter_map(|name| name.as_str()?.parse().ok())
            .collect();
        let implied = |keyword, kind| self.keyword(keyword).map(|_| kind);
        match declared.iter().find(|kind| **kind != Kind::Null) {
            Some(Kind::Number) if declared.contains(&Kind::Integer) => Some(Kind::Integer),
            Some(kind) => Some(*kind),
            None => (declared.first().copied())
                .or_else(|| implied("properties", Kind::Object))
                .or_else(|| implied("items", Kind::Array))
                .or_else(|| (!self.required().is_empty()).then_some(Kind::Object))
                .or_else(|| self.choices().first().map(|choice| Kind::of(choice))),
        }
    }

    /// The values of `const` or `enum`, without null.
    pub(crate) fn choices(&self) -> Vec<&'a Value> {
        match self.keyword("const") {
            Some(only) => vec![only],
            None => {
                let listed = self.keywords("enum").find_map(Value::as_array);
                listed.into_iter().flatten().filter(|choice| !choice.is_null()).collect()
            }
        }
    }

    /// The property that tells the branches apart, and its value for the one that this view has taken.
    pub(super) fn discriminator(&self) -> Option<(&'a str, &'a str)> {
        let owner = self.parts.iter().find(|part| part.value.get("discriminator").is_some())?;
        let discriminator = &owner.value["discriminator"];
        // Swagger gives only the property's name.
        let property = discriminator["propertyName"].as_str().or(discriminator.as_str())?;
        let is_taken = |node: &Node| self.parts.iter().any(|part| std::ptr::eq(part.value, node.value));
        let mapping = discriminator["mapping"].as_object().into_iter().flatten();
        let mapped =
            mapping.filter(|(_, target)| mapped_schema(*owner, target).is_some_and(|it| is_taken(&it)));
        // A parent that maps to itself is also a part of each child.
        let mapped = mapped.min_by_key(|(_, target)| {
            mapped_schema(*owner, target).is_some_and(|it| std::ptr::eq(it.value, owner.value))
        });
        let by_name = || {
            let branch = owner.list("oneOf").chain(owner.list("anyOf")).find(is_taken);
            let reference = branch.map_or_else(|| self.text("$ref"), Node::reference)?;
            self.property(property)
                .is_none_or(|it| it.choices().is_empty())
                .then_some(reference.rsplit('/').next()?)
        };
        Some((property, mapped.map(|(value, _)| value.as_str()).or_else(by_name)?))
    }

    pub(crate) fn example(&self) -> Option<&'a Value> {
        let listed = || self.keywords("examples").find_map(|examples| examples.get(0));
        self.keyword("example").or_else(listed).or_else(|| self.keyword("x-example"))
    }

    pub(crate) fn required(&self) -> Vec<&'a str> {
        self.keywords("required").filter_map(Value::as_array).flatten().filter_map(Value::as_str).collect()
    }

    pub(crate) fn property_names(&self) -> Vec<&'a str> {
        let mut seen = std::collections::HashSet::new();
        let names = self.keywords("properties").filter_map(Value::as_object).flat_map(|map| map.keys());
        names.map(String::as_str).filter(|name| seen.insert(*name)).collect()
    }

    /// Its one property, if it has no other but the id that Relay adds to the input of each mutation.
    pub(crate) fn only_property(&self) -> Option<&'a str> {
        let mut names = self.property_names().into_iter().filter(|name| *name != "clientMutationId");
        names.next().filter(|_| names.next().is_none())
    }

    pub(crate) fn properties(&self) -> impl Iterator<Item = (&'a str, Shape<'a>)> {
        self.property_names().into_iter().filter_map(|name| Some((name, self.property(name)?)))
    }

    pub(crate) fn property(&self, name: &str) -> Option<Shape<'a>> {
        self.gather(|part| part.get("properties")?.get(name))
    }

    /// The shape of an array's elements.
    pub(crate) fn items(&self) -> Option<Shape<'a>> {
        self.gather(|part| part.get("items").filter(|items| items.value.is_object()))
    }

    /// The shape of the element at `index`, which differs from `items` in a tuple.
    pub(super) fn item(&self, index: usize) -> Option<Shape<'a>> {
        self.gather(|part| part.list("prefixItems").chain(part.list("items")).nth(index))
            .or_else(|| self.items())
    }

    /// The shape of properties that are not listed.
    pub(super) fn other_properties(&self) -> Option<Shape<'a>> {
        self.gather(|part| part.get("additionalProperties").filter(|other| other.value.is_object()))
    }

    fn gather(&self, select: impl Fn(Node<'a>) -> Option<Node<'a>>) -> Option<Shape<'a>> {
        let roots: Vec<_> = self.parts.iter().copied().filter_map(select).collect();
        (!roots.is_empty()).then(|| Self::of(roots))
    }
}

/// The schemas in the mapping of this one's discriminator.
fn mapped_schemas(node: Node<'_>) -> Vec<Node<'_>> {
    let mapping = node.value["discriminator"]["mapping"].as_object().into_iter().flatten();
    mapping.filter_map(|(_, target)| mapped_schema(node, target)).collect()
}

/// A mapping gives a reference, or the name of a component.
fn mapped_schema<'a>(owner: Node<'a>, target: &Value) -> Option<Node<'a>> {
    let target = target.as_str()?;
    owner.follow(target).or_else(|| owner.follow(&format!("#/components/schemas/{target}")))
}
