//! Reads whose last variable comes from an earlier read: of what lies inside the drive's own objects, such as
//! `GET /folders/{own}/files/{name}`, and of a catalogue's items.

use serde_json::Value;

use super::Planner;
use super::values::reference_to;
use crate::drive::act::Account;
use crate::drive::persona::Persona;
use crate::drive::surface::Draft;
use crate::formats::openapi::path_variables;
use crate::formats::paging;
use crate::formats::schema::{Field, Shape};
use crate::formats::text::data::{last_key, plain_text, walk};
use crate::formats::text::words;
use crate::lexicon::fields;
use crate::trace::Exchange;

/// How much of one answer is searched for a value.
const MOST_VALUES: usize = 300;

impl Planner<'_> {
    /// Completes a draft that lacks only its last variable, from the `answers` to reads inside the same object.
    pub(super) fn fill_from_inside(&self, mut draft: Draft, answers: &[&Exchange]) -> Option<Draft> {
        let path = draft.operation.as_ref()?.path.clone();
        let name = path_variables(&path).pop().filter(|name| !draft.path.contains_key(*name))?;
        draft.path.insert(name.to_owned(), "-".to_owned());
        let holder = self.executor().outermost_holder_of(&draft.url().ok()?)?;
        let holder = self.session.gate.ledger().get(holder)?;
        let inside = answers.iter().filter(|answer| holder.holds(&answer.request.url));
        let shown = inside.filter_map(|answer| answer.json()).find_map(|body| named_in(body, name));
        let is_user = fields::names_user(name);
        let own_name =
            if is_user { self.session.known.slot::<Persona>().get().map(|it| it.username) } else { None };
        draft.path.insert(name.to_owned(), own_name.or_else(|| self.own_value_of(name)).or(shown)?);
        Some(draft)
    }

    /// Completes the read of one item of a catalogue, from the first that its list gave among `answers`.
    pub(super) fn fill_from_catalogue(&self, mut draft: Draft, answers: &[&Exchange]) -> Option<Draft> {
        let path = draft.operation.as_ref()?.path.clone();
        let (above, last) = path.trim_end_matches('/').rsplit_once('/')?;
        let name = last.strip_prefix('{')?.strip_suffix('}')?;
        let list =
            self.inventory.lists.iter().find(|list| list.operation.path.trim_end_matches('/') == above)?;
        if !list.is_catalogue() || self.judge().account != Account::Own {
            return None;
        }
        let answer = answers.iter().find(|answer| answer.why.operation == Some(list.operation.label()))?;
        let shape = Shape::default();
        let field = Field::new(name, &shape);
        let item = reference_to(paging::items(answer.json()?)?.first()?, &field)?;
        draft.path.insert(name.to_owned(), plain_text(&item));
        Some(draft)
    }

    /// What an object of the drive's is addressed by under a variable of this name.
    fn own_value_of(&self, name: &str) -> Option<String> {
        let is_named_so = |object: &&super::Object| {
            let read = self.inventory.resource(&object.noun).and_then(|resource| resource.read.as_ref());
            read.is_some_and(|read| path_variables(&read.path).pop() == Some(name))
        };
        let objects = self.objects();
        objects
            .iter()
            .filter(is_named_so)
            .map(|object| object.key())
            .find(|key| is_handle(name, key))
            .map(|key| plain_text(&key))
    }
}

fn named_in(body: &Value, name: &str) -> Option<String> {
    let mut fields = walk(body).take(MOST_VALUES);
    let (_, value) =
        fields.find(|(pointer, value)| words::same(&last_key(pointer), name) && is_handle(name, value))?;
    Some(plain_text(value))
}

/// A bare `id` or a number could as well be that of another kind of thing, which the product may look up anywhere.
fn is_handle(name: &str, value: &Value) -> bool {
    !crate::formats::record::ends_in_id(name)
        && value.as_str().is_some_and(|text| text.parse::<u64>().is_err() && !text.is_empty())
}
