//! What the drive made over MCP, and how it comes to be sure of a thing's id.

use serde_json::Value;

use super::arguments::Arguments;
use super::connection::Connection;
use crate::drive::Session;
use crate::formats::data::{plain_text, walk};
use crate::formats::mcp::naming::Action;
use crate::formats::mcp::resources::{Resource, resources};
use crate::formats::mcp::result::written_texts;
use crate::formats::mcp::tool::Tool;
use crate::formats::pattern::pattern;
use crate::formats::record::Record;
use crate::formats::words::Words;
use crate::trace::{EntryId, McpCall, Stop};

/// Something that the drive made over MCP.
#[derive(Clone, Debug)]
pub(crate) struct Made {
    pub entry: EntryId,
    /// What the tools call it, such as `note`.
    pub subject: String,
    pub id: Value,
    /// Its fields, as sent and as returned.
    pub fields: Value,
    /// The id was seen together with what the drive wrote, so it cannot be that of something else.
    pub proven: bool,
}

const NAMES: [&str; 5] = ["key", "name", "slug", "title", "path"];

/// As in "Created note 7" or "Saved (id: n_12)".
fn id_in_prose(text: &str) -> Option<Value> {
    let labelled = pattern!(r#"(?:\bid\b[\s:="'`]{1,4}|#)([a-z0-9][\w-]*)"#).captures(text);
    let found = labelled.or_else(|| {
        pattern!(r"^(?:created|added|saved|stored)\s+(?:\w+\s+){1,2}?([\w-]*\d[\w-]*)").captures(text)
    });
    Some(found?[1].into())
}

impl Connection {
    /// Writes what a driver's call made into the ledger, with its removal if its id is sure. Gives that id.
    pub fn enter(
        &self,
        session: &Session,
        entry: EntryId,
        tool: &Tool,
        created: &McpCall,
    ) -> Result<Option<Value>, Stop> {
        let all = resources(&self.tools);
        let resource = all.iter().find(|resource| resource.tools.iter().any(|it| it.name() == tool.name()));
        let made = resource.and_then(|resource| Some((resource, Made::by(created, entry, resource)?)));
        let Some((resource, made)) = made.filter(|(_, made)| !made.id.is_null()) else {
            return session.gate.ledger().made(entry, Vec::new(), None).map(|()| None);
        };
        let own = [made.clone()];
        let delete = resource.tool(Action::Delete).filter(|_| made.proven);
        let removal = delete.and_then(|tool| {
            Some(self.removal(tool, Arguments::new(session).with(&own).for_own(tool, &made)?))
        });
        session.gate.ledger().made(entry, if made.proven { made.ids() } else { Vec::new() }, removal)?;
        Ok(Some(made.id))
    }
}

impl Made {
    /// What a create that worked has made, as far as its own answer tells.
    pub(super) fn by(created: &McpCall, entry: EntryId, resource: &Resource<'_>) -> Option<Self> {
        let (result, arguments) =
            (created.tool_result().filter(|_| created.worked())?, created.arguments().clone());
        let data = result.data();
        let id =
            Record::in_answer(&data, &resource.subject).id().cloned().or_else(|| id_in_prose(&result.text()));
        let id = id.or_else(|| Record::in_answer(&arguments, &resource.subject).first_of(&NAMES).cloned());
        let mut made = Made {
            entry,
            subject: resource.subject.clone(),
            id: id.unwrap_or_default(),
            fields: arguments,
            proven: false,
        };
        made.adopt(&data);
        Some(made)
    }

    /// Takes the id from the record in `data` that holds our own text, which proves it.
    pub(super) fn adopt(&mut self, data: &Value) {
        let texts: Vec<_> = written_texts(&self.fields).collect();
        let holds_text = |fields: &&Value| {
            let mut values = fields.as_object().into_iter().flat_map(|fields| fields.values());
            values.any(|value| value.as_str().is_some_and(|text| texts.contains(&text)))
        };
        // Without text of ours to go by, a record that came back whole from its create is the thing itself.
        let whole = Some(Record::in_answer(data, &self.subject).fields)
            .filter(|_| texts.is_empty() && data.is_object());
        let own = walk(data).map(|(_, value)| value).find(holds_text).or(whole);
        let Some((fields, id)) =
            own.and_then(|fields| Some((fields, Record::in_answer(fields, &self.subject).id()?.clone())))
        else {
            return;
        };
        // A tool that attaches something may answer with the thing that it was attached to.
        let is_a_parents = texts.is_empty() && walk(&self.fields).any(|(_, sent)| *sent == id);
        if is_a_parents && !self.proven {
            return;
        }
        if !self.proven {
            (self.id, self.proven) = (id, true);
        }
        if let (Some(known), Some(fields)) = (self.fields.as_object_mut(), fields.as_object()) {
            known.extend(fields.clone());
        }
    }

    /// The values that address it: its id, and the texts that only it holds.
    pub(super) fn ids(&self) -> Vec<String> {
        let names = NAMES
            .iter()
            .filter_map(|name| self.fields[name].as_str())
            .filter(|name| name.starts_with("roadtest"));
        let mut ids: Vec<_> = std::iter::once(plain_text(&self.id)).chain(names.map(str::to_owned)).collect();
        ids.dedup();
        ids
    }

    pub(super) fn is_named_by(&self, value: &Value) -> bool {
        (value.is_string() || value.is_number()) && self.ids().contains(&plain_text(value))
    }

    pub(super) fn is_named_in(&self, arguments: &Value) -> bool {
        let members = arguments.as_object().into_iter().flatten();
        members.filter(|(name, _)| !is_count(name)).any(|(_, value)| self.is_named_by(value))
    }
}

/// A number under such a name is no id, whatever its value.
fn is_count(name: &str) -> bool {
    Words::of(name)
        .has_any(&["limit", "count", "size", "page", "offset", "max", "priority", "version", "quantity"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_read_from_the_usual_sentences() {
        for (text, id) in
            [("Created note 7.", "7"), ("Saved (ID: n_12)", "n_12"), ("Opened ticket #41", "41")]
        {
            assert_eq!(id_in_prose(text), Some(id.into()), "{text}");
        }
        assert_eq!(id_in_prose("Done."), None);
    }
}
