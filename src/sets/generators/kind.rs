//! The sorts of generator.

use serde_json::Value as Json;
use strum::IntoEnumIterator;

#[derive(Clone, Copy, PartialEq, strum::EnumIter, strum::IntoStaticStr)]
#[strum(serialize_all = "camelCase")]
pub enum Kind {
    List,
    Clusters,
    Git,
    ScmProvider,
    ClusterDecisionResource,
    PullRequest,
    Matrix,
    Merge,
    Plugin,
}

impl Kind {
    pub fn key(self) -> &'static str {
        self.into()
    }
}

/// The generators that an item of `generators` holds. At the top there may be several, or none.
pub fn kinds(generator: &Json) -> Vec<Kind> {
    Kind::iter()
        .filter(|kind| generator.get(kind.key()).is_some())
        .collect()
}
