//! What `--all-apps` has to say: of the order between the apps, and of each app alone.

mod all;
mod between;
mod each_app;
mod finding;
mod loops;
mod provisions;

pub use all::{admit, find};
pub use each_app::merge;
pub use finding::{AppFinding, NAMES_SHOWN, Reach, names};
pub use loops::how_to_cut;
pub use provisions::by_version;
