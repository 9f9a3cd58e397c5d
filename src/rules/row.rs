//! A row: "this field of that kind names what it needs, or what it makes".
//!
//! `docs/rows.md` explains the format, and `rows/README.md` the keys that only built-in rows have.

use std::collections::HashSet;
use std::sync::Arc;

use super::budget::RowBudget;
use super::need::{IfBroken, IfUnmet, Need, ObjectName, Scope, Target};
use super::object::{ObjectFacts, Profile};
use super::path::Path;
use super::provision::Provision;
use super::row_kind::{ANY, KindPattern};
use super::rule::Rule;
use super::selection::{self, Selection};
use super::template::Template;
use crate::finding::Span;
use crate::k8s::kind::Kind;
use crate::k8s::kind_ref::KindRef;
use crate::k8s::well_known::{CONFIG_MAP, SECRET, SERVICE};

#[derive(Debug)]
pub struct Row {
    pub of: Vec<KindPattern>,
    pub entries: Vec<Entry>,
}

/// One name under `needs` or `provides`.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Where the name is written.
    pub span: Span,
    /// The kinds that the other object may be, the default first.
    pub kinds: Vec<KindRef>,
    pub kind_from: Option<Template>,
    pub name: Name,
    pub namespace: Option<Name>,
    pub conditions: Vec<Condition>,
    /// `None` under `provides`.
    pub need: Option<NeedTerms>,
}

#[derive(Clone, Debug)]
pub enum Name {
    Any,
    Template(Template),
}

/// An item of `when` or `unless`.
#[derive(Clone, Debug)]
pub struct Condition {
    pub path: Path,
    /// With none, it is enough that the field is set.
    pub values: Vec<String>,
    pub is_wanted: bool,
}

#[derive(Clone, Debug)]
pub struct NeedTerms {
    pub rule: Arc<Rule>,
    /// The rule to use if the needed object has nothing to wait for once it exists.
    pub plain_rule: Arc<Rule>,
    /// Ends a reason with the place of a user's row.
    pub origin: String,
    /// Where the order does no harm, it gives way to a declaration without a warning.
    pub gives_way: bool,
    pub behind: Option<IfBroken>,
    /// How grave a broken order is. By default that depends on whether the object has a health
    /// check.
    pub if_broken: Option<IfBroken>,
    pub if_unmet: IfUnmet,
    pub is_mutual: bool,
}

/// What an entry finds in one object.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Found {
    kind: KindRef,
    namespace: Option<String>,
    name: String,
}

impl Row {
    pub fn is_for(&self, kind: &Kind) -> bool {
        self.of.iter().any(|pattern| pattern.matches(kind))
    }
}

impl Name {
    pub fn template(&self) -> Option<&Template> {
        match self {
            Self::Any => None,
            Self::Template(template) => Some(template),
        }
    }

    /// Starts a reason, which goes on with the object that is named.
    pub fn reason(&self) -> String {
        match self.template().map(Template::describe_fields) {
            Some(fields) if !fields.is_empty() => format!("its {fields} names"),
            _ => "its kind needs".to_owned(),
        }
    }
}

impl Condition {
    fn holds(&self, selection: &Selection) -> bool {
        let is_met = if self.values.is_empty() {
            selection.is_set(&self.path)
        } else {
            let text = selection.text(&self.path);
            self.values.iter().any(|value| Some(value.as_str()) == text)
        };
        is_met == self.is_wanted
    }
}

impl Entry {
    pub fn read(&self, facts: ObjectFacts, budget: &RowBudget, profile: &mut Profile) {
        if !budget.take_lookup() {
            return;
        }
        let mut seen = HashSet::new();
        for selection in selection::select(facts.object.root(), &self.paths(), budget) {
            let Some(found) = self.find(&selection, facts.namespace) else {
                continue;
            };
            if !seen.insert(found.clone()) {
                continue;
            }
            if !budget.take_values(1) {
                return;
            }
            match &self.need {
                Some(terms) => self.add_needs(terms, found, facts, &mut profile.needs),
                None => profile.provides.push(Provision::Product {
                    kind: found.kind,
                    namespace: found.namespace,
                    name: found.name,
                }),
            }
        }
    }

    fn paths(&self) -> Vec<&Path> {
        let namespace = self.namespace.as_ref().and_then(Name::template);
        let templates = [self.name.template(), namespace, self.kind_from.as_ref()];
        let fields = templates.into_iter().flatten().flat_map(Template::paths);
        let conditions = self.conditions.iter().map(|condition| &condition.path);
        fields.chain(conditions).collect()
    }

    fn find(&self, selection: &Selection, own_namespace: &str) -> Option<Found> {
        let holds = |condition: &Condition| condition.holds(selection);
        if !self.conditions.iter().all(holds) {
            return None;
        }
        let fill = |template: &Template| template.fill(selection, own_namespace);
        let name = match &self.name {
            Name::Any => ANY.to_owned(),
            Name::Template(template) => fill(template)?,
        };
        let namespace = self.namespace.as_ref().and_then(Name::template);
        Some(Found {
            kind: self.kind(self.kind_from.as_ref().and_then(fill))?,
            namespace: namespace.and_then(fill),
            name,
        })
    }

    /// `None` where the object names a kind that the row is not about.
    fn kind(&self, written: Option<String>) -> Option<KindRef> {
        let Some(written) = written else {
            return self
                .kinds
                .first()
                .filter(|kind| kind.kind() != ANY)
                .cloned();
        };
        if let Some(listed) = self.kinds.iter().find(|kind| kind.kind() == written) {
            return Some(listed.clone());
        }
        if self.kinds.iter().any(|kind| kind.kind() == ANY) {
            return Some(KindRef::in_any_group(&written));
        }
        None
    }

    fn add_needs(&self, terms: &NeedTerms, found: Found, facts: ObjectFacts, out: &mut Vec<Need>) {
        let Found { kind, name, .. } = found;
        let namespace = found
            .namespace
            .unwrap_or_else(|| facts.namespace.to_owned());
        // An object with no health check holds nothing up, however early it is.
        let by_default = IfBroken::warn_if(facts.has_health_check);
        let if_broken = terms.if_broken.unwrap_or(by_default);
        let is_quiet = terms.gives_way && if_broken == IfBroken::Harmless;
        let voiced = |rule: &Arc<Rule>| {
            if is_quiet {
                return rule.silenced(rule.because.clone());
            }
            Arc::clone(rule)
        };
        let is_plain = [SECRET, CONFIG_MAP, SERVICE].contains(&kind);
        let rule = &voiced(if is_plain {
            &terms.plain_rule
        } else {
            &terms.rule
        });
        if matches!(self.name, Name::Any) {
            out.push(Need::new(
                rule,
                Target::Every { kind, namespace },
                if_broken,
            ));
            return;
        }
        let scope = match self.namespace {
            Some(Name::Any) => Scope::Anywhere(namespace),
            _ => Scope::Within(namespace),
        };
        let producer_rule = voiced(&terms.rule.with_reason(format!(
            "{} {}/{name}, which that object makes{}",
            self.name.reason(),
            kind.kind(),
            terms.origin
        )));
        let object = ObjectName { kind, scope, name };
        if let Some(if_broken) = terms.behind {
            out.push(Need::new(rule, Target::Backends(object.clone()), if_broken));
        }
        let target = Target::ObjectOrProducer(object, producer_rule);
        out.push(Need {
            if_unmet: terms.if_unmet,
            is_mutual: terms.is_mutual,
            ..Need::new(rule, target, if_broken)
        });
    }
}
