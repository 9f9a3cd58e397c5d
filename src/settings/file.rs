//! `.argocd-dag.yaml`. It goes through the manifest reader, which knows lines and reads values as Argo CD does.

use serde_json::Value as Json;

use super::Layer;
use super::shape::Shape;
use super::table::{self, SETTINGS};
use crate::finding::{Code, Finding, Span};
use crate::yaml::{self, Entry, Value};

pub const NAME: &str = ".argocd-dag.yaml";

/// One entry under `objects`: annotations for the objects that a reference matches.
#[derive(Clone, Debug)]
pub struct ObjectRule {
    pub reference: String,
    pub span: Span,
    pub annotations: Vec<Annotation>,
}

/// A key without its prefix. The items of a YAML list are lines of the text.
#[derive(Clone, Debug)]
pub struct Annotation {
    pub key: String,
    pub text: String,
    pub span: Span,
}

pub fn read(name: String, bytes: Vec<u8>, findings: &mut Vec<Finding>) -> Layer {
    let mut layer = Layer::default();
    let documents = yaml::read_whole(name, bytes).unwrap_or_else(|faults| {
        findings.extend(faults);
        Vec::new()
    });
    if let Some(second) = documents.get(1) {
        let finding = Finding::error(
            Code::BadSetting,
            "the settings file holds more than one document",
        );
        findings.push(
            finding
                .at(second.root().span().start())
                .help("remove the `---` before this line"),
        );
    }
    if let Some(document) = documents.first() {
        block(&mut layer, "", document.root(), findings);
    }
    layer
}

/// Reads the settings in a mapping, whose keys continue `prefix`.
pub fn block(layer: &mut Layer, prefix: &str, map: Value, findings: &mut Vec<Finding>) {
    for entry in entries(map, "settings", findings) {
        let name = format!("{prefix}{}", entry.name());
        let inner = format!("{name}.");
        if let Some(setting) = table::find(&name) {
            let typed = matches!(
                setting.shape,
                Shape::Switch | Shape::Mapping | Shape::Mappings
            );
            let value = if typed {
                entry.value.to_json()
            } else {
                as_written(entry.value)
            };
            findings.extend(
                layer
                    .set(setting, value, Some(entry.key.span()))
                    .err()
                    .map(|fault| *fault),
            );
        } else if name == "objects" {
            let rules = entries(entry.value, "`objects`", findings);
            layer
                .objects
                .extend(rules.into_iter().map(|rule| object_rule(rule, findings)));
        } else if SETTINGS
            .iter()
            .any(|setting| setting.name.starts_with(&inner))
        {
            block(layer, &inner, entry.value, findings);
        } else {
            findings.push(table::unknown("setting", &name).at(entry.key.span()));
        }
    }
}

/// A commit, a version or a tag may look like a number, and stays as it is written.
fn as_written(value: Value) -> Json {
    match value.text() {
        _ if value.is_null() => Json::Null,
        Some(text) => text.into(),
        None if value.is_list() => value.items().map(as_written).collect(),
        None => value
            .entries()
            .iter()
            .map(|entry| {
                (
                    entry.key.text().unwrap_or_default(),
                    as_written(entry.value),
                )
            })
            .collect(),
    }
}

fn entries<'a>(map: Value<'a>, what: &str, findings: &mut Vec<Finding>) -> Vec<Entry<'a>> {
    if !map.is_map() && !map.is_null() {
        let finding = Finding::error(
            Code::BadSetting,
            format!("{what} must be a mapping, but this is {}", map.type_name()),
        );
        findings.push(
            finding
                .at(map.span().start())
                .help("write `key: value` lines"),
        );
    }
    map.entries()
}

fn object_rule(rule: Entry, findings: &mut Vec<Finding>) -> ObjectRule {
    let mut annotations = Vec::new();
    for entry in entries(rule.value, "an object's annotations", findings) {
        let items: Vec<Value> = if entry.value.is_list() {
            entry.value.items().collect()
        } else {
            vec![entry.value]
        };
        let texts: Option<Vec<&str>> = items
            .iter()
            .filter(|item| !item.is_null())
            .map(|item| item.text())
            .collect();
        let (key, span) = (entry.name().into_owned(), entry.span());
        match texts {
            Some(texts) => annotations.push(Annotation {
                key,
                text: texts.join("\n"),
                span,
            }),
            None => findings.push(
                Finding::error(
                    Code::BadSetting,
                    format!("`{key}` must be text or a list of text"),
                )
                .at(span)
                .help("write it as you would the annotation, as in `depends-on: [StatefulSet/db]`"),
            ),
        }
    }
    ObjectRule {
        reference: rule.key.text().unwrap_or_default().to_owned(),
        span: rule.key.span(),
        annotations,
    }
}
