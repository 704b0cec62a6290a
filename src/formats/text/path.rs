//! The path of an address, or a template of one.

/// Many frameworks end each path with a slash, which starts no further segment.
pub(crate) fn last_segment(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_final_slash_changes_nothing() {
        assert_eq!(["/a/b", "/a/b/", "b", "/", ""].map(last_segment), ["b", "b", "b", "", ""]);
    }
}
