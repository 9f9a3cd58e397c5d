//! Tells which Applications render alike, without rendering them.

use std::fs;
use std::path::Path;

use serde_json::{Value as Json, json};

use super::locate;
use crate::argocd::application::{ApplicationManifest, WrittenSource};
use crate::render::application::Renderer;
use crate::render::checkout::Checkout;
use crate::render::files::Files;
use crate::render::kind::SourceKind;
use crate::render::repositories::Repositories;
use crate::settings;
use crate::system::cache::digest;
use crate::system::paths;

/// A key that is equal only for Applications that render alike, but for the app's name in their
/// settings.
///
/// It looks into each source's directory, so it may fetch a repository. It never fetches a chart.
pub fn render_key(application: &ApplicationManifest, repositories: &Repositories) -> String {
    let mut parts = vec![json!([
        application.spec.destination.namespace(),
        application.spec.drops_default_blocks(),
        application.spec.has_source_list(),
        application.spec.sync_policy.sync_options,
    ])];
    for source in &application.sources {
        parts.push(describe(application, source, repositories));
    }
    digest(&[Json::from(parts).to_string()])
}

fn describe(
    application: &ApplicationManifest,
    source: &WrittenSource,
    repositories: &Repositories,
) -> Json {
    let mut written = source.yaml.to_json();
    // All the text in which a variable is expanded.
    let mut text = written.to_string();
    let mut root = None;
    let mut uses_name = false;
    if source.is_downloaded() {
        uses_name = source.release_name().is_none();
    } else if let Ok(found) = locate::root(application, source, repositories) {
        if !source.is_only_reference()
            && let Ok(directory) = locate::directory(source, &found)
        {
            let checkout = Checkout::of_repository(&paths::real(&directory), &found);
            text += &read_if_there(settings::file::NAME, &checkout);
            uses_name = directory_uses_name(&checkout, application, source, &mut text);
        }
        root = Some(found.display().to_string());
    }
    uses_name |= text
        .replace("ARGOCD_APP_NAMESPACE", "")
        .contains("ARGOCD_APP_NAME");
    let uses_project = text.contains("ARGOCD_APP_PROJECT_NAME");

    // Where the files are says more than how the URL and the revision are spelt.
    if root.is_some()
        && !text.contains("ARGOCD_APP_SOURCE")
        && let Some(fields) = written.as_object_mut()
    {
        fields.retain(|key, _| key != "repoURL" && key != "targetRevision");
    }
    json!([
        written,
        root,
        source.commit(),
        uses_name.then_some(application.key().to_string()),
        uses_project.then_some(application.spec.project()),
    ])
}

/// The text of a file in the checkout's directory. The render reports one that can't be read.
fn read_if_there(name: &str, checkout: &Checkout) -> String {
    if !checkout.absolute(Path::new(name)).exists() {
        return String::new();
    }
    let bytes = Files::new(checkout, None).read(Path::new(name));
    String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
}

/// Adds the text of the override file for all apps.
fn directory_uses_name(
    checkout: &Checkout,
    application: &ApplicationManifest,
    source: &WrittenSource,
    text: &mut String,
) -> bool {
    let entries = fs::read_dir(checkout.directory())
        .into_iter()
        .flatten()
        .flatten();
    let names: Vec<String> = entries
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .collect();
    let overrides = read_if_there(".argocd-source.yaml", checkout);
    text.push_str(&overrides);

    let own_end = format!("{}.yaml", application.key().name);
    let is_own_override =
        |name: &String| name.starts_with(".argocd-source-") && name.ends_with(&own_end);
    if names.iter().any(is_own_override) {
        // It may name any variable.
        text.push_str("ARGOCD_APP_PROJECT_NAME ARGOCD_APP_SOURCE");
        return true;
    }
    let kinds = SourceKind::of_files(&names);
    if !kinds.iter().any(|kind| matches!(kind, SourceKind::Helm)) {
        return false;
    }
    // A chart's release is called after the app.
    let has_release_name = source.release_name().is_some();
    match Renderer::of(source, application.spec.drops_default_blocks()) {
        _ if overrides.to_lowercase().contains("helm") => true,
        Renderer::Native(Some(SourceKind::Kustomize | SourceKind::Directory)) => false,
        _ => !has_release_name,
    }
}
