//! Generated input.

use serde_json::{Value, json};

use crate::objects::{Build, object, stream};

/// Two objects, of which the second has to move.
pub fn one_dependency() -> String {
    stream(&[
        object("Job/bench-first"),
        object("Job/bench-second").needs("Job/bench-first"),
    ])
}

/// Like an operator's release: mostly CRD schemas. For want of a real one.
pub fn operator() -> String {
    fn schema(depth: usize) -> Value {
        let description = "What this field is for, at the length that API documentation has.\n\
            More about its defaults.";
        let fields = (0..if depth == 0 { 0 } else { 5 })
            .map(|number| (format!("field{number}"), schema(depth - 1)));
        json!({
            "description": description,
            "type": "object",
            "properties": fields.collect::<serde_json::Map<_, _>>(),
        })
    }
    let crd = |number: usize| {
        let versions = json!([{"name": "v1", "schema": {"openAPIV3Schema": schema(4)}}]);
        let spec = json!({
            "group": "example.test",
            "names": {"kind": format!("Kind{number}")},
            "versions": versions,
        });
        object(&format!(
            "CustomResourceDefinition/kind{number}s.example.test"
        ))
        .with("spec", spec)
    };
    stream(&(0..25).map(crd).collect::<Vec<_>>()) + "---\n" + &mix(100)
}

pub fn chain(objects: usize) -> String {
    let link = |number: usize| {
        object(&format!("Deployment/n{number}")).needs(&format!("n{}?", number + 1))
    };
    stream(&(0..objects).map(link).collect::<Vec<_>>())
}

pub fn fan(objects: usize) -> String {
    let spoke = |number: usize| {
        object(&format!("Job/n{number}")).needs(if number == 0 { "" } else { "n0" })
    };
    stream(&(0..objects).map(spoke).collect::<Vec<_>>())
}

/// Custom resources in an app that declares nothing.
pub fn undeclared(objects: usize) -> String {
    stream(
        &(0..objects)
            .map(|number| object(&format!("Widget.example.test/n{number}")))
            .collect::<Vec<_>>(),
    )
}

/// Half of the objects select the other half.
pub fn selector(objects: usize) -> String {
    let one = |number: usize| match object(&format!("Job/n{number}")) {
        job if number.is_multiple_of(2) => job.with("metadata.labels.tier", "base"),
        job => job.dag("depends-on-labels", "tier=base"),
    };
    stream(&(0..objects).map(one).collect::<Vec<_>>())
}

/// Teams of ten objects, with the same names in each namespace, that meet most of the inferred
/// rules.
pub fn mix(objects: usize) -> String {
    let team = |number: usize| {
        let named = |label: &str| object(&label.replace('/', &format!("/team{number}/")));
        let pod = json!({
            "containers": [
                {
                    "name": "main",
                    "envFrom": [
                        {"configMapRef": {"name": "env"}},
                        {"secretRef": {"name": "db-app"}},
                    ],
                },
            ],
            "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}],
        });
        [
            object(&format!("Namespace/team{number}")),
            named("ConfigMap/env").with("data.key", "value"),
            named("PersistentVolumeClaim/data"),
            named("Cluster.postgresql.cnpg.io/db"),
            named("Job/migrate")
                .with("spec.template.spec", pod.clone())
                .needs("Cluster/db"),
            named("Deployment/api")
                .with("spec.template.spec", pod)
                .needs("Job/migrate"),
            named("Service/api"),
            named("Deployment/web").needs("Service/api"),
            named("Ingress/api").with("spec.defaultBackend.service.name", "api"),
            named("HorizontalPodAutoscaler/api").with(
                "spec.scaleTargetRef",
                json!({"kind": "Deployment", "name": "api"}),
            ),
        ]
    };
    stream(&(0..objects / 10).flat_map(team).collect::<Vec<_>>())
}
