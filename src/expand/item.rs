//! From the words of a `wait-for` item to what a gate has to ask the cluster.

use super::installers;
use crate::app::wait::{CrdName, Wait};
use crate::app::{App, Id};
use crate::argocd::kinds::{self, Kind};

pub const APPLICATIONS: &str = "applications.argoproj.io";
pub const CRDS: &str = "customresourcedefinitions.apiextensions.k8s.io";

/// One thing to wait for. Items that are spelt differently but mean the same are equal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    /// `plural.group`
    pub resource: String,
    /// `None` for a cluster-scoped object. Empty for the gate's own, where that is not known.
    pub namespace: Option<String>,
    pub name: String,
    /// Values of `kubectl wait --for`, in order.
    pub conditions: Vec<String>,
    /// `kubectl wait` fails at once on an unknown type, so a CRD that is not in this app has to be awaited first.
    pub awaits_type: bool,
}

pub struct Resolved {
    pub item: Item,
    /// The objects of this app that have to be applied before the gate can pass.
    pub targets: Vec<Id>,
}

/// `home` is the namespace of an item that names none, and `installed` all that `installs-crds` lists. An error is a
/// problem and its fix.
pub fn resolve(
    app: &App,
    wait: &Wait,
    home: &str,
    installed: &[&CrdName],
) -> Result<Resolved, (String, String)> {
    let kind = kind(app, wait, installed)?;
    let is_application = kind.resource() == APPLICATIONS;
    let served = app.settings.context.api_versions.as_ref();
    let serves = |list: &[String]| {
        list.iter()
            .any(|api| api.starts_with("argoproj.io/") && api.ends_with("/Application"))
    };
    if is_application && served.is_some_and(|list| !serves(list)) {
        let help = "a gate runs in the destination cluster; wait for one of that app's Deployments or CRDs instead";
        return Err((
            "the destination cluster has no Applications".to_owned(),
            help.to_owned(),
        ));
    }
    let cluster = kind.cluster && (kind.is_certain || wait.namespace.is_none());
    let namespace = (!cluster).then(|| wait.namespace.as_deref().unwrap_or(home).to_owned());
    let defaults: &[&str] = match kind.resource().as_str() {
        CRDS => &["condition=Established"],
        "deployments.apps" => &["condition=Available"],
        "jobs.batch" => &["condition=Complete"],
        _ if is_application => &[
            "jsonpath={.status.sync.status}=Synced",
            "jsonpath={.status.health.status}=Healthy",
        ],
        _ => &[],
    };
    // A condition fails at once on an object that doesn't exist yet.
    let conditions = match wait.condition.as_deref() {
        Some(only @ ("create" | "delete")) => vec![only],
        Some(condition) => vec!["create", condition],
        None => [&["create"], defaults].concat(),
    };

    let scope = namespace.as_deref().unwrap_or_default();
    let producer = || {
        (kind.resource() == "secrets")
            .then(|| app.producer(scope, &wait.name))
            .flatten()
    };
    let own = app
        .find(&kind.group, &kind.kind, scope, &wait.name)
        .filter(|&id| app[id].is_applied());
    if own.is_some() && conditions == ["delete"] {
        return Err((
            "this app creates that object, so it is never gone".to_owned(),
            "remove it or the wait".to_owned(),
        ));
    }
    let crd = app
        .kinds
        .find(&kind.group, &kind.kind)
        .and_then(|kind| app.crd(kind));
    let item = Item {
        resource: kind.resource(),
        namespace: namespace.clone(),
        name: own.map_or(&wait.name, |id| &app[id].name).clone(),
        conditions: conditions.into_iter().map(str::to_owned).collect(),
        awaits_type: kinds::is_custom(&kind.group)
            && !kinds::is_argocd(&kind.group, &kind.kind)
            && crd.is_none(),
    };
    Ok(Resolved {
        item,
        targets: own.or_else(producer).into_iter().chain(crd).collect(),
    })
}

/// RBAC needs the plural and the group, which kubectl would ask the cluster for.
fn kind(app: &App, wait: &Wait, installed: &[&CrdName]) -> Result<Kind, (String, String)> {
    let word = &wait.kind.word;
    let mut known: Vec<&Kind> = app
        .kinds
        .named(&wait.kind)
        .into_iter()
        .map(|id| &app.kinds[id])
        .collect();
    // As in kubectl, a built-in kind wins over a custom one of the same name.
    if known.iter().any(|kind| !kinds::is_custom(&kind.group)) {
        known.retain(|kind| !kinds::is_custom(&kind.group));
    }

    match (&known[..], &wait.kind.group) {
        ([kind], _) if kind.is_certain => Ok((*kind).clone()),
        ([kind], _) => {
            let plural = installed
                .iter()
                .find(|crd| installers::defines(crd, kind))
                .map_or(&kind.plural, |crd| &crd.plural);
            Ok(Kind {
                plural: plural.clone(),
                ..(*kind).clone()
            })
        }
        ([], Some(group)) if kinds::is_custom(group) => {
            let named = installed
                .iter()
                .find(|crd| crd.group == *group && crd.plural == *word)
                .and_then(|crd| crd.kind.as_deref());
            let mut kind = Kind::guessed(group, named.unwrap_or(word));
            if word.starts_with(|c: char| c.is_ascii_lowercase()) {
                kind.plural.clone_from(word);
            }
            Ok(kind)
        }
        ([], _) => {
            let near = crate::finding::words::nearest(
                word,
                app.kinds.iter().map(|kind| kind.kind.as_str()),
            );
            let near = near
                .map(|near| format!("did you mean `{near}`? If not, "))
                .unwrap_or_default();
            Err((
                format!("the type `{word}` is not known here"),
                format!("{near}write it as `plural.group`"),
            ))
        }
        (several, _) => {
            let names: Vec<String> = several
                .iter()
                .map(|kind| format!("`{}`", kind.resource()))
                .collect();
            Err((
                format!("`{word}` is the name of several types"),
                format!("write {}", names.join(" or ")),
            ))
        }
    }
}
