//! Charts from Helm repositories and registries, under `--all-apps`.

use serde_json::{Value, json};

use crate::common::*;
use crate::remote_common::*;

fn chart(repository: &str, version: &str) -> Value {
    json!({"repoURL": repository, "chart": "db", "targetRevision": version})
}

/// The three ways to name a remote chart.
fn three_apps(site: &Site, repository: &str, version: &str) -> [Value; 3] {
    let dependency = json!({"name": "db", "version": version, "repository": repository});
    site.checkout.write(
        "wrapper/Chart.yaml",
        format!("{CHART}dependencies: [{dependency}]"),
    );
    site.checkout
        .write("wrapper/values.yaml", "db: {size: big}");
    site.checkout
        .write("wrapper/templates/a.yaml", config_map("local"));
    let inflation = json!({
        "name": "db",
        "version": version,
        "repo": repository,
        "releaseName": "k",
        "valuesInline": {"size": "huge"},
    });
    let kustomization = json!({"resources": ["a.yaml"], "helmCharts": [inflation]});
    site.checkout
        .write("overlay/kustomization.yaml", kustomization.to_string());
    site.checkout.write("overlay/a.yaml", config_map("local"));
    [chart(repository, version), own("wrapper"), own("overlay")]
}

const WHOLE: [&str; 3] = [
    "whole app0-db-1.0.0-small",
    "whole app1-db-1.0.0-big local",
    "whole k-db-1.0.0-huge local",
];
const LOCAL: [&str; 3] = ["no", "partly local", "partly local"];
const NOTHING: [&str; 0] = [];

#[test]
fn a_chart_is_fetched_once_and_then_comes_from_the_cache() {
    let site = Site::new();
    site.publish_chart("1.0.0");
    let apps = three_apps(&site, &site.url, "1.0.0");

    let offline = site.plan(&apps, &["--offline"]);
    offline.has(&LOCAL);
    let gap = format!("chart db 1.0.0 from {} was not fetched", site.url);
    for number in 0..3 {
        assert_eq!(offline.gaps(number), [gap.as_str()]);
    }
    assert_eq!(site.requests(), NOTHING);

    site.plan(&apps, &[]).has(&WHOLE);
    assert_eq!(site.requests(), ["/index.yaml", "/db-1.0.0.tgz"]);
    site.plan(&apps, &[]).has(&WHOLE);
    site.plan(&apps, &["--offline"]).has(&WHOLE);
    assert_eq!(site.requests(), NOTHING);
}

#[test]
fn a_range_is_looked_up_in_each_run_and_the_last_answer_is_kept() {
    let site = Site::new();
    site.publish_chart("1.0.0");
    site.publish_chart("2.0.0");
    let apps = three_apps(&site, &site.url, "1.x");
    site.plan(&apps, &[]).has(&WHOLE);
    site.publish_chart("1.1.0");
    site.plan(&apps, &["--offline"]).has(&WHOLE);
    let newer = ["whole app0-db-1.1.0-small", "whole app1-db-1.1.0-big local"];
    site.plan(&apps, &[]).has(&newer);
    site.withdraw_all();
    site.plan(&apps, &[])
        .has(&newer)
        .says(&["using the copy in the cache"]);
}

#[test]
fn a_lock_file_pins_a_dependency() {
    let site = Site::new();
    site.publish_chart("1.0.0");
    three_apps(&site, &site.url, "^1.0.0");
    tool(
        &site.checkout.path(""),
        "helm dependency update wrapper --repository-config none.yaml --repository-cache cache",
    );
    std::fs::remove_dir_all(site.checkout.path("wrapper/charts")).unwrap();
    site.publish_chart("1.1.0");
    site.plan(&[own("wrapper")], &[])
        .has(&["whole app0-db-1.0.0-big local"]);
}

#[test]
fn a_failed_fetch_leaves_the_local_parts_and_is_tried_once() {
    let site = Site::new();
    let repository = site.url.replace("://", "://me:hunter2@");
    let plan = site.plan(&three_apps(&site, &repository, "1.0.0"), &[]);
    plan.has(&LOCAL).says(&["could not be fetched", "!hunter2"]);
    assert_eq!(plan.0.code, Some(0));
    assert_eq!(site.requests(), ["/index.yaml"]);
}

#[test]
fn a_password_in_a_repositorys_url_is_used() {
    let site = Site::new();
    site.publish_chart("1.0.0");
    let repository = site.url.replace("://", "://me:hunter2@") + "/private";
    site.plan(&three_apps(&site, &repository, "1.0.0"), &[])
        .has(&WHOLE);
}

