//! What a record of the controller can't show: findings, limits, work trees and Secrets.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::finding::{Code, Severity};
use crate::sets::template::Renderer;
use crate::sets::{Cluster, Expansion, application, expand, functions};
use crate::yaml::{Budget, Detail, Document, Stream};

const ONE: &str = "{list: {elements: [{id: a}]}}";

/// Skimmed, as the manifests of a render are.
fn document(text: &str) -> Document {
    let stream = Stream::new("set.yaml".to_owned(), text.into());
    let parsed = Budget::default().parse(stream.text(), 0..text.len(), Detail::Skim(&["data"]));
    parsed.unwrap().ok().unwrap().document
}

/// The generators are on line 4, and the name on line 7.
fn set(generators: &str, name: &str) -> String {
    format!(
        "metadata: {{name: demo}}
spec:
  goTemplate: true
  generators: [{generators}]
  template:
    metadata:
      name: '{name}'
    spec: {{project: default, destination: {{name: in-cluster}}}}
"
    )
}

fn expand_in(text: &str, root: Option<&Path>) -> Expansion {
    let checkout = |url: &str, _: &str| root.map(Path::to_owned).ok_or(format!("{url} is far"));
    expand(document(text).root(), &[], &checkout)
}

fn names(expansion: &Expansion) -> Vec<&str> {
    expansion
        .applications
        .iter()
        .map(application::name)
        .collect()
}

#[track_caller]
fn assert_finding(expansion: &Expansion, severity: Severity, code: Code, line: usize, words: &str) {
    let [finding] = expansion.findings.as_slice() else {
        panic!("{:#?}", expansion.findings);
    };
    assert!(finding.message.contains(words), "{}", finding.message);
    let found = (
        finding.severity,
        finding.code,
        finding.labels[0].span.line(),
    );
    assert_eq!(found, (severity, code, line), "{}", finding.message);
}

fn list(key: &str, count: usize) -> String {
    let elements: Vec<String> = (0..count).map(|at| format!("{{{key}: x{at}}}")).collect();
    format!("{{list: {{elements: [{}]}}}}", elements.join(", "))
}

fn matrix(first: &str, second: &str) -> String {
    format!("{{matrix: {{generators: [{first}, {second}]}}}}")
}

#[test]
fn a_generator_that_needs_a_server_is_named_and_the_others_go_on() {
    for kind in [
        "scmProvider",
        "pullRequest",
        "plugin",
        "clusterDecisionResource",
    ] {
        let alone = format!("{{{kind}: {{any: thing}}}}");
        let merged = format!("{{merge: {{mergeKeys: [id], generators: [{ONE}, {alone}]}}}}");
        for generator in [&alone, &matrix(ONE, &alone), &merged] {
            let generators = format!("{generator}, {}", list("id", 1));
            let expansion = expand_in(&set(&generators, "{{.id}}"), None);
            assert_eq!(names(&expansion), ["x0"]);
            assert!(!expansion.is_whole);
            assert_finding(&expansion, Severity::Warning, Code::NotExpanded, 4, kind);
        }
    }
}

#[test]
fn a_function_that_is_not_evaluated_costs_only_the_apps_that_call_it() {
    let name = r#"{{if eq .id "x1"}}one{{else}}{{randAlpha 3}}{{end}}"#;
    let expansion = expand_in(&set(&list("id", 3), name), None);
    assert_eq!(names(&expansion), ["one"]);
    assert!(!expansion.is_whole);
    assert_finding(
        &expansion,
        Severity::Warning,
        Code::NotExpanded,
        7,
        "`randAlpha`",
    );
}

#[test]
fn a_repository_that_cant_be_had_is_named() {
    let git = "{git: {repoURL: there, revision: HEAD, files: [{path: a}]}}";
    let expansion = expand_in(&set(git, "a"), None);
    assert_finding(
        &expansion,
        Severity::Warning,
        Code::NotExpanded,
        4,
        "there is far",
    );
}

#[test]
fn a_refusal_points_at_its_cause() {
    for (text, line, words) in [
        (set(ONE, "{{.id | lowr}}"), 7, "did you mean `lower`"),
        (set("{matrix: {generators: []}}", "a"), 4, "two generators"),
        (
            set(ONE, "a").replace("default", "1"),
            8,
            "project` must be text",
        ),
        (
            "metadata: {name: demo}\nspec: []\n".to_owned(),
            2,
            "must be a mapping",
        ),
    ] {
        let expansion = expand_in(&text, None);
        assert!(!expansion.is_whole);
        assert_finding(&expansion, Severity::Error, Code::BadSet, line, words);
    }
}

