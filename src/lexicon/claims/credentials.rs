//! What docs say of the credential with which the reader calls the product.

use super::subject::{Owner, is_grammar, speaks_of_customers};
use super::{Setting, Support, announces, denies};
use crate::formats::page::{Form, Statement};
use crate::formats::text::pattern::{Pattern, pattern};
use crate::formats::text::prose::word_count;
use crate::lexicon::topic::Topic;

pub(super) fn scopes(statement: &Statement<'_>, setting: &Setting<'_>) -> Support {
    let of_credential = pattern!(
        r"(?x) \b(keys?|tokens?|credentials?)\b.{0,80}\b(scop(e|es|ed)|permissions?|(is|are|be|as|to|it|for|with|have|has|or)\sread[-\s]only|(full|write|read)\saccess|(full|all|admin\w*|same|wider|specific|limited|its|their|which|the)\sprivileges|restricted\sto)\b
          | \b(scop(e|es|ed)|permissions?\s(for|of)|read[-\s]only|restrict)\b.{0,40}\b(keys?|tokens?|credentials?)\b"
    );
    // "You need permission to create a key" is about the person.
    let of_person = pattern!(
        r"\bpermissions? to (create|manage|view|delete)\b|\byou (need|must have)\b.{0,30}\bpermission|\baccess to .{0,20}\b(keys|tokens) page\b"
    );
    let is_table_head = statement.text.contains(" | ") && !statement.is_whole();
    let is_alone = pattern!(r"\bscopes\b").is_match(statement.text)
        && (!is_table_head || is_credentials_page(setting))
        && is_on_credentials(statement, setting)
        && !is_on_a_connection(setting);
    let is_on_networks = pattern!(r"\brestrict.*\b(ip|cidr|origins?|referr?ers?)\b").is_match(statement.text);
    // What one call demands of a key does not say which scopes there are.
    let of_one_call = pattern!(r"\b(must have|needs?|requires?)\b.*\bto (call|use|access)\b");
    if of_one_call.is_match(statement.text) && of_credential.is_match(statement.text) {
        return for_reader(statement, setting).min(Support::Doubtful);
    }
    if of_person.is_match(statement.text) || is_on_networks {
        return Support::Unrelated;
    }
    if !(of_credential.is_match(statement.text) || is_alone) {
        return in_other_words(
            pattern!(r"\b(scop(e|es|ed)|permissions?|grants? (\w+ )?access)\b"),
            statement,
            setting,
        );
    }
    // Away from the page on credentials, the two words may only stand near each other.
    let ties_them = pattern!(
        r"(?x) \b(keys?|tokens?|credentials?),?\s(\w+\s){0,4}(scoped|restricted|read.only|(has|have|with|without|carr\w+|inherits?|grants?|gives?)\s[^.|]{0,40}(scope|permission|privilege|access))
          | ^(\w+\s){0,2}(keys?|tokens?)\s(can|may|is|are)\b.*\bscopes?\b | \b(scopes?|permissions?)\s(of|for|on)\s(\w+\s){0,3}(key|token|credential) | \b(scoped?|read.only)\s(\w+\s){0,3}(key|token|credential)"
    );
    let is_tied = ties_them.is_match(statement.text) || is_credentials_page(setting);
    let most = if is_tied || is_alone { Support::Shown } else { Support::Doubtful };
    for_reader(statement, setting).min(most)
}

pub(super) fn lifetime(statement: &Statement<'_>, setting: &Setting<'_>) -> Support {
    let of_credential = pattern!(
        r"(?x) (\b(keys?|tokens?|credentials?)\b|_token\b|^(it|they|each\sone)\b)[^.;]{0,50}
                 \b(expires?|expir(y|ation)|valid\s(for|until|indefinitely)|lasts?\s(for|until|an?|one|\d+)|good\sfor|life(time|span)|ttl|stops?\sworking\safter|(short|long)-lived)\b
          | \b(expir(y|ation)|life(time|span)|ttl|non-expiring)\b[^.;]{0,30}\b(keys?|tokens?)\b"
    );
    // "If your key expires, make a new one" tells no lifetime.
    let says_how_long = pattern!(
        r"\w[ -](second|minute|hour|day|week|month|year)s?\b|\b\d+[smhdw]\b|\b(key|token|valid|works?|lasts?)\b.*\buntil\b|\b(never|indefinitely|forever|set|choose|select|specify|optional\w*|default|configur\w+)\b|(\bnot?|n.t|non).(\w+ ){0,4}expir"
    );
    let of_something_else = pattern!(
        r"\b(link|code|invit\w+|e-?mail|cookie|cache|url|(old|previous) key)s? (\w+ )?(expires?|(is|are|remains?|stays?) valid|lasts?)\b"
    );
    let text = statement.text;
    let found = of_credential.find(text);
    // "Whose" brings in a new subject.
    if of_something_else.is_match(text)
        || found.is_some_and(|it| pattern!(r"\bwhose\b").is_match(it.as_str()))
    {
        return Support::Unrelated;
    }
    if found.is_none() || !says_how_long.is_match(text) {
        return in_other_words(
            pattern!(r"\b(expir(e|es|ing|y|ation)|life(time|span)|(long|short)-lived)\b"),
            statement,
            setting,
        );
    }
    for_reader(statement, setting)
}