#[test]
fn a_repository_that_helm_knows_has_its_credentials() {
    let site = Site::new();
    site.publish_chart("1.0.0");
    let url = format!("{}/private", site.url);
    let apps = three_apps(&site, &url, "1.0.0");
    site.plan(&apps, &[]).has(&LOCAL);
    site.elsewhere.write(
        "home/repositories.yaml",
        format!("repositories: [{{name: own, url: '{url}', username: me, password: hunter2}}]"),
    );
    site.plan(&apps, &[]).has(&WHOLE);
    three_apps(&site, "@own", "1.0.0");
    site.plan(&apps, &[]).has(&WHOLE);
    let mut cached = contents(&site.elsewhere);
    cached.retain(|path, _| path.starts_with(site.elsewhere.path("cache")));
    assert!(cached.len() > 3);
    for bytes in cached.into_values().flatten() {
        assert!(!String::from_utf8_lossy(&bytes).contains("hunter2"));
    }
}

/// Serves a version of the chart as a registry does, and returns the digest of its manifest.
fn publish_to_registry(site: &Site, version: &str, tag: &str) -> String {
    let write = |path: &str, bytes: &[u8]| {
        site.elsewhere
            .write(&format!("served/v2/charts/db/{path}"), bytes);
    };
    let blob = |media_type: &str, bytes: &[u8]| {
        write(&format!("blobs/{}", digest(bytes)), bytes);
        let media_type = format!("application/vnd.cncf.helm.{media_type}");
        json!({"mediaType": media_type, "digest": digest(bytes), "size": bytes.len()})
    };
    let archive = std::fs::read(site.publish_chart(version)).unwrap();
    let config = json!({"name": "db", "version": version}).to_string();
    let manifest = json!({
        "schemaVersion": 2,
        "config": blob("config.v1+json", config.as_bytes()),
        "layers": [blob("chart.content.v1.tar+gzip", &archive)],
    });
    let manifest = manifest.to_string().into_bytes();
    write(&format!("manifests/{tag}"), &manifest);
    write(&format!("manifests/{}", digest(&manifest)), &manifest);
    let manifests = site.elsewhere.path("served/v2/charts/db/manifests");
    let names = manifests
        .read_dir()
        .unwrap()
        .map(|it| it.unwrap().file_name().into_string().unwrap());
    let tags: Vec<String> = names.filter(|name| !name.contains(':')).collect();
    write(
        "tags/list",
        json!({"name": "charts/db", "tags": tags})
            .to_string()
            .as_bytes(),
    );
    digest(&manifest)
}

#[test]
fn a_chart_comes_from_a_registry() {
    let site = Site::new();
    let manifest_digest = publish_to_registry(&site, "1.0.0", "1.0.0");
    let registry = site.url.replace("http://", "") + "/charts";
    let mut apps = three_apps(&site, &format!("oci://{registry}"), "1.0.0").to_vec();
    apps[0] = chart(&registry, "1.*");
    let artifact = format!("oci://{registry}/db");
    for revision in ["1.0.0", &manifest_digest] {
        apps.push(json!({"repoURL": artifact, "path": ".", "targetRevision": revision}));
    }
    let artifacts = ["whole app3-db-1.0.0-small", "whole app4-db-1.0.0-small"];
    let expected = [&WHOLE[..], &artifacts].concat();
    site.plan(&apps, &[]).has(&expected);
    site.requests();
    site.plan(&apps, &["--offline"]).has(&expected);
    assert_eq!(site.requests(), NOTHING);
}

#[test]
fn a_sources_revision_in_a_registry_means_what_it_does_to_argo_cd() {
    let site = Site::new();
    publish_to_registry(&site, "1.0.0", "1.0.0");
    publish_to_registry(&site, "1.1.0", "v1.1.0");
    publish_to_registry(&site, "2.0.0", "latest");
    let registry = site.url.replace("http://", "") + "/charts";
    let artifact = |revision| json!({"repoURL": format!("oci://{registry}/db"), "path": ".", "targetRevision": revision});
    let mut apps = three_apps(&site, &format!("oci://{registry}"), "1.*").to_vec();
    apps.extend([
        chart(&registry, "1.*"),
        artifact("^1"),
        artifact("latest"),
        chart(&registry, "latest"),
    ]);
    let expected = [
        // Argo CD asks for the parent itself.
        "no",
        // Helm resolves these two, and passes over a tag with a `v`.
        WHOLE[1],
        WHOLE[2],
        "whole app3-db-1.1.0-small",
        "whole app4-db-1.1.0-small",
        "whole app5-db-2.0.0-small",
        "no",
    ];
    site.plan(&apps, &[])
        .has(&expected)
        .says(&["[unreadable]: app0", "add `/db` to the URL"]);
    site.plan(&apps, &["--offline"]).has(&expected);

    publish_to_registry(&site, "1.0.0", "latest");
    site.plan(&[artifact("latest")], &[])
        .has(&["whole app0-db-1.0.0-small"]);
}

