//! Kinds: their names as kubectl takes them, their scopes, how a field or a rule refers to one, and
//! the set of those that an app knows.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::LazyLock;

use index_vec::IndexVec;
use serde::Deserialize;

use super::manifest::Object;
use crate::yaml::Value;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Kind {
    pub group: String,
    pub kind: String,
    pub plural: String,
    pub short: Vec<String>,
    /// Whether its objects have no namespace.
    pub cluster: bool,
    /// Whether the plural and the scope come from a CRD or the table, and are no guess.
    pub is_certain: bool,
    /// The versions that are served. `None` if neither a CRD nor the table says.
    pub versions: Option<Vec<String>>,
}

/// `kinds.yaml`: kinds by API group.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Table {
    built_in: BTreeMap<String, Vec<Kind>>,
    common: BTreeMap<String, Vec<Kind>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table: Table = serde_yaml::from_str(include_str!("kinds.yaml"))
        .expect("kinds.yaml is part of the program");
    for (group, kinds) in table.built_in.iter_mut().chain(&mut table.common) {
        for kind in kinds {
            kind.group.clone_from(group);
            kind.is_certain = true;
            if kind.plural.is_empty() {
                kind.plural = plural(&kind.kind);
            }
        }
    }
    for kind in table.built_in.values_mut().flatten() {
        kind.versions.get_or_insert_with(|| vec!["v1".to_owned()]);
    }
    table
});

/// The kinds that Kubernetes itself serves.
pub fn built_in() -> impl Iterator<Item = &'static Kind> {
    TABLE.built_in.values().flatten()
}

/// Custom resources that people name although their CRD is in another app.
pub fn common() -> impl Iterator<Item = &'static Kind> {
    TABLE.common.values().flatten()
}

/// Whether the kinds of an API group are custom resources.
pub fn is_custom(group: &str) -> bool {
    !TABLE.built_in.contains_key(group)
}

/// The plural that Kubernetes' generators give a kind.
pub fn plural(kind: &str) -> String {
    let word = kind.to_lowercase();
    if let Some(stem) = word.strip_suffix('y')
        && !stem.ends_with(['a', 'e', 'i', 'o', 'u'])
    {
        return format!("{stem}ies");
    }
    if ["s", "x", "ch", "sh"]
        .iter()
        .any(|ending| word.ends_with(ending))
    {
        return format!("{word}es");
    }
    format!("{word}s")
}

/// Whether a word is an API version, such as `v1` or `v2beta1`.
pub fn is_version(word: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let Some(rest) = word.strip_prefix('v') else {
        return false;
    };
    rest.starts_with(is_digit) && matches!(rest.trim_matches(is_digit), "" | "alpha" | "beta")
}

/// How `group/Kind` starts for well-known kinds without a namespace. They are not in `kinds.yaml`,
/// since the scope that it gives goes into the names of gates.
const LIKELY_CLUSTER_SCOPED: [&str; 20] = [
    "cilium.io/CiliumBGP",
    "cilium.io/CiliumCIDRGroup",
    "cilium.io/CiliumClusterwide",
    "cilium.io/CiliumEgressGatewayPolicy",
    "cilium.io/CiliumL2AnnouncementPolicy",
    "cilium.io/CiliumLoadBalancerIPPool",
    "config.openshift.io/",
    "console.openshift.io/",
    "imageregistry.operator.openshift.io/",
    "machineconfiguration.openshift.io/",
    "nmstate.io/",
    "oauth.openshift.io/",
    "operator.openshift.io/",
    "operator.tigera.io/",
    "policy.networking.k8s.io/",
    "project.openshift.io/",
    "projectcalico.org/Global",
    "samples.operator.openshift.io/",
    "security.openshift.io/SecurityContextConstraints",
    "user.openshift.io/",
];

impl Kind {
    /// A kind of which only the name is known.
    pub fn guessed(group: &str, kind: &str) -> Self {
        let plural = plural(kind);
        // ClusterIssuer and its like have no namespace; a Cluster has.
        let is_cluster_variant = plural.starts_with("cluster")
            && plural != "clusters"
            && !kind.eq_ignore_ascii_case("clusters");
        Self {
            group: group.to_owned(),
            kind: kind.to_owned(),
            plural,
            short: Vec::new(),
            cluster: is_cluster_variant || group == "constraints.gatekeeper.sh",
            is_certain: false,
            versions: None,
        }
    }

    /// Whether a kind that no CRD shows has no namespace, going by its name and its group.
    pub fn is_likely_cluster_scoped(&self) -> bool {
        let name = format!("{}/{}", self.group, self.kind);
        let is_listed = LIKELY_CLUSTER_SCOPED.iter().any(|it| name.starts_with(it));
        let is_exception = name == "operator.openshift.io/IngressController";
        !self.is_certain && (self.cluster || (is_listed && !is_exception))
    }

