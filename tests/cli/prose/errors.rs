//! Which list is the error reference, and what it gives.

use super::docs;

#[test]
fn errors_count_on_a_page_each_and_not_when_they_are_the_readers_own() {
    let page = |code: &str| {
        format!("<h1>{code}</h1><p>The shelf is not as asked.</p><h2>How to fix it</h2><p>Look again.</p>")
    };
    let each = docs(&[("errors/shelf_full", &page("shelf_full")), ("errors/no_shelf", &page("no_shelf"))]);
    each.drive(&["--only", "DOCS-03"]).assert_verdict("DOCS-03", "pass");
    let own = "<h1>Hooks</h1><h2>Errors</h2><p>500 Your endpoint crashed. Fix it.</p><p>401 Your server refused us. Check it.</p>";
    docs(&[("hooks", own)]).drive(&["--only", "DOCS-03"]).assert_verdict("DOCS-03", "fail");
}

#[test]
fn the_errors_of_one_command_are_no_reference_and_a_list_without_codes_is_left_to_a_person() {
    let one = "<h1>acme move</h1><h2>Errors</h2><p>shelf_full It holds no more.</p><p>no_shelf It is not there.</p>";
    docs(&[("move", one)]).drive(&["--only", "DOCS-03"]).assert_verdict("DOCS-03", "fail");
    let worded = "<h1>Common errors</h1><h2>The shelf is full</h2><p>Solution: move a book.</p>\
        <h2>The book is lent</h2><p>Solution: wait for it.</p>";
    docs(&[("errors", worded)]).drive(&["--only", "DOCS-03"]).assert_verdict("DOCS-03", "not_measured");
}

#[test]
fn help_with_failures_is_no_error_reference_until_a_person_says_so() {
    let page = |title| {
        format!(
            "<h1>{title}</h1><p>401: The key is wrong. Check it.</p><p>403: The shelf is locked. Try later.</p>"
        )
    };
    let graded = |path, title| docs(&[(path, &page(title))]).drive(&["--only", "DOCS-03"]);
    graded("errors", "Errors").assert_verdict("DOCS-03", "pass");
    graded("troubleshooting", "Troubleshooting").assert_verdict("DOCS-03", "not_measured");
}

#[test]
fn the_one_page_that_explains_many_statuses_is_the_error_reference() {
    let rows =
        [400, 401, 403, 404, 409, 429].map(|status| format!("<tr><td>{status}<td>The call was refused here"));
    let page = |title: &str| format!("<h1>{title}</h1><table>{}</table>", rows.concat());
    let graded = |pages: &[(&str, &str)]| docs(pages).drive(&["--only", "DOCS-03"]);
    graded(&[("answers", &page("Answers"))]).assert_verdict("DOCS-03", "partly");
    graded(&[("lend", &page("Lend a book")), ("renew", &page("Renew a loan"))])
        .assert_verdict("DOCS-03", "fail");
}

#[test]
fn the_page_called_errors_is_the_reference_and_one_features_list_is_left_to_a_person() {
    let rows = |cell: &str| [400, 401, 404, 429].map(|status| format!("<tr><td>{status}<td>{cell}")).concat();
    let plain = format!("<h1>Errors</h1><table>{}</table>", rows("The call was refused here"));
    let fax =
        format!("<h1>Fax</h1><h2>Errors</h2><table>{}</table>", rows("The line is busy. Try it again."));
    let graded = |pages: &[(&str, &str)]| docs(pages).drive(&["--only", "DOCS-03"]);
    graded(&[("errors", &plain), ("fax", &fax)]).assert_verdict("DOCS-03", "partly");
    graded(&[("fax", &fax)]).assert_verdict("DOCS-03", "not_measured");
}

#[test]
fn statuses_on_one_features_page_fall_short_unless_another_page_has_the_fixes() {
    let list = |title: &str, fix: &str| {
        let rows = [400, 401, 404, 409].map(|status| format!("<p>{status} The loan was refused. {fix}</p>"));
        format!("<h1>Lending a book</h1><h2>{title}</h2>{}", rows.concat())
    };
    let (bare, help) = (
        list("Errors", ""),
        list("Problems", "Check the card.").replace("Lending a book", "Troubleshooting"),
    );
    docs(&[("lending", &bare)]).drive(&["--only", "DOCS-03"]).assert_verdict("DOCS-03", "partly");
    docs(&[("lending", &bare), ("help", &help)])
        .drive(&["--only", "DOCS-03"])
        .assert_verdict("DOCS-03", "not_measured");
}

#[test]
fn a_list_of_errors_is_found_under_a_shared_title_and_suspected_under_a_bold_label() {
    let rows = "<p>401 No key was sent.</p><p>403 It is not yours.</p><p>404 It is not there.</p>";
    let graded = |top: &str| docs(&[("more", &format!("{top}{rows}"))]).drive(&["--only", "DOCS-03"]);
    graded("<h1>Errors and rate limits</h1>").assert_verdict("DOCS-03", "partly");
    graded("<h1>Shelves</h1><p><b>Common errors</b></p>").assert_verdict("DOCS-03", "not_measured");
    graded("<h1>Shelves</h1>").assert_verdict("DOCS-03", "fail");
}

#[test]
fn the_entry_that_is_quoted_for_a_meaning_has_more_than_a_name_and_a_fix() {
    let page = "<h1>Errors</h1><p>400 Bad Request: Check the form of the request again.</p>\
        <p>409 Conflict: Somebody else has the book.</p>";
    let run = docs(&[("errors", page)]).drive(&["--only", "DOCS-03"]);
    assert!(run.result("DOCS-03")["clauses"][1]["detail"].as_str().unwrap().contains("Somebody else"));
}

#[test]
fn a_section_that_lists_errors_in_an_unknown_form_is_not_called_absent() {
    let list: String = (1101..1105).map(|code| format!("<p>The shelf fell over: {code}</p>")).collect();
    let page = format!("<h1>Answers</h1><h2>Error codes</h2>{list}");
    docs(&[("answers", &page)]).drive(&["--only", "DOCS-03"]).assert_verdict("DOCS-03", "not_measured");
}
