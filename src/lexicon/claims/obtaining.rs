//! Whether docs show how to get a credential without a browser.

use super::owner::{in_other_words, is_credentials_page, is_on_credentials, may_be_the_products, owner_in};
use super::subject::Owner;
use super::{Setting, Support, denies};
use crate::formats::page::{Form, Statement};
use crate::formats::text::pattern::pattern;
use crate::lexicon::topic::Topic;

pub(super) fn without_browser(statement: &Statement<'_>, setting: &Setting<'_>) -> Support {
    let text = statement.text;
    let is_shown = if statement.form == Form::Code {
        posts_for_one(text)
            || is_answered_with_one(statement, setting)
            || commands_one(statement, setting)
            || pattern!(r"grant_type\W+client_credentials").is_match(text)
    } else if statement.form == Form::Heading {
        posts_for_one(text)
    } else {
        let by_program = pattern!(
            r"(?x) \b(creat|generat|mint|issu|obtain|get)\w*\s([\w-]+,?\s){0,4}(keys?|tokens?)\s(programmatically|without\sa\sbrowser|(by|via|through|using|with|from)\s(the\s|our\s|an?\s)?(\w+\s){0,2}(api|cli|command.line|script)\b(\s(to|and|or|with|by|for|using|instead|endpoint|a[st]|i[nf]|when)\b|\s?[^a-z\s]|$))
              | \b(keys?|tokens?)\s(can\s(also\s)?be|are)\s(created|generated|minted|issued|obtained|made)\s(programmatically|(by|via|through|using|with|from)\s(the\s|our\s|an?\s)?(\w+\s){0,2}(api|cli|command.line|script)\b)
              | \b(creat|generat|mint)\w*\b[^.]{0,40}\b(keys?|tokens?)\W+(can\sbe\s\w+\s)programmatically
              | \b(log|sign)\s?in\b.{0,40}\bwithout\s(an?\s)?browser | \bwithout\sa\sbrowser\b.{0,60}\b(log|sign)\s?in\b
              | \b(obtain|get|mint|creat)\w*\s(\w+\s){0,3}(keys?|tokens?)\b.{0,40}\b(no|without\sa)\sbrowser
              | \bclient\scredentials\s(grant|\w*flow) | \bclient_credentials\b | (^|[^-\w])device\s(code\s|authori[sz]ation\s)?(flow|grant)"
        );
        // "Get and use a key with the CLI" says where it is used.
        let is_used = pattern!(r"\bus(e|ing) (\w+ ){0,3}(key|token)s? with\b").is_match(text);
        !denies(text)
            && !is_used
            && (posts_for_one(text) || by_program.is_match(text) || commands_one(statement, setting))
    };
    if statement.form == Form::Prose && owner_in(text, setting) == Some(Owner::Other) {
        return Support::Unrelated;
    }
    if !is_shown
        && pattern!(r"\b(no|without( an?)?|skip\w* the) browser\b").is_match(text)
        && is_on_credentials(statement, setting)
    {
        return Support::Doubtful;
    }
    if !is_shown {
        let by_a_call = pattern!(
            r"\b(creat|generat|mint|issu)\w*\b.*\b(programmatically|(by|via|through|with) (the|our) (api|cli)\b)|(?-i:\bPOST) /\S*(token|key|sign-?up)"
        );
        let is_for_use = pattern!(r"\bto use with\b").is_match(text);
        return if denies(text) || is_for_use {
            Support::Unrelated
        } else {
            in_other_words(by_a_call, statement, setting)
        };
    }
    // Away from the first steps, a call to another's host may be an example of the product's own work.
    let host = pattern!(r"https?://([a-z][\w-]*(\.[\w-]+)+)").captures(text);
    let is_elsewhere = host.is_some_and(|host| !setting.is_vendors_host(&host[1]));
    let is_first_step =
        [Topic::Quickstart, Topic::SignUp, Topic::Agents].into_iter().any(|it| setting.is_on(it));
    let is_aside = setting.is_guide() || (is_elsewhere && !is_first_step);
    let sends_key = pattern!(r"(bearer|-key:) \S*key").is_match(text);
    let is_for_a_key = pattern!(r"keys?\b").is_match(text) && posts_for_one(text) && !sends_key;
    let needs_session = || {
        pattern!(r"\b(browser|dashboard) session|\bsession (cookie|auth)|\bcookie:|\bkeys? cannot (create|mint|manage)").is_match(&setting.page.text)
    };
    if (is_for_a_key && *setting.needs_session.get_or_init(needs_session))
        || may_be_the_products(statement, setting)
        || (is_aside && !is_credentials_page(setting))
    {
        Support::Doubtful
    } else {
        Support::Shown
    }
}

