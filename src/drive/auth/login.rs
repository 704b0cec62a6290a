//! The call by which an account signs in: the name that it goes by, and where its password goes.

use super::calls::{self, sent_fields};
use super::{Account, placements, proof};
use crate::drive::Session;
use crate::drive::surface::Draft;
use crate::formats::openapi::{Location, Operation};
use crate::lexicon::account::{asks, body_fields, inputs, password_method};
use crate::lexicon::asks::Asks;
use crate::trace::{Purpose, Stop};
use crate::wire::{Call, Credential, Effect, Placement};

/// A field's name often hides whether it takes the user name or the address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum KnownAs {
    Likeliest,
    Other,
}

#[derive(Clone)]
pub(crate) struct Login {
    pub draft: Draft,
    /// Set where the name and the password go as HTTP Basic.
    basic: Option<Credential>,
}

impl Login {
    /// One that has its name and password in its body.
    pub fn in_body(draft: Draft) -> Self {
        Self { draft, basic: None }
    }

    pub fn of(session: &Session, account: &Account, operation: &Operation, known_as: KnownAs) -> Self {
        let names_password =
            inputs(operation).iter().any(|(name, shape)| asks(name, shape) == Asks::Password);
        if !names_password && placements::accepts_basic(&session.survey().schemes, operation) {
            return Self::as_basic(session, account, operation, known_as);
        }
        let (mut draft, name) =
            (calls::draft_with_login(session, account, operation), name_of(account, known_as));
        // Where a login offers several ways, its schema requires the fields of none.
        let names_account = |asks: Asks| matches!(asks, Asks::Email | Asks::Username | Asks::Login);
        if !sent_fields(&draft).iter().any(|field| names_account(field.asks)) {
            let shape = draft.body_shape();
            let optional = shape.properties().find(|(field, shape)| names_account(asks(field, shape)));
            if let Some(field) = optional.map(|(field, _)| field.to_owned()) {
                draft.set_field(&[field], name.into());
            }
        }
        let fields = sent_fields(&draft);
        for parameter in operation.parameters.iter().filter(|it| it.location == Location::Query) {
            if let Some(method) = password_method(&parameter.name, &parameter.schema.shape()) {
                draft.set(parameter, &method);
            }
        }
        for (field, shape) in body_fields(operation) {
            if let Some(method) = password_method(field, &shape) {
                draft.set_field(&[field], method);
            }
        }
        let has_email = fields.iter().any(|field| field.asks == Asks::Email);
        for field in fields {
            let is_required = draft.body_shape().required().contains(&field.name.as_str());
            match field.asks {
                Asks::Username if has_email && !is_required && known_as == KnownAs::Likeliest => {
                    draft.remove_field(&field.path)
                }
                // The other of two optional fields gets its turn.
                Asks::Username if has_email && !is_required => {}
                Asks::Username | Asks::Login => draft.set_field(&field.path, name.into()),
                _ => {}
            }
        }
        Self::in_body(draft)
    }

    pub fn as_basic(session: &Session, account: &Account, operation: &Operation, known_as: KnownAs) -> Self {
        let placement = Placement::Basic { user: name_of(account, known_as).to_owned() };
        let basic = proof::credential(session, "password", &account.persona.password, placement);
        Self { draft: calls::draft(session, account, operation), basic: Some(basic) }
    }

    pub fn is_basic(&self) -> bool {
        self.basic.is_some()
    }

    pub fn credential(&self, account: &Account) -> Option<Credential> {
        self.basic.clone().or(account.csrf.clone())
    }

    pub fn call(&self, account: &Account, purpose: Purpose, effect: Effect) -> Result<Call, Stop> {
        Ok(self.draft.call(purpose, effect)?.credential(&self.credential(account)))
    }

    /// Whether `operation` can be told another name for the account than the likeliest.
    pub fn has_other_name(session: &Session, account: &Account, operation: &Operation) -> bool {
        let [first, second] =
            [KnownAs::Likeliest, KnownAs::Other].map(|it| Self::of(session, account, operation, it));
        has_user_name(account)
            && gave(account, Asks::Email)
            && (first.is_basic() || first.draft.body != second.draft.body)
    }
}

fn gave(account: &Account, wanted: Asks) -> bool {
    account.record.asked.iter().any(|name| Asks::of(name) == wanted)
}

/// Beside an address, a login is a user name.
fn has_user_name(account: &Account) -> bool {
    gave(account, Asks::Username) || (gave(account, Asks::Login) && gave(account, Asks::Email))
}

/// A field called `username` takes the address where sign-up asked for no user name.
fn name_of(account: &Account, known_as: KnownAs) -> &str {
    if has_user_name(account) && known_as == KnownAs::Likeliest {
        &account.persona.username
    } else {
        &account.persona.email
    }
}
