//! Kubeconfigs as people have them: proxies, lists of files, login plugins and OIDC. One stand-in
//! on loopback is the API server, the proxy and the issuer.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use crate::support::{Run, Tree, dag, run};

struct Site {
    files: Tree,
    url: String,
    /// Each request with its headers and its body.
    requests: Arc<Mutex<Vec<String>>>,
}

impl Site {
    fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::default();
        let (own_url, log) = (url.clone(), Arc::clone(&requests));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                answer(stream, &own_url, &log);
            }
        });
        let files = Tree::new(&[]);
        Self {
            files,
            url,
            requests,
        }
    }

    fn write_kubeconfig(&self, cluster: Value, user: Value) {
        let config = json!({
            "current-context": "c",
            "contexts": [{"name": "c", "context": {"cluster": "c", "user": "me"}}],
            "clusters": [{"name": "c", "cluster": cluster}],
            "users": [{"name": "me", "user": user}],
        });
        let text = serde_yaml::to_string(&config).unwrap();
        self.files.write("config", format!("# Mine.\n{text}"));
    }

    fn status(&self, variables: &[(&str, &str)]) -> Run {
        self.requests.lock().unwrap().clear();
        let mut command = dag(&["status"]);
        for name in ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"] {
            command.env_remove(name).env_remove(name.to_lowercase());
        }
        command
            .env("KUBECONFIG", "config")
            .envs(variables.iter().copied());
        run(command.current_dir(self.files.path("")), None)
    }

    fn was_asked(&self, words: &str) -> bool {
        let requests = self.requests.lock().unwrap();
        requests.iter().any(|request| request.contains(words))
    }
}

fn token(expiry: u64) -> String {
    let claims = BASE64_URL_SAFE_NO_PAD.encode(json!({"exp": expiry}).to_string());
    format!("e30.{claims}.signature")
}

const YEAR_2100: u64 = 4_102_444_800;

fn answer(mut stream: TcpStream, url: &str, log: &Mutex<Vec<String>>) {
    let mut reader = BufReader::new(&stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let length = head
        .iter()
        .find_map(|it| it.strip_prefix("content-length: ")?.parse().ok());
    let mut request = head.join("\n");
    reader
        .take(length.unwrap_or(0))
        .read_to_string(&mut request)
        .unwrap();
    log.lock().unwrap().push(request.clone());

    let app = json!({"metadata": {"name": "shop", "namespace": "default"}});
    let (status, body) = match request.split([' ', '?']).nth(1).unwrap_or_default() {
        "/.well-known/openid-configuration" => {
            (200, json!({"token_endpoint": format!("{url}/token")}))
        }
        // This issuer takes the client's name only in the form.
        "/token" if request.contains("refresh_token=first&client_id=cli") => (
            200,
            json!({"id_token": token(YEAR_2100), "refresh_token": "second"}),
        ),
        path if path.ends_with("/applications") => (
            200,
            json!({"metadata": {"resourceVersion": "1"}, "items": [app]}),
        ),
        _ => (400, json!({})),
    };
    write!(
        stream,
        "HTTP/1.0 {status} X\r\nConnection: close\r\n\r\n{body}"
    )
    .ok();
}

#[test]
fn a_missing_file_in_the_list_is_passed_over() {
    let site = Site::new();
    site.write_kubeconfig(json!({"server": site.url}), json!({}));
    site.files.write("empty", "current-context: ''");
    site.status(&[("KUBECONFIG", "gone:empty::config")]).ok();
    site.status(&[("KUBECONFIG", "gone")])
        .fails(&["found no cluster"]);
}

#[test]
fn a_proxy_is_used_where_kubectl_would_use_it() {
    const TUNNEL: &str = "CONNECT cluster.invalid:6443";
    let site = Site::new();
    let mut cluster =
        json!({"server": "https://cluster.invalid:6443", "insecure-skip-tls-verify": true});
    site.write_kubeconfig(cluster.clone(), json!({}));
    site.status(&[("HTTPS_PROXY", &site.url), ("NO_PROXY", "127.0.0.1,,")]);
    assert!(site.was_asked(TUNNEL));

    cluster["proxy-url"] = site.url.clone().into();
    site.write_kubeconfig(cluster, json!({}));
    site.status(&[("NO_PROXY", "*")]);
    assert!(site.was_asked(TUNNEL));

    site.write_kubeconfig(json!({"server": site.url}), json!({}));
    site.status(&[("HTTP_PROXY", &site.url), ("HTTPS_PROXY", &site.url)])
        .ok();
    assert!(!site.was_asked("CONNECT"));
}

#[test]
fn a_failing_login_plugin_is_named_without_its_secrets() {
    let expired = r#"{"status": {"token": "t", "expirationTimestamp": "2000-01-01T00:00:00Z"}}"#;
    let fails = "echo canary; echo canary >&2; exit 3";
    // The library runs it more than once as it starts, and again for each request.
    let fails_later = format!(
        "echo >> runs; if [ $(wc -l < runs) -le 3 ]; then echo '{expired}'; else {fails}; fi"
    );
    for (script, words) in [
        (Some(fails), "exit status: 3"),
        (Some(&fails_later), "exit status: 3"),
        (Some("echo '{token: canary'"), "printed no ExecCredential"),
        (None, "can't be run"),
    ] {
        let site = Site::new();
        let plugin = site.files.path("log-in");
        if let Some(script) = script {
            site.files.write("log-in", format!("#!/bin/sh\n{script}\n"));
            std::fs::set_permissions(&plugin, PermissionsExt::from_mode(0o755)).unwrap();
        }
        let exec = json!({
            "apiVersion": "client.authentication.k8s.io/v1",
            "command": plugin,
            "args": ["--secret", "canary"],
            "env": [{"name": "KEY", "value": "canary"}],
            "installHint": "Get it from\nthe wiki.",
        });
        site.write_kubeconfig(json!({"server": site.url}), json!({"exec": exec}));
        site.status(&[])
            .fails(&["log-in`", words, "Get it from the wiki.", "!canary"]);
    }
}

#[test]
fn an_expired_oidc_token_is_renewed_and_saved() {
    let site = Site::new();
    let write = |refresh_token| {
        let config = json!({"id-token": token(1), "refresh-token": refresh_token, "idp-issuer-url": site.url, "client-id": "cli"});
        let user = json!({"auth-provider": {"name": "oidc", "config": config}});
        site.write_kubeconfig(json!({"server": site.url}), user);
    };
    let read = || std::fs::read_to_string(site.files.path("config")).unwrap();
    write("first");
    let renewed = read()
        .replace(&token(1), &format!("\"{}\"", token(YEAR_2100)))
        .replace("first", "\"second\"");
    for is_first_run in [true, false] {
        site.status(&[]).ok();
        assert!(site.was_asked(&format!("Bearer {}", token(YEAR_2100))));
        assert_eq!(site.was_asked("/token"), is_first_run);
        assert_eq!(read(), renewed);
    }

    write("canary");
    site.status(&[])
        .fails(&["can't be renewed", "log in again", "!canary"]);
}
