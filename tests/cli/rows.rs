//! Rows that users write, and what the built-in ones do beyond naming an object.

use serde_json::{Value, json};

use crate::support::objects::*;
use crate::support::*;

const FULL: [&str; 2] = ["--infer", "full"];

fn app(rules: &str, objects: &[Value]) -> Tree {
    Tree::new(&[
        ("app.yaml", &stream(objects)),
        (".argocd-dag.yaml", &format!("rules:\n{rules}\n")),
    ])
}

fn backup(spec: Value) -> Value {
    object("Backup.example.com/nightly").with("spec", spec)
}

/// It adds a wave, and puts the object in it.
fn moved(label: &str) -> [Value; 2] {
    [object("Job/first"), object(label).needs("Job/first")]
}

fn needs_vault(of: &str, kind: &str, name: &str) -> String {
    format!("- of: {of}\n  needs:\n    kind: {kind}\n    name: {name}")
}

#[test]
fn a_row_is_followed_however_it_is_spelt() {
    let [first, vault] = moved("Vault.example.com/main");
    let spec = json!({"to": "main", "half": "ma", "all": [{"id": "no"}, {"id": "main"}],
        "ends": ["x", "in"]});
    let objects = [first, vault, backup(spec).annotated("a.b/c", "main")];
    let wave_with = |of, kind, name: &str| {
        let rules = needs_vault(of, kind, &format!("\"{name}\""));
        let [wave] = app(&rules, &objects)
            .run(&["render"])
            .quiet()
            .waves(["Backup/nightly"]);
        wave
    };
    for name in [
        "main",
        "{spec.to}",
        "{ .spec.to }",
        "{spec.all.id}",
        "{spec.all[*].id}",
        "{spec.all[].id}",
        "{spec.unset|spec.to}",
        "{spec.half}{spec.ends}",
        "{metadata.annotations['a.b/c']}",
    ] {
        assert_eq!(
            wave_with("example.com/Backup", "example.com/Vault", name),
            1,
            "{name}"
        );
    }
    for (of, kind) in [
        ("Backup", "Vault"),
        ("Backup.example.com", "Vault.v1.example.com"),
        ("example.com/v1/Backup", "example.com/v1beta1/Vault"),
        ("example.com/*", "example.com/Vault"),
        ("[Job, example.com/Backup]", "example.com/Vault"),
    ] {
        assert_eq!(wave_with(of, kind, "{spec.to}"), 1, "{of}");
    }
    assert_eq!(wave_with("Backup", "Vault", "{spec.unset}"), 0);
    assert_eq!(wave_with("other.com/Backup", "Vault", "{spec.to}"), 0);
    assert_eq!(wave_with("Backup", "other.com/Vault", "{spec.to}"), 0);
}

#[test]
fn a_bad_row_gets_its_line_and_the_fix() {
    let name = |name| needs_vault("Backup", "Vault", name);
    let kind = |kind| needs_vault("Backup", kind, "x");
    let more = |line| format!("{}\n    {line}", name("x"));
    for (rules, line, fix) in [
        ("  of: Backup".to_owned(), 2, "start each row with a dash"),
        ("- Backup".to_owned(), 2, "must be a mapping"),
        (
            "- of: Backup".to_owned(),
            2,
            "neither `needs` nor `provides`",
        ),
        (
            "- needs: {kind: Secret, name: x}".to_owned(),
            2,
            "has no `of`",
        ),
        (
            "- of: Backup\n  need: {}".to_owned(),
            3,
            "did you mean `needs`",
        ),
        (
            "- of: Backup\n  needs: Secret/x".to_owned(),
            3,
            "write it like",
        ),
        (
            "- of: Backup\n  needs: {kind: Secret}".to_owned(),
            3,
            "has no `name`",
        ),
        (
            "- of: Backup\n  provides: {kind: Vault, name: x}".to_owned(),
            3,
            "example.com/Vault",
        ),
        (needs_vault("'*/*'", "Vault", "x"), 2, "`group/Kind`"),
        (kind("secret"), 4, "did you mean `Secret`"),
        (kind("apps/Deploymnet"), 4, "did you mean `apps/Deployment`"),
        (kind("vaults.example.com"), 4, "as the object's `kind` does"),
        (kind("example.com/v1"), 4, "`group/Kind`"),
        (kind("example.com/*"), 4, "one kind"),
        (kind("[Secret, ConfigMap]"), 4, "one item for each kind"),
        (name("{spec.x}"), 5, "`name: \"{spec.x}\"`"),
        (name("spec.x"), 5, "write \"{spec.x}\""),
        (name("'{spec.x'"), 5, "close each"),
        (name("'{{ .spec.x }}'"), 5, "single braces"),
        (name("'${spec.x}'"), 5, "no name has `$`"),
        (name("'*'"), 5, "no name has `*`"),
        (name("'{spec..x}'"), 5, "between dots"),
        (name("'{spec.x[0]}'"), 5, "leave out the index"),
        (
            name("'{metadata.labels.a.b/c}'"),
            5,
            "{metadata.labels['a.b/c']}",
        ),
        (name("'{stringData.password}'"), 5, "is not read"),
        (more("healthy: 'true'"), 6, "`healthy: true`"),
        (more("name: z"), 6, "has `name` twice"),
        (more("mutual: true"), 6, "has no key `mutual`"),
    ] {
        let place = format!(".argocd-dag.yaml:{line}");
        app(&rules, &[object("Job/a")])
            .run(&["render"])
            .fails(&["bad-setting", &place, fix]);
    }
}

