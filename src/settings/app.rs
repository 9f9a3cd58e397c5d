//! The settings that decide the order of one app, once its manifests are rendered.

use super::gates::GateSettings;
use super::order::OrderSettings;

#[derive(Clone, Debug, Default)]
pub struct AppSettings {
    pub context: AppContext,
    pub order: OrderSettings,
    pub gates: GateSettings,
}

/// What Argo CD knows of an app besides its source.
#[derive(Clone, Debug, Default)]
pub struct AppContext {
    pub name: Option<String>,
    /// The destination namespace.
    pub namespace: Option<String>,
    pub revision: Option<String>,
    /// What the destination cluster serves, as `group/version` and `group/version/Kind`.
    pub api_versions: Option<Vec<String>>,
    /// The sync options of the Application. Argo CD doesn't tell a plugin of them.
    pub sync_options: Vec<String>,
}
