//! Words that are read as signs: of accounts, of an API, of a wall, of a call that does no work.

use url::Url;

use super::account::KEYS;
use crate::formats::page::Page;
use crate::formats::text::pattern::pattern;
use crate::formats::text::public_suffix::registrable;
use crate::formats::text::words::Words;
use crate::lexicon::asks::Hurdle;

pub(super) const ABOUT_SERVER: &[&str] = &[
    "health",
    "healthz",
    "healthcheck",
    "heartbeat",
    "ping",
    "ok",
    "ready",
    "readyz",
    "live",
    "livez",
    "version",
    "status",
    "info",
    "openapi",
    "swagger",
    "spec",
    "schema",
    "doc",
];

/// Whether prose speaks of an API, an SDK, a CLI or an MCP server.
pub(crate) fn speaks_of_a_surface(text: &str) -> bool {
    pattern!(r"\b((rest|http|graphql|our|the) api|api (key|token|reference)s?|sdk|cli|mcp server)\b")
        .is_match(text)
}

/// Whether a link with this label leads to something of an API.
pub(crate) fn offers_api(label: &str) -> bool {
    pattern!(r"^\W*(\w+ ){0,2}api( \w+){0,2}\W*$").is_match(label)
}

/// Whether a link or a button with this label leads to a login.
pub(crate) fn offers_login(label: &str) -> bool {
    pattern!(r"^\W*(log|sign)[ -]?in\b").is_match(label)
}

/// Whether a link or a button with this label leads to a sign-up.
pub(crate) fn offers_sign_up(label: &str) -> bool {
    pattern!(r"^\W*(sign[ -]?up\b|(register|join)( now| free| for free)?\W*$|create (an? |your )?(free |new )?account)")
        .is_match(label)
}

pub(crate) fn offers_third_party(text: &str) -> bool {
    pattern!(r"((sign|log) ?(in|up)|continue) with (google|github|gitlab|microsoft|apple|sso)").is_match(text)
}

/// Whether an address is that of a company whose accounts other products sign in with.
pub(crate) fn is_identity_provider(url: &Url) -> bool {
    let site = url.domain().and_then(registrable);
    site.is_some_and(|site| {
        pattern!(r"^(google|github|gitlab|microsoftonline|live|apple|facebook|okta)\.").is_match(site)
    })
}

/// Whether a sentence may say how to come by an account or a key without asking a person. It errs toward yes.
pub(crate) fn may_tell_a_way_in(sentence: &str) -> bool {
    let names_one = pattern!(r"\b(keys?|tokens?|accounts?|credentials?)\b");
    let obtains = pattern!(
        r"\b(get|obtain|creat|generat|mak|mint|request|regist|issu|return|answer|post|cop(y|ie)|find)"
    );
    let asks_a_person =
        pattern!(r"\b(contact|sales|administrators?|admins?|support|invit\w+|ask (us|your))\b");
    let is_about_it = pattern!(r"\bsign(s|ing)?[ -]?up\b").is_match(sentence)
        || (names_one.is_match(sentence) && obtains.is_match(sentence));
    is_about_it && !asks_a_person.is_match(sentence)
}

/// What a message says that a person must supply now. What it puts off or only suggests is no demand.
pub(crate) fn demanded_hurdle(message: &str) -> Option<Hurdle> {
    let defers =
        pattern!(r"\b(later|any ?time|if you|you (can|may)|recommend\w*|to (turn on|enable|unlock|raise))\b");
    message
        .split(['.', '!', '\n'])
        .filter(|sentence| !defers.is_match(sentence))
        .find_map(Hurdle::demanded_by)
}

/// Whether a page says that an address is now confirmed.
pub(crate) fn says_confirmed(text: &str) -> bool {
    pattern!(r"\b(is|was|been|now|successfully|e-?mail|address|account) (confirmed|verified|activated)\b")
        .is_match(text)
}

