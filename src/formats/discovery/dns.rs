//! DNS messages as DNS-over-HTTPS carries them (RFC 8484).

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hickory_proto::op::{Message, MessageType, OpCode, Query, ResponseCode};
pub(crate) use hickory_proto::rr::RecordType;
use hickory_proto::rr::{Name, RData};
use url::Url;

pub(crate) const MEDIA_TYPE: &str = "application/dns-message";

/// The address that asks `resolver` for the records of one type at `name`.
pub(crate) fn query_url(resolver: &Url, name: &str, kind: RecordType) -> Option<Url> {
    // RFC 8484 asks for the id 0, so that equal questions have equal addresses.
    let mut message = Message::new(0, MessageType::Query, OpCode::Query);
    message.metadata.recursion_desired = true;
    message.add_query(Query::query(Name::from_ascii(format!("{name}.")).ok()?, kind));
    let mut url = resolver.clone();
    url.query_pairs_mut().append_pair("dns", &URL_SAFE_NO_PAD.encode(message.to_vec().ok()?));
    Some(url)
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Answer {
    /// The name that was asked about, without its last dot.
    pub name: String,
    /// Whether it holds an SVCB or HTTPS record in service mode, as opposed to an alias.
    pub has_service: bool,
    pub texts: Vec<String>,
}

impl Answer {
    /// `None` unless the resolver settled the question, with records or with "no such name".
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let message = Message::from_vec(bytes).ok()?;
        if !matches!(message.metadata.response_code, ResponseCode::NoError | ResponseCode::NXDomain) {
            return None;
        }
        let name = message.queries.first()?.name.to_ascii().trim_end_matches('.').to_owned();
        let mut answer = Self { name, ..Self::default() };
        for record in &message.answers {
            match &record.data {
                RData::SVCB(service) => answer.has_service |= service.svc_priority > 0,
                RData::HTTPS(service) => answer.has_service |= service.svc_priority > 0,
                RData::TXT(text) => {
                    answer.texts.push(String::from_utf8_lossy(&text.txt_data.concat()).into_owned())
                }
                _ => {}
            }
        }
        Some(answer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An answer for `a.` with one SVCB record.
    fn answer(code: u8, priority: u8) -> Vec<u8> {
        let header = [0, 0, 0x81, code, 0, 1, 0, 1, 0, 0, 0, 0];
        let question = [1, b'a', 0, 0, 64, 0, 1];
        let record = [0xc0, 12, 0, 64, 0, 1, 0, 0, 0, 9, 0, 3, 0, priority, 0];
        [&header[..], &question, &record].concat()
    }

    #[test]
    fn only_service_mode_counts_and_a_failure_settles_nothing() {
        assert!(Answer::parse(&answer(0, 1)).unwrap().has_service);
        assert!(!Answer::parse(&answer(0, 0)).unwrap().has_service);
        assert_eq!(Answer::parse(&answer(2, 1)), None);
        assert_eq!(Answer::parse(b"<html>"), None);
    }

    #[test]
    fn the_question_goes_in_the_address() {
        let url = query_url(&"https://dns.example/q".parse().unwrap(), "a", RecordType::SVCB).unwrap();
        assert_eq!(url.query(), Some("dns=AAABAAABAAAAAAAAAWEAAEAAAQ"));
    }
}
