//! The clusters generator.

use std::collections::BTreeMap;

use gotmpl::Value;
use serde_json::Value as Json;

use super::parameters::with_values;
use super::selector;
use crate::argocd::application::{IN_CLUSTER, OWN_SERVER};
use crate::sets::budget::ITEM_BYTES;
use crate::sets::cluster::Cluster;
use crate::sets::fault::Outcome;
use crate::sets::names;
use crate::sets::template::Renderer;
use crate::sets::values::{self, Dict, Entries};

pub fn of_clusters(
    generator: &Json,
    known: &[Cluster],
    renderer: &mut Renderer,
) -> Outcome<Vec<Dict>> {
    let selector = selector::read_strictly(&generator["selector"])?;
    renderer.spend(known.len() * ITEM_BYTES)?;
    // Of Secrets with the same `name`, Argo CD keeps one.
    let mut selected = BTreeMap::new();
    for cluster in known {
        if selector.matches(|key| cluster.labels.get(key).map(String::as_str)) {
            selected.insert(&cluster.name, cluster);
        }
    }

    let mut generated = Vec::new();
    for cluster in selected.values() {
        let mut own = identity(&cluster.name, &cluster.server, &cluster.project);
        add_metadata(&mut own, cluster, renderer.is_go);
        generated.push(with_values(own, generator, renderer)?);
    }
    // Argo CD's own cluster needs no Secret, but without one no selector finds it.
    if selector.is_empty()
        && selected
            .values()
            .all(|cluster| cluster.server != OWN_SERVER)
    {
        let own = identity(IN_CLUSTER, OWN_SERVER, "");
        generated.push(with_values(own, generator, renderer)?);
    }

    if generator["flatList"] == true {
        let list = Value::List(generated.into_iter().map(Value::Map).collect());
        return Ok(vec![Entries::from([("clusters".into(), list)]).into()]);
    }
    Ok(generated)
}

fn identity(name: &str, server: &str, project: &str) -> Entries {
    Entries::from([
        ("name".into(), name.into()),
        ("nameNormalized".into(), names::normalize(name).into()),
        ("server".into(), server.into()),
        ("project".into(), project.into()),
    ])
}

fn add_metadata(parameters: &mut Entries, cluster: &Cluster, is_go: bool) {
    let mut metadata = Entries::new();
    for (field, map) in [
        ("labels", &cluster.labels),
        ("annotations", &cluster.annotations),
    ] {
        if !is_go {
            for (key, value) in map {
                parameters.insert(
                    format!("metadata.{field}.{key}").into(),
                    value.as_str().into(),
                );
            }
        } else if !map.is_empty() {
            metadata.insert(field.into(), values::string_map(map));
        }
    }
    if is_go {
        parameters.insert("metadata".into(), metadata.into());
    }
}
