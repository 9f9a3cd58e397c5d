//! From a checkout to manifest text. With `cli`, the only part that touches the outside.
//!
//! [`render()`] depends on its arguments and on the files that they name. It reads neither the
//! process's variables nor its working directory, so several apps can render at once.

mod abandoned;
mod app_source;
mod application;
mod checkout;
mod cleanup;
mod cluster;
mod context;
mod directory;
mod files;
mod gap;
mod given;
mod glob;
mod helm;
mod helm_repositories;
mod jsonnet;
mod kind;
mod kustomize;
mod mirror;
mod paths;
mod program;
mod redact;
mod renames;
mod render;
mod repositories;
mod resolve;
mod scratch;
mod source_map;
#[cfg(test)]
mod tests;
mod whole_app;
mod yaml;

pub use app_source::{AppSource, Definition, Overrides, STDIN};
pub use application::possible_roots;
pub use checkout::{Checkout, git_work_tree};
#[cfg(unix)]
pub use cleanup::clean_up_and;
pub use cleanup::{RunningProgram, TempDir};
pub use gap::{Gap, GapKind};
pub use given::{read_settings, read_stream, render_paths};
pub use kustomize::FILE_NAMES as KUSTOMIZATION_NAMES;
pub use paths::real as real_path;
pub use paths::{between as relative_path, common_ancestor};
pub use renames::Renames;
pub use render::{Rendered, render};
pub use repositories::url::without_credentials;
pub use repositories::{Repositories, RepositoryOptions, remotes};
pub use scratch::symlink;
pub use source_map::SourceMap;
pub use whole_app::{Extent, RenderedApplication, render_application, render_key};
