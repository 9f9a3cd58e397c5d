//! Finds the repositories, charts and files that Applications name: in a local checkout, in the
//! cache, or by fetching them.

mod cache;
mod charts;
mod download;
mod error;
mod git;
mod process;
mod store;
pub mod url;
mod versions;

pub(super) use self::cache::digest;
pub use self::charts::Chart;
pub use self::error::FetchError;
pub use self::git::remotes;
pub use self::store::{Repositories, RepositoryOptions};
