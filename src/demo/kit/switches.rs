//! The faults of the command line, the SDKs and the examples.

use crate::demo::switches;

switches! { FAULTS:
    CLI_PROMPTS = "cli-prompts", "The CLI asks a question before each list, and waits for the answer";
    CLI_NO_JSON = "cli-no-json", "The CLI prints a table even when asked for JSON";
    CLI_EXITS_ZERO = "cli-exits-zero", "The CLI exits with 0 after a refused call";
    CLI_BROWSER_LOGIN = "cli-browser-login", "The CLI ignores a given token and demands a login in a browser";
    STALE_SDKS = "stale-sdks", "The SDKs were last released before the current API version";
    UNTYPED_SDKS = "untyped-sdks", "The SDKs ship no types";
    SDKS_LACK_OPERATIONS = "sdks-lack-operations", "The SDKs cover only the operations that read";
    BROKEN_PYTHON_EXAMPLE = "broken-python-example", "The Python example uses a field that does not exist";
}
