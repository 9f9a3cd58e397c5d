//! Charts, rendered by the real helm.

use serde_json::json;

use crate::common::*;
use crate::support::objects::*;
use crate::support::*;

fn full_chart() -> Tree {
    let odd = format!(
        "{}data:\n  mode: 0644\n  k: \"no\"\n  text: |\n    ---\n    # Source: x/y\n",
        yaml("ConfigMap/odd")
    );
    chart_in(
        ".",
        &[
            (
                "crds/widget.yaml",
                &format!(
                    "---\n{}",
                    yaml("CustomResourceDefinition/widgets.example.com")
                ),
            ),
            (
                "templates/odd.yaml",
                &format!("{odd}---\n{}", yaml("Secret/s")),
            ),
            (
                "templates/test.yaml",
                &stream(&[object("Pod/test").annotated("helm.sh/hook", "test")]),
            ),
            ("templates/empty.yaml", "# nothing\n"),
            ("charts/sub/Chart.yaml", &CHART.replace("shop", "sub")),
            ("charts/sub/templates/a.yaml", &yaml("Job/sub")),
        ],
    )
}

#[test]
fn a_chart_that_declares_nothing_is_helms_own_output() {
    let tree = full_chart();
    let helm = "helm template . --name-template shop --namespace web --kube-version 1.31.2 \
        --api-versions apps/v1 --api-versions example.com/v1/Widget --include-crds";
    let variables = [
        ("ARGOCD_APP_NAME", "team_shop"),
        ("ARGOCD_APP_NAMESPACE", "web"),
        ("KUBE_VERSION", "1.31.2"),
        ("KUBE_API_VERSIONS", "apps/v1,example.com/v1/Widget"),
    ];
    let done = generate(&tree.path(""), json!(null), &variables).quiet();
    assert_eq!(done.stdout, tool(&tree.path(""), helm).stdout);
    assert_eq!(
        probe(&done),
        json!({
            "release": "shop/web",
            "kube": "v1.31.2",
            "widgets": "true",
            "values": r#"{"sub":{"global":{}}}"#,
        })
    );
}

