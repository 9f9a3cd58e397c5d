//! Kinds: their names as kubectl takes them, their scope, and the order in which Argo CD applies them.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::Deserialize;

use crate::k8s::manifest::Object;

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
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Table {
    built_in: BTreeMap<String, Vec<Kind>>,
    common: BTreeMap<String, Vec<Kind>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    serde_yaml::from_str(include_str!("kinds.yaml")).expect("kinds.yaml is part of the program")
});

pub fn is_custom(group: &str) -> bool {
    !TABLE.built_in.contains_key(group)
}

/// Kinds that exist wherever Argo CD runs.
pub fn is_argocd(group: &str, kind: &str) -> bool {
    group == "argoproj.io" && matches!(kind, "Application" | "ApplicationSet" | "AppProject")
}

/// The plural that Kubernetes' generators give a kind.
pub fn plural(kind: &str) -> String {
    let word = kind.to_lowercase();
    match word.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'i', 'o', 'u']) => format!("{stem}ies"),
        _ if ["s", "x", "ch", "sh"]
            .iter()
            .any(|ending| word.ends_with(ending)) =>
        {
            format!("{word}es")
        }
        _ => format!("{word}s"),
    }
}

/// `v1`, `v2beta1`
pub fn is_version(word: &str) -> bool {
    let rest = word
        .strip_prefix('v')
        .filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    rest.is_some_and(|rest| {
        matches!(
            rest.trim_matches(|c: char| c.is_ascii_digit()),
            "" | "alpha" | "beta"
        )
    })
}

impl Kind {
    /// A kind of which only the name is known.
    pub fn guessed(group: &str, kind: &str) -> Self {
        let plural = plural(kind);
        // ClusterIssuer and its like have no namespace; a Cluster has.
        let cluster = (plural.starts_with("cluster")
            && plural != "clusters"
            && !kind.eq_ignore_ascii_case("clusters"))
            || group == "constraints.gatekeeper.sh";
        Self {
            group: group.to_owned(),
            kind: kind.to_owned(),
            plural,
            short: Vec::new(),
            cluster,
            is_certain: false,
        }
    }

    /// The kind that a CustomResourceDefinition defines.
    pub fn defined_by(crd: &Object) -> Option<Self> {
        let spec = crd
            .root()
            .get("spec")
            .filter(|_| crd.kind() == "CustomResourceDefinition")?;
        let kind = spec.text_at("names.kind")?;
        Some(Self {
            group: spec.text_at("group")?.to_owned(),
            kind: kind.to_owned(),
            plural: spec
                .text_at("names.plural")
                .map_or_else(|| plural(kind), str::to_owned),
            short: spec
                .all("names.shortNames")
                .iter()
                .filter_map(|name| name.text().map(str::to_owned))
                .collect(),
            cluster: spec.text_at("scope") == Some("Cluster"),
            is_certain: true,
        })
    }

    /// `plural.group`, which is also the name of its CRD.
    pub fn resource(&self) -> String {
        if self.group.is_empty() {
            self.plural.clone()
        } else {
            format!("{}.{}", self.plural, self.group)
        }
    }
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
        let (first, after) = rest.split_once('.').unwrap_or((rest, ""));
        Self {
            word: word.to_owned(),
            group: Some(if is_version(first) { after } else { rest }.to_owned()),
        }
    }
}

/// An index into [`Kinds`].
pub type KindId = usize;

/// The kinds of one app, and the well-known ones.
#[derive(Default)]
pub struct Kinds {
    kinds: Vec<Kind>,
    /// By kind, plural and short name, in lower case.
    by_word: HashMap<String, Vec<KindId>>,
    by_name: HashMap<(String, String), KindId>,
}

impl Kinds {
    pub fn new(objects: &[Object]) -> Self {
        let mut kinds = Self::default();
        objects
            .iter()
            .rev()
            .filter_map(Kind::defined_by)
            .for_each(|kind| _ = kinds.add(kind));
        for (group, rows) in TABLE.built_in.iter().chain(&TABLE.common) {
            for row in rows {
                let plural = if row.plural.is_empty() {
                    plural(&row.kind)
                } else {
                    row.plural.clone()
                };
                kinds.add(Kind {
                    group: group.clone(),
                    plural,
                    is_certain: true,
                    ..row.clone()
                });
            }
        }
        kinds
    }

    fn add(&mut self, kind: Kind) -> KindId {
        *self
            .by_name
            .entry((kind.group.clone(), kind.kind.clone()))
            .or_insert_with(|| {
                let mut words: Vec<_> = [&kind.kind, &kind.plural]
                    .into_iter()
                    .chain(&kind.short)
                    .map(|w| w.to_lowercase())
                    .collect();
                words.sort();
                words.dedup();
                words
                    .into_iter()
                    .for_each(|word| self.by_word.entry(word).or_default().push(self.kinds.len()));
                self.kinds.push(kind);
                self.kinds.len() - 1
            })
    }

    pub fn of(&mut self, object: &Object) -> KindId {
        let known = self.find(object.group(), object.kind());
        known.unwrap_or_else(|| self.add(Kind::guessed(object.group(), object.kind())))
    }

    pub fn find(&self, group: &str, kind: &str) -> Option<KindId> {
        self.by_name
            .get(&(group.to_owned(), kind.to_owned()))
            .copied()
    }

    pub fn named(&self, name: &KindName) -> Vec<KindId> {
        let ids = self
            .by_word
            .get(&name.word.to_lowercase())
            .into_iter()
            .flatten()
            .copied();
        ids.filter(|&id| {
            name.group
                .as_ref()
                .is_none_or(|group| *group == self.kinds[id].group)
        })
        .collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Kind> {
        self.kinds.iter()
    }
}

impl std::ops::Index<KindId> for Kinds {
    type Output = Kind;

    fn index(&self, id: KindId) -> &Kind {
        &self.kinds[id]
    }
}

/// Where a kind comes within a wave. Kinds that Argo CD doesn't list tie at the end, and sort by name.
pub fn apply_rank(kind: &str) -> usize {
    const ORDER: &str = "Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy PodDisruptionBudget \
        ServiceAccount Secret SecretList ConfigMap StorageClass PersistentVolume PersistentVolumeClaim \
        CustomResourceDefinition ClusterRole ClusterRoleList ClusterRoleBinding ClusterRoleBindingList Role RoleList \
        RoleBinding RoleBindingList Service DaemonSet Pod ReplicationController ReplicaSet Deployment \
        HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress APIService";
    ORDER
        .split(' ')
        .position(|listed| listed == kind)
        .unwrap_or(usize::MAX)
}
