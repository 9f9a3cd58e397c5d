//! What `--all-apps` has to say: of the order between the apps, and of each app alone.

mod all;
mod declarations;
mod model;
mod needs;
mod renders;
mod shared;

pub use all::find;
pub use model::{AppFinding, Reach};
