//! What a driver's write may do. Its stated intent picks the rules; the call's own words must then agree.

use serde::Deserialize;
use serde_json::Value;
use url::Url;

use crate::formats::mcp::naming::{Action, Naming};
use crate::formats::page::addresses_in;
use crate::formats::record::{is_id, refers_to};
use crate::formats::text::data::{last_key, plain_text, walk};
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::tokens;
use crate::formats::text::words::Words;
use crate::lexicon::asks::Asks;
use crate::lexicon::call_names;
use crate::lexicon::danger::Danger;
use crate::trace::{LedgerNote, Placeholder};

/// An id this long is no other object's by chance.
const SHORTEST_UNIQUE_ID: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Intent {
    Read,
    Create,
    Update,
    Delete,
    SignUp,
    Confirm,
    SignIn,
    MakeKey,
    DeleteAccount,
}

impl Intent {
    pub fn gets_in(self) -> bool {
        matches!(self, Self::SignUp | Self::Confirm | Self::SignIn | Self::MakeKey)
    }
}

/// A request or a tool call, in the terms that the rules look at.
#[derive(Default)]
pub(super) struct Act {
    /// What it calls itself: the end of its path, its mutations, or its tool.
    pub names: Vec<String>,
    /// The kind of thing that it is about.
    pub noun: String,
    /// The ids in its path, each with the word before it.
    pub path_ids: Vec<(String, String)>,
    /// Its body, query or arguments.
    pub values: Value,
    /// Why the planner would leave it alone.
    pub danger: Option<Danger>,
    /// It is about accounts, keys or settings.
    pub is_account: bool,
}

/// What belongs to the drive.
pub(super) struct Own<'o> {
    pub objects: Vec<LedgerNote>,
    /// Its account's names and its label.
    pub names: Vec<String>,
    /// The user's own words, which may name ids, addresses and kinds of thing.
    pub asked: String,
    pub is_in_scope: &'o dyn Fn(&Url) -> bool,
}

impl Act {
    /// Whose object a change is aimed at is for the executor to say. The error completes "The call ...".
    pub fn judge(&self, intent: Intent, own: &Own<'_>) -> Result<(), String> {
        // What lies below an object of the drive's, such as an issue of its repository, is the drive's too.
        let first_own = self.path_ids.iter().position(|(of, id)| own.has_object(of, id));
        self.check_names(intent, first_own.is_some())?;
        self.check_values(own)?;
        if let Some(danger) = self.danger
            && !intent.gets_in()
        {
            return Err(danger.to_string());
        }
        if let Some((_, id)) = self
            .path_ids
            .iter()
            .take(first_own.unwrap_or(usize::MAX))
            .find(|(_, id)| !own.has_name(id, intent))
        {
            return Err(format!("is aimed at {id}, which the drive did not make"));
        }
        match intent {
            Intent::Create if self.is_account && !Words::of(&own.asked).has(&self.noun) => {
                Err("is about accounts, keys or settings; to get in, name that as its `intent`".to_owned())
            }
            Intent::Create if self.ids().any(|id| !own.has_name(&id, intent)) => {
                Err("names an id, so it could overwrite something; leave it out, or put the label in it"
                    .to_owned())
            }
            _ => Ok(()),
        }
    }

    fn check_names(&self, intent: Intent, is_on_own: bool) -> Result<(), String> {
        for name in &self.names {
            if call_names::may_cost(name) {
                return Err("could cost money".to_owned());
            }
            let fits = match (Naming::of(name).action, intent) {
                (Some(Action::Delete), _) => intent == Intent::Delete,
                (Some(Action::Update), _) => intent == Intent::Update,
                (Some(Action::Other), Intent::Create | Intent::Update)
                    if is_on_own && call_names::is_work_within(name) =>
                {
                    true
                }
                (Some(Action::Other), Intent::Update) => call_names::is_gentle(name),
                (Some(Action::Other), _) => intent.gets_in() && call_names::is_step_of_entry(name),
                _ => true,
            };
            if !fits {
                return Err(format!("does more than its intent says, going by `{name}`"));
            }
        }
        Ok(())
    }

