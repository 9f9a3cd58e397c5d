//! Applications and other objects, cut down to what says why they are not ready.

mod health;
mod object;
mod store;

pub use health::{Health, Stage, Symptom};
pub use object::{Awaited, Object, Sharing, is_gate};
pub use store::{Coverage, Item, Snapshot, Wanted, read_saved};
