//! Places in a value and in its schema, named by the keys and indexes that lead to them.

use serde_json::Value;

use super::Shape;
use crate::formats::text::data::pointer_token;

pub(crate) fn get<'v>(root: &'v Value, path: &[impl AsRef<str>]) -> Option<&'v Value> {
    root.pointer(&pointer(path))
}

/// Sets the value at `path`, making the objects that lead to it.
pub(crate) fn set(root: &mut Value, path: &[impl AsRef<str>], value: Value) {
    let mut place = root;
    for key in path.iter().map(AsRef::as_ref) {
        let index = key.parse::<usize>().ok();
        if index == Some(0) && (place.is_null() || place.as_array().is_some_and(Vec::is_empty)) {
            *place = Value::Array(vec![Value::Null]);
        }
        let index = index.filter(|index| place.as_array().is_some_and(|items| *index < items.len()));
        if index.is_none() && !place.is_object() {
            *place = Value::Object(Default::default());
        }
        place = match index {
            Some(index) => &mut place[index],
            None => &mut place[key],
        };
    }
    *place = value;
}

pub(crate) fn remove(root: &mut Value, path: &[impl AsRef<str>]) {
    if let Some((name, parent)) = path.split_last()
        && let Some(Value::Object(members)) = root.pointer_mut(&pointer(parent))
    {
        members.shift_remove(name.as_ref());
    }
}

pub(crate) fn shape_at<'a>(root: Shape<'a>, path: &[String]) -> Option<Shape<'a>> {
    path.iter().try_fold(root, |shape, key| {
        shape.property(key).or_else(|| key.parse::<usize>().ok().and(shape.items()))
    })
}

fn pointer(path: &[impl AsRef<str>]) -> String {
    path.iter().map(|key| format!("/{}", pointer_token(key.as_ref()))).collect()
}
