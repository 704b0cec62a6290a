//! HTTP message signatures (RFC 9421) in the Web Bot Auth profile.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use ed25519_dalek::Signer as _;
use serde::Deserialize;
use url::{Position, Url};

use super::{Key, directory};
use crate::trace::Signing;
use crate::wire::random;

const LABEL: &str = "sig1";
const LIFETIME_SECONDS: i64 = 60;
/// Far enough back that no verifier puts it down to clock skew.
const EXPIRED_AGE_SECONDS: i64 = 2 * 60 * 60;

/// How `Signature-Agent` is written. The drafts changed it twice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum AgentForm {
    /// A bare string: what deployed verifiers take
    #[default]
    String,
    /// A dictionary that names the directory's origin
    Dictionary,
    /// A dictionary that names the key set itself
    KeySet,
}

#[derive(Clone)]
pub(crate) struct Signer {
    pub key: Key,
    /// The origin that serves our key directory. Without one, signatures name only the key.
    pub agent: Option<Url>,
    pub form: AgentForm,
}

impl Signer {
    /// The headers that sign a request to `url`.
    pub fn headers(&self, url: &Url, signing: Signing) -> Vec<(&'static str, String)> {
        let age = match signing {
            Signing::Unsigned => return Vec::new(),
            Signing::Expired => EXPIRED_AGE_SECONDS,
            Signing::Valid | Signing::Corrupted => 0,
        };
        let mut covered =
            vec![(r#""@authority""#.to_owned(), url[Position::BeforeHost..Position::AfterPort].to_owned())];
        let mut headers = Vec::new();
        if let Some(agent) = &self.agent {
            let path = if self.form == AgentForm::KeySet { directory::PATH } else { "" };
            let value = format!(r#""{}{path}""#, agent.origin().ascii_serialization());
            let (component, header) = match self.form {
                AgentForm::String => (r#""signature-agent""#.to_owned(), value.clone()),
                _ => (format!(r#""signature-agent";key="{LABEL}""#), format!("{LABEL}={value}")),
            };
            covered.push((component, value));
            headers.push(("signature-agent", header));
        }
        let (input, mut signature) = sign(&self.key, &covered, "web-bot-auth", age);
        if signing == Signing::Corrupted {
            signature[0] ^= 1;
        }
        headers.extend(fields(&input, &signature));
        headers
    }
}

/// Signs `covered` (component, value) as of `age` seconds ago. Returns the parameters and the signature.
pub(super) fn sign(key: &Key, covered: &[(String, String)], tag: &str, age: i64) -> (String, [u8; 64]) {
    let created = jiff::Timestamp::now().as_second() - age;
    let components: Vec<_> = covered.iter().map(|(component, _)| component.as_str()).collect();
    let parameters = format!(
        r#"({});created={created};expires={};keyid="{}";alg="ed25519";nonce="{}";tag="{tag}""#,
        components.join(" "),
        created + LIFETIME_SECONDS,
        key.thumbprint(),
        BASE64.encode(random::bytes::<64>()),
    );
    let mut lines: Vec<_> =
        covered.iter().map(|(component, value)| format!("{component}: {value}")).collect();
    lines.push(format!(r#""@signature-params": {parameters}"#));
    (parameters, key.signing_key().sign(lines.join("\n").as_bytes()).to_bytes())
}

pub(super) fn fields(parameters: &str, signature: &[u8]) -> [(&'static str, String); 2] {
    [
        ("signature-input", format!("{LABEL}={parameters}")),
        ("signature", format!("{LABEL}=:{}:", BASE64.encode(signature))),
    ]
}
