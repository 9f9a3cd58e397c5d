//! The ways to name an object: in a reference, and in the items of `wait-for` and `installs-crds`.

use super::jsonpath::{self, JsonPathError};
use crate::argocd::kinds::APPLICATION;
use crate::k8s::kind::{Kind, KindName, is_version};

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

    /// The Application that this is if it was written as `NAMESPACE/NAME`, which reads like
    /// `KIND/NAME`.
    pub fn as_application(&self) -> Option<Self> {
        let kind = self.kind.as_ref().filter(|kind| kind.group.is_none())?;
        (self.namespace.is_none() && is_namespace(&kind.word)).then(|| Self {
            kind: Some(KindName::parse(APPLICATION.kind())),
            namespace: Some(kind.word.clone()),
            ..self.clone()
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

/// The condition that `kubectl rollout status` waits for.
pub const ROLLOUT: &str = "rollout";

/// `RESOURCE/[NAMESPACE/]NAME [CONDITION]`
#[derive(Clone, Debug)]
pub struct Wait {
    pub kind: KindName,
    pub namespace: Option<String>,
    pub name: String,
    /// A value of `kubectl wait --for`, or [`ROLLOUT`].
    pub condition: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum WaitError {
    #[error("write one item a line")]
    Comma,
    #[error("name one object, with no glob or variable: `RESOURCE/[NAMESPACE/]NAME`")]
    NotAName,
    #[error("write `RESOURCE/[NAMESPACE/]NAME [CONDITION]`, as in `Deployment/ops/proxy`")]
    Shape,
    #[error(
        "`{0}` is no condition; write `condition=Ready`, `jsonpath={{.status.phase}}=Running`, \
         `rollout`, `create` or `delete`"
    )]
    Condition(String),
    #[error("kubectl would refuse that condition: {0}")]
    JsonPath(#[from] JsonPathError),
}

/// Whether a word can be a name in Kubernetes, and so can't be taken for a flag or a variable on
/// a command line.
pub fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphanumeric())
        && word.len() <= 253
        && word
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-._:".contains(c))
}

fn is_namespace(word: &str) -> bool {
    !word.contains(|c: char| c.is_ascii_uppercase() || "._:".contains(c))
}

impl Wait {
    pub fn parse(text: &str) -> Result<Self, WaitError> {
        let text = text.strip_prefix("- ").unwrap_or(text);
        let (target, condition) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        if target.contains(',') {
            return Err(WaitError::Comma);
        }
        let parts: Vec<&str> = target.split('/').collect();
        if !parts.iter().all(|part| is_name(part)) {
            return Err(WaitError::NotAName);
        }
        let (kind, namespace, name) = match parts[..] {
            [kind, name] => (kind, None, name),
            [kind, namespace, name] if is_namespace(namespace) => (kind, Some(namespace), name),
            _ => return Err(WaitError::Shape),
        };
        let condition = match condition.trim() {
            "" => None,
            condition => Some(parse_condition(condition)?),
        };
        Ok(Self {
            kind: KindName::parse(kind),
            namespace: namespace.map(str::to_owned),
            name: name.to_owned(),
            condition,
        })
    }
}

fn parse_condition(text: &str) -> Result<String, WaitError> {
    let text = text.strip_prefix("--for=").unwrap_or(text);
    if matches!(text, "create" | "delete" | ROLLOUT) {
        return Ok(text.to_owned());
    }
    if let Some(test) = text.strip_prefix("jsonpath=") {
        let test = without_shell_quotes(test);
        jsonpath::check(&test)?;
        return Ok(format!("jsonpath={test}"));
    }
    if text
        .strip_prefix("condition=")
        .is_some_and(is_condition_test)
    {
        return Ok(text.to_owned());
    }
    Err(WaitError::Condition(text.to_owned()))
}

/// Examples quote the path for a shell. No shell runs here.
fn without_shell_quotes(test: &str) -> String {
    match test
        .strip_prefix('\'')
        .and_then(|quoted| quoted.rsplit_once('\''))
    {
        Some((path, value)) => format!("{path}{value}"),
        None => test.to_owned(),
    }
}

/// `Ready` or `Ready=False`.
fn is_condition_test(test: &str) -> bool {
    let (name, status) = test.split_once('=').unwrap_or((test, "True"));
    let is_status = matches!(status.to_lowercase().as_str(), "true" | "false" | "unknown");
    name.split('/').all(is_name) && is_status
}

/// `plural.group`, or `Kind=plural.group`.
#[derive(Clone, Debug)]
pub struct CrdName {
    pub kind: Option<String>,
    pub plural: String,
    pub group: String,
}

#[derive(Debug, thiserror::Error)]
#[error("name the CRD as `plural.group` or `Kind=plural.group`, as in `widgets.example.com`")]
pub struct CrdNameError;

impl CrdName {
    pub fn parse(text: &str) -> Result<Self, CrdNameError> {
        let (kind, name) = match text.split_once('=') {
            Some((kind, name)) => (Some(kind.trim()), name.trim()),
            None => (None, text),
        };
        let (plural, group) = name.split_once('.').ok_or(CrdNameError)?;
        let is_valid = is_name(name) && name == name.to_lowercase() && group.contains('.');
        if !is_valid || !kind.is_none_or(is_name) {
            return Err(CrdNameError);
        }
        Ok(Self {
            kind: kind.map(str::to_owned),
            plural: plural.to_owned(),
            group: group.to_owned(),
        })
    }

    pub fn defines(&self, kind: &Kind) -> bool {
        if kind.group != self.group {
            return false;
        }
        if let Some(name) = &self.kind {
            return *name == kind.kind;
        }
        // Some CRDs add a bare `s` where English would not, or keep a kind that is plural already.
        let word = kind.kind.to_lowercase();
        self.plural == kind.plural || self.plural == format!("{word}s") || self.plural == word
    }

    /// The wait for this CRD to be established.
    pub fn wait(&self) -> Wait {
        Wait {
            kind: KindName::parse("crd"),
            namespace: None,
            name: format!("{}.{}", self.plural, self.group),
            condition: None,
        }
    }
}
