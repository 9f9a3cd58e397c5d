//! A field that may name another object, and the kinds that it may mean.

use crate::k8s::kind::{self, Kind};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FieldReference {
    pub name: String,
    /// `None` where the object is cluster-scoped and gives none, so that it may be any.
    pub namespace: Option<String>,
    pub hint: KindHint,
    /// For messages: `spec.providerConfigRef`.
    pub field: String,
}

/// What a reference says of the kind that it means.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum KindHint {
    /// A `kind` stands beside the name.
    Stated { kind: String, group: Option<String> },
    /// `fooRef` or `fooRefs`.
    Ref(Stem),
    /// `fooName`, `fooSecret` or `foo: {name: …}`.
    Named(Stem),
    /// `{name: …, key: …}`, which selects from a Secret or a ConfigMap.
    KeySelector,
    /// `foo: …`, where `foo` may happen to be a kind.
    Plain(Stem),
    /// A label or an annotation under an API domain. Without a stem, any kind of that domain fits.
    Domain { domain: String, stem: Option<Stem> },
}

/// The words of a key that may point to a kind, in lower case: `vpcIdRef` has `vpc`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stem {
    joined: String,
    last_word_length: usize,
}

/// Words at the end of a key that say how it refers, and not to what.
const SUFFIXES: [&str; 12] = [
    "ref",
    "refs",
    "reference",
    "references",
    "name",
    "names",
    "id",
    "ids",
    "arn",
    "arns",
    "email",
    "from",
];
/// What a Secret holds.
const SECRET_WORDS: [&str; 7] = [
    "auth",
    "credential",
    "credentials",
    "password",
    "token",
    "tls",
    "certificate",
];
/// Kubernetes' kinds that a key can mean without saying `Ref`. A `role` is more often a database's.
const NAMEABLE: [&str; 12] = [
    "ConfigMap",
    "DaemonSet",
    "Deployment",
    "IngressClass",
    "Namespace",
    "PersistentVolumeClaim",
    "PriorityClass",
    "Secret",
    "Service",
    "ServiceAccount",
    "StatefulSet",
    "StorageClass",
];

/// `providerConfigRef` and `provider-config-ref` both give `provider`, `config`, `ref`.
pub fn words(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let characters: Vec<char> = text.chars().collect();
    let mut is_open = false;
    for (position, &character) in characters.iter().enumerate() {
        if !character.is_alphanumeric() {
            is_open = false;
            continue;
        }
        if is_open && character.is_uppercase() {
            // In `SQLInstance`, the last capital of the run starts the next word.
            let ends_run = characters
                .get(position + 1)
                .is_some_and(|next| next.is_lowercase());
            is_open = characters[position - 1].is_uppercase() && !ends_run;
        }
        match words.last_mut() {
            Some(word) if is_open => word.extend(character.to_lowercase()),
            _ => words.push(character.to_lowercase().collect()),
        }
        is_open = true;
    }
    words
}

impl Stem {
    pub fn of(mut words: Vec<String>) -> Self {
        while words
            .last()
            .is_some_and(|word| SUFFIXES.contains(&word.as_str()))
        {
            words.pop();
        }
        Self {
            last_word_length: words.last().map_or(0, String::len),
            joined: words.concat(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.joined.is_empty()
    }

    pub fn last_word(&self) -> &str {
        &self.joined[self.joined.len() - self.last_word_length..]
    }

    /// Whether the words name a kind in full, as `tlsSecret` and `secretKey` do Secret.
    fn spells(&self, kind: &Kind) -> bool {
        let name = kind.kind.to_lowercase();
        let ends_with_kind = |text: &str| text.ends_with(&name) || text.ends_with(&kind.plural);
        ends_with_kind(&self.joined)
            || self.joined.strip_suffix("key").is_some_and(ends_with_kind)
            || (kind.kind == "PersistentVolumeClaim" && matches!(self.last_word(), "claim" | "pvc"))
    }

    /// Whether the words are short for a kind, as `template` is for AnalysisTemplate.
    fn shortens(&self, kind: &Kind) -> bool {
        let word = self.last_word();
        words(&kind.kind)
            .last()
            .is_some_and(|last| last == word || word.strip_suffix('s') == Some(last))
    }
}

/// How well a kind fits a hint. Of several namesakes, only the best are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    SameDomain,
    Shortened,
    Exact,
}

impl KindHint {
    /// `own` is the kind of the object that holds the reference.
    pub fn fit(&self, own: &Kind, kind: &Kind) -> Option<Fit> {
        let is_related = kind.is_custom() && api_domain(&own.group) == api_domain(&kind.group);
        let is_nameable = kind.is_custom() || NAMEABLE.contains(&kind.kind.as_str());
        let is_secret = kind.group.is_empty() && kind.kind == "Secret";
        match self {
            Self::Stated {
                kind: stated,
                group,
            } => {
                let is_same = stated.eq_ignore_ascii_case(&kind.kind)
                    && group.as_ref().is_none_or(|group| *group == kind.group);
                is_same.then_some(Fit::Exact)
            }
            Self::KeySelector => (is_secret || kind.group.is_empty() && kind.kind == "ConfigMap")
                .then_some(Fit::Exact),
            Self::Ref(stem) if stem.spells(kind) => Some(Fit::Exact),
            Self::Named(stem) | Self::Plain(stem) if is_nameable && stem.spells(kind) => {
                Some(Fit::Exact)
            }
            Self::Ref(stem) | Self::Named(stem) if is_secret => SECRET_WORDS
                .contains(&stem.last_word())
                .then_some(Fit::Shortened),
            Self::Ref(stem) if kind.is_custom() && stem.shortens(kind) => Some(Fit::Shortened),
            Self::Named(stem) | Self::Plain(stem) if is_related && stem.shortens(kind) => {
                Some(Fit::Shortened)
            }
            // `parentRef` and its like say nothing of the kind, but they do refer.
            Self::Ref(_) if is_related => Some(Fit::SameDomain),
            Self::Domain { domain, stem } if is_in_domain(&kind.group, domain) => match stem {
                Some(stem) if stem.spells(kind) => Some(Fit::Exact),
                Some(stem) => stem.shortens(kind).then_some(Fit::Shortened),
                None => Some(Fit::SameDomain),
            },
            _ => None,
        }
    }

    /// The kind that it means if the app has no object to show otherwise.
    pub fn usual_kind(&self) -> &str {
        match self {
            Self::Stated { kind, .. } => kind,
            _ => "Secret",
        }
    }

    /// Whether the field is a reference for certain, whatever it refers to.
    pub fn is_explicit(&self) -> bool {
        matches!(self, Self::Stated { .. } | Self::Ref(_) | Self::KeySelector)
    }
}

/// The domain of an API group: `upbound.io` for `storage.gcp.upbound.io`. Unrelated projects share
/// `k8s.io` and its like.
fn api_domain(group: &str) -> &str {
    let shared = ["k8s.io", "coreos.com", "openshift.io"];
    let length = if shared.iter().any(|domain| group.ends_with(domain)) {
        3
    } else {
        2
    };
    match group.rmatch_indices('.').nth(length - 1) {
        Some((dot, _)) => &group[dot + 1..],
        None => group,
    }
}

pub fn is_in_domain(group: &str, domain: &str) -> bool {
    kind::is_custom(group) && api_domain(group) == api_domain(domain)
}
