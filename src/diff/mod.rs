//! What a change does: to the objects of one app, and to all the apps of a repository.

mod apps;
mod broken_needs;
mod changed_paths;
mod deletions;
mod findings;
mod immutable;
mod objects;
mod old_side;
mod removals;
mod sides;

pub use apps::{AppAction, AppChange, ChartChange, app_changes};
pub use changed_paths::ChangedPaths;
pub use findings::{NewFindings, of_all_apps, of_one_app, point_at_objects};
pub use objects::{Action, Change, between};
pub use old_side::{OldSide, RevisionError};
pub use removals::Removals;
pub use sides::{Sides, align_clusters};
