//! Gates: hook Jobs that wait for what no wave can, one for each distinct target and phase.

mod assemble;
mod gate;
mod target;
mod template;

pub use assemble::{existing, plan};
pub use gate::Gate;
pub use target::{APPLICATIONS, CRDS};
