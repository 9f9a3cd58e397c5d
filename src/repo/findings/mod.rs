//! What `--all-apps` has to say: of the order between the apps, and of each app alone.

mod all;
mod between;
mod finding;

pub use all::find;
pub use finding::{AppFinding, Reach};
