//! The Applications and ApplicationSets that a reference between apps may name.

use std::collections::{BTreeSet, HashMap};

use super::node::AppNode;
use crate::app::catalog::{Catalog, Indexed, Naming, Referable};
use crate::argocd::application::AppKey;
use crate::argocd::kinds::{APPLICATION, APPLICATION_SET};
use crate::declare::declarations::Declarations;
use crate::declare::dialect;
use crate::finding::{Finding, ObjectKey};
use crate::graph::ByItem;
use crate::k8s::kind_ref::KindRef;
use crate::k8s::kinds::{KindId, Kinds};
use crate::source::Renames;

pub struct Target<'a> {
    /// `None` for a set, which is known only as the owner of its apps.
    pub app: Option<&'a AppNode>,
    pub key: ObjectKey,
    pub label: String,
    pub declared: Declarations,
    /// What is wrong with its annotations.
    pub faults: Vec<Finding>,
    kind_id: KindId,
}

/// The apps in the order of their keys, and then the sets that generate them.
pub fn catalog<'a>(apps: &[&'a AppNode]) -> Catalog<Target<'a>> {
    let mut apps = apps.to_vec();
    apps.sort_by_key(|app| &app.key);
    let sets: BTreeSet<AppKey> = apps
        .iter()
        .filter_map(|app| Some(AppKey::new(&app.key.namespace, app.set.as_ref()?)))
        .collect();
    let all: Vec<(&KindRef, &AppKey, Option<&AppNode>)> = apps
        .iter()
        .map(|&app| (&APPLICATION, &app.key, Some(app)))
        .chain(sets.iter().map(|set| (&APPLICATION_SET, set, None)))
        .collect();

    let mut namesakes: HashMap<(&KindRef, &str), usize> = HashMap::new();
    for (kind, key, _) in &all {
        *namesakes.entry((kind, &key.name)).or_default() += 1;
    }
    let kinds = Kinds::new(&[]);
    let mut targets = ByItem::with_capacity(all.len());
    for &(kind, key, app) in &all {
        let label = match namesakes[&(kind, key.name.as_str())] {
            1 => format!("{}/{}", kind.kind(), key.name),
            _ => format!("{}/{key}", kind.kind()),
        };
        let (group, mut faults) = (kind.group().unwrap_or_default(), Vec::new());
        let annotations = app.map_or(&[][..], |app| &app.annotations);
        targets.push(Target {
            app,
            key: ObjectKey::new(group, kind.kind(), &key.namespace, &key.name),
            declared: dialect::read_values(annotations, &label, &mut faults),
            label,
            faults,
            kind_id: kinds
                .find(group, kind.kind())
                .expect("kinds.yaml has Argo CD's kinds"),
        });
    }
    Catalog::new(targets, kinds, Renames::default(), String::new())
}

impl Indexed for Target<'_> {
    fn kind_id(&self) -> KindId {
        self.kind_id
    }

    fn namespace(&self) -> Option<&str> {
        Some(self.key.scope())
    }

    fn names(&self) -> Vec<(&str, Naming)> {
        let ids = self.declared.ids.iter().map(|id| (id.as_str(), Naming::Id));
        ids.chain([(self.key.name.as_str(), Naming::Own)]).collect()
    }

    fn labels(&self) -> Vec<(&str, &str)> {
        let labels = self.app.into_iter().flat_map(|app| &app.labels);
        labels
            .map(|(key, value)| (key.as_str(), value.as_str()))
            .collect()
    }
}

impl Referable for Target<'_> {
    fn label(&self) -> &str {
        &self.label
    }

    fn key(&self) -> ObjectKey {
        self.key.clone()
    }

    fn written_name(&self) -> &str {
        &self.key.name
    }
}
