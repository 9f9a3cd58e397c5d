//! A kind as a field or a rule names it, which holds in any app.

use std::borrow::Cow;
use std::fmt;

use super::kind;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct KindRef {
    /// `None` stands for any group, since many fields give only the kind.
    group: Option<Cow<'static, str>>,
    kind: Cow<'static, str>,
}

impl KindRef {
    pub const fn fixed(group: &'static str, kind: &'static str) -> Self {
        Self {
            group: Some(Cow::Borrowed(group)),
            kind: Cow::Borrowed(kind),
        }
    }

    pub fn new(group: &str, kind: &str) -> Self {
        Self {
            group: Some(group.to_owned().into()),
            kind: kind.to_owned().into(),
        }
    }

    pub fn in_any_group(kind: &str) -> Self {
        Self {
            group: None,
            kind: kind.to_owned().into(),
        }
    }

    /// `group/Kind`, or `Kind` alone: Kubernetes' own kind of that name, or else that of any group.
    pub fn parse(text: &str) -> Self {
        if let Some((group, kind)) = text.split_once('/') {
            return Self::new(group, kind);
        }
        match kind::built_in().find(|known| known.kind == text) {
            Some(known) => Self::fixed(&known.group, &known.kind),
            None => Self::in_any_group(text),
        }
    }

    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// `None` stands for any group.
    pub fn group(&self) -> Option<&str> {
        self.group.as_deref()
    }

    pub fn matches(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.group.as_ref().is_none_or(|own| own == group)
    }
}

impl fmt::Display for KindRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.group.as_deref() {
            None | Some("") => f.write_str(&self.kind),
            Some(group) => write!(f, "{group}/{}", self.kind),
        }
    }
}

impl<'de> serde::Deserialize<'de> for KindRef {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::parse(&String::deserialize(deserializer)?))
    }
}
