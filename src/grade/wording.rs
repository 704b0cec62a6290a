//! Counts and lists for summaries.

/// `1 page`, `2 pages`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a, b and c`. A long list ends in how many more there are.
pub(crate) fn listed(items: &[impl AsRef<str>]) -> String {
    const MOST_NAMED: usize = 5;
    let mut names: Vec<String> = items.iter().take(MOST_NAMED).map(|item| item.as_ref().to_owned()).collect();
    if items.len() > MOST_NAMED {
        names.push(format!("{} more", items.len() - MOST_NAMED));
    }
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_read_as_prose_and_stay_short() {
        assert_eq!(listed(&["a"]), "a");
        assert_eq!(listed(&["a", "b", "c"]), "a, b and c");
        assert_eq!(listed(&["x"; 8]), "x, x, x, x, x and 3 more");
    }
}
