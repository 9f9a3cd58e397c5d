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
#[allow(dead_code, unused_imports)]
mod repositories;
mod resolve;
mod scratch;
mod source_map;
#[cfg(test)]
mod tests;
#[allow(dead_code, unused_imports)]
mod whole_app;
mod yaml;

pub use app_source::{AppSource, Definition, Overrides, STDIN};
pub use checkout::Checkout;
#[cfg(unix)]
pub use cleanup::clean_up_and;
pub use cleanup::{RunningProgram, TempDir};
pub use paths::real as real_path;
pub use renames::Renames;
pub use render::render;
pub use source_map::SourceMap;
#[allow(unused_imports)]
pub use {
    gap::{Gap, GapKind},
    render::Rendered,
    repositories::{FetchError, Repositories, RepositoryOptions, remotes},
    whole_app::{Extent, RenderedApplication, RenderedSource, render_application, render_key},
};
