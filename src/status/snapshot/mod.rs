//! Applications and other objects, cut down to what says why they are not ready.

mod collection;
mod health;
mod object;
mod store;

pub use collection::{APPLICATIONS, Collection, EVENTS, PODS, Wanted};
pub use health::{Health, Stage, Symptom};
pub use object::{Awaited, Object, is_gate};
pub use store::{Coverage, Item, Snapshot, read_saved};
