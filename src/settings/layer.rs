//! The settings that one place gives, and how those of two places combine.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::objects::ObjectRule;
use super::rule_list::RuleList;
use super::setting::Setting;
use super::shape::{Pair, SettingValue, Shape, ShapeError};
use crate::finding::{Code, Finding, Span};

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

    /// Puts another layer over this one. Pairs are replaced name by name, and all else whole.
    pub(super) fn overlay(&mut self, upper: Self) {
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

    pub(super) fn list(&self, setting: Setting) -> Vec<String> {
        match self.value(setting) {
            Some(SettingValue::List(items)) => items.clone(),
            _ => Vec::new(),
        }
    }

    pub(super) fn pairs(&self, setting: Setting) -> Vec<Pair> {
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
