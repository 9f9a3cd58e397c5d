//! Text with an object's fields in it, such as `{metadata.name}-credentials`.
//!
//! A list on a field's path stands for each of its items. `{a|b}` is the first of them that is set.

use serde::Deserialize;

use crate::yaml::Value;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Template {
    parts: Vec<Part>,
}

#[derive(Clone, Debug)]
enum Part {
    Text(String),
    /// The first that is set counts.
    Field(Vec<Path>),
}

type Path = Vec<String>;

#[derive(Debug, thiserror::Error)]
pub enum TemplateError {
    #[error("`{0}` has a `{{` with no `}}`")]
    Unclosed(String),
    #[error("`{{{0}}}` is no path; write keys between dots, as in `{{spec.target.name}}`")]
    Path(String),
}

impl TryFrom<String> for Template {
    type Error = TemplateError;

    fn try_from(text: String) -> Result<Self, TemplateError> {
        let mut parts = Vec::new();
        let mut rest = text.as_str();
        while let Some((before, after)) = rest.split_once('{') {
            let Some((field, after)) = after.split_once('}') else {
                return Err(TemplateError::Unclosed(text));
            };
            parts.push(Part::Text(before.to_owned()));
            parts.push(Part::Field(
                field.split('|').map(parse_path).collect::<Result<_, _>>()?,
            ));
            rest = after;
        }
        parts.push(Part::Text(rest.to_owned()));
        Ok(Self { parts })
    }
}

fn parse_path(text: &str) -> Result<Path, TemplateError> {
    let path: Path = text.trim().split('.').map(str::to_owned).collect();
    if path.iter().any(String::is_empty) {
        return Err(TemplateError::Path(text.to_owned()));
    }
    Ok(path)
}

impl Template {
    /// Whether it is `*` alone.
    pub fn is_wildcard(&self) -> bool {
        matches!(&self.parts[..], [Part::Text(text)] if text == "*")
    }

    /// One cursor for each item of the lists on the path of the first field.
    pub fn cursors<'a>(&'a self, root: Value<'a>) -> Vec<Cursor<'a>> {
        let first_path = self.parts.iter().find_map(|part| match part {
            Part::Field(paths) => paths.first(),
            Part::Text(_) => None,
        });
        let path = first_path.map_or(&[][..], Vec::as_slice);
        let mut cursors = Vec::new();
        descend(path, &mut vec![root], &mut cursors);
        cursors
    }

    /// `None` if a field is not set.
    pub fn fill(&self, cursor: &Cursor) -> Option<String> {
        let mut text = String::new();
        for part in &self.parts {
            match part {
                Part::Text(fixed) => text.push_str(fixed),
                Part::Field(paths) => {
                    text.push_str(paths.iter().find_map(|path| cursor.text(path))?)
                }
            }
        }
        Some(text)
    }
}

/// A place in an object. Fields that are read through one cursor come from the same item of a list,
/// so that `{refs.name}` and `{refs.namespace}` belong together.
pub struct Cursor<'a> {
    path: &'a [String],
    /// The root, and then the value of each key of the path, as far as they exist.
    values: Vec<Value<'a>>,
}

fn descend<'a>(path: &'a [String], values: &mut Vec<Value<'a>>, cursors: &mut Vec<Cursor<'a>>) {
    let depth = values.len() - 1;
    let next = path.get(depth).and_then(|key| values[depth].get(key));
    let mut children = match next {
        Some(list) if list.is_list() => list.items().collect(),
        other => Vec::from_iter(other),
    };
    if children.is_empty() {
        cursors.push(Cursor {
            path,
            values: values.clone(),
        });
    }
    for child in children.drain(..) {
        values.push(child);
        descend(path, values, cursors);
        values.pop();
    }
}

impl<'a> Cursor<'a> {
    fn text(&self, path: &[String]) -> Option<&'a str> {
        let shared = self
            .path
            .iter()
            .zip(path)
            .take_while(|(own, other)| own == other)
            .count();
        let depth = shared.min(self.values.len() - 1);
        let mut value = self.values[depth];
        for key in &path[depth..] {
            value = value.get(key)?;
            if value.is_list() {
                value = value.items().next()?;
            }
        }
        let text = value.text()?;
        (!value.is_null() && !text.is_empty()).then_some(text)
    }
}
