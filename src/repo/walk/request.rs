//! All that a walk depends on.

use std::sync::Arc;

use crate::appset::Cluster;
use crate::render::{AppSource, Checkout, Repositories, SourceMap};
use crate::repo::tree::{AppDefinition, Render, RenderId};
use crate::settings::OperatorSettings;
use crate::waves::Outcome;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub checkout: &'a Checkout,
    /// The root: paths, or a file of Applications and sets. Its overrides are the root's alone.
    pub source: &'a AppSource,
    pub operator: &'a OperatorSettings,
    pub repositories: &'a Repositories,
    pub clusters: &'a [Cluster],
    pub compared: Compared,
    /// With more apps than this, the walk fails before it renders them.
    pub most_apps: usize,
    pub observer: &'a dyn Observer,
}

/// What is kept of each app, for a comparison with another revision.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Compared {
    #[default]
    Nothing,
    /// The manifests as they are written.
    Input,
    /// The manifests that Argo CD gets, which for an app of the plugin have its waves and names.
    Output,
}

/// Follows a walk, from any of its threads.
pub trait Observer: Sync {
    /// A render that is known to hold for an app, which then needs none.
    fn known_render(&self, _spec: &AppDefinition) -> Option<Arc<Render>> {
        None
    }

    /// Called when this many more renders are about to start.
    fn queued(&self, _count: usize) {}

    /// Called after each render, before its manifests are dropped. There is one outcome for all the
    /// sources that Argo CD renders itself, and one for each source of the plugin.
    fn rendered(&self, _id: RenderId, _outcomes: &[Outcome], _source_maps: &[SourceMap]) {}
}
