//! A kind: its names as kubectl takes them, and its scope.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::manifest::Object;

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
        }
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
        })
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
