//! The values of templates, with what Go has and `gotmpl` lacks: typed maps, maps that change in
//! place, and its way to print numbers.

mod changes;
mod convert;
mod dict;
mod merge;

pub use changes::Changes;
pub use convert::{flatten, from_json, list_of_dicts, show, size, to_json};
pub use dict::{Dict, Entries, entries, is_string_map, string_map};
pub use merge::{Winner, merge};
