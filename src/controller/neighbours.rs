//! The graph as the controller publishes it: each app's neighbours, in a condition.

use super::record::Record;
use super::store::Store;
use crate::app_deps::{AppGraph, Member};
use crate::argocd::application::AppKey;
use crate::cluster::conditions::{ConditionType, Neighbours};
use crate::graph::ByItem;

/// How many dependencies one app lists. A selector may match thousands, for each of thousands of apps.
const MOST_LISTED: usize = 100;

/// The message of each member's condition. It is worked out once for each graph.
pub struct Published {
    /// `None` for an app that has no neighbours.
    messages: ByItem<Option<String>>,
    /// Whether any app has `infer-apps`.
    has_inference: bool,
}

impl Published {
    pub fn new(graph: &AppGraph) -> Self {
        let mut all: ByItem<Neighbours> = graph.members().map(|_| Neighbours::default()).collect();
        for member in graph.members() {
            let mut direct = graph.direct_dependencies(member);
            direct.sort_unstable_by_key(|dependency| dependency.id);
            let (listed, unlisted) = direct.split_at(MOST_LISTED.min(direct.len()));
            for dependency in listed {
                all[member.id].depends_on.push(dependency.key.to_string());
                all[dependency.id].dependents += 1;
            }
            for dependency in unlisted {
                all[member.id].unlisted_dependencies += 1;
                all[dependency.id].unlisted_dependents += 1;
            }
        }
        let message = |neighbours: Neighbours| {
            let json = || serde_json::to_string(&neighbours).expect("it has no maps");
            (neighbours != Neighbours::default()).then(json)
        };
        Self {
            messages: all.into_iter().map(message).collect(),
            has_inference: graph.members().any(|member| member.infers),
        }
    }

    /// The message that an app is to show.
    pub fn message<'a>(
        &'a self,
        store: &Store,
        member: &Member,
        record: &'a Record,
    ) -> Option<&'a str> {
        let wanted = self.messages[member.id].as_deref();
        let shown = record.app.condition_type(ConditionType::Graph);
        let shown = shown.map(|condition| condition.message.as_str());
        let is_left_standing = self.has_inference
            && shown != wanted
            && may_be_better_informed(store, member, record, &parse(shown), &parse(wanted));
        if is_left_standing { shown } else { wanted }
    }
}

fn parse(message: Option<&str>) -> Neighbours {
    let parsed = message.and_then(|text| serde_json::from_str(text).ok());
    parsed.unwrap_or_default()
}

/// A replica that started after a provider began to fail doesn't know what that brings, and so infers
/// fewer edges. It must not take away those that another has published.
fn may_be_better_informed(
    store: &Store,
    member: &Member,
    record: &Record,
    shown: &Neighbours,
    wanted: &Neighbours,
) -> bool {
    let fails_to_render = |dependency: &str| {
        let record = AppKey::parse(dependency).and_then(|key| store.get(&key));
        record.is_some_and(|it| it.app.status.is_unknown())
    };
    let mut explained = shown.clone();
    if member.infers {
        let is_wanted = |it: &String| wanted.depends_on.contains(it);
        explained
            .depends_on
            .retain(|it| is_wanted(it) || !fails_to_render(it));
    }
    if record.app.status.is_unknown() {
        explained.dependents = explained.dependents.min(wanted.dependents);
    }
    explained == *wanted
}
