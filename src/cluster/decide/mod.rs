//! What to write to each Application. It is a pure function of the store and the graphs.

mod change;
mod changes;
mod dependencies;
mod view;

pub use change::{AWAITS_REFRESH, Action, Change};
pub use changes::decide;
