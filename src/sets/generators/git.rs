//! The git generator, for directories and for files.

use std::collections::BTreeSet;
use std::path::PathBuf;

use gotmpl::Value;
use serde_json::Value as Json;

use super::parameters::with_values;
use super::repository::Repository;
use crate::k8s::json;
use crate::sets::budget::{self, CANDIDATES};
use crate::sets::fault::{Fault, Outcome};
use crate::sets::names;
use crate::sets::template::Renderer;
use crate::sets::values::{self, Dict, Entries};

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
