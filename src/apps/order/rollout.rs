//! The steps of an ApplicationSet's `RollingSync` strategy.

use std::collections::BTreeMap;

use crate::apps::tree::{AppDefinition, AppId, Tree, rolling_sync_steps};
use crate::k8s::selector::Selector;
use crate::yaml::Value;

/// For each set that has the strategy, its apps step by step. No step is empty.
pub fn steps(tree: &Tree) -> Vec<Vec<Vec<AppId>>> {
    let mut sets: BTreeMap<(&str, &str, &str), BTreeMap<usize, Vec<AppId>>> = BTreeMap::new();
    for (id, app) in tree.apps.iter_enumerated() {
        let Some(spec) = &app.spec else { continue };
        let Some(set) = &spec.set else { continue };
        // An app that several steps select starts with the first.
        let mut steps = rolling_sync_steps(set).into_iter();
        if let Some(step) = steps.position(|step| selects(step, spec)) {
            let of_set = sets.entry((
                &spec.argocd_cluster,
                &spec.key().namespace,
                set.name_or_prefix(),
            ));
            of_set.or_default().entry(step).or_default().push(id);
        }
    }
    let sets = sets.into_values();
    sets.map(|steps| steps.into_values().collect()).collect()
}

fn selects(step: Value, app: &AppDefinition) -> bool {
    let mut selector = Selector::of_object(step);
    // A step knows only `In` and `NotIn`. Any other operator selects the apps without that label.
    for requirement in &mut selector.requirements {
        requirement.negated |= requirement.values.is_none();
    }
    let labels = &app.application.metadata.labels;
    selector.matches(|key| labels.get(key).map(String::as_str))
}