#[test]
fn without_cluster_secrets_a_missing_label_is_no_error() {
    let expansion = expand_in(
        &set("{clusters: {}}", "{{upper .metadata.labels.env}}"),
        None,
    );
    assert!(expansion.uses_clusters);
    assert_finding(
        &expansion,
        Severity::Warning,
        Code::NotExpanded,
        7,
        "cluster Secrets",
    );
    assert!(!expand_in(&set(ONE, "a"), None).uses_clusters);
}

#[test]
fn a_secret_for_argo_cds_own_cluster_replaces_the_implicit_one_and_shows_no_values() {
    let secret = document(
        "apiVersion: v1
kind: Secret
metadata:
  labels: {argocd.argoproj.io/secret-type: cluster}
  annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2}
data:
  name: aHVi
  server: aHVudGVyMg==
stringData: {server: 'https://kubernetes.default.svc', config: hunter2}
",
    );
    let clusters = [Cluster::from_secret(secret.root()).unwrap()];
    assert!(!format!("{clusters:?}").contains("hunter2"));
    let set = document(&set("{clusters: {}}", "{{.name}}"));
    let expansion = expand(set.root(), &clusters, &|_, _| Err(String::new()));
    assert_eq!(names(&expansion), ["hub"]);
}

#[test]
fn a_skimmed_mapping_is_read() {
    let text = set("\n", "{{.data.a.b}}").replace(
        "[\n]",
        "\n  - list:\n      elements:\n      - data:\n          a:\n            b: deep\n          c: d",
    );
    assert_eq!(names(&expand_in(&text, None)), ["deep"]);
}

#[test]
fn ten_thousand_apps_are_the_most() {
    let name = "{{.a}}-{{.b}}";
    let full = matrix(&list("a", 100), &list("b", 100));
    assert_eq!(
        expand_in(&set(&full, name), None).applications.len(),
        10_000
    );

    let huge = matrix(&list("a", 3_000), &list("b", 3_000));
    let varying = matrix(&list("a", 101), &list("b", 100).replace("x0", "'{{.a}}'"));
    for (generators, words) in [
        (format!("{full}, {ONE}"), "10000 apps"),
        (varying, "10000 apps"),
        (matrix(&huge, &huge), "100000 sets of parameters"),
        (huge, "10000 apps"),
    ] {
        let expansion = expand_in(&set(&generators, "{{fail `rendered`}}"), None);
        assert_finding(&expansion, Severity::Error, Code::Limit, 4, words);
    }
}

#[test]
fn no_template_runs_or_grows_without_bound() {
    let doubled = |start: &str, step: &str| {
        format!("{{{{$x := {start}}}}}{{{{range 100000}}}}{{{{$x = {step}}}}}{{{{end}}}}")
    };
    for template in [
        "{{until 9999999999}}",
        "{{untilStep 0 9223372036854775807 1}}",
        "{{range 9999999999}}{{end}}",
        "{{range 99999}}{{range 99999}}{{end}}{{end}}",
        "{{repeat 9999999999 `a`}}",
        "{{indent 9999999999 `a`}}",
        "{{$x := repeat 99999 `a`}}{{replace `a` $x $x}}",
        "{{$x := repeat 99999 `a`}}{{regexReplaceAll `a` $x $x}}",
        "{{$x := repeat 99999 `a`}}{{until 99999 | join $x}}",
        "{{$x := repeat 99999 `a`}}{{range 99999}}{{$x}}{{end}}",
        "{{printf (repeat 99999 `%65000[1]d`) 1}}",
        "{{define `a`}}{{template `a`}}{{end}}{{template `a`}}",
        "{{define `a`}}{{if .}}{{$x := repeat 99999 `a`}}{{template `a` sub . 1}}\
         {{template `a` sub . 1}}{{end}}{{end}}{{template `a` 50}}",
        "{{$d := dict}}{{$_ := set $d `self` $d}}{{$d}}",
        &doubled("`a`", "print $x $x"),
        &doubled("`<\\`", "js $x"),
        &doubled("list", "list $x"),
        &format!("{{{{if 0}}}}{}{{{{end}}}}", "{{else if 0}}".repeat(400)),
        &format!("{{{{if 0}}}}{}{{{{end}}}}", "{{else if 0}}".repeat(40_000)),
        &doubled("list", "list $x $x"),
    ] {
        let expansion = expand_in(&set(ONE, template), None);
        assert_finding(&expansion, Severity::Error, Code::Limit, 7, "too large");
    }
}

