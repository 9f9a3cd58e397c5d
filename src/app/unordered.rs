//! Objects that are only to be referred to, such as the Applications of a cluster.

use super::load;
use super::model::App;
use crate::k8s::manifest::Object;
use crate::rules::RuleSet;
use crate::settings::AppSettings;
use crate::source::Renames;

/// They answer to their names and ids. Faults in their declarations are not reported.
pub fn unordered(objects: Vec<Object>) -> App {
    let (settings, rules) = (AppSettings::default(), RuleSet::standard());
    let loaded = load::objects(
        objects,
        Renames::default(),
        &settings,
        &rules,
        &mut Vec::new(),
    );
    App::new(loaded.catalog, Vec::new(), settings)
}
