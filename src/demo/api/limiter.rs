//! The rate limit: an allowance per caller and URL, and a pause of one second once it is used up.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::errors::RATE_LIMITED;
use super::switches::{LIMIT_AS_503, NO_RATE_LIMIT_HEADERS, NO_RETRY_AFTER, X_RATELIMIT_HEADERS};
use crate::demo::accounts::auth;
use crate::demo::app::{App, lock};
use crate::demo::problem::add_header;

const ALLOWANCE: u32 = 150;
const WINDOW: Duration = Duration::from_secs(60);
const PAUSE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(in crate::demo) struct Limiter(Mutex<HashMap<String, Window>>);

#[derive(Clone, Copy)]
struct Window {
    calls: u32,
    ends: Instant,
}

impl Limiter {
    fn count(&self, bucket: String) -> Window {
        let now = Instant::now();
        let mut windows = lock(&self.0);
        windows.retain(|_, window| window.ends > now);
        let window = windows.entry(bucket).or_insert(Window { calls: 0, ends: now + WINDOW });
        window.calls += 1;
        if window.calls == ALLOWANCE + 1 {
            window.ends = now + PAUSE;
        }
        *window
    }
}

pub(in crate::demo) async fn limit(State(app): State<App>, request: Request, next: Next) -> Response {
    if !request.uri().path().starts_with("/v1/") {
        return next.run(request).await;
    }
    let account = auth::authenticate(&app, request.headers()).map(|caller| caller.workspace.account);
    let window =
        app.limiter.count(format!("{} {} {}", account.unwrap_or_default(), request.method(), request.uri()));
    let mut response = if window.calls > ALLOWANCE { refusal(&app) } else { next.run(request).await };

    let left = ALLOWANCE.saturating_sub(window.calls);
    let reset = window.ends.saturating_duration_since(Instant::now()).as_secs() + 1;
    let headers = response.headers_mut();
    if !app.has(NO_RATE_LIMIT_HEADERS) {
        add_header(headers, "ratelimit", &format!("url;a={left};w={reset}"));
        add_header(headers, "ratelimit-policy", &format!("url;q={ALLOWANCE};w={}", WINDOW.as_secs()));
    }
    if app.has(X_RATELIMIT_HEADERS) {
        add_header(headers, "x-ratelimit-limit", &ALLOWANCE.to_string());
        add_header(headers, "x-ratelimit-remaining", &left.to_string());
        add_header(headers, "x-ratelimit-reset", &reset.to_string());
    }
    response
}

fn refusal(app: &App) -> Response {
    let detail = format!("This URL takes {ALLOWANCE} calls a minute from one account. Retry after 1 second.");
    let mut response = RATE_LIMITED.because(detail).into_response();
    if !app.has(NO_RETRY_AFTER) {
        add_header(response.headers_mut(), "retry-after", &PAUSE.as_secs().to_string());
    }
    if app.has(LIMIT_AS_503) {
        *response.status_mut() = StatusCode::SERVICE_UNAVAILABLE;
    }
    response
}