/// Whether a refusal is about how the call was made, so that the account's owner might succeed in another way.
pub(crate) fn blames_the_call(refusal: &str) -> bool {
    pattern!(r"csrf|origin|scope|password|session|re-?auth|fresh|sudo|confirm|two.factor|mfa")
        .is_match(refusal)
}

/// Whether a refusal is about a value that was sent, so that another might be taken.
pub(crate) fn blames_a_value(refusal: &str) -> bool {
    pattern!("invalid|unknown|one of|not (a )?valid|not found|expected|must be").is_match(refusal)
}

/// Whether a path or a tool's name asks after the server itself, which even a locked product lets anybody do.
pub(crate) fn is_about_the_server(name: &str) -> bool {
    let endings = [ABOUT_SERVER, &["api", "about", "metric"]].concat();
    let path = name.split('.').next().unwrap_or_default();
    let Some(last) = path.rsplit('/').find(|segment| !segment.is_empty()) else { return true };
    let words = Words::of(last);
    let is_about_it = |word: &String| {
        let word = Words::of(word);
        word.is_any(&endings) || word.is_any(&["get", "check", "server", "system", "service", "open"])
    };
    pattern!(r"^v\d+$").is_match(last)
        || (words.has_any(&endings) && words.as_slice().iter().all(is_about_it))
}

/// Whether a GraphQL query asks for nothing but introspection's own fields.
pub(crate) fn asks_only_for_the_schema(query: &str) -> bool {
    pattern!(r"^[^{]*\{\s*(__schema\b|__type\b|__typename\s*\})").is_match(query)
}

/// Whether JSON at this path is a file of the site, not an answer of an API.
pub(crate) fn is_static_file(path: &str) -> bool {
    pattern!(r"\.(json|webmanifest|map)$").is_match(path)
}

/// Whether a header with an id is one that a CDN, a load balancer or a host adds to every answer.
pub(crate) fn is_added_on_the_way(header: &str) -> bool {
    pattern!(
        r"^(x-)?(amzn-trace|amz-cf|amz-request|cf|cdn|fly|nf|vercel|fastly|akamai|azure|cloud-trace|railway|render|rndr|edge|envoy|varnish)-"
    )
    .is_match(header)
}

pub(crate) fn says_missing(text: &str) -> bool {
    pattern!(r"not[ _]found|no such|does ?n.t exist|not exist").is_match(text)
}

pub(crate) fn speaks_of_keys(text: &str) -> bool {
    Words::of(text).has_any(KEYS)
}

pub(crate) fn speaks_of_graphql(text: &str) -> bool {
    Words::of(text).has("graphql")
}

/// Whether a field of a sign-up's answer may hold the link by which a person takes the account over.
pub(crate) fn names_claim(name: &str) -> bool {
    Words::of(name).has("claim")
}

/// Whether a pricing page calls the product, or a plan of it, free.
pub(crate) fn calls_it_free(text: &str) -> bool {
    pattern!(r"(?m)(^|\b(is|are|s|\w+ly|always) )free\b[^-]|\bfree (forever|of charge|plan|tier)\b|^free$|[$€£]\s?0([^\d.,]|[.,]00|$)")
        .is_match(text)
}

