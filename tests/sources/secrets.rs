//! No value of a Secret is in a renderer's message, for one app or among all.

use serde_json::json;

use crate::common::*;
use crate::support::*;

/// The output of `render -v` on `app`, and that of `check --all-apps -v` with `app` as the root.
/// Each holds the words, and neither the password in any of its spellings.
#[track_caller]
fn says_without_password(tree: &Tree, flags: &[&str], words: &[&str]) {
    for command in [&["render"][..], &["check", "--all-apps", "--offline"]] {
        let done = tree.run(&[command, &["app", "-v"], flags].concat());
        let both = Run {
            stderr: done.stderr + if command.len() > 1 { &done.stdout } else { "" },
            stdout: String::new(),
            code: done.code,
        };
        both.says(words)
            .says(&["!hunter2", "!HUNTER2", "!aHVudGVyMg", "!3195528"]);
    }
}

fn chart(values: &str, template: &str) -> Tree {
    Tree::new(&[
        ("app/Chart.yaml", CHART),
        ("app/values.yaml", values),
        ("app/templates/a.yaml", template),
    ])
}

#[test]
fn a_charts_own_message_keeps_only_the_charts_own_words() {
    for value in [
        ".Values.password",
        "(b64enc .Values.password)",
        "(upper .Values.password)",
        "(.Files.Get `key.txt`)",
        ".Values.pin",
    ] {
        let template = format!("{{{{ fail (printf `too weak: %v` {value}) }}}}");
        let tree = chart("{password: hunter2, pin: 73195528}", &template);
        tree.write("app/key.txt", "hunter2");
        says_without_password(&tree, &[], &["templates/a.yaml", "too weak: …"]);
    }
}

#[test]
fn a_word_of_the_templates_stays_even_if_it_is_also_a_value() {
    let tree = chart("kind: NetworkPolicy", "{{ fail `no NetworkPolicy here` }}");
    says_without_password(&tree, &[], &["no NetworkPolicy here"]);
}

#[test]
fn helm_quotes_no_value_in_an_error_or_a_warning() {
    let tree = chart("list: [a]", "{{ range .Values.list }}{{ end }}");
    says_without_password(&tree, &["--helm-set", "list=hunter2"], &["iterate over"]);

    let tree = chart("shop: {db: {password: hunter2}}", &yaml("ConfigMap/a"));
    tree.write("app/flat.yaml", "shop: {db: none}");
    says_without_password(&tree, &["--values", "flat.yaml"], &["cannot overwrite"]);
}

#[test]
fn a_schema_names_the_key_that_it_refuses_and_no_value() {
    let tree = chart("{replicaCont: 1, password: hunter2}", &yaml("ConfigMap/a"));
    let schema = json!({
        "additionalProperties": false,
        "required": ["host"],
        "properties": {"password": {"pattern": "^[0-9]+$"}, "host": {}},
    });
    tree.write("app/values.schema.json", schema.to_string());
    let keys = [
        "'replicaCont' not allowed",
        "missing property 'host'",
        "at '/password'",
    ];
    says_without_password(&tree, &[], &keys);
}

#[test]
fn kustomize_quotes_no_value_and_still_names_files_and_objects() {
    let secret =
        "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {p: a hunter2}}";
    let replacement = json!({
        "source": {"name": "login", "fieldPath": "stringData.p", "options": {"delimiter": "/", "index": 5}},
        "targets": [{"select": {"name": "login"}, "fieldPaths": ["stringData.p"]}],
    });
    let generator = |literal: &str| json!([{"name": "made", "literals": [literal]}]);
    for (kustomization, words) in [
        (
            json!({"secretGenerator": generator("hunter2.json")}),
            "invalid literal",
        ),
        (
            json!({"secretGenerator": generator("a]b hunter2")}),
            "literal sources",
        ),
        (
            json!({"patches": [{"patch": "stringData: {p: hunter2"}]}),
            "patch",
        ),
        (
            json!({"patches": [{"patch": secret.replace("login", "other")}]}),
            "other",
        ),
        (
            json!({"resources": ["a.yaml"], "replacements": [replacement]}),
            "out of bounds",
        ),
        (
            json!({"resources": ["a.yaml", "deploymnt.yaml"]}),
            "deploymnt.yaml",
        ),
    ] {
        let tree = Tree::new(&[
            ("app/kustomization.yaml", &kustomization.to_string()),
            ("app/a.yaml", secret),
        ]);
        says_without_password(&tree, &[], &["kustomize build failed", words]);
    }
}
