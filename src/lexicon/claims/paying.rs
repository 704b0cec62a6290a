//! What a site says of paying its vendor, and of trying the product at no cost.

use super::subject::speaks_of_customers;
use super::{Setting, Support, denies};
use crate::formats::page::{Form, Statement};
use crate::formats::text::pattern::{Pattern, pattern};
use crate::formats::text::words::Words;
use crate::lexicon::topic::Topic;

fn needs_no_card() -> &'static Pattern {
    pattern!(
        r"\b(no( new| separate)?|without( an?)?|(\w+n['’]t|not) (need|require) an?) (credit |payment )?(card|payment method)( (is |details |info\w* )?(required|needed|necessary)| (to|for|and|or|up ?front|on file)\b|\s+[^a-z\s]|[^a-z\s-]|$)|\bcard (is )?not (required|needed)"
    )
}

pub(super) fn free_start(statement: &Statement<'_>, setting: &Setting<'_>) -> Support {
    // In a table of plans, a row is named after its plan.
    let free_plan = pattern!(r"\bfree (plan|tier)\b|^free( \||:) ");
    let offer = pattern!(
        r"(?x) \bfree\s(forever|(\w+\s)?account)\b | \bforever\sfree\b | \b(creating\san?\s(\w+\s){0,2}account|signing\sup)\sis\sfree\b | ^free\W+0\b
          | \bsign\sup\s(\S+\s){0,4}for\sfree\b | \b(new\s\w+|sign.?up)\s(\S+\s){1,6}free\scredit | \bwe\s(give|offer)\s(\S+\s){0,2}(free|trial)\scredit | \bget\sfree\scredits\b
          | \bnew\s(\w+\s)?(account|user)s?\s(get|receive|start)s?\s(with\s)?\S+\s(in\s)?credits"
    );
    // In a table of limits, a bare 0 is how many the plan allows.
    if pattern!(r"^free \| 0\b").is_match(statement.text) && !setting.is_on(Topic::Pricing) {
        return Support::Doubtful;
    }
    let is_free_card =
        pattern!(r"^free$").is_match(statement.heading) && pattern!(r"^\W?0\b").is_match(statement.text);
    let run_by_reader = pattern!(
        r"self.?(host|manag)|\bown (server|infra|hardware|machine)|open.source|community edition|on.prem"
    );
    let is_gone = pattern!(r"\bno (longer \w+ (an? )?)?free\b|\b(removed|retired|discontinued)\b")
        .is_match(statement.text);
    let is_hosted = !run_by_reader.is_match(statement.text) && !run_by_reader.is_match(statement.heading);
    let is_told = |words| is_vendors(words, statement, setting) && !is_gone && !denies(statement.text);
    let is_an_offer = is_free_card || is_vendors(needs_no_card(), statement, setting) || is_told(offer);
    let is_in_place =
        [Topic::Pricing, Topic::Billing, Topic::Limits].into_iter().any(|topic| setting.is_on(topic));
    // Far from the prices, a free plan may be another vendor's, or one in an example about the reader's own app.
    let presents_plan = pattern!(
        r"(?x) \b(our|offers?\s(\w+\s){0,2}|(there\sis|ha(s|ve))\san?|(start\w*|created|sign(ed)?\sup)\s(\w+\s)?(on|with|for)\s(the|an?))\s?free\s(plan|tier)
          | \bfree\s(plan|tier)\s(\w+\s)?(is|has|includes|gives|gets?|grants|allows|lets|comes|offers|covers)\b | \bfree\s(plan|tier)\b.*[$€£]\s?\d"
    );
    let is_anothers =
        || !is_in_place && !setting.is_named_in(statement.text) && setting.is_beside_foreign_link(statement);
    let account = pattern!(r"\bfree ((?-i:[A-Z][a-z])\w+) account").captures(statement.text);
    let may_be_anothers = account.is_some_and(|found| setting.is_another_vendor(&found[1]))
        || (!is_in_place && setting.is_on_connecting() && !setting.is_named_in(statement.text));
    if !is_hosted || !(is_an_offer || is_told(free_plan)) || is_anothers() {
        Support::Unrelated
    } else if is_an_offer || is_in_place || presents_plan.is_match(statement.text) {
        Support::sure_if(!may_be_anothers)
    } else {
        Support::Doubtful
    }
}

