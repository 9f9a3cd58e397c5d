//! Compares the render of a migrated app with the original. It goes by the objects and by the sync
//! that Argo CD would run, not by what the edits were meant to do.

use serde_json::Value as Json;

use super::edit::{Switch, WAVE_KEYS};
use super::order::{Granularity, Relation, tiers};
use super::summary::Refusal;
use crate::argocd::phase::Phase;
use crate::declare::key::PREFIX;
use crate::graph::ItemId;
use crate::k8s::kind::NAMESPACE;
use crate::k8s::manifest::Object;
use crate::waves::App;
use crate::waves::plan::Plan;

const BY_HAND: &str = "move one of the two to another wave, or migrate this app by hand";

/// Checks that the migrated app has the same objects. If it does, an object has the same id in both
/// apps.
///
/// `again` is another render of `before`. What differs between those two, such as a chart's random
/// password, is no change. `switched` is the app's own Application, if it is to change its source.
pub fn same_objects(
    before: &App,
    again: &App,
    after: &App,
    switched: Option<ItemId>,
) -> Result<(), Refusal> {
    let help = "something else is made from that annotation or file; migrate the object by hand";
    let old = &before.catalog;
    if let Some(other) = [again, after]
        .iter()
        .find(|it| it.catalog.len() != old.len())
    {
        let (old, new) = (old.len(), other.catalog.len());
        return Err(Refusal::new(
            format!("the app's {old} objects would become {new}"),
            help,
        ));
    }
    let mut contents = [before, again, after]
        .map(|app| Object::contents(app.catalog.iter().map(|(_, it)| &it.object)));
    for (id, resource) in old.iter() {
        let [first, second, new] = contents.each_mut().map(|contents| {
            let mut content = contents.next().unwrap_or_default();
            if switched == Some(id) {
                Switch::ignore_in(&mut content);
            }
            without_order(content)
        });
        let is_same = is_same_where_stable(&first, &second, &new);
        if !is_same || resource.name != after[id].name || resource.phases != after[id].phases {
            let message = format!("{} would change in more than its order", resource.label);
            return Err(Refusal::new(message, help));
        }
    }
    Ok(())
}

fn is_same_where_stable(first: &Json, second: &Json, new: &Json) -> bool {
    match (first, new) {
        _ if first == second => first == new,
        (Json::Object(old), Json::Object(new)) => {
            let is_same = |(key, value): (&String, &Json)| {
                new.get(key)
                    .is_some_and(|new| is_same_where_stable(value, &second[key], new))
            };
            old.len() == new.len() && old.iter().all(is_same)
        }
        (Json::Array(old), Json::Array(new)) => {
            let is_same = |at: usize| is_same_where_stable(&old[at], &second[at], &new[at]);
            old.len() == new.len() && (0..old.len()).all(is_same)
        }
        _ => true,
    }
}

pub fn without_order(mut content: Json) -> Json {
    let Some(metadata) = content.get_mut("metadata").and_then(Json::as_object_mut) else {
        return content;
    };
    if let Some(Json::Object(mut annotations)) = metadata.remove("annotations") {
        annotations.retain(|key, _| !WAVE_KEYS.contains(&key.as_str()) && !key.starts_with(PREFIX));
        if !annotations.is_empty() {
            metadata.insert("annotations".to_owned(), annotations.into());
        }
    }
    content
}

/// How much of the old sync must be found in the new.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Promise {
    /// Every old wait, and no new one, since an object that comes to wait may be what the other
    /// needs.
    SameWaves,
    /// Each wait that a number stands for.
    SameTiers,
    /// Only the waits that were chosen to be kept.
    Chosen,
}

pub struct Syncs<'a> {
    pub app: &'a App,
    pub before: &'a Plan,
    pub new_app: &'a App,
    pub after: &'a Plan,
}

impl Syncs<'_> {
    pub fn keep_order(
        &self,
        promise: Promise,
        chosen: &Relation,
        own_applications: &[ItemId],
    ) -> Result<(), Refusal> {
        let app = self.app;
        // Argo CD creates the destination namespace before all else, whatever its wave.
        let destination = app.catalog.find(&NAMESPACE, "", &app.catalog.destination);
        let granularity = match promise {
            Promise::SameWaves => Granularity::Waves,
            Promise::SameTiers | Promise::Chosen => Granularity::Tiers,
        };
        for phase in Phase::ALL {
            let old = numbers(app, self.before, phase, granularity);
            let new = numbers(self.new_app, self.after, phase, Granularity::Waves);
            let mut places = Vec::new();
            for (id, resource) in app.catalog.iter() {
                match (old[id.index()], new[id.index()]) {
                    (Some(old), Some(new)) => places.push((id, old, new)),
                    (None, None) => {}
                    _ => return Err(lost(format!("{} would change its phase", resource.label))),
                }
            }
            for &(later, old_later, new_later) in &places {
                for &(earlier, old_earlier, new_earlier) in &places {
                    let (first, second) = (&app[earlier].label, &app[later].label);
                    let must_wait = chosen.has(earlier, later)
                        || promise != Promise::Chosen && old_earlier < old_later;
                    let waits = new_earlier < new_later;
                    // A pod waits for its claim even in one wave.
                    let is_met = waits
                        || new_earlier == new_later
                            && app.claims.mounted_by(later).contains(&earlier)
                        || destination == Some(later);
                    if must_wait && !is_met {
                        return Err(lost(format!("{second} would no longer wait for {first}")));
                    }
                    let must_not_wait = promise == Promise::SameWaves && old_earlier >= old_later
                        || own_applications.contains(&earlier)
                            && old_earlier >= old_later
                            && !chosen.has(earlier, later);
                    if must_not_wait && waits && destination != Some(earlier) {
                        return Err(lost(format!("{second} would come to wait for {first}")));
                    }
                }
            }
        }
        Ok(())
    }
}

/// The place of each object in a phase, if it is there.
fn numbers(app: &App, plan: &Plan, phase: Phase, granularity: Granularity) -> Vec<Option<i64>> {
    let mut numbers = vec![None; app.catalog.len()];
    for (number, tier) in tiers(app, plan, phase, granularity) {
        for id in tier {
            numbers[id.index()] = Some(number);
        }
    }
    numbers
}

fn lost(message: String) -> Refusal {
    Refusal::new(message, BY_HAND)
}
