//! A call that is kept in the ledger, so that it can be sent even after a crash.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::formats::text::data::plain_text;
use crate::trace::{EntryId, Purpose, Stop};
use crate::wire::mcp::Endpoint;
use crate::wire::{Call, Credential, Effect, Reach};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredCall {
    pub method: String,
    pub url: Url,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub headers: Vec<(String, String)>,
    /// The media type and the text.
    pub body: Option<(String, String)>,
    pub credential: Option<Credential>,
    /// What to try instead, should that one have lapsed by the time of a cleanup.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spare_credentials: Vec<Credential>,
    pub operation: Option<String>,
    /// Set if it is a call of this server's tool `operation`, with the body as its arguments.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mcp: Option<Endpoint>,
}

impl StoredCall {
    /// Keeps a call that is built but not yet sent.
    pub fn of(call: &Call) -> Self {
        let texts =
            call.headers.iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
        let (media_types, headers): (Vec<_>, Vec<_>) = texts.partition(|(name, _)| *name == "content-type");
        Self {
            method: call.method.to_string(),
            url: call.url.clone(),
            headers: headers.into_iter().map(|(name, value)| (name.into(), value.into())).collect(),
            body: media_types
                .first()
                .map(|(_, media_type)| ((*media_type).into(), String::from_utf8_lossy(&call.body).into())),
            credential: call.credential.clone(),
            operation: call.why.operation.clone(),
            spare_credentials: Vec::new(),
            mcp: None,
        }
    }

    /// As the removal of `entry`.
    pub fn call(&self, entry: EntryId, purpose: Purpose) -> Result<Call, Stop> {
        let call = self.read(purpose)?.effect(Effect::Remove(entry));
        // An authorization server may be on a host of its own.
        Ok(if call.why.purpose == Purpose::Revoke { call.reach(Reach::Linked) } else { call })
    }

    pub fn read(&self, purpose: Purpose) -> Result<Call, Stop> {
        let method = self.method.parse().map_err(Stop::internal)?;
        let mut call =
            Call::new(method, self.url.clone(), purpose, Effect::Read).credential(self.credential.as_ref());
        call.why.operation.clone_from(&self.operation);
        if let Some((media_type, text)) = &self.body {
            call = call.body(media_type, text.clone());
        }
        Ok(self.headers.iter().fold(call, |call, (name, value)| call.header(name, value)))
    }
}

/// A call about an object that is not made yet. A mark stands for each value that its address will need.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Template {
    pub call: StoredCall,
    pub slots: Vec<Slot>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Slot {
    /// What the call names the value.
    pub name: String,
    /// `None` where no schema says.
    pub is_number: Option<bool>,
    /// Where the create's answer is said to hold it, as a JSON pointer or a JSONPath.
    pub source: Option<String>,
}

impl Slot {
    pub fn mark(index: usize) -> String {
        format!("roadtest-slot-{index}")
    }

    fn typed(&self, value: &Value) -> Option<Value> {
        match self.is_number {
            Some(true) => plain_text(value).parse().ok().filter(Value::is_number),
            Some(false) => Some(plain_text(value).into()),
            None => Some(value.clone()),
        }
    }
}

impl Template {
    /// `None` for a value that would leave its segment: an empty id turns a call on one object into one on all.
    pub fn fill(&self, values: &[Value]) -> Option<StoredCall> {
        let mut call = self.call.clone();
        for (index, slot) in self.slots.iter().enumerate() {
            let (mark, value) = (Slot::mark(index), slot.typed(values.get(index)?)?);
            let text = plain_text(&value);
            if matches!(text.trim(), "" | "." | "..") {
                return None;
            }
            let encoded = utf8_percent_encode(&text, RESERVED).to_string();
            call.url = call.url.as_str().replace(&mark, &encoded).parse().ok()?;
            if let Some((_, body)) = &mut call.body {
                *body = body.replace(&format!("\"{mark}\""), &value.to_string()).replace(&mark, &encoded);
            }
        }
        Some(call)
    }

    /// The values with which it would be a call of `url`.
    pub fn values_in(&self, url: &Url) -> Option<Vec<Value>> {
        let segments =
            |url: &Url| url.path().trim_end_matches('/').split('/').map(String::from).collect::<Vec<_>>();
        let (wanted, given) = (segments(&self.call.url), segments(url));
        if wanted.len() != given.len() {
            return None;
        }
        let mut values = Vec::new();
        for (wanted, given) in wanted.iter().zip(&given) {
            match wanted.split_once(&Slot::mark(values.len())) {
                Some((before, after)) => {
                    let value = given.strip_prefix(before)?;
                    let value = value.strip_suffix(after).unwrap_or(value);
                    values.push(percent_decode_str(value).decode_utf8_lossy().into());
                }
                None if wanted == given => {}
                None => return None,
            }
        }
        (values.len() == self.slots.len()).then_some(values)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn template(path: &str, body: Value, is_number: Option<bool>) -> Template {
        let call = Call::get(format!("http://api.test{path}").parse().unwrap(), Purpose::Read).json(&body);
        Template { call: StoredCall::of(&call), slots: vec![Slot { is_number, ..Slot::default() }] }
    }

    #[test]
    fn a_value_stays_in_its_segment_and_keeps_its_type() {
        let by_path = template("/pots/roadtest-slot-0", json!({}), None);
        assert_eq!(by_path.fill(&[json!("a/b?")]).unwrap().url.path(), "/pots/a%2Fb%3F");
        assert!(by_path.fill(&[json!("..")]).is_none() && by_path.fill(&[json!("")]).is_none());
        let by_body = template("/getPot", json!({"id": "roadtest-slot-0"}), Some(true));
        assert_eq!(by_body.fill(&[json!("12")]).unwrap().body.unwrap().1, r#"{"id":12}"#);
        assert!(by_body.fill(&[json!("twelve")]).is_none());
    }

    #[test]
    fn only_an_address_of_its_own_kind_gives_values() {
        let read = template("/pots/roadtest-slot-0", json!({}), None);
        let values = |path: &str| read.values_in(&format!("http://api.test{path}").parse().unwrap());
        assert_eq!(values("/pots/7/"), Some(vec![json!("7")]));
        assert_eq!((values("/jobs/7"), values("/pots")), (None, None));
    }
}
