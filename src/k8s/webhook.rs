//! Admission webhook configurations.

use super::manifest::Object;
use super::rbac::PolicyRule;
use super::selector::Selector;
use super::well_known::MUTATING_WEBHOOKS;
use crate::yaml::Value;

#[derive(Clone, Debug)]
pub struct WebhookConfiguration {
    /// Whether it has a `caBundle`, or an annotation that asks an injector for one.
    pub has_ca: bool,
    pub is_mutating: bool,
    pub webhooks: Vec<Webhook>,
}

#[derive(Clone, Debug)]
pub struct Webhook {
    /// Whether a request fails while the backend doesn't answer.
    pub fails_closed: bool,
    pub service: Option<ServiceName>,
    /// Only the rules that match a create or an update.
    pub rules: Vec<PolicyRule>,
    pub object_selector: Selector,
    pub namespace_selector: Selector,
}

#[derive(Clone, Debug)]
pub struct ServiceName {
    pub namespace: String,
    pub name: String,
}

impl WebhookConfiguration {
    pub fn read(object: &Object) -> Self {
        let webhooks = object.root().all("webhooks");
        let has_bundle = webhooks
            .iter()
            .any(|webhook| webhook.text_at("clientConfig.caBundle").is_some());
        let is_injected = object
            .annotations()
            .iter()
            .any(|entry| entry.name().contains("/inject-"));
        Self {
            has_ca: has_bundle || is_injected,
            is_mutating: MUTATING_WEBHOOKS.matches(object.group(), object.kind()),
            webhooks: webhooks.into_iter().map(Webhook::read).collect(),
        }
    }
}

impl Webhook {
    pub fn matches_pods(&self) -> bool {
        self.rules.iter().any(|rule| {
            rule.covers("CREATE")
                && rule
                    .groups
                    .iter()
                    .any(|group| group.is_empty() || group == "*")
                && rule
                    .resources
                    .iter()
                    .any(|name| matches!(name.as_str(), "pods" | "*" | "*/*"))
        })
    }

    fn read(webhook: Value) -> Self {
        let selector = |key| {
            webhook
                .get(key)
                .map(Selector::of_object)
                .unwrap_or_default()
        };
        let service = webhook.text_at("clientConfig.service.name").map(|name| {
            let namespace = webhook
                .text_at("clientConfig.service.namespace")
                .unwrap_or_default();
            ServiceName {
                namespace: namespace.to_owned(),
                name: name.to_owned(),
            }
        });
        let rules = webhook
            .all("rules")
            .into_iter()
            .map(|rule| PolicyRule::read(rule, "operations"));
        Self {
            fails_closed: webhook.text_at("failurePolicy") != Some("Ignore"),
            service,
            rules: rules
                .filter(|rule| rule.covers("CREATE") || rule.covers("UPDATE"))
                .collect(),
            object_selector: selector("objectSelector"),
            namespace_selector: selector("namespaceSelector"),
        }
    }
}
