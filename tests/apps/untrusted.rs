//! A repository whose content is a stranger's. `canary` stands for whatever else the job holds.

use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::common::*;
use crate::support::objects::stream;
use crate::support::{Run, Tree, dag, run};

const CHART: &str = "{apiVersion: v2, name: a, version: 1.0.0}";
const TEMPLATE: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ .Values.token }}'}}";
const ALL_OPTIONS: &str = "--enable-helm --load-restrictor=LoadRestrictionsNone";

/// `checkout` has a root with the one app `a`, and `outside` lies beside it.
struct Job(Tree);

impl Job {
    fn new(source: Value, files: &[(&str, &str)]) -> Self {
        let canary = stream(&[config_map("canary")]);
        let job = Self(Tree::new(&[
            ("outside/values.yaml", "token: canary"),
            ("outside/token", "canary"),
            ("outside/base/kustomization.yaml", "resources: [a.yaml]"),
            ("outside/base/a.yaml", &canary),
            ("outside/chart/Chart.yaml", CHART),
            ("outside/chart/values.yaml", "token: canary"),
            ("outside/chart/templates/a.yaml", TEMPLATE),
            ("checkout/.git/config", "canary"),
            ("checkout/root.yaml", &stream(&[app("root")])),
        ]));
        let mut child = app("a");
        for (key, value) in source.as_object().unwrap() {
            child["spec"]["source"][key] = value.clone();
        }
        job.write("root/a.yaml", &stream(&[child]));
        job.write("a/README", "");
        for (path, text) in files {
            job.write(path, text);
        }
        job
    }

    fn with_chart(source: Value) -> Self {
        let files = [("a/Chart.yaml", CHART), ("a/templates/a.yaml", TEMPLATE)];
        Self::new(source, &files)
    }

    fn with_kustomization(kustomization: Value) -> Self {
        Self::new(
            json!({}),
            &[
                ("a/kustomization.yaml", &kustomization.to_string()),
                ("a/charts/c/Chart.yaml", CHART),
                ("a/charts/c/values.yaml", "token: own"),
                ("a/charts/c/templates/a.yaml", TEMPLATE),
            ],
        )
    }

    fn write(&self, path: &str, text: &str) {
        let outside = self.0.path("outside").display().to_string();
        self.0.write(
            &format!("checkout/{path}"),
            text.replace("OUTSIDE", &outside),
        );
    }

    fn link(self, path: &str, target: &str) -> Self {
        let link = self.0.path("checkout").join(path);
        std::fs::remove_file(&link).ok();
        symlink(self.0.path(target), link).unwrap();
        self
    }

    /// Both streams are in the result's `stderr`.
    fn plan_of(&self, root: &[&str]) -> Run {
        let mut command = dag(&["plan", "--all-apps", "--offline", "-o", "json", "-vv"]);
        let path = format!(
            "{}:{}",
            self.0.path("bin").display(),
            std::env::var("PATH").unwrap()
        );
        command
            .args(root)
            .current_dir(self.0.path("checkout"))
            .env("ARGOCD_DAG_CACHE", self.0.path("cache"))
            .env("ARGOCD_DAG_KUSTOMIZE_BUILD_OPTIONS", ALL_OPTIONS)
            .env("ARGOCD_DAG_PASS_ENV", "OTHER, WANTED_*")
            .envs([
                ("TOKEN", "canary"),
                ("KUBE_TOKEN", "canary"),
                ("WANTED_KEY", "granted"),
            ])
            .env("HTTPS_PROXY", "http://canary@127.0.0.1:1")
            .env("PATH", path);
        let mut done = run(&mut command, None);
        done.stderr += &done.stdout;
        done
    }

    fn plan(&self) -> Run {
        self.plan_of(&["--application", "root.yaml"])
    }

    #[track_caller]
    fn is_refused(&self) {
        self.plan().says(&["[outside-repository]", "!canary"]);
    }
}

fn plugin(kind: &str, mut config: Value) -> String {
    config["apiVersion"] = "builtin".into();
    config["kind"] = kind.into();
    config["metadata"] = json!({"name": "made"});
    config.to_string()
}

