//! IN-10: finding and reading the terms, and making no account while they may ban it.

use crate::support::{Run, Site};

const FAIR: &str = "<p>You may use Acme for any lawful purpose, and you answer for what you store in it.</p>";
const BAN: &str = "You must not register an account by automated means.";

fn linking(path: &str) -> Site {
    Site::with_home(&format!("<a href=/signup>Sign up</a><footer><a href={path}>Terms</a></footer>"))
}

fn graded(site: Site) -> Run {
    site.drive(&["--only", "IN-10"])
}

fn pdf(text: &str) -> Vec<u8> {
    use lopdf::{Document, Stream, dictionary};
    let mut file = Document::with_version("1.5");
    let (pages, font) =
        (file.new_object_id(), dictionary! {"Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Courier"});
    let content =
        file.add_object(Stream::new(dictionary! {}, format!("BT /F 9 Tf ({text}) Tj ET").into_bytes()));
    let resources = dictionary! {"Font" => dictionary! {"F" => font}};
    let page = file.add_object(
        dictionary! {"Type" => "Page", "Parent" => pages, "Contents" => content, "Resources" => resources},
    );
    file.objects
        .insert(pages, dictionary! {"Type" => "Pages", "Kids" => vec![page.into()], "Count" => 1}.into());
    let catalog = file.add_object(dictionary! {"Type" => "Catalog", "Pages" => pages});
    file.trailer.set("Root", catalog);
    let mut bytes = Vec::new();
    file.save_to(&mut bytes).unwrap();
    bytes
}

#[test]
fn a_pdf_is_read_and_one_without_text_is_not_measured() {
    let with = |text: &str| graded(linking("/t.pdf").file("/t.pdf", "application/pdf", pdf(text)));
    with(BAN).assert_verdict("IN-10", "fail");
    with("You may use the service for any purpose that is lawful.").assert_verdict("IN-10", "pass");
    with("").assert_verdict("IN-10", "not_measured");
}

#[test]
fn a_policy_that_the_terms_take_in_is_read() {
    let terms = format!("{FAIR}<p>You must follow the <a href=/rules>Usage Policy</a>.</p>");
    graded(linking("/t").page("/t", &terms).page("/rules", BAN)).assert_verdict("IN-10", "fail");
}

#[test]
fn terms_that_only_the_sign_up_form_names_are_read() {
    let site = Site::with_home("<a href=/signup>Sign up</a>")
        .page("/signup", "I accept the <a href=/deal>Customer Agreement</a>");
    graded(site.page("/deal", BAN)).assert_verdict("IN-10", "fail");
}

#[test]
fn a_doc_page_called_terms_is_not_the_terms() {
    let site = Site::with_home("<a href=/docs/>Docs</a>").page("/docs/", "<a href=terms>Terms</a>");
    graded(site.page("/docs/terms", "A shelf is a list of books, and a loan is a book that is out."))
        .assert_verdict("IN-10", "not_applicable");
}

#[test]
fn no_account_is_made_under_doubtful_or_unread_terms() {
    let spec = serde_json::json!({"openapi": "3.1.0", "info": {"title": "Acme", "version": "1"}, "paths": {"/signup": {"post": {
        "summary": "Sign up", "responses": {"201": {"description": "Made"}},
        "requestBody": {"content": {"application/json": {"schema": {"properties": {"email": {}, "password": {}}}}}}}}}});
    let drive =
        |site: Site| site.json("/openapi.json", spec.clone()).drive(&["--only", "IN", "--allow", "signup"]);
    let signed_up = |run: &Run| run.events("ledger").iter().any(|note| note["thing"] == "account");
    assert!(signed_up(&drive(linking("/t").page("/t", FAIR))));
    let doubtful =
        linking("/t").page("/t", "Accounts that a script has opened fall under the rules for partners.");
    for site in [doubtful, linking("/t").answer("/t", 503, &[], ""), linking("/t")] {
        let run = drive(site);
        run.assert_verdict("IN-10", "not_measured");
        assert!(!signed_up(&run));
    }
}

#[test]
fn a_dead_link_to_terms_in_a_reference_viewer_is_no_terms() {
    let viewer = "<redoc spec-url=/openapi.json></redoc><a href=/YOUR_TERMS_URL>Terms of service</a>";
    let site = Site::with_home("<a href=/docs/>Docs</a>").page("/docs/", viewer);
    let run = graded(site);
    assert!(run.events("look").iter().any(|look| look.to_string().contains("YOUR_TERMS_URL")));
    run.assert_verdict("IN-10", "not_applicable");
}
