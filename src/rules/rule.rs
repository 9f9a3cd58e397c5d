//! A rule: one reason for which an object is not before another.

use strum::{EnumCount, EnumString};

/// `rules.yaml` explains the fields.
#[derive(Debug)]
pub struct Rule {
    pub name: String,
    /// Ends the sentence "X is not before Y, because …".
    pub because: String,
    pub strict: bool,
    pub silent: bool,
    /// Its place in the table. Where two rules conflict, the lower rank holds.
    pub rank: usize,
    pub(super) built_in: Option<BuiltIn>,
}

impl Rule {
    pub fn is(&self, rule: BuiltIn) -> bool {
        self.built_in == Some(rule)
    }
}

/// The rules of the table that the code refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum BuiltIn {
    Namespace,
    Crd,
    PodUses,
    PodRights,
    SecretProducer,
    ClaimStorage,
    Controller,
    AddressController,
    Provisioner,
    Webhook,
    ConstraintTemplate,
    WebhookBackend,
    WebhookPatch,
    ServicePods,
    ClaimConsumer,
    Supplier,
    GateSupplier,
    LateCa,
    NeverHealthy,
}
