//! The fields that a row reads: paths such as `spec.target.name`, their values, and templates such
//! as `{metadata.name}-credentials`.
//!
//! In a template, `{a|b}` is the first of those fields that is set. A budget bounds the work, which
//! grows with rows times objects and with the lists in those.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::finding::{Code, Finding};
use crate::limits;
use crate::yaml::Value;

/// The work that rows may still do. The threads that read one app share it. Which of them runs out
/// plays no part, since the render then fails.
#[derive(Default)]
pub struct RowBudget {
    lookups: AtomicUsize,
    values: AtomicUsize,
}

impl RowBudget {
    /// Whether one more entry of a row may be held against an object.
    pub(super) fn take_lookup(&self) -> bool {
        take(&self.lookups, 1, limits::ROW_LOOKUPS)
    }

    pub(super) fn take_values(&self, count: usize) -> bool {
        take(&self.values, count, limits::ROW_VALUES)
    }

    /// The error, if it has run out.
    pub fn finding(&self) -> Option<Finding> {
        let (lookups, values) = (limits::ROW_LOOKUPS, limits::ROW_VALUES);
        let message = if self.lookups.load(Ordering::Relaxed) > lookups {
            format!("rows are compared with objects more than the limit of {lookups} times")
        } else if self.values.load(Ordering::Relaxed) > values {
            format!("rows read more than the limit of {values} values")
        } else {
            return None;
        };
        let help = "under `rules`, give `of` fewer kinds and each name at most one list; \
                    or split the app";
        Some(Finding::error(Code::Limit, message).help(help))
    }
}

fn take(used: &AtomicUsize, count: usize, limit: usize) -> bool {
    let count = count.min(limit + 1);
    used.fetch_add(count, Ordering::Relaxed) + count <= limit
}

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

/// One value for each field that is set. Fields beneath the same list come from the same item, so
/// that `refs.name` and `refs.namespace` belong together.
#[derive(Clone, Default)]
pub struct Selection<'a>(Vec<(&'a Path, Value<'a>)>);

impl<'a> Selection<'a> {
    pub fn is_set(&self, path: &Path) -> bool {
        self.get(path).is_some()
    }

    pub fn text(&self, path: &Path) -> Option<&'a str> {
        self.get(path)?.text()
    }

    fn get(&self, path: &Path) -> Option<Value<'a>> {
        let (_, value) = self.0.iter().find(|(own, _)| *own == path)?;
        Some(*value)
    }
}

/// Every way to pick the fields. Nothing, once the budget has run out.
pub fn select<'a>(root: Value<'a>, paths: &[&'a Path], budget: &RowBudget) -> Vec<Selection<'a>> {
    beneath(root, paths, 0, budget).unwrap_or_default()
}

/// The paths all lead to `value` by their first `depth` keys. Each value is visited once.
fn beneath<'a>(
    value: Value<'a>,
    paths: &[&'a Path],
    depth: usize,
    budget: &RowBudget,
) -> Option<Vec<Selection<'a>>> {
    if value.is_list() {
        return of_items(value, paths, depth, budget);
    }
    let mut own = Selection::default();
    let mut by_key: Vec<(&str, Vec<&Path>)> = Vec::new();
    for &path in paths {
        let Some(key) = path.keys().get(depth) else {
            if !value.is_null() && value.text() != Some("") {
                own.0.push((path, value));
            }
            continue;
        };
        match by_key.iter_mut().find(|(other, _)| other == key) {
            Some((_, paths)) => paths.push(path),
            None => by_key.push((key, vec![path])),
        }
    }
    let mut selections = vec![own];
    for (key, paths) in by_key {
        if let Some(child) = value.get(key) {
            let deeper = beneath(child, &paths, depth + 1, budget)?;
            selections = combine(&selections, &deeper, budget)?;
        }
    }
    Some(selections)
}

fn of_items<'a>(
    list: Value<'a>,
    paths: &[&'a Path],
    depth: usize,
    budget: &RowBudget,
) -> Option<Vec<Selection<'a>>> {
    let mut selections = Vec::new();
    for item in list.items() {
        if !budget.take_values(1) {
            return None;
        }
        selections.extend(beneath(item, paths, depth, budget)?);
    }
    // An empty list is a field that is not set, and the other fields still count.
    if selections.is_empty() {
        selections.push(Selection::default());
    }
    Some(selections)
}

fn combine<'a>(
    left: &[Selection<'a>],
    right: &[Selection<'a>],
    budget: &RowBudget,
) -> Option<Vec<Selection<'a>>> {
    let count = left.len().saturating_mul(right.len());
    if left.len() > 1 && right.len() > 1 && !budget.take_values(count) {
        return None;
    }
    let mut pairs = Vec::with_capacity(count);
    for first in left {
        for second in right {
            pairs.push(Selection([&first.0[..], &second.0[..]].concat()));
        }
    }
    Some(pairs)
}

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
