//! What makes one app wait for another, and how long a first sync then takes.

mod cycles;
mod events;
mod held;
mod reach;
mod rollout;
mod time;

pub use cycles::declared_cycles;
pub use events::{Events, Wait};
pub use held::needs;
pub use time::{Estimate, Schedule, schedule};