#[test]
fn fields_of_one_item_belong_together() {
    let rules = "- of: Backup\n  needs:\n  - {kind: Secret, name: '{spec.all.id}', \
                 namespace: '{spec.all.at}'}";
    let spec = json!({"all": [{"id": "a", "at": "east"}, {"id": "b", "at": "west"}]});
    for (secret, wave) in [("Secret/west/b", 1), ("Secret/west/a", 0)] {
        let [first, secret] = moved(secret);
        let done = app(rules, &[first, secret, backup(spec.clone())]).run(&["render"]);
        assert_eq!(done.quiet().waves(["Backup/nightly"]), [wave]);
    }
}

#[test]
fn a_need_stands_for_its_producer_of_any_kind_and_namespace() {
    for (kind, namespace, wave) in [
        ("Service", "shop", 1),
        ("Service", "elsewhere", 0),
        ("example.com/Vault", "shop", 1),
        ("Namespace", "elsewhere", 1),
    ] {
        let rules = format!(
            "- {{of: Maker, provides: {{kind: {kind}, name: made, namespace: {namespace}}}}}\n\
             - {{of: Backup, needs: {{kind: {kind}, name: made}}}}"
        );
        let [first, maker] = moved("Maker.example.com/system/m");
        let objects = [first, maker, object("Backup.example.com/shop/nightly")];
        let done = app(&rules, &objects).run(&["render"]).quiet();
        assert_eq!(
            done.waves(["Backup/nightly"]),
            [wave],
            "{kind} in {namespace}"
        );
    }
}

#[test]
fn a_declaration_may_name_a_product() {
    let rules = "- {of: Maker, provides: {kind: example.com/Vault, name: '{metadata.name}-v'}}";
    let objects = [
        object("Maker.example.com/shop/m"),
        object("Bundle.trust.cert-manager.io/roots").with("spec.target.configMap.key", "ca"),
        object("Job/shop/a").needs("Vault/m-v"),
        object("Job/shop/b").needs("ConfigMap/roots"),
    ];
    let done = app(rules, &objects).run(&["render"]).ok();
    assert_eq!(done.waves(["Job/a", "Job/b"]), [1, 1]);
}

#[test]
fn healthy_waits_for_a_producer_but_not_for_a_plain_secret() {
    let rules = "- {of: Backup, needs: {kind: Secret, name: key, healthy: true}}";
    for (provider, wave) in [("Secret/key", 0), ("SealedSecret.bitnami.com/key", 1)] {
        let objects = [object(provider), backup(json!({}))];
        let tree = app(rules, &objects);
        assert!(!tree.run(&["render"]).quiet().stdout.contains(WAVE));
        let done = tree.run(&["render", "--infer", "full"]).quiet();
        assert_eq!(done.waves(["Backup/nightly"]), [wave]);
    }
}

#[test]
fn explain_shows_the_field_and_the_installations_row() {
    let [first, vault] = moved("Vault.example.com/main");
    let objects = [first, vault, backup(json!({"to": {"place": "main"}}))];
    let rules = format!(
        "rules:\n{}",
        needs_vault("Backup", "Vault", "'{spec.to.place}'")
    );
    let tree = Tree::new(&[("app/app.yaml", &stream(&objects)), ("rows.yaml", &rules)]);
    let mut command = dag(&["explain", "Backup/nightly"]);
    command
        .current_dir(tree.path("app"))
        .env("ARGOCD_DAG_RULES", tree.path("rows.yaml"));
    let text = run(&mut command, None).ok().stdout;
    assert!(
        text.contains("`spec.to.place`") && text.contains("rows.yaml:5"),
        "{text}"
    );
}