/// Whether a page tells apps how to send a person to the product for consent. One on signing in elsewhere does not.
pub(crate) fn teaches_oauth(page: &Page) -> bool {
    let elsewhere = pattern!(r"/(integrations?|connectors?|providers?|sso)/");
    pattern!(r"\b(oauth|authori[sz]ation|authentication)").is_match(page.heading())
        && pattern!(r"/authori[sz]e\b").is_match(&page.text)
        && page.text.contains("client_id")
        && !elsewhere.is_match(page.url.path())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexicon::labelled::sort;

    #[test]
    fn a_sign_up_is_told_from_other_registering() {
        sort(
            "offers_sign_up",
            offers_sign_up,
            &["SIGN UP", "Register", "Create a free account"],
            &["Register a webhook"],
        );
        sort(
            "may_tell_a_way_in",
            may_tell_a_way_in,
            &["POST to /start, and the answer holds a key.", "Sign up at our console."],
            &["Contact sales to get a key.", "Send the key as a bearer token."],
        );
    }

    #[test]
    fn what_is_put_off_is_not_demanded() {
        sort(
            "demanded_hurdle",
            |message| demanded_hurdle(message).is_some(),
            &["Verify your phone number first.", "Thanks. Your account is pending approval."],
            &["Verify your phone later.", "You can verify a phone number to raise your limits."],
        );
    }

    #[test]
    fn a_call_about_the_server_is_told_from_one_about_its_data() {
        sort(
            "is_about_the_server",
            is_about_the_server,
            &["/", "/api/v1/", "/server/info", "/__heartbeat__", "/openapi.json", "get_server_info"],
            &["/v1/orders", "/flight-status", "/api/42", "get_weather_info"],
        );
        sort(
            "asks_only_for_the_schema",
            asks_only_for_the_schema,
            &["{ __typename }", "query Q { __schema { types { name } } }"],
            &["{ __typename orders { id } }"],
        );
    }

    #[test]
    fn an_id_from_the_way_is_told_from_the_products_own() {
        sort(
            "is_added_on_the_way",
            is_added_on_the_way,
            &["x-amzn-trace-id", "fly-request-id", "x-nf-request-id"],
            &["x-request-id", "request-id", "x-acme-trace-id"],
        );
    }

    #[test]
    fn each_guess_sorts_its_examples() {
        sort(
            "speaks_of_a_surface",
            speaks_of_a_surface,
            &["Read the API reference.", "Install our CLI."],
            &["A rapid service."],
        );
        sort(
            "offers_api",
            offers_api,
            &["API explorer", "Try our API"],
            &["Why we rewrote the API in a week"],
        );
        sort("offers_login", offers_login, &["Log in", "Sign-in"], &["Blog index"]);
        sort(
            "offers_third_party",
            offers_third_party,
            &["Continue with GitHub"],
            &["Continue with your address"],
        );
        sort(
            "says_confirmed",
            says_confirmed,
            &["Your address is confirmed."],
            &["Please confirm your address."],
        );
        sort(
            "blames_the_call",
            blames_the_call,
            &["CSRF check failed", "Enter your password again"],
            &["Accounts cannot be deleted"],
        );
        sort("blames_a_value", blames_a_value, &["Must be one of red, blue"], &["Server is busy"]);
        sort("is_static_file", is_static_file, &["/site.webmanifest"], &["/v1/notes"]);
    }

    #[test]
    fn an_answer_is_read_for_its_subject() {
        sort("says_missing", says_missing, &["NOT_FOUND", "No such jar"], &["Not allowed"]);
        sort("speaks_of_keys", speaks_of_keys, &["Your API key is below"], &["Your order has shipped"]);
        sort("speaks_of_graphql", speaks_of_graphql, &["GraphQL needs a query"], &["No such route"]);
        sort("names_claim", names_claim, &["/agent/claimUrl"], &["/disclaimer_url"]);
    }

    #[test]
    fn a_free_product_is_told_from_other_uses_of_the_word() {
        sort(
            "calls_it_free",
            calls_it_free,
            &["Acme is free.", "Free for everyone", "It is $0 a month."],
            &["Pro has free-text search.", "Feel free to ask."],
        );
    }

    #[test]
    fn the_products_own_oauth_is_told_from_another_vendors() {
        let teaches = |example: &str| {
            let (path, text) = example.split_once(' ').unwrap();
            let url = format!("https://acme.example{path}").parse().unwrap();
            teaches_oauth(&Page::from_markdown(&format!("# OAuth\n{text}"), &url))
        };
        sort(
            "teaches_oauth",
            teaches,
            &["/docs/apps Send people to /oauth/authorize with your `client_id`."],
            &[
                "/docs/apps Sign in with another account.",
                "/docs/providers/x Enter its /authorize address and `client_id`.",
            ],
        );
    }
}
