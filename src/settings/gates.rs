//! The settings of gates, the Jobs that wait for something outside the app.

use super::layer::Layer;
use super::setting::Setting;
use crate::finding::Span;

#[derive(Clone, Debug, Default)]
pub struct GateSettings {
    pub wait_for: Vec<String>,
    /// Where the settings file gave `wait-for`, if that is the value in force.
    pub wait_for_span: Option<Span>,
    pub image: Option<String>,
    /// The timeout of a gate, in seconds.
    pub timeout: Option<u64>,
    pub service_account: Option<String>,
    pub service_account_span: Option<Span>,
}

impl GateSettings {
    pub(super) fn from_layer(layer: &Layer) -> Self {
        Self {
            wait_for: layer.list(Setting::WaitFor),
            wait_for_span: layer.span(Setting::WaitFor),
            image: layer.text(Setting::GateImage),
            timeout: layer.seconds(Setting::GateTimeout),
            service_account: layer.text(Setting::GateServiceAccount),
            service_account_span: layer.span(Setting::GateServiceAccount),
        }
    }
}