#[test]
fn crds_tests_and_the_schema_can_be_skipped() {
    let tree = full_chart();
    let has = |flags: &[&str]| {
        let names = names(&tree.run(&[&["render"], flags].concat()));
        ["widgets.example.com", "test"].map(|name| names.contains(&name.to_owned()))
    };
    assert_eq!(
        [
            has(&[]),
            has(&["--helm-skip-crds"]),
            has(&["--helm-skip-tests"])
        ],
        [[true; 2], [false, true], [true, false]]
    );
    tree.write("values.schema.json", r#"{"required": ["tier"]}"#);
    tree.run(&["render"])
        .fails(&["helm template failed", "tier"]);
    assert_eq!(has(&["--helm-skip-schema-validation"]), [true; 2]);
}

#[test]
fn a_block_pasted_from_an_application_works() {
    let settings = "helm:
  releaseName: store
  namespace: web
  kubeVersion: v1.30.4-eks-1
  apiVersions: [example.com/v1/Widget]
  version: v3
  valueFiles: [one.yaml, two.yaml]
  values: 'ignored: true'
  valuesObject: {c: inline, d: inline, mode: 0644, word: \"no\", odd: \"\\u0085\"}
  parameters:
    - {name: d, value: set}
    - {name: tag, value: 1.10, forceString: true}
    - {name: number, value: '7'}
    - {name: commas, value: 'a,b\\,c'}
    - {name: list, value: '{a,b}'}
    - {name: where, value: $ARGOCD_APP_NAMESPACE-$$-$HOME}
  fileParameters: [{name: note, path: 'a,b.txt'}]
";
    let tree = chart_in(
        ".",
        &[
            (".argocd-dag.yaml", settings),
            ("one.yaml", "{a: one, b: one, c: one, d: one}"),
            ("two.yaml", "{b: two, c: two, d: two}"),
            ("a,b.txt", "hello"),
        ],
    );
    let done = tree.run(&["render", "-n", "shop"]).quiet();
    let mut expected = json!({
        "a": "one", "b": "two", "c": "inline", "d": "set", "mode": 420, "word": "no",
        "odd": "\u{85}", "tag": "1.10",
        "number": 7, "commas": "a,b,c", "list": ["a", "b"], "where": "shop-$-", "note": "hello",
    });
    assert_eq!(values(&done), expected);
    let seen = probe(&done);
    assert_eq!(
        [&seen["release"], &seen["kube"], &seen["widgets"]],
        ["store/web", "v1.30.4", "true"]
    );

    // A flag replaces the one parameter that it names, even a forced string.
    (expected["tag"], expected["number"]) = (2.into(), "8".into());
    assert_eq!(
        values(&tree.run(&[
            "render",
            "-n",
            "shop",
            "--helm-set",
            "tag=2",
            "--helm-set-string",
            "number=8"
        ])),
        expected
    );
    let literal = values(&tree.run(&["render", "--values-literal-file", "one.yaml"]));
    assert_eq!((&literal["b"], literal.get("mode")), (&json!("one"), None));
}

#[test]
fn plugin_parameters_take_every_form() {
    let tree = chart_in(".", &[("one.yaml", "a: 1"), ("two.yaml", "b: 2")]);
    let parameters = json!([
        {"name": "helm.valueFiles", "string": "one.yaml\ntwo.yaml"},
        {"name": "helm.values", "string": "c: 3\n"},
        {
            "name": "helm.parameters",
            "map": {"d.e": "4", "tag": "${ARGOCD_ENV_TAG}", "token": "$ARGOCD_AUTH_TOKEN"},
        },
        {"name": "helm.stringParameters", "array": ["f=5=6\n7"]},
    ]);
    let done = generate(
        &tree.path(""),
        parameters,
        &[("ARGOCD_ENV_TAG", "v2"), ("ARGOCD_AUTH_TOKEN", "t")],
    );
    assert_eq!(
        values(&done),
        json!({"a": 1, "b": 2, "c": 3, "d": {"e": 4}, "f": "5=6\n7", "tag": "v2", "token": ""})
    );
}

#[test]
fn globs_expand_in_argo_cds_order() {
    let tree = chart_in("chart", &[(".git/HEAD", "")]);
    for file in ["b", "z", "a/one", "a/deep/two", "c,\"d"] {
        tree.write(
            &format!("values/{file}.yaml"),
            json!({"last": file}).to_string(),
        );
    }
    let last = |files: &[&str]| {
        let flags: Vec<&str> = files.iter().flat_map(|file| ["--values", file]).collect();
        values(&tree.run(&[&["render", "chart"], &flags[..]].concat()))["last"].take()
    };
    assert_eq!(last(&["../values/*.yaml"]), "z");
    assert_eq!(last(&["/values/**/*.yaml"]), "a/deep/two");
    assert_eq!(last(&["/values/{b,c*}.yaml"]), "c,\"d");
    assert_eq!(last(&["/values/*.yaml", "/values/b.yaml"]), "b");
    assert_eq!(
        last(&[
            "/values/z.yaml",
            "/values/b.yaml",
            "/values/z*",
            "/values/z.yaml"
        ]),
        "b"
    );
    assert_eq!(last(&[tree.path("values/b.yaml").to_str().unwrap()]), "b");
}

#[test]
fn a_missing_value_file_fails_unless_it_may_be() {
    let tree = chart_in(".", &[]);
    for file in ["gone.yaml", "gone/*.yaml"] {
        tree.run(&["render", "--values", file])
            .fails(&[file, "ignoreMissingValueFiles"]);
        assert_eq!(
            values(&tree.run(&["render", "--values", file, "--ignore-missing-value-files"])),
            json!({})
        );
    }
    tree.run(&[
        "render",
        "--values",
        "$values/a.yaml",
        "--ignore-missing-value-files",
    ])
    .fails(&["another source"]);
}

#[test]
fn messages_name_the_template() {
    let tree = chart_in(
        "chart",
        &[(
            "chart/templates/job.yaml",
            &stream(&[object("Job/a").needs("prob")]),
        )],
    );
    tree.run(&["render", "chart"])
        .fails(&["chart/templates/job.yaml (rendered):", "probe"]);
    tree.write("chart/templates/job.yaml", "{{ fail \"no tier\" }}");
    tree.run(&["render", "chart", "--helm-set", "password=hunter2"])
        .fails(&["templates/job.yaml", "no tier", "!hunter2"]);
}

#[test]
fn wrong_settings_are_named_but_not_quoted() {
    for (settings, words) in [
        ("helm: {valuefiles: [a]}", "did you mean `helm.valueFiles`?"),
        (
            "helm: {parameters: [{name: a, vaule: hunter2}]}",
            "unknown key `vaule`",
        ),
        ("helm: {parameters: [hunter2]}", "not `name=value`"),
        ("helm: {valuesObject: '[hunter2'}", "valid YAML"),
        ("helm: {kubeVersion: latest}", "not a Kubernetes version"),
        (
            "{helm: {skipCrds: true}, directory: {recurse: true}}",
            "`helm` and `directory`",
        ),
    ] {
        chart_in(".", &[(".argocd-dag.yaml", settings)])
            .run(&["render"])
            .fails(&[words, "!hunter2"]);
    }
}

#[test]
fn the_example_is_ordered() {
    let done = run(
        dag(&["render", "--application", "examples/chart/application.yaml"])
            .current_dir(project("")),
        None,
    );
    assert_eq!(
        done.waves(["Job/shop-migrate", "Deployment/shop-api"]),
        [0, 1]
    );
    assert_eq!(
        done.quiet().object("Deployment/shop-api")["spec"]["replicas"],
        3
    );
}

#[test]
fn broken_inline_values_are_called_that() {
    let parameters = json!([{"name": "helm.values", "string": "a: ["}]);
    generate(&chart_in("chart", &[]).path("chart"), parameters, &[]).fails(&["the inline values"]);
}