/// Whether the text has a POST to a path that issues a credential, and is not below one of the product's things.
pub(crate) fn posts_for_one(text: &str) -> bool {
    let issuing = pattern!(
        r"(?x) (^|[\s'\x22(]|//[^/\s]+|(^|[^/{<\w-])[{<]+[\w-]+[}>]+|(?-i:[A-Z_]{3})) (/(api|rest|v\d[\w.]*|agent|auth|oauth2?|accounts?|users?|me|orgs?|organi[sz]ations?|teams?|workspaces?|projects?|(org|team)_\w+|[{:<$][^/\s]*))*
          /((request|create|api|access|agent|personal|auth|app)[-_]?)*(keys?|tokens?|credentials|sign-?up|register|login) (/[{:<$][^/\s]*)? /? ([\s'\x22?,.)]|$)"
    );
    // An address in the body is data, and not where the call goes.
    let field = pattern!(r#""\w+"\s*:\s*"[^"]*""#);
    posts(text) && issuing.is_match(text) && issuing.is_match(&field.replace_all(text, ""))
}

/// Whether a POST that carries no credential is followed by an answer that holds one, whatever its path.
fn is_answered_with_one(statement: &Statement<'_>, setting: &Setting<'_>) -> bool {
    let carries_one = pattern!(r"authorization|bearer|key|token|secret|\s-u\s").is_match(statement.text);
    let mut later = setting.page.code.iter().skip_while(|block| block.offset <= statement.offset);
    let holds_one = pattern!(r#"^\s*\{(?s:.*)"(api_?key|(api_?|access_?)?token)"\s*:"#);
    posts(statement.text)
        && !carries_one
        && later.next().is_some_and(|answer| holds_one.is_match(&answer.text))
}

/// Whether the text has a POST that needs no browser before it.
fn posts(text: &str) -> bool {
    let post = pattern!(
        r"(?-i:\bPOST)( request| \|)?( to)? \S*/|\bcurl\b(?s:.*)\s(-d\s|--data|--json\s|(-X)?\W?POST\b)|method:\s\W?POST"
    );
    // OAuth's token endpoint mostly ends a flow that began in a browser.
    let follows_browser = pattern!(r"oauth2?/|authorization_code|code_verifier|refresh_token").is_match(text)
        && !pattern!(r"client_credentials|password|device").is_match(text);
    // The reader's own server may hand tokens on to its pages.
    let is_readers_route = pattern!(r#"\b(fetch|app\.post|router\.post)\(["']/"#).is_match(text);
    let borrows_session = pattern!(r"--cookie|\bcookie:|bearer \W*(your.)?session").is_match(text);
    post.is_match(text) && !borrows_session && !follows_browser && !is_readers_route
}

pub(super) fn commands_one(statement: &Statement<'_>, setting: &Setting<'_>) -> bool {
    let command = pattern!(
        r"(?m)^(?:\$ )?([\w-]+) (?:[\w-]+ ){0,2}(?:(?:api-?)?(?:keys?|tokens?)[ :](?:create|mint|new|generate|issue)|(?:create|generate)[ -](?:api-|access-)?(?:key|token))\b"
    );
    let found = command.captures(statement.text);
    found.is_some_and(|found| {
        setting.is_named_in(&found[1])
            || (statement.form == Form::Code
                && is_credentials_page(setting)
                && !pattern!(r"\b(private|public) key").is_match(statement.text))
    })
}
