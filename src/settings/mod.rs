//! One set of settings, from flags, plugin parameters and `.argocd-dag.yaml`.
//!
//! Each of those is read into a [`Layer`] by the rows of [`table`]; later layers beat earlier ones.

pub mod file;
pub mod parameters;
pub mod table;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;

use crate::argocd::environment::Environment;
use crate::finding::{Code, Fallible, Finding, Span};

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

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    pub namespace: Option<String>,
    pub app_name: Option<String>,
    pub revision: Option<String>,
    pub infer: Infer,
    pub existing_waves: ExistingWaves,
    pub missing_refs: MissingRefs,
    pub schedule: Schedule,
    pub strict: bool,
    pub annotate_reasons: bool,
    pub ignore_keys: Vec<String>,
    pub health_checked: Vec<String>,
    pub wait_for: Vec<String>,
    pub gate_image: Option<String>,
    /// In seconds.
    pub gate_timeout: Option<u64>,
    pub gate_service_account: Option<String>,
    pub directory: Option<Directory>,
    #[serde(skip)]
    pub objects: Vec<file::ObjectRule>,
    #[serde(skip)]
    pub environment: Environment,
    #[serde(skip)]
    places: BTreeMap<&'static str, Span>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Directory {
    pub recurse: bool,
    pub include: Option<String>,
    pub exclude: Option<String>,
}

/// The settings that one place gives, by their names in the table.
#[derive(Clone, Debug, Default)]
pub struct Layer {
    values: BTreeMap<&'static str, (Json, Option<Span>)>,
    objects: Vec<file::ObjectRule>,
}

impl Layer {
    /// Sets a value as the user gave it, or says what is wrong with it.
    pub fn set(&mut self, setting: &'static table::Setting, value: Json, span: Option<Span>) -> Fallible<()> {
        let value = setting.shape.read(value).map_err(|problem| {
            Finding::error(Code::BadSetting, format!("`{}` {problem}", setting.name))
                .at(span.clone())
                .help(setting.help)
        })?;
        if !value.is_null() {
            self.values.insert(setting.name, (value, span));
        }
        Ok(())
    }

    fn of_environment(environment: &Environment) -> Self {
        let names = [("namespace", "NAMESPACE"), ("app-name", "NAME"), ("revision", "REVISION")];
        let value = |(name, suffix)| Some((name, (environment.get(&format!("ARGOCD_APP_{suffix}"))?.into(), None)));
        Self { values: names.into_iter().filter_map(value).collect(), objects: Vec::new() }
    }
}

impl Settings {
    /// Argo CD's environment, and over it each layer in turn.
    pub fn resolve(environment: Environment, layers: impl IntoIterator<Item = Layer>) -> Fallible<Self> {
        let mut all = Layer::of_environment(&environment);
        for layer in layers {
            all.values.extend(layer.values);
            all.objects.extend(layer.objects);
        }
        let (mut nested, mut places) = (Json::Object(serde_json::Map::new()), BTreeMap::new());
        for (name, (value, span)) in all.values {
            *name.split('.').fold(&mut nested, |block, key| &mut block[key]) = value;
            places.extend(span.map(|span| (name, span)));
        }
        let settings = serde_json::from_value(nested)
            .map_err(|error| Finding::error(Code::BadSetting, format!("the settings are not valid: {error}")))?;
        Ok(Self { objects: all.objects, environment, places, ..settings })
    }

    /// Where the settings file gave a setting, if that is the value in force.
    pub fn place(&self, name: &str) -> Option<Span> {
        self.places.get(name).cloned()
    }
}

/// A duration such as `90s` or `1h30m`, in whole seconds, up to a month.
pub fn seconds(text: &str) -> Option<u64> {
    let duration = humantime::parse_duration(text.trim()).ok()?;
    Some(duration.as_secs().saturating_add(u64::from(duration.subsec_nanos() > 0))).filter(|&all| all <= 30 * 86_400)
}
