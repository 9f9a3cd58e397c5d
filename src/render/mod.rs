//! From a checkout to manifest text.
//!
//! [`render()`] depends on its arguments and on the files that they name. It reads neither the
//! process's variables nor its working directory, so several apps can render at once. Which
//! variables the renderers get is set for the whole process, in `system::environment`.

mod all_sources;
mod application;
mod chart_files;
mod charts;
mod checkout;
mod cluster;
mod context;
mod directory;
mod files;
mod helm;
mod helm_repositories;
mod jsonnet;
mod kind;
mod kustomize;
mod one_source;
mod program;
mod redact;
mod renames;
pub mod repositories;
mod resolve;
pub mod scratch;
mod source_map;
#[cfg(test)]
mod tests;

pub use all_sources::render::{check_named, read_settings, read_stream, render_paths};
pub use all_sources::{
    Extent, RenderedApplication, render_application, render_key, skip_application,
};
pub use application::possible_roots;
pub use charts::Charts;
pub use checkout::Checkout;
pub use context::{AppSource, Definition, Gap, GapKind, Overrides, RenderRequest, STDIN};
pub use kustomize::{kustomization, runs_plugins};
pub use one_source::{Rendered, render};
pub use renames::Renames;
pub use repositories::url::{identity as repository_identity, without_credentials};
pub use repositories::{Network, Repositories, RepositoryOptions};
pub use source_map::SourceMap;
