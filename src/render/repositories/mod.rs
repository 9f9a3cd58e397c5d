//! Finds the repositories, charts and files that Applications name: in a local checkout, in the
//! cache, or by fetching them.

mod charts;
mod fetch;
mod registry;
pub mod url;

pub use charts::{Chart, NamedBy};
pub use fetch::{Repositories, RepositoryOptions};
pub use registry::Network;
pub use url::FetchError;
