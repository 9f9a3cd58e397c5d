//! The plugin parameters of an Application.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::shape::Shape;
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
        let message = format!(
            "ARGOCD_APP_PARAMETERS is not a JSON list of parameters (column {})",
            error.column()
        );
        findings.push(
            Finding::error(Code::BadSetting, message)
                .help("Argo CD sets it; elsewhere, use `render`"),
        );
        None
    });
    for Parameter {
        name,
        string,
        array,
        map,
    } in parameters.unwrap_or_default()
    {
        let value = array.or(map).or(string).unwrap_or_default();
        match table::find(&name) {
            Some(setting) => {
                findings.extend(layer.set(setting, value, None).err().map(|fault| *fault))
            }
            None => findings.push(table::unknown("plugin parameter", &name)),
        }
    }
    layer
}

/// The settings as Argo CD's UI lists them. It shows the defaults, but never sends them back.
pub fn announcement() -> Json {
    let announce = |setting: &table::Setting| {
        let (collection, default) = match setting.shape {
            Shape::Switch => ("string", Some("false")),
            Shape::Choice(choices) => ("string", choices.first().copied()),
            Shape::Text | Shape::Duration | Shape::Document | Shape::Mapping => ("string", None),
            Shape::List(_) | Shape::Choices(_) | Shape::Mappings => ("array", None),
            Shape::Pairs(_) | Shape::Marked(_) => ("map", None),
        };
        let tooltip = match setting.shape {
            Shape::Choice(choices) => format!("{} ({})", setting.help, choices.join(", ")),
            _ => setting.help.to_owned(),
        };
        let mut parameter = json!({"name": setting.name, "title": setting.name, "tooltip": tooltip, "collectionType": collection});
        if let Some(default) = default {
            parameter["string"] = default.into();
        }
        parameter
    };
    table::SETTINGS.iter().map(announce).collect()
}