pub(super) fn card_to_start(statement: &Statement<'_>) -> Support {
    let needs_card = pattern!(
        r"\b(card|payment method) (is )?(required|needed)\b|\b(requires?|need|must (add|enter|provide)) an? (valid )?((credit|payment) card|payment method)\b"
    );
    let is_for_more = pattern!(
        r"^if\b|\b(upgrad|paid|beyond|after|more than|additional|add-on|to buy|purchas|exceed|overage)"
    );
    let text = statement.text;
    let is_needed = needs_card.is_match(text)
        && !needs_no_card().is_match(text)
        && !pattern!(r"\b(no payment|never)\b|\?|\| (no|none)\b").is_match(text);
    Support::shown_if(is_needed && !is_for_more.is_match(text) && !speaks_of_customers(text))
}

pub(super) fn paid_plans(statement: &Statement<'_>, setting: &Setting<'_>) -> Support {
    let paid = pattern!(
        r"\b(paid|pro|premium|business|enterprise) (plan|tier|subscription)s?\b|\bupgrade your (plan|account)\b"
    );
    Support::shown_if(
        is_vendors(paid, statement, setting) && !pattern!(r"\bno paid\b").is_match(statement.text),
    )
}

/// Any word of money leaves a doubt, since docs seldom say that a product is free of charge.
pub(super) fn charges(statement: &Statement<'_>, setting: &Setting<'_>) -> Support {
    let of_reader = pattern!(
        r"(?x) \b(buy|purchase|add|top\sup|insufficient|out\sof|prepaid)\s(\w+\s)?credits\b | \bcredits\s(consumed|used|remaining)\b
          | \b(top\sup|upgrade)\syour\s(\w+\s)?(wallet|balance|account|plan|subscription)\b | \bprepaid\s(\w+\s)?balance
          | \b(paid|pricing|higher.tier)\s(plans?|tiers?|add-ons?|accounts?|seats?)\b | \bpay.as.you.go\b | \bupgrade\sto\s(the|an?)\s\w+\splan\b
          | \byour\s(current\s)?plan(.s)?\s(quota|limit|include|allow|does) | \b(in|on)\sour\s\w+\s(plan|tier)\b | ^your\sfee\b
          | \byou(\sare|\swill\sbe|.ll\sbe|.re)\s(only\s)?(charged|billed) | [$€£]\s?[\d.,]*[1-9][\d.,]*\s?(/|per\s)\s?(mo|year|seat|user|request|call|credit)"
    );
    let is_free = pattern!(
        r"\b(no|never|without|nothing) (\w+ ){0,2}(paid|bill|charg|fee|pric|subscription|plans|tiers)"
    );
    // Only a vendor that charges has a page that is called just "Billing".
    let is_its_page = pattern!(r"^(\w+ (and|&) )?billing( (and|&) \w+)?$").is_match(setting.page.heading())
        && !setting.is_about_customers();
    let is_its_fee = pattern!(r"(\w+)(?:'s)? (?:fees?|invoices|pricing)\b")
        .captures(statement.text)
        .is_some_and(|found| setting.is_named_in(&found[1]));
    let is_sure = (is_its_page || is_its_fee || is_vendors(of_reader, statement, setting))
        && !setting.is_guide()
        && !denies(statement.text);
    // A free product thanks its authors under that title.
    let is_thanks = statement.text.eq_ignore_ascii_case("credits");
    if is_thanks || is_free.is_match(statement.text) { Support::Unrelated } else { Support::sure_if(is_sure) }
}