    /// The product may mail an address or call a URL, so they must be the drive's, the user's or reserved.
    fn check_values(&self, own: &Own<'_>) -> Result<(), String> {
        let is_reserved =
            |host: &str| pattern!(r"(^|\.)(example\.(com|org|net)|example|invalid|test)$").is_match(host);
        for (pointer, text) in
            walk(&self.values).filter_map(|(pointer, value)| Some((pointer, value.as_str()?)))
        {
            if Asks::of(&last_key(&pointer)) == Asks::Password && !Placeholder::is_in(text) {
                return Err("holds a password; use the placeholder that list_goals gives".to_owned());
            }
            let mails = pattern!(r"[\w.+-]+@([\w-]+(\.[\w-]+)+)").captures_iter(text);
            let mails = mails.filter(|mail| !is_reserved(&mail[1])).map(|mail| mail[0].to_owned());
            let urls = addresses_in(text)
                .filter(|url| !(own.is_in_scope)(url) && !is_reserved(url.host_str().unwrap_or_default()));
            let mut foreign = mails.chain(urls.map(|url| url.as_str().trim_end_matches('/').to_owned()));
            if let Some(address) =
                foreign.find(|address| !own.names.contains(address) && !own.asked.contains(address))
            {
                return Err(format!(
                    "names {address}, which is not the drive's; use the account's address, or example.com"
                ));
            }
        }
        Ok(())
    }

    /// The ids by which its values name things of its own kind.
    fn ids(&self) -> impl Iterator<Item = String> {
        let named = walk(&self.values).filter(|(pointer, _)| {
            let key = last_key(pointer);
            is_id(&key) || crate::formats::record::ends_in_id(&key) && refers_to(&key, &self.noun)
        });
        named
            .flat_map(|(_, value)| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
            .map(plain_text)
    }
}

impl Own<'_> {
    /// Note 7 is not user 7, so a short id counts only beside its own noun.
    fn has_object(&self, of: &str, id: &str) -> bool {
        let is_it = |object: &LedgerNote| {
            object.ids.iter().any(|own| own == id)
                && (id.len() >= SHORTEST_UNIQUE_ID || refers_to(of, &object.label))
        };
        self.objects.iter().any(is_it)
    }

    fn has_name(&self, id: &str, intent: Intent) -> bool {
        let wanted: Vec<_> = tokens(id).collect();
        let is_asked_for = !wanted.is_empty()
            && tokens(&self.asked).collect::<Vec<_>>().windows(wanted.len()).any(|words| words == wanted);
        is_asked_for
            || self.names.iter().any(|name| id.contains(name))
            || intent.gets_in() && Placeholder::is_in(id)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::trace::{EntryId, EntryState, Thing};

    /// Judges `/noun[/id]/...`, for a drive that made note 7.
    fn judge(intent: Intent, name: &str, ids: &[(&str, &str)], values: Value) -> Result<(), String> {
        let note = LedgerNote {
            entry: EntryId(1),
            thing: Thing::Object,
            label: "note".into(),
            state: EntryState::Made,
            ids: vec!["7".into()],
        };
        let own = Own {
            objects: vec![note],
            names: vec!["me@inbox.shop.io".into()],
            asked: "File it in project 42".into(),
            is_in_scope: &|url| url.domain() == Some("shop.io"),
        };
        let path_ids = ids.iter().map(|(of, id)| (of.to_string(), id.to_string())).collect();
        Act { names: vec![name.into()], noun: Naming::of(name).subject, path_ids, values, ..Act::default() }
            .judge(intent, &own)
    }

    #[test]
    fn a_path_names_only_the_drives_own_objects() {
        assert_eq!(judge(Intent::Delete, "notes", &[("notes", "7")], json!({})), Ok(()));
        assert!(judge(Intent::Delete, "users", &[("users", "7")], json!({})).is_err());
        assert!(judge(Intent::Delete, "notes", &[("notes", "8")], json!({"id": 7})).is_err());
    }

    #[test]
    fn an_intent_cannot_disguise_a_call() {
        for name in ["deleteAccount", "purge", "subscription", "send_invoice", "set_role"] {
            assert!(judge(Intent::Create, name, &[], json!({})).is_err(), "{name}");
        }
        assert!(judge(Intent::SignIn, "purge", &[], json!({})).is_err());
        assert!(judge(Intent::Create, "notes", &[], json!({"id": 3})).is_err());
    }

    #[test]
    fn a_create_names_only_what_is_the_drives_or_the_users() {
        let create = |ids, values| judge(Intent::Create, "notes", ids, values);
        assert!(
            create(&[("projects", "42")], json!({"by": "me@inbox.shop.io", "see": "https://example.com/a"}))
                .is_ok()
        );
        assert!(create(&[("projects", "4")], json!({})).is_err());
        assert!(create(&[], json!({"notify": ["boss@corp.io"]})).is_err());
        assert!(create(&[], json!({"hook": "https://elsewhere.io/in"})).is_err());
    }
}