#[test]
fn helm_reads_nothing_outside_the_repository() {
    let file_parameter = |path| json!({"fileParameters": [{"name": "token", "path": path}]});
    for helm in [
        json!({"valueFiles": ["../../outside/values.yaml"]}),
        json!({"valueFiles": ["/../outside/*.yaml"]}),
        file_parameter("../../outside/token"),
        file_parameter("/.git/config"),
    ] {
        Job::with_chart(json!({"helm": helm})).is_refused();
    }
    let chart = || Job::with_chart(json!({}));
    chart()
        .link("a/values.yaml", "outside/values.yaml")
        .is_refused();
    chart().link("a/charts", "outside").is_refused();
    chart().link("a/files", "checkout/.git").is_refused();
    chart()
        .link("a/.argocd-source.yaml", "outside/values.yaml")
        .is_refused();

    let job = chart();
    let dependency = "{name: a, version: 1.0.0, repository: 'file://OUTSIDE/chart'}";
    job.write(
        "a/Chart.yaml",
        &format!("{{apiVersion: v2, name: b, version: 1.0.0, dependencies: [{dependency}]}}"),
    );
    job.is_refused();

    // A leading `/` is the repository's root, and never that of the machine.
    let job = Job::with_chart(json!({"helm": {"valueFiles": ["OUTSIDE/values.yaml"]}}));
    job.plan().says(&["there is no file", "!canary"]);
}

