//! ERR-06: each way that a credential can be wrong has its own answer.

use crate::formats::answer::api_error::ApiError;
use crate::formats::text::pattern::pattern;
use crate::grade::views::Provoked;
use crate::grade::{Class, Clause, Finding, Rule, Tally, Verdict, Views, listed};
use crate::trace::{Exchange, Fault, Purpose};

pub(super) const RULE: Rule = Rule {
    id: "ERR-06",
    class: Class::Recommended,
    title: "Auth errors differ by cause",
    method: "The drive sends no credential, an invalid one, an expired or revoked one and one that lacks a scope, as far as it \
        can have them, and two at least. Each must get a 401 or 403 unlike the others, each 401 a WWW-Authenticate header, \
        and the missing scope must be named. All alike: fail. For a keyless product it does not apply.",
    advice: "Give each cause its own code, send WWW-Authenticate, and name the scope that is needed.",
    grade,
};

const CASES: [Fault; 4] =
    [Fault::NoCredential, Fault::InvalidCredential, Fault::ExpiredCredential, Fault::UnderScoped];

fn grade(views: &Views<'_>) -> Finding {
    // A call that works without a credential is public, and a key that works was not short of a scope.
    let is_case = |it: &Provoked| {
        it.answer.inconclusive().is_none() && (!it.answer.worked() || it.fault == Fault::InvalidCredential)
    };
    let cases: Vec<Provoked> = CASES
        .iter()
        .filter_map(|fault| views.provoked().filter(is_case).filter(|it| it.fault == *fault).last())
        .collect();
    if cases.len() < 2 {
        return match views.keyless() {
            Some(absence) => absence.not_applicable("The product needs no account and no key."),
            None => {
                views.without_evidence(RULE.id, "The drive could not send two kinds of wrong credential.")
            }
        };
    }
    let each = |text: &str, cases: &[&Provoked], meets: &dyn Fn(&Provoked) -> bool| {
        let tally: Tally = cases
            .iter()
            .map(|case| (case.answer.seq, (!meets(case)).then(|| case.fault.to_string())))
            .collect();
        (!tally.is_empty()).then(|| tally.clause(text))
    };
    let those = |keep: &dyn Fn(&Provoked) -> bool| cases.iter().filter(|case| keep(case)).collect::<Vec<_>>();
    let alike = |case: &Provoked| those(&|other| wording(other.answer) == wording(case.answer)).len();
    let clauses: Vec<Clause> = [
        each("Each is refused with 401 or 403", &those(&|_| true), &|case| {
            matches!(case.answer.status(), Some(401 | 403))
        }),
        each("Each answer differs from the others", &those(&|_| true), &|case| alike(case) == 1),
        each("WWW-Authenticate is sent", &those(&|case| case.fault != Fault::UnderScoped), &|case| {
            case.answer.header("www-authenticate").is_some()
        }),
        each("The missing scope is named", &those(&|case| case.fault == Fault::UnderScoped), &|case| {
            names_scope(case.answer)
        }),
    ]
    .into_iter()
    .flatten()
    .collect();

    let is_a_case = |call: &Exchange| matches!(&call.why.purpose, Purpose::Provoke { fault, .. } if CASES.contains(fault));
    let is_control = |call: &Exchange| {
        views.trace.answers().any(|case| is_a_case(case) && case.why.control == Some(call.seq))
    };
    let sent = listed(&cases.iter().map(|case| case.fault.to_string()).collect::<Vec<_>>());
    let unmet: Vec<String> = clauses
        .iter()
        .filter(|clause| clause.is_unmet())
        .map(|clause| format!("\"{}\"", clause.text))
        .collect();
    let are_alike = alike(&cases[0]) == cases.len();
    let has_cookie = |case: &Provoked| case.answer.request.headers.contains_key("cookie");
    // A session that is not known is no session. Without a spec, nothing says that the API takes nothing else.
    if are_alike && views.site().spec().is_none() && cases.iter().any(has_cookie) {
        return views.without_evidence(
            RULE.id,
            "The drive had only a browser's session, and no key or token to spoil.",
        );
    }
    let (verdict, outcome) = if are_alike {
        (Verdict::Fail, "all get the same answer".to_owned())
    } else if unmet.is_empty() {
        (Verdict::Pass, "each get an answer of their own".to_owned())
    } else {
        (Verdict::Partly, format!("are told apart, but fall short of {}", listed(&unmet)))
    };
    Finding::new(verdict, format!("Calls with {sent} {outcome}."), cases.iter().map(|case| case.control))
        .with(clauses)
        .unless_unseen(|| views.outage(|call| is_a_case(call) || is_control(call)))
}

/// What a caller can tell two refusals apart by. Ids, times and the credential itself differ anyway.
fn wording(answer: &Exchange) -> (Option<u16>, Option<String>, String) {
    let error = ApiError::read(answer.status().unwrap_or_default(), &answer.text());
    let text = format!("{} {}", answer.header("www-authenticate").unwrap_or_default(), error.message);
    (answer.status(), error.code, pattern!(r"\S*[0-9]\S*").replace_all(&text, "").into_owned())
}

fn names_scope(answer: &Exchange) -> bool {
    let text = format!("{} {}", answer.header("www-authenticate").unwrap_or_default(), answer.text());
    pattern!(r#"(scope|permission)s?(\(s\))?\\?"?\s*[=:]\s*\S|[`'"][\w:.]+\\?[`'"] (scope|permission)|(scope|permission)s? \\?[`'"\[]\w|\b(read|write|admin)[:.]\w|\w[:.](read|write)\b|\b(write|admin) (scope|permission)"#).is_match(&text)
}
