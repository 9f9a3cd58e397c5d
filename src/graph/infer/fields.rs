//! Rules of the form "this field names that kind", and the Namespace and CRD of each object.

use std::collections::HashMap;

use super::rule::{Field, RULES, Rule, rule};
use super::services::Backends;
use super::{IfBroken, Inference};
use crate::app::index::Naming;
use crate::app::{App, Id};
use crate::argocd::kinds::{Kind, KindName};
use crate::graph::group::Group;
use crate::yaml::Value;

pub fn add(inference: &mut Inference, backends: &mut Backends) {
    let app = inference.app;
    let (namespace, crd) = (rule("namespace"), rule("crd"));
    let rows: Vec<Vec<(&Rule, &Field)>> = app.kinds.iter().map(rows_for).collect();
    let mut namespaces: HashMap<&str, Option<Id>> = HashMap::new();
    for (id, resource) in app.iter().filter(|(_, resource)| !resource.is_gate) {
        let home = namespaces
            .entry(resource.scope())
            .or_insert_with(|| app.find("", "Namespace", "", resource.scope()));
        inference.follow_one(namespace, id, *home, IfBroken::Harmless);
        inference.follow_one(crd, id, app.crd(resource.kind_id), IfBroken::Harmless);
        for &(rule, field) in &rows[resource.kind_id] {
            for holder in resource.object.root().all(&field.at) {
                let Some(named) = named(app, id, field, holder) else {
                    continue;
                };
                if named.is_empty() && rule.name == "route-backend" {
                    inference.doubtful.push(id);
                }
                if let Some((&service, broken)) = named.first().zip(field.behind) {
                    inference.follow(rule, id, backends.of(service), broken);
                }
                inference.follow(rule, id, &mut Group::new(app, named), IfBroken::Warn);
            }
        }
    }
}

fn rows_for(kind: &Kind) -> Vec<(&'static Rule, &'static Field)> {
    let fits = |of: &String| {
        of.split_once('/')
            .is_some_and(|(group, name)| group == kind.group && (name == kind.kind || name == "*"))
    };
    let rows = RULES
        .iter()
        .flat_map(|rule| rule.fields.iter().map(move |field| (rule, field)));
    rows.filter(|(_, field)| field.of.iter().any(fits))
        .collect()
}

/// The objects of this app that a mapping names, or `None` where it names nothing that the row is about.
fn named(app: &App, id: Id, field: &Field, holder: Value) -> Option<Vec<Id>> {
    let text = |key: &Option<String>| holder.text_at(key.as_deref()?);
    let mut known = field.to.iter().filter_map(|to| to.split_once('/'));
    let (group, kind) = match text(&field.kind) {
        None => known.next()?,
        Some(written) => known.find(|(_, kind)| *kind == written).or_else(|| {
            let kinds = app.kinds.named(&KindName::parse(written));
            let present = kinds
                .into_iter()
                .find(|&kind| !app.index.of_kind(kind).is_empty());
            present
                .filter(|_| field.to.iter().any(|to| to == "*"))
                .map(|kind| (&*app.kinds[kind].group, written))
        })?,
    };
    let namespace = text(&field.namespace).unwrap_or(app[id].scope());
    if field.name.as_deref() == Some("*") {
        let all = app.of_kind(group, kind);
        let near = &all[all.partition_point(|&other| app[other].scope() < namespace)..];
        return Some(
            near.iter()
                .copied()
                .take_while(|&other| app[other].scope() == namespace)
                .collect(),
        );
    }
    let name = holder.text_at(field.name.as_deref().unwrap_or("name"))?;
    // A ConstraintTemplate is named for its kind, in lower case.
    let near = app
        .find(group, kind, namespace, name)
        .or_else(|| app.find(group, kind, namespace, &name.to_lowercase()));
    let anywhere = || {
        let namesakes = app
            .index
            .anywhere(name)
            .take_while(|one| one.name == name && field.namespace.as_deref() == Some("*"));
        namesakes
            .filter(|one| one.naming == Naming::Own)
            .map(|one| one.id)
            .find(|&other| app[other].is(group, kind))
    };
    Some(near.or_else(anywhere).into_iter().collect())
}
