//! Adds the edges that Applications declare with `depends-on` and `depends-on-labels`.

use std::collections::HashMap;
use std::sync::Arc;

use super::node::Target;
use crate::argocd::kinds::{APPLICATION, APPLICATION_SET};
use crate::declare::declarations::{Mention, Written};
use crate::declare::key::Key;
use crate::finding::{Code, Finding, Severity, Span, words};
use crate::graph::group::{FEW, Group};
use crate::graph::{Graph, ItemId, Order, Origin, Reason};
use crate::k8s::kind::KindName;
use crate::limits;
use crate::settings::MissingRefs;
use crate::waves::catalog::Catalog;
use crate::waves::edges::messages;
use crate::waves::resolve::{Found, FoundKey, Question, Resolver};

pub struct DeclaredEdges<'a> {
    targets: &'a Catalog<Target<'a>>,
    cross_namespace: bool,
    resolver: Resolver<'a, Target<'a>>,
    /// The apps of each set by namespace and name, and then by destination. `None` is any.
    sets: HashMap<(&'a str, &'a str, Option<&'a str>), Found>,
    /// The long lists of matches so far, so that equal references share their hubs. Each list is kept,
    /// since its key is its address.
    groups: HashMap<FoundKey, (Found, Group)>,
}

impl<'a> DeclaredEdges<'a> {
    pub fn new(targets: &'a Catalog<Target<'a>>, cross_namespace: bool) -> Self {
        let mut sets: HashMap<_, Vec<ItemId>> = HashMap::new();
        for (id, target) in targets.iter() {
            if let Some(app) = target.app
                && let Some(set) = app.set.as_deref()
            {
                for destination in [None, Some(app.cluster.as_str())] {
                    sets.entry((app.key.namespace.as_str(), set, destination))
                        .or_default()
                        .push(id);
                }
            }
        }
        let mut resolver = Resolver::new(targets, MissingRefs::Error);
        resolver.is_cluster = true;
        Self {
            targets,
            cross_namespace,
            resolver,
            sets: sets
                .into_iter()
                .map(|(set, ids)| (set, Found::new(ids)))
                .collect(),
            groups: HashMap::new(),
        }
    }

    pub fn add(&mut self, graph: &mut Graph, id: ItemId, findings: &mut Vec<Finding>) {
        let declared = &self.targets[id].declared;
        for mention in &declared.depends_on {
            if self.is_past_limit(graph, &mention.span, findings) {
                return;
            }
            let origin = Origin::of(Key::DependsOn, mention);
            for found in self.resolve(id, mention, findings) {
                self.follow(graph, id, &found, &origin);
            }
        }
        for selector in &declared.selectors {
            if self.is_past_limit(graph, &selector.span, findings) {
                return;
            }
            let found = self.resolver.select(&selector.value);
            if !self.has_other_app(&found, id) {
                let mut finding =
                    messages::selects_nothing(&self.targets[id], selector, Severity::Error);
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

    fn is_past_limit(&self, graph: &Graph, span: &Span, findings: &mut Vec<Finding>) -> bool {
        // One more declaration must fit, since a full graph drops edges.
        let is_full = graph.edge_count() > limits::EDGES / 2;
        let is_past = is_full || self.resolver.comparisons() > limits::COMPARISONS;
        if is_past {
            findings.push(messages::too_many_comparisons(span.start()));
        }
        is_past
    }

    fn resolve(
        &mut self,
        id: ItemId,
        mention: &Written<Mention>,
        findings: &mut Vec<Finding>,
    ) -> Vec<Found> {
        let dependent = &self.targets[id];
        let question = Question {
            lead_in: &format!("{} depends on", dependent.label),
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
            let is_elsewhere = reference
                .namespace
                .as_ref()
                .is_some_and(|it| it != dependent.key.scope());
            if is_elsewhere && !self.cross_namespace {
                findings.push(other_namespace(&question));
                return Vec::new();
            }
        }
        let found = self.resolver.require(&reference, &question, findings);
        if *found == [id] {
            findings.push(messages::self_reference(dependent, &question));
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
        let kinds = &self.targets.kinds;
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
            .any(|&other| other != id && self.targets[other].app.is_some())
    }

    /// The apps of a set that deploy to the dependent's own cluster, or all of them if none does.
    fn apps_of_set(&self, set: ItemId, dependent: ItemId) -> Option<Found> {
        if self.targets[set].app.is_some() {
            return None;
        }
        let (namespace, name) = (
            self.targets[set].key.scope(),
            self.targets[set].key.name.as_str(),
        );
        let destination = self.targets[dependent].app?.cluster.as_str();
        let near = self.sets.get(&(namespace, name, Some(destination)));
        near.or_else(|| self.sets.get(&(namespace, name, None)))
            .cloned()
    }

    fn follow(&mut self, graph: &mut Graph, id: ItemId, found: &Found, origin: &Arc<Origin>) {
        let (found, mut group) = self.groups.remove(&found.key()).unwrap_or_else(|| {
            let apps = found
                .iter()
                .copied()
                .filter(|&other| self.targets[other].app.is_some());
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
