//! `--all-apps`: turns the needs between apps into `depends-on`, for the controller.
//!
//! `proposal` chooses the dependencies of each of the `units`, `edits` writes them, and `attempt`
//! checks the result in a second walk.

mod attempt;
mod edits;
mod proposal;
mod units;

pub use attempt::{Migration, migrate};
pub use edits::Job;
pub use units::{Obstacle, Summary};
