//! Applications and other objects, cut down to what says why they are not ready.

mod app;
mod awaited;
mod fields;
mod health;
mod id;
mod object;
mod operation;
mod pod;
mod saved;
mod store;
mod symptom;
mod timing;

pub use app::{App, Resource};
pub use awaited::Awaited;
pub use id::{APPLICATIONS, Collection, EVENTS, ObjectId, PODS, Wanted};
pub use object::Object;
pub use operation::{Operation, Task};
pub use saved::read_saved;
pub use store::{Coverage, Item, LOCAL, Snapshot};
pub use symptom::{Health, Stage, Symptom};
