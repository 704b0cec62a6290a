//! One clause of the terms: whose software it names, and what that software does.

use std::cmp::Reverse;
use std::ops::Range;

use super::Reach;
use crate::formats::text::pattern::{Pattern, pattern};

/// Words further apart than this many bytes are not about each other.
const NEAR: usize = 140;
/// Up to this far apart, a clause that forbids something is still doubtful.
const FAR: usize = 320;
/// The most mentions of one kind that are compared in a clause.
const MOST_MENTIONS: usize = 50;

fn software() -> &'static Pattern {
    pattern!(
        r"(?x) \b(ro)?bots?\b | automat(ed|ion|ing|e\b) | \bagentic\b | \bautomatic\s(means|method|device|process|tool|software|system|program|sign|regist|account|creat)
          | \bscript(s|ed)?\b | \bnon.?human | \b(ai|llm|software|autonomous|artificial|computer)(-\w+)?[\s-](agent|assistant)s?\b | \bprogrammatic
          | \b(let|have|allow|permit|instruct)\san\sai\b | \bagents?\b.{0,30}\blanguage\smodel | \bheadless\b | \bauto-?(generated|created|registered)\b
          | \bsoftware\sact(s|ing)\b
          | \b(spider|crawler|scraper|macro)s?\b | \bmachine[\s-](generated|made|created) | \bautomatically\b
          | \b(by|using|with|through|via)\s(means\sof\s)?(any\s|an?\s)?(computer\s)?((?-i:software|programs?|machines?)|artificial\sintelligence)\b"
    )
}

pub(super) fn opening() -> &'static Pattern {
    pattern!(
        r"(?x) \b(creat|regist|open|set(ting)?\sup|establish|generat|provision(ing)?\b|mak(e|ing)|produc(e|ing)|obtain|appl(y|ying)\sfor|hold|own\b|not\shave\b)\w*\s([\w-]+,?\s){0,5}?(account|profile|membership)s?\b
          | \baccounts?\b[^.;]{0,60}?\b(created|registered|opened|made|set\sup|generated|established|held|owned)\b
          | \baccounts?\s(that|which)\s[^.;]{0,40}?\b(creates?|registers?|opens?|makes?|sets?\sup|generates?|holds?|owns?)\b
          | \b(creation|opening)\sof\s(\w+\s){0,3}accounts?\b | \baccount\s(creation|opening|generation|set-?up) | \b(bot|automated|machine|scripted|\w+-generated)\s(user\s)?accounts?\b
          | \bjoin(ing)?\s(the|our)\s(service|platform|(web)?site) | \bbecom(e|ing)\san?\s(user|member|customer)\b | \bsubscribe\sto\s(the|our)\sservice
          | \bsign(s|ed|ing)?[\s-]?ups?\b | \b(register(ing)?|registrations?|enrol+(ing|ment)?)\b"
    )
}

fn abuse() -> &'static Pattern {
    pattern!(
        r"(?x) \b(scrap(e|es|ing)|crawl(s|ing)?|harvest\w*|extract\w*|min(e|ing)|cop(y|ying)|collect\w*|gather\w*|monitor\w*|download\w*
          |retriev\w+|index\w*|spam\w*|unsolicited\s(e-?mail|messag|advert|commun)\w*|overload\w*|\w*burden\w*|disrupt\w*|excessive\w*|more\srequest\w*|circumvent\w*|bypass\w*
          |manipulat\w+|inflat\w+|abus\w+|fraud\w*)\b"
    )
}

fn humans_only() -> &'static Pattern {
    pattern!(
        r"(?x) \b(must|have\sto|need\sto|that\syou)\s(be|are)\s(an?\s)?(real\s|living\s)?(human|natural\sperson|(real|living)\sperson)
          | \bonly\s(an?\s)?(real\s)?(humans?|human\sbeings?|natural\spersons?|real\s(people|persons?))\s(may|can|are)\b
          | \b(reserved|restricted|limited|only)\s(for|to|by)\s(an?\s)?(real\s)?humans?\b | \bhumans?\s(beings\s|users\s)?only\b
          | \bmust\sbe\s(created|registered|opened|made)\s(manually|by\s(hand|an?\s(real\s)?(human|person)))
          | \baccounts?\s(is|are)\s(\w+\s)?for\shumans\b | \baccount\smust\sbelong\sto\san?\s(real\s)?(human|person)
          | \bonly\speople\s(may|can)\s(\w+\s){1,3}accounts?\b
          | \byou\sare\snot\san?\s(ro)?bot\b"
    )
}

pub(super) fn is_of_interest(sentence: &str) -> bool {
    software().is_match(sentence) || humans_only().is_match(sentence)
}

