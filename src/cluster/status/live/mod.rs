//! Fills a snapshot from a cluster, and keeps it up to date. It only lists and watches.

mod feed;
mod reader;
mod source;

pub use reader::{Error, Reader};
