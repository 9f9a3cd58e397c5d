//! Finds the repositories, charts and files that Applications name: in a local checkout, in the
//! cache, or by fetching them.

mod charts;
mod download;
pub mod error;
mod git;
mod store;
pub mod url;

pub use charts::Chart;
pub use error::FetchError;
pub use store::{Repositories, RepositoryOptions};
