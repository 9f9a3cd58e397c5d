//! The plugin parameters of an Application.

use serde::Deserialize;
use serde_json::Value as Json;

use super::{Layer, table};
use crate::argocd::environment::Environment;
use crate::finding::{Code, Finding};

#[derive(Deserialize)]
struct Parameter {
    name: String,
    string: Option<Json>,
    array: Option<Json>,
    map: Option<Json>,
}

/// Reads `ARGOCD_APP_PARAMETERS`, which is `null` for an app without parameters.
pub fn read(environment: &Environment, findings: &mut Vec<Finding>) -> Layer {
    let mut layer = Layer::default();
    let text = environment.get("ARGOCD_APP_PARAMETERS").unwrap_or("null");
    let parameters: Option<Vec<Parameter>> = serde_json::from_str(text).unwrap_or_else(|error| {
        let message = format!("ARGOCD_APP_PARAMETERS is not a JSON list of parameters (column {})", error.column());
        findings.push(Finding::error(Code::BadSetting, message).help("Argo CD sets it; elsewhere, use `render`"));
        None
    });
    for Parameter { name, string, array, map } in parameters.unwrap_or_default() {
        let value = array.or(map).or(string).unwrap_or_default();
        match table::find(&name) {
            Some(setting) => findings.extend(layer.set(setting, value, None).err().map(|fault| *fault)),
            None => findings.push(table::unknown("plugin parameter", &name)),
        }
    }
    layer
}
