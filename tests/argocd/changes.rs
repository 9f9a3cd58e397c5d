//! What `check --against` says of a commit is what then happens.

use crate::cluster::api::named;
use crate::harness::*;

const FINALIZER: [&str; 1] = ["resources-finalizer.argocd.argoproj.io"];
const OPTIONS: &str = "argocd.argoproj.io/sync-options";

/// The errors and warnings of the uncommitted change, each as `code: message`.
fn foreseen(root: &App) -> Vec<String> {
    let mut command = dag(&[
        "check",
        "--all-apps",
        "--offline",
        "--against",
        "HEAD",
        "-o",
        "json",
    ]);
    let done = run(command.current_dir(root.repository.path("")), None);
    let report: Value = serde_json::from_str(&done.stdout).unwrap();
    let findings = items(&report["findings"])
        .iter()
        .filter(|it| it["severity"] != "note");
    let line = |it: &Value| {
        format!(
            "{}: {}",
            it["code"].as_str().unwrap(),
            it["message"].as_str().unwrap()
        )
    };
    findings.map(line).collect()
}

fn binding(role: &str) -> Value {
    let role =
        json!({"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": role});
    object("RoleBinding/readers").with("roleRef", role)
}

fn labelled(tier: &str) -> Value {
    let web = object("Deployment/web").with("spec.selector.matchLabels.tier", tier);
    web.with("spec.template.metadata.labels.tier", tier)
}

fn last_sync_failed(app: &App, words: &str) {
    app.until(|app| {
        app["status"]["operationState"]["message"]
            .as_str()
            .is_some_and(|it| it.contains(words))
    });
}

/// One commit does five kinds of harm, each beside a like change that does none, while two other apps
/// are broken already.
#[test]
#[ignore = "needs Argo CD"]
fn each_finding_comes_true_and_nothing_else_breaks() {
    let repository = Repository::new("harm");
    let child = |name: &str, objects: &[Value]| {
        let app = App::in_repository(&format!("harm-{name}"), &repository).native();
        app.automated()
            .with("metadata.finalizers", FINALIZER)
            .holding(objects)
    };
    let shared = |label: &str| object(label).with("metadata.namespace", "harm-user");
    let config = child("config", &[shared("ConfigMap/env")]);
    let user = child("user", &[object("Deployment/web").mounts("ConfigMap/env")]);
    let legacy = child("legacy", &[object("Namespace/harm-team")]);
    let keeper = child(
        "keeper",
        &[object("Namespace/harm-kept").annotated(OPTIONS, "Delete=false")],
    );
    let tenant = child(
        "tenant",
        &[
            object("ConfigMap/harm-team/a"),
            object("ConfigMap/harm-kept/a"),
        ],
    );
    let selector = child("selector", &[labelled("a")]);
    let client = child("client", &[binding("view")]);
    let server = child(
        "server",
        &[binding("view").annotated(OPTIONS, "ServerSideApply=true")],
    );
    let member = child("member", &[object("Deployment/web")]).with("spec.project", "harm");
    let failing = child("failing", &[object("Job/never").failing()]);
    let missing = child("missing", &[]).with("spec.source.path", "nowhere");
    let anywhere = json!({"sourceRepos": ["*"], "destinations": [{"name": "*", "server": "*", "namespace": "*"}]});
    // In one wave with its app it would be a race, which the app may win.
    let project = named("AppProject/argocd/harm")
        .with("spec", anywhere)
        .in_wave(1);

    let staying = [
        &config, &user, &tenant, &selector, &client, &server, &failing, &missing,
    ];
    // No sync waits for its last wave, so the broken apps hold nothing up there.
    let staying = staying.map(|app| app.manifest.clone().in_wave(2));
    let leaving = [&legacy, &keeper, &member].map(|app| app.manifest.clone());
    cluster().api.create(&project);
    let all = [&staying[..], &leaving, &[project]].concat();
    let root = App::in_repository("harm", &repository)
        .native()
        .holding(&all);
    repository.write(
        "bootstrap/root.yaml",
        &stream(std::slice::from_ref(&root.manifest)),
    );
    let root = root.create();
    root.sync();
    for app in [
        &config, &user, &legacy, &keeper, &tenant, &selector, &client, &server, &member,
    ] {
        app.until_synced_and_healthy();
    }

    root.write("app.yaml", &stream(&staying));
    config.write("app.yaml", &stream(&[shared("ConfigMap/env-v2")]));
    selector.write("app.yaml", &stream(&[labelled("b")]));
    client.write("app.yaml", &stream(&[binding("edit")]));
    server.write(
        "app.yaml",
        &stream(&[binding("edit").annotated(OPTIONS, "ServerSideApply=true")]),
    );
    let expected = [
        "deletes-others: deleting harm-legacy deletes Namespace/harm-team, and with it objects of harm-tenant",
        "broken-need: harm-user needs ConfigMap/env, which harm-config no longer provides",
        "broken-need: harm-tenant needs Namespace/harm-kept, whose app harm-keeper is removed",
        "broken-need: harm-tenant needs Namespace/harm-team, whose app harm-legacy is removed",
        "deletion-order: the deletion of Application/harm-member may hang, since AppProject/harm of harm may be deleted first",
        "immutable-field: harm-selector: Deployment/web changes in `spec.selector.matchLabels.tier`, which the API server refuses to update",
        "immutable-field: harm-server: RoleBinding/readers changes in `roleRef.name`, which the API server refuses to update",
    ];
    let mut foreseen = foreseen(&root);
    foreseen.sort_by_key(|line| expected.iter().position(|it| it == line));
    assert_eq!(foreseen, expected);

    repository.commit();
    for app in [&root, &config, &selector, &client, &server] {
        app.refresh();
    }
    let _pruning = root.start_sync();
    let api = &cluster().api;
    api.until_gone("ConfigMap/harm-team/a");
    api.until_gone(&keeper.label());
    api.get("ConfigMap/harm-kept/a");

    last_sync_failed(&selector, "field is immutable");
    last_sync_failed(&server, "cannot change roleRef");
    client.until_synced_and_healthy();
    assert_eq!(
        client.live("RoleBinding/readers")[0]["roleRef"]["name"],
        "edit"
    );

    member.until(|app| {
        app["status"]["conditions"]
            .to_string()
            .contains("DeletionError")
    });

    api.until_gone("ConfigMap/harm-user/env");
    let pod = user.live("Pod/web-*").remove(0);
    api.delete(&user.own(&format!("Pod/{}", name(&pod))));
    user.until(|app| app["status"]["health"]["status"] == "Progressing");
}