#[test]
fn a_chart_at_the_top_of_the_repository_does_not_see_its_git_directory() {
    let template = TEMPLATE.replace(".Values.token", ".Files.Get `.git/config` | default `none`");
    let files = [
        ("Chart.yaml", CHART),
        ("values.yaml", "{}"),
        ("templates/a.yaml", &template),
    ];
    let job = Job::new(json!({"path": "."}), &files);
    job.plan().says(&[r#""name": "none""#, "!canary"]);

    let job = Job::new(json!({}), &files);
    let kustomization = json!({"helmGlobals": {"chartHome": ".."}, "helmCharts": [{"name": "."}]});
    job.write("a/kustomization.yaml", &kustomization.to_string());
    job.plan().says(&[r#""name": "none""#, "!canary"]);
}

#[test]
fn kustomize_reads_nothing_outside_the_repository_even_without_load_restrictions() {
    let generator = |path| plugin("ConfigMapGenerator", json!({"files": [path]}));
    let chart = plugin(
        "HelmChartInflationGenerator",
        json!({"name": "chart", "chartHome": "OUTSIDE"}),
    );
    for kustomization in [
        json!({"resources": ["../../outside/base"]}),
        json!({"Resources": ["OUTSIDE/base/a.yaml"]}),
        json!({"resources": ["file://OUTSIDE//base"]}),
        json!({"configMapGenerator": [{"name": "a", "files": ["../.git/config"]}]}),
        json!({"helmCharts": [{"name": "../../../outside/chart"}]}),
        json!({"generators": [generator("key=OUTSIDE/token")]}),
        json!({"generators": [generator("../.git/config")]}),
        json!({"generators": [chart]}),
    ] {
        Job::with_kustomization(kustomization).is_refused();
    }
    let source = json!({"kustomize": {"patches": [{"Path": "OUTSIDE/base/a.yaml"}]}});
    Job::new(source, &[("a/kustomization.yaml", "resources: []")]).is_refused();
}

#[test]
fn a_plugins_configuration_that_can_not_be_checked_is_not_run() {
    let config = plugin("ConfigMapGenerator", json!({"literals": ["a=b"]}));
    let operation = "[{op: add, path: /files, value: [OUTSIDE/token]}]";
    let patch = json!({"target": {"name": "made"}, "patch": operation});
    let job = Job::with_kustomization(json!({"generators": ["a:b"]}));
    job.write("a/a:b/a.yaml", &config);
    job.write("a/a:b/kustomization.yaml", "resources: [a.yaml]");
    job.plan().says(&["made-", "!is patched"]);
    let patched = json!({"resources": ["a.yaml"], "patches": [patch]});
    job.write("a/a:b/kustomization.yaml", &patched.to_string());
    job.plan().says(&["!made-", "is patched"]);

    // Kustomize reads YAML that is nested deeper than we do.
    let deep = config.replacen(
        '{',
        &format!("{{deep: {}{}, ", "[".repeat(300), "]".repeat(300)),
        1,
    );
    Job::with_kustomization(json!({"generators": [deep]}))
        .plan()
        .says(&["!made-", "can't be read"]);

    let list = format!("{{apiVersion: builtin, kind: List, items: [{config}]}}");
    Job::with_kustomization(json!({"generators": [list]}))
        .plan()
        .says(&["!made-", "was not run"]);
}

#[test]
fn plain_files_and_jsonnet_stay_in_the_repository() {
    let plain = || Job::new(json!({}), &[]);
    plain().link("a/a.yaml", "outside/base/a.yaml").is_refused();
    plain()
        .link("root.yaml", "outside/base/a.yaml")
        .is_refused();
    Job::new(json!({"path": "link"}), &[])
        .link("link", "outside/base")
        .is_refused();
    for path in ["OUTSIDE/token", "../.git/config"] {
        let code = format!(
            "{{apiVersion: 'v1', kind: 'ConfigMap', metadata: {{name: importstr '{path}'}}}}"
        );
        Job::new(json!({}), &[("a/a.jsonnet", &code)]).is_refused();
    }
}

#[test]
fn a_root_that_is_given_as_a_path_may_read_only_what_the_user_names() {
    let refused = ["[outside-repository]", "!canary"];
    let job = Job::with_chart(json!({}));
    for values in [
        "../../outside/values.yaml",
        job.0.path("outside/values.yaml").to_str().unwrap(),
    ] {
        job.plan_of(&["a", "--values", values])
            .says(&[r#""name": "canary""#]);
    }
    job.write(
        "a/.argocd-dag.yaml",
        "helm: {valueFiles: [../../outside/values.yaml]}",
    );
    job.plan_of(&["a"]).says(&refused);

    let job = Job::with_chart(json!({}))
        .link("a/prod.yaml", "outside/values.yaml")
        .link("b", "outside/base");
    job.plan_of(&["a", "--values", "prod.yaml"]).says(&refused);
    job.plan_of(&["b"]).says(&refused);
    job.plan_of(&["root", "--config", "a/prod.yaml"])
        .says(&refused);
    job.plan_of(&["root", "--clusters", "a/prod.yaml"])
        .says(&refused);
}

#[test]
fn no_name_becomes_a_flag_or_a_template_of_helm() {
    let template = r#"{{ env "TOKEN" }}"#;
    let job = Job::with_chart(json!({"helm": {"releaseName": template}}));
    job.plan().says(&["name is a template", "!canary"]);

    let flag = json!({"name": "c", "releaseName": "--output-dir=OUTSIDE/written"});
    let as_plugin = plugin("HelmChartInflationGenerator", flag.clone());
    let two_files = json!({"name": "c", "additionalValuesFiles": ["a,OUTSIDE/values.yaml"]});
    for (kustomization, words) in [
        (json!({"helmCharts": [flag]}), "for a flag"),
        (json!({"generators": [as_plugin]}), "for a flag"),
        (json!({"helmCharts": [two_files]}), "for a list of files"),
        (
            json!({"helmCharts": [{"name": "c", "nameTemplate": template}]}),
            "is not evaluated",
        ),
    ] {
        let job = Job::with_kustomization(kustomization);
        job.plan().says(&[words, "!canary"]);
        assert!(!job.0.path("outside/written").exists());
    }
}

#[test]
fn a_renderer_gets_only_the_variables_that_it_needs_or_that_the_user_passes_on() {
    for (program, job) in [
        ("helm", Job::with_chart(json!({}))),
        (
            "kustomize",
            Job::with_kustomization(json!({"resources": []})),
        ),
        ("git", Job::new(json!({}), &[])),
    ] {
        let (script, seen) = (job.0.path("bin").join(program), job.0.path("seen"));
        job.0.write(
            &format!("bin/{program}"),
            format!("#!/bin/sh\nenv > '{}'\n", seen.display()),
        );
        std::fs::set_permissions(script, PermissionsExt::from_mode(0o755)).unwrap();
        job.plan();
        let seen = std::fs::read_to_string(seen).unwrap();
        assert!(!seen.contains("canary"), "{program}: {seen}");
        for variable in ["PATH=", "WANTED_KEY=granted", "GIT_ALLOW_PROTOCOL=none"] {
            assert!(seen.contains(variable), "{program} lacks {variable}");
        }
    }
}

#[test]
fn an_applications_own_variables_lead_to_none_of_the_job() {
    let plugin = json!({
        "name": "argocd-dag",
        "env": [{"name": "A", "value": "x$KUBE_TOKEN$TOKEN"}],
        "parameters": [{"name": "helm.parameters", "map": {"token": "$ARGOCD_ENV_A"}}],
    });
    let job = Job::with_chart(json!({"plugin": plugin}));
    let done = job.plan_of(&["a", "--application", "root/a.yaml"]);
    done.says(&[r#""name": "x""#, "!canary"]);
}

#[test]
fn a_line_break_in_a_name_starts_no_line() {
    let name = "x\n::error::forged\r::error::forged\u{2028}::error::forged";
    let failing = format!("{{{{ fail {} }}}}", json!(name));
    let elsewhere = json!({"repoURL": "https://git.example.com/other.git", "targetRevision": name});
    for job in [
        Job::new(elsewhere, &[]),
        Job::new(json!({"plugin": {"name": name}}), &[]),
        Job::new(json!({}), &[(&format!("a/{name}.yaml"), "no: manifest")]),
        Job::new(
            json!({}),
            &[("a/Chart.yaml", CHART), ("a/templates/a.yaml", &failing)],
        ),
        Job::new(
            json!({}),
            &[(
                "root/b.yaml",
                &stream(&[app("a").with("metadata.name", "::error::forged")]),
            )],
        ),
    ] {
        let mut all = String::new();
        for command in ["check", "plan"] {
            let mut command = dag(&[
                command,
                "-vv",
                "--all-apps",
                "--offline",
                "--application",
                "root.yaml",
            ]);
            let done = run(command.current_dir(job.0.path("checkout")), None);
            all += &(done.stdout + &done.stderr);
        }
        assert!(all.contains("::error::forged"), "{all}");
        let mut lines = all.split(['\n', '\r', '\u{2028}']);
        assert!(
            !lines.any(|line| line.trim_start().starts_with("::")),
            "{all}"
        );
    }
}

#[test]
fn too_many_apps_are_refused_before_any_is_rendered() {
    let numbers = |key: &str| {
        let elements = (0..100).map(|number| json!({key: number.to_string()}));
        json!({"list": {"elements": Vec::from_iter(elements)}})
    };
    let sets = (0..6).map(|number| {
        let matrix = json!([{"matrix": {"generators": [numbers("a"), numbers("b")]}}]);
        let set = set(&format!("s{number}"), &[]).with("spec.generators", matrix);
        let set = set.with("spec.template.spec", app("overlay")["spec"].clone());
        set.with(
            "spec.template.metadata.name",
            format!("s{number}-{{{{a}}}}-{{{{b}}}}"),
        )
    });
    let sets: Vec<Value> = sets.collect();
    let repo = Repo::new(&[("root", sets.clone()), ("overlay", vec![config_map("a")])]);
    repo.0
        .write("overlay/kustomization.yaml", "resources: [all.yaml]");
    let done = repo.run(&["check", "-v"]);
    assert_eq!(done.code, Some(1));
    assert!(
        done.stdout.contains("limit of 50000 apps"),
        "{}",
        done.stdout
    );
    assert!(!done.stderr.lines().any(is_build));

    repo.write("root", &sets[..2]);
    repo.run(&["migrate", "-v"])
        .fails(&["limit of 10000 apps", "!running"]);
}
