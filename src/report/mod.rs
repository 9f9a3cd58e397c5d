//! The output of each command, as text, JSON or Markdown. Nothing here decides anything about the
//! order.

pub mod apps;
pub mod explain;
pub mod findings;
mod markdown;
pub mod migrate;
pub mod plan;
#[cfg(feature = "cluster")]
pub mod status;
#[cfg(feature = "cluster")]
pub mod sync;
