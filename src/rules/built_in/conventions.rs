//! References that follow Kubernetes' conventions, in kinds and fields that no row knows.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::argocd::kinds::APPLICATION;
use crate::k8s::kind::SERVICE;
use crate::k8s::{hosts, selector};
use crate::rules::profile::{IfBroken, Need, ObjectFacts, ObjectName, Profile, Provision, Target};
use crate::rules::reference::{FieldReference, KindHint, Stem, is_in_domain, words};
use crate::rules::rule::{BuiltIn, BuiltInRules, Rule};
use crate::yaml::Value;

/// How many references of one object are read. An object with more is a table of something.
const MOST_REFERENCES: usize = 500;
/// How many keys of a field's path a message shows.
const KEYS_SHOWN: usize = 8;
/// No key that points to a kind is longer, nor any name.
const LONGEST_KEY: usize = 63;
const LONGEST_NAME: usize = 253;

/// Kubernetes' own kinds that have such references. The others have rules of their own, or none.
const BUILT_IN_KINDS: [&str; 8] = [
    "Ingress",
    "IngressClass",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "MutatingAdmissionPolicyBinding",
    "ValidatingAdmissionPolicyBinding",
    "ResourceClaimTemplate",
    "StorageClass",
];

pub fn read(rules: &BuiltInRules, facts: ObjectFacts, profile: &mut Profile) {
    let root = facts.object.root();
    let mut reader = Reader {
        namespace: default_namespace(facts),
        has_pod: facts.pod.is_some(),
        path: Vec::new(),
        found: Vec::new(),
        hosts: BTreeSet::new(),
    };
    if facts.kind.is_custom() || BUILT_IN_KINDS.contains(&facts.kind.kind.as_str()) {
        for entry in root.entries() {
            let key = entry.key.text().unwrap_or_default();
            if !matches!(key, "apiVersion" | "kind" | "metadata" | "status") {
                reader.visit(key, entry.value, root);
            }
        }
    }
    reader.read_metadata(facts);

    let if_broken = if facts.has_health_check && facts.kind.is_custom() {
        IfBroken::Note
    } else {
        IfBroken::Harmless
    };
    for (namespace, name) in reader.hosts {
        let target = Target::Host(ObjectName::new(SERVICE, &namespace, &name));
        profile
            .needs
            .push(Need::new(&rules[BuiltIn::ServiceHost], target, if_broken));
    }

    let mut references = reader.found;
    references.sort();
    references.dedup_by(|later, first| {
        (&later.name, &later.namespace, &later.hint) == (&first.name, &first.namespace, &first.hint)
    });
    for reference in references {
        if !is_own_product(&reference, profile) {
            profile
                .needs
                .push(need(&rules[BuiltIn::Reference], facts, reference));
        }
    }
}

/// The namespace of a name that gives none. An Application's values are for its destination.
fn default_namespace(facts: ObjectFacts<'_>) -> Option<&str> {
    if facts.is(&APPLICATION) {
        return facts.object.root().text_at("spec.destination.namespace");
    }
    let written = facts.object.metadata().text_at("namespace");
    (!facts.kind.is_cluster_scoped(written)).then_some(facts.namespace)
}

/// What an object writes is no need, even if the app also holds an empty one of that name.
fn is_own_product(reference: &FieldReference, profile: &Profile) -> bool {
    let (KindHint::Named(stem) | KindHint::Plain(stem) | KindHint::Ref(stem)) = &reference.hint
    else {
        return false;
    };
    profile
        .provides
        .iter()
        .take(MOST_REFERENCES)
        .any(|provision| {
            matches!(provision, Provision::Product { kind, name, .. }
            if *name == reference.name && kind.kind().eq_ignore_ascii_case(stem.last_word()))
        })
}

