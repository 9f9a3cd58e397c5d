//! An app's settings, from flags, plugin parameters and `.argocd-dag.yaml`, and the operator's.
//!
//! Each of an app's three is read into a [`Layer`] by the rows of [`table`]. Later layers beat
//! earlier ones, and [`resolve`] sorts the result by the stage that needs it.

pub mod app;
pub mod file;
mod layer;
pub mod parameters;
pub mod repository;
mod setting;
pub mod shape;
pub mod table;

use crate::argocd::environment::BuildEnvironment;

pub use app::{
    AppContext, AppSettings, Bystanders, ExistingWaves, GateSettings, Infer, MissingRefs,
    OperatorSettings, OrderApps, OrderSettings, Schedule, SourceSettings,
};
pub use layer::{Layer, RuleList};
pub use setting::{ForeignKey, Setting};
pub use shape::seconds;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub source: SourceSettings,
    pub app: AppSettings,
}

/// Argo CD's environment, and over it each layer in turn.
pub fn resolve(mut environment: BuildEnvironment, layers: Vec<Layer>) -> Settings {
    let mut merged = Layer::default();
    for layer in layers {
        merged.overlay(layer);
    }
    environment.app_name = merged.text(Setting::AppName).or(environment.app_name);
    environment.namespace = merged.text(Setting::Namespace).or(environment.namespace);
    environment.revision = merged.text(Setting::Revision).or(environment.revision);
    let app = AppSettings {
        context: AppContext {
            name: environment.app_name.clone(),
            namespace: environment.namespace.clone(),
            revision: environment.revision.clone(),
            api_versions: environment.api_versions.clone(),
            sync_options: environment.sync_options.clone().unwrap_or_default(),
            has_application: environment.sync_options.is_some(),
        },
        order: OrderSettings::from_layer(&merged),
        gates: GateSettings::from_layer(&merged),
    };
    Settings {
        source: SourceSettings::from_layer(&merged, environment),
        app,
    }
}
