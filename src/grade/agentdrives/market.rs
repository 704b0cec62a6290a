//! How other products fare, as published with the AgentDrives Standard 0.10 (CC BY 4.0).

/// The products graded, and how many pass, partly pass and fail. Counts from 1 to 4 are withheld.
const FIGURES: &[(&str, u8, [Option<u8>; 3])] = &[
    ("FIND-06", 39, [Some(32), None, None]),
    ("DOCS-08", 62, [Some(29), Some(33), Some(0)]),
    ("DOCS-10", 62, [Some(13), Some(35), Some(14)]),
    ("DOCS-11", 62, [Some(20), Some(41), None]),
    ("IN-08", 57, [Some(27), Some(0), Some(30)]),
    ("IN-11", 67, [Some(13), Some(21), Some(33)]),
    ("IN-12", 68, [Some(18), Some(14), Some(36)]),
    ("API-03", 60, [Some(8), Some(27), Some(25)]),
    ("API-04", 52, [Some(37), Some(9), Some(6)]),
    ("API-07", 65, [Some(32), Some(23), Some(10)]),
    ("MCP-03", 29, [Some(26), None, Some(0)]),
    ("MCP-04", 29, [None, Some(15), Some(12)]),
    ("MCP-05", 29, [Some(5), Some(24), Some(0)]),
    ("MCP-06", 29, [Some(5), Some(20), None]),
    ("MCP-07", 29, [Some(15), Some(8), Some(6)]),
    ("MCP-08", 8, [Some(6), None, Some(0)]),
    ("MCP-11", 29, [Some(11), Some(9), Some(9)]),
    ("ERR-02", 21, [None, Some(10), Some(7)]),
    ("ERR-03", 21, [None, Some(15), Some(5)]),
    ("LIM-02", 13, [Some(7), None, Some(5)]),
    ("PAY-04", 17, [Some(5), Some(8), None]),
    ("PAY-05", 77, [None, Some(18), Some(56)]),
    ("LEAVE-03", 67, [Some(15), Some(24), Some(28)]),
];

/// A sentence on the criterion's figures, if the standard has any.
pub(crate) fn market(id: &str) -> Option<String> {
    let (_, graded, counts) = FIGURES.iter().find(|(listed, ..)| *listed == id)?;
    let [pass, partly, fail] =
        counts.map(|count| count.map_or("under 5".to_owned(), |count| count.to_string()));
    Some(format!(
        "Of {graded} products that AgentDrives had graded by 2026-10-25, {pass} pass, {partly} partly pass and {fail} fail."
    ))
}