fn need(rule: &Arc<Rule>, facts: ObjectFacts, reference: FieldReference) -> Need {
    // Only what a wave waits for can hang it, and Kubernetes' own kinds have rows for that.
    let if_broken = match &reference.hint {
        _ if !facts.has_health_check || !facts.kind.is_custom() => IfBroken::Harmless,
        KindHint::Plain(_) => IfBroken::Harmless,
        KindHint::Named(stem) if stem.last_word() == "secret" => IfBroken::Warn,
        hint if hint.is_explicit() => IfBroken::Warn,
        _ => IfBroken::Note,
    };
    Need::new(rule, Target::Reference(Box::new(reference)), if_broken)
}

struct Reader<'a> {
    namespace: Option<&'a str>,
    has_pod: bool,
    /// The keys from the root to the value being read.
    path: Vec<&'a str>,
    found: Vec<FieldReference>,
    /// The namespace and name of each Service whose host name it holds.
    hosts: BTreeSet<(String, String)>,
}

impl<'a> Reader<'a> {
    /// The depth of a document is bounded, and with it this recursion.
    fn visit(&mut self, key: &'a str, value: Value<'a>, parent: Value<'a>) {
        if self.found.len() >= MOST_REFERENCES || holds_no_need(key) {
            return;
        }
        if value.is_list() {
            for item in value.items() {
                self.visit(key, item, parent);
            }
            return;
        }
        self.path.push(key);
        if value.is_map() {
            self.read_mapping(key, value);
        } else if let Some(text) = value.as_str() {
            self.read_scalar(key, text, parent);
            self.read_hosts(key, text);
        }
        self.path.pop();
    }

    fn read_mapping(&mut self, key: &'a str, mapping: Value<'a>) {
        let is_optional = mapping.get("optional").and_then(Value::as_bool) == Some(true);
        // The rules for pods read a pod template.
        let is_pod_template =
            self.has_pod && key == "template" && mapping.at("spec.containers").is_some();
        if is_optional || is_pod_template {
            return;
        }
        // `vpcRef: {from: {name: …}}`
        let telling_key = match self.path[..] {
            [.., outer, "from" | "ref"] => outer,
            _ => key,
        };
        if let Some(name) = mapping.text_at("name")
            && let Some(hint) = hint_of_mapping(telling_key, mapping)
        {
            self.add(name, mapping.text_at("namespace"), hint);
        }
        for entry in mapping.entries() {
            let inner = entry.key.text().unwrap_or_default();
            // The namespace of a reference is no need of its own.
            let is_part = inner == "name" || inner == "namespace" && key != "destination";
            if !is_part {
                self.visit(inner, entry.value, mapping);
            }
        }
    }

    fn read_scalar(&mut self, key: &str, text: &str, parent: Value) {
        let (written_namespace, name) = split_namespace(text);
        if !is_name(name) || key.len() > LONGEST_KEY {
            return;
        }
        let words = words(key);
        let hint: fn(Stem) -> KindHint = match words.last().map(String::as_str) {
            Some("ref" | "refs") => KindHint::Ref,
            Some("name" | "names" | "secret" | "secrets") => KindHint::Named,
            _ => KindHint::Plain,
        };
        let stem = Stem::of(words);
        // A bare `ref` is a git revision.
        if stem.is_empty() {
            return;
        }
        let beside = key
            .strip_suffix("Name")
            .and_then(|stem| parent.text_at(&format!("{stem}Namespace")));
        let namespace = written_namespace
            .or(beside)
            .or_else(|| parent.text_at("namespace"));
        self.add(name, namespace, hint(stem));
    }

    /// `server: http://vault.ops:8200`, or `host: db`. A certificate's names are no calls.
    fn read_hosts(&mut self, key: &str, text: &str) {
        if self.hosts.len() >= MOST_REFERENCES || matches!(key, "dnsNames" | "commonName") {
            return;
        }
        for host in hosts::find_under_key(key, text) {
            if let Some(namespace) = host.namespace.or(self.namespace) {
                self.hosts
                    .insert((namespace.to_owned(), host.service.to_owned()));
            }
        }
    }

