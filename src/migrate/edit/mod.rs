//! The user's files: which may be edited, the edits, and their writing.

mod annotate;
mod application;
mod change;
mod draft;
mod homes;
mod mirror;
mod numbers;
mod secrets;
mod settings_file;
mod sharing;
mod sources;
mod write;

pub use annotate::{Annotations, OBJECT, annotate};
pub use application::Switch;
pub use change::FileChange;
pub use draft::Draft;
pub use homes::Homes;
pub use mirror::Mirror;
pub use numbers::{Cuts, WAVE_KEYS};
pub use settings_file::{Addition, SettingsFile};
pub use sources::Place;
pub use write::write_files;
