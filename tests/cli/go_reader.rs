//! Whatever Go reads, we read too, and read the same.
//!
//! Each sample stands behind an alias that the edit has to spell out, so the output shows how it
//! was read. Its file has the quoted keys with which Argo CD passes over what it can't read.

use std::collections::BTreeMap;
use std::process::Command;

use fastrand::Rng;
use serde_json::Value;

use crate::support::*;

/// Each is valid as it stands.
const SAMPLES: &[&str] = &[
    r#"a: "it\'s \x41\u00e9\U0001F600 \0\a\b\t\n\v\f\r\e\ \"\\\_\L\P""#,
    "a: [fe80::, echo Done:, b:c, -, 'd''e', \"f\":g, h: i, ? j : k, {l, m: }]",
    "a: {b: [c,\td], # note\n e: f\n  g,\n}",
    "a: plain\n  and more\n\n  lines # note\nb: \"c\"#note",
    "a: 'one \n\n  two'\nb: \"three\\\n  \\ four\n five\"",
    "a: |\n  b\n\n   c\nd: >-\n  e\n  f\n\n   g\n  h\ni: |+2\n    j\n\nk: >\n\n",
    "a:\n- b\n-\n- - c\n  - d: e\n    f:\n    - g\n? h\n: i\n? j",
    "a: &x {b: 1}\nc: &y\n  b: 2\n  d: 3\ne: {b: 4, <<: [*x, *y]}\n&z f: *z\ng: {*z : 5}",
    "a: [!!str 1, !!int '2', !!float 3, ! 4, !other 5, !!binary YQ==, !!null , !!merge 6]",
    "a: [0644, 0o17, 0x1F, 0b-11, 1_000, 089, 1e3, .5, .5_0, +1, 2024-01-01, 1:30, yes, ~]",
    "20240101.1: a\n1e7: b\n0.00001: c\n1.50: d\n0x10: e\non: f\n!!float 12345678: g\n1e40: h",
    "a: b\u{2028}      c\nd: 'é\u{85}      e'\nf: \u{a0}€",
];

const PIECES: &[&str] = &[
    "", " ", "  ", "\n", "\n ", "\r", "\r\n", "\t", "- ", "-", ": ", ":", "#", " #", "'", "\"",
    "\\", "|", "|+", ">-", "&x ", "*x", "! ", "? ", "?", "{", "}", "[", "]", ",", "<<: ", "0", ".",
    "_", "e", "%", "é",
];

fn mutated(rng: &mut Rng, sample: &str) -> String {
    let mut text = sample.to_owned();
    for _ in 0..rng.usize(1..3) {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let end = text.floor_char_boundary(start + rng.choice([0, 0, 1, 3]).unwrap());
        text.replace_range(start..end, rng.choice(PIECES).unwrap());
    }
    text
}

fn manifest(name: &str, sample: &str) -> String {
    let sample = sample.replace('\n', "\n    ");
    format!(
        "first: &m\n  name: {name}\n  annotations: {{argocd-dag/depends-on: root}}\n  \
         sample:\n    {sample}\n\"metadata\": *m\n\"apiVersion\": v1\n\"kind\": Pod\n"
    )
}

/// The objects of those files that Go can read, by name.
fn readable_in_go(tree: &Tree) -> BTreeMap<String, Value> {
    let mut kubectl = Command::new("kubectl");
    kubectl
        .args(["patch", "--local", "--type=merge", "-p={}", "-o=json", "-f"])
        .arg(tree.path(""))
        .env("KUBECONFIG", "/dev/null");
    let mut objects = BTreeMap::new();
    let stdout = run(&mut kubectl, None).stdout;
    for object in serde_json::Deserializer::from_str(&stdout).into_iter() {
        let object: Value = object.unwrap();
        objects.insert(name(&object).to_owned(), object);
    }
    objects
}

#[test]
fn what_go_reads_comes_out_with_the_same_values() {
    let mut rng = Rng::with_seed(0);
    let long_key = format!("? {}\n: a", "k".repeat(1100));
    let mut samples: Vec<String> = SAMPLES.iter().map(|&sample| sample.to_owned()).collect();
    samples.push(long_key);
    let valid_count = samples.len();
    for sample in SAMPLES.iter().cycle().take(1500) {
        samples.push(mutated(&mut rng, sample));
    }
    let tree = Tree::new(&[]);
    for (number, sample) in samples.iter().enumerate() {
        let name = format!("p{number}");
        tree.write(&format!("{name}.yaml"), manifest(&name, sample));
    }

    let mut expected = readable_in_go(&tree);
    for (number, sample) in samples.iter().enumerate() {
        if !expected.contains_key(&format!("p{number}")) {
            assert!(number >= valid_count, "Go refuses {sample:?}");
            std::fs::remove_file(tree.path(&format!("p{number}.yaml"))).unwrap();
        }
    }
    assert!(expected.len() > samples.len() / 3);
    tree.write(
        "root.yaml",
        "apiVersion: v1\nkind: Pod\nmetadata: {name: root}\n",
    );

    let mut output = read_in_go(&tree.run(&["render"]).quiet().stdout);
    output.retain(|object| name(object) != "root");
    assert_eq!(output.len(), expected.len());
    for object in output {
        let mut before = expected.remove(name(&object)).unwrap();
        before["metadata"]["annotations"][WAVE] = "1".into();
        assert_eq!(object, before);
    }
}

#[test]
fn json_that_is_no_yaml_is_read_alone_and_among_other_files() {
    let key = "k".repeat(1100);
    let json = format!(
        "{{\"apiVersion\"\n: \"v1\", \"kind\"\r\n\t: \"Pod\", \
         \"x\": {{\"{key}\": \"{key}\\\":\"}},\n\
         \"metadata\": {{\"name\": \"b\", \"annotations\": {{\"argocd-dag/depends-on\": \"a\"}}}}}}"
    );
    let first = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}}"#;
    let mut expected = read_in_go(&json).remove(0);
    expected["metadata"]["annotations"][WAVE] = "1".into();

    let alone = render(format!("{first}\n{json}"), &[]).quiet();
    assert_eq!(read_in_go(&alone.stdout)[1], expected);
    for file in ["b.json", "b.yaml"] {
        let tree = Tree::new(&[("a.yaml", first), (file, &json)]);
        let joined = tree.run(&["render"]).quiet();
        assert_eq!(read_in_go(&joined.stdout)[1], expected, "{file}");
    }
}