pub(super) fn revocation(statement: &Statement<'_>, setting: &Setting<'_>) -> Support {
    let ends_one = pattern!(
        r"(?x) \b(revok(e|es|ing)|invalidates?|delete|remove|disable|deactivate|regenerate|roll)\s([\w-]+\s){0,4}(keys?|tokens?|credentials?)\b
          | \b(keys?|tokens?|credentials?)\b.{0,80}\b((can|may)\s(\w+\s)?be\s(\w+\s(or|and)\s)?(revoked|deleted|disabled|deactivated|regenerated)|(revok(e|es)|delete)\s(it|them|one))\b
          | \brevoke\s(it|them|one)\b | \b(click|press|select|choose)\s(on\s)?(the\s)?\W?revoke\b"
    );
    let is_no_instruction = pattern!(
        r"^(if|when|once|after|we)\b[^,]*\b(revok|delet|remov)|\bfrom (your (machine|code|repo)|(\S+ ){1,3}file\b)|\|.*\|"
    );
    // What a revocation does or does not do, or what the vendor does by itself, is no way to revoke.
    let is_of_effect =
        pattern!(r"^(revoking|deleting)\b|\b(not|\w+n['’]t|automatically|will) (revok|delet|invalidat)");
    let text = statement.text;
    if is_no_instruction.is_match(text) && statement.form == Form::Prose || denies(text) {
        return Support::Unrelated;
    }
    if calls_to_end_one(text) && is_credentials_page(setting) && !may_be_the_products(statement, setting) {
        return Support::Shown;
    }
    if statement.form == Form::Code {
        return Support::Unrelated;
    }
    if !ends_one.is_match(text) {
        // Under a heading such as "Delete an API key", the steps need not name the key again.
        let is_its_step = ends_one.is_match(statement.heading) && !is_of_effect.is_match(text);
        let ends = pattern!(r"\b(revo[kc]|invalidat|regenerat|rotat|roll\b)");
        return if is_its_step {
            for_reader(statement, setting)
        } else {
            in_other_words(ends, statement, setting)
        };
    }
    let most = if is_of_effect.is_match(text) { Support::Doubtful } else { Support::Shown };
    for_reader(statement, setting).min(most)
}

