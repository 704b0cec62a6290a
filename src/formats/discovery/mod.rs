//! The files and records that a site publishes at fixed addresses.

pub(crate) mod a2a;
pub(crate) mod api_catalog;
pub(crate) mod ard;
pub(crate) mod dns;
pub(crate) mod llms;
pub(crate) mod robots;
pub(crate) mod server_card;
pub(crate) mod sitemap;
pub(crate) mod skills;
