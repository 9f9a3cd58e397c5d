//! From a checkout to manifest text. With `cli`, the only part that touches the outside.
//!
//! [`render()`] depends on its arguments and on the files that they name. It reads neither the
//! process's variables nor its working directory, so several apps can render at once.

mod app_source;
mod application;
mod checkout;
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
mod program;
mod redact;
mod renames;
mod render;
pub mod repositories;
mod resolve;
pub mod scratch;
mod source_map;
#[cfg(test)]
mod tests;
mod whole_app;
mod yaml;

pub use app_source::{AppSource, Definition, Overrides, RenderRequest, STDIN};
pub use application::possible_roots;
pub use checkout::Checkout;
pub use gap::{Gap, GapKind};
pub use given::{read_settings, read_stream, render_paths};
pub use kustomize::kustomization;
pub use renames::Renames;
pub use render::{Rendered, render};
pub use repositories::url::without_credentials;
pub use repositories::{Repositories, RepositoryOptions};
pub use source_map::SourceMap;
pub use whole_app::{Extent, RenderedApplication, render_application, render_key};
