//! `graph --all-apps`, on a platform in which most apps need the same few providers.

use serde_json::{Value, json};

use crate::common::*;
use crate::picture::Picture;
use crate::support::objects::*;
use crate::support::*;

const URL: &str = "https://git.example.com/platform.git";
pub const PROVIDERS: usize = 8;

pub fn application(name: &str, path: &str) -> Value {
    let spec = json!({
        "project": "default",
        "destination": {"name": "in-cluster", "namespace": name},
        "source": {"repoURL": URL, "path": path},
    });
    object(&format!("Application.argoproj.io/argocd/{name}"))
        .with("apiVersion", "argoproj.io/v1alpha1")
        .with("spec", spec)
}

pub fn user_of(provider: usize) -> Value {
    let class = format!("class-{provider}");
    object(&format!("Deployment/uses-{provider}"))
        .with("spec.template.spec.priorityClassName", class)
}

/// `provider-N` has a PriorityClass. `app-N` uses that of each provider whose bit is set in N, and
/// the first two providers use each other's.
pub fn platform(apps: usize) -> Tree {
    let tree = Tree::new(&[("root.yaml", &stream(&[application("root", "apps")]))]);
    let mut children = Vec::new();
    let mut add = |name: String, objects: &[Value]| {
        tree.write(&format!("{name}/app.yaml"), stream(objects));
        children.push(application(&name, &name));
    };
    for n in 0..PROVIDERS {
        let mut objects = vec![object(&format!(
            "PriorityClass.scheduling.k8s.io/class-{n}"
        ))];
        if n < 2 {
            objects.push(user_of(1 - n));
        }
        add(format!("provider-{n}"), &objects);
    }
    for n in 1..=apps {
        let used = (0..PROVIDERS).filter(|provider| n >> provider & 1 == 1);
        add(format!("app-{n}"), &used.map(user_of).collect::<Vec<_>>());
    }
    tree.write("apps/apps.yaml", stream(&children));
    tree
}

pub fn all_apps(tree: &Tree, args: &[&str]) -> String {
    run_on_all_apps(tree, args).ok().stdout
}

pub fn run_on_all_apps(tree: &Tree, args: &[&str]) -> Run {
    let repo = format!("{URL}=.");
    let flags = [
        "--all-apps",
        "--offline",
        "--application",
        "root.yaml",
        "--repo",
        &repo,
    ];
    tree.run(&[args, &flags].concat())
}

#[test]
fn a_small_platform_has_every_arrow_and_a_loop_is_no_error() {
    let tree = platform(3);
    let picture = Picture::read(&all_apps(&tree, &["graph", "-o", "svg"]));
    assert_eq!(
        picture.arrows_with("dotted"),
        [
            "provider-0>app-1",
            "provider-0>app-3",
            "provider-0>provider-1",
            "provider-1>app-2",
            "provider-1>app-3",
            "provider-1>provider-0",
        ]
    );
    assert_eq!(picture.arrows_with("solid").len(), PROVIDERS + 3);
    assert!(picture.shapes_with("loop").is_empty());
    let depth = |name: &str| {
        let shape = picture.shapes.iter().find(|shape| shape.name == name);
        picture.column_of(shape.unwrap()).to_owned()
    };
    assert_eq!(
        ["root", "provider-0", "provider-1", "app-3"].map(depth),
        [
            "Rests on no app",
            "On 1 app",
            "On a chain of 2",
            "On a chain of 3"
        ]
    );

    let legend = "solid: parent and child · dotted: not held";
    assert!(graphviz(&all_apps(&tree, &["graph"]), "svg").contains(legend));
    assert!(all_apps(&tree, &["graph", "-o", "mermaid"]).contains("dotted#58; not held"));
}

#[test]
fn a_crowded_platform_loses_arrows_but_no_app_and_says_so() {
    let svg = all_apps(&platform(100), &["graph", "-o", "svg"]);
    let picture = Picture::read(&svg);
    assert_eq!(picture.object_count(), 1 + PROVIDERS + 100);
    assert!(picture.arrows.len() <= 60, "{}", picture.arrows.len());
    assert!(svg.contains(" arrows not drawn"));
}
