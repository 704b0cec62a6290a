//! What the name of a call says, where a driver, a task or a command line chose the call and no spec judges it.

use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;

pub(crate) fn may_cost(name: &str) -> bool {
    Words::of(name).has_any(&[
        "billing",
        "pay",
        "subscription",
        "subscribe",
        "upgrade",
        "buy",
        "credit",
        "plan change",
    ])
}

pub(crate) fn is_billing(name: &str) -> bool {
    Words::of(name).has_any(&["billing"])
}

pub(crate) fn deletes(name: &str) -> bool {
    Words::of(name).has_any(&["delete", "remove", "destroy", "purge", "clear", "drop"])
}

pub(crate) fn changes(name: &str) -> bool {
    Words::of(name).has_any(&["update", "edit", "set", "rename", "change", "archive", "close", "move"])
}

/// Whether the act stays within the object that it is done to.
pub(crate) fn is_gentle(name: &str) -> bool {
    Words::of(name).has_any(&["archive", "close", "complete", "mark", "move", "restore", "append", "toggle"])
}

/// Whether the act is ordinary work below an object of the drive's.
pub(crate) fn is_work_within(name: &str) -> bool {
    Words::of(name).has_any(&[
        "merge", "upload", "attach", "commit", "reopen", "resolve", "approve", "tag", "pin", "lock",
    ])
}

pub(crate) fn is_step_of_entry(name: &str) -> bool {
    Words::of(name).has_any(&[
        "register", "verify", "confirm", "generate", "submit", "start", "send", "accept", "complete",
    ])
}

pub(crate) fn is_about_entry(name: &str) -> bool {
    Words::of(name).has_any(&[
        "sign up",
        "sign in",
        "log in",
        "register",
        "registration",
        "join",
        "auth",
        "oauth",
        "session",
        "token",
        "key",
        "verify",
        "verification",
        "confirm",
        "activate",
        "account",
        "user",
        "agent",
    ])
}

/// `users` may mean all of them.
pub(crate) fn names_own_account(name: &str) -> bool {
    pattern!(r"^(me|self|current|((delete|close|remove)[-_]?(my)?[-_]?)?(account|user|profile))$")
        .is_match(name)
}

/// Whether a command waits by design: for a person who chose to sign in by hand, or for events.
pub(crate) fn is_meant_to_wait(name: &str) -> bool {
    Words::of(name).has_any(&[
        "log in", "sign in", "watch", "follow", "tail", "listen", "serve", "server", "dev", "daemon",
        "shell", "repl",
    ])
}

/// For the last word of a command.
pub(crate) fn only_lists(name: &str) -> bool {
    Words::of(name).has_any(&["list", "ls", "whoami", "me"])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexicon::labelled::sort;

    #[test]
    fn each_guess_sorts_its_examples() {
        sort("may_cost", may_cost, &["buyCredits"], &["payload"]);
        sort("is_billing", is_billing, &["v1 billing caps"], &["bills of materials"]);
        sort("deletes", deletes, &["clearCart"], &["addDropdown"]);
        sort("changes", changes, &["issueArchive"], &["addSetting"]);
        sort("is_gentle", is_gentle, &["mark_done"], &["publish"]);
        sort("is_work_within", is_work_within, &["attachFile"], &["transfer"]);
        sort("is_step_of_entry", is_step_of_entry, &["verify_email"], &["purge"]);
        sort("is_about_entry", is_about_entry, &["/v1/sessions"], &["/v1/orders"]);
        sort("names_own_account", names_own_account, &["deleteMyAccount", "me"], &["users"]);
        sort("is_meant_to_wait", is_meant_to_wait, &["logs tail"], &["logs list"]);
        sort("only_lists", only_lists, &["ls"], &["rm"]);
    }
}
