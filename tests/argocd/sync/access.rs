//! Tokens, certificates and RBAC.

use super::platform::*;
use crate::cluster::api::named;
use crate::cluster::wait::eventually;

/// A user who may see the apps, and sync only this one.
fn developer(platform: &Platform, own: &App) -> User {
    if let Some(server) = &platform.server {
        return server.user("dev");
    }
    let (api, namespace) = (&cluster().api, &platform.argo_cd.namespace);
    let rule = |verbs: Value| json!({"apiGroups": ["argoproj.io"], "resources": ["applications"], "verbs": verbs});
    let rules = json!([
        rule(json!(["list", "watch"])),
        rule(json!(["patch"])).with("resourceNames", json!([own.name]))
    ]);
    let role = json!({"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": "dev"});
    let subjects = json!([{"kind": "ServiceAccount", "namespace": namespace, "name": "dev"}]);
    api.create(&object(&format!("ServiceAccount/{namespace}/dev")));
    api.create(&object(&format!("Role/{namespace}/dev")).with("rules", rules));
    api.create(
        &named(&format!("RoleBinding/{namespace}/dev"))
            .with("roleRef", role)
            .with("subjects", subjects),
    );
    let token = api.token(namespace, "dev", None).unwrap();
    let user = User::with_kubeconfig(cluster().access.kubeconfig(&token, namespace), namespace);
    eventually(|| {
        (user.run(&["status"]).code == Some(0))
            .then_some(())
            .ok_or("the role is not in force")
    });
    user
}

both_ways!(a_user_syncs_only_what_rbac_allows);
fn a_user_syncs_only_what_rbac_allows(way: Way) {
    let platform = Platform::new("rbac", way);
    let db = platform.app("db", &[]);
    let own = platform.app("own", &[&db]);
    let secret = platform.app("secret", &[]);
    platform.create([&db, &own, &secret]);
    let dev = developer(&platform, &own);

    dev.run(&["sync", &own.name, "--yes"])
        .fails(&[&format!("RBAC doesn't let you sync {},", db.name)]);
    assert!(db.requests().is_empty() && own.requests().is_empty());
    platform.sync(&[&db.name, "--yes"]).ok();
    dev.run(&["sync", &own.name, "--yes"]).ok();
    assert!(
        own.requests()[0]["initiatedBy"]["username"]
            .as_str()
            .unwrap()
            .ends_with("dev")
    );

    // A dependency that the user can't see is not passed over.
    own.patch(&json!({}).needs(&secret.name));
    own.push(&[release(2)]);
    let why = if way == Way::Api {
        "only the apps that RBAC lets you get"
    } else {
        "RBAC doesn't"
    };
    dev.run(&["sync", &own.name, "--yes"])
        .fails(&[&secret.name, why]);
    assert_eq!(own.requests().len(), 1);
}

#[test]
#[ignore = "needs Argo CD"]
fn a_bad_token_or_certificate_or_app_or_cycle_starts_nothing() {
    let platform = Platform::new("login", Way::Api);
    let server = platform.server.as_ref().unwrap();
    let db = platform.app("db", &[]);
    let egg = platform.app("egg", &[&db]);
    let hen = platform.app("hen", &[&egg]);
    let egg = egg.declares("depends-on", &format!("{}, {}", hen.name, db.name));
    platform.create([&db, &egg, &hen]);
    let all = ["sync", "--all", "--yes"];

    let mut stranger = platform.user.clone();
    stranger.variables[1].1 = format!("{}x", stranger.variables[1].1.trim());
    stranger.run(&all).fails(&["doesn't accept the token"]);
    stranger.variables.pop();
    stranger.run(&all).fails(&["asks for a token"]);
    let mut wary = platform.user.clone();
    wary.flags.pop();
    wary.run(&all).fails(&["certificate", "`--insecure`"]);
    wary.run(&["status", "--insecure"]).ok();
    platform
        .sync(&["login-api-bd", "--yes"])
        .fails(&["did you mean `login-api-db`"]);
    platform.user.run(&all).fails(&["dependency cycle"]);
    assert!(db.requests().is_empty());

    // The login that `argocd` has saved is enough, and its token is for that server alone.
    let mut saved = User {
        variables: vec![("HOME", server.home.display().to_string())],
        flags: vec!["--server".to_owned()],
    };
    saved.run(&["sync", &db.name, "--yes"]).ok();
    assert_eq!(db.requests()[0]["initiatedBy"]["username"], "admin");
    saved
        .flags
        .push(server.address().replace("localhost", "127.0.0.1"));
    saved
        .run(&["status", "--insecure"])
        .fails(&["asks for a token"]);
}

#[test]
#[ignore = "needs Argo CD"]
fn without_the_right_to_override_only_the_newest_revision_is_synced() {
    let settings = json!({"application.sync.requireOverridePrivilegeForRevisionSync": "true"});
    let platform = Platform::with_settings("override", Way::Api, settings);
    let first = platform
        .app("first-own", &[])
        .holding(&[release(1).starts_in("10s")]);
    let second = platform.app("second-own", &[&first]);
    platform.create([&first, &second]);
    let platform = Platform {
        user: developer(&platform, &first),
        ..platform
    };
    let mut sync = platform.start(&["sync", &second.name, "--yes"]);
    first.applied(1);
    second.push(&[release(2)]);
    sync.exits(1);
    sync.until_it_says("needs the `override` permission");
    assert!(second.requests().is_empty());
}
