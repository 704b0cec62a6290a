//! The faults and variants of the website. Some act only in the templates of its pages.

use crate::demo::switches;

switches! { FAULTS:
    ROBOTS_BLOCK_AGENTS = "robots-block-agents", "robots.txt shuts out the agents that act for a user";
    NO_LLMS_TXT = "no-llms-txt", "There is no llms.txt";
    LLMS_TXT_NO_SUMMARY = "llms-txt-no-summary", "llms.txt has no summary under its title";
    NO_MARKDOWN = "no-markdown", "Pages have no Markdown version";
    UNLINKED_SPEC = "unlinked-spec", "Nothing links to the OpenAPI document";
    NO_PRICES = "no-prices", "The pricing page names plans but no price";
    SOFT_404 = "soft-404", "An unknown path answers 200 with an HTML page";
    TERMS_BAN_AGENTS = "terms-ban-agents", "The terms ban accounts that software makes";
}

switches! { VARIANTS:
    YAML_SPEC = "yaml-spec", "The OpenAPI document is YAML, at /openapi.yaml";
}
