//! What docs pages hold beside prose.

pub(crate) mod assistant;
pub(crate) mod cli_help;
pub(crate) mod example;
pub(crate) mod packages;
pub(crate) mod prices;
pub(crate) mod sketch;
pub(crate) mod snippet;
pub(crate) mod viewer;
