//! Kustomizations with remote bases, components and files, under `--all-apps`.

use serde_json::json;

use crate::common::*;
use crate::remote_common::*;

/// An overlay of a local base that has a remote one, and works on its objects in every way that
/// fails without them.
fn write_overlay(site: &Site) {
    site.commit(&[
        ("shared/kustomization.yaml", "resources: [web.yaml]"),
        ("shared/web.yaml", &yaml("Deployment/web")),
        (
            "base/kustomization.yaml",
            "resources: [../shared]\nconfigMapGenerator: [{name: env, literals: [a=1]}]\n\
             generatorOptions: {disableNameSuffixHash: true}",
        ),
    ]);
    site.elsewhere
        .write("served/install.yaml", config_map("installed"));
    let base = json!({
        "resources": [
            format!("{}/org/other.git//base?ref=main", site.url),
            format!("{}/install.yaml", site.url),
            "local.yaml",
        ],
        "patchesStrategicMerge": ["both.yaml"],
    });
    let web = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web, labels: {a: b}}\n";
    let delete = config_map("unwanted") + "$patch: delete\n";
    let rename = "- {op: replace, path: /metadata/name, value: renamed}";
    let overlay = json!({
        "resources": ["../base"],
        "components": ["../component"],
        "namePrefix": "p-",
        "patches": [{"path": "web.yaml"}, {"target": {"name": "local"}, "patch": rename}],
        "patchesJson6902": [{
            "target": {"version": "v1", "kind": "ConfigMap", "name": "installed"},
            "patch": "- {op: add, path: /data, value: {}}",
        }],
        "replicas": [{"name": "web", "count": 2}],
        "configMapGenerator": [{"name": "env", "behavior": "merge", "literals": ["b=2"]}],
        "generatorOptions": {"disableNameSuffixHash": true},
        "replacements": [{
            "source": {"kind": "Deployment", "name": "web"},
            "targets": [{
                "select": {"name": "env"},
                "fieldPaths": ["data.web"],
                "options": {"create": true},
            }],
        }],
        "vars": [{
            "name": "WEB",
            "objref": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"},
        }],
    });
    let component = json!({
        "apiVersion": "kustomize.config.k8s.io/v1alpha1",
        "kind": "Component",
        "patches": [{"patch": web}],
    });
    for (path, content) in [
        ("base/kustomization.yaml", base.to_string()),
        (
            "base/local.yaml",
            config_map("local") + "---\n" + &config_map("unwanted"),
        ),
        ("base/both.yaml", format!("{web}---\n{delete}")),
        ("overlay/kustomization.yaml", overlay.to_string()),
        ("overlay/web.yaml", web.to_owned()),
        ("component/kustomization.yaml", component.to_string()),
    ] {
        site.checkout.write(path, content);
    }
}

#[test]
fn a_remote_base_is_left_out_or_fetched_and_cached() {
    let site = Site::new();
    write_overlay(&site);
    let mut edited = own("overlay");
    edited["kustomize"] = json!({"namePrefix": "q-"});
    let apps = [own("overlay"), edited];
    let partly = ["partly p-env p-renamed", "partly q-env q-renamed"];
    let offline = site.plan(&apps, &["--offline"]);
    offline.has(&partly);
    let gaps = [
        format!(
            "repository {}/org/other.git at main was not fetched",
            site.url
        ),
        format!("file {}/install.yaml was not fetched", site.url),
    ];
    assert_eq!((offline.gaps(0), site.requests()), (gaps.to_vec(), vec![]));

    let whole = [
        "whole p-env p-installed p-renamed p-web",
        "whole q-env q-installed q-renamed q-web",
    ];
    site.plan(&apps, &[]).has(&whole);
    let mut requests = site.requests();
    requests.retain(|path| path == "/install.yaml");
    assert_eq!(requests.len(), 1);
    site.plan(&apps, &["--offline"]).has(&whole);
    assert!(site.requests().is_empty());

    site.withdraw_all();
    std::fs::remove_dir_all(site.elsewhere.path("cache")).unwrap();
    site.plan(&apps, &[]).has(&partly);
}

