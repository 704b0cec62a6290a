//! What a command line's `--help` says: its commands, how to ask for JSON, and where a token goes.

use crate::formats::text::pattern::pattern;

/// The layouts of clap, cobra, urfave/cli, click, argparse, commander, oclif and yargs are all read alike.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Help {
    pub commands: Vec<String>,
    /// The arguments that ask for JSON.
    pub json: Option<Vec<String>>,
    pub token_flag: Option<String>,
    pub token_variables: Vec<String>,
}

impl Help {
    /// `typed` is what came before `--help`, the program's name included. Some layouts repeat it on each row.
    pub fn read(text: &str, typed: &[&str]) -> Self {
        let text = without_escapes(text).replace(['│', '╭', '╮', '╰', '╯', '─'], " ");
        let token_flag = pattern!(r"--((api|auth|access)[-_]?)?token\b[^-]|--api[-_]?key\b[^-]").find(&text);
        Self {
            commands: commands(&text, typed),
            json: json_arguments(&text),
            token_flag: token_flag
                .map(|flag| flag.as_str().trim_end_matches(|c: char| !c.is_alphabetic()).to_owned()),
            token_variables: token_variables(&text),
        }
    }
}

/// `text` without terminal colours and cursor movements.
pub(crate) fn without_escapes(text: &str) -> String {
    pattern!(r"\x1b\[[0-9;?]*[a-z]|\x1b\][^\x07\x1b]*(\x07|\x1b\\)").replace_all(text, "").into_owned()
}

/// The names in `text` that look like environment variables for a key, each once.
pub(crate) fn token_variables(text: &str) -> Vec<String> {
    let names = pattern!(r"\b(?-i:[A-Z][A-Z0-9]*_(?:[A-Z0-9]+_)*(?:TOKEN|KEY|APIKEY))\b").find_iter(text);
    let mut found: Vec<String> = Vec::new();
    for name in names.map(|name| name.as_str()) {
        let is_other =
            pattern!(r"^(your|my)_|ssh|private|public|signing|encryption|idempot|wallet").is_match(name);
        if !is_other && !found.iter().any(|known| known == name) {
            found.push(name.to_owned());
        }
    }
    found
}

fn commands(text: &str, typed: &[&str]) -> Vec<String> {
    let mut found: Vec<String> = Vec::new();
    // The indent of the heading that we are under, if it opens a list of commands, and that of the list's rows.
    let (mut heading, mut rows) = (None, None);
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let (indent, content) = (line.len() - line.trim_start().len(), line.trim());
        let names = if let Some(choices) = pattern!(r"^\{([\w,-]+)\}").captures(content) {
            choices[1].split(',').map(String::from).collect()
        } else if pattern!(r"^([\w ]+ )?((sub)?commands|topics)( \(.*\))?:?$").is_match(content)
            && heading.is_none_or(|outer| indent <= outer)
        {
            (heading, rows) = (Some(indent), None);
            continue;
        } else if heading.is_none_or(|outer| indent <= outer) && !is_flat_row(heading, content) {
            heading = None;
            continue;
        } else if pattern!(r"^[\w ]+:$").is_match(content) {
            // A group within the list.
            rows = None;
            continue;
        } else if indent > *rows.get_or_insert(indent) {
            // The rest of a long description.
            continue;
        } else {
            Vec::from_iter(row_name(content, typed))
        };
        let new: Vec<_> = names.into_iter().filter(|name| name != "help" && !found.contains(name)).collect();
        found.extend(new);
    }
    found
}

/// In a box, the rows stand no further in than their heading.
fn is_flat_row(heading: Option<usize>, content: &str) -> bool {
    heading.is_some_and(|indent| indent > 0) && pattern!(r"^(?-i:[a-z])[\w-]*\s{2,}\S").is_match(content)
}

fn row_name(row: &str, typed: &[&str]) -> Option<String> {
    let first_column = row.split("  ").next()?;
    let mut words = first_column.split([' ', ',', '|']).filter(|word| !word.is_empty()).peekable();
    for said in typed {
        if words.clone().count() > 1 {
            words.next_if_eq(said);
        }
    }
    let name = words.next()?.trim_end_matches(':');
    pattern!(r"^(?-i:[a-z])[\w:-]*$").is_match(name).then(|| name.to_owned())
}

fn json_arguments(text: &str) -> Option<Vec<String>> {
    // A `--json` that takes a value is a list of fields or a request's body.
    if pattern!(r"(?m)--json(,? -\w)?(\s{2,}|\t|\]|\s*$)").is_match(text) {
        return Some(vec!["--json".into()]);
    }
    let flags =
        pattern!(r"(?m)--(output-format|output|format)\b[^-](.*(\n\s+[^\s-].*){0,3})").captures_iter(text);
    let mut for_json = flags.filter(|flag| {
        pattern!(r"\bjson\b").is_match(&flag[2]) && !pattern!(r"\b(file|path)\b").is_match(&flag[2])
    });
    for_json.next().map(|flag| vec![format!("--{}", &flag[1]), "json".into()])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn commands(text: &str) -> String {
        Help::read(text, &["acme", "pets"]).commands.join(" ")
    }

    #[test]
    fn commands_are_found_in_the_common_layouts() {
        let layouts = [
            "Usage: acme\n\nCommands:\n  list  List them, which takes\n        two lines\n  add   Add\n  help  Help\n\nOptions:\n  -h  Help",
            "COMMANDS:\n   help, h  Help\n\n   MAIN:\n     list, ls  List\n\n   OTHER:\n     add  Add\n\nOPTIONS:\n   --x  x",
            "CORE COMMANDS\n  list:  List\n\nADDITIONAL COMMANDS\n  add:   Add\n\nEXAMPLES\n  acme go",
            "positional arguments:\n  {list,add}\n    list  List",
            "Commands:\n  acme pets list [id]  List\n  acme pets add <name>  Add",
            "╭─ Commands ──╮\n│ list   List │\n│ add    Add  │\n╰─────────────╯",
            "\x1b[1mCommands:\x1b[0m\n  list|ls [options]  List\n  add <name>         Add",
        ];
        for layout in layouts {
            assert_eq!(commands(layout), "list add", "{layout}");
        }
        assert_eq!(commands("DESCRIPTION:\n   runs commands\n   for you"), "");
    }

    #[test]
    fn json_is_asked_for_as_the_help_says() {
        let json = |text| Help::read(text, &[]).json.map(|arguments| arguments.join(" "));
        assert_eq!(json("  --json  Print JSON").as_deref(), Some("--json"));
        assert_eq!(
            json("  -o, --output string  One of\n      table, json\n  --x").as_deref(),
            Some("--output json")
        );
        assert_eq!(json("  --json fields  Choose\n  --output FILE  Write the JSON file"), None);
    }

    #[test]
    fn the_token_has_a_flag_and_variables() {
        let help =
            Help::read("--token-file F\n--api-key <KEY> [env: ACME_API_KEY]\n--ssh [$ACME_SSH_KEY]", &[]);
        assert_eq!(
            (help.token_flag.as_deref(), help.token_variables),
            (Some("--api-key"), vec!["ACME_API_KEY".into()])
        );
    }
}
