//! A row: "this field of that kind names what it needs, or what it makes".
//!
//! `docs/reference/rows.md` explains the format, and `rows/README.md` the keys that only
//! built-in rows have.

use std::collections::HashSet;
use std::sync::Arc;

use super::path::{self, Path, RowBudget, Selection, Template};
use super::profile::{
    IfBroken, IfUnmet, Need, ObjectFacts, ObjectName, Profile, Provision, Scope, Target,
};
use super::rule::Rule;
use crate::finding::{Span, words};
use crate::k8s::kind::{self, CONFIG_MAP, Kind, KindRef, SECRET, SERVICE};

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
        for selection in path::select(facts.object.root(), &self.paths(), budget) {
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
            // A policy fills in its variables for each namespace that it serves.
            namespace: namespace.and_then(fill).filter(|it| !it.contains("{{")),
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

pub const ANY: &str = "*";

/// An item of `of`.
#[derive(Clone, Debug)]
pub enum KindPattern {
    One(KindRef),
    /// `group/*`
    Group(String),
    /// `*.domain/*`, or `*/*` for every custom kind. Only built-in rows have it.
    GroupsEndingIn(String),
}

impl KindPattern {
    /// An error says what to write.
    pub fn parse(text: &str, is_built_in: bool) -> Result<Self, String> {
        let Some(group) = text.strip_suffix("/*") else {
            return parse_kind(text).map(Self::One);
        };
        if is_built_in && let Some(ending) = group.strip_prefix(ANY) {
            return Ok(Self::GroupsEndingIn(ending.to_owned()));
        }
        Ok(Self::Group(parse_group(group)?.to_owned()))
    }

    pub fn matches(&self, kind: &Kind) -> bool {
        match self {
            Self::One(one) => one.matches(&kind.group, &kind.kind),
            Self::Group(group) => kind.group == *group,
            Self::GroupsEndingIn(ending) => kind.group.ends_with(ending) && kind.is_custom(),
        }
    }
}

const FORMS: &str = "write one kind as `group/Kind`, such as `example.com/Vault`, or `Secret`";

/// `Kind`, `group/Kind`, `group/version/Kind` or `Kind.group`. An error says what to write.
pub fn parse_kind(text: &str) -> Result<KindRef, String> {
    let (group, name) = match (text.rsplit_once('/'), text.split_once('.')) {
        (Some((group, name)), _) => (Some(parse_group(group)?), name),
        (None, Some((name, rest))) => {
            let (first, after) = rest.split_once('.').unwrap_or((rest, ""));
            let group = if kind::is_version(first) { after } else { rest };
            (Some(parse_group(group)?), name)
        }
        (None, None) => (None, text),
    };
    let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric());
    if !is_word || kind::is_version(name) {
        return Err(FORMS.to_owned());
    }
    if let Some(meant) = slip_for(group, name) {
        let meant = KindRef::new(&meant.group, &meant.kind);
        return Err(format!(
            "did you mean `{meant}`? Write any other kind with its own group, as `group/Kind`"
        ));
    }
    // A few kinds are in lower case, such as Zalando's `postgresql`. Only `group/kind` names one.
    let may_be_lower_case = text.contains('/') && !name.ends_with('s');
    if name.starts_with(char::is_lowercase) && !may_be_lower_case {
        return Err(format!("spell it as the object's `kind` does: {FORMS}"));
    }
    Ok(match group {
        Some(group) => KindRef::new(group, name),
        None => KindRef::parse(name),
    })
}

/// A group, or an `apiVersion`.
fn parse_group(text: &str) -> Result<&str, String> {
    let group = match text.split_once('/') {
        Some((group, version)) if kind::is_version(version) => group,
        _ => text,
    };
    if group == "core" || kind::is_version(group) {
        return Ok("");
    }
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.".contains(c);
    if !group.chars().all(is_allowed) {
        return Err(FORMS.to_owned());
    }
    Ok(group)
}

/// The well-known kind that a name misspells, or puts in the wrong one of Kubernetes' groups.
fn slip_for(group: Option<&str>, name: &str) -> Option<&'static Kind> {
    let known = || kind::built_in().chain(kind::common());
    let is_in_group = |kind: &Kind| group.is_none_or(|group| group == kind.group);
    if known().any(|kind| is_in_group(kind) && kind.kind == name) {
        return None;
    }
    // The table has all of Kubernetes' own kinds, but only some of any other group.
    let is_custom = group.is_some_and(kind::is_custom);
    known().find(|kind| {
        let is_other_spelling = kind.kind.eq_ignore_ascii_case(name)
            || kind.plural.eq_ignore_ascii_case(name)
            || kind.short.iter().any(|short| short == name);
        if is_custom || kind.is_custom() {
            return is_in_group(kind) && is_other_spelling;
        }
        is_other_spelling || words::typo_distance(name, &kind.kind) == Some(1)
    })
}
