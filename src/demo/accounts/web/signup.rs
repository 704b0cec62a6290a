//! Sign-up by a form in two steps, with a field that only bots fill in.

use axum::response::Response;
use serde_json::json;

use super::{Visit, hidden, input};
use crate::demo::accounts::signup;
use crate::demo::accounts::switches::{
    MAIL_CODE_ONLY, SCRIPT_SIGNUP, SIGNUP_NEEDS_CAPTCHA, SIGNUP_NEEDS_PHONE,
};

const TRAP: &str = "backup_email";

pub(super) async fn sign_up(visit: Visit) -> Response {
    match visit.field("step") {
        _ if !visit.field(TRAP).is_empty() => visit.refuse("Something went wrong."),
        _ if !visit.posted => first_step(&visit),
        _ if visit.app.has(SIGNUP_NEEDS_CAPTCHA) => visit.refuse("The captcha failed."),
        "address" => second_step(&visit),
        "password" => register(&visit).await,
        _ => match signup::confirm_code(&visit.app, visit.field("email"), visit.field("code")) {
            Ok(_) => visit.show("# Your email is verified\n\nYou can now [log in](/login)."),
            Err(problem) => visit.refuse(problem.detail()),
        },
    }
}

fn first_step(visit: &Visit) -> Response {
    let scripted = visit.app.has(SCRIPT_SIGNUP);
    let hiding = if scripted { r#"class="aside""# } else { r#"style="position:absolute;left:-9999px""# };
    let mut controls = hidden("step", "address") + &input("Email", "email", "email");
    controls += &format!(r#"<p {hiding}><label>Backup email <input name="{TRAP}" type="email"></label></p>"#);
    if visit.app.has(SIGNUP_NEEDS_PHONE) {
        controls += &input("Mobile number", "phone", "tel");
    }
    if visit.app.has(SIGNUP_NEEDS_CAPTCHA) {
        controls += r#"<div class="cf-turnstile" data-sitekey="sample">Verify that you are human</div>"#;
    }
    let mut form = visit.form(&(controls + "<button>Continue</button>"));
    if scripted {
        form = format!(
            "<div id=\"root\"></div><style>.aside {{ position: absolute; left: -9999px }}</style>\
             <script>setTimeout(() => root.innerHTML = {}, 100)</script>",
            json!(form)
        );
    }
    visit.show(&format!("# Sign up\n\n{form}"))
}

fn second_step(visit: &Visit) -> Response {
    let controls = [
        hidden("step", "password"),
        hidden("email", visit.field("email")),
        input("Full name", "name", "text"),
        input("Password", "password", "password"),
        input("Password again", "again", "password"),
        input("I accept the terms", "terms", "checkbox"),
        "<button>Create account</button>".into(),
    ];
    visit.show(&format!("# Choose a password\n\n{}", visit.form(&controls.concat())))
}

async fn register(visit: &Visit) -> Response {
    let password = visit.field("password");
    if password.len() < 10 || password != visit.field("again") || visit.field("terms").is_empty() {
        return visit.refuse("Give the same password of ten characters twice, and accept the terms.");
    }
    if let Err(problem) =
        signup::register(&visit.app, visit.field("email"), visit.field("name"), password).await
    {
        return visit.refuse(problem.detail());
    }
    let controls = hidden("email", visit.field("email")) + &input("Verification code", "code", "text");
    let form = if visit.app.has(MAIL_CODE_ONLY) {
        visit.form(&(controls + "<button>Verify</button>"))
    } else {
        String::new()
    };
    visit.show(&format!("# Check your email\n\nWe sent you a message to confirm your address.\n\n{form}"))
}
