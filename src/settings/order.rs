//! The settings that decide the order of an app's objects.

use serde::Deserialize;

use super::foreign_key::ForeignKey;
use super::layer::Layer;
use super::objects::ObjectRule;
use super::rule_list::RuleList;
use super::setting::Setting;
use crate::finding::Span;

#[derive(Clone, Debug, Default)]
pub struct OrderSettings {
    pub infer: Infer,
    pub existing_waves: ExistingWaves,
    pub missing_refs: MissingRefs,
    pub schedule: Schedule,
    pub bystanders: Bystanders,
    pub order_apps: OrderApps,
    pub strict: bool,
    /// The codes of the findings to pass over.
    pub allow: Vec<String>,
    pub allow_span: Option<Span>,
    pub annotate_reasons: bool,
    pub ignore_keys: Vec<ForeignKey>,
    pub health_checked: Vec<String>,
    pub objects: Vec<ObjectRule>,
    /// The operator's rows, and then the app's.
    pub rules: Vec<RuleList>,
    /// Charts and OLM packages by name, each with what it brings.
    pub brings: Vec<(String, String)>,
    /// Whether the controller follows references to Applications of other namespaces.
    pub cross_namespace: bool,
    /// Whether Argo CD renders the app without the plugin, so that no declaration orders anything.
    pub is_native: bool,
}

impl OrderSettings {
    pub(super) fn from_layer(layer: &Layer) -> Self {
        let ignore_keys = layer.list(Setting::IgnoreKeys);
        let brings = layer.pairs(Setting::Brings).into_iter();
        Self {
            infer: layer.choice(Setting::Infer),
            existing_waves: layer.choice(Setting::ExistingWaves),
            missing_refs: layer.choice(Setting::MissingRefs),
            schedule: layer.choice(Setting::Schedule),
            bystanders: layer.choice(Setting::Bystanders),
            order_apps: layer.choice(Setting::OrderApps),
            strict: layer.switch(Setting::Strict),
            allow: layer.list(Setting::Allow),
            allow_span: layer.span(Setting::Allow),
            annotate_reasons: layer.switch(Setting::AnnotateReasons),
            ignore_keys: ignore_keys
                .iter()
                .filter_map(|key| ForeignKey::named(key))
                .collect(),
            health_checked: layer.list(Setting::HealthChecked),
            objects: layer.objects.clone(),
            rules: layer.rules.clone(),
            brings: brings.map(|pair| (pair.name, pair.value)).collect(),
            cross_namespace: layer.switch(Setting::CrossNamespace),
            is_native: false,
        }
    }

    /// These settings for an app without the plugin. What describes the objects stays, and what
    /// moves them goes.
    pub fn native(self) -> Self {
        Self {
            infer: Infer::Preserve,
            existing_waves: ExistingWaves::Keep,
            missing_refs: MissingRefs::Warn,
            schedule: Schedule::Earliest,
            bystanders: Bystanders::Early,
            order_apps: OrderApps::Controller,
            annotate_reasons: false,
            is_native: true,
            ..self
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Infer {
    #[default]
    Preserve,
    Full,
    None,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum ExistingWaves {
    #[default]
    Keep,
    Replace,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum MissingRefs {
    #[default]
    Error,
    Warn,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Schedule {
    #[default]
    Earliest,
    Fastest,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Bystanders {
    #[default]
    Early,
    Last,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum OrderApps {
    #[default]
    Waves,
    Controller,
}
