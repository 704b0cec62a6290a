//! What a tool's name says it does, and to what.

use crate::formats::text::words::{Words, singular};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Action {
    Create,
    Get,
    List,
    Search,
    Update,
    Delete,
    /// Works something out from its input.
    Compute,
    /// Any other act: it may reach people, cost money or change settings.
    Other,
}

const VERBS: [(Action, &str); 8] = [
    (Action::Create, "create add new insert make save store put write remember"),
    (Action::Get, "get read fetch retrieve show describe view open lookup load inspect recall"),
    (Action::List, "list browse"),
    (Action::Search, "search find query"),
    (Action::Update, "update edit modify patch rename change set"),
    (Action::Delete, "delete remove destroy forget"),
    (
        Action::Compute,
        "analyse analyze ask calculate check compare compute convert count echo estimate explain extract format \
         parse preview resolve summarise summarize translate validate",
    ),
    (
        Action::Other,
        "accept append apply approve archive assign attach book buy call cancel charge clear click clone close \
         commit complete confirm connect copy deploy disable download drop enable exec execute export generate \
         import install invite link manage mark merge move navigate notify pay post publish purge push refund \
         register reject reply reset restart restore revoke rotate run schedule send share simulate start stop \
         submit subscribe sync toggle transfer trigger unsubscribe upload upsert verify wipe",
    ),
];

/// These name things as often as acts, so another verb in the name goes first.
const ALSO_NOUNS: &str = "book call charge check commit count export format import invite link list open patch \
    post preview query refund reply run schedule search set store transfer upload view";

const FILLER: [&str; 12] =
    ["a", "an", "the", "my", "all", "new", "one", "single", "detail", "info", "or", "and"];
const PREPOSITIONS: [&str; 8] = ["by", "for", "from", "in", "of", "on", "to", "with"];

/// A tool's name taken apart.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Naming {
    /// `None` when the name has no verb that is known here.
    pub action: Option<Action>,
    /// The singular noun that it acts on, such as `issue comment`. Empty for a bare verb.
    pub subject: String,
    /// Whether the verb stands before the noun. `None` unless the name has both.
    pub verb_first: Option<bool>,
}

impl Naming {
    pub fn of(name: &str) -> Self {
        let words = Words::of(name);
        let words = words.as_slice();
        let verbs = || words.iter().enumerate().filter(|(_, word)| action_of(word).is_some());
        let plain_verb = verbs().find(|(_, word)| !ALSO_NOUNS.split(' ').any(|noun| noun == *word));
        let Some((at, verb)) = plain_verb.or(verbs().next()) else {
            return Self { action: None, subject: noun(words), verb_first: None };
        };
        let (before, after) = (noun(&words[..at]), noun(&words[at + 1..]));
        let verb_first = (!before.is_empty() || !after.is_empty()).then_some(!after.is_empty());
        Self { action: action_of(verb), subject: if after.is_empty() { before } else { after }, verb_first }
    }

    pub fn makes(&self) -> bool {
        self.is(&[Action::Create])
    }

    pub fn is(&self, actions: &[Action]) -> bool {
        self.action.is_some_and(|action| actions.contains(&action))
    }
}

/// What a verb in its plain form does.
pub(crate) fn action_of(word: &str) -> Option<Action> {
    VERBS.iter().find(|(_, verbs)| verbs.split(' ').any(|verb| verb == word)).map(|(action, _)| *action)
}

fn noun(words: &[String]) -> String {
    let phrase = words.iter().take_while(|word| !PREPOSITIONS.contains(&word.as_str()));
    let stems = phrase.map(|word| singular(word)).filter(|stem| !FILLER.contains(&stem.as_str()));
    stems.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_verb_and_its_noun_in_any_style() {
        for (name, action, subject, verb_first) in [
            ("create_note", Some(Action::Create), "note", Some(true)),
            ("acme.notes.list", Some(Action::List), "acme note", Some(false)),
            ("acme-getUserById", Some(Action::Get), "user", Some(true)),
            ("list_delete", Some(Action::Delete), "list", Some(false)),
            ("list_open_issues", Some(Action::List), "open issue", Some(true)),
            ("get_post", Some(Action::Get), "post", Some(true)),
            ("search", Some(Action::Search), "", None),
            ("weather", None, "weather", None),
            ("", None, "", None),
        ] {
            assert_eq!(
                Naming::of(name),
                Naming { action, subject: subject.to_owned(), verb_first },
                "{name}"
            );
        }
    }
}
