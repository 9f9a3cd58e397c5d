//! Switches an Application to the plugin.
//!
//! Its `helm`, `kustomize` or `directory` block becomes plugin parameters. In the settings file it
//! would also reach every other Application that renders the same directory.

use std::num::NonZeroUsize;

use serde_json::{Map, Value as Json, json};

use super::files::{Draft, Place};
use super::settings_file::scalar;
use crate::argocd::application::ApplicationManifest;
use crate::migrate::summary::Refusal;
use crate::settings::Setting;
use crate::settings::shape::{EntryKeys, Shape};
use crate::settings::table::ROWS;
use crate::yaml::splice::{self, Comments, NewEntries, Segment};
use crate::yaml::{EditError, Value};

const PLUGIN: &str = "argocd-dag";
const BLOCKS: [&str; 3] = ["helm", "kustomize", "directory"];

/// The edit that moves a natively rendered source to the plugin.
pub struct Switch {
    source: Place,
}

enum Parameter {
    Text(String),
    List(Vec<String>),
    Map(Vec<(String, String)>),
}

impl Switch {
    /// `None` if the Application at this place already uses a plugin.
    pub fn of(manifest: &Place, position: Option<NonZeroUsize>) -> Result<Option<Self>, Refusal> {
        let application = manifest
            .value()
            .and_then(|it| ApplicationManifest::read(it).ok());
        let source = application
            .as_ref()
            .and_then(|it| it.choose_source(position));
        let source = source.ok_or_else(|| cannot_switch(manifest))?;
        if source.is_downloaded() {
            return Err(Refusal::new(
                "Argo CD downloads this source, so it would see no edit to a copy of it",
                "migrate a chart of your own that depends on it",
            ));
        }
        if source.uses_plugin() {
            return Ok(None);
        }
        let first_key = source
            .yaml
            .entries()
            .first()
            .map(|it| it.key.span().range().start);
        let place = first_key.and_then(|offset| Place::at(&manifest.file, offset));
        let source = place.ok_or_else(|| cannot_switch(manifest))?.up(1);
        Ok(Some(Self { source }))
    }

    pub fn apply(&self, draft: &mut Draft) -> Result<(), Refusal> {
        let result = draft.edit(&self.source, |text| switch(text, &self.source.path));
        result.map_err(|_| cannot_switch(&self.source))
    }

    /// Takes out of an Application what a switch changes.
    pub fn ignore_in(application: &mut Json) {
        let Some(spec) = application.get_mut("spec") else {
            return;
        };
        let mut sources = Vec::new();
        for (key, value) in spec.as_object_mut().into_iter().flatten() {
            match (key.as_str(), value) {
                ("sources", Json::Array(items)) => sources.extend(items),
                ("source", value) => sources.push(value),
                ("sourceHydrator", value) => sources.extend(value.get_mut("drySource")),
                _ => {}
            }
        }
        for source in sources.into_iter().filter_map(Json::as_object_mut) {
            source.retain(|key, _| key != "plugin" && !BLOCKS.contains(&key.as_str()));
        }
    }
}

fn cannot_switch(place: &Place) -> Refusal {
    let file = place.file.path.display();
    Refusal::new(
        format!("can't switch the Application in {file} to the plugin"),
        "switch it by hand, as `argocd-dag docs install` tells, and run this again",
    )
}

fn switch(text: &str, path: &[Segment]) -> Result<String, EditError> {
    let document = splice::parse_text(text)?;
    let source = splice::value_at(document.root(), path).ok_or(EditError::NoMapping)?;
    let mut parameters = Vec::new();
    for key in BLOCKS {
        if let Some(block) = source.get(key) {
            read_block(key, block, &mut parameters);
        }
    }
    // The comments of `valuesObject` move with its text. A `plugin` that is there is null.
    let mut steps = vec![(vec!["helm", "valuesObject"], Comments::Drop)];
    steps.extend(BLOCKS.map(|key| (vec![key], Comments::Keep)));
    steps.push((vec!["plugin"], Comments::Keep));
    let mut text = text.to_owned();
    for (keys, comments) in steps {
        let mut path = path.to_vec();
        path.extend(keys.into_iter().map(Segment::key));
        if splice::value_at(splice::parse_text(&text)?.root(), &path).is_some() {
            text = splice::cut(&text, &[path], comments)?;
        }
    }
    splice::add_entries(&text, path, &plugin_entry(&parameters))
}