pub(super) fn spending_by_api(statement: &Statement<'_>, setting: &Setting<'_>) -> Support {
    let text = statement.text;
    let is_read = pattern!(r"(?-i:\bGET\b)|\bget /|\bcurl\b").is_match(text)
        && !pattern!(r"(?-i:\b(POST|PUT|PATCH|DELETE)\b)|\s(-d|--data)").is_match(text);
    // Below an id, it is the usage of one of the product's things. A bare balance may be money that the product holds.
    let own = pattern!(
        r"(GET\W+|//[^/\s]+|\$\{?\w+\}?)(/[\w-]+){0,3}/((usage|credits)(/(summary|balance|total[\w-]*))?|billing/balance)/?([^\w/{-]|$)"
    );
    let near = pattern!(
        r"[/_-](usage|balances?|credits|billing)\b|\b(check|read|get|query)\w* (\w+ ){0,3}(usage|balance|credits)\b.*(?-i:\bGET\b)"
    );
    let is_call = is_read || pattern!(r"\b(get|check)_(usage|balance|credits|billing)\b").is_match(text);
    let in_words = pattern!(
        r"\b(programmatically|endpoint|(via|through|with) the (\w+ )?api)\b.*\b(usage|balance)\b|\b(usage|balance)\b.*\b(programmatically|(via|through) the (\w+ )?api)\b"
    );
    let may_tell =
        (is_call && near.is_match(text)) || (statement.form == Form::Prose && in_words.is_match(text));
    if !may_tell || speaks_of_customers(text) {
        Support::Unrelated
    } else {
        Support::sure_if(is_read && own.is_match(text) && !setting.is_about_customers())
    }
}

pub(super) fn spend_cap(statement: &Statement<'_>, setting: &Setting<'_>) -> Support {
    let text = statement.text;
    let sets = pattern!(
        r"\b(set|sets|setting|configure|choose|define|add|enable)\b[^.]{0,30}\b(caps?|limits?|budgets?|ceiling)\b"
    );
    let on_money = pattern!(
        r"\b(spend(ing)?|billing|cost) (cap|limit|ceiling)|\bmax\w* (\w+ )?spend\b|\b(cap|limit|ceiling) (on|for|to) (\w+ ){0,2}(spend|cost|bill)"
    );
    let on_usage = pattern!(r"\b(usage|hard|monthly) (cap|limit)|\bbudgets?\b");
    let titles = [setting.page.heading(), statement.heading];
    let is_in_place =
        titles.iter().any(|title| Topic::Billing.is_named_by(title) || Topic::Pricing.is_named_by(title));
    // "Usage" and "cost" also head the pages of a product that meters its customers' traffic.
    let is_on_the_bill = pattern!(r"\b(bill|billed|billing|charged|invoice)\b");
    let is_billed = titles.iter().chain([&text]).any(|words| is_on_the_bill.is_match(words))
        || (pattern!(r"\b(costs?|spend\w*)\b").is_match(text)
            && pattern!(r"\byour (account|org\w*|team|workspace)\b").is_match(text))
        || setting.is_on(Topic::Pricing);
    let only_warns =
        pattern!(r"\b(budget|limit|cap) (alert|notification|warning)|\bsoft (limit|cap)").is_match(text);
    let (is_money, is_usage) =
        (is_vendors(on_money, statement, setting), is_vendors(on_usage, statement, setting));
    if only_warns || denies(text) {
        Support::Unrelated
    } else if sets.is_match(text) && (is_money || (is_usage && is_billed)) {
        // Far from the bill, it may be a limit on money that the product moves or holds for others.
        let is_readers =
            pattern!(r"\b(month(ly)?|your (account|org\w*|team|workspace|costs?|spend\w*))\b").is_match(text);
        Support::sure_if(is_readers || is_in_place || is_billed || setting.is_on(Topic::Billing))
    } else if (is_money && (is_in_place || is_billed)) || (sets.is_match(text) && is_usage && is_in_place) {
        Support::Doubtful
    } else {
        Support::Unrelated
    }
}