    /// The kind that an object defines, if it is a CustomResourceDefinition.
    pub fn defined_by(object: &Object) -> Option<Self> {
        if object.kind() != "CustomResourceDefinition" {
            return None;
        }
        let spec = object.root().get("spec")?;
        let kind = spec.text_at("names.kind")?;
        let short_names = spec.all("names.shortNames");
        Some(Self {
            group: spec.text_at("group")?.to_owned(),
            kind: kind.to_owned(),
            plural: spec
                .text_at("names.plural")
                .map_or_else(|| plural(kind), str::to_owned),
            short: short_names
                .iter()
                .filter_map(|name| name.text())
                .map(str::to_owned)
                .collect(),
            cluster: spec.text_at("scope") == Some("Cluster"),
            is_certain: true,
            versions: served_versions(spec),
        })
    }

    /// Whether it is known that the API server would refuse an object in this version.
    pub fn lacks_version(&self, version: &str) -> bool {
        let served = self.versions.as_ref();
        served.is_some_and(|served| served.iter().all(|one| one != version))
    }

    /// What Argo CD tells a chart of a served version: `group/version` and `group/version/Kind`.
    pub fn api_names(&self, version: &str) -> [String; 2] {
        let api_version = match self.group.as_str() {
            "" => version.to_owned(),
            group => format!("{group}/{version}"),
        };
        [format!("{api_version}/{}", self.kind), api_version]
    }

    pub fn is_custom(&self) -> bool {
        is_custom(&self.group)
    }

    /// Whether an object of this kind is cluster-scoped. The scope of a custom kind may be a
    /// guess, which a namespace on the object overrules.
    pub fn is_cluster_scoped(&self, written_namespace: Option<&str>) -> bool {
        self.cluster && (self.is_certain || written_namespace.is_none())
    }

    /// `plural.group`, which is also the name of its CRD.
    pub fn resource(&self) -> String {
        if self.group.is_empty() {
            return self.plural.clone();
        }
        format!("{}.{}", self.plural, self.group)
    }
}

/// `spec` is that of a CRD.
fn served_versions(spec: Value) -> Option<Vec<String>> {
    let mut served = Vec::new();
    for version in spec.get("versions")?.items() {
        if version.get("served").and_then(Value::as_bool) != Some(false) {
            served.extend(version.text_at("name").map(str::to_owned));
        }
    }
    Some(served)
}

/// A kind as a user writes it: `Deployment`, `deploy`, `deployments.apps`, `deployments.v1.apps`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct KindName {
    pub word: String,
    /// `None` stands for any group.
    pub group: Option<String>,
}

impl KindName {
    pub fn parse(text: &str) -> Self {
        let Some((word, rest)) = text.split_once('.') else {
            return Self {
                word: text.to_owned(),
                group: None,
            };
        };
        let (first, after_first) = rest.split_once('.').unwrap_or((rest, ""));
        let group = if is_version(first) { after_first } else { rest };
        Self::in_group(group, word)
    }

    pub fn in_group(group: &str, word: &str) -> Self {
        Self {
            word: word.to_owned(),
            group: Some(group.to_owned()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct KindRef {
    /// `None` stands for any group, since many fields give only the kind.
    group: Option<Cow<'static, str>>,
    kind: Cow<'static, str>,
}

impl KindRef {
    pub const fn fixed(group: &'static str, kind: &'static str) -> Self {
        Self {
            group: Some(Cow::Borrowed(group)),
            kind: Cow::Borrowed(kind),
        }
    }

    pub fn new(group: &str, kind: &str) -> Self {
        Self {
            group: Some(group.to_owned().into()),
            kind: kind.to_owned().into(),
        }
    }

    pub fn in_any_group(kind: &str) -> Self {
        Self {
            group: None,
            kind: kind.to_owned().into(),
        }
    }

    /// `group/Kind`, or `Kind` alone: Kubernetes' own kind of that name, or else that of any group.
    pub fn parse(text: &str) -> Self {
        if let Some((group, kind)) = text.split_once('/') {
            return Self::new(group, kind);
        }
        match built_in().find(|known| known.kind == text) {
            Some(known) => Self::fixed(&known.group, &known.kind),
            None => Self::in_any_group(text),
        }
    }

    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// `None` stands for any group.
    pub fn group(&self) -> Option<&str> {
        self.group.as_deref()
    }

    pub fn matches(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.group.as_ref().is_none_or(|own| own == group)
    }
}

impl fmt::Display for KindRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.group.as_deref() {
            None | Some("") => f.write_str(&self.kind),
            Some(group) => write!(f, "{group}/{}", self.kind),
        }
    }
}

impl<'de> serde::Deserialize<'de> for KindRef {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::parse(&String::deserialize(deserializer)?))
    }
}

index_vec::define_index_type! {
    /// A kind among the [`Kinds`] of one app.
    pub struct KindId = u32;
}

#[derive(Default)]
pub struct Kinds {
    kinds: IndexVec<KindId, Kind>,
    /// By kind, plural and short name, in lower case.
    by_word: HashMap<String, Vec<KindId>>,
    /// By kind, and then by group.
    by_name: HashMap<String, HashMap<String, KindId>>,
}

impl Kinds {
    /// A CRD among the objects beats the table, which beats a guess.
    pub fn new(objects: &[Object]) -> Self {
        // Of two copies of a CRD, the last counts.
        let defined = objects.iter().rev().filter_map(Kind::defined_by);
        Self::with(
            defined,
            objects.iter().map(|object| (object.group(), object.kind())),
        )
    }

