//! References by convention, and the other guesses.

use serde_json::{Value, json};

use crate::support::objects::*;
use crate::support::*;

/// The wave of `Thing/x`, which has these fields, once the other object has moved to wave 1.
fn wave_beside(other: &str, fields: &Value, args: &[&str]) -> i64 {
    let mut subject = object("Thing.things.example.test/app/x");
    for (path, value) in fields.as_object().unwrap() {
        subject = subject.with(path, value.clone());
    }
    let objects = [
        object("Job/app/first"),
        object(other).needs("Job/app/first"),
        subject,
    ];
    render(stream(&objects), args).waves(["Thing/x"])[0]
}

#[test]
fn each_convention_keeps_an_object_from_being_ahead_but_adds_no_wave() {
    let cases = [
        (
            "Vault.other.test/app/v",
            json!({"spec.source": {"kind": "Vault", "name": "v"}}),
        ),
        ("Vault.other.test/app/v", json!({"spec.vaultRef.name": "v"})),
        ("Vault.other.test/app/v", json!({"spec.vaultRef": "v"})),
        (
            "Vault.other.test/app/v",
            json!({"spec.items": [{"vaultRefs": [{"name": "v"}]}]}),
        ),
        ("Vault.other.test/app/v", json!({"spec.vaultName": "v"})),
        ("Vault.other.test/app/v", json!({"spec.vault.name": "v"})),
        ("Vault.other.test/app/v", json!({"spec.vaults": ["u", "v"]})),
        (
            "Vault.other.test/ops/v",
            json!({"spec.vaultRef": {"name": "v", "namespace": "ops"}}),
        ),
        ("Vault.other.test/ops/v", json!({"spec.vaultRef": "ops/v"})),
        (
            "Vault.other.test/ops/v",
            json!({"spec": {"vaultName": "v", "vaultNamespace": "ops"}}),
        ),
        (
            "ClusterVault.other.test/v",
            json!({"spec.vaultRef.name": "v"}),
        ),
        (
            "VPC.ec2.other.test/app/v",
            json!({"spec.vpcIdRef.name": "v"}),
        ),
        (
            "SQLInstance.sql.example.test/app/v",
            json!({"spec.instanceName": "v"}),
        ),
        (
            "Folder.files.example.test/app/v",
            json!({"spec.parentRef.name": "v"}),
        ),
        (
            "VPC.ec2.other.test/app/v",
            json!({"spec.vpcRef.from.name": "v"}),
        ),
        ("Output.other.test/app/v", json!({"spec.outputRefs": ["v"]})),
        ("KeyRing.kms.example.test/app/v", json!({"spec.ring": "v"})),
        ("Service/app/v", json!({"spec.db.host": "v"})),
        (
            "Service/ops/v",
            json!({"spec.server": "https://v.ops:8200"}),
        ),
        (
            "Secret/app/v",
            json!({"spec.pod.template.spec.containers": [{"envFrom": [{"secretRef": {"name": "v"}}]}]}),
        ),
        ("Secret/app/v", json!({"spec.auth.existingSecret": "v"})),
        (
            "Secret/app/v",
            json!({"spec.password": {"name": "v", "key": "p"}}),
        ),
        (
            "Secret/app/v",
            json!({"spec.env.secretKeyRef": {"name": "v", "key": "p"}}),
        ),
        ("Secret/app/v", json!({"spec.credentialsRef.name": "v"})),
        (
            "SealedSecret.bitnami.com/app/v",
            json!({"spec.tlsSecretName": "v"}),
        ),
        (
            "PersistentVolumeClaim/app/v",
            json!({"spec.storage.claimName": "v"}),
        ),
        (
            "Broker.mq.example.test/app/v",
            json!({"metadata.labels": {"example.test/cluster": "v"}}),
        ),
        (
            "Vault.other.test/app/v",
            json!({"metadata.annotations": {"other.test/vault": "v"}}),
        ),
    ];
    for (other, fields) in cases {
        assert_eq!(
            wave_beside(other, &fields, &["--infer", "full"]),
            1,
            "{fields}"
        );
    }
}