/// The field of a call's body whose name joins a limit with money.
pub(crate) fn cap_sent_in(code: &str) -> Option<&str> {
    let body = &code[pattern!(r"\s(-d|--data\S*|--json)\s|\b(?-i:POST|PUT|PATCH)\b").find(code)?.end()..];
    let mut fields =
        pattern!(r#""(\w+)"\s*:\s*\d"#).captures_iter(body).filter_map(|it| Some(it.get(1)?.as_str()));
    fields.find(|field| {
        let words = Words::of(field);
        words.has_any(&["limit", "cap"])
            && words.has_any(&["spend", "spending", "usd", "cent", "credit", "cost"])
    })
}

pub(super) fn test_mode(statement: &Statement<'_>, setting: &Setting<'_>) -> Support {
    let mode = pattern!(
        r"\b(test mode|api\b.{0,40}\btest environment|sandbox (environment|mode|keys?|account|server|api)|(test|testnet|sandbox) (api )?keys?)\b|\bkeys?\b.*\b[a-z]{2,4}_test_|\b[a-z]{2,4}_test_.*\b(sandbox|testing)\b|^sandbox\b.{0,60}\b(simulated|no real)\b|://[\w.-]*\b(sandbox|staging)\b.*\b(sandbox|testing)\b"
    );
    // Any installer may have a flag for a dry run.
    let dry_call = pattern!(r"\bdry.run\b").is_match(statement.text)
        && pattern!(r"\b((the|our|an) api|requests?|calls?|endpoints?|header|parameter)\b")
            .is_match(statement.text);
    let text = statement.text;
    let is_verb = pattern!(
        r"(^|\bto )test (api )?key\b|^test api keys (in|with|before)\b|dry.run\W+false|\brun it in\b|\bif available\b|\bnot in (an?|the)\b"
    )
    .is_match(text);
    let is_key = mode.find(text).is_some_and(|found| pattern!(r"\bkeys?\b").is_match(found.as_str()));
    // Far from the API's credentials, a test key may be a sample for signing or encryption.
    let is_in_place = setting.is_on(Topic::TestMode)
        || Topic::Auth.certainty(setting.page.heading(), &setting.page.url) > 2
        || pattern!(r"\bapi\b").is_match(text);
    // A sandbox may as well be a playground, or a machine that the product rents out.
    let is_for_trying = pattern!(r"://|\b(live|real|simulated|charg\w+|send\w*|deliver\w*|bill\w*)\b")
        .is_match(text)
        || (pattern!(r"\b(test\w*|production)\b").is_match(text) && (is_in_place || !is_key));
    let is_own = !setting.is_guide() || setting.is_on(Topic::TestMode) || setting.is_named_in(text);
    let is_products_key = setting.sells_keys && is_key;
    let is_in_passing = (text.contains(" | ") && !is_in_place)
        || [setting.page.heading(), statement.heading]
            .iter()
            .any(|it| pattern!(r"\b(webhook|workflow)").is_match(it))
        || (dry_call && setting.page.is_summed_up_by(statement));
    if !(dry_call || is_vendors(mode, statement, setting)) || is_verb || denies(text) {
        Support::Unrelated
    } else if is_own && !is_products_key && !is_in_passing && (dry_call || is_for_trying) {
        Support::Shown
    } else {
        Support::Doubtful
    }
}

/// Whether the statement has the words, and they are neither another vendor's nor the reader's own offer.
fn is_vendors(words: &Pattern, statement: &Statement<'_>, setting: &Setting<'_>) -> bool {
    let Some(found) = words.find(statement.text) else { return false };
    let offerer = pattern!(r"^((?:(?-i:[A-Z])\w+ ){1,3})(?:provides|offers) ").captures(statement.text);
    !setting.ends_with_another_vendor(&statement.text[..found.start()])
        && offerer.is_none_or(|name| {
            setting.is_named_in(&name[1]) || pattern!(r"^(the|our|it|this) ").is_match(&name[1])
        })
        && !speaks_of_customers(statement.text)
        && (!setting.is_about_customers() || Topic::Pricing.fits(setting.page.heading(), &setting.page.url))
}
