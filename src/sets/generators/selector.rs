//! Label selectors, with the checks that the controller makes.

use serde_json::Value as Json;

use crate::k8s::selector::{Requirement, Selector};
use crate::sets::fault::{Fault, Outcome};
use crate::sets::{names, read};

/// Values may be any text, such as a cluster's URL.
pub fn read(written: &Json) -> Outcome<Selector> {
    let mut requirements = Vec::new();
    for (key, value) in read::pairs(&written["matchLabels"]) {
        requirements.push(Requirement {
            key: key.to_owned(),
            values: Some(vec![value.to_owned()]),
            negated: false,
        });
    }
    for expression in read::items(&written["matchExpressions"]) {
        let operator = read::text(&expression["operator"]);
        let values = read::items(&expression["values"]).iter();
        let values: Vec<String> = values.map(|value| read::text(value).to_owned()).collect();
        let values = match operator {
            "In" | "NotIn" if !values.is_empty() => Some(values),
            "Exists" | "DoesNotExist" if values.is_empty() => None,
            _ => {
                let message = "an operator is `In` or `NotIn` with values, or `Exists` or \
                               `DoesNotExist` without";
                return Err(Fault::refused(message).at_text(operator));
            }
        };
        requirements.push(Requirement {
            key: read::text(&expression["key"]).to_owned(),
            values,
            negated: operator.contains("Not"),
        });
    }
    for Requirement { key, .. } in &requirements {
        if !names::is_label_key(key) {
            let message = format!("`{key}` is not valid as the key of a selector");
            return Err(Fault::refused(message).at_text(key));
        }
    }
    Ok(Selector { requirements })
}

/// For real labels, whose values are checked too.
pub fn read_strictly(written: &Json) -> Outcome<Selector> {
    let selector = read(written)?;
    for requirement in &selector.requirements {
        for value in requirement.values.iter().flatten() {
            if !names::is_label_value(value) {
                let message = format!("`{value}` is not valid as the value of a label");
                return Err(Fault::refused(message).at_text(value));
            }
        }
    }
    Ok(selector)
}
