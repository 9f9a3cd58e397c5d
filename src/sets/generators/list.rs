//! The list generator.

use gotmpl::Value;
use serde_json::Value as Json;

use crate::sets::fault::{Fault, Outcome};
use crate::sets::template::Renderer;
use crate::sets::values::{self, Dict, Entries};

pub fn of_list(list: &Json, renderer: &mut Renderer) -> Outcome<Vec<Dict>> {
    let mut elements =
        values::list_of_dicts(&list["elements"]).map_err(|fault| fault.within("`elements`"))?;
    if !renderer.is_go {
        elements = elements.iter().map(flat).collect::<Outcome<_>>()?;
    }
    // These are taken as they are, in either style.
    if let Some(text) = list["elementsYaml"].as_str() {
        let more = renderer
            .read_yaml(text)
            .and_then(|json| values::list_of_dicts(&json));
        elements.extend(more.map_err(|fault| fault.within("`elementsYaml`"))?);
    }
    Ok(elements)
}

fn flat(element: &Dict) -> Outcome<Dict> {
    let mut flat = Entries::new();
    for (key, value) in element.iter() {
        match (&**key, value) {
            ("values", Value::Map(values)) => {
                for (key, value) in values.iter() {
                    flat.insert(format!("values.{key}").into(), value.clone());
                }
            }
            ("values", _) => return Err(Fault::refused("an element's `values` is not a mapping")),
            _ => {
                flat.insert(key.clone(), value.clone());
            }
        }
    }
    match flat.iter().find(|(_, value)| value.as_str().is_none()) {
        Some((key, _)) => Err(Fault::refused(format!(
            "an element's `{key}` is not a string; quote it, or set `goTemplate: true`"
        ))),
        None => Ok(flat.into()),
    }
}
