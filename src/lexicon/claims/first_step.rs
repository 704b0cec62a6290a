//! The step of a quickstart in which the reader gets a credential.

use super::Setting;
use super::obtaining::{commands_one, posts_for_one};
use super::owner::owner_in;
use super::subject::Owner;
use crate::formats::page::{Form, Statement};
use crate::formats::text::pattern::{Pattern, pattern};
use crate::formats::text::prose::{excerpt, word_count};
use crate::lexicon::framing::{announces, closes_page, is_check, names_means};

/// Whether a step of a quickstart says where the reader's credential comes from, or that none is needed.
pub(crate) fn tells_how_to_get_one(statement: &Statement<'_>, setting: &Setting<'_>) -> bool {
    // In a longer run of words, the verb and the key may have nothing to do with each other.
    const LONGEST_STEP: usize = 60;
    const FEWEST_WORDS: usize = 5;
    let in_set_words = pattern!(
        r"(?x) \b(key|token)\b.{0,30}\b((get|create|generate|make|obtain)\sone|(obtain|get)\s(it\s)?(from|at)|shows?n?\s(it\s)?(only\s)?once\swhen)\b
          | \brequest\s(an?|your)\s(\w+\s){0,2}(key|token)\b | ^an?\s(\w+\s){0,2}(key|token)\sfrom\b
          | \b(keys?|tokens?|credentials?)\s(\w+\s)?(from|is|are|can\sbe|lives?)\b.{0,60}\b(dashboard|settings|console|portal)\b
          | \b(keys?|tokens?)\s(is|are)\s(issued|created|generated|sent|provided)\s(from|in|by|via|through|at)\b"
    );
    // An account alone leads to a dashboard, and not yet to a call.
    let names_one = || {
        let around = [statement.heading, setting.page.line_of(statement), &setting.page.quotation(statement)];
        around.iter().any(|text| credential().is_match(text))
    };
    let obtains = |text: &str| {
        in_set_words.is_match(text)
            || needs_none().is_match(text)
            || has_one_as_object(text)
            || (opens_account(text) && names_one())
            || (pattern!(r"\b(with|by|via|uses?) oauth\b").is_match(text) && !setting.page.code.is_empty())
    };
    // "You need a key. Get one at …"
    let refers_back = || {
        pattern!(r"(^|, )(get|create|generate|request) (one|access)\b").is_match(statement.text)
            && owner_in(setting.page.line_of(statement), setting) == Some(Owner::Reader)
    };
    let place =
        pattern!(r"\b(?:in|up) (?:to|for|at) (?:your |an? )?((?-i:[A-Z])\w+)").captures(statement.text);
    let source = pattern!(r"\b(?:key|token)s? from ((?-i:[A-Z])\w+)(?: or |[,.]?$)").captures(statement.text);
    let is_elsewhere = place.is_some_and(|place| !setting.is_named_in(&place[1]))
        || source.is_some_and(|source| setting.is_another_vendor(&source[1]))
        || setting.connects_another(statement.heading);
    // "After getting a token, send it" takes the step as done.
    let is_past = pattern!(r"^(after|once|now that)\b[^,]*\b(key|token)s?\b[^,]*,|^use (\w+ )?refresh token")
        .is_match(statement.text);
    // That one read is open does not say that the API is.
    let is_of_one_read = pattern!(r"^(?-i:GET) /").is_match(statement.text);
    // "The sign-up form" names a thing, and is no step.
    let as_noun = pattern!(r"\b((the|an?|its|their|from)\s(\w+\s){0,2}|(after|at|each|on)\s)sign-?up\b");
    // Among the things that the reader needs, a credential comes with the place that has it.
    let is_placed = pattern!(
        r"(?x) ^(an?|your|you\sneed|you.ll\sneed)\s([\w-]+\s){0,4}(keys?|tokens?|secret|credentials?)\b .{0,80}
          \b(from|in|on|at|under)\s(the\s|your\s)?([\w\s]{1,30}\s[→>›]\s|(\w+\s){1,3}(page|tab)\b)"
    );
    let is_readers = owner_in(statement.text, setting) != Some(Owner::Other);
    match statement.form {
        _ if closes_page(statement) || is_check(statement.text) => false,
        _ if pattern!(r"\b(webhook|signing) secret").is_match(statement.text) => false,
        Form::Prose if word_count(statement.text) > LONGEST_STEP => false,
        Form::Prose if is_elsewhere || is_past || statement.text.ends_with('?') => false,
        Form::Prose
            if pattern!(r"^our \w+ ").is_match(statement.text)
                && !pattern!(r"\byou\b").is_match(statement.text) =>
        {
            false
        }
        Form::Prose if announces(statement.text) || is_of_one_read => false,
        Form::Prose => {
            let as_means =
                pattern!(r"\b(calls?|requests?) (with|using) (\w+ ){0,3}(key|token)s?\b|(?-i:\bGET\b)");
            let step = as_means.replace_all(statement.text, "");
            is_readers
                && (obtains(&as_noun.replace_all(&step, "")) || is_placed.is_match(&step) || refers_back())
        }
        Form::Code => posts_for_one(statement.text) || commands_one(statement, setting),
        // The section under such a title is the step, in whatever words.
        Form::Heading => {
            is_readers
                && owner_in(statement.text, setting).is_some()
                && obtains(statement.text)
                && word_count(setting.page.text_under(statement)) >= FEWEST_WORDS
        }
    }
}

