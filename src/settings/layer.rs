//! The settings that one place gives, and how those of two places combine.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::setting::Setting;
use super::shape::{Pair, SettingValue, Shape, ShapeError};
use super::table::ROWS;
use crate::finding::{Code, Finding, Span, words};
use crate::yaml::{self, Document, Value};

/// The keys of a settings file that `repository` reads.
pub(super) const REPOSITORY_KEYS: [&str; 3] = ["roots", "repos", "skip-apps"];

#[derive(Clone, Debug, Default)]
pub struct Layer {
    entries: BTreeMap<Setting, Entry>,
    pub(super) objects: Vec<ObjectRule>,
    pub(super) rules: Vec<RuleList>,
}

#[derive(Clone, Debug)]
struct Entry {
    value: SettingValue,
    /// `None` for a flag or a parameter.
    span: Option<Span>,
}

#[derive(Debug, thiserror::Error)]
#[error("`{}` {error}", setting.row().name)]
pub struct InvalidSetting {
    setting: Setting,
    error: ShapeError,
    span: Option<Span>,
}

impl InvalidSetting {
    pub fn into_finding(self) -> Finding {
        Finding::error(Code::BadSetting, self.to_string())
            .at(self.span)
            .help(self.setting.row().help)
    }
}

impl Layer {
    pub fn of_rules(rules: Vec<RuleList>) -> Self {
        Self {
            rules,
            ..Self::default()
        }
    }

    /// Sets a value as the user gave it, or says what is wrong with it.
    pub fn set(
        &mut self,
        setting: Setting,
        value: Json,
        span: Option<Span>,
    ) -> Result<(), InvalidSetting> {
        match setting.row().shape.read(value) {
            Ok(Some(value)) => self.insert(setting, value, span),
            Ok(None) => {}
            Err(error) => {
                return Err(InvalidSetting {
                    setting,
                    error,
                    span,
                });
            }
        }
        Ok(())
    }

    /// Within a layer, pairs add up. Any other value replaces the one before.
    pub fn insert(&mut self, setting: Setting, value: SettingValue, span: Option<Span>) {
        let setting = match setting.row().shape {
            Shape::MarkedPairs(target) => target,
            _ => setting,
        };
        if let SettingValue::Pairs(more) = &value
            && let Some(entry) = self.entries.get_mut(&setting)
            && let SettingValue::Pairs(pairs) = &mut entry.value
        {
            pairs.extend_from_slice(more);
            return;
        }
        self.entries.insert(setting, Entry { value, span });
    }

    pub fn remove(&mut self, setting: Setting) {
        self.entries.remove(&setting);
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.objects.is_empty() && self.rules.is_empty()
    }

    /// Puts another layer over this one. Pairs are replaced name by name, and all else whole.
    pub fn overlay(&mut self, upper: Self) {
        // `valuesObject` takes the place of `values`, so a lower layer's would hide the upper's.
        if upper.entries.contains_key(&Setting::HelmValues) {
            self.entries.remove(&Setting::HelmValuesObject);
        }
        for (setting, mut entry) in upper.entries {
            if let SettingValue::Pairs(upper_pairs) = entry.value {
                let mut pairs = self.pairs(setting);
                pairs.retain(|pair| upper_pairs.iter().all(|upper| upper.name != pair.name));
                pairs.extend(upper_pairs);
                entry.value = SettingValue::Pairs(pairs);
            }
            self.entries.insert(setting, entry);
        }
        self.objects.extend(upper.objects);
        self.rules.extend(upper.rules);
    }
}

/// A getter for each type of value. A setting that is not set gives the type's default.
impl Layer {
    fn value(&self, setting: Setting) -> Option<&SettingValue> {
        Some(&self.entries.get(&setting)?.value)
    }

    pub fn text(&self, setting: Setting) -> Option<String> {
        match self.value(setting)? {
            SettingValue::Text(text) => Some(text.clone()),
            _ => None,
        }
    }

    /// The variant of an enum that the text names. The table has refused any other text.
    pub(super) fn choice<T: DeserializeOwned + Default>(&self, setting: Setting) -> T {
        match self.text(setting) {
            Some(name) => serde_json::from_value(Json::String(name)).unwrap_or_default(),
            None => T::default(),
        }
    }

    pub(super) fn seconds(&self, setting: Setting) -> Option<u64> {
        match self.value(setting)? {
            SettingValue::Seconds(seconds) => Some(*seconds),
            _ => None,
        }
    }

