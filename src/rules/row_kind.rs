//! Kinds as rows spell them.

use crate::finding::words;
use crate::k8s::kind::{self, Kind};
use crate::k8s::kind_ref::KindRef;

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
            return parse(text).map(Self::One);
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
pub fn parse(text: &str) -> Result<KindRef, String> {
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
