//! `infer-apps`, with no other declaration.

use super::releases::*;
use crate::cluster::api::named;
use crate::harness::*;

fn inferring(name: &str, repository: &Repository, objects: &[Value]) -> App {
    member(name, repository)
        .holding(objects)
        .declares("infer-apps", "true")
}

#[test]
#[ignore = "needs Argo CD"]
fn an_operator_goes_before_its_users() {
    let repository = Repository::new("infer");
    let brought = [
        release(1),
        crd("Gadget", "infer.test", "v1"),
        object("Namespace/infer-shared"),
    ];
    let operator = inferring("infer-operator", &repository, &brought);
    let of_crd = inferring(
        "infer-crd",
        &repository,
        &[release(1), object("Gadget.infer.test/a")],
    );
    let in_namespace = [release(1), object("ConfigMap/infer-shared/a")];
    let of_namespace = inferring("infer-namespace", &repository, &in_namespace);
    let [operator, users @ ..] = install([operator, of_crd, of_namespace]);
    for user in users {
        assert_in_order!(operator.rolled_out(1), user.applied(1));
        assert_eq!(
            user.refresh()["status"]["operationState"]["retryCount"],
            Value::Null
        );
    }
}

#[test]
#[ignore = "needs Argo CD"]
fn control_without_it_a_user_does_not_wait() {
    let repository = Repository::new("blind");
    let operator = member("blind-operator", &repository);
    let operator = operator
        .holding(&[broken(1), crd("Gadget", "blind.test", "v1")])
        .create();
    operator.applied(1);
    let user = member("blind-user", &repository);
    let user = user
        .holding(&[release(1), object("Gadget.blind.test/a")])
        .create();
    user.until(is_synced_and_healthy);
    assert!(!is_synced_and_healthy(&operator.refresh()));
}

#[test]
#[ignore = "needs Argo CD"]
fn a_loop_is_shown_and_holds_neither_app() {
    let repository = Repository::new("loop");
    let apps = [("loop-a", "loop-b"), ("loop-b", "loop-a")].map(|(own, other)| {
        let brings = named(&format!("Namespace/{own}-made"));
        let uses = named(&format!("ConfigMap/{other}-made/{own}"));
        inferring(own, &repository, &[brings, uses])
    });
    for app in install(apps) {
        app.shows("DependencyWarning", "since that would close a loop");
    }
}

#[test]
#[ignore = "needs Argo CD"]
fn a_provider_that_fails_to_render_is_still_waited_for() {
    let repository = Repository::new("forgot");
    let brought = |version| [release(version), crd("Gadget", "forgot.test", "v1")];
    let using = |version| [release(version), object("Gadget.forgot.test/a")];
    let operator = member("forgot-operator", &repository).holding(&brought(1));
    let user = inferring("forgot-user", &repository, &using(1));
    let twin = inferring("forgot-twin", &repository, &using(1)).declares("hold", "false");
    let [operator] = install([operator]);
    let [user, twin] = install([user, twin]);
    operator.write("app.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {");
    twin.stage(&using(2));
    user.push(&using(2));
    user.waits_for(&operator, "has an unknown sync status");
    twin.refresh();
    twin.rolled_out(2);
    assert!(!user.has_applied(2));

    operator.push(&brought(2));
    assert_in_order!(operator.rolled_out(2), user.applied(2));
}
