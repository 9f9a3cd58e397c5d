//! Gives each app a name that no other has.

use std::collections::HashMap;

use crate::apps::tree::{ByApp, RepoApp};

/// Gives each app a unique name. Each starts with its own, and gets a longer one while another app
/// has the same.
pub fn make_unique(apps: &mut ByApp<RepoApp>) {
    let longer: [fn(&RepoApp) -> Option<String>; 3] = [
        |app| app.spec.is_none().then(|| format!("{} (root)", app.name)),
        |app| Some(app.spec.as_ref()?.key().to_string()),
        |app| {
            Some(format!(
                "{}/{}",
                app.spec.as_ref()?.argocd_cluster,
                app.name
            ))
        },
    ];
    for rename in longer {
        let mut counts: HashMap<String, usize> = HashMap::new();
        for app in apps.iter() {
            *counts.entry(app.name.clone()).or_default() += 1;
        }
        for app in apps.iter_mut().filter(|app| counts[&app.name] > 1) {
            if let Some(name) = rename(app) {
                app.name = name;
            }
        }
    }
}
