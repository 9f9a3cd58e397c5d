//! What `--all-apps` makes of an app that it can't render whole, or that is broken.

use serde_json::{Value, json};

use crate::common::*;
use crate::remote_common::*;

fn write_chart(site: &Site, directory: &str, dependencies: Value, templates: &[(&str, &str)]) {
    let name = directory.rsplit('/').next().unwrap();
    site.checkout.write(
        &format!("{directory}/Chart.yaml"),
        CHART.replace("shop", name) + &format!("dependencies: {dependencies}"),
    );
    for (file, name) in templates {
        site.checkout
            .write(&format!("{directory}/templates/{file}"), config_map(name));
    }
}

fn with(mut source: Value, key: &str, block: Value) -> Value {
    source[key] = block;
    source
}

#[test]
fn only_a_dependency_that_is_enabled_is_missed() {
    let site = Site::new();
    let dependencies = json!([
        {"name": "db", "version": "~1.2", "repository": site.url, "condition": "db.enabled"},
        {"name": "db", "alias": "b", "version": "2.0.0", "repository": site.url, "tags": ["spare"]},
        {"name": "lib", "alias": "one", "version": "1.0.0", "repository": "file://../lib"},
        {"name": "lib", "alias": "two", "version": "1.0.0", "repository": "file://../lib"},
        {"name": "held", "version": "1.0.0", "repository": site.url},
    ]);
    write_chart(&site, "app", dependencies, &[("a.yaml", "local")]);
    write_chart(&site, "app/charts/held", json!([]), &[("a.yaml", "held")]);
    let templates = [("a.yaml", "{{ .Chart.Name }}"), ("draft.yaml", "draft")];
    write_chart(&site, "lib", json!([]), &templates);
    site.checkout.write("lib/.helmignore", "draft.*");
    site.checkout.write(
        "app/values.yaml",
        "{db: {enabled: false}, tags: {spare: false}}",
    );
    let enabling = |name| {
        let parameters = json!([{"name": name, "value": "true"}]);
        with(own("app"), "helm", json!({"parameters": parameters}))
    };
    let apps = [own("app"), enabling("db.enabled"), enabling("tags.spare")];
    let plan = site.plan(&apps, &["--offline"]);
    let partly = "partly held local one two";
    plan.has(&["whole held local one two", partly, partly]);
    for (number, version) in [(1, "~1.2"), (2, "2.0.0")] {
        let gap = format!("chart db {version} from {} was not fetched", site.url);
        assert_eq!(plan.gaps(number), [gap]);
    }
}

#[test]
fn a_template_that_needs_a_missing_chart_is_left_out() {
    let site = Site::new();
    let dependencies = json!([
        {"name": "db", "version": "1.0.0", "repository": site.url, "condition": "db.enabled"},
        {"name": "lib", "version": "1.0.0", "repository": "file://../lib"},
    ]);
    let helper = "{{ include \"db.fullname\" . }}";
    let templates = [
        ("a.yaml", "local"),
        ("helper.yaml", helper),
        ("default.yaml", "{{ .Values.db.auth.user }}"),
    ];
    write_chart(&site, "app", dependencies, &templates);
    write_chart(
        &site,
        "lib",
        json!([]),
        &[("a.yaml", "lib"), ("b.yaml", helper)],
    );
    let plan = site.plan(&[own("app")], &["--offline"]);
    plan.has(&["partly lib local"]);
    assert_eq!(plan.0.code, Some(0));
    let mut gaps = plan.gaps(0).split_off(1);
    gaps.sort();
    let left_out = [
        "charts/lib/templates/b",
        "templates/default",
        "templates/helper",
    ];
    let left_out = left_out.map(|name| format!("{name}.yaml fails without what is missing"));
    assert_eq!(gaps, left_out);

    // With that chart disabled, Argo CD would fail as well.
    site.checkout
        .write("app/values.yaml", "db: {enabled: false}");
    site.plan(&[own("app")], &["--offline"])
        .has(&["no"])
        .says(&["helm template failed", "!symbolic link"]);
}

#[test]
fn the_directory_of_another_plugin_is_read_by_its_files() {
    let site = Site::new();
    write_chart(
        &site,
        "chart",
        json!([]),
        &[("a.yaml", "{{ .Release.Name }}")],
    );
    write_chart(
        &site,
        "broken",
        json!([]),
        &[("a.yaml", "{{ .Values.a.b }}")],
    );
    for (path, content) in [
        (
            "overlay/kustomization.yaml",
            "{resources: [a.yaml], generators: [sops.yaml]}",
        ),
        ("overlay/a.yaml", &config_map("a")),
        (
            "overlay/sops.yaml",
            "{apiVersion: example.test/v1, kind: sops, metadata: {name: a}}",
        ),
        ("plain/a.yaml", &config_map("a")),
        ("plain/template.yaml", &(config_map("b") + "{% if a %}\n")),
        ("plain/tool.yaml", "releases: []"),
    ] {
        site.checkout.write(path, content);
    }
    let plugin = json!({"name": "vault", "parameters": [{"name": "own", "string": "x"}]});
    let apps = [
        with(own("chart"), "plugin", plugin.clone()),
        with(own("broken"), "plugin", plugin),
        with(own("overlay"), "plugin", json!({})),
        with(own("plain"), "plugin", json!({})),
    ];
    let plan = site.plan(&apps, &["--offline"]);
    plan.has(&["partly app0", "no", "partly a", "partly a"]);
    assert_eq!(plan.gaps(0), ["plugin vault was not run"]);
    assert_eq!(plan.gaps(2)[1], "Kustomize's plugin sops was not run");
    assert_eq!(plan.0.code, Some(0));
}

