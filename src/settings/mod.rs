//! One set of settings, from flags, plugin parameters and `.argocd-dag.yaml`.
//!
//! Each of those is read into a [`Layer`] by the rows of [`table`]; later layers beat earlier ones.

mod app;
pub mod file;
pub mod parameters;
pub mod shape;
pub mod sources;
pub mod table;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;

pub use self::app::{
    AppContext, AppSettings, ExistingWaves, ForeignKey, GateSettings, Infer, MissingRefs,
    OrderSettings, Schedule,
};
use self::shape::Shape;
use self::sources::{Directory, Helm, Kustomize};
use crate::argocd::environment::{self, Environment};
use crate::finding::{Code, Fallible, Finding, Span};

/// How the names start of the variables that describe an app, besides those that are settings.
const APP_VARIABLES: [&str; 3] = [
    "ARGOCD_APP_PROJECT_NAME",
    "ARGOCD_APP_SOURCE_",
    "ARGOCD_ENV_",
];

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
    pub directory: Directory,
    pub helm: Helm,
    pub kustomize: Kustomize,
    #[serde(skip)]
    pub objects: Vec<file::ObjectRule>,
    #[serde(skip)]
    pub environment: Environment,
    #[serde(skip)]
    places: BTreeMap<&'static str, Span>,
}

/// The settings that one place gives, by their names in the table.
#[derive(Clone, Debug, Default)]
pub struct Layer {
    values: BTreeMap<&'static str, (Json, Option<Span>)>,
    objects: Vec<file::ObjectRule>,
}

impl Layer {
    /// Sets a value as the user gave it, or says what is wrong with it.
    pub fn set(
        &mut self,
        setting: &'static table::Setting,
        value: Json,
        span: Option<Span>,
    ) -> Fallible<()> {
        let value = setting.shape.read(value).map_err(|problem| {
            Finding::error(Code::BadSetting, format!("`{}` {problem}", setting.name))
                .at(span.clone())
                .help(setting.help)
        })?;
        let name = if let Shape::Marked(other) = setting.shape {
            other
        } else {
            setting.name
        };
        match (self.values.get_mut(name), value) {
            (_, Json::Null) => {}
            (Some((Json::Array(pairs), _)), Json::Array(more)) if setting.shape.is_pairs() => {
                pairs.extend(more)
            }
            (_, value) => drop(self.values.insert(name, (value, span))),
        }
        Ok(())
    }

    /// Puts another layer over this one. Pairs are replaced name by name, and all else whole.
    fn cover(&mut self, upper: Self) {
        if upper.values.contains_key("helm.values") {
            self.values.remove("helm.valuesObject");
        }
        for (name, (mut value, span)) in upper.values {
            if table::find(name).is_some_and(|setting| setting.shape.is_pairs())
                && let (Some((Json::Array(mut pairs), _)), Json::Array(new)) =
                    (self.values.remove(name), &mut value)
            {
                pairs.retain(|old| new.iter().all(|new| new["name"] != old["name"]));
                new.splice(..0, pairs);
            }
            self.values.insert(name, (value, span));
        }
        self.objects.extend(upper.objects);
    }

    fn of_environment(environment: &Environment) -> Self {
        let names = [
            ("namespace", "NAMESPACE"),
            ("app-name", "NAME"),
            ("revision", "REVISION"),
        ];
        let value = |(name, suffix)| {
            Some((
                name,
                (
                    environment.get(&format!("ARGOCD_APP_{suffix}"))?.into(),
                    None,
                ),
            ))
        };
        Self {
            values: names.into_iter().filter_map(value).collect(),
            objects: Vec::new(),
        }
    }
}

impl Settings {
    /// Argo CD's environment, and over it each layer in turn.
    pub fn resolve(
        environment: Environment,
        layers: impl IntoIterator<Item = Layer>,
    ) -> Fallible<Self> {
        let mut all = Layer::of_environment(&environment);
        layers.into_iter().for_each(|layer| all.cover(layer));
        let (mut nested, mut places) = (Json::Object(serde_json::Map::new()), BTreeMap::new());
        for (name, (value, span)) in all.values {
            *name
                .split('.')
                .fold(&mut nested, |block, key| &mut block[key]) = value;
            places.extend(span.map(|span| (name, span)));
        }
        let settings = serde_json::from_value(nested).map_err(|error| {
            Finding::error(
                Code::BadSetting,
                format!("the settings are not valid: {error}"),
            )
        })?;
        Ok(Self {
            objects: all.objects,
            environment,
            places,
            ..settings
        })
    }

    pub fn for_app(&self) -> AppSettings {
        let served = self.environment.get("KUBE_API_VERSIONS");
        AppSettings {
            context: AppContext {
                name: self.app_name.clone(),
                namespace: self.namespace.clone(),
                revision: self.revision.clone(),
                api_versions: served.map(|list| list.split(',').map(str::to_owned).collect()),
            },
            order: OrderSettings {
                infer: self.infer,
                existing_waves: self.existing_waves,
                missing_refs: self.missing_refs,
                schedule: self.schedule,
                strict: self.strict,
                annotate_reasons: self.annotate_reasons,
                ignore_keys: self
                    .ignore_keys
                    .iter()
                    .filter_map(|key| ForeignKey::named(key))
                    .collect(),
                health_checked: self.health_checked.clone(),
                objects: self.objects.clone(),
            },
            gates: GateSettings {
                wait_for: self.wait_for.clone(),
                wait_for_span: self.place("wait-for"),
                image: self.gate_image.clone(),
                timeout: self.gate_timeout,
                service_account: self.gate_service_account.clone(),
                service_account_span: self.place("gate-service-account"),
            },
        }
    }

    /// Where the settings file gave a setting, if that is the value in force.
    pub fn place(&self, name: &str) -> Option<Span> {
        self.places.get(name).cloned()
    }

    /// Expands the app's variables in a source's setting, as Argo CD does. Those of the process stay out of reach.
    pub fn substitute(&self, text: &str) -> String {
        let revision = |length| {
            self.revision
                .as_deref()
                .map(|all| &all[..all.floor_char_boundary(length)])
        };
        environment::expand(text, |name| match name {
            "ARGOCD_APP_NAME" => self.app_name.as_deref(),
            "ARGOCD_APP_NAMESPACE" => self.namespace.as_deref(),
            "ARGOCD_APP_REVISION" => self.revision.as_deref(),
            "ARGOCD_APP_REVISION_SHORT" => revision(7),
            "ARGOCD_APP_REVISION_SHORT_8" => revision(8),
            _ if APP_VARIABLES.iter().any(|start| name.starts_with(start)) => {
                self.environment.get(name)
            }
            _ => None,
        })
    }
}

/// A duration such as `90s` or `1h30m`, in whole seconds, up to a month.
pub fn seconds(text: &str) -> Option<u64> {
    let duration = humantime::parse_duration(text.trim()).ok()?;
    Some(
        duration
            .as_secs()
            .saturating_add(u64::from(duration.subsec_nanos() > 0)),
    )
    .filter(|&all| all <= 30 * 86_400)
}