#[test]
fn what_only_looks_like_a_reference_moves_nothing() {
    let cases = [
        ("Vault.other.test/app/v", json!({"spec.displayName": "v"})),
        (
            "Vault.other.test/app/v",
            json!({"spec.vaultSelector.matchLabels.vault": "v"}),
        ),
        (
            "Vault.other.test/app/v",
            json!({"spec.vaultRef": {"name": "v", "optional": true}}),
        ),
        (
            "Vault.other.test/app/v",
            json!({"spec.source": {"kind": "Bucket", "name": "v"}}),
        ),
        (
            "Vault.other.test/app/v",
            json!({"spec.of": {"kind": "Vault", "group": "a.b", "name": "v"}}),
        ),
        ("Vault.other.test/ops/v", json!({"spec.vaultRef.name": "v"})),
        (
            "Vault.other.test/app/v",
            json!({"metadata.labels": {"app": "v", "example.test/of": "v"}}),
        ),
        (
            "Vault.other.test/app/v",
            json!({"status.vaultRef.name": "v"}),
        ),
        (
            "Secret/app/v",
            json!({"spec.writeConnectionSecretToRef.name": "v"}),
        ),
        ("Service/app/v", json!({"spec.dnsNames": ["v.app.svc"]})),
        ("Role/app/v", json!({"spec.roles": [{"name": "v"}]})),
    ];
    for (other, fields) in cases {
        assert_eq!(wave_beside(other, &fields, &[]), 0, "{fields}");
    }
}

#[test]
fn an_object_that_may_be_cluster_scoped_finds_its_secret_in_any_namespace() {
    let objects = [
        object("Job/first"),
        object("Secret/kube-system/login").needs("Job/first"),
        object("Peer.example.test/x").with("spec.authSecretRef", "login"),
    ];
    assert_eq!(
        render(stream(&objects), &["-n", "app"]).waves(["Peer/x"]),
        [1]
    );
}

#[test]
fn explain_shows_the_field() {
    let objects = [
        object("Job/first"),
        object("Vault.other.test/v").needs("first"),
        object("Thing.example.test/x").with("spec.backup.vaultRef.name", "v"),
    ];
    let done = run(
        &mut dag(&["explain", "Thing/x", "-"]),
        Some(stream(&objects).as_bytes()),
    );
    assert!(
        done.stdout
            .contains("its `spec.backup.vaultRef` names Vault/v"),
        "{}",
        done.stdout
    );
}

#[test]
fn a_guess_gives_way_to_a_declaration_in_silence() {
    let objects = [
        object("Certificate.cert-manager.io/x").with("spec.vaultRef.name", "v"),
        object("Vault.other.test/v").needs("Certificate/x"),
    ];
    let first = render(stream(&objects), &[]).quiet();
    assert_eq!(first.waves(["Certificate/x", "Vault/v"]), [0, 1]);
    assert_eq!(render(&first.stdout, &[]).quiet().stdout, first.stdout);
}

fn with_container(workload: &str, container: Value) -> Value {
    object(workload).with("spec.template.spec.containers", json!([container]))
}

fn database() -> Vec<Value> {
    vec![
        object("Job/first"),
        object("StatefulSet/db").needs("Job/first"),
        object("Service/db"),
    ]
}

#[test]
fn a_pod_follows_the_service_that_it_or_its_config_map_calls() {
    let mut objects = database();
    objects.extend([
        with_container("Job/by-args", json!({"args": ["psql", "-h", "db"]})),
        with_container(
            "Job/by-env",
            json!({"env": [{"name": "PG_HOST", "value": "db"}]}),
        ),
        with_container(
            "Job/by-config",
            json!({"envFrom": [{"configMapRef": {"name": "env"}}]}),
        ),
        object("ConfigMap/env").with("data.config", "[db]\nurl = postgres://db:5432/shop\n"),
        with_container(
            "Job/user",
            json!({"env": [{"name": "PG_USER", "value": "db"}]}),
        ),
        with_container(
            "Job/certs",
            json!({"args": ["--host=db", "--secret-name=tls"]}),
        ),
    ]);
    let jobs = [
        "Job/by-args",
        "Job/by-env",
        "Job/by-config",
        "Job/user",
        "Job/certs",
    ];
    assert_eq!(
        render(stream(&objects), &[]).quiet().waves(jobs),
        [1, 1, 1, 0, 0]
    );
}

#[test]
fn of_two_guesses_that_contradict_the_one_that_moves_nothing_holds() {
    let calls = |url: &str| json!({"args": [url]});
    let objects = [
        with_container("StatefulSet/db", calls("http://worker")),
        with_container("StatefulSet/queue", calls("postgres://db")),
        object("StatefulSet/worker").needs("StatefulSet/queue"),
        object("Service/db"),
        object("Service/worker"),
    ];
    let all = ["StatefulSet/db", "StatefulSet/queue", "StatefulSet/worker"];
    assert_eq!(render(stream(&objects), &[]).waves(all), [0, 0, 1]);
}

fn using_secret(workload: &str, secret: &str) -> Value {
    with_container(
        workload,
        json!({"envFrom": [{"secretRef": {"name": secret}}]}),
    )
}

