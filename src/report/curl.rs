//! A recorded request as a curl command that is safe to paste into a shell.

use http::Method;

use super::plain;
use crate::trace::Request;

/// A signature has expired by the time that anyone reads it, and curl sets the others itself.
const LEFT_OUT: [&str; 5] =
    ["signature", "signature-input", "signature-agent", "accept-encoding", "content-length"];
const LONGEST_BODY: usize = 4096;

pub(super) fn line(request: &Request) -> String {
    let mut words = vec!["curl".to_owned(), "--globoff".to_owned()];
    match request.method {
        Method::GET => {}
        Method::HEAD => words.push("--head".into()),
        _ => words.extend(["-X".into(), request.method.to_string()]),
    }
    for (name, value) in request.headers.iter().filter(|(name, _)| !LEFT_OUT.contains(&name.as_str())) {
        words.extend(["-H".into(), format!("{name}: {}", String::from_utf8_lossy(value.as_bytes()))]);
    }
    match request.body.bytes().len() {
        0 => {}
        1..=LONGEST_BODY => words.extend(["--data-raw".into(), request.body.text().into()]),
        _ => words.extend([
            "--data-binary".into(),
            format!("@bodies/{}", request.body.stored_as().unwrap_or_default()),
        ]),
    }
    words.push(request.url.to_string());
    let words: Vec<_> = words.iter().map(|word| plain(word)).collect();
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::Body;

    #[test]
    fn what_a_product_chose_stays_one_word() {
        let body = "@/etc/passwd'; $(reboot) `id`\n";
        let request = Request {
            method: Method::POST,
            url: "https://shop.example/a?b=1&c=$HOME".parse().unwrap(),
            headers: http::HeaderMap::new(),
            body: Body::new(body),
        };
        let words = shlex::split(&line(&request)).unwrap();
        assert_eq!(
            words[2..],
            ["-X", "POST", "--data-raw", &body.replace('\n', " "), "https://shop.example/a?b=1&c=$HOME"]
        );
    }
}
