//! The ways to name an object.

use crate::k8s::kind::{KindName, is_version};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    pub kind: Option<KindName>,
    pub namespace: Option<String>,
    pub name: String,
    /// Whether it is fine if nothing matches.
    pub optional: bool,
}

/// Each message ends the sentence "X depends on Y, which …".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReferenceError {
    #[error("holds a variable that nothing expanded")]
    Variable,
    #[error("holds a space")]
    Space,
    #[error("starts with an API version")]
    LeadingVersion { corrected: String },
    #[error("has an API version after its group")]
    VersionAfterGroup { corrected: String },
    #[error("lacks its API group")]
    NoGroup { corrected: String },
    #[error("has `{word}/` where `namespaces/` belongs")]
    NotNamespaces { word: String, corrected: String },
    #[error("has too many parts")]
    TooManyParts,
    #[error("lacks a kind or a name")]
    Incomplete,
}

impl ReferenceError {
    pub fn help(&self) -> String {
        match self {
            Self::Variable => "fill in the variable before the render".to_owned(),
            Self::Space => "separate references with commas or line breaks".to_owned(),
            Self::LeadingVersion { corrected } | Self::VersionAfterGroup { corrected } => {
                format!("leave it out: `{corrected}`")
            }
            Self::NoGroup { corrected } => {
                format!("start with it, or for the core group write `{corrected}`")
            }
            Self::NotNamespaces { corrected, .. } => format!("write `{corrected}`"),
            Self::TooManyParts | Self::Incomplete => {
                "write `Kind/name` or `Kind/namespace/name`".to_owned()
            }
        }
    }
}

/// The items of a list, without the spaces, brackets and quotes that people put round them.
pub fn items(list: &str) -> impl Iterator<Item = &str> {
    let list = list.trim();
    let list = list
        .strip_prefix('[')
        .and_then(|inner| inner.strip_suffix(']'))
        .unwrap_or(list);
    list.lines()
        .map(without_yaml_marks)
        .flat_map(|line| line.split(','))
        .map(|item| item.trim_matches(|c: char| c.is_whitespace() || "\"'“”‘’".contains(c)))
        .filter(|item| !item.is_empty())
}

/// In a block scalar, what looks like a YAML comment or list is part of the text.
fn without_yaml_marks(line: &str) -> &str {
    let line = line.split(" #").next().unwrap_or(line).trim();
    if line.starts_with('#') {
        return "";
    }
    line.strip_prefix("- ").unwrap_or(line)
}

impl Reference {
    pub fn parse(text: &str) -> Result<Self, ReferenceError> {
        if text.contains("${") || text.contains("$(") || text.contains("{{") {
            return Err(ReferenceError::Variable);
        }
        if text.contains(char::is_whitespace) {
            return Err(ReferenceError::Space);
        }
        let path = text.strip_suffix('?').unwrap_or(text);
        let (kind, namespace, name) = split(path)?;
        if name.is_empty() || kind.as_ref().is_some_and(|kind| kind.word.is_empty()) {
            return Err(ReferenceError::Incomplete);
        }
        Ok(Self {
            kind,
            namespace: (!namespace.is_empty()).then(|| namespace.to_owned()),
            name: name.to_owned(),
            optional: text.ends_with('?'),
        })
    }

    pub fn is_glob(&self) -> bool {
        self.name.contains(['*', '?'])
    }
}

/// The kind, the namespace or nothing, and the name.
fn split(path: &str) -> Result<(Option<KindName>, &str, &str), ReferenceError> {
    let is_kind = |word: &str| word.starts_with(|c: char| c.is_ascii_uppercase());
    let parts: Vec<&str> = path.split('/').collect();
    match parts[..] {
        [name] => Ok((None, "", name)),
        [kind, name] => Ok((Some(KindName::parse(kind)), "", name)),
        [version, _, _, ..] if is_version(version) => Err(ReferenceError::LeadingVersion {
            corrected: format!("/{}", parts[1..].join("/")),
        }),
        [group, version, _, _, ..] if is_version(version) => {
            let corrected = format!("{group}/{}", parts[2..].join("/"));
            Err(ReferenceError::VersionAfterGroup { corrected })
        }
        [group, kind, name] if group.is_empty() || is_kind(kind) => {
            Ok((Some(KindName::in_group(group, kind)), "", name))
        }
        [kind, namespace, name] => Ok((Some(KindName::parse(kind)), namespace, name)),
        ["namespaces", _, kind, _] if is_kind(kind) => Err(ReferenceError::NoGroup {
            corrected: format!("/{path}"),
        }),
        [group, kind, namespace, name] | [group, "namespaces", namespace, kind, name] => {
            Ok((Some(KindName::in_group(group, kind)), namespace, name))
        }
        [group, word, namespace, kind, name] => Err(ReferenceError::NotNamespaces {
            word: word.to_owned(),
            corrected: format!("{group}/namespaces/{namespace}/{kind}/{name}"),
        }),
        _ => Err(ReferenceError::TooManyParts),
    }
}
