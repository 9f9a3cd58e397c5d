//! The way to a field, such as `spec.target.name` or `metadata.labels['example.com/vault']`.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path(Vec<String>);

/// What is wrong with a path. Each message says what to write.
#[derive(Debug, thiserror::Error)]
pub enum PathError {
    #[error("write keys between dots, as in `{{spec.target.name}}`")]
    Syntax,
    #[error("a list stands for each of its items, so leave out the index or filter")]
    Index,
    #[error("a key with dots goes in brackets: write `{{{0}}}`")]
    DottedKey(Path),
    #[error("`{0}` is not read; use a field of `spec` or `metadata`")]
    NotRead(String),
}

impl Path {
    /// Parses a path. It also takes JSONPath's leading dot and `[*]`, and jq's `[]`.
    pub fn parse(text: &str) -> Result<Self, PathError> {
        let text = text.trim();
        let mut rest = text.strip_prefix('.').unwrap_or(text);
        let mut keys = Vec::new();
        loop {
            let (key, after) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
            if !is_plain(key) {
                return Err(PathError::Syntax);
            }
            keys.push(key.to_owned());
            rest = after;
            while let Some(after) = rest.strip_prefix('[') {
                let (inside, after) = after.split_once(']').ok_or(PathError::Syntax)?;
                keys.extend(bracketed_key(inside)?);
                rest = after;
            }
            if rest.is_empty() {
                return Self::checked(keys);
            }
            rest = rest.strip_prefix('.').ok_or(PathError::Syntax)?;
        }
    }

    /// Refuses what would never find anything.
    fn checked(mut keys: Vec<String>) -> Result<Self, PathError> {
        // Manifests have no status, and `data` is skimmed. A Secret's values stay out of messages.
        if matches!(keys[0].as_str(), "status" | "data" | "stringData") {
            return Err(PathError::NotRead(keys.swap_remove(0)));
        }
        if keys.len() > 3
            && keys[0] == "metadata"
            && matches!(keys[1].as_str(), "labels" | "annotations")
        {
            let key = keys.split_off(2).join(".");
            keys.push(key);
            return Err(PathError::DottedKey(Self(keys)));
        }
        Ok(Self(keys))
    }

    pub fn keys(&self) -> &[String] {
        &self.0
    }
}

fn is_plain(key: &str) -> bool {
    let is_allowed = |c: char| c.is_alphanumeric() || "-_/".contains(c);
    !key.is_empty() && key.chars().all(is_allowed)
}

/// `None` for the marks of a list, which add nothing.
fn bracketed_key(inside: &str) -> Result<Option<String>, PathError> {
    if matches!(inside, "" | "*") {
        return Ok(None);
    }
    for quote in ['\'', '"'] {
        if let Some(rest) = inside.strip_prefix(quote) {
            let key = rest.strip_suffix(quote).ok_or(PathError::Syntax)?;
            return Ok(Some(key.to_owned()));
        }
    }
    if inside.starts_with(char::is_alphabetic) {
        return Ok(Some(inside.to_owned()));
    }
    Err(PathError::Index)
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, key) in self.0.iter().enumerate() {
            if !is_plain(key) {
                write!(f, "['{key}']")?;
            } else if position == 0 {
                f.write_str(key)?;
            } else {
                write!(f, ".{key}")?;
            }
        }
        Ok(())
    }
}
