//! Which API groups and objects a chart or an operator's package brings, where no manifest shows it.
//!
//! `packages.yaml` knows many by name. For the others the name is a hint: `grafana-operator` brings
//! `grafana.integreatly.org`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct Table {
    brings: BTreeMap<String, Vec<String>>,
    aliases: BTreeMap<String, Vec<String>>,
    common_words: BTreeSet<String>,
    platform_groups: BTreeSet<String>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    serde_yaml::from_str(include_str!("packages.yaml")).expect("it is part of the program")
});

#[derive(Clone, Debug)]
pub struct Package {
    pub name: String,
    pub kind: PackageKind,
    /// The words of its name that may also be in the name of a group.
    pub words: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PackageKind {
    /// A Crossplane Provider.
    Crossplane,
    /// An OLM Subscription.
    Olm,
    /// A chart or a remote base whose manifests could not be read.
    UnreadChart,
    /// A chart that was rendered. Its operator may create CRDs that the manifests don't show.
    RenderedChart,
}

/// One item of what the table says that a package brings.
#[derive(Debug, PartialEq, Eq)]
pub enum Brought<'a> {
    /// An API group, which may start with `*.`.
    Group(&'a str),
    /// A cluster-scoped object, such as a class.
    Object { kind: &'a str, name: &'a str },
}

impl Package {
    /// `image` is the Provider's package, such as `registry/upbound/provider-gcp-storage:v1`.
    pub fn crossplane(name: &str, image: &str) -> Self {
        let repository = image.rsplit('/').next().unwrap_or(image);
        let repository = repository.split([':', '@']).next().unwrap_or(repository);
        let mut words = telling_words(repository);
        if words.is_empty() {
            words = telling_words(name);
        }
        Self {
            name: name.to_owned(),
            kind: PackageKind::Crossplane,
            words,
        }
    }

    pub fn new(kind: PackageKind, name: &str) -> Self {
        let mut words = BTreeSet::new();
        // The manifests of a rendered chart were read, so its name is no reason to expect more.
        if kind != PackageKind::RenderedChart {
            words = telling_words(name);
            for (part, aliases) in &TABLE.aliases {
                if name.contains(part) {
                    words.extend(aliases.iter().cloned());
                }
            }
        }
        Self {
            name: name.to_owned(),
            kind,
            words,
        }
    }

    /// What the table says of it, or `None` if it has no entry.
    ///
    /// `brings` is the user's setting. An entry there replaces ours, so a wrong one can be mended.
    pub fn brings<'a>(&self, brings: &'a [(String, String)]) -> Option<Vec<Brought<'a>>> {
        let lists = brings.iter().filter(|(name, _)| *name == self.name);
        let mut items: Vec<&str> = lists
            .flat_map(|(_, list)| list.split(|c: char| c == ',' || c.is_whitespace()))
            .collect();
        if items.is_empty() {
            items.extend(TABLE.brings.get(&self.name)?.iter().map(String::as_str));
        }
        items.retain(|item| !item.is_empty());
        let parse = |item: &'a str| match item.split_once('/') {
            Some((kind, name)) => Brought::Object { kind, name },
            None => Brought::Group(item),
        };
        Some(items.into_iter().map(parse).collect())
    }

    /// Whether it is of the sort that brings a group. Crossplane's groups come from its Providers.
    pub fn may_bring(&self, group: &str) -> bool {
        let is_crossplane = group.ends_with(".crossplane.io") || group.ends_with(".upbound.io");
        is_crossplane == (self.kind == PackageKind::Crossplane)
    }

    /// Any application may be a chart, so only a chart that calls itself an operator is likely one.
    pub fn is_likely_operator(&self) -> bool {
        let mut words = self.name.split('-');
        self.kind != PackageKind::UnreadChart
            || words.any(|word| matches!(word, "operator" | "controller" | "crd" | "crds"))
    }
}

/// The words that the name of a package would share with a group that it brings. There are none for
/// a group of the platform itself.
pub fn words_of_group(group: &str) -> BTreeSet<String> {
    if TABLE.platform_groups.contains(group) || group.ends_with(".k8s.io") {
        return BTreeSet::new();
    }
    telling_words(group)
}

fn telling_words(text: &str) -> BTreeSet<String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    words
        .filter(|&word| !word.is_empty() && !TABLE.common_words.contains(word))
        .map(str::to_owned)
        .collect()
}
