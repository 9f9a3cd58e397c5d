//! Small sources, and the ways to run them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::support::objects::*;
use crate::support::*;

pub const CHART: &str = "apiVersion: v2\nname: shop\nversion: 1.0.0\n";

/// A template that shows all that a chart is given.
pub const PROBE: &str = r#"apiVersion: v1
kind: ConfigMap
metadata:
  name: probe
data:
  release: {{ .Release.Name }}/{{ .Release.Namespace }}
  kube: {{ .Capabilities.KubeVersion.Version }}
  widgets: {{ .Capabilities.APIVersions.Has "example.com/v1/Widget" | quote }}
  values: {{ toJson .Values | quote }}
"#;

/// A tree with the probe as a chart in a directory.
pub fn chart_in(directory: &str, more: &[(&str, &str)]) -> Tree {
    let tree = Tree::new(more);
    tree.write(&format!("{directory}/Chart.yaml"), CHART);
    tree.write(&format!("{directory}/templates/probe.yaml"), PROBE);
    tree
}

#[track_caller]
pub fn probe(done: &Run) -> Value {
    done.object("ConfigMap/probe")["data"].take()
}

#[track_caller]
pub fn values(done: &Run) -> Value {
    serde_json::from_str(probe(done)["values"].as_str().unwrap()).unwrap()
}

pub fn yaml(label: &str) -> String {
    stream(&[object(label)])
}

#[track_caller]
pub fn names(done: &Run) -> Vec<String> {
    done.objects()
        .iter()
        .map(|object| name(object).to_owned())
        .collect()
}

pub fn read(path: &str) -> String {
    std::fs::read_to_string(project(path)).unwrap()
}

/// Runs another program, whose words have no spaces.
#[track_caller]
pub fn tool(directory: &Path, line: &str) -> Run {
    let words: Vec<&str> = line.split_whitespace().collect();
    run(
        Command::new(words[0])
            .args(&words[1..])
            .current_dir(directory),
        None,
    )
    .ok()
}

/// `cmp generate` in a directory, with plugin parameters.
pub fn generate(directory: &Path, parameters: Value, variables: &[(&str, &str)]) -> Run {
    let mut command = dag(&["cmp", "generate"]);
    command
        .current_dir(directory)
        .env("ARGOCD_APP_PARAMETERS", parameters.to_string());
    run(command.envs(variables.iter().copied()), None)
}

/// Every path in a tree, with the content of the files.
pub fn contents(tree: &Tree) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = walkdir::WalkDir::new(tree.path(""))
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    paths
        .map(|path| (path.clone(), std::fs::read(path).ok()))
        .collect()
}