fn read_block(prefix: &str, block: Value, parameters: &mut Vec<(String, Parameter)>) {
    for entry in block.entries() {
        let (name, value) = (format!("{prefix}.{}", entry.name()), entry.value);
        let Some(setting) = Setting::named(&name) else {
            read_block(&name, value, parameters);
            continue;
        };
        let parameter = match setting.row().shape {
            _ if value.is_null() => continue,
            Shape::Pairs(keys) if value.is_list() => {
                read_pairs(setting, keys, value, parameters);
                continue;
            }
            Shape::Switch => Parameter::Text(value.to_json().to_string().replace('"', "")),
            _ if value.is_list() => Parameter::List(value.items().map(as_text).collect()),
            Shape::Pairs(_) | Shape::MarkedPairs(_) if value.is_map() => {
                let pairs = value.entries().into_iter();
                Parameter::Map(
                    pairs
                        .map(|it| (as_text(it.key), as_text(it.value)))
                        .collect(),
                )
            }
            _ => Parameter::Text(as_text(value)),
        };
        parameters.push((name, parameter));
    }
}

/// The entries with a mark, such as `forceString`, are a parameter of their own.
fn read_pairs(
    setting: Setting,
    keys: EntryKeys,
    list: Value,
    parameters: &mut Vec<(String, Parameter)>,
) {
    let (mut plain, mut marked) = (Vec::new(), Vec::new());
    for item in list.items() {
        let field = |key| item.text_at(key).unwrap_or_default().to_owned();
        let pair = match item.text().and_then(|text| text.split_once('=')) {
            Some((name, value)) => (name.to_owned(), value.to_owned()),
            None => (field("name"), field(keys.value)),
        };
        let mark = keys.mark.and_then(|mark| item.get(mark)?.as_bool());
        let pairs = if mark == Some(true) {
            &mut marked
        } else {
            &mut plain
        };
        pairs.retain(|(name, _): &(String, String)| *name != pair.0);
        pairs.push(pair);
    }
    let marked_row = ROWS
        .iter()
        .find(|row| matches!(row.shape, Shape::MarkedPairs(of) if of == setting));
    for (row, pairs) in [(Some(setting.row()), plain), (marked_row, marked)] {
        if let Some(row) = row.filter(|_| !pairs.is_empty()) {
            parameters.push((row.name.to_owned(), Parameter::Map(pairs)));
        }
    }
}

/// A scalar's text, or a collection as YAML: as it is written, if that can stand alone.
fn as_text(value: Value) -> String {
    if let Some(text) = value.text() {
        return if value.is_null() { "" } else { text }.to_owned();
    }
    let span = value.span();
    let margin = " ".repeat(span.column() - 1);
    let mut text = String::new();
    for line in span.quote().lines() {
        text.extend([line.strip_prefix(&margin).unwrap_or(line), "\n"]);
    }
    match splice::parse_text(&text) {
        Ok(alone) if alone.root().to_json() == value.to_json() => text,
        _ => value.to_json().to_string(),
    }
}

fn plugin_entry(parameters: &[(String, Parameter)]) -> NewEntries {
    let mut block = vec!["plugin:".to_owned(), format!("  name: {PLUGIN}")];
    let mut list = Vec::new();
    if !parameters.is_empty() {
        block.push("  parameters:".to_owned());
    }
    for (name, parameter) in parameters {
        block.push(format!("    - name: {name}"));
        match parameter {
            Parameter::Text(text) => {
                block.extend(text_lines("      string:", text, 8));
                list.push(json!({"name": name, "string": text}));
            }
            Parameter::List(items) => {
                block.push(format!(
                    "      array:{}",
                    if items.is_empty() { " []" } else { "" }
                ));
                block.extend(
                    items
                        .iter()
                        .flat_map(|item| text_lines("        -", item, 10)),
                );
                list.push(json!({"name": name, "array": items}));
            }
            Parameter::Map(pairs) => {
                block.push(format!(
                    "      map:{}",
                    if pairs.is_empty() { " {}" } else { "" }
                ));
                let mut map = Map::new();
                for (key, value) in pairs {
                    block.extend(text_lines(&format!("        {}:", scalar(key)), value, 10));
                    map.insert(key.clone(), value.as_str().into());
                }
                list.push(json!({"name": name, "map": map}));
            }
        }
    }
    let mut plugin = json!({"name": PLUGIN});
    if !list.is_empty() {
        plugin["parameters"] = list.into();
    }
    let flow = vec![format!(r#""plugin": {plugin}"#)];
    NewEntries { block, flow }
}

/// Text after a key or a dash: in a `|` block at that column if it has several lines.
fn text_lines(lead: &str, text: &str, column: usize) -> Vec<String> {
    let fits_block = text.contains('\n')
        && !text.starts_with(char::is_whitespace)
        && !text.ends_with("\n\n")
        && !text.contains(|c: char| c != '\n' && (c.is_control() || c.is_whitespace() && c != ' '));
    if !fits_block {
        return vec![format!("{lead} {}", scalar(text))];
    }
    let header = if text.ends_with('\n') { "|" } else { "|-" };
    let mut lines = vec![format!("{lead} {header}")];
    for line in text.lines() {
        let width = if line.is_empty() { 0 } else { column };
        lines.push(format!("{:width$}{line}", ""));
    }
    lines
}