/// Whether the text has a call that removes one key or token.
fn calls_to_end_one(text: &str) -> bool {
    pattern!(r"(?-i:\bDELETE) +\S*[/_-](api)?(keys?|tokens?)/[{:<$]|(?-i:\bPOST) +\S*(keys?|tokens?)/(\S+/)?revoke\b").is_match(text)
}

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
            r"(?x) \b(creat|generat|mint|issu|obtain|get)\w*\s([\w-]+,?\s){0,4}(keys?|tokens?)\s(programmatically|without\sa\sbrowser|(by|via|through|using|with|from)\s(the\s|our\s|an?\s)?(\w+\s){0,2}(api|cli|command.line|script)\b(\s[^kt]|\s?[^a-z\s]|\sto\b|$))
              | \b(keys?|tokens?)\s(can\s(also\s)?be|are)\s(created|generated|minted|issued|obtained|made)\s(programmatically|(by|via|through|using|with|from)\s(the\s|our\s|an?\s)?(\w+\s){0,2}(api|cli|command.line|script)\b)
              | \b(creat|generat|mint)\w*\b[^.]{0,40}\b(keys?|tokens?)\W+(can\sbe\s\w+\s)programmatically
              | \b(log|sign)\s?in\b.{0,40}\bwithout\s(an?\s)?browser | \bwithout\sa\sbrowser\b.{0,60}\b(log|sign)\s?in\b
              | \bclient\scredentials\s(grant|flow) | \bclient_credentials\b | \bdevice\s(code\s|authori[sz]ation\s)?(flow|grant)"
        );
        // "Get and use a key with the CLI" says where it is used.
        let is_used = pattern!(r"\bus(e|ing) (\w+ ){0,3}(key|token)s? with\b").is_match(text);
        !denies(text) && !is_used && (posts_for_one(text) || by_program.is_match(text))
    };
    if statement.form == Form::Prose && owner_in(text, setting) == Some(Owner::Other) {
        return Support::Unrelated;
    }
    if !is_shown {
        let by_a_call = pattern!(
            r"\b(creat|generat|mint|issu)\w*\b.*\b(programmatically|(by|via|through|with) (the|our) (api|cli)\b)|(?-i:\bPOST) /\S*(token|key|sign-?up)"
        );
        return if denies(text) { Support::Unrelated } else { in_other_words(by_a_call, statement, setting) };
    }
    // Away from the first steps, a call to another's host may be an example of the product's own work.
    let host = pattern!(r"https?://([a-z][\w-]*(\.[\w-]+)+)").captures(text);
    let is_elsewhere = host.is_some_and(|host| !setting.is_vendors_host(&host[1]));
    let is_first_step =
        [Topic::Quickstart, Topic::SignUp, Topic::Agents].into_iter().any(|it| setting.is_on(it));
    let is_aside = setting.is_guide() || (is_elsewhere && !is_first_step);
    if may_be_the_products(statement, setting) || (is_aside && !is_credentials_page(setting)) {
        Support::Doubtful
    } else {
        Support::Shown
    }
}

