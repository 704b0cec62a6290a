//! Finds the product's MCP server, connects, and puts its tools to work.

mod arguments;
mod connection;
mod find;

pub(crate) use self::connection::{Connection, try_credential};
pub(crate) use self::find::{Server, find};
