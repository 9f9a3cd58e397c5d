//! What an AppProject must allow for the app's gates, since one refused hook fails the whole sync.

use std::collections::BTreeSet;

use crate::app::App;
use crate::app::gates::Gate;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Allowance<'a> {
    /// `None` for a cluster-scoped kind. Empty for the app's destination where that is not known.
    pub namespace: Option<&'a str>,
    pub group: &'a str,
    pub kind: &'a str,
}

impl Allowance<'_> {
    /// `batch/Job`, or `ServiceAccount` in the core group.
    fn group_kind(&self) -> String {
        let joined = format!("{}/{}", self.group, self.kind);
        joined.trim_start_matches('/').to_owned()
    }
}

/// What the AppProject must allow, each thing once, sorted by namespace.
pub fn allowances(app: &App) -> Vec<Allowance<'_>> {
    let mut allowances = BTreeSet::new();
    for object in app.gates.iter().flat_map(Gate::objects) {
        allowances.insert(Allowance {
            namespace: app.namespace_of(object),
            group: object.group(),
            kind: object.kind(),
        });
    }
    allowances.into_iter().collect()
}

/// One line for each namespace.
pub fn allowance_lines(app: &App) -> Vec<String> {
    let mut lines = Vec::new();
    for in_namespace in allowances(app).chunk_by(|a, b| a.namespace == b.namespace) {
        let kinds: Vec<String> = in_namespace.iter().map(Allowance::group_kind).collect();
        let kinds = kinds.join(", ");
        lines.push(match in_namespace[0].namespace {
            None => format!("in `clusterResourceWhitelist`: {kinds}"),
            Some("") => format!("in the app's namespace: {kinds}"),
            Some(namespace) => format!("in the namespace `{namespace}`: {kinds}"),
        });
    }
    lines
}
