//! Gates: hook Jobs that wait for what no wave can, one for each distinct target and phase.

mod assemble;
mod demand;
mod discovery;
mod gate;
mod steps;
mod target;
mod template;

pub use assemble::{existing, plan};
pub use discovery::CRDS;
pub use gate::Gate;
pub use target::APPLICATIONS;