/// How far the clause goes, and the middle of the words that say so.
pub(super) fn reach_of(clause: &str, is_forbidden: bool) -> Option<(Reach, usize)> {
    // "A natural person or a company" is about who can sign a contract.
    let admits_firms =
        pattern!(r"\bnatural person\b.*\bor an? (legal|company|business|organi)").is_match(clause);
    let for_humans = if admits_firms { None } else { humans_only().find(clause) };
    let for_humans = for_humans.map(|found| (reach_for_humans(clause), found.start()));
    let openings = mentions(opening(), clause);
    let uses = mentions(using(), clause);
    let readers = mentions(software(), clause).into_iter().filter(|at| is_the_readers(clause, at, &openings));
    let reaches = readers.filter_map(|software| {
        let on_accounts = openings.iter().filter_map(|opening| {
            Some((on_opening(clause, &software, opening, is_forbidden)?, middle(&software, opening)))
        });
        let on_use = if is_forbidden { on_use(clause, &software, &uses) } else { None };
        let on_holding =
            if is_forbidden && openings.is_empty() { on_holding(clause, &software) } else { None };
        on_accounts.chain(on_use).chain(on_holding).max_by_key(|(reach, _)| *reach)
    });
    // The first of equals is the ban, and a later one often its exception.
    for_humans.into_iter().chain(reaches).min_by_key(|(reach, _)| Reverse(*reach))
}

pub(super) fn mentions(pattern: &Pattern, clause: &str) -> Vec<Range<usize>> {
    pattern.find_iter(clause).take(MOST_MENTIONS).map(|found| found.range()).collect()
}

fn reach_for_humans(clause: &str) -> Reach {
    let says_human = pattern!(r"human|bot\b|manually|by hand").is_match(clause);
    if says_human && (opening().is_match(clause) || pattern!(r"\baccounts?\b").is_match(clause)) {
        Reach::Accounts
    } else {
        Reach::Doubtful
    }
}

/// Whether the software is something that the reader would run, and not the vendor's own or a mere word.
fn is_the_readers(clause: &str, software: &Range<usize>, openings: &[Range<usize>]) -> bool {
    let (before, word, after) =
        (tail(&clause[..software.start]), &clause[software.clone()], &clause[software.end..]);
    if word.eq_ignore_ascii_case("automatically") {
        // Plans renew and apps update automatically. It counts only where it says how the reader opens an account.
        let is_done_for_them =
            pattern!(r"\b(we|will|is|are|be)\s(\w+\s)?$|\baccounts?\s(is|are|will be)\s\w+\s$")
                .is_match(before);
        let says_how = |opening: &Range<usize>| {
            let is_forbidden_act =
                pattern!(r"(\bnot|n[o'’]t|\bnever) (to )?$").is_match(tail(&clause[..opening.start]));
            is_forbidden_act || between(clause, software, opening).trim().is_empty()
        };
        return !is_done_for_them && openings.iter().any(says_how);
    }
    if is_verb(word) {
        return openings.iter().any(|opening| is_means(clause, software, opening));
    }
    let vendor_runs_it = pattern!(
        r"\b(we\s(\w+\s){0,2}(use|run|employ)|(?-i:[A-Z])\w+\s(uses|runs|employs))\s([\w-]+\s){0,4}$|\b(our|receive|non-|anti-)\s?$"
    );
    let is_vendors_work = pattern!(
        r"^(\.txt|[\s-](\w+\s)?(checks?|screening|detection|protection|moderation|review|decisions?|clearing|renewals?|billing|payments?|e-?mails?|texts?|notifications?)\b)"
    );
    let is_a_use = pattern!(r"\bthe use of $").is_match(before) && !pattern!(r"\bour\b").is_match(before);
    (is_a_use || !vendor_runs_it.is_match(before)) && !is_vendors_work.is_match(after)
}

fn on_opening(
    clause: &str,
    software: &Range<usize>,
    opening: &Range<usize>,
    is_forbidden: bool,
) -> Option<Reach> {
    let gap = between(clause, software, opening);
    if gap.len() > NEAR {
        return (is_forbidden && gap.len() <= FAR).then_some(Reach::Doubtful);
    }
    if !is_forbidden {
        let allows = pattern!(
            r"\b(may|can|welcome|allow\w*|permit\w*|free to)\b|(\bnot|n[o'’]t)\s(prohibit|forbid|ban)"
        );
        let sets_terms = pattern!(r"\b(only|unless|consent|approval|permission|written)\b");
        return (!allows.is_match(clause) || sets_terms.is_match(clause)).then_some(Reach::Doubtful);
    }
    let opened = clause.get(opening.start..clause.ceil_char_boundary(opening.end + " in bulk".len()))?;
    let is_alternative =
        opening.start < software.start && pattern!(r"^( in bulk)?,? (or|nor|and)\b").is_match(gap);
    Some(if !is_means(clause, software, opening) {
        Reach::Doubtful
    } else if pattern!(r"\b(bulk|mass|fake|false|fraudulent|spam)\b").is_match(opened) && !is_alternative {
        Reach::Scraping
    } else if pattern!(r"\b(multiple|many|numerous|several|more than one)\b").is_match(opened)
        && !is_alternative
    {
        // A drive with several attempts makes several accounts.
        Reach::Doubtful
    } else {
        Reach::Accounts
    })
}