#[test]
fn only_this_plugin_reads_its_settings_file() {
    let site = Site::new();
    site.checkout
        .write("app/kustomization.yaml", "resources: [a.yaml]");
    site.checkout.write("app/a.yaml", config_map("a"));
    site.checkout
        .write("app/.argocd-dag.yaml", "kustomize: {namePrefix: p-}");
    site.checkout.write("plain/.argocd-dag.yaml", "{not: yaml");
    site.checkout.write("plain/a.yaml", config_map("a"));
    let apps = [
        with(own("app"), "plugin", json!({"name": "argocd-dag"})),
        with(own("app"), "kustomize", json!({"version": "v4"})),
        own("plain"),
    ];
    site.plan(&apps, &["--offline"])
        .has(&["whole p-a", "whole a", "whole a"]);
}

#[test]
fn a_broken_source_leaves_the_others() {
    let site = Site::new();
    site.checkout.write("app/a.yaml", config_map("a"));
    let apps = [
        json!([own("gone"), own("app")]),
        own("app"),
        json!({"path": "app"}),
    ];
    site.plan(&apps, &["--offline"])
        .has(&["partly a", "whole a", "no"])
        .says(&["has no directory `gone`", "the source has no `repoURL`"]);
}

#[test]
fn no_failure_shows_a_secrets_value() {
    let site = Site::new();
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {a: hunter2}\n";
    let nameless = secret.replace("name: s", "");
    let test = "[{op: test, path: /stringData/a, value: x}, hunter2]";
    let kustomizations = [
        json!({"secretGenerator": [{"name": "s", "literals": ["hunter2"]}]}),
        json!({"secretGenerator": [{"name": "s", "literals": ["a=hunter2", "a=hunter2"]}]}),
        json!({"secretGenerator": [{"name": "s", "literals": "a=hunter2"}]}),
        json!({"resources": ["nameless.yaml"]}),
        json!({"resources": ["alias.yaml"]}),
        json!({"resources": ["key.yaml"]}),
        json!({"patches": [{"patch": nameless}]}),
        json!({"patches": [{"patch": secret}]}),
        json!({"patchesStrategicMerge": [nameless]}),
        json!({"resources": ["s.yaml"], "patches": [{"patch": test, "target": {"name": "s"}}]}),
        json!({"resources": [secret]}),
    ];
    let mut apps = Vec::new();
    for (number, kustomization) in kustomizations.iter().enumerate() {
        let write = |name, text: &str| site.checkout.write(&format!("k{number}/{name}"), text);
        write("kustomization.yaml", &kustomization.to_string());
        write("s.yaml", secret);
        write("nameless.yaml", &nameless);
        write("alias.yaml", &secret.replace("hunter2", "*hunter2"));
        write("key.yaml", &secret.replace("hunter2", "{{hunter2}}"));
        apps.push(own(&format!("k{number}")));
    }
    let names = [
        "{{ fail (printf \"%s is too short\" .Values.password) }}",
        "{{ range .Values.password }}{{ end }}",
        "*{{ .Values.password }}",
        "a\n  annotations: {{ .Values.password }}",
        "{ { {{ .Values.password }} } }",
        "{{ mustFromJson .Values.password }}{{ semver .Values.password }}",
        "{{ mustToDate \"2006\" .Values.password }}",
    ];
    for (number, name) in names.iter().enumerate() {
        let directory = format!("c{number}");
        write_chart(&site, &directory, json!([]), &[("a.yaml", name)]);
        apps.push(with(
            own(&directory),
            "helm",
            json!({"values": "password: hunter2"}),
        ));
    }
    site.plan(&apps, &["--offline"])
        .has(&vec!["no"; apps.len()])
        .says(&["kustomize build failed", "… is too short", "!hunter2"]);
}

#[test]
fn a_hydrated_app_is_rendered_from_its_dry_source() {
    let site = Site::new();
    site.checkout.write("dry/a.yaml", config_map("dry"));
    site.checkout.write("hydrated/a.yaml", config_map("old"));
    let target = json!({"targetBranch": "live", "path": "hydrated"});
    let app = json!({"drySource": own("dry"), "syncSource": target});
    site.plan(&[app], &["--offline"]).has(&["whole dry"]);
}
