//! From a template and one set of parameters to the manifest that the controller would write, with
//! a generator's own `template` and `templatePatch`.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value as Json, json};

use super::shape;
use crate::argocd::application::RESOURCES_FINALIZER;
use crate::gotemplate::budget::{Fault, Outcome};
use crate::gotemplate::values::{self, Dict};
use crate::gotemplate::{Renderer, names};
use crate::k8s::json;

/// Fields that Argo CD overlooks when it asks whether a tool's block is empty.
const OVERLOOKED: [(&str, &[&str]); 2] = [
    ("helm", &[]),
    (
        "kustomize",
        &[
            "commonAnnotationsEnvsubst",
            "forceCommonAnnotations",
            "forceCommonLabels",
            "labelIncludeTemplates",
            "labelWithoutSelector",
        ],
    ),
];

/// `spec` is the set's.
pub fn generate(
    template: &Json,
    parameters: &Dict,
    spec: &Json,
    namespace: Option<&str>,
    renderer: &mut Renderer,
) -> Outcome<Json> {
    let mut app = template.clone();
    // With no parameters the controller takes the template as it is.
    if !parameters.is_empty() {
        app = renderer.render_all(template, parameters)?;
        let preserves = spec["syncPolicy"]["preserveResourcesOnDeletion"] == true;
        if !preserves && values::is_empty(&app["metadata"]["finalizers"]) {
            app["metadata"]["finalizers"] = json!([RESOURCES_FINALIZER]);
        }
    }
    app = shape::application(app)?;
    if let Some(patch) = spec["templatePatch"].as_str() {
        let text = renderer.render(patch, parameters)?;
        app = apply_patch(app, &text, renderer)
            .map_err(|fault| fault.within("the rendered `templatePatch`").at_text(patch))?;
    }
    renderer.keep(&app)?;

    let mut metadata = app["metadata"]
        .take()
        .as_object()
        .cloned()
        .unwrap_or_default();
    match namespace {
        Some(namespace) => metadata.insert("namespace".into(), namespace.into()),
        None => metadata.remove("namespace"),
    };
    let mut spec = app["spec"].take();
    drop_empty_blocks(&mut spec);
    let mut manifest = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application"});
    manifest["metadata"] = metadata.into();
    manifest["spec"] = spec;
    manifest.sort_all_objects();
    Ok(manifest)
}

/// Removes empty `helm`, `kustomize` and `directory` blocks, since even an empty one would say what
/// sort of source it is. Argo CD leaves `sources` as they are.
fn drop_empty_blocks(spec: &mut Json) {
    let has_sources = spec.get("sources").is_some();
    remove_if_only(spec, "syncPolicy", &[]);
    let Some(source) = spec.get_mut("source").filter(|_| !has_sources) else {
        return;
    };
    for (tool, overlooked) in OVERLOOKED {
        remove_if_only(source, tool, overlooked);
    }
    if let Some(directory) = source.get_mut("directory") {
        remove_if_only(directory, "jsonnet", &[]);
    }
    remove_if_only(source, "directory", &[]);
}

fn remove_if_only(parent: &mut Json, block: &str, keys: &[&str]) {
    if let Json::Object(parent) = parent
        && let Some(Json::Object(fields)) = parent.get(block)
        && fields.keys().all(|key| keys.contains(&key.as_str()))
    {
        parent.remove(block);
    }
}

pub fn name(app: &Json) -> &str {
    json::text(&app["metadata"]["name"])
}

/// Whether the controller and the API server would take it, as far as the manifest alone tells.
pub fn validate(app: &Json) -> Outcome<()> {
    if !names::is_object_name(name(app)) {
        return Err(Fault::refused(
            "a name may hold only lower-case letters, digits, `-` and `.`",
        ));
    }
    for (key, value) in json::pairs(&app["metadata"]["labels"]) {
        if !names::is_label_key(key) || !names::is_label_value(value) {
            return Err(Fault::refused(format!("the label `{key}` is not valid")));
        }
    }
    for (key, _) in json::pairs(&app["metadata"]["annotations"]) {
        if !names::is_label_key(&key.to_lowercase()) {
            let message = format!("`{key}` is not valid as the key of an annotation");
            return Err(Fault::refused(message));
        }
    }
    if values::is_empty(&app["spec"]["project"]) {
        return Err(Fault::refused("`project` is empty"));
    }
    let destination = &app["spec"]["destination"];
    if destination.get("name").is_some() == destination.get("server").is_some() {
        return Err(Fault::refused(
            "`destination` must have either `name` or `server`",
        ));
    }
    Ok(())
}

