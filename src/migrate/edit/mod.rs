//! The user's files: which may be edited, the edits, and their writing.

mod annotate;
mod application;
mod change;
mod definitions;
mod draft;
mod finder;
mod mirror;
mod numbers;
mod secrets;
mod settings_file;
pub mod sharing;
mod sources;
mod write;

pub use annotate::{Annotations, OBJECT, TEMPLATE, annotate};
pub use application::Switch;
pub use change::FileChange;
pub use definitions::{Definitions, unshared};
pub use draft::Draft;
pub use finder::Finder;
pub use mirror::EditedCopy;
pub use numbers::{Cuts, WAVE_KEYS};
pub use settings_file::{Addition, Choice, SettingsFile};
pub use sources::{Place, Sources};
pub use write::write_files;
