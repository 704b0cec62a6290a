//! Text and data, whatever they are about.

pub(crate) mod data;
pub(crate) mod decode;
pub(crate) mod path;
pub(crate) mod pattern;
pub(crate) mod pdf;
pub(crate) mod prose;
pub(crate) mod public_suffix;
pub(crate) mod words;
mod yaml;