#[test]
fn offline_kustomize_fetches_nothing_wherever_a_url_stands() {
    let site = Site::new();
    site.publish_chart("1.0.0");
    let patch = config_map("local") + "data: {a: b}\n";
    site.elsewhere.write("served/patch.yaml", patch);
    let component =
        "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, namePrefix: c-}";
    site.commit(&[("component/kustomization.yaml", component)]);
    let file = format!("{}/patch.yaml", site.url);
    let component = format!("{}/org/other.git/component", site.url);
    let plugin = |kind: &str, mut config: serde_json::Value| {
        config["apiVersion"] = "builtin".into();
        config["kind"] = kind.into();
        config["metadata"] = json!({"name": "plugin"});
        config.to_string()
    };
    let chart = json!({"name": "db", "version": "1.0.0", "repo": site.url, "releaseName": "r"});
    let retired = json!({"chartName": "db", "chartRepoUrl": site.url, "releaseName": "r"});
    let generator = json!({
        "name": "made",
        "files": [format!("key={file}")],
        "options": {"disableNameSuffixHash": true},
    });
    let inflated = "local r-db-1.0.0-small";
    let cases = [
        (json!({"patches": [{"path": file}]}), "local", "local"),
        (json!({"patchesStrategicMerge": [file]}), "local", "local"),
        (
            json!({"configMapGenerator": [generator]}),
            "local made",
            "local made",
        ),
        (json!({"Components": [component]}), "local", "c-local"),
        (
            json!({"transformers": [plugin("PatchTransformer", json!({"path": file}))]}),
            "local",
            "local",
        ),
        (json!({"generators": ["chart.yaml"]}), "local", inflated),
        (
            json!({"helmChartInflationGenerator": [retired]}),
            "local",
            inflated,
        ),
    ];
    let (mut apps, mut offline, mut online) = (Vec::new(), Vec::new(), Vec::new());
    for (number, (mut kustomization, local, whole)) in cases.into_iter().enumerate() {
        kustomization["resources"] = json!(["a.yaml"]);
        let write = |name, text| site.checkout.write(&format!("k{number}/{name}"), text);
        write("kustomization.yaml", kustomization.to_string());
        write("a.yaml", config_map("local"));
        write(
            "chart.yaml",
            plugin("HelmChartInflationGenerator", chart.clone()),
        );
        apps.push(own(&format!("k{number}")));
        offline.push(format!("partly {local}"));
        online.push(format!("whole {whole}"));
    }
    // In the Application itself, and behind a link.
    site.checkout
        .write("plain/kustomization.yaml", "resources: [a.yaml]");
    site.checkout.write("plain/a.yaml", config_map("local"));
    apps.push(json!({"repoURL": OWN, "path": "plain", "kustomize": {"components": [component]}}));
    site.checkout
        .write("linked/kustomization.yaml", "resources: [base]");
    std::os::unix::fs::symlink(site.checkout.path("k3"), site.checkout.path("linked/base"))
        .unwrap();
    apps.push(own("linked"));
    offline.extend(["partly local"; 2].map(String::from));
    online.extend(["whole c-local"; 2].map(String::from));

    let has = |flags: &[&str], expected: &[String]| {
        let expected: Vec<&str> = expected.iter().map(String::as_str).collect();
        site.plan(&apps, flags).has(&expected);
    };
    has(&["--offline"], &offline);
    assert!(site.requests().is_empty());
    has(&[], &online);
    has(&["--offline"], &online);
    site.withdraw_all();
    site.forget_cache();
    has(&[], &offline);
}

#[test]
fn a_fault_beside_a_missing_base_is_still_an_error() {
    let site = Site::new();
    let base = format!("{}/org/other.git//base", site.url);
    let kustomization = json!({"resources": [base, "gone.yaml"]});
    site.checkout
        .write("app/kustomization.yaml", kustomization.to_string());
    site.plan(&[own("app")], &["--offline"])
        .has(&["no"])
        .says(&["kustomize build failed", "gone.yaml", "!mirror"]);
}