/// Software right beside accounts or users in general, by whatever verb. Somebody's account is one that exists already.
fn on_holding(clause: &str, software: &Range<usize>) -> Option<(Reach, usize)> {
    const BESIDE: usize = 30;
    let is_beside = |noun: &Range<usize>| {
        let (before, gap) = (tail(&clause[..noun.start]), between(clause, software, noun));
        let is_somebodys =
            pattern!(r"\b(your|their|our|other|another|the|fake|false|s|\w+s['’]) (\w+ )?$").is_match(before);
        let is_account = !clause[noun.clone()].eq_ignore_ascii_case("users");
        let is_apart = pattern!(r"[,;]|\b(or|and)\b").is_match(gap) || abuse().is_match(gap);
        !is_somebodys && !is_apart && gap.len() <= if is_account { BESIDE } else { 1 }
    };
    let noun = mentions(pattern!(r"\b(accounts|an account|api keys|users)\b"), clause)
        .into_iter()
        .find(is_beside)?;
    Some((Reach::Doubtful, middle(software, &noun)))
}

/// A verb of use with the service itself as its object.
fn using() -> &'static Pattern {
    pattern!(
        r"(?x) \b(access(es|ing)?|us(e|es|ing)|interact(s|ing)?\swith|operat(e|es|ing))\s((of|to)\s)?(any\s(part|portion)\sof\s)?
                 (it\b | (the|our|this|any\sof\s(the|our))\s(\w+\s){0,2}?(services?|(web)?sites?|platform|apps?|products?)\b | (?-i:[A-Z][a-z]+))
          | automated\s(use|access)\b"
    )
}

fn on_use(clause: &str, software: &Range<usize>, uses: &[Range<usize>]) -> Option<(Reach, usize)> {
    let is_unlimited = |usage: &Range<usize>| {
        if pattern!(r"^ in (a|any) (manner|way)\b.*\b(that|which)\b").is_match(&clause[usage.end..]) {
            return false;
        }
        let rest = &clause[usage.end.max(software.end)..];
        let purpose = pattern!(
            r"^[^.]{0,120}?\b(in (such )?(a|any) (manner|way) (that|which|as)|in violation of|to|for the purposes? of|that|which)\s(\S+\s?){1,4}"
        );
        !purpose.find(rest).is_some_and(|found| {
            let words = pattern!(r"\b(in (such )?(a|any) (manner|way)|in violation of)\b");
            words.is_match(found.as_str()) || abuse().is_match(found.as_str())
        })
    };
    let is_by_software = |usage: &&Range<usize>| {
        // "When using the service" says where the rule applies, and not what it forbids.
        let is_setting = pattern!(r"\b(by|in|when|while) $").is_match(tail(&clause[..usage.start]));
        !is_setting && between(clause, software, usage).len() <= NEAR && is_means(clause, software, usage)
    };
    let uses: Vec<_> = uses.iter().filter(is_by_software).collect();
    if let Some(usage) = uses.iter().find(|usage| is_unlimited(usage)) {
        return Some((Reach::AutomatedUse, middle(software, usage)));
    }
    if pattern!(r"\bmeans for any purpose\b|\bto engage in any activit").is_match(clause) {
        return Some((Reach::AutomatedUse, software.start));
    }
    let mut abuses = mentions(abuse(), clause);
    abuses.retain(|word| !clause[word.end..].starts_with('@'));
    let act = uses.into_iter().chain(&abuses).find(|act| between(clause, software, act).len() <= NEAR)?;
    Some((Reach::Scraping, middle(software, act)))
}

/// Whether the software is what does the act: "sign up with a bot", or "use a bot to sign up".
fn is_means(clause: &str, software: &Range<usize>, act: &Range<usize>) -> bool {
    let gap = between(clause, software, act);
    let word = &clause[software.clone()];
    if gap.trim().is_empty() || word.eq_ignore_ascii_case("automatically") {
        true
    } else if is_verb(word) {
        act.start > software.start && pattern!(r"^( \w+){0,3} $").is_match(gap)
    } else if act.start < software.start {
        let starts_anew = pattern!(r"\b(or|and|nor)\s(to\s)?(use|employ|run|access|scrape|send)\b");
        pattern!(r"\b(by|with|using|through|via|under|from|in an?)\b\W*([\w-]+\W+){0,14}$").is_match(gap)
            && !starts_anew.is_match(gap)
    } else {
        pattern!(
            r"\b(to|for|when|in|during|of|from|not|cannot|never|may|that)\s(\w+ly\s)?$|(\bto|^\sof)\s.*\b(or|and)\s$|^\s\w+\s$"
        )
        .is_match(gap)
    }
}

/// The text between two mentions. It is empty if they overlap.
pub(super) fn between<'c>(clause: &'c str, one: &Range<usize>, other: &Range<usize>) -> &'c str {
    clause.get(one.end.min(other.end)..one.start.max(other.start)).unwrap_or_default()
}

/// "Automate" counts only with the opening of an account as its object.
fn is_verb(software: &str) -> bool {
    pattern!(r"^automat(e|ing)$").is_match(software)
}

pub(super) fn middle(one: &Range<usize>, other: &Range<usize>) -> usize {
    one.start.min(other.start).midpoint(one.end.max(other.end))
}

fn tail(text: &str) -> &str {
    &text[text.floor_char_boundary(text.len().saturating_sub(NEAR))..]
}