#[cfg(unix)]
#[test]
fn a_work_tree_counts_as_it_would_be_committed() {
    let directory = tempfile::tempdir().unwrap();
    let root = directory.path().join("checkout");
    let git = |args: &[&str]| {
        let output = Command::new("git").current_dir(&root).args(args).output();
        assert!(output.unwrap().status.success());
    };
    for name in ["tracked", "forced", "deleted", "new", "ignored"] {
        fs::create_dir_all(root.join(name)).unwrap();
        fs::write(root.join(name).join("app.yaml"), "{}").unwrap();
    }
    fs::write(root.join(".gitignore"), "ignored\nforced\n").unwrap();
    git(&["init"]);
    git(&["add", "--force", "tracked", "forced", "deleted"]);
    fs::remove_file(root.join("deleted/app.yaml")).unwrap();

    let expand_git = |field: &str, pattern: &str| {
        let git = format!("{{git: {{repoURL: a, revision: b, {field}: [{{path: '{pattern}'}}]}}}}");
        expand_in(&set(&git, "{{.path.basename}}"), Some(&root))
    };
    let wanted = ["forced", "new", "tracked"];
    assert_eq!(names(&expand_git("directories", "*")), wanted);
    let files = expand_git("files", "*.yaml");
    assert_eq!(names(&files), wanted);
    assert_eq!(
        files.touched,
        wanted.map(|name| root.join(name).join("app.yaml")).into()
    );

    fs::write(directory.path().join("outside.yaml"), "{}").unwrap();
    std::os::unix::fs::symlink("../outside.yaml", root.join("link.yaml")).unwrap();
    let linked = expand_git("files", "*.yaml");
    assert_eq!(names(&linked), [""; 0]);
    assert_finding(
        &linked,
        Severity::Warning,
        Code::NotExpanded,
        4,
        "leads out of",
    );
}

#[test]
fn no_call_or_broken_template_panics() {
    let values = [
        "-1",
        "0",
        "1",
        "3",
        "-9223372036854775808",
        "1.5",
        "true",
        "nil",
        "``",
        "`é€`",
        "`\\`",
        "`[\\p{`",
        "`%[9]*é%`",
        "`1.2 - `",
        "list",
        "(list 1 nil)",
        "dict",
        ".",
        "(split `` `ab`)",
    ];
    let pieces = [
        "{{",
        "}}",
        "{{-",
        "-}}",
        "{{end}}",
        "{{else}}",
        "if ",
        "range ",
        "define ",
        "template ",
        "block ",
        "else ",
        "(",
        ")",
        "|",
        "$x",
        ":=",
        ",",
        ".",
        ".id",
        " ",
        "\"",
        "`a`",
        "é",
        "/*",
    ];
    let mut random = fastrand::Rng::with_seed(15);
    let mut templates = Vec::new();
    for name in functions::names() {
        for count in (0..40).map(|turn| turn % 4) {
            let arguments = (0..count).filter_map(|_| random.choice(values));
            templates.push(format!(
                "{{{{{name} {}}}}}",
                Vec::from_iter(arguments).join(" ")
            ));
        }
    }
    for _ in 0..5_000 {
        let middle: String = (0..random.usize(..7))
            .filter_map(|_| random.choice(pieces))
            .collect();
        templates.push(format!("{{{{{middle}}}}}"));
    }
    let mut rendered = 0;
    for template in templates {
        let mut renderer = Renderer::new(&serde_json::json!({"goTemplate": true})).unwrap();
        // `gotmpl` turns a function's panic into an error.
        match renderer.render(&template, &Default::default()) {
            Ok(_) => rendered += 1,
            Err(fault) => assert!(!fault.message.contains("panicked"), "{template}: {fault}"),
        }
    }
    assert!(rendered > 500, "{rendered}");
}

#[test]
fn apps_that_all_hold_one_long_list_dont_pay_for_it_each() {
    let items: Vec<String> = (0..5_000)
        .map(|at| format!("{{id: x{at}, a: b}}"))
        .collect();
    let first = format!("{{list: {{elements: [{{all: [{}]}}]}}}}", items.join(", "));
    let cells = matrix(&first, "{list: {elementsYaml: '{{toJson .all}}'}}");
    let merge = format!(
        "merge: {{mergeKeys: [id], generators: [{cells}, {}]}}",
        list("id", 9)
    );
    let generator = format!("{{{merge}, selector: {{matchLabels: {{a: b}}}}}}");
    let expansion = expand_in(&set(&generator, "{{dig `id` 0 .}}"), None);
    assert_eq!(expansion.applications.len(), 5_000);
}