/// Argo CD keeps it as bytes, and knows no fields in it.
const VALUES_OBJECT: &str = "valuesObject";

/// Gives what is empty in a generator's template the value that it has in the set's.
pub fn fill_in(own: &mut Json, base: &Json) {
    let (Json::Object(own), Json::Object(base)) = (&mut *own, base) else {
        if values::is_empty(own) {
            *own = base.clone();
        }
        return;
    };
    for (key, value) in base {
        if key != VALUES_OBJECT || !own.contains_key(key) {
            fill_in(own.entry(key).or_insert(Json::Null), value);
        }
    }
}

/// Applies a rendered `templatePatch`, which is a strategic merge patch.
pub fn apply_patch(mut app: Json, text: &str, renderer: &mut Renderer) -> Outcome<Json> {
    let patch = if text.trim_start().starts_with('{') {
        serde_json::from_str(text).map_err(|error| {
            Fault::refused(format!("it starts with `{{`, but is not JSON: {error}"))
        })?
    } else {
        renderer.read_yaml(text)?
    };
    let patch = match patch {
        Json::Null => return Ok(app),
        Json::Object(patch) => patch,
        _ => return Err(Fault::refused("it is not a mapping")),
    };
    let project = app["spec"]["project"].clone();
    merge(&mut app, patch, false)?;
    let mut app = shape::application(app)?;
    // Argo CD lets no patch move an app to another project.
    app["spec"]["project"] = project;
    Ok(app)
}

fn merge(target: &mut Json, mut patch: Map<String, Json>, is_in_values: bool) -> Outcome<()> {
    if let Some(directive) = patch.remove("$patch") {
        *target = match json::text(&directive) {
            "replace" => patch.into(),
            "delete" => Map::new().into(),
            _ => return Err(Fault::refused("`$patch` must be `replace` or `delete`")),
        };
        return Ok(());
    }
    let Json::Object(target) = target else {
        return Ok(());
    };
    for (key, value) in patch {
        if is_directive(&key) {
            let message = format!("the directive `{key}` is not evaluated");
            return Err(Fault::unevaluated(message));
        }
        match (target.get_mut(&key), value) {
            (_, Json::Null) => {
                target.remove(&key);
            }
            (Some(Json::Object(_)), Json::Object(_)) | (Some(Json::Array(_)), Json::Array(_))
                if is_in_values =>
            {
                return Err(Fault::refused(format!(
                    "Argo CD can't merge `{key}` of `{VALUES_OBJECT}` with the template's; \
                     write it in one of the two"
                )));
            }
            (Some(old @ Json::Object(_)), Json::Object(new)) => {
                merge(old, new, key == VALUES_OBJECT)?;
            }
            (Some(Json::Array(old)), Json::Array(new)) if key == "finalizers" => {
                *old = unite(old, new);
            }
            (_, value) => match without_directives(value) {
                Some(value) => {
                    target.insert(key, value);
                }
                None => {
                    target.remove(&key);
                }
            },
        }
    }
    Ok(())
}

/// New items come first, but old ones keep their order.
fn unite(old: &[Json], new: Vec<Json>) -> Vec<Json> {
    let named: HashSet<&Json> = new.iter().collect();
    let places: HashMap<&Json, usize> = old.iter().zip(0..).collect();
    let mut others = old.iter().filter(|item| !named.contains(item)).peekable();
    let mut united = Vec::new();
    for item in &new {
        let place = places.get(item).copied().unwrap_or_default();
        while let Some(other) = others.next_if(|other| places[other] < place) {
            united.push(other.clone());
        }
        united.push(item.clone());
    }
    united.extend(others.cloned());
    united
}

fn is_directive(key: &str) -> bool {
    key == "$retainKeys"
        || key.starts_with("$setElementOrder/")
        || key.starts_with("$deleteFromPrimitiveList/")
}

/// A part that has nothing to be merged with loses its nulls, and each mapping with a `$patch`.
fn without_directives(value: Json) -> Option<Json> {
    match value {
        Json::Object(map) if map.contains_key("$patch") => None,
        Json::Object(map) => {
            let entries = map.into_iter().filter(|(_, value)| !value.is_null());
            let entries =
                entries.filter_map(|(key, value)| Some((key, without_directives(value)?)));
            Some(entries.collect())
        }
        Json::Array(items) => Some(items.into_iter().filter_map(without_directives).collect()),
        scalar => Some(scalar),
    }
}
