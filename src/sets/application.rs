//! From a template and one set of parameters to the manifest that the controller would write.

use serde_json::{Value as Json, json};

use super::fault::{Fault, Outcome};
use super::template::Renderer;
use super::values::Dict;
use super::{names, patch, read, shape};
use crate::k8s::json;

const FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";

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
        if !preserves && read::is_empty(&app["metadata"]["finalizers"]) {
            app["metadata"]["finalizers"] = json!([FINALIZER]);
        }
    }
    app = shape::application(app)?;
    if let Some(patch) = spec["templatePatch"].as_str() {
        let text = renderer.render(patch, parameters)?;
        app = patch::apply(app, &text, renderer)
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
    if read::is_empty(&app["spec"]["project"]) {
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
