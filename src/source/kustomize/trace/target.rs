//! Which objects a patch is for.

use super::identity::Identity;
use crate::yaml::Value;

/// Whether a patch applies to an object, from the least sure to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Applies {
    No,
    Maybe,
    Yes,
}

#[derive(Clone)]
pub enum Target {
    All,
    /// The object that a patch names in its own `metadata`.
    Object(Identity),
    /// A patch's `target`. Each field is a regular expression, or empty for any.
    Selector {
        patterns: Identity,
        selects_by_metadata: bool,
    },
}

impl Target {
    pub fn selector(target: Value) -> Self {
        let text = |key| target.text_at(key).unwrap_or_default().to_owned();
        Self::Selector {
            patterns: Identity {
                group: text("group"),
                version: text("version"),
                kind: text("kind"),
                namespace: text("namespace"),
                name: text("name"),
            },
            selects_by_metadata: target.text_at("labelSelector").is_some()
                || target.text_at("annotationSelector").is_some(),
        }
    }

    /// `history` has each identity that the object has had so far, oldest first.
    pub fn applies(&self, history: &[Identity]) -> Applies {
        let (Some(first), Some(last)) = (history.first(), history.last()) else {
            return Applies::No;
        };
        match self {
            Self::All => Applies::Yes,
            Self::Object(wanted) => history
                .iter()
                .map(|identity| is_named(wanted, identity))
                .fold(Applies::No, Applies::max),
            Self::Selector {
                patterns,
                selects_by_metadata,
            } => {
                let name = matches(&patterns.name, &first.name);
                let namespace = matches(&patterns.namespace, namespace_of(first));
                let applies = matches(&patterns.group, &last.group)
                    .min(matches(&patterns.version, &last.version))
                    .min(matches(&patterns.kind, &last.kind))
                    .min(name.max(matches(&patterns.name, &last.name)))
                    .min(namespace.max(matches(&patterns.namespace, namespace_of(last))));
                if *selects_by_metadata {
                    return applies.min(Applies::Maybe);
                }
                applies
            }
        }
    }
}

fn is_named(wanted: &Identity, identity: &Identity) -> Applies {
    if (&wanted.group, &wanted.kind, &wanted.name)
        != (&identity.group, &identity.kind, &identity.name)
    {
        return Applies::No;
    }
    if namespace_of(wanted) == namespace_of(identity) {
        return Applies::Yes;
    }
    // The namespace of a cluster-scoped object doesn't count.
    Applies::Maybe
}

fn namespace_of(identity: &Identity) -> &str {
    match identity.namespace.as_str() {
        "" => "default",
        namespace => namespace,
    }
}

/// Only a pattern that is a plain name is decided.
fn matches(pattern: &str, text: &str) -> Applies {
    if pattern.is_empty() || pattern == ".*" || pattern == text {
        return Applies::Yes;
    }
    if pattern.contains(|c| r"\+*?()|[]{}^$".contains(c)) {
        return Applies::Maybe;
    }
    Applies::No
}
