//! `.argocd-dag.yaml`.
//!
//! It goes through the manifest reader, which knows lines and reads values as Argo CD does.

use std::sync::Arc;

use serde_json::{Map, Value as Json};

use super::layer::{self, Layer, RuleList, unknown_name};
use super::setting::Setting;
use super::shape::Shape;
use super::table::ROWS;
use crate::finding::{Code, Finding};
use crate::yaml::{self, Document, Entry, Value};

pub use super::layer::{Annotation, ObjectRule};

pub const NAME: &str = ".argocd-dag.yaml";

pub fn read(name: String, bytes: Vec<u8>, findings: &mut Vec<Finding>) -> Layer {
    let mut layer = Layer::default();
    if let Some(document) = only_document(name, bytes, findings) {
        let document = Arc::new(document);
        read_block(&mut layer, "", document.root(), findings);
        layer.rules.push(RuleList::of(&document));
    }
    layer
}

/// `None` if the file is empty, or is not valid YAML.
pub fn only_document(
    name: String,
    bytes: Vec<u8>,
    findings: &mut Vec<Finding>,
) -> Option<Document> {
    let documents = match yaml::read_whole(name, bytes) {
        Ok(documents) => documents,
        Err(errors) => {
            findings.extend(errors);
            return None;
        }
    };
    if let Some(second) = documents.get(1) {
        let message = "the settings file holds more than one document";
        let finding = Finding::error(Code::BadSetting, message)
            .at(second.root().span().start())
            .help("remove the `---` before this line");
        findings.push(finding);
    }
    documents.into_iter().next()
}

/// Reads the settings in a mapping, whose keys continue `prefix`.
pub fn read_block(layer: &mut Layer, prefix: &str, block: Value, findings: &mut Vec<Finding>) {
    for entry in expect_mapping(block, "settings", findings) {
        let name = format!("{prefix}{}", entry.name());
        let inner_prefix = format!("{name}.");
        if let Some(setting) = Setting::named(&name) {
            let value = match setting.row().shape {
                Shape::Switch | Shape::Mapping | Shape::Mappings => entry.value.to_json(),
                _ => as_written(entry.value),
            };
            if let Err(error) = layer.set(setting, value, Some(entry.key.span())) {
                findings.push(error.into_finding());
            }
        } else if name == "objects" {
            for rule in expect_mapping(entry.value, "`objects`", findings) {
                layer.objects.push(read_object_rule(rule, findings));
            }
        } else if name == layer::KEY {
            // `read` keeps the document for these.
        } else if layer::REPOSITORY_KEYS.contains(&name.as_str()) {
            // These are not about one app.
        } else if ROWS.iter().any(|row| row.name.starts_with(&inner_prefix)) {
            read_block(layer, &inner_prefix, entry.value, findings);
        } else {
            findings.push(unknown_name("setting", &name).at(entry.key.span()));
        }
    }
}

/// A commit, a version or a tag may look like a number, and stays as it is written.
fn as_written(value: Value) -> Json {
    if value.is_null() {
        return Json::Null;
    }
    if let Some(text) = value.text() {
        return text.into();
    }
    if value.is_list() {
        return value.items().map(as_written).collect();
    }
    let mut map = Map::new();
    for entry in value.entries() {
        let key = entry.key.text().unwrap_or_default();
        map.insert(key.to_owned(), as_written(entry.value));
    }
    map.into()
}

/// The entries of a mapping. Null is an empty one, and any other value is reported.
pub fn expect_mapping<'a>(
    value: Value<'a>,
    noun: &str,
    findings: &mut Vec<Finding>,
) -> Vec<Entry<'a>> {
    if !value.is_map() && !value.is_null() {
        let message = format!(
            "{noun} must be a mapping, but this is {}",
            value.type_name()
        );
        let finding = Finding::error(Code::BadSetting, message)
            .at(value.span().start())
            .help("write `key: value` lines");
        findings.push(finding);
    }
    value.entries()
}

pub fn read_object_rule(rule: Entry, findings: &mut Vec<Finding>) -> ObjectRule {
    let mut annotations = Vec::new();
    for entry in expect_mapping(rule.value, "an object's annotations", findings) {
        let key = entry.name().into_owned();
        let span = entry.span();
        let Some(text) = annotation_text(entry.value) else {
            let message = format!("`{key}` must be text or a list of text");
            let help = "write it as you would the annotation, as in `depends-on: [StatefulSet/db]`";
            findings.push(
                Finding::error(Code::BadSetting, message)
                    .at(span)
                    .help(help),
            );
            continue;
        };
        annotations.push(Annotation { key, text, span });
    }
    ObjectRule {
        reference: rule.key.text().unwrap_or_default().to_owned(),
        span: rule.key.span(),
        annotations,
    }
}

/// A scalar's text, or a line for each item of a list. `None` if anything is nested.
fn annotation_text(value: Value) -> Option<String> {
    let items = if value.is_list() {
        value.items().collect()
    } else {
        vec![value]
    };
    let mut lines = Vec::new();
    for item in items {
        if !item.is_null() {
            lines.push(item.text()?);
        }
    }
    Some(lines.join("\n"))
}
