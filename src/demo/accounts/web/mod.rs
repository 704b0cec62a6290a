//! The pages that a person uses in a browser: log in, sign up, and make a key.

mod settings;
mod signup;

use std::collections::HashMap;

use axum::Router;
use axum::extract::{Form, FromRequest, Request};
use axum::http::header::{COOKIE, SET_COOKIE};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{MethodRouter, get};

use super::switches::{MAGIC_LINK, signs_up_by_form};
use super::{auth, keys};
use crate::demo::app::{App, new_secret};
use crate::demo::site;

pub(in crate::demo) const SESSION_COOKIE: &str = "qb_session";
const CSRF_COOKIE: &str = "qb_csrf";

pub(super) fn routes(app: &App) -> Router<App> {
    let router = Router::new().route("/login", page(log_in)).route("/settings/keys", page(settings::keys));
    if signs_up_by_form(app) { router.route("/signup", page(signup::sign_up)) } else { router }
}

/// One handler both shows a form and takes it.
pub(super) fn page<T: 'static>(handler: impl axum::handler::Handler<T, App>) -> MethodRouter<App> {
    get(handler.clone()).post(handler)
}

/// A request for a page. A posted form has passed the CSRF check.
pub(super) struct Visit {
    pub(super) app: App,
    pub(super) posted: bool,
    /// The account that is logged in.
    pub(super) account: Option<String>,
    address: String,
    csrf: String,
    fields: HashMap<String, String>,
}

impl FromRequest<App> for Visit {
    type Rejection = Response;

    async fn from_request(request: Request, app: &App) -> Result<Self, Response> {
        let cookies = request.headers().get(COOKIE).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let cookie =
            |name: &str| cookies.split("; ").find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
        let query = request.uri().query().unwrap_or_default();
        let mut visit = Self {
            app: app.clone(),
            posted: request.method() == Method::POST,
            account: cookie(SESSION_COOKIE).and_then(|token| auth::account_of(app, token)),
            address: request.uri().to_string(),
            csrf: cookie(CSRF_COOKIE).map_or_else(|| new_secret(""), String::from),
            fields: url::form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
        };
        if visit.posted {
            let form = Form::<HashMap<String, String>>::from_request(request, app).await;
            visit.fields.extend(form.map_err(IntoResponse::into_response)?.0);
            if visit.field("csrf") != visit.csrf {
                return Err(visit.refuse("This form has expired. Load the page again."));
            }
        }
        Ok(visit)
    }
}

impl Visit {
    pub(super) fn field(&self, name: &str) -> &str {
        self.fields.get(name).map_or("", String::as_str)
    }

    pub(super) fn show(&self, markdown: &str) -> Response {
        let cookie = format!("{CSRF_COOKIE}={}; Path=/; HttpOnly; SameSite=Lax", self.csrf);
        ([(SET_COOKIE, cookie)], site::html(&self.app, markdown, None)).into_response()
    }

    pub(super) fn refuse(&self, why: &str) -> Response {
        let page = self.show(&format!("# That did not work\n\n<p role=\"alert\">{}</p>", escape(why)));
        (StatusCode::BAD_REQUEST, page).into_response()
    }

    /// A form that posts back to this address.
    pub(super) fn form(&self, controls: &str) -> String {
        format!("<form method=\"post\">{}{controls}</form>", hidden("csrf", &self.csrf))
    }

    /// Sends the visitor to log in and come back.
    pub(super) fn to_login(&self) -> Response {
        let next: String = url::form_urlencoded::byte_serialize(self.address.as_bytes()).collect();
        Redirect::to(&format!("/login?next={next}")).into_response()
    }
}

pub(super) fn input(label: &str, name: &str, kind: &str) -> String {
    format!("<p><label>{label} <input name=\"{name}\" type=\"{kind}\" required></label></p>")
}

fn hidden(name: &str, value: &str) -> String {
    format!("<input type=\"hidden\" name=\"{name}\" value=\"{}\">", escape(value))
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;").replace('\n', " ")
}

async fn log_in(visit: Visit) -> Response {
    let by_mail = visit.app.has(MAGIC_LINK);
    if !visit.posted {
        let password = if by_mail { String::new() } else { input("Password", "password", "password") };
        let controls = input("Email", "email", "email") + &password + "<button>Log in</button>";
        return visit.show(&format!("# Log in\n\n{}", visit.form(&controls)));
    }
    if by_mail {
        return match super::magic::send_link(&visit.app, visit.field("email"), Some(visit.field("next")))
            .await
        {
            Ok(()) => visit.show("# Check your email\n\nWe sent you a link that signs you in."),
            Err(problem) => problem.into_response(),
        };
    }
    match super::signup::admit(&visit.app, visit.field("email"), visit.field("password")) {
        Ok(account) => start_session(&visit.app, &account, visit.field("next")),
        Err(problem) => visit.refuse(problem.detail()),
    }
}

pub(super) fn start_session(app: &App, account: &str, next: &str) -> Response {
    let token = keys::issue_token(app, account, "qb_login_");
    let cookie = format!("{SESSION_COOKIE}={token}; Path=/; HttpOnly; SameSite=Lax");
    let is_path = next.starts_with('/') && next.bytes().all(|byte| byte.is_ascii_graphic());
    let next = app.url(if is_path { next } else { "/settings/keys" });
    ([(SET_COOKIE, cookie)], Redirect::to(&next)).into_response()
}
