//! What makes one app wait for another, and how long a first sync then takes.

mod cycles;
mod held;
mod reach;
mod rollout;
mod time;
mod timeline;

pub use cycles::declared_cycles;
pub use held::needs;
pub use time::{Estimate, Schedule, schedule};
pub use timeline::{Timeline, Wait};
