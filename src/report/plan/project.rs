//! What an AppProject must allow for the app's gates, since one refused hook fails the whole sync.

use std::collections::BTreeSet;

use crate::app::App;
use crate::k8s::manifest::Object;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Allowance<'a> {
    /// `None` for a cluster-scoped kind. Empty for the app's destination where that is not known.
    pub namespace: Option<&'a str>,
    pub group: &'a str,
    pub kind: &'a str,
}

/// The namespace of one of a gate's objects, in the manner of [`crate::app::Resource::namespace`].
pub fn namespace<'a>(app: &'a App, object: &'a Object) -> Option<&'a str> {
    let is_cluster = app
        .kinds
        .find(object.group(), object.kind())
        .is_some_and(|kind| app.kinds[kind].cluster);
    (!is_cluster).then(|| {
        object
            .metadata()
            .text_at("namespace")
            .unwrap_or(app.destination())
    })
}

pub fn allowances(app: &App) -> Vec<Allowance<'_>> {
    let gates = app.resources.iter().filter(|resource| resource.is_gate);
    let objects = gates.flat_map(|gate| std::iter::once(&gate.object).chain(&gate.followers));
    let all = objects.map(|one| Allowance {
        namespace: namespace(app, one),
        group: one.group(),
        kind: one.kind(),
    });
    all.collect::<BTreeSet<_>>().into_iter().collect()
}

/// One line for each namespace.
pub fn lines(app: &App) -> Vec<String> {
    let line = |same: &[Allowance]| {
        let kind = |one: &Allowance| {
            format!("{}/{}", one.group, one.kind)
                .trim_start_matches('/')
                .to_owned()
        };
        let kinds = same.iter().map(kind).collect::<Vec<_>>().join(", ");
        match same[0].namespace {
            None => format!("in `clusterResourceWhitelist`: {kinds}"),
            Some("") => format!("in the app's namespace: {kinds}"),
            Some(namespace) => format!("in the namespace `{namespace}`: {kinds}"),
        }
    };
    allowances(app)
        .chunk_by(|one, other| one.namespace == other.namespace)
        .map(line)
        .collect()
}
