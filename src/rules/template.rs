//! Text with an object's fields in it, such as `{metadata.name}-credentials`.
//!
//! `{a|b}` is the first of those fields that is set.

use super::path::{Path, PathError};
use super::selection::Selection;

/// The longest template, and the longest name that one may give. Most kinds allow a name 253 bytes.
const MAX_BYTES: usize = 512;
/// How many fields one template may have.
const MAX_FIELDS: usize = 8;

#[derive(Clone, Debug)]
pub struct Template {
    parts: Vec<Part>,
}

#[derive(Clone, Debug)]
enum Part {
    Text(String),
    /// The first that is set counts.
    Field(Vec<Path>),
}

/// What is wrong with a template. Each message says what to write.
#[derive(Debug, thiserror::Error)]
pub enum TemplateError {
    #[error("close each `{{` with a `}}`")]
    Unclosed,
    #[error("a field goes in single braces, as in \"{{spec.target.name}}\"")]
    Braces,
    #[error("no name has `{0}` in it; write fixed text and fields, as in \"{{spec.name}}-tls\"")]
    Character(char),
    #[error("a field goes in braces: write \"{{{0}}}\"")]
    BareField(String),
    #[error("write at most {MAX_FIELDS} fields and {MAX_BYTES} bytes")]
    TooLong,
    #[error(transparent)]
    Path(#[from] PathError),
}

impl Template {
    pub fn parse(text: &str) -> Result<Self, TemplateError> {
        if text.len() > MAX_BYTES {
            return Err(TemplateError::TooLong);
        }
        let starts_as_path = [".", "spec.", "metadata."].map(|start| text.starts_with(start));
        if starts_as_path.contains(&true) && !text.contains('{') {
            return Err(TemplateError::BareField(text.to_owned()));
        }
        let mut parts = Vec::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('{') {
            let (field, after) = after.split_once('}').ok_or(TemplateError::Unclosed)?;
            if field.contains('{') {
                return Err(TemplateError::Braces);
            }
            let paths: Result<_, _> = field.split('|').map(Path::parse).collect();
            parts.push(fixed_text(before)?);
            parts.push(Part::Field(paths?));
            rest = after;
        }
        parts.push(fixed_text(rest)?);
        let template = Self { parts };
        if template.paths().count() > MAX_FIELDS {
            return Err(TemplateError::TooLong);
        }
        Ok(template)
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.parts.iter().flat_map(|part| match part {
            Part::Text(_) => &[][..],
            Part::Field(paths) => paths,
        })
    }

    /// `None` if a field is not set. `namespace` is the object's, which it need not spell out.
    pub fn fill(&self, selection: &Selection, namespace: &str) -> Option<String> {
        let value_of = |path: &Path| {
            if path.keys() == ["metadata", "namespace"] && !namespace.is_empty() {
                return Some(namespace);
            }
            selection.text(path)
        };
        let mut text = String::new();
        for part in &self.parts {
            let more = match part {
                Part::Text(fixed) => fixed,
                Part::Field(paths) => paths.iter().find_map(value_of)?,
            };
            if text.len() + more.len() > MAX_BYTES {
                return None;
            }
            text.push_str(more);
        }
        Some(text)
    }

    /// Its fields for a message, such as "`a` or `b`". Empty if it has none.
    pub fn describe_fields(&self) -> String {
        let mut fields = Vec::new();
        for part in &self.parts {
            if let Part::Field(paths) = part {
                let choices: Vec<_> = paths.iter().map(|path| format!("`{path}`")).collect();
                fields.push(choices.join(" or "));
            }
        }
        fields.join(" with ")
    }
}

fn fixed_text(text: &str) -> Result<Part, TemplateError> {
    let is_allowed = |c: char| c.is_alphanumeric() || "-._:@".contains(c);
    match text.chars().find(|&c| !is_allowed(c)) {
        Some(other) => Err(TemplateError::Character(other)),
        None => Ok(Part::Text(text.to_owned())),
    }
}
