//! As kubectl reads them, input and output differ only in the intended annotations, whatever the
//! style.

use fastrand::Rng;
use serde_json::Value;

use crate::support::*;

/// Values that a YAML library would change on a round trip.
const PAYLOAD: &str = "extra:\n  mode: 0644\n  words: [\"no\", on, '1_000', 1e3, =]\n  404: é\n  \
    text: |+\n    ---\n\n";

/// Ways to write metadata. NAME is the object's name.
const METADATA: &[&str] = &[
    "metadata:\n  name: NAME\n",
    "metadata:   # note\n    name: NAME # note\n\n# note\n",
    "metadata:\n  annotations:\n  name: NAME\n",
    "metadata:\n  name: NAME\n  annotations: ~ # none\n",
    "metadata:\n  name: NAME\n  annotations:\n    null\n",
    "metadata:\n  name: NAME\n  'annotations': { }\n",
    "metadata:\n  name: NAME\n  annotations: !!map\n    ? a\n    : b\n",
    "metadata:\n  name: NAME\n  annotations:\n    a: |+\n      kept\n\n",
    "metadata:\n  name: NAME\n  annotations:\n    a: >-\n      folded\n    # note\n",
    "metadata:\n  name: NAME\n  annotations:\n    a: plain\n      and more\n",
    "metadata:\n  name: NAME\n  finalizers:\n  - a\n  - b\n",
    "metadata:\n  name: NAME\n  annotations: {a: b}\n  annotations: {c: d,}\n",
    "metadata: {name: other}\nmetadata:\n  name: NAME\n",
    "metadata:\n  name: NAME\n  annotations:\n    argocd.argoproj.io/sync-wave: '0' # by hand\n",
    "metadata:\n  name: NAME\n  annotations:\n    argocd.argoproj.io/sync-wave: |-\n      0\n    \
     a: b\n",
    "metadata:\n  name: NAME\n  annotations:\n    argocd.argoproj.io/sync-wave: &w-NAME \"0\"\n\
     copy: *w-NAME\n",
    "zero: &z-NAME \"0\"\nmetadata:\n  name: NAME\n  annotations:\n    \
     argocd.argoproj.io/sync-wave: *z-NAME\n",
    "metadata: {name: NAME}\n",
    "metadata: {name: NAME, annotations: }\n",
    "metadata: { # note\n  name: NAME, annotations: {\n    a: \"日本\" } }\n",
    "metadata: &m-NAME\n  name: NAME\n  labels: {mode: '0644'}\ncopy:\n  metadata: *m-NAME\n",
    "first: &m-NAME\n  name: NAME\n  generation: 010\nmetadata: *m-NAME\n",
    "first: &m-NAME\n  annotations: {a: \"on\"}\nmetadata:\n  name: NAME\n  <<: *m-NAME\n",
    "first: &a-NAME {argocd.argoproj.io/sync-wave: '0'}\n\
     metadata:\n  name: NAME\n  annotations:\n    <<: [*a-NAME, {a: b}]\n",
    "metadata:\n  name: NAME\n  annotations: &a-NAME\n    a: b\n  labels: *a-NAME\ndata: *a-NAME\n",
    "metadata:\n  name: NAME\n  annotations: &a-NAME\n  labels: *a-NAME\n",
    "metadata: {annotations, name: NAME}\n",
    "metadata:\n  ? annotations\n  name: NAME\n",
    "metadata: {\u{a0}a: b, name: NAME}\n",
    "first: &m-NAME\n  name: NAME\n  more: {20240101.1: a, 1e3: b, 0x10: c, on: \"it\\'s\"}\n\
     metadata: *m-NAME\n",
];

/// Ways to write `spec.dependsOn`, which must go.
const SPEC: &[&str] = &[
    "spec:\n  project: p\n",
    "spec:\n  dependsOn: [root]\n",
    "spec:\n  dependsOn:\n  - root # why\n  # next\n  project: p\n",
    "spec:\n  project: p\n  dependsOn:\n    - name: root\n",
    "spec:\n  dependsOn: [gone]\n  project: p\n  dependsOn: [root]\n",
    "spec:\n  ? dependsOn\n  : [root]\n  project: p\n",
    "spec: {? dependsOn : [root], ? project : p}\n",
    "spec: {dependsOn: [root], project: p}\n",
    "spec: {project: p, dependsOn: [root]}\n",
    "spec:\n  dependsOn: &d-NAME [root]\n  info: *d-NAME\n",
    "base: &s-NAME {dependsOn: [root], project: p}\nspec:\n  <<: *s-NAME\n",
];

