//! An app's settings, from flags, plugin parameters and `.argocd-dag.yaml`, and the operator's.
//!
//! Each of an app's three is read into a [`Layer`] by the rows of [`table`]. Later layers beat
//! earlier ones, and [`resolve`] sorts the result by the stage that needs it.

mod app;
mod duration;
pub mod file;
mod foreign_key;
mod gates;
mod layer;
mod objects;
pub mod operator;
mod order;
pub mod parameters;
mod rule_list;
mod setting;
pub mod shape;
pub mod source;
pub mod table;
mod unknown;

pub use self::app::{AppContext, AppSettings};
pub use self::duration::seconds;
pub use self::foreign_key::ForeignKey;
pub use self::gates::GateSettings;
pub use self::layer::Layer;
pub use self::operator::OperatorSettings;
pub use self::order::{
    Bystanders, ExistingWaves, Infer, MissingRefs, OrderApps, OrderSettings, Schedule,
};
pub use self::rule_list::RuleList;
pub use self::setting::Setting;
pub use self::source::SourceSettings;
use crate::argocd::environment::BuildEnvironment;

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
            sync_options: environment.sync_options.clone(),
        },
        order: OrderSettings::from_layer(&merged),
        gates: GateSettings::from_layer(&merged),
    };
    Settings {
        source: SourceSettings::from_layer(&merged, environment),
        app,
    }
}
