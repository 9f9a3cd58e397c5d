//! The last step of the clusters and git generators.

use std::sync::Arc;

use gotmpl::Value;
use serde_json::Value as Json;

use crate::k8s::json;
use crate::sets::fault::Outcome;
use crate::sets::template::Renderer;
use crate::sets::values::{self, Dict, Entries};

/// Adds the generator's `values`, which may name the parameters but not each other.
pub fn with_values(own: Entries, generator: &Json, renderer: &mut Renderer) -> Outcome<Dict> {
    let own = Dict::new(own);
    renderer.spend(values::size(&[Value::Map(own.clone())])?)?;
    let mut rendered = Vec::new();
    for (key, template) in json::pairs(&generator["values"]) {
        rendered.push((key, renderer.render(template, &own)?));
    }
    let mut all = Arc::unwrap_or_clone(own);
    if !renderer.is_go {
        for (key, value) in rendered {
            all.insert(format!("values.{key}").into(), value.into());
        }
    } else if !rendered.is_empty() {
        all.insert("values".into(), values::string_map(rendered));
    }
    Ok(all.into())
}
