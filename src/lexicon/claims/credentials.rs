//! What docs say of the reader's credential: its scopes, its lifetime and how to revoke it.

use super::owner::{
    for_reader, in_other_words, is_credentials_page, is_on_a_connection, is_on_credentials,
    may_be_the_products,
};
use super::{Claim, Setting, Support, denies};
use crate::formats::page::{Form, Statement};
use crate::formats::text::pattern::pattern;

pub(super) fn scopes(statement: &Statement<'_>, setting: &Setting<'_>) -> Support {
    let of_credential = pattern!(
        r"(?x) \b(keys?|tokens?|credentials?)\b.{0,80}\b(scop(e|es|ed)|permissions?|(is|are|be|as|to|it|for|with|have|has|or)\sread[-\s]only|(full|write|read)\s(account\s)?access|(full|all|admin\w*|same|wider|specific|limited|its|their|which|the)\sprivileges|restricted\sto)\b
          | \b(scop(e|es|ed)|permissions?\s(for|of)|read[-\s]only|restrict)\b.{0,40}\b(keys?|tokens?|credentials?)\b"
    );
    // "You need permission to create a key" is about the person.
    let of_person = pattern!(
        r"\bpermissions? to (create|manage|view|delete)\b|(\bnot|n['’]t) have (\w+ ){0,2}permission|\byou (need|must have)\b.{0,30}\bpermission|\baccess to .{0,20}\b(keys|tokens) page\b"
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
            pattern!(
                r"\b(scop(e|es|ed)|permissions?|(grants?|gives?|level of) (\w+ ){0,2}(access|privileges)|can (only )?access|read.only access)\b"
            ),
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
    let is_answer = (is_tied || is_alone) && tells_extent(statement);
    for_reader(statement, setting).min(Support::sure_if(is_answer))
}

/// Whether it says what a credential can reach or how that is chosen. That it needs "the right permissions" does not.
fn tells_extent(statement: &Statement<'_>) -> bool {
    let extent = pattern!(
        r"(?x) \b(full|read|write|admin\w*|unrestricted)\s(\w+\s)?(access|permissions|privileges) | \bpermission\slevels | \bread.only | \b(scoped?|restricted|limited)\s(\w+\s)?(to|per|by)\b | ^(\w+\s){0,8}(an?\s)?\w+-scoped\s(\w+\s)?(key|token) | \b(is|are)\s(\w+\s)?\w+-scoped
          | \b(same|all|full|admin\w*|its\sown|their\sown)\s(\w+\s)?(scopes?|permissions|privileges) | \binherit | \b\w+[:.](read|write)\b | \b(read|write):\w
          | \b(scopes?|permissions?)\s(that\s)?(are|include|control|limit|determine|define|decide|restrict|array|list) | \b(read|write)\b.*\b(read|write|admin)\b
          | \b(can|may|to)\s(be\s)?(limit|restrict|scope)\w*\s | \b(choose|select|pick|assign\w*|carr(y|ies)|has|have|supports?|takes?)\s([\w-]+\s){0,4}(scopes?|permissions) | \b(scopes|levels|following\s(\w+\s)?permissions)\b.*:$"
    );
    let is_advice = pattern!(
        r"\b(minim\w+|least|necessary|(has|have|with) the required|as the (old )?one|controlled by)\b"
    )
    .is_match(statement.text);
    extent.is_match(statement.text) && !is_advice
}

pub(super) fn lifetime(statement: &Statement<'_>, setting: &Setting<'_>) -> Support {
    let of_credential = pattern!(
        r"(?x) (\b(keys?|tokens?|credentials?)\b|_token\b|^(it|they|each\sone)\b)[^.;]{0,50}
                 \b(expires?|expir(y|ation)|valid\s(for|until|indefinitely)|lasts?\s(for|until|an?|one|\d+)|good\sfor|life(time|span)|ttl|stops?\sworking\safter|(short|long)-lived)\b
          | \b(expir(y|ation)|life(time|span)|ttl|non-expiring)\b[^.;]{0,30}\b(keys?|tokens?)\b | ^(expires|valid\sfor)\s"
    );
    // "If your key expires, make a new one" tells no lifetime.
    let says_how_long = pattern!(
        r"\w[ -](second|minute|hour|day|week|month|year)s?\b|\b\d+[smhdw]\b|\b(valid|works?|lasts?)\b.*\buntil\b|\b(never|indefinitely|infinite|forever|set|choose|select|specify|optional\w*|default|configur\w+)\b|(\bnot?|n['’]t|\bnon).(\w+ ){0,4}expir"
    );
    let of_something_else = pattern!(
        r"\b(link|code|invit\w+|e-?mail|cookie|cache|url|(old|previous|existing) key)s? (\w+ )?(expires?|(is|are|remains?|stays?) valid|lasts?)\b|\b(single.use|one.time|cache|both (\w+ ){0,2}keys?)\b"
    );
    let text = statement.text;
    // Among a credential's properties, a row or an item is named after its own.
    let as_property = || pattern!(r"^expir\w+( [|(]|:)").find(text).filter(|_| is_credentials_page(setting));
    let found = of_credential.find(text).or_else(as_property);
    // "Whose" brings in a new subject.
    if of_something_else.is_match(text)
        || pattern!(r"idempoten").is_match(setting.page.line_of(statement))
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
          | \b(keys?|tokens?|credentials?)\b.{0,80}\b((can|may)\s(\w+\s)?be\s(\w+\s(or|and)\s)?(revoked|deleted|disabled|deactivated|regenerated)|(revok(e|es)|delete|regenerate)\s(it|them|one|the\s\w+\sones?))\b
          | \brevoke\s(it|them|one)\b | \b(click|press|select|choose)\s(on\s)?(the\s)?\W?revoke\b"
    );
    let is_no_instruction = pattern!(
        r"^(if|when|once|after|we)\b[^,]*\b(revok|delet|remov)|\b(saved|stored) (\w+ )?(key|token)|\bfrom (your (machine|code|repo|system)|(\S+ ){1,3}file\b)|\|.*\||^\S+:\w+ \|"
    );
    // What a revocation does or does not do, or what the vendor does by itself, is no way to revoke.
    let is_of_effect = pattern!(
        r"^(\w+ing or )?(revok|delet|remov)(ing|ed)\b|^after expir|\broll (the|a) new\b|\b(not|\w+n['’]t|automatically|will) (revok|delet|remov|invalidat)|\b(previous|old) (\w+ )?token"
    );
    let text = statement.text;
    if is_no_instruction.is_match(text) && statement.form == Form::Prose || denies(text) {
        return Support::Unrelated;
    }
    if commands_to_end_one(text, setting) {
        return Support::Shown;
    }
    if calls_to_end_one(text) && is_credentials_page(setting) && !may_be_the_products(statement, setting) {
        return Support::Shown;
    }
    if statement.form == Form::Code {
        return Support::Unrelated;
    }
    let only_announces = setting.page.is_summed_up_by(statement)
        && pattern!(r"\w+ing, (\w+ing, )*(and|or) \w+ing\b").is_match(text);
    if !ends_one.is_match(text) {
        // Under a heading such as "Delete an API key", the steps need not name the key again.
        let is_its_step = ends_one.is_match(statement.heading)
            && !is_of_effect.is_match(text)
            && Claim::CredentialRevocation.is_detailed_in(text);
        let ends = pattern!(r"\b(revo[kc]|invalidat|regenerat|rotat|roll\b)");
        return if is_its_step {
            for_reader(statement, setting)
        } else {
            in_other_words(ends, statement, setting)
        };
    }
    for_reader(statement, setting)
        .min(Support::sure_if(!is_of_effect.is_match(text) && !is_mere_advice(text) && !only_announces))
}