    /// The kinds that CRDs define, the well-known ones, and a guess for each other group and kind in use.
    pub fn with<'a>(
        defined: impl IntoIterator<Item = Kind>,
        used: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Self {
        let mut kinds = Self::default();
        for kind in defined {
            kinds.add(kind);
        }
        for kind in built_in().chain(common()) {
            kinds.add(kind.clone());
        }
        for (group, kind) in used {
            if kinds.find(group, kind).is_none() {
                kinds.add(Kind::guessed(group, kind));
            }
        }
        kinds
    }

    /// Takes in the kind of something that an object makes, of which the app may have no object.
    pub fn add_product(&mut self, kind: &KindRef) {
        if let Some(group) = kind.group()
            && self.find(group, kind.kind()).is_none()
        {
            self.add(Kind::guessed(group, kind.kind()));
        }
    }

    fn add(&mut self, kind: Kind) {
        let id = self.kinds.next_idx();
        let groups = self.by_name.entry(kind.kind.clone()).or_default();
        if groups.contains_key(&kind.group) {
            return;
        }
        groups.insert(kind.group.clone(), id);
        for word in [&kind.kind, &kind.plural].into_iter().chain(&kind.short) {
            let ids = self.by_word.entry(word.to_lowercase()).or_default();
            if ids.last() != Some(&id) {
                ids.push(id);
            }
        }
        self.kinds.push(kind);
    }

    /// The kind of one of the objects that these kinds were made for, or of a built-in one.
    pub fn of(&self, object: &Object) -> KindId {
        self.find(object.group(), object.kind())
            .expect("the kind of each object was taken in")
    }

    pub fn find(&self, group: &str, kind: &str) -> Option<KindId> {
        self.by_name.get(kind)?.get(group).copied()
    }

    /// The kinds that a field or a rule may mean.
    pub fn matching<'a>(&'a self, wanted: &'a KindRef) -> impl Iterator<Item = KindId> {
        let namesakes = self.by_word.get(&wanted.kind().to_lowercase());
        let ids = namesakes.into_iter().flatten().copied();
        ids.filter(|&id| wanted.matches(&self[id].group, &self[id].kind))
    }

    /// The kinds that a user may mean.
    pub fn named(&self, name: &KindName) -> Vec<KindId> {
        let mut ids = self
            .by_word
            .get(&name.word.to_lowercase())
            .cloned()
            .unwrap_or_default();
        if let Some(group) = &name.group {
            ids.retain(|&id| self[id].group == *group);
        }
        ids
    }

    pub fn iter(&self) -> impl Iterator<Item = (KindId, &Kind)> {
        self.kinds.iter_enumerated()
    }
}

impl std::ops::Index<KindId> for Kinds {
    type Output = Kind;

    fn index(&self, id: KindId) -> &Kind {
        &self.kinds[id]
    }
}

const ADMISSION: &str = "admissionregistration.k8s.io";
/// The annotation in which kubectl keeps a copy of the whole object, with any secret in it.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
pub const RBAC: &str = "rbac.authorization.k8s.io";

pub const CLAIM: KindRef = KindRef::fixed("", "PersistentVolumeClaim");
pub const CLUSTER_ROLE: KindRef = KindRef::fixed(RBAC, "ClusterRole");
pub const CLUSTER_ROLE_BINDING: KindRef = KindRef::fixed(RBAC, "ClusterRoleBinding");
pub const CONFIG_MAP: KindRef = KindRef::fixed("", "ConfigMap");
pub const CONSTRAINT_TEMPLATE: KindRef =
    KindRef::fixed("templates.gatekeeper.sh", "ConstraintTemplate");
pub const CRD: KindRef = KindRef::fixed("apiextensions.k8s.io", "CustomResourceDefinition");
pub const JOB: KindRef = KindRef::fixed("batch", "Job");
pub const MUTATING_WEBHOOKS: KindRef = KindRef::fixed(ADMISSION, "MutatingWebhookConfiguration");
pub const NAMESPACE: KindRef = KindRef::fixed("", "Namespace");
pub const POD: KindRef = KindRef::fixed("", "Pod");
pub const REFERENCE_GRANT: KindRef = KindRef::fixed("gateway.networking.k8s.io", "ReferenceGrant");
pub const ROLE: KindRef = KindRef::fixed(RBAC, "Role");
pub const ROLE_BINDING: KindRef = KindRef::fixed(RBAC, "RoleBinding");
pub const SECRET: KindRef = KindRef::fixed("", "Secret");
pub const SERVICE: KindRef = KindRef::fixed("", "Service");
pub const SERVICE_ACCOUNT: KindRef = KindRef::fixed("", "ServiceAccount");
pub const STORAGE_CLASS: KindRef = KindRef::fixed("storage.k8s.io", "StorageClass");
pub const SUBSCRIPTION: KindRef = KindRef::fixed("operators.coreos.com", "Subscription");
pub const VALIDATING_WEBHOOKS: KindRef =
    KindRef::fixed(ADMISSION, "ValidatingWebhookConfiguration");
