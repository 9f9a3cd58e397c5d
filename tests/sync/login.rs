//! Where the address and the token come from, and that the token goes nowhere else.

use serde_json::json;

use crate::cluster::process;
use crate::stand_in::*;
use crate::support::{Run, Tree, run};

fn status(home: &Tree, variables: &[(&str, &str)], args: &[&str]) -> Run {
    let mut command = process::command("argocd-dag");
    command
        .env("HOME", home.path(""))
        .envs(variables.iter().copied());
    run(command.args(["status", "-vv"]).args(args), None).says(&["!marked-"])
}

fn last_request(server: &StandIn) -> (String, String) {
    server.state.lock().unwrap().requests.pop().unwrap()
}

#[test]
fn a_saved_token_goes_only_to_its_own_server() {
    let [current, other, stranger] = [(); 3].map(|()| StandIn::start(&[app("db", "")]));
    let saved = json!({
        "current-context": "current",
        "contexts": [
            {"name": "other", "server": other.address, "user": "other"},
            {"name": "current", "server": current.address, "user": "current"},
        ],
        "servers": [
            {"server": other.address, "plain-text": true},
            {"server": current.address, "plain-text": true, "grpc-web-root-path": "/cd"},
        ],
        "users": [{"name": "other", "auth-token": "marked-other"}, {"name": "current", "auth-token": "marked-current"}],
    });
    let home = Tree::new(&[(
        ".config/argocd/config",
        &serde_yaml::to_string(&saved).unwrap(),
    )]);
    status(&home, &[], &["--server"]).ok();
    let (path, token) = last_request(&current);
    assert!(path.starts_with("/cd/api/v1/applications") && token == "marked-current");
    status(&home, &[("ARGOCD_SERVER", &other.address)], &["--server"]).ok();
    assert_eq!(last_request(&other).1, "marked-other");
    status(
        &home,
        &[("ARGOCD_AUTH_TOKEN", "marked-given\n")],
        &["--server", &other.address],
    )
    .ok();
    assert_eq!(last_request(&other).1, "marked-given");
    status(
        &home,
        &[],
        &["--server", &format!("http://{}", stranger.address)],
    )
    .ok();
    assert_eq!(last_request(&stranger).1, "");

    let text = serde_yaml::to_string(&saved).unwrap();
    home.write(
        ".config/argocd/config",
        text.replace("plain-text: true", "plain-text: false"),
    );
    status(
        &home,
        &[],
        &["--server", &format!("http://{}", other.address)],
    )
    .ok();
    assert_eq!(last_request(&other).1, "");
    home.write(
        ".config/argocd/config",
        text.replace(&current.address, "port-forward"),
    );
    let proxy = format!("http://{}", stranger.address);
    status(&home, &[("HTTP_PROXY", &proxy)], &["--server"]).fails(&["`--port-forward`"]);
}

#[test]
fn no_error_has_the_token() {
    let server = StandIn::start(&[]);
    let (home, url) = (Tree::new(&[]), format!("http://{}", server.address));
    let token = [("ARGOCD_AUTH_TOKEN", TOKEN)];
    for (failure, words) in [
        (
            (
                401,
                r#"{"code": 16, "message": "invalid session: {token}"}"#,
            ),
            "doesn't accept the token",
        ),
        (
            (502, "<html>Authorization: Bearer {token}</html>"),
            "HTTP 502",
        ),
        (
            (200, "<html>Sign in, {token}</html>"),
            "not from Argo CD's API",
        ),
        ((404, "not found"), "not from Argo CD's API"),
    ] {
        server.state.lock().unwrap().failure = Some(failure);
        status(&home, &token, &["--server", &url]).fails(&[words]);
    }
    status(&home, &token, &["--server"]).fails(&["set ARGOCD_SERVER"]);
    status(
        &home,
        &token,
        &["--server", &url.replace("//", "//me:marked-password@")],
    )
    .fails(&["no password"]);
    status(
        &home,
        &[("ARGOCD_AUTH_TOKEN", "Bearer marked-token")],
        &["--server", &url],
    )
    .fails(&["the token alone"]);
    home.write(".argocd/config", "users: [{auth-token: marked-token");
    status(&home, &[], &["--server", &url]).fails(&["not valid YAML"]);
}

#[test]
fn an_app_that_follows_the_flag_is_not_taken_for_a_host() {
    // If anything were sent, it would go to this proxy.
    let proxy = StandIn::start(&[]);
    let variables = [
        ("ARGOCD_AUTH_TOKEN", TOKEN),
        ("HTTPS_PROXY", &format!("http://{}", proxy.address)),
    ];
    status(&Tree::new(&[]), &variables, &["--server", "web"])
        .fails(&["put the apps before `--server`"]);
    assert!(proxy.state.lock().unwrap().requests.is_empty());
}
