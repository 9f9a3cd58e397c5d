//! All that a walk depends on.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::candidates::Candidates;
use crate::render::{AppSource, Checkout, Repositories, SourceMap};
use crate::repo::tree::{Environment, Render, RenderId, Tree};
use crate::settings::OperatorSettings;
use crate::waves::Outcome;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub checkout: &'a Checkout,
    pub roots: &'a Roots,
    /// The variables and the settings of the whole run. Its paths play no part.
    pub source: &'a AppSource,
    pub operator: &'a OperatorSettings,
    pub repositories: &'a Repositories,
    /// Globs for the names of the apps that are not to be rendered.
    pub skip_apps: &'a [String],
    /// Whether it is an error if not one Application can be read.
    pub needs_an_app: bool,
    /// With more apps than this, the walk fails before it renders them.
    pub most_apps: usize,
    pub reuse: Option<Reuse<'a>>,
    pub observer: &'a dyn Observer,
}

#[derive(Clone)]
pub enum Roots {
    Given(Vec<Environment>),
    Unknown(Box<Query>),
}

/// Asks for the roots to be found.
#[derive(Clone)]
pub struct Query {
    pub candidates: Candidates,
    /// The flags for a root that is a directory.
    pub given: AppSource,
    pub cluster_files: Vec<PathBuf>,
    /// The name of the one environment to take.
    pub only: Option<String>,
}

/// An earlier walk, whose renders are taken over for the Applications that have the same spec.
#[derive(Clone, Copy)]
pub struct Reuse<'a> {
    pub earlier: &'a Tree,
    /// Whether a render holds for this walk too.
    pub holds: &'a (dyn Fn(&Render) -> bool + Sync),
    /// The top of the repository in that walk and in this, if it is of another revision.
    pub tops: Option<(&'a Path, &'a Path)>,
}

impl Request<'_> {
    /// A path that a render has touched, as it is in this walk's files.
    pub fn own_path(&self, touched: &Path) -> PathBuf {
        let tops = self.reuse.and_then(|reuse| reuse.tops);
        match tops.filter(|(_, own)| !touched.starts_with(own)) {
            Some((earlier, own)) => touched
                .strip_prefix(earlier)
                .map_or(touched.to_owned(), |below| own.join(below)),
            None => touched.to_owned(),
        }
    }
}

/// What is kept of an app, for a comparison with another revision.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Compared {
    Nothing,
    /// A digest of each manifest as it is written.
    Digests,
    /// The manifests that Argo CD gets, which for an app of the plugin have its waves and names.
    Manifests,
}

/// Follows a walk, from any of its threads.
pub trait Observer: Sync {
    /// What to keep of a render that has touched these paths.
    fn compared(&self, touched: &BTreeSet<PathBuf>) -> Compared;

    /// Called when this many more renders are about to start.
    fn queued(&self, count: usize);

    /// Called after each render, before its manifests are dropped. There is one outcome for all the
    /// sources that Argo CD renders itself, and one for each source of the plugin.
    fn rendered(&self, id: RenderId, outcomes: &[Outcome], source_maps: &[SourceMap]);
}