#[test]
fn only_the_earliest_job_that_names_a_secret_is_its_maker() {
    let job = |name: &str, hook: &str| {
        with_container(name, json!({"args": ["--secret-name=tls"]})).hook(hook)
    };
    let web = using_secret("Deployment/web", "tls");
    let (create, patch) = (job("Job/create", "PreSync"), job("Job/patch", "PostSync"));
    render(stream(&[web.clone(), create, patch.clone()]), &[]).quiet();
    render(stream(&[web, patch]), &[]).says(&["phase-hazard", "Job/patch"]);
}

#[test]
fn a_declaration_against_a_route_leaves_the_supplier_rule_whole() {
    let backend = json!({"service": {"name": "web"}});
    let app = |between: &str| {
        stream(&[
            object("Ingress/web").with("spec.defaultBackend", backend.clone()),
            object("Service/web"),
            using_secret("Deployment/web", "login"),
            object(between).needs("Ingress/web"),
            object("Database.example.test/db").needs(between),
        ])
    };
    let all = ["Ingress/web", "Deployment/web", "Database/db"];
    assert_eq!(
        render(app("Deployment/other"), &[])
            .says(&["rule-dropped"])
            .waves(all),
        [0, 2, 2]
    );
    // A Job that waits for the route calls it, so the pods must be there first.
    assert_eq!(render(app("Job/smoke"), &[]).quiet().waves(all), [0, 0, 2]);
}

#[test]
fn a_resource_that_names_a_workload_may_still_supply_it() {
    let objects = [
        object("Job/first"),
        using_secret("Deployment/web", "login"),
        object("Rotation.example.test/r")
            .with("spec.restart", json!({"kind": "Deployment", "name": "web"}))
            .needs("first"),
    ];
    assert_eq!(
        render(stream(&objects), &[]).waves(["Deployment/web", "Rotation/r"]),
        [1, 1]
    );
}

#[test]
fn a_gate_follows_the_controller_of_an_object_that_the_app_does_not_hold() {
    let rule = json!({"apiGroups": ["x.io"], "resources": ["widgets/status"], "verbs": ["update"]});
    let objects = [
        object("Deployment/operator").in_wave(2),
        object("Role/operator").with("rules", json!([rule])),
        object("RoleBinding/operator")
            .with("roleRef", json!({"kind": "Role", "name": "operator"}))
            .with(
                "subjects",
                json!([{"kind": "ServiceAccount", "name": "default"}]),
            ),
        object("ConfigMap/user").dag("wait-for", "widgets.x.io/made condition=Ready"),
    ];
    assert_eq!(
        render(stream(&objects), &["-n", "app"]).waves(["ConfigMap/user"]),
        [3]
    );
}

#[test]
fn bystanders_go_last_on_request_and_what_the_chain_needs_does_not() {
    let mut objects = database();
    objects.extend([
        with_container("Job/migrate", json!({"args": ["http://cache"]})).needs("StatefulSet/db"),
        object("Deployment/api").needs("Job/migrate"),
        object("Deployment/cache"),
        object("Service/cache"),
        object("Deployment/docs"),
        object("Deployment/stays").dag("infer", "false"),
        object("Deployment/next-tier").in_wave(10),
    ]);
    let all = [
        "Deployment/docs",
        "Deployment/cache",
        "Service/db",
        "Deployment/stays",
        "Deployment/next-tier",
    ];
    assert_eq!(render(stream(&objects), &[]).waves(all), [0, 0, 0, 0, 10]);
    let last = render(stream(&objects), &["--bystanders", "last"]);
    assert_eq!(last.waves(all), [3, 0, 0, 0, 10]);
    assert_eq!(
        render(&last.stdout, &["--bystanders", "last"]).stdout,
        last.stdout
    );

    let undeclared = stream(&[object("Deployment/a"), object("Deployment/b").in_wave(1)]);
    assert_eq!(
        render(&undeclared, &["--bystanders", "last"]).stdout,
        undeclared
    );
}

#[test]
fn the_own_application_passes_hand_written_waves_only_in_an_ordered_app() {
    let own = ["--app-name", "team_root"];
    let mut objects = vec![
        object("Application/team/root"),
        object("Application/team/a").in_wave(1),
    ];
    let undeclared = stream(&objects);
    assert_eq!(
        render(&undeclared, &own).says(&["this app itself"]).stdout,
        undeclared
    );
    render(&undeclared, &["--app-name", "other"]).quiet();

    objects.push(object("Application/team/b").needs("a"));
    assert_eq!(
        render(stream(&objects), &own)
            .quiet()
            .waves(["Application/root"]),
        [2]
    );
    objects.push(object("Job/notify").hook("PostSync"));
    render(stream(&objects), &own).says(&["this app itself", "in wave 2"]);
}
