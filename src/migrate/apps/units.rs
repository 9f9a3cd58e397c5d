//! What takes a `depends-on`: an Application, or the template of a set for all its apps.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::apps::{AppDefinition, AppId, Tree};
use crate::finding::{Code, Finding};

pub struct Unit<'a> {
    /// The definition of its first app.
    pub spec: &'a AppDefinition,
    pub members: Vec<AppId>,
    /// Whether no app of it can be missing.
    pub is_whole: bool,
}

pub struct Units<'a> {
    pub all: Vec<Unit<'a>>,
    /// The position of each app's unit, and its destination as the controller compares it.
    of_apps: BTreeMap<AppId, (usize, String)>,
}

impl<'a> Units<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let mut units = Self {
            all: Vec::new(),
            of_apps: BTreeMap::new(),
        };
        let mut positions = BTreeMap::new();
        for (id, app) in tree.apps.iter_enumerated() {
            let Some(spec) = &app.spec else { continue };
            let name = spec.written().name_or_prefix();
            let key = (
                &spec.argocd_cluster,
                &spec.key().namespace,
                spec.set.is_some(),
                name,
            );
            let position = *positions.entry(key).or_insert(units.all.len());
            if position == units.all.len() {
                let mut findings = tree.findings.iter();
                units.all.push(Unit {
                    spec,
                    members: Vec::new(),
                    is_whole: !findings.any(|(_, finding)| misses_apps_of(finding, spec)),
                });
            }
            units.all[position].members.push(id);
            let destination = spec.application.spec.destination.cluster().to_owned();
            units.of_apps.insert(id, (position, destination));
        }
        units
    }

    pub fn of(&self, app: AppId) -> Option<&Unit<'a>> {
        Some(&self.all[self.of_apps.get(&app)?.0])
    }

    /// The apps that `ApplicationSet/NAME` means to a dependent.
    pub fn meant_by(&self, set: &Unit, dependent: AppId) -> Vec<AppId> {
        let destination = |app: &AppId| self.of_apps.get(app).map(|(_, it)| it);
        let mut near = set.members.clone();
        near.retain(|member| destination(member) == destination(&dependent));
        if near.is_empty() {
            return set.members.clone();
        }
        near
    }
}

impl Unit<'_> {
    pub fn is_set(&self) -> bool {
        self.spec.set.is_some()
    }

    /// Its kind and name, which is also a reference to it.
    pub fn title(&self) -> String {
        let written = self.spec.written();
        format!("{}/{}", written.kind(), written.name_or_prefix())
    }
}

fn misses_apps_of(finding: &Finding, spec: &AppDefinition) -> bool {
    let (Some(set), Some(label)) = (&spec.set, finding.labels.first()) else {
        return false;
    };
    let span = set.root().span();
    finding.code == Code::NotExpanded
        && Arc::ptr_eq(span.text(), label.span.text())
        && span.contains(&label.span)
}
