//! Finds the apps, from the roots down, and renders them side by side.

mod apis;
mod candidates;
mod choice;
mod clusters;
mod definitions;
mod environment;
mod finish;
mod grouping;
mod one_app;
mod pass;
mod render;
mod request;
mod search;
mod walker;

pub use candidates::Candidates;
pub use definitions::{read_declarations, read_roots, root_repositories};
pub use one_app::of_one_app;
pub use request::{Compared, Observer, Query, Request, Reuse, Roots};
pub use search::pick_environment;
pub use walker::walk;
