//! What to write to each Application. It is a pure function of the store and the links.

mod change;
mod changes;
mod dependencies;
mod view;

pub use change::{AWAITS_REFRESH, Change, Step};
pub use changes::decide;
