//! The workloads behind a Service. A Service is healthy at once, so to depend on it is to depend on them.

use std::collections::HashMap;

use super::{IfBroken, Inference, rule};
use crate::app::labels::Labels;
use crate::app::selector::Selector;
use crate::app::{App, Id, pod};
use crate::graph::Order;
use crate::graph::declared::Need;
use crate::graph::group::Group;

pub struct Backends<'a> {
    app: &'a App,
    /// The labels of pods, by namespace.
    pods: HashMap<&'a str, Labels<'a>>,
    found: HashMap<Id, Group>,
}

impl<'a> Backends<'a> {
    pub fn new(app: &'a App) -> Self {
        let mut pods: HashMap<&str, Labels> = HashMap::new();
        for (id, resource) in app.iter().filter(|(_, resource)| pod::serves(resource)) {
            pods.entry(resource.scope()).or_default().add(
                id,
                pod::template(resource).and_then(|pod| pod.at("metadata.labels")),
            );
        }
        Self {
            app,
            pods,
            found: HashMap::new(),
        }
    }

    pub fn of(&mut self, service: Id) -> &mut Group {
        self.found.entry(service).or_insert_with(|| {
            let selector = self.app[service]
                .object
                .root()
                .at("spec.selector")
                .map(Selector::of_labels);
            let selector = selector.filter(|selector| !selector.0.is_empty());
            let pods = self.pods.get(self.app[service].scope());
            Group::new(
                self.app,
                selector
                    .zip(pods)
                    .map(|(selector, pods)| pods.select(&selector).0)
                    .unwrap_or_default(),
            )
        })
    }
}

/// The workloads behind the Services that one reference matches, and the Services that each is behind.
struct Behind {
    workloads: Group,
    services: HashMap<Id, Vec<Id>>,
}

pub fn add(inference: &mut Inference, backends: &mut Backends, needs: &[Need]) {
    let (app, rule) = (inference.app, rule("service-pods"));
    let mut lists: HashMap<*const Id, Behind> = HashMap::new();
    for need in needs {
        let Behind {
            workloads,
            services,
        } = lists.entry(need.on.as_ptr()).or_insert_with(|| {
            let mut services: HashMap<Id, Vec<Id>> = HashMap::new();
            for &service in need
                .on
                .iter()
                .filter(|&&id| app[id].is("", "Service") && app[id].is_applied())
            {
                backends
                    .of(service)
                    .members
                    .iter()
                    .for_each(|&workload| services.entry(workload).or_default().push(service));
            }
            Behind {
                workloads: Group::new(app, services.keys().copied().collect()),
                services,
            }
        });
        // A workload that depends on its own Service doesn't mean itself, nor its peers; nor does a Service mean its own.
        let own = services
            .get(&need.id)
            .cloned()
            .unwrap_or_default()
            .into_iter();
        let own = own.chain(
            Some(need.id)
                .filter(|id| app[*id].is("", "Service") && need.on.binary_search(id).is_ok()),
        );
        let except = workloads.positions(
            app,
            own.flat_map(|service| backends.of(service).members.clone()),
        );
        let broken = IfBroken::warn_if(except.is_empty());
        for run in inference.same_phase(rule, need.id, workloads, broken) {
            let nodes = workloads.cover(inference.graph, run, &except);
            inference.wish(rule, need.id, nodes, Order::After);
        }
    }
}
