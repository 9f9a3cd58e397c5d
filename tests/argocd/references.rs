//! A custom resource is not left ahead of what it names. Each has a control with `infer: none`.

use crate::cluster::api::named;
use crate::harness::operators::*;
use crate::harness::*;

fn resource(kind: &str, name: &str, spec: Value) -> Value {
    named(&format!("{kind}/{name}")).with("spec", spec)
}

fn operator() -> Value {
    object("Deployment/operator").starts_in("3s")
}

/// cert-manager's usual chain, with a pod that mounts the last Secret. Only its start declares
/// anything.
fn ca_chain() -> [Value; 6] {
    let certificate = |name: &str, issuer: &str| {
        let spec = json!({"secretName": name, "issuerRef": {"kind": "Issuer", "name": issuer}});
        resource(CERTIFICATE, name, spec)
    };
    [
        operator(),
        resource(ISSUER, "self", json!({"selfSigned": {}})).needs("Deployment/operator"),
        certificate("root", "self").with("spec.isCA", true),
        resource(ISSUER, "signer", json!({"ca": {"secretName": "root"}})),
        certificate("leaf", "signer"),
        object("Deployment/api").mounts("Secret/leaf"),
    ]
}

fn bucket_and_config() -> [Value; 3] {
    [
        operator(),
        resource(PROVIDER_CONFIG, "main", json!({"projectID": "demo"})).needs("operator"),
        resource(
            BUCKET,
            "assets",
            json!({"providerConfigRef": {"name": "main"}}),
        ),
    ]
}

fn rollout_and_template() -> [Value; 3] {
    let steps = json!([{"analysis": {"templates": [{"templateName": "smoke"}]}}]);
    [
        operator(),
        resource(TEMPLATE, "smoke", json!({"metrics": []})).needs("operator"),
        named(&format!("{ROLLOUT}/api")).with("spec.strategy.canary.steps", steps),
    ]
}

/// One sync, with no retry, leaves every object Healthy.
fn syncs(app: App, objects: &[Value]) -> App {
    let _operators = Operators::start(&app);
    let app = app.holding(objects).create();
    app.sync();
    app.until_synced_and_healthy();
    app
}

/// The sync fails with these words, before the object that would have helped is applied.
fn fails_without_inference(name: &str, objects: &[Value], words: &str, missing: &str) {
    let app = App::new(name).setting("infer", "none");
    let _operators = Operators::start(&app);
    let app = app.holding(objects).create();
    app.start_sync().fails(words);
    assert!(app.live(missing).is_empty());
}

#[test]
#[ignore = "needs Argo CD"]
fn a_ca_chain_follows_its_first_issuer() {
    let app = syncs(App::new("ca"), &ca_chain());
    assert_in_order!(
        app.ready("Deployment/operator"),
        app.created(&format!("{ISSUER}/signer")),
        app.created("Secret/leaf"),
        app.ready("Deployment/api")
    );
}

#[test]
#[ignore = "needs Argo CD"]
fn with_full_inference_each_link_of_a_ca_chain_waits_for_the_one_before() {
    let app = syncs(App::new("ca-full").setting("infer", "full"), &ca_chain());
    let ready = |label: &str| app.when(label, |write| has_condition(&write.object, "Ready"));
    assert_in_order!(
        ready(&format!("{ISSUER}/self")),
        app.created(&format!("{CERTIFICATE}/root")),
        app.created("Secret/root"),
        app.created(&format!("{ISSUER}/signer")),
        ready(&format!("{ISSUER}/signer")),
        app.created(&format!("{CERTIFICATE}/leaf")),
        app.created("Secret/leaf"),
        app.created("Deployment/api")
    );
}

#[test]
#[ignore = "needs Argo CD"]
fn without_inference_a_ca_issuer_is_ahead_of_its_secret() {
    let app = App::new("ca-plain").setting("infer", "none");
    let _operators = Operators::start(&app);
    let app = app.holding(&ca_chain()).create();
    let sync = app.start_sync();
    app.until(|app| {
        let results = items(&app["status"]["operationState"]["syncResult"]["resources"]);
        let has_ended = |name: &str, phase: &str| {
            results
                .iter()
                .any(|result| result["name"] == name && result["hookPhase"] == phase)
        };
        has_ended("signer", "Failed") && has_ended("operator", "Succeeded")
    });
    // Argo CD fails a wave only once nothing else in it is awaited, and the Certificates are.
    sync.waits_for("healthy state of * and 2 more resources");
    assert!(app.live(&format!("{ISSUER}/self")).is_empty());
}

#[test]
#[ignore = "needs Argo CD"]
fn a_managed_resource_follows_its_provider_config() {
    let app = syncs(App::new("bucket"), &bucket_and_config());
    assert_in_order!(
        app.ready("Deployment/operator"),
        app.created(&format!("{BUCKET}/assets"))
    );
}

#[test]
#[ignore = "needs Argo CD"]
fn without_inference_a_managed_resource_fails_the_sync() {
    let (words, config) = (
        "its ProviderConfig is missing",
        format!("{PROVIDER_CONFIG}/main"),
    );
    fails_without_inference("bucket-plain", &bucket_and_config(), words, &config);
}

#[test]
#[ignore = "needs Argo CD"]
fn a_rollout_follows_its_analysis_template() {
    let app = syncs(App::new("rollout"), &rollout_and_template());
    assert_in_order!(
        app.ready("Deployment/operator"),
        app.created(&format!("{ROLLOUT}/api"))
    );
}

#[test]
#[ignore = "needs Argo CD"]
fn without_inference_a_rollout_fails_the_sync() {
    let (words, template) = (
        "its AnalysisTemplate is missing",
        format!("{TEMPLATE}/smoke"),
    );
    fails_without_inference("rollout-plain", &rollout_and_template(), words, &template);
}