/// Whether the text has a POST to a path that issues a credential, and is not below one of the product's things.
pub(crate) fn posts_for_one(text: &str) -> bool {
    let issuing = pattern!(
        r"(?x) (^|[\s'\x22(]|//[^/\s]+|(^|[^/{<\w-])[{<]+[\w-]+[}>]+|(?-i:[A-Z_]{3})) (/(api|rest|v\d[\w.]*|auth|oauth2?|accounts?|users?|me|orgs?|organi[sz]ations?|teams?|workspaces?|projects?|[{:<$][^/\s]*))*
          /((api|access|agent|personal|auth|app)[-_]?)*(keys?|tokens?|credentials|sign-?up|register|login) (/[{:<$][^/\s]*)? /? ([\s'\x22?,.)]|$)"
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
        r"(?-i:\bPOST)( request)?( to)? \S*/|\bcurl\b(?s:.*)\s(-d\s|--data|--json\s|(-X)?\W?POST\b)|method:\s\W?POST"
    );
    // OAuth's token endpoint mostly ends a flow that began in a browser.
    let follows_browser = pattern!(r"oauth2?/|authorization_code").is_match(text)
        && !pattern!(r"client_credentials|password|device").is_match(text);
    post.is_match(text) && !follows_browser
}

pub(super) fn commands_one(statement: &Statement<'_>, setting: &Setting<'_>) -> bool {
    let command = pattern!(
        r"(?m)^(?:\$ )?([\w-]+) (?:[\w-]+ ){0,2}(?:(?:api-?)?(?:keys?|tokens?)[ :](?:create|mint|new|generate|issue)|(?:create|generate)[ -](?:api-|access-)?(?:key|token))\b"
    );
    let found = command.captures(statement.text);
    found.is_some_and(|found| setting.is_named_in(&found[1]) || is_on_credentials(statement, setting))
}

/// On the page about the reader's credential, a sentence on the subject may make the claim in words that no rule
/// knows. It keeps the claim from being called absent. One that tells of a failure does not.
fn in_other_words(subject: &Pattern, statement: &Statement<'_>, setting: &Setting<'_>) -> Support {
    let text = statement.text;
    let is_on_failure = pattern!(
        r"^\W*(if|[45]\d\d)\b|\b(invalid|insufficient|errors?|unauthori[sz]ed|forbidden|rejected)\b"
    );
    let may_tell = statement.form == Form::Prose
        && subject.is_match(text)
        && is_credentials_page(setting)
        && owner_in(setting.page.line_of(statement), setting).is_some()
        && !is_on_a_connection(setting)
        && !is_on_failure.is_match(text)
        && !announces(text);
    if may_tell { for_reader(statement, setting).min(Support::Doubtful) } else { Support::Unrelated }
}

/// Below a folder of integrations, a page on authentication is about the product's login to something else.
fn is_on_a_connection(setting: &Setting<'_>) -> bool {
    pattern!(r"/(integrations?|connectors?|providers?)/[^/]+/.").is_match(setting.page.url.path())
}

/// The support of a statement that has a claim's words, by whose credential it speaks of.
fn for_reader(statement: &Statement<'_>, setting: &Setting<'_>) -> Support {
    let is_in_place = is_on_credentials(statement, setting);
    let owner = match owner_in(statement.text, setting).or_else(|| owner_in(statement.heading, setting)) {
        _ if speaks_of_customers(statement.text) || speaks_of_customers(statement.heading) => Owner::Other,
        None if !is_in_place => Owner::Other,
        None | Some(Owner::Unclear) if last_owner(statement, setting) == Some(Owner::Other) => Owner::Other,
        None | Some(Owner::Unclear) => usual_owner(setting),
        Some(owner) => owner,
    };
    // Off the page on credentials, a token is as often that of a service that the product connects to.
    let is_plain =
        pattern!(r"\bapi[ _-](keys?|tokens?)\b|^(\w+ ){0,2}(keys?|tokens?)\b").is_match(statement.text);
    let is_introduction =
        pattern!(r"\b(api|quick.?start|start(ed)?|overview|introduction|docs|documentation)\b");
    let is_in_introduction = is_in_place && is_introduction.is_match(setting.page.heading());
    let is_vendors_by_name = pattern!(r"(\w+) (api|access) (keys?|tokens?)\b")
        .captures(statement.text)
        .is_some_and(|found| setting.is_named_in(&found[1]));
    // Any store has keys. Far from all talk of credentials, a bare one is not worth a person's time.
    let may_be_one =
        is_in_place || owner == Owner::Reader || pattern!(r"token|credential").is_match(statement.text);
    // Elsewhere, a table's row is mostly a field in which the reader enters another vendor's key.
    let is_row = statement.text.contains(" | ");
    if is_row && !is_in_place && owners_in(statement.text, setting).contains(&Owner::Other) {
        return Support::Unrelated;
    }
    // "Server authentication" may be how the product logs in to the reader's server.
    let (title, url) = (setting.page.heading(), &setting.page.url);
    let is_of_one_kind = Topic::Auth.certainty(title, url) < 3 && owner_in(title, setting).is_none();
    let is_bare_credential = owner_in(statement.text, setting) == Some(Owner::Unclear)
        && pattern!(r"\bcredential").is_match(statement.text);
    let is_sure = (is_credentials_page(setting) && !(is_of_one_kind && is_bare_credential))
        || is_vendors_by_name
        || is_in_introduction
        || (is_plain && owner == Owner::Reader && !setting.is_guide() && !is_row);
    match owner {
        Owner::Other => Support::Unrelated,
        _ if !is_vendors_by_name
            && owner_in(title, setting).is_none()
            && !is_credentials_page(setting)
            && setting.is_on_anothers_keys() =>
        {
            Support::Unrelated
        }
        _ if is_sure && !may_be_the_products(statement, setting) => Support::Shown,
        _ if may_be_one => Support::Doubtful,
        _ => Support::Unrelated,
    }
}

/// Whether the key may be one that the product issues to the reader's customers.
fn may_be_the_products(statement: &Statement<'_>, setting: &Setting<'_>) -> bool {
    let own_kind = pattern!(r"\b(root|admin|management|master|personal) (\w+ )?(keys?|tokens?)\b");
    if setting.sells_keys {
        let title = setting.page.heading();
        let is_on_vendors = setting.is_named_in(title) && owner_in(title, setting) == Some(Owner::Reader);
        return !is_on_vendors && (statement.form != Form::Prose || !own_kind.is_match(statement.text));
    }
    setting.is_about_customers()
}

/// A guide with a long title, such as "Add authentication to your shop", is about what the reader builds.
fn is_credentials_page(setting: &Setting<'_>) -> bool {
    const LONGEST_NAME: usize = 5;
    let (title, url) = (setting.page.heading(), &setting.page.url);
    let owner = owner_in(title, setting);
    let is_named = owner != Some(Owner::Other) && (owner.is_some() || Topic::Auth.fits(title, url));
    let is_only_that = owner == Some(Owner::Reader) && word_count(title) <= LONGEST_NAME;
    is_named && (!setting.is_guide() || Topic::Auth.certainty(title, url) >= 2 || is_only_that)
}

fn is_on_credentials(statement: &Statement<'_>, setting: &Setting<'_>) -> bool {
    let page = setting.page;
    let titles = [page.heading(), statement.heading];
    let names_one = |title: &&str| Topic::Auth.is_named_by(title) || owner_in(title, setting).is_some();
    let names_anothers = |title: &&str| owner_in(title, setting) == Some(Owner::Other);
    (Topic::Auth.is_at(&page.url) || titles.iter().any(names_one)) && !titles.iter().any(names_anothers)
}

/// Whose key was last spoken of under the same heading.
fn last_owner(statement: &Statement<'_>, setting: &Setting<'_>) -> Option<Owner> {
    const LINES_BACK: usize = 4;
    // On the page about the reader's own, another kind is only named in passing.
    if is_credentials_page(setting) {
        return None;
    }
    let page = setting.page;
    let start =
        page.headings.iter().map(|it| it.offset).take_while(|offset| *offset <= statement.offset).last();
    let lines = page.text.get(start.unwrap_or(0)..statement.offset)?.lines().rev().take(LINES_BACK);
    let mut owners = lines.flat_map(|line| owners_in(line, setting).into_iter().rev());
    owners.find(|owner| *owner != Owner::Unclear)
}

/// A bare "key" means what most of the page's other mentions mean.
fn usual_owner(setting: &Setting<'_>) -> Owner {
    *setting.usual_owner.get_or_init(|| {
        let prose = setting.page.prose();
        let owners: Vec<Owner> = prose.lines().flat_map(|line| owners_in(line, setting)).collect();
        let count = |owner| owners.iter().filter(|it| **it == owner).count();
        match count(Owner::Reader).cmp(&count(Owner::Other)) {
            std::cmp::Ordering::Greater => Owner::Reader,
            std::cmp::Ordering::Equal => Owner::Unclear,
            std::cmp::Ordering::Less if Topic::Auth.fits(setting.page.heading(), &setting.page.url) => {
                Owner::Unclear
            }
            std::cmp::Ordering::Less => Owner::Other,
        }
    })
}

/// Whose the first credential is that the text says anything about. `None` if it names none.
pub(super) fn owner_in(text: &str, setting: &Setting<'_>) -> Option<Owner> {
    let owners = owners_in(text, setting);
    owners.iter().find(|owner| **owner != Owner::Unclear).or(owners.first()).copied()
}

/// Each key or token of the text, judged by the words before it: "your API key", "a locker key", "a GitHub token".
fn owners_in(text: &str, setting: &Setting<'_>) -> Vec<Owner> {
    let noun = pattern!(r"^\W*(keys?|tokens?|credentials?)\W*$");
    let for_calling = pattern!(r"^\W*(api|access|personal|bearer|refresh|auth|authentication|oauth|secret)$");
    let of_no_kind = pattern!(
        r"(?x) ^\W*(service|admin|management|root|master|account|project|workspace|organi[sz]ation|org|team|client|user|agent|app|application|platform
          |live|test|new|old|default|same|own|single|valid|active|current|temporary|standard|full|(\w+-)+(scoped|lived|only|grained|level|access))$"
    );
    let never_for_calling = pattern!(r"^(signing|embed|routing|caching|sorting|tracking|billed|cached)$");
    let words: Vec<&str> = text.split([' ', '_']).collect();
    let owner_at = |at: usize| {
        let kinds = words[..at]
            .iter()
            .rev()
            .take_while(|word| for_calling.is_match(word) || of_no_kind.is_match(word));
        let start = at - kinds.count();
        let is_for_calling = words[start..at].iter().any(|word| for_calling.is_match(word));
        let before = start
            .checked_sub(1)
            .map(|before| words[before])
            .filter(|word| word.ends_with(char::is_alphanumeric));
        let in_context = words[start.saturating_sub(2)..start].join(" ");
        match before {
            Some(word) if setting.is_named_in(word) => Owner::Reader,
            Some(word) if never_for_calling.is_match(word) || (!is_for_calling && !is_grammar(word)) => {
                Owner::Other
            }
            Some(_) if setting.ends_with_another_vendor(&in_context) => Owner::Other,
            _ if is_for_calling => Owner::Reader,
            _ => Owner::Unclear,
        }
    };
    (0..words.len()).filter(|at| noun.is_match(words[*at])).map(owner_at).collect()
}
