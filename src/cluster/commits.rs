//! Compares the revisions of two apps.

use std::sync::Arc;

use super::live_app::{LiveApp, hash};
use crate::argocd::application::Source;

/// The revision of each of an app's sources, in a form that can be compared between apps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commits(Arc<[Commit]>);

#[derive(Debug, PartialEq, Eq)]
struct Commit {
    branch: u64,
    /// `None` if Argo CD has not found it.
    revision: Option<u64>,
}

impl Commits {
    pub fn new(app: &LiveApp, revisions: &[String]) -> Self {
        let sources = app.spec.synced_sources();
        let commits = sources.iter().enumerate().map(|(position, source)| {
            let revision = revisions.get(position).filter(|it| !it.is_empty());
            Commit {
                branch: branch(source),
                revision: revision.map(hash),
            }
        });
        Self(commits.collect())
    }

    /// Whether another app tracks all of these branches too, and is at the same commits.
    pub fn are_among(&self, other: &Self) -> bool {
        let mut commits = self.0.iter();
        commits.all(|commit| commit.revision.is_some() && other.0.contains(commit))
    }

    pub fn share_branch(&self, other: &Self) -> bool {
        self.of_shared_branches(other).next().is_some()
    }

    /// Whether the two are at different commits of one branch.
    pub fn disagree(&self, other: &Self) -> bool {
        self.of_shared_branches(other)
            .any(|own| !other.0.contains(own))
    }

    fn of_shared_branches(&self, other: &Self) -> impl Iterator<Item = &Commit> {
        let is_shared = |own: &&Commit| other.0.iter().any(|it| it.branch == own.branch);
        self.0.iter().filter(is_shared)
    }
}

/// What a source follows: a hash of the repository, the chart and the target revision.
pub fn branch(source: &Source) -> u64 {
    let url = source.repo_url().unwrap_or_default();
    let repository = url.trim_end_matches('/').trim_end_matches(".git");
    hash((
        repository,
        source.chart(),
        source.target_revision().unwrap_or("HEAD"),
    ))
}
