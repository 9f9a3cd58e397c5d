//! The functions of Go templates: Go's own, Argo CD's, and most of sprig 3.3.
//!
//! They keep their originals' quirks and refuse the same types, since a set that works here must
//! work in Argo CD.

mod call;
mod cases;
mod dicts;
mod encoding;
mod lists;
mod numbers;
mod patterns;
mod printing;
mod table;
mod text;
mod urls;
pub mod versions;

pub use call::Patterns;
pub use table::find;
#[cfg(test)]
pub use table::names;