    pub(super) fn switch(&self, setting: Setting) -> bool {
        matches!(self.value(setting), Some(SettingValue::Switch(true)))
    }

    pub fn list(&self, setting: Setting) -> Vec<String> {
        match self.value(setting) {
            Some(SettingValue::List(items)) => items.clone(),
            _ => Vec::new(),
        }
    }

    pub fn pairs(&self, setting: Setting) -> Vec<Pair> {
        match self.value(setting) {
            Some(SettingValue::Pairs(pairs)) => pairs.clone(),
            _ => Vec::new(),
        }
    }

    pub(super) fn mapping(&self, setting: Setting) -> Option<Json> {
        match self.value(setting)? {
            SettingValue::Mapping(mapping) => Some(mapping.clone()),
            _ => None,
        }
    }

    pub(super) fn mappings(&self, setting: Setting) -> Vec<Json> {
        match self.value(setting) {
            Some(SettingValue::Mappings(mappings)) => mappings.clone(),
            _ => Vec::new(),
        }
    }

    pub(super) fn span(&self, setting: Setting) -> Option<Span> {
        self.entries.get(&setting)?.span.clone()
    }

    pub(super) fn spans(&self) -> BTreeMap<Setting, Span> {
        let mut spans = BTreeMap::new();
        for (setting, entry) in &self.entries {
            if let Some(span) = &entry.span {
                spans.insert(*setting, span.clone());
            }
        }
        spans
    }
}

/// One entry under `objects`: annotations for the objects that a reference matches.
#[derive(Clone, Debug)]
pub struct ObjectRule {
    pub reference: String,
    pub span: Span,
    pub annotations: Vec<Annotation>,
}

/// One annotation under `objects`, with its key unprefixed. The items of a YAML list become lines
/// of the text.
#[derive(Clone, Debug)]
pub struct Annotation {
    pub key: String,
    pub text: String,
    pub span: Span,
}

pub const KEY: &str = "rules";

/// A list of rows, not yet parsed. It keeps its document, so that a fault in a row can name its
/// line.
#[derive(Clone, Debug)]
pub struct RuleList(Arc<Document>);

impl RuleList {
    pub(super) fn of(document: &Arc<Document>) -> Self {
        Self(Arc::clone(document))
    }

    /// A file that holds nothing but `rules`.
    pub fn read_file(name: String, bytes: Vec<u8>, findings: &mut Vec<Finding>) -> Vec<Self> {
        let documents = match yaml::read_whole(name, bytes) {
            Ok(documents) => documents,
            Err(errors) => {
                findings.extend(errors);
                return Vec::new();
            }
        };
        let mut lists = Vec::new();
        for document in documents {
            let root = document.root();
            let other_key = root.entries().into_iter().find(|entry| entry.name() != KEY);
            if root.is_map() && other_key.is_none() {
                lists.push(Self(Arc::new(document)));
                continue;
            }
            let span = other_key.map_or_else(|| root.span().start(), |entry| entry.key.span());
            let message = "the installation's file of rules may hold only `rules`";
            let help = "start it with `rules:`, and list the rows beneath that";
            findings.push(
                Finding::error(Code::BadSetting, message)
                    .at(span)
                    .help(help),
            );
        }
        lists
    }

    /// The value of `rules`, which should be a list.
    pub fn value(&self) -> Option<Value<'_>> {
        self.0.root().get(KEY)
    }
}

/// `noun` is what the user took the name for: a setting, or a plugin parameter.
pub fn unknown_name(noun: &str, name: &str) -> Finding {
    let finding = Finding::error(Code::BadSetting, format!("unknown {noun} `{name}`"));
    match suggestion(name) {
        Some(known) => finding.help(format!("did you mean `{known}`?")),
        None => finding.help("`argocd-dag docs settings` lists the settings"),
    }
}

fn suggestion(name: &str) -> Option<&'static str> {
    let mut candidates = vec!["objects", "rules"];
    candidates.extend(REPOSITORY_KEYS);
    for row in ROWS {
        // The user wrote the setting's flag, or left out its block.
        if row.flag == name || row.name.rsplit('.').next() == Some(name) {
            return Some(row.name);
        }
        candidates.push(row.name);
        if let Some((block, _)) = row.name.split_once('.') {
            candidates.push(block);
        }
    }
    candidates.retain(|&candidate| candidate != name);
    words::nearest(name, candidates)
}
