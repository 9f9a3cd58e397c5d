//! From a snapshot to root causes.
//!
//! `assess` says what each unsettled app waits for: other apps, or a problem of its own. `causes`
//! joins equal problems, and follows the waits back from each to the apps that are behind it.

mod advice;
pub mod arrows;
mod assess;
mod cases;
mod causes;
mod deletion;
mod dependencies;
mod diagnosis;
mod inspect;
mod sync;
mod unhealthy;
mod webhook;

pub use arrows::{Arrow, Relationship, arrows};
pub use cases::{Case, Cases, cases};
pub use causes::{Extent, diagnose};
pub use diagnosis::{
    Advice, AppStatus, Blocker, Cause, ChainLink, Diagnosis, Position, Problem, State, Unseen, Wait,
};
