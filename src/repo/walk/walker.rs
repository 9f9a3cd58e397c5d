//! Walks each environment, joins their apps in one tree, and names them.

use std::collections::HashMap;

use super::environment::Walker;
use super::render::Renders;
use super::request::{Request, Roots};
use super::search;
use crate::appset::Checkouts;
use crate::declare::key::Key;
use crate::finding::Finding;
use crate::repo::tree::{ByApp, Environment, RepoApp, Tree};
use crate::settings::{self, OrderSettings};
use crate::waves::allowed_codes;

/// Stack size for render threads. It matches the main thread's, because they run the same recursive
/// code.
const STACK_BYTES: usize = 8 << 20;

#[tracing::instrument(name = "walk", skip_all)]
pub fn walk(request: Request) -> Tree {
    // The threads mostly wait for Helm and Kustomize, so each core gets one.
    let pool = rayon::ThreadPoolBuilder::new()
        .stack_size(STACK_BYTES)
        .build();
    match pool {
        Ok(pool) => pool.install(|| walk_environments(request)),
        Err(_) => walk_environments(request),
    }
}

fn walk_environments(request: Request) -> Tree {
    let checkouts = Checkouts::new(|url, revision| {
        let found = request.repositories.checkout(url, revision);
        found.map_err(|error| error.to_string())
    });
    let mut walker = Walker {
        is_searching: true,
        request,
        renders: Renders::new(request),
        checkouts: &checkouts,
    };
    let mut tree = Tree {
        has_all_apps: true,
        ..Tree::default()
    };
    let environments = match request.roots {
        Roots::Given(environments) => environments.clone(),
        Roots::Unknown(query) => match search::roots(&mut walker, query) {
            Ok((environments, search)) => {
                tree.search = Some(search);
                environments
            }
            Err(error) => return Tree::failed(*error),
        },
    };
    walker.is_searching = false;
    for environment in environments {
        let part = walker.walk(&environment);
        append(&mut tree, part, environment);
    }
    if request.needs_an_app {
        let error = search::error_if_nothing_was_read(&tree);
        tree.findings.extend(error.map(|error| (None, error)));
    }
    if !tree.apps.is_empty() || tree.unreadable.is_empty() {
        read_settings(&mut tree, &walker);
    }
    make_unique(&mut tree);
    tree.renders = walker.renders.log;
    tree
}

fn append(tree: &mut Tree, part: Tree, environment: Environment) {
    if part.apps.iter().all(|app| app.render.error.is_some()) {
        let of_apps = part.apps.iter().flat_map(|app| &app.render.error);
        let of_roots = part.findings.iter().map(|(_, finding)| finding);
        let mut errors = of_roots.filter(|it| it.is_error()).chain(of_apps);
        tree.unreadable.extend(errors.next().cloned());
    }
    let offset = tree.apps.len();
    let prefix = |cluster: &mut String| {
        if environment.is_one_of_several {
            *cluster = format!("{}/{cluster}", environment.name);
        }
    };
    for mut app in part.apps {
        app.environment = tree.environments.len();
        app.parent = app.parent.map(|(parent, object)| (parent + offset, object));
        prefix(&mut app.cluster);
        if let Some(spec) = &mut app.spec {
            prefix(&mut spec.argocd_cluster);
        }
        tree.apps.push(app);
    }
    for (app, finding) in part.findings {
        tree.findings.push((app.map(|app| app + offset), finding));
    }
    tree.has_all_apps &= part.has_all_apps;
    tree.has_too_many_apps |= part.has_too_many_apps;
    tree.touched.extend(part.touched);
    tree.environments.push(environment);
}

fn read_settings(tree: &mut Tree, walker: &Walker) {
    let mut findings = Vec::new();
    let (settings, touched) = walker.read_settings(tree, &mut findings);
    tree.touched.extend(touched);
    tree.settings = settings;
    let root = tree.apps.first();
    if root.is_some() {
        allowed_codes(&tree.settings, &mut findings);
    }
    // The root's own render has read the same files, if it goes through the plugin.
    if root.is_none_or(|root| root.render.error.is_none()) {
        findings.retain(Finding::is_error);
        tree.findings
            .extend(findings.into_iter().map(|finding| (None, finding)));
    }

    let takes = durations(&tree.settings);
    for app in &mut tree.apps {
        app.takes = takes.get(app.name.as_str()).copied().or(app.takes);
    }
}

/// The `takes` of `Application/NAME` under `objects`, which here holds for an app at any depth.
fn durations(settings: &OrderSettings) -> HashMap<&str, u64> {
    let mut durations = HashMap::new();
    for entry in &settings.objects {
        let Some(path) = entry
            .reference
            .trim_end_matches('?')
            .strip_prefix("Application/")
        else {
            continue;
        };
        let name = path.rsplit('/').next().unwrap_or(path);
        for annotation in &entry.annotations {
            if Key::named(&annotation.key) == Some(Key::Takes) {
                durations.extend(settings::seconds(annotation.text.trim()).map(|it| (name, it)));
            }
        }
    }
    durations
}

/// Gives each app a unique name. Each starts with its own, and gets a longer one while another app
/// has the same.
fn make_unique(tree: &mut Tree) {
    let environments = &tree.environments;
    let mut homes: HashMap<String, (usize, bool)> = HashMap::new();
    for app in &tree.apps {
        let (first, is_in_several) = homes
            .entry(app.name.clone())
            .or_insert((app.environment, false));
        *is_in_several |= *first != app.environment;
    }
    for app in tree.apps.iter_mut().filter(|app| homes[&app.name].1) {
        app.name = format!("{}/{}", environments[app.environment].name, app.name);
    }

    let apps = &mut tree.apps;
    rename_namesakes(apps, |app| {
        app.spec.is_none().then(|| format!("{} (root)", app.name))
    });
    rename_namesakes(apps, |app| Some(app.spec.as_ref()?.key().to_string()));
    rename_namesakes(apps, |app| {
        let cluster = &app.spec.as_ref()?.argocd_cluster;
        Some(format!("{cluster}/{}", app.name))
    });
}

fn rename_namesakes(apps: &mut ByApp<RepoApp>, rename: fn(&RepoApp) -> Option<String>) {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for app in apps.iter() {
        *counts.entry(app.name.clone()).or_default() += 1;
    }
    for app in apps.iter_mut().filter(|app| counts[&app.name] > 1) {
        if let Some(name) = rename(app) {
            app.name = name;
        }
    }
}
