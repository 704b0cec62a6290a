//! What the user tells the drive, so that it need not find it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::str::FromStr;

use bytes::Bytes;
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use crate::drive::input::{Address, InputError, Parsed};
use crate::formats::openapi::Version;
use crate::formats::text::{data, decode};

/// Addresses that the drive would otherwise have to find.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Hints {
    pub docs: Option<Address>,
    /// The OpenAPI document's address, or a file that holds it.
    pub openapi: Option<Parsed<SpecHint>>,
    pub mcp: Option<Address>,
    /// The address below which the API's paths lie, in place of the spec's servers.
    pub api: Option<Address>,
    pub graphql: Option<Address>,
    /// The page with the sign-up form.
    pub sign_up: Option<Address>,
    /// What the file in `openapi` holds.
    #[serde(skip)]
    pub spec_text: Option<Bytes>,
}

#[derive(Clone)]
pub(crate) enum SpecHint {
    Address(Address),
    File(PathBuf),
}

impl FromStr for SpecHint {
    type Err = String;

    /// `example.com/openapi.json` is an address, and `api/openapi.json` is a file.
    fn from_str(text: &str) -> Result<Self, String> {
        let first = text.split('/').next().unwrap_or_default();
        let has_host = text.contains('/')
            && !first.starts_with('.')
            && (first.contains(['.', ':']) || first == "localhost");
        let is_data = [".json", ".yaml", ".yml"].iter().any(|ending| text.to_lowercase().ends_with(ending));
        if PathBuf::from(text).is_file() || (is_data && !has_host) {
            return Ok(Self::File(text.into()));
        }
        text.parse().map(Self::Address)
    }
}

impl Hints {
    /// A file goes by its name alone, since its folder says something of the user.
    pub fn spec_url(&self) -> Option<Url> {
        match &self.openapi.as_ref()?.0 {
            SpecHint::Address(address) => Some(address.0.clone()),
            SpecHint::File(path) => Url::from_file_path(PathBuf::from("/").join(path.file_name()?)).ok(),
        }
    }

    /// Reads the file in `openapi`, if it names one.
    pub fn load_spec(&mut self, most_bytes: usize) -> Result<(), InputError> {
        let Some(Parsed(SpecHint::File(path))) = &self.openapi else { return Ok(()) };
        let (name, mut bytes) = (path.display(), Vec::new());
        File::open(path)
            .and_then(|file| file.take((most_bytes as u64).saturating_add(1)).read_to_end(&mut bytes))
            .map_err(|error| {
                InputError(format!("cannot read {name}: {error}; give the spec's path or its address"))
            })?;
        if bytes.len() > most_bytes {
            return Err(InputError(format!(
                "{name} is over {most_bytes} bytes; raise limits.document_bytes"
            )));
        }
        let text = decode::text(&bytes, None);
        let document = data::parse(&text).map_err(|error| {
            InputError(format!("{name} is neither JSON nor YAML: {error}; mend it there"))
        })?;
        if Version::of(&document).is_none() {
            return Err(InputError(format!(
                "{name} states no `openapi` or `swagger` version; is it the spec?"
            )));
        }
        self.spec_text = Some(text.into());
        Ok(())
    }

    pub fn by_name(&self) -> BTreeMap<String, Url> {
        let Self { docs, mcp, api, graphql, sign_up, .. } = self;
        let named = [("docs", docs), ("mcp", mcp), ("api", api), ("graphql", graphql), ("sign_up", sign_up)];
        let addresses = named.into_iter().filter_map(|(name, hint)| Some((name, hint.clone()?.0)));
        addresses
            .chain(self.spec_url().map(|url| ("openapi", url)))
            .map(|(name, url)| (name.to_owned(), url))
            .collect()
    }

    /// A file is looked for in the working folder.
    pub fn from_names(hints: &BTreeMap<String, Url>) -> Self {
        let named = |name: &str| hints.get(name).cloned().map(Address);
        let spec = |address: Address| match address.to_file_path() {
            Ok(path) if address.scheme() == "file" => {
                SpecHint::File(path.file_name().unwrap_or_default().into())
            }
            _ => SpecHint::Address(address),
        };
        Self {
            docs: named("docs"),
            openapi: named("openapi").map(spec).map(Parsed),
            mcp: named("mcp"),
            api: named("api"),
            graphql: named("graphql"),
            sign_up: named("sign_up"),
            spec_text: None,
        }
    }
}
