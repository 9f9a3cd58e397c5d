//! The edges that one app declares.

use std::collections::HashMap;
use std::sync::Arc;

use super::profile::Linkable;
use crate::app::App;
use crate::app::edges::messages;
use crate::app::resolve::{Found, FoundKey, Question, Resolver};
use crate::argocd::kinds::{APPLICATION, APPLICATION_SET};
use crate::declare::declarations::{Declarations, Mention};
use crate::declare::key::Key;
use crate::declare::written::Written;
use crate::finding::{Code, Finding, Severity, words};
use crate::graph::group::{FEW, Group};
use crate::graph::{ByItem, Graph, ItemId, Order, Origin, Reason};
use crate::k8s::kind::KindName;
use crate::limits;
use crate::settings::MissingRefs;

pub struct Declarer<'a> {
    stubs: &'a App,
    /// `None` for a set.
    apps: &'a ByItem<Option<Linkable<'a>>>,
    cross_namespace: bool,
    resolver: Resolver<'a>,
    /// The apps of each set by namespace and name, and then by destination. `None` is any.
    sets: HashMap<(&'a str, &'a str, Option<&'a str>), Found>,
    /// The large lists of matches so far, so that their hubs are shared. The list keeps its key
    /// valid.
    groups: HashMap<FoundKey, (Found, Group)>,
}

impl<'a> Declarer<'a> {
    pub fn new(
        stubs: &'a App,
        apps: &'a ByItem<Option<Linkable<'a>>>,
        cross_namespace: bool,
    ) -> Self {
        let mut sets: HashMap<_, Vec<ItemId>> = HashMap::new();
        for (id, app) in apps.iter_enumerated() {
            if let Some(Linkable { key, profile }) = app
                && let Some(set) = profile.set.as_deref()
            {
                for destination in [None, Some(profile.destination.as_str())] {
                    sets.entry((key.namespace.as_str(), set, destination))
                        .or_default()
                        .push(id);
                }
            }
        }
        let mut resolver = Resolver::new(&stubs.catalog, MissingRefs::Error);
        resolver.is_cluster = true;
        Self {
            stubs,
            apps,
            cross_namespace,
            resolver,
            sets: sets
                .into_iter()
                .map(|(set, ids)| (set, Found::new(ids)))
                .collect(),
            groups: HashMap::new(),
        }
    }

    pub fn add(
        &mut self,
        graph: &mut Graph,
        id: ItemId,
        declared: &Declarations,
        findings: &mut Vec<Finding>,
    ) {
        for mention in &declared.depends_on {
            if self.is_past_limit(graph, id, findings) {
                return;
            }
            let origin = Origin::of(Key::DependsOn, mention);
            for found in self.resolve(id, mention, findings) {
                self.follow(graph, id, &found, &origin);
            }
        }
        for selector in &declared.selectors {
            if self.is_past_limit(graph, id, findings) {
                return;
            }
            let found = self.resolver.select(&selector.value);
            if !self.has_other_app(&found, id) {
                let mut finding =
                    messages::selects_nothing(&self.stubs[id], selector, Severity::Error);
                finding.help = vec!["a selector reads the labels of Applications".to_owned()];
                findings.push(finding);
            }
            self.follow(
                graph,
                id,
                &found,
                &Origin::of(Key::DependsOnLabels, selector),
            );
        }
    }

    fn is_past_limit(&self, graph: &Graph, id: ItemId, findings: &mut Vec<Finding>) -> bool {
        // One more declaration must fit, since a full graph drops edges.
        let is_full = graph.edge_count() > limits::EDGES / 2;
        let is_past = is_full || self.resolver.comparisons() > limits::COMPARISONS;
        if is_past {
            findings.push(messages::too_many_comparisons(&self.stubs[id]));
        }
        is_past
    }

    fn resolve(
        &mut self,
        id: ItemId,
        mention: &Written<Mention>,
        findings: &mut Vec<Finding>,
    ) -> Vec<Found> {
        let resource = &self.stubs[id];
        let question = Question {
            lead_in: &format!("{} depends on", resource.label),
            text: &mention.text,
            span: Some(&mention.span),
            asker: Some(id),
        };
        let reference = mention.reference();
        if let Ok(reference) = &reference {
            if reference
                .kind
                .as_ref()
                .is_some_and(|kind| !self.may_mean_apps(kind))
            {
                return Vec::new();
            }
            let is_abroad = reference
                .namespace
                .as_ref()
                .is_some_and(|it| it != resource.scope());
            if is_abroad && !self.cross_namespace {
                findings.push(other_namespace(&question));
                return Vec::new();
            }
        }
        let found = self.resolver.require(&reference, &question, findings);
        if *found == [id] {
            findings.push(messages::self_reference(resource, &question));
        }
        if self.has_other_app(&found, id) {
            return vec![found];
        }
        found
            .iter()
            .filter_map(|&set| self.apps_of_set(set, id))
            .collect()
    }

    /// A slip such as `Aplication/db` counts, so that it is reported and not passed over.
    fn may_mean_apps(&self, name: &KindName) -> bool {
        let kinds = &self.stubs.catalog.kinds;
        let named = kinds.named(name);
        for own in [&APPLICATION, &APPLICATION_SET] {
            let is_near = named.is_empty()
                && name
                    .group
                    .as_ref()
                    .is_none_or(|group| own.matches(group, own.kind()))
                && words::typo_distance(&name.word, own.kind()).is_some_and(|edits| edits <= 2);
            if is_near || kinds.matching(own).any(|kind| named.contains(&kind)) {
                return true;
            }
        }
        false
    }

    fn has_other_app(&self, found: &Found, id: ItemId) -> bool {
        found
            .iter()
            .any(|&other| other != id && self.apps[other].is_some())
    }

    /// Those for the dependent's own destination, or else all.
    fn apps_of_set(&self, set: ItemId, dependent: ItemId) -> Option<Found> {
        if self.apps[set].is_some() {
            return None;
        }
        let (namespace, name) = (self.stubs[set].scope(), self.stubs[set].name.as_str());
        let destination = self.apps[dependent]?.profile.destination.as_str();
        let near = self.sets.get(&(namespace, name, Some(destination)));
        near.or_else(|| self.sets.get(&(namespace, name, None)))
            .cloned()
    }

    fn follow(&mut self, graph: &mut Graph, id: ItemId, found: &Found, origin: &Arc<Origin>) {
        let (found, mut group) = self.groups.remove(&found.key()).unwrap_or_else(|| {
            let apps = found
                .iter()
                .copied()
                .filter(|&other| self.apps[other].is_some());
            (found.clone(), Group::new(graph, apps.collect()))
        });
        let itself = group.positions(graph, [id]);
        for node in group.cover(graph, 0..group.members().len(), &itself) {
            graph.add(
                node,
                id.node(),
                Order::After,
                Reason::Declared(Arc::clone(origin)),
            );
        }
        if found.len() > FEW {
            self.groups.insert(found.key(), (found, group));
        }
    }
}

fn other_namespace(question: &Question) -> Finding {
    let message = format!(
        "{} `{}`, which is in another namespace",
        question.lead_in, question.text
    );
    Finding::error(Code::BadReference, message)
        .help("the controller follows that only with `--all-namespaces --cross-namespace`")
}
