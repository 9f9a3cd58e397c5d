//! Which apps take part in a run.

use std::collections::{BTreeMap, HashMap};

use super::entry::{Entry, Outcome, Role, Stage};
use super::world::World;
use crate::app_deps::Visit;
use crate::argocd::application::AppKey;
use crate::cluster::live_app::LiveApp;
use crate::k8s::selector::Selector;
use crate::status::{Selection, SelectionError};

pub type Entries = BTreeMap<AppKey, Entry>;

/// What the user has asked for, beside the apps that they named.
#[derive(Clone, Default)]
pub struct Request {
    pub selector: Option<Selector>,
    /// No dependency is synced that was not chosen.
    pub only: bool,
    pub with_dependents: bool,
    pub with_children: bool,
    pub prune: bool,
    pub at_once: Option<usize>,
    pub cross_namespace: bool,
}

/// The apps that the user has chosen. It is empty if the selector matches none.
pub fn choose(
    world: &World,
    selection: &Selection,
    request: &Request,
) -> Result<Entries, SelectionError> {
    let mut chosen = selection.resolve(world.snapshot)?;
    let role = if selection.names.is_empty() {
        Role::Chosen
    } else {
        Role::Named
    };
    if let Some(selector) = &request.selector {
        chosen.retain(|app| selector.matches(|key| app.node.label(key)));
    }
    let mut entries = Entries::new();
    for app in &chosen {
        add(&mut entries, world, app, role, false);
    }
    for app in chosen.iter().filter(|_| request.with_dependents) {
        for dependent in world.graph(app).with_dependents(world.member(app)) {
            add(
                &mut entries,
                world,
                &world.snapshot.apps[&dependent.key],
                Role::Chosen,
                false,
            );
        }
    }
    Ok(entries)
}

/// Adds the apps that the chosen ones make, directly or through a set. Returns whether any is new.
pub fn add_children(entries: &mut Entries, world: &World, is_late: bool) -> bool {
    let mut has_new = false;
    for app in world.snapshot.apps.values() {
        let is_chosen = |key: &AppKey| entries.get(key).is_some_and(|it| it.role >= Role::Chosen);
        if !is_chosen(app.key())
            && world
                .parents
                .ancestors(app.key())
                .iter()
                .any(|parent| is_chosen(parent.app.key()))
        {
            has_new |= add(entries, world, app, Role::Chosen, is_late);
        }
    }
    has_new
}

/// Adds what the chosen apps depend on, at any distance.
pub fn add_dependencies(entries: &mut Entries, world: &World, is_late: bool) {
    let chosen = entries.iter().filter(|(_, it)| it.role >= Role::Chosen);
    let mut open: Vec<&LiveApp> = chosen.filter_map(|(key, _)| world.app(key)).collect();
    // An app that is reached in one role is followed again only in a stronger one.
    let mut reached: HashMap<&AppKey, Role> = HashMap::new();
    while let Some(app) = open.pop() {
        let role = match world.member(app).waits_only_for_changes() {
            true => Role::LenientDependency,
            false => Role::Dependency,
        };
        world.walk_dependencies(app, |dependency| {
            let known = reached.get(dependency.key()).copied();
            if known >= Some(role) {
                return Visit::NoFurther;
            }
            reached.insert(dependency.key(), role);
            add(entries, world, dependency, role, is_late);
            // If it is to be synced, its own `hold` says what that waits for.
            if known.is_none() && dependency.holds_up(world.member(app)) {
                open.push(dependency);
            }
            Visit::Through
        });
    }
}

/// Returns whether the app is new to the run, or has a stronger role in it.
fn add(entries: &mut Entries, world: &World, app: &LiveApp, role: Role, is_late: bool) -> bool {
    if role == Role::Chosen && app.is_being_deleted() {
        return false;
    }
    match entries.get_mut(app.key()) {
        Some(entry) if entry.role >= role => return false,
        // It may have passed only because nothing asked for more.
        Some(entry)
            if entry.role == Role::LenientDependency
                && entry.stage == Stage::Ended(Outcome::Ready) =>
        {
            *entry = Entry::new(app, role, is_late, world.now);
        }
        Some(entry) => entry.role = role,
        None => _ = entries.insert(app.key().clone(), Entry::new(app, role, is_late, world.now)),
    }
    true
}
