//! `--all-apps`: turns the needs between apps into `depends-on`, for the controller.
//!
//! `waits` knows what holds already and what would hang. `proposal` chooses the dependencies of
//! each of the `units`, which `edits` writes and `verify` checks in a second walk.

mod attempt;
mod edits;
mod proposal;
mod summary;
mod units;
mod verify;
mod waits;

pub use attempt::{Migration, migrate};
pub use edits::Job;
pub use summary::{Obstacle, Summary};
