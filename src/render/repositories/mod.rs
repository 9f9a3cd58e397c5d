//! Finds the repositories, charts and files that Applications name: in a local checkout, in the
//! cache, or by fetching them.

mod fetch;
pub mod url;

pub use fetch::{Chart, Repositories, RepositoryOptions};
pub use url::FetchError;
