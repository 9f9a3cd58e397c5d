//! Services, their addresses, and the admission webhooks that they serve.

use super::lookup::BuiltInRules;
use crate::k8s::grant::ReferenceGrant;
use crate::k8s::kind_ref::KindRef;
use crate::k8s::selector::Selector;
use crate::k8s::webhook::WebhookConfiguration;
use crate::k8s::well_known::{MUTATING_WEBHOOKS, REFERENCE_GRANT, SERVICE, VALIDATING_WEBHOOKS};
use crate::rules::need::{IfBroken, Need, ObjectName, Target};
use crate::rules::object::{ObjectFacts, Profile};
use crate::rules::provision::Provision;
use crate::rules::rule::BuiltIn;

/// Kinds of these names in other groups hand out the addresses of pods.
const ADDRESS_POOLS: [KindRef; 3] = [
    KindRef::fixed("metallb.io", "AddressPool"),
    KindRef::fixed("metallb.io", "IPAddressPool"),
    KindRef::fixed("cilium.io", "CiliumLoadBalancerIPPool"),
];

pub fn read_network(rules: &BuiltInRules, facts: ObjectFacts, profile: &mut Profile) {
    if facts.is(&SERVICE) {
        let selector = facts
            .object
            .root()
            .at("spec.selector")
            .map(Selector::of_labels);
        // A Service with no selector has no pods, although an empty selector matches all.
        if let Some(selector) = selector.filter(|selector| !selector.is_empty()) {
            profile.provides.push(Provision::Service(selector));
        }
    }
    if profile.is_load_balancer {
        let rule = &rules[BuiltIn::AddressPool];
        profile
            .needs
            .push(Need::new(rule, Target::AddressPool, IfBroken::Warn));
    }
    if ADDRESS_POOLS.iter().any(|kind| facts.is(kind)) {
        profile.provides.push(Provision::Addresses);
    }
    if facts.is(&REFERENCE_GRANT) {
        profile
            .provides
            .push(Provision::Grant(ReferenceGrant::read(facts.object.root())));
    }
    if facts.is(&MUTATING_WEBHOOKS) || facts.is(&VALIDATING_WEBHOOKS) {
        read_webhooks(rules, facts, profile);
    }
}

fn read_webhooks(rules: &BuiltInRules, facts: ObjectFacts, profile: &mut Profile) {
    let configuration = WebhookConfiguration::read(facts.object);
    let rule = &rules[BuiltIn::WebhookBackend];
    for webhook in &configuration.webhooks {
        let Some(service) = &webhook.service else {
            continue;
        };
        let service = ObjectName::new(SERVICE, &service.namespace, &service.name);
        let if_broken = IfBroken::warn_if(webhook.fails_closed);
        profile
            .needs
            .push(Need::new(rule, Target::Object(service.clone()), if_broken));
        profile
            .needs
            .push(Need::new(rule, Target::Backends(service), if_broken));
    }
    profile.provides.push(Provision::Webhooks(configuration));
}