#[test]
fn two_long_lists_in_one_name_meet_the_limit() {
    let long: Vec<String> = (0..3000).map(|number| format!("n{number}")).collect();
    let objects = [backup(json!({"a": long, "b": long}))];
    let with = |name| app(&needs_vault("Backup", "Vault", name), &objects).run(&["render"]);
    with("'{spec.a}'").quiet();
    with("'{spec.a}-{spec.b}'").fails(&["limit", "at most one list"]);
}

#[test]
fn too_many_rows_meet_the_limit() {
    let rules = "- {of: Job, needs: {kind: Secret, name: x}}\n".repeat(2501);
    app(&rules, &[object("Job/a")])
        .run(&["render"])
        .fails(&["limit of 5000"]);
}

fn ingress() -> Value {
    let spec =
        json!({"tls": [{"secretName": "tls"}], "defaultBackend": {"service": {"name": "web"}}});
    object("Ingress/web").with("spec", spec)
}

fn certificate() -> Value {
    let spec = json!({"secretName": "tls", "issuerRef": {"name": "ca"}});
    object("Certificate.cert-manager.io/tls").with("spec", spec)
}

fn pods_with_the_secret() -> Value {
    let volumes = json!([{"name": "tls", "secret": {"secretName": "tls"}}]);
    object("Deployment/web").with("spec.template.spec.volumes", volumes)
}

#[test]
fn only_a_certificate_that_may_use_http01_follows_its_ingress() {
    let issuer = |spec| object("Issuer.cert-manager.io/ca").with("spec", spec);
    let sealed = object("SealedSecret.bitnami.com/tls");
    for (others, label, wave) in [
        (vec![certificate()], "Certificate/tls", 1),
        (
            vec![
                certificate(),
                issuer(json!({"acme": {"solvers": [{"http01": {}}]}})),
            ],
            "Certificate/tls",
            1,
        ),
        (
            vec![certificate(), issuer(json!({"selfSigned": {}}))],
            "Certificate/tls",
            0,
        ),
        (vec![sealed], "SealedSecret/tls", 0),
        (vec![object("Secret/tls")], "Secret/tls", 0),
    ] {
        let objects = [
            vec![object("Job/first"), ingress().needs("Job/first")],
            others,
        ]
        .concat();
        assert_eq!(render(stream(&objects), &[]).quiet().waves([label]), [wave]);
    }
}

#[test]
fn infer_full_keeps_an_ingress_with_its_certificate() {
    let rest = [pods_with_the_secret(), object("Service/web")];
    let objects = [
        &rest[..],
        &[
            ingress(),
            certificate(),
            object("Issuer.cert-manager.io/ca").with("spec.acme.solvers", json!([{"http01": {}}])),
        ],
    ]
    .concat();
    let done = render(stream(&objects), &FULL).quiet();
    assert_eq!(
        done.waves(["Ingress/web", "Certificate/tls", "Deployment/web"]),
        [1, 1, 1]
    );

    let objects = [
        &rest[..],
        &[ingress().annotated("cert-manager.io/issuer", "ca")],
    ]
    .concat();
    let done = render(stream(&objects), &FULL).quiet();
    assert_eq!(done.waves(["Ingress/web", "Deployment/web"]), [0, 0]);
}

#[test]
fn a_declaration_parts_an_ingress_from_its_certificate_quietly() {
    let objects = [ingress(), certificate().needs("Ingress/web")];
    let done = render(stream(&objects), &[]).quiet();
    assert_eq!(done.waves(["Ingress/web", "Certificate/tls"]), [0, 1]);
    let objects = [ingress().needs("Certificate/tls"), certificate()];
    let done = render(stream(&objects), &[]).quiet();
    assert_eq!(done.waves(["Ingress/web", "Certificate/tls"]), [1, 0]);
}

#[test]
fn only_an_order_that_fails_gets_a_warning() {
    let late = [object("Service/web").in_wave(1), certificate().in_wave(1)];
    let before = |early: Value| render(stream(&[&late[..], &[early]].concat()), &[]);
    let route = |kind: &str| {
        let rules = json!([{"backendRefs": [{"name": "web"}]}]);
        object(&format!("{kind}.gateway.networking.k8s.io/r")).with("spec.rules", rules)
    };
    let listeners = json!([{"tls": {"certificateRefs": [{"name": "tls"}]}}]);
    let gateway = object("Gateway.gateway.networking.k8s.io/g").with("spec.listeners", listeners);
    before(ingress()).quiet();
    before(object("Route.route.openshift.io/r").with("spec.to.name", "web")).quiet();
    before(route("TCPRoute")).quiet();
    before(route("HTTPRoute"))
        .ok()
        .says(&["wave-hazard", "Service/web"]);
    before(gateway).ok().says(&["wave-hazard", "Secret/tls"]);
}
