//! Each row of the rule table has an example in `tests/data/rules`, and each rule a case that uses it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::pipeline::{Outcome, order};
use crate::graph::ItemId;
use crate::k8s::manifest::{Input, InputKind};
use crate::render::Renames;
use crate::rules::{Provision, RuleSet};
use crate::settings::{AppSettings, Bystanders};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Example {
    of: String,
    #[serde(default)]
    fields: serde_json::Map<String, Json>,
    #[serde(default)]
    needs: Vec<String>,
    #[serde(default)]
    provides: Vec<String>,
}

fn files_in(folder: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let paths = walkdir::WalkDir::new(folder)
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| {
            path.extension()
                .is_some_and(|extension| extension == "yaml")
        })
        .collect()
}

fn examples() -> Vec<Example> {
    let mut examples = Vec::new();
    for path in files_in("tests/data/rules") {
        let text = std::fs::read_to_string(&path).unwrap();
        let some: Vec<Example> =
            serde_yaml::from_str(&text).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        examples.extend(some);
    }
    examples
}

fn ordered(bytes: Vec<u8>) -> Outcome {
    let input = Input {
        name: "test".to_owned(),
        bytes,
        kind: InputKind::Stream,
    };
    let mut settings = AppSettings::default();
    settings.context.namespace = Some("app".to_owned());
    settings.context.name = Some("root".to_owned());
    settings.order.bystanders = Bystanders::Last;
    order(vec![input], Renames::default(), settings, Vec::new())
}

/// `name` may start with a namespace.
fn object(group_kind: &str, name: &str) -> Json {
    let (group, kind) = group_kind.split_once('/').unwrap();
    let version = format!("{group}/v1").trim_start_matches('/').to_owned();
    let metadata = match name.split_once('/') {
        Some((namespace, name)) => json!({"name": name, "namespace": namespace}),
        None => json!({"name": name}),
    };
    json!({"apiVersion": version, "kind": kind, "metadata": metadata})
}

/// The example with all that it needs, and a decoy of the same kind for each of those.
fn run(example: &Example) -> (Outcome, ItemId) {
    let mut subject = object(&example.of, "x");
    for (key, value) in &example.fields {
        match (key.as_str(), value) {
            ("metadata", Json::Object(more)) => {
                subject["metadata"]
                    .as_object_mut()
                    .unwrap()
                    .extend(more.clone());
            }
            _ => subject[key] = value.clone(),
        }
    }
    let mut stream = format!("---\n{subject}\n");
    for (number, need) in example.needs.iter().enumerate() {
        let (kind, name) = need.split_once(' ').unwrap();
        let decoy = object(kind, &format!("elsewhere/decoy-{number}"));
        stream += &format!("---\n{}\n---\n{decoy}\n", object(kind, name));
    }
    let outcome = ordered(stream.into_bytes());
    assert!(!outcome.failed(), "{}: {:?}", example.of, outcome.findings);
    let first_line = |id: &ItemId| outcome.app[*id].object.span().line();
    let id = outcome
        .app
        .catalog
        .iter()
        .map(|(id, _)| id)
        .min_by_key(first_line)
        .unwrap();
    (outcome, id)
}

#[test]
fn each_example_follows_what_it_names_and_nothing_else() {
    for example in examples() {
        let (outcome, id) = run(&example);
        let (app, graph) = (&outcome.app, &outcome.graph);
        let mut followed = BTreeSet::new();
        // An edge from a hub only puts the object last, so it is left out.
        for link in graph.before(id.node()) {
            if let Some(other) = graph.item(link.earlier).map(|other| &app[other]) {
                let namespace = other.object.metadata().text_at("namespace");
                let prefix = namespace
                    .map(|namespace| format!("{namespace}/"))
                    .unwrap_or_default();
                followed.insert(format!(
                    "{}/{} {prefix}{}",
                    other.group, other.kind, other.name
                ));
            }
        }
        assert_eq!(
            followed,
            BTreeSet::from_iter(example.needs),
            "{}",
            example.of
        );

        let mut products = BTreeSet::new();
        for provision in &app[id].profile.provides {
            if let Provision::Product {
                kind,
                namespace,
                name,
            } = provision
            {
                let scope = namespace.as_deref().unwrap_or(app[id].scope());
                assert_eq!(app.catalog.producer(kind, scope, name), Some(id));
                let prefix = namespace.as_ref().map(|namespace| format!("{namespace}/"));
                products.insert(format!(
                    "{}/{}{name}",
                    kind.kind(),
                    prefix.unwrap_or_default()
                ));
            }
        }
        assert_eq!(
            products,
            BTreeSet::from_iter(example.provides),
            "{}",
            example.of
        );
    }
}

#[test]
fn each_row_has_an_example() {
    let runs: Vec<(Outcome, ItemId)> = examples().iter().map(run).collect();
    let mut objects = Vec::new();
    for (outcome, id) in &runs {
        let resource = &outcome.app[*id];
        objects.push(resource.facts(&outcome.app.catalog.kinds));
    }
    let rules = RuleSet::standard();
    let idle = rules.idle_rows(&objects);
    assert!(
        idle.is_empty(),
        "tests/data/rules has no example of {idle:#?}"
    );
}

#[test]
fn each_rule_gives_an_edge_in_some_case_or_example() {
    let cases = files_in("tests/data/cases")
        .into_iter()
        .map(|path| ordered(std::fs::read(path).unwrap()));
    let examples = examples();
    let mut unused = BTreeSet::from_iter(RuleSet::rule_names());
    for outcome in cases.chain(examples.iter().map(|example| run(example).0)) {
        for rule in outcome.graph.links().filter_map(|link| link.reason.rule()) {
            unused.remove(&rule.name);
        }
    }
    assert_eq!(unused, BTreeSet::new());
}
