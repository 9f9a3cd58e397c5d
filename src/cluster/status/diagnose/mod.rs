//! From a snapshot to root causes.
//!
//! `assess` says what each unsettled app waits for: other apps, or a problem of its own. `causes`
//! joins equal problems, and follows the waits back from each to the apps that are behind it.

mod advice;
pub mod arrows;
mod assess;
mod causes;
mod dependencies;
mod gate;
mod held;
mod inspect;
mod model;
mod problem;
mod run;
mod sync;
mod unhealthy;

pub use arrows::{Arrow, Relationship, arrows};
pub use model::{Advice, AppStatus, Cause, ChainLink, Diagnosis, State, Unseen};
pub use problem::{Blocker, Position, Wait};
pub use run::{Extent, diagnose};
