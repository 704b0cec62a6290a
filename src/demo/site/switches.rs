//! The faults and variants of the website. Some act only in the templates of its pages.

use crate::demo::switches;

switches! { FAULTS:
    ROBOTS_BLOCK_AGENTS = "robots-block-agents", "robots.txt shuts out the agents that act for a user";
    NO_LLMS_TXT = "no-llms-txt", "There is no llms.txt";
    LLMS_TXT_NO_SUMMARY = "llms-txt-no-summary", "llms.txt has no summary under its title";
    NO_MARKDOWN = "no-markdown", "Pages have no Markdown version";
    UNLINKED_SPEC = "unlinked-spec", "Nothing links to the OpenAPI document";
    NO_PRICES = "no-prices", "The pricing page names plans but no price";
    QUICKSTART_NO_ANSWER = "quickstart-no-answer", "The quickstart does not show the answer to its request";
    DOCS_SKIP_KEY_LIFETIME = "docs-skip-key-lifetime", "The docs do not say how long a key lasts";
    MISSING_ERROR_CODE = "missing-error-code", "The error reference lacks a code that the API sends";
    DOCS_SKIP_REPORTS = "docs-skip-reports", "The docs say nothing of reports";
    STALE_EXAMPLE = "stale-example", "The quickstart's request uses a field that the API refuses";
    WRONG_DOCUMENTED_ANSWER = "wrong-documented-answer", "The quickstart shows a field that the API does not send";
    DOCS_SKIP_ROUTE = "docs-skip-route", "The docs leave out one operation";
    HUGE_PAGE = "huge-page", "One doc page has over 50,000 characters";
    UNDATED_CHANGELOG = "undated-changelog", "The changelog has no dates";
    AGENT_GUIDE_NO_LIMITS = "agent-guide-no-limits", "The page for agents does not mention limits";
    SHORT_LLMS_TXT = "short-llms-txt", "llms.txt lists only five doc pages";
    SOFT_404 = "soft-404", "An unknown path answers 200 with an HTML page";
    TERMS_BAN_AGENTS = "terms-ban-agents", "The terms ban accounts that software makes";
}

switches! { VARIANTS:
    SEVERAL_HOSTS = "several-hosts", "The site, docs, app, API and issuer are on five hosts under quillbox.localhost";
    YAML_SPEC = "yaml-spec", "The OpenAPI document is YAML, at /openapi.yaml";
}