fn document(rng: &mut Rng, name: &str, metadata: &str) -> String {
    let mut parts = [
        "apiVersion: argoproj.io/v1alpha1\n",
        "kind: Application\n",
        PAYLOAD,
        metadata,
        rng.choice(SPEC).unwrap(),
    ];
    rng.shuffle(&mut parts);
    parts.concat().replace("NAME", name)
}

fn generated(rng: &mut Rng) -> String {
    let mut text = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: root}\n".to_owned();
    for (number, metadata) in METADATA.iter().cycle().take(METADATA.len() * 6).enumerate() {
        let mut one = document(rng, &format!("app{number}"), metadata);
        if rng.bool() {
            let items = [
                one,
                document(
                    rng,
                    &format!("app{number}b"),
                    rng.clone().choice(METADATA).unwrap(),
                ),
            ];
            let items =
                items.map(|item| format!("- {}", item.replace('\n', "\n  ").trim_end_matches(' ')));
            one = format!("apiVersion: v1\nkind: List\nitems:\n{}", items.concat());
        }
        text += rng.choice(["---\n", "--- # next\n", "---\n---\n"]).unwrap();
        let line_end = rng.choice(["\n", "\n", "\r\n", "\r"]).unwrap();
        text += &one.replace('\n', line_end);
        // Only an LF comes before a separator.
        if line_end == "\r" {
            text.push('\n');
        }
    }
    text.trim_end().to_owned()
}

fn intended(mut object: Value) -> Value {
    if object["kind"] == "Application" {
        if object["spec"]
            .as_object_mut()
            .unwrap()
            .remove("dependsOn")
            .is_some()
        {
            object["metadata"]["annotations"]["argocd-dag/depends-on"] = "root".into();
        }
        object["metadata"]["annotations"][WAVE] = "1".into();
    }
    object
}

#[test]
fn only_the_intended_keys_change() {
    let tree = Tree::new(&[(
        ".argocd-dag.yaml",
        "objects: {Application/*: {depends-on: root}}",
    )]);
    for seed in 0..5 {
        let input = generated(&mut Rng::with_seed(seed));
        tree.write("app.yaml", &input);
        let output = tree.run(&["render"]).quiet().stdout;
        let (before, after) = (read_in_go(&input), read_in_go(&output));
        assert!(before.len() > METADATA.len() * 6);
        assert_eq!(before.len(), after.len(), "seed {seed}");
        for (before, after) in before.into_iter().zip(after) {
            assert_eq!(intended(before), after, "seed {seed}");
        }
    }
}

#[test]
fn every_other_byte_stays() {
    let input = format!(
        "{PAYLOAD}apiVersion: v1\nkind: Pod\nshared: &s [1]\nagain: *s\n\
         metadata:\n  name: a   # why\n  annotations:\n"
    );
    let with = |lines: &str| {
        format!(
            "{input}   argocd-dag/depends-on: b\n{lines}---\napiVersion: v1\nkind: Pod\n\
             metadata: {{name: b}}"
        )
    };
    assert_eq!(
        render(with(""), &[]).quiet().stdout,
        with("   argocd.argoproj.io/sync-wave: \"1\"\n")
    );
}

#[test]
fn json_stays_json() {
    let pod = |name, more| {
        format!(
            "{{\"apiVersion\":\"v1\",\"kind\":\"Pod\",\
             \"metadata\":{{\"name\":\"{name}\"{more}}}}}\n"
        )
    };
    let output = render(
        pod("a", "") + &pod("b", ",\"annotations\":{\"argocd-dag/depends-on\":\"a\"}"),
        &[],
    )
    .quiet()
    .stdout;
    assert_eq!(
        output
            .lines()
            .map(|line| wave(&serde_json::from_str(line).unwrap()))
            .collect::<Vec<_>>(),
        [0, 1]
    );
}

#[test]
fn an_edit_does_not_make_a_last_line_that_go_drops() {
    let head = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n---\n";
    let last_line = |padding: usize| {
        format!(
            "{{apiVersion: v1, kind: Pod, x: {}, \
             metadata: {{name: b, annotations: {{argocd-dag/depends-on: a}}}}}}",
            "x".repeat(padding)
        )
    };
    let rendered = |padding| {
        render(head.to_owned() + &last_line(padding), &[])
            .quiet()
            .stdout
    };
    let length = rendered(1).len() - head.len();
    let output = rendered(1 + 4096 - length);
    assert_eq!(output.trim_end().len(), head.len() + 4096);
    assert_eq!(read_in_go(&output).len(), 2);
}
