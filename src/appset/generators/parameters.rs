//! The generators that give parameters of their own: list, clusters and git.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use gotmpl::Value;
use serde_json::Value as Json;

use super::repository::Repository;
use super::selector;
use crate::appset::cluster::Cluster;
use crate::argocd::application::{IN_CLUSTER, OWN_SERVER};
use crate::gotemplate::budget::{self, CANDIDATES, Fault, ITEM_BYTES, Outcome};
use crate::gotemplate::values::{self, Dict, Entries};
use crate::gotemplate::{Renderer, names};
use crate::k8s::json;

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

/// A selector that matches no cluster is added to `unmatched`.
pub fn of_clusters(
    generator: &Json,
    known: &[Cluster],
    unmatched: &mut BTreeSet<String>,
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

    if selected.is_empty() && !selector.is_empty() {
        unmatched.insert(selector.to_string());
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

pub fn of_git(
    generator: &Json,
    repository: &Repository,
    touched: &mut BTreeSet<PathBuf>,
    renderer: &mut Renderer,
) -> Outcome<Vec<Dict>> {
    let mut generated = Vec::new();
    // If a generator has both directories and files, only the directories count.
    if let Some(patterns) = generator.get("directories") {
        for directory in chosen(patterns, |pattern| Ok(repository.directories(pattern)))? {
            let mut own = Entries::new();
            add_path(&mut own, directory, None, generator, renderer.is_go);
            generated.push(with_values(own, generator, renderer)?);
        }
        return Ok(generated);
    }
    let Some(patterns) = generator.get("files") else {
        return Err(Fault::refused(
            "a git generator needs `directories` or `files`",
        ));
    };
    for file in chosen(patterns, |pattern| repository.files(pattern))? {
        let bytes = repository.read(file, touched)?;
        renderer.spend(bytes.len())?;
        let (directory, name) = file.rsplit_once('/').unwrap_or((".", file));
        for object in objects(bytes, renderer).map_err(|fault| fault.within(file))? {
            let mut own = if renderer.is_go {
                Entries::clone(&object)
            } else {
                values::flatten(&object).map_err(|fault| fault.within(file))?
            };
            add_path(&mut own, directory, Some(name), generator, renderer.is_go);
            generated.push(with_values(own, generator, renderer)?);
        }
        budget::check_count(generated.len(), CANDIDATES)?;
    }
    Ok(generated)
}

/// An exclusion wins, wherever it stands.
fn chosen<'r>(
    patterns: &Json,
    find: impl Fn(&str) -> Outcome<Vec<&'r str>>,
) -> Outcome<BTreeSet<&'r str>> {
    let (mut included, mut excluded) = (BTreeSet::new(), BTreeSet::new());
    for item in json::items(patterns) {
        let pattern = json::text(&item["path"]);
        let found = find(pattern).map_err(|fault| fault.at_text(pattern))?;
        if item["exclude"] == true {
            excluded.extend(found);
        } else {
            included.extend(found);
        }
    }
    Ok(&included - &excluded)
}

/// A file holds one mapping, which may be empty, or a list of them.
fn objects(bytes: Vec<u8>, renderer: &mut Renderer) -> Outcome<Vec<Dict>> {
    match renderer.read_yaml(bytes)? {
        list @ Json::Array(_) => values::list_of_dicts(&list),
        one @ (Json::Object(_) | Json::Null) => values::list_of_dicts(&Json::Array(vec![one])),
        _ => Err(Fault::refused("it is not a mapping, nor a list of them")),
    }
}

fn add_path(own: &mut Entries, directory: &str, file: Option<&str>, generator: &Json, is_go: bool) {
    let basename = directory.rsplit('/').next().unwrap_or(directory);
    let mut parts = Entries::new();
    for (key, name) in [("basename", Some(basename)), ("filename", file)] {
        if let Some(name) = name {
            parts.insert(key.into(), name.into());
            parts.insert(
                format!("{key}Normalized").into(),
                names::normalize(name).into(),
            );
        }
    }
    let prefix = generator["pathParamPrefix"]
        .as_str()
        .filter(|text| !text.is_empty());

    if is_go {
        let segments = directory.split('/').map(Value::from).collect();
        parts.insert("segments".into(), Value::List(segments));
        parts.insert("path".into(), directory.into());
        match prefix {
            Some(prefix) => {
                let inner = Entries::from([("path".into(), parts.into())]);
                own.insert(prefix.into(), inner.into())
            }
            None => own.insert("path".into(), parts.into()),
        };
        return;
    }
    let path = prefix.map_or("path".to_owned(), |prefix| format!("{prefix}.path"));
    for (key, value) in parts {
        own.insert(format!("{path}.{key}").into(), value);
    }
    for (position, segment) in directory.split('/').enumerate() {
        own.insert(format!("{path}[{position}]").into(), segment.into());
    }
    own.insert(path.into(), directory.into());
}

/// Adds the generator's `values`, which may name the parameters but not each other.
fn with_values(own: Entries, generator: &Json, renderer: &mut Renderer) -> Outcome<Dict> {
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
