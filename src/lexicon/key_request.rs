//! The fields by which a new key is given its name, its scopes and its lifetime.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::account::is_admin_scope;
use crate::formats::auth::oauth::strings;
use crate::formats::openapi::Operation;
use crate::formats::schema::{Kind, Shape};
use crate::formats::text::words::Words;
use crate::lexicon::account::{self, body_fields, inputs};

/// `None` if `operation` cannot be asked for such a key.
pub(crate) fn fields<'o>(
    operation: &'o Operation,
    label: &str,
    lifetime: Option<SignedDuration>,
    only_reads: bool,
    now: Timestamp,
) -> Option<Vec<(&'o str, Value)>> {
    let known = inputs(operation);
    let mut names = known.iter().map(|(name, _)| *name);
    let name = names.find(|name| Words::of(name).is_any(&["name", "label", "title", "description"]));
    let mut fields = Vec::from_iter(
        name.or(body_fields(operation).is_empty().then_some("name")).map(|name| (name, label.into())),
    );
    match account::scope_field(operation).and_then(|(name, shape)| Some((name, scopes(&shape, only_reads)?)))
    {
        None if only_reads => return None,
        scopes => fields.extend(scopes),
    }
    if let Some(lifetime) = lifetime {
        let (name, shape) = account::expiry_field(operation)?;
        fields.push((name, expiry(name, &shape, lifetime, now)?));
    }
    Some(fields)
}

/// Every scope but an administrator's, or one that only reads. `None` leaves the product's default.
fn scopes(shape: &Shape, only_reads: bool) -> Option<Value> {
    let items = shape.items();
    let mut known: Vec<&str> =
        items.as_ref().unwrap_or(shape).choices().into_iter().filter_map(Value::as_str).collect();
    if known.is_empty() {
        known = shape.example().map(strings).unwrap_or_default();
    }
    known.retain(|scope| !is_admin_scope(scope));
    let all = known.iter().find(|scope| matches!(**scope, "all" | "*" | "full" | "full_access"));
    let reading = known.iter().rev().find(|scope| Words::of(scope).has_any(&["read", "readonly"]));
    let chosen = if only_reads {
        vec![reading.copied().unwrap_or("read")]
    } else {
        all.map_or(known.clone(), |all| vec![all])
    };
    let last = chosen.last()?;
    Some(match shape.kind() {
        Some(Kind::String) if shape.choices().is_empty() => chosen.join(" ").into(),
        Some(Kind::String) => json!(last),
        Some(Kind::Object) => json!({ "roadtest": chosen }),
        _ => json!(chosen),
    })
}

fn expiry(field: &str, shape: &Shape, lifetime: SignedDuration, now: Timestamp) -> Option<Value> {
    let about = Words::of(&format!("{field} {}", shape.text("description").unwrap_or_default()));
    let (end, days) = (Timestamp::from_second(now.as_second()).ok()? + lifetime, lifetime.as_hours() / 24);
    let counts_days = about.has("day") && !about.has("second");
    let value = match (shape.kind(), shape.text("format")) {
        (_, Some("date")) => (days > 0).then(|| end.strftime("%F").to_string().into())?,
        (Some(Kind::String), None) if counts_days && about.has("number") => {
            (days > 0).then(|| days.to_string().into())?
        }
        (Some(Kind::String), _) => end.to_string().into(),
        _ if Words::of(field).has("at") => end.as_second().into(),
        _ if counts_days => (days > 0).then_some(days.into())?,
        _ if about.has_any(&["ms", "millisecond"]) => (lifetime.as_secs() * 1000).into(),
        _ => lifetime.as_secs().into(),
    };
    shape.accepts(&value).then_some(value)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::schema::Schema;
    use crate::lexicon::labelled::sort;

    #[test]
    fn each_guess_sorts_its_examples() {
        sort(
            "scopes",
            |it| {
                scopes(&Schema::new(json!({"type": "array", "items": {"enum": [it]}})).shape(), true)
                    == Some(json!([it]))
            },
            &["notes:read", "readonly"],
            &["notes:write", "read:admin"],
        );
    }

    #[test]
    fn a_text_field_that_counts_days_gets_no_date() {
        let schema =
            Schema::new(json!({"type": "string", "description": "The number of days that it lasts."}));
        let value =
            expiry("duration", &schema.shape(), SignedDuration::from_hours(48), Timestamp::UNIX_EPOCH);
        assert_eq!(value, Some(json!("2")));
    }
}