    /// `strimzi.io/cluster: main` on a KafkaTopic, or `cert-manager.io/issuer: ca` on anything.
    fn read_metadata(&mut self, facts: ObjectFacts<'a>) {
        for block in ["labels", "annotations"] {
            for (key, text) in selector::pairs(facts.object.metadata().get(block)) {
                let Some((domain, word)) = key.split_once('/') else {
                    continue;
                };
                let (namespace, name) = split_namespace(text);
                if !is_name(name) || !is_operator_domain(domain) || word.len() > LONGEST_KEY {
                    continue;
                }
                let is_own_label = block == "labels" && is_in_domain(&facts.kind.group, domain);
                let stem = (!is_own_label).then(|| Stem::of(words(word)));
                self.path = vec!["metadata", block, key];
                self.add(
                    name,
                    namespace,
                    KindHint::Domain {
                        domain: domain.to_owned(),
                        stem,
                    },
                );
            }
        }
    }

    fn add(&mut self, name: &str, namespace: Option<&str>, hint: KindHint) {
        if !is_name(name) || self.found.len() >= MOST_REFERENCES {
            return;
        }
        let shown = &self.path[self.path.len().saturating_sub(KEYS_SHOWN)..];
        let keys: Vec<&str> = shown
            .iter()
            .map(|key| &key[..key.floor_char_boundary(LONGEST_NAME)])
            .collect();
        self.found.push(FieldReference {
            name: name.to_owned(),
            namespace: namespace
                .filter(|text| is_name(text))
                .or(self.namespace)
                .map(str::to_owned),
            hint,
            field: keys.join("."),
        });
    }
}

fn hint_of_mapping(key: &str, mapping: Value) -> Option<KindHint> {
    if let Some(kind) = mapping.text_at("kind") {
        let group = mapping
            .text_at("apiGroup")
            .or_else(|| mapping.text_at("group"));
        let of_version = || Some(mapping.text_at("apiVersion")?.split_once('/')?.0);
        let group = group.or_else(of_version).filter(|&group| group != "core");
        return Some(KindHint::Stated {
            kind: kind.to_owned(),
            group: group.map(str::to_owned),
        });
    }
    if key.len() > LONGEST_KEY {
        return None;
    }
    let words = words(key);
    let is_ref = words.last().is_some_and(|word| word.starts_with("ref"));
    let names_its_kind = words.iter().any(|word| word == "secret" || word == "map");
    if mapping.get("key").is_some() && !names_its_kind {
        return Some(KindHint::KeySelector);
    }
    let stem = Stem::of(words);
    Some(if is_ref {
        KindHint::Ref(stem)
    } else {
        KindHint::Named(stem)
    })
}

/// Whether a key holds selectors, labels or the place that an object writes to, none of which is a
/// need.
fn holds_no_need(key: &str) -> bool {
    const ENDINGS: [&str; 8] = [
        "selector",
        "Selector",
        "Selectors",
        "labels",
        "Labels",
        "annotations",
        "Annotations",
        "matchExpressions",
    ];
    let starts_with_any = |words: &[&str]| words.iter().any(|word| key.starts_with(word));
    // An `outputRef` names an Output, while an `outputSecret` is made.
    let is_ref = key.ends_with("Ref") || key.ends_with("Refs");
    ENDINGS.iter().any(|ending| key.ends_with(ending))
        || starts_with_any(&["write", "publish"])
        || (!is_ref && starts_with_any(&["output", "export", "generated", "exclude"]))
}

/// Whether a domain is an operator's. Keys under other domains are on most objects, and name
/// nothing.
fn is_operator_domain(domain: &str) -> bool {
    let others = ["kubernetes.io", "helm.sh", "argocd.argoproj.io"];
    domain.contains('.') && !others.iter().any(|other| domain.ends_with(other))
}

/// `name` or `namespace/name`.
fn split_namespace(text: &str) -> (Option<&str>, &str) {
    match text.split_once('/') {
        Some((namespace, name)) if is_name(namespace) => (Some(namespace), name),
        _ => (None, text),
    }
}

fn is_name(text: &str) -> bool {
    let is_allowed =
        |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-.".contains(&byte);
    (1..=LONGEST_NAME).contains(&text.len()) && text.bytes().all(is_allowed)
}
