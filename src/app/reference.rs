//! The ways to name an object.

use crate::argocd::kinds::{KindName, is_version};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    pub kind: Option<KindName>,
    pub namespace: Option<String>,
    pub name: String,
    /// It is fine if nothing matches.
    pub optional: bool,
}

/// What is wrong with a reference, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Malformed {
    pub problem: String,
    pub help: String,
}

fn malformed<T>(problem: &str, help: impl Into<String>) -> Result<T, Malformed> {
    Err(Malformed {
        problem: problem.to_owned(),
        help: help.into(),
    })
}

/// The items of a list, without the spaces, brackets and quotes that people put round them.
pub fn items(list: &str) -> impl Iterator<Item = &str> {
    let list = list.trim();
    let list = list
        .strip_prefix('[')
        .and_then(|inner| inner.strip_suffix(']'))
        .unwrap_or(list);
    let lines = list.lines().map(|line| {
        // In a block scalar, what looks like a YAML comment or list is part of the text.
        let line = line.split(" #").next().unwrap_or(line).trim();
        if line.starts_with('#') {
            ""
        } else {
            line.strip_prefix("- ").unwrap_or(line)
        }
    });
    let items = lines.flat_map(|line| line.split(','));
    items
        .map(|item| item.trim_matches(|c: char| c.is_whitespace() || "\"'“”‘’".contains(c)))
        .filter(|item| !item.is_empty())
}

impl Reference {
    pub fn parse(text: &str) -> Result<Self, Malformed> {
        if text.contains("${") || text.contains("$(") || text.contains("{{") {
            return malformed(
                "holds a variable that nothing expanded",
                "fill in the variable before the render",
            );
        }
        if text.contains(char::is_whitespace) {
            return malformed(
                "holds a space",
                "separate references with commas or line breaks",
            );
        }
        let (path, optional) = text
            .strip_suffix('?')
            .map_or((text, false), |path| (path, true));
        let in_group = |group: &str, kind: &str| {
            Some(KindName {
                word: kind.to_owned(),
                group: Some(group.to_owned()),
            })
        };
        let parts: Vec<&str> = path.split('/').collect();
        let without = |at: usize| [&parts[..at], &parts[at + 1..]].concat().join("/");
        let is_kind = |word: &str| word.starts_with(|c: char| c.is_ascii_uppercase());
        let (kind, namespace, name) = match parts[..] {
            [name] => (None, "", name),
            [kind, name] => (Some(KindName::parse(kind)), "", name),
            [version, _, _, ..] if is_version(version) => {
                return malformed(
                    "starts with an API version",
                    format!("leave it out: `/{}`", without(0)),
                );
            }
            [_, version, _, _, ..] if is_version(version) => {
                return malformed(
                    "has an API version after its group",
                    format!("leave it out: `{}`", without(1)),
                );
            }
            [group, kind, name] if group.is_empty() || is_kind(kind) => {
                (in_group(group, kind), "", name)
            }
            [kind, namespace, name] => (Some(KindName::parse(kind)), namespace, name),
            ["namespaces", _, kind, _] if is_kind(kind) => {
                return malformed(
                    "lacks its API group",
                    format!("start with it, or for the core group write `/{path}`"),
                );
            }
            [group, kind, namespace, name] => (in_group(group, kind), namespace, name),
            [group, "namespaces", namespace, kind, name] => {
                (in_group(group, kind), namespace, name)
            }
            [group, word, namespace, kind, name] => {
                let help = format!("write `{group}/namespaces/{namespace}/{kind}/{name}`");
                return malformed(&format!("has `{word}/` where `namespaces/` belongs"), help);
            }
            _ => {
                return malformed(
                    "has too many parts",
                    "write `Kind/name` or `Kind/namespace/name`",
                );
            }
        };
        if name.is_empty() || kind.as_ref().is_some_and(|kind| kind.word.is_empty()) {
            return malformed(
                "lacks a kind or a name",
                "write `Kind/name` or `Kind/namespace/name`",
            );
        }
        let namespace = Some(namespace.to_owned()).filter(|namespace| !namespace.is_empty());
        Ok(Self {
            kind,
            namespace,
            name: name.to_owned(),
            optional,
        })
    }

    /// `Kind:name` or `apiVersion:Kind:name`. A name may hold colons of its own.
    pub fn parse_colons(text: &str) -> Result<Self, Malformed> {
        let Some((first, rest)) = text.split_once(':') else {
            return Self::parse(text);
        };
        let (group, version) = first.split_once('/').unwrap_or(("", first));
        match rest.split_once(':') {
            Some((kind, name)) if is_version(version) => {
                Self::parse(&format!("{group}/{kind}//{name}"))
            }
            _ => Self::parse(&format!("{first}/{rest}")),
        }
    }

    pub fn is_glob(&self) -> bool {
        self.name.contains(['*', '?'])
    }
}
