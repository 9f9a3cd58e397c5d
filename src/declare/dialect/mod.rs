//! The ways to write a declaration: this tool's own keys, and those of other tools.

mod annotation;
mod colons;
mod spec;

use super::declarations::Declarations;
use super::generated::{GENERATED, REASON, WARNING};
use super::key::{self, Key};
use super::written::RawValue;
use crate::finding::{Code, Finding, Span, Text};
use crate::k8s::manifest::Object;
use crate::settings::ForeignKey;
use crate::yaml::Entry;

/// `owner` is how messages name the object, and `ignored` is the setting `ignore-keys`.
pub fn read(
    object: &Object,
    owner: &str,
    ignored: &[ForeignKey],
    findings: &mut Vec<Finding>,
) -> Declarations {
    let mut declarations = read_annotations(object.annotations(), owner, ignored, findings);
    if !ignored.contains(&ForeignKey::SpecDependsOn) {
        spec::read_spec(object, owner, &mut declarations, findings);
    }
    declarations
}

pub fn read_annotations(
    annotations: Vec<Entry>,
    owner: &str,
    ignored: &[ForeignKey],
    findings: &mut Vec<Finding>,
) -> Declarations {
    let mut declarations = Declarations::default();
    for entry in annotations {
        let name = entry.key.text().unwrap_or_default();
        let Some(dialect) = Dialect::of(name, ignored) else {
            continue;
        };
        if let Dialect::Unknown = dialect {
            findings.push(unknown_key(name, owner).at(entry.key.span()));
        } else if let Some(raw) = annotation::value(entry, owner, findings) {
            dialect.add(&raw, &mut declarations, findings);
        }
    }
    declarations
}

/// An annotation that was not read from a manifest's text, but from an Application in memory.
#[derive(Clone, Debug)]
pub struct Annotation {
    pub key: String,
    pub value: String,
    /// Where the user wrote it, if that is known.
    pub span: Option<Span>,
}

impl PartialEq for Annotation {
    fn eq(&self, other: &Self) -> bool {
        (&self.key, &self.value) == (&other.key, &other.value)
    }
}

pub fn read_values(
    annotations: &[Annotation],
    owner: &str,
    findings: &mut Vec<Finding>,
) -> Declarations {
    let mut declarations = Declarations::default();
    for Annotation { key, value, span } in annotations {
        let span = span
            .clone()
            .unwrap_or_else(|| Span::point(&Text::new(key, String::new()), 0));
        match Dialect::of(key, &[]) {
            Some(Dialect::Unknown) => findings.push(unknown_key(key, owner).at(span)),
            Some(dialect) => {
                let raw = RawValue {
                    owner,
                    text: value,
                    span,
                    under_glob: false,
                };
                dialect.add(&raw, &mut declarations, findings);
            }
            None => {}
        }
    }
    declarations
}

/// Whether an annotation with this key declares something, or is a slip for one that does.
pub fn is_declaration(key: &str) -> bool {
    Dialect::of(key, &[]).is_some()
}

/// How the value of an annotation is read.
#[derive(Clone, Copy)]
enum Dialect {
    /// Like the value of one of our own keys.
    Own(Key),
    Colons,
    /// The key starts like ours, but is none of them.
    Unknown,
}

impl Dialect {
    fn of(name: &str, ignored: &[ForeignKey]) -> Option<Self> {
        if let Some(word) = name.strip_prefix(key::PREFIX) {
            let is_output = [REASON, WARNING, GENERATED].contains(&name);
            return (!is_output).then(|| Key::named(word).map_or(Self::Unknown, Self::Own));
        }
        match ForeignKey::named(name).filter(|key| !ignored.contains(key))? {
            // These differ from `depends-on` only in their key.
            ForeignKey::ConfigKubernetes
            | ForeignKey::ArgoCdDashed
            | ForeignKey::ArgoCdCamelCase => Some(Self::Own(Key::DependsOn)),
            ForeignKey::DependencyCmp => Some(Self::Colons),
            // It is a field, and no annotation.
            ForeignKey::SpecDependsOn => None,
        }
    }

    fn add(self, raw: &RawValue, declarations: &mut Declarations, findings: &mut Vec<Finding>) {
        match self {
            Self::Own(key) => declarations.add(key, raw, findings),
            Self::Colons => colons::read_colons(raw, declarations, findings),
            Self::Unknown => {}
        }
    }
}

fn unknown_key(name: &str, owner: &str) -> Finding {
    let message = format!("{owner} has an unknown annotation `{name}`");
    let word = name.strip_prefix(key::PREFIX).unwrap_or(name);
    Finding::error(Code::UnknownAnnotation, message).help(key::suggest(word, key::PREFIX))
}
