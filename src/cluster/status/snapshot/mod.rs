//! Applications and other objects, cut down to what says why they are not ready.

mod awaited;
mod fields;
mod health;
mod id;
mod object;
mod pod;
mod saved;
mod store;
mod symptom;
mod timing;

pub use awaited::{Awaited, is_gate};
pub use id::{APPLICATIONS, Collection, EVENTS, PODS, Wanted};
pub use object::Object;
pub use saved::read_saved;
pub use store::{Coverage, Item, Snapshot};
pub use symptom::{Health, Stage, Symptom};
