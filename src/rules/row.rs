//! A row: "this field of that kind names what it needs, or what it makes".
//!
//! `rules.yaml` explains the format.

use std::sync::Arc;

use serde::{Deserialize, Deserializer};

use super::need::{IfBroken, IfUnmet, Need, ObjectName, Scope, Target};
use super::object::{ObjectFacts, Profile};
use super::provision::Provision;
use super::rule::Rule;
use super::template::{Cursor, Template};
use crate::k8s::kind::Kind;
use crate::k8s::kind_ref::KindRef;

/// Stands for any kind.
const ANY: &str = "*";

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Row {
    pub rule: String,
    #[serde(deserialize_with = "one_or_many")]
    of: Vec<KindRef>,
    needs: Option<Needs>,
    provides: Option<Provides>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Needs {
    #[serde(deserialize_with = "one_or_many")]
    kind: Vec<KindRef>,
    kind_from: Option<Template>,
    name: Template,
    namespace: Option<Template>,
    behind: Option<IfBroken>,
    #[serde(default)]
    if_unmet: IfUnmet,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Provides {
    kind: KindRef,
    name: Template,
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<KindRef>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum OneOrMany {
        One(KindRef),
        Many(Vec<KindRef>),
    }
    match OneOrMany::deserialize(deserializer)? {
        OneOrMany::One(kind) => Ok(vec![kind]),
        OneOrMany::Many(kinds) => Ok(kinds),
    }
}

impl Row {
    pub fn is_for(&self, kind: &Kind) -> bool {
        self.of
            .iter()
            .any(|of| of.matches(&kind.group, &kind.kind) || of.matches(&kind.group, ANY))
    }

    pub fn read(&self, rule: &Arc<Rule>, facts: ObjectFacts, profile: &mut Profile) {
        let root = facts.object.root();
        if let Some(needs) = &self.needs {
            for cursor in needs.name.cursors(root) {
                needs.read(rule, facts, &cursor, &mut profile.needs);
            }
        }
        if let Some(provides) = &self.provides {
            for cursor in provides.name.cursors(root) {
                if let Some(name) = provides.name.fill(&cursor) {
                    profile.provides.push(Provision::Product {
                        kind: provides.kind.clone(),
                        namespace: None,
                        name,
                    });
                }
            }
        }
    }
}

impl Needs {
    fn read(&self, rule: &Arc<Rule>, facts: ObjectFacts, cursor: &Cursor, needs: &mut Vec<Need>) {
        let (Some(kind), Some(name)) = (self.kind(cursor), self.name.fill(cursor)) else {
            return;
        };
        let scope = self.scope(cursor, facts.namespace);
        if self.name.is_wildcard() {
            let namespace = scope.namespace().to_owned();
            needs.push(Need::new(
                rule,
                Target::Every { kind, namespace },
                IfBroken::Warn,
            ));
            return;
        }
        let object = ObjectName { kind, scope, name };
        if let Some(if_broken) = self.behind {
            needs.push(Need::new(rule, Target::Backends(object.clone()), if_broken));
        }
        let need = Need::new(rule, Target::Object(object), IfBroken::Warn);
        needs.push(Need {
            if_unmet: self.if_unmet,
            ..need
        });
    }

    /// `None` where the object names a kind that the row is not about.
    fn kind(&self, cursor: &Cursor) -> Option<KindRef> {
        let Some(written) = self.kind_from.as_ref().and_then(|field| field.fill(cursor)) else {
            return self.kind.first().cloned();
        };
        if let Some(listed) = self.kind.iter().find(|kind| kind.kind() == written) {
            return Some(listed.clone());
        }
        let takes_any = self.kind.iter().any(|kind| kind.kind() == ANY);
        takes_any.then(|| KindRef::in_any_group(&written))
    }

    fn scope(&self, cursor: &Cursor, own: &str) -> Scope {
        match &self.namespace {
            Some(field) if field.is_wildcard() => Scope::Anywhere(own.to_owned()),
            Some(field) => Scope::Within(field.fill(cursor).unwrap_or_else(|| own.to_owned())),
            None => Scope::Within(own.to_owned()),
        }
    }
}
