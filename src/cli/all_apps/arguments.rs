//! The flags of `--all-apps`.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::run::Run;
use crate::source::RenderRequest;

#[derive(Args)]
pub struct AllAppsArgs {
    /// Follow every Application and ApplicationSet, and show the order between them
    #[arg(long = "all-apps", help_heading = "All apps")]
    #[arg(overrides_with = "is_on", conflicts_with = "source_position")]
    pub is_on: bool,

    /// A checkout that stands for a repository. The current one stands for its git remotes, and for
    /// the root Application's
    #[arg(long = "repo", value_name = "URL=PATH", value_parser = parse_repo)]
    #[arg(requires = "is_on", help_heading = "All apps")]
    repos: Vec<(String, PathBuf)>,

    /// Argo CD's cluster Secrets, for the clusters generator
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    #[arg(requires = "is_on", help_heading = "All apps")]
    clusters: Vec<PathBuf>,

    /// Fetch no chart and no repository; use what is local or cached
    #[arg(
        long,
        overrides_with = "offline",
        requires = "is_on",
        help_heading = "All apps"
    )]
    offline: bool,
}

impl AllAppsArgs {
    /// `request` is that of the root.
    pub fn run(&self, request: RenderRequest) -> Run {
        Run::new(request, &self.repos, self.clusters.clone(), self.offline)
    }
}

fn parse_repo(text: &str) -> Result<(String, PathBuf), String> {
    match text.split_once('=') {
        Some((url, path)) if !url.is_empty() && !path.is_empty() => {
            if !PathBuf::from(path).is_dir() {
                return Err(format!("`{path}` is no directory"));
            }
            Ok((url.to_owned(), path.into()))
        }
        _ => Err("write URL=PATH, as in https://example.com/platform.git=../platform".to_owned()),
    }
}
