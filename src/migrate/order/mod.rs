//! From the order that an app has to the declarations that keep it.

mod evidence;
mod foreign;
mod ids;
mod kapp;
mod names;
mod own;
mod proposal;
mod relation;
pub mod tiers;
mod ties;
mod werf;

pub use foreign::Foreign;
pub use names::Names;
pub use own::own_applications;
pub use proposal::{Input, Proposal, propose};
pub use relation::Relation;
pub use tiers::{Granularity, tiers};