/// "Revoke keys that leak" tells the reader to do it, and neither where nor how.
fn is_mere_advice(text: &str) -> bool {
    let says_how = pattern!(
        r"\b(click|press|select|settings|dashboard|console|portal|platform|page|screen|button|command|run|endpoint|contact|api\W*$|(?-i:DELETE|POST)|can|may)\b|[→>›]|:$|\b(in|from|under|at) (the |your )?(?-i:[A-Z])"
    );
    let says_when =
        pattern!(r"\b(if|when|regular|periodic|immediate|compromis|expos|leak|unused|old|no longer)");
    says_when.is_match(text) && !says_how.is_match(text)
}

fn commands_to_end_one(text: &str, setting: &Setting<'_>) -> bool {
    let command = pattern!(r"([\w-]+) (?:[\w-]+ )?(?-i:(?:api-?)?(?:keys?|tokens?)[ :](?:revoke|delete))\b");
    !setting.sells_keys && command.captures(text).is_some_and(|found| setting.is_named_in(&found[1]))
}

/// Whether the text has a call that removes one key or token.
fn calls_to_end_one(text: &str) -> bool {
    pattern!(r"(?-i:\bDELETE) +\S*[/_-](api)?(keys?|tokens?)/([{:<$]|\w*_id\b)|(?-i:\bPOST) +\S*(keys?|tokens?)/(\S+/)?revoke\b").is_match(text)
}