#[test]
fn a_registry_that_asks_for_a_token_gets_helms_credentials() {
    let site = Site::new();
    publish_to_registry(&site, "2.0.0", "latest");
    let served = |path| site.elsewhere.path("served/v2").join(path);
    std::fs::rename(served("charts"), served("private")).unwrap();
    site.elsewhere
        .write("served/token", json!({"token": TOKEN}).to_string());
    let host = site.url.replace("http://", "");
    let apps = [
        json!({"repoURL": format!("oci://{host}/private/db"), "path": ".", "targetRevision": "latest"}),
    ];
    site.plan(&apps, &[]).has(&["no"]).says(&["401"]);

    let config = json!({"auths": {host: {"auth": CREDENTIALS}}});
    site.elsewhere
        .write("home/registry/config.json", config.to_string());
    site.plan(&apps, &[]).has(&["whole app0-db-2.0.0-small"]);
}

#[test]
fn values_come_from_other_sources() {
    let site = Site::new();
    site.publish_chart("1.0.0");
    site.commit(&[("sizes/app1.yaml", "size: theirs")]);
    site.checkout.write("sizes/app0.yaml", "size: ours");
    site.checkout.write("extra/a.yaml", config_map("extra"));
    let mut source = chart(&site.url, "1.0.0");
    source["helm"] = json!({"valueFiles": ["$values/sizes/$ARGOCD_APP_NAME.yaml"]});
    let other = format!("{}/org/other.git", site.url);
    let apps = [
        json!([source, {"repoURL": OWN, "ref": "values", "path": "extra"}]),
        json!([source, {"repoURL": other, "ref": "values"}]),
        json!([source, {"repoURL": format!("{other}-gone"), "ref": "values"}]),
        json!([source, {"repoURL": OWN, "ref": "values"}]),
        json!([source, {"repoURL": OWN, "ref": "other"}]),
    ];
    let expected = [
        "whole app0-db-1.0.0-ours extra",
        "whole app1-db-1.0.0-theirs",
        "partly app2-db-1.0.0-small",
        "no",
        "no",
    ];
    site.plan(&apps, &[]).has(&expected).says(&[
        "there is no file `$values/sizes/app3.yaml`",
        "has `ref: values`",
    ]);
}

#[test]
fn offline_helm_downloads_no_values_and_no_schema() {
    let site = Site::new();
    site.elsewhere.write("served/values.yaml", "size: remote");
    site.elsewhere.write("served/schema.json", "{}");
    let schema = json!({"$ref": format!("{}/schema.json", site.url)});
    for (path, content) in [
        ("Chart.yaml", CHART),
        ("values.yaml", "size: small"),
        ("values.schema.json", &schema.to_string()),
        ("templates/a.yaml", &config_map("{{ .Values.size }}")),
    ] {
        site.checkout
            .write(&format!("overlay/charts/shop/{path}"), content);
    }
    site.checkout
        .write("overlay/kustomization.yaml", "helmCharts: [{name: shop}]");
    let mut with_url = own("overlay/charts/shop");
    with_url["helm"] = json!({"valueFiles": [format!("{}/values.yaml", site.url)]});
    let apps = [with_url, own("overlay/charts/shop"), own("overlay")];

    site.plan(&apps, &["--offline"])
        .has(&["partly small", "whole small", "whole small"]);
    assert_eq!(site.requests(), NOTHING);
    site.plan(&apps, &[])
        .has(&["whole remote", "whole small", "whole small"]);
    assert_eq!(site.requests(), ["/values.yaml"]);
    tool(&site.checkout.path("overlay"), "helm template charts/shop");
    assert!(site.requests().contains(&"/schema.json".to_owned()));
    site.plan(&apps[..1], &["--offline"]).has(&["whole remote"]);
    site.withdraw_all();
    site.forget_cache();
    site.plan(&apps[..1], &[]).has(&["partly small"]);
}
