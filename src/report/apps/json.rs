//! `plan --all-apps -o json`. These types are a promise to scripts, which the manual describes.

use std::collections::BTreeMap;

use serde::Serialize;

use super::words::extent;
use crate::diff::{AppChange, ChartChange};
use crate::k8s::kind::LAST_APPLIED;
use crate::render::without_credentials;
use crate::repo::{self, AllApps, AppId, AppNeed, ObjectSummary};
use crate::view::text::{JSON_VERSION, to_json};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Plan<'a> {
    version: u32,
    apps: Vec<App<'a>>,
    needs: Vec<Need<'a>>,
    first_sync: Estimate<'a>,
    with_true_needs: Estimate<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Vec<Change<'a>>>,
}

#[derive(Serialize)]
struct App<'a> {
    name: &'a str,
    parent: Option<&'a str>,
    set: Option<&'a str>,
    cluster: &'a str,
    namespace: Option<&'a str>,
    project: Option<&'a str>,
    labels: BTreeMap<&'a str, &'a str>,
    annotations: BTreeMap<&'a str, &'a str>,
    sources: Vec<Source<'a>>,
    rendered: &'static str,
    gaps: Vec<&'a str>,
    error: Option<&'a str>,
    step: usize,
    seconds: u64,
    objects: Vec<Object<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Source<'a> {
    #[serde(rename = "repoURL")]
    repo_url: Option<String>,
    path: Option<&'a str>,
    chart: Option<&'a str>,
    target_revision: Option<&'a str>,
}

#[derive(Serialize)]
struct Object<'a> {
    group: &'a str,
    kind: &'a str,
    namespace: Option<&'a str>,
    name: &'a str,
}

#[derive(Serialize)]
struct Need<'a> {
    app: &'a str,
    on: &'a str,
    declared: bool,
    strength: &'static str,
    held: &'static str,
    evidence: Vec<Evidence<'a>>,
}

#[derive(Serialize)]
struct Evidence<'a> {
    rule: &'a str,
    object: &'a str,
    provider: &'a str,
    because: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Estimate<'a> {
    seconds: u64,
    critical_path: Vec<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Change<'a> {
    app: &'a str,
    action: &'static str,
    application_changes: bool,
    unread_may_change: bool,
    created: &'a [String],
    updated: &'a [String],
    pruned: &'a [String],
    kept: &'a [String],
    fields: &'a BTreeMap<String, Vec<String>>,
    charts: Vec<Chart<'a>>,
}

#[derive(Serialize)]
struct Chart<'a> {
    name: &'a str,
    from: &'a str,
    to: &'a str,
}

pub fn write(all: &AllApps, changes: Option<&[AppChange]>) -> String {
    to_json(&Plan {
        version: JSON_VERSION,
        apps: all.tree.apps.indices().map(|id| app(all, id)).collect(),
        needs: all.needs.iter().map(|it| need(all, it)).collect(),
        first_sync: estimate(all, &all.schedule.as_it_is),
        with_true_needs: estimate(all, &all.schedule.with_true_needs),
        changes: changes.map(|changes| changes.iter().map(change).collect()),
    })
}

fn app(all: &AllApps, id: AppId) -> App<'_> {
    let app = &all.tree.apps[id];
    let application = app.application();
    let metadata = application.map(|application| &application.metadata);
    let mut annotations = pairs(metadata.map(|metadata| &metadata.annotations));
    annotations.remove(LAST_APPLIED);

    let mut sources = Vec::new();
    for source in application.iter().flat_map(|it| it.spec.rendered_sources()) {
        sources.push(Source {
            repo_url: source.repo_url().map(without_credentials),
            path: source.path(),
            chart: source.chart(),
            target_revision: source.target_revision(),
        });
    }
    App {
        name: &app.name,
        parent: app.parent_id().map(|parent| all.name(parent)),
        set: app.set_name(),
        cluster: &app.cluster,
        namespace: app.destination_namespace(),
        project: application.and_then(|it| it.spec.project()),
        labels: pairs(metadata.map(|metadata| &metadata.labels)),
        annotations,
        sources,
        rendered: extent(app.render.extent),
        gaps: app
            .render
            .gaps
            .iter()
            .map(|gap| gap.message.as_str())
            .collect(),
        error: app
            .render
            .error
            .as_ref()
            .map(|error| error.message.as_str()),
        step: all.schedule.steps[id],
        seconds: all.schedule.seconds[id],
        objects: app.contents().objects.iter().map(object).collect(),
    }
}

fn pairs(map: Option<&BTreeMap<String, String>>) -> BTreeMap<&str, &str> {
    let entries = map.into_iter().flatten();
    entries
        .map(|(key, value)| (key.as_str(), value.as_str()))
        .collect()
}

fn object(object: &ObjectSummary) -> Object<'_> {
    Object {
        group: &object.kind.group,
        kind: &object.kind.kind,
        namespace: object.namespace.as_deref(),
        name: &object.name,
    }
}

fn need<'a>(all: &'a AllApps, need: &'a AppNeed) -> Need<'a> {
    let evidence = need.evidence.iter().map(|evidence| Evidence {
        rule: &evidence.rule,
        object: &evidence.object,
        provider: &evidence.provider,
        because: &evidence.because,
    });
    Need {
        app: all.name(need.app),
        on: all.name(need.on),
        declared: need.is_declared(),
        strength: need.strength(),
        held: need.held.name(),
        evidence: evidence.collect(),
    }
}

fn estimate<'a>(all: &'a AllApps, estimate: &repo::Estimate) -> Estimate<'a> {
    Estimate {
        seconds: estimate.seconds,
        critical_path: estimate
            .critical_path
            .iter()
            .map(|&app| all.name(app))
            .collect(),
    }
}

fn change(change: &AppChange) -> Change<'_> {
    Change {
        app: &change.name,
        action: change.action.name(),
        application_changes: change.has_new_spec,
        unread_may_change: change.may_differ_unseen,
        created: &change.created,
        updated: &change.updated,
        pruned: &change.pruned,
        kept: &change.kept,
        fields: &change.fields,
        charts: change.charts.iter().map(chart).collect(),
    }
}

fn chart(change: &ChartChange) -> Chart<'_> {
    Chart {
        name: &change.name,
        from: &change.old_version,
        to: &change.new_version,
    }
}
