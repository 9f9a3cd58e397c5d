//! The plugin parameters of an Application.

use serde_json::{Value as Json, json};

use super::layer::{Layer, unknown_name};
use super::setting::Setting;
use super::shape::Shape;
use super::table::{ROWS, Row};
use crate::argocd::application::Parameters;
use crate::finding::{Code, Finding};

pub fn read(parameters: Parameters, findings: &mut Vec<Finding>) -> Layer {
    let mut layer = Layer::default();
    let parameters = match parameters {
        Ok(parameters) => parameters,
        Err(error) => {
            let finding = Finding::error(Code::BadSetting, error.to_string());
            findings.push(finding.help("Argo CD sets it; elsewhere, use `render`"));
            return layer;
        }
    };
    for parameter in parameters {
        let Some(setting) = Setting::named(&parameter.name) else {
            findings.push(unknown_name("plugin parameter", &parameter.name));
            continue;
        };
        let value = parameter.array.or(parameter.map).or(parameter.string);
        if let Err(error) = layer.set(setting, value.unwrap_or_default(), None) {
            findings.push(error.into_finding());
        }
    }
    layer
}

/// The settings as Argo CD's UI lists them. It shows the defaults, but never sends them back.
pub fn announcement() -> Json {
    ROWS.iter().map(announce).collect()
}

fn announce(row: &Row) -> Json {
    let collection_type = match row.shape {
        Shape::Text
        | Shape::Duration
        | Shape::Switch
        | Shape::Choice(_)
        | Shape::Document
        | Shape::Mapping => "string",
        Shape::List(_) | Shape::Choices(_) | Shape::Mappings => "array",
        Shape::Pairs(_) | Shape::MarkedPairs(_) => "map",
    };
    let mut parameter = json!({
        "name": row.name,
        "title": row.name,
        "tooltip": row.help,
        "collectionType": collection_type,
    });
    match row.shape {
        Shape::Switch => parameter["string"] = "false".into(),
        Shape::Choice(choices) => {
            parameter["tooltip"] = format!("{} ({})", row.help, choices.join(", ")).into();
            parameter["string"] = choices[0].into();
        }
        _ => {}
    }
    parameter
}