/// The passage of the step at `at`, with the place or the means that it gives for the credential. That may stand in the
/// step before or after it. A bare "Get your API key" has none.
pub(crate) fn with_source(statements: &[Statement<'_>], at: usize, setting: &Setting<'_>) -> Option<String> {
    const NEAR: usize = 2;
    let (page, step) = (setting.page, &statements[at]);
    let passage = page.passage(step, 0);
    // A title is quoted with what follows it, and may itself be any words in capitals.
    let own = passage.strip_prefix(step.heading).unwrap_or(&passage);
    let is_answered = step.form == Form::Code || needs_none().is_match(step.text) || opens_account(step.text);
    if is_answered || names_means(own) || setting.has_link_in(own) {
        return Some(passage);
    }
    let near = (1..=NEAR).flat_map(|steps| [at.checked_sub(steps), Some(at + steps)]).flatten();
    let mut beside = near.filter_map(|at| statements.get(at)).filter(|it| it.heading == step.heading);
    let source = beside.find(|it| it.form == Form::Prose && names_means(it.text))?;
    let words = excerpt(source.text, 0);
    Some(if source.offset < step.offset {
        format!("{words} … {}", page.quotation(step))
    } else {
        format!("{passage} … {words}")
    })
}

fn needs_none() -> &'static Pattern {
    pattern!(
        r"(?x) \bno\s(api\s)?(keys?|auth\w*|account|credentials?)(\s(is|are|required|needed|necessary|or|and|to)\b|\W*$|[,;.:)])
          | \b(without|(\w+n['’]t|not)\s(need|require))\s(an?\s)?(api\s)?(key|auth)"
    )
}

/// Whether the reader's credential stands near a place or an act that may give one.
pub(crate) fn may_tell_how_to_get_one(statement: &Statement<'_>, setting: &Setting<'_>) -> bool {
    let near = pattern!(
        r"\b(obtain|get|from|dashboard|console|portal|settings|contact|sign(ing)?.?up|issued|provided|generated?|received?)\b"
    );
    let may_be_step = || match statement.form {
        Form::Prose => near.is_match(statement.text) || setting.has_link_in(statement.text),
        Form::Heading => near.is_match(setting.page.text_under(statement)),
        Form::Code => false,
    };
    let line = setting.page.line_of(statement);
    let is_on_one =
        || credential().is_match(line) && may_be_step() && owner_in(line, setting) == Some(Owner::Reader);
    let sends_one = || setting.page.code.iter().any(|it| pattern!(r"key|token|secret").is_match(&it.text));
    let may_lead_to_one = statement.form != Form::Code
        && opens_account(statement.text)
        && *setting.sends_credential.get_or_init(sends_one);
    !setting.is_aside(statement) && !closes_page(statement) && (may_lead_to_one || is_on_one())
}

fn credential() -> &'static Pattern {
    pattern!(r"(\b|_)(keys?|tokens?|credentials?|secret)\b")
}

fn opens_account(text: &str) -> bool {
    pattern!(
        r"\b(sign(s|ing)?([ -]?up| in)|log in|register (for|at|with|an account)|create an? (\w+ )?account)\b"
    )
    .is_match(text)
}

/// Whether a verb of getting has a credential as its object. In "find the price of a token", another noun comes first.
fn has_one_as_object(text: &str) -> bool {
    // A list of things to have done may be in the past tense.
    let verbs = pattern!(
        r"(^\W*(creat|generat|obtain|mint)ed|\b(gett?|obtain|creat|generat|cop[yi]|find|grab|issu|mint|retriev|mak)(e|e?s|ing)?)\s"
    );
    let object = pattern!(r"^((?:[\w-]+\s){0,6}?)(?:keys?|tokens?|credentials?|secret)\b");
    let starts_another = pattern!(r"\b(for|in|on|from|with|using|of|you|that|if|when|sure|by|is|are)\b");
    let mut objects = verbs.find_iter(text).filter_map(|verb| object.captures(&text[verb.end()..]));
    objects.any(|found| !starts_another.is_match(&found[1]))
}
