//! Servers that never stop or never answer, and fetches that are killed.

use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::common::*;
use crate::remote_common::*;

#[test]
fn an_endless_download_is_a_gap() {
    let site = Site::new();
    let endless = format!("{}/endless", site.url);
    let kustomization =
        json!({"resources": ["a.yaml"], "patches": [{"path": format!("{endless}/patch.yaml")}]});
    site.checkout
        .write("overlay/kustomization.yaml", kustomization.to_string());
    site.checkout.write("overlay/a.yaml", config_map("local"));
    let plan = site.plan(&[own("overlay")], &[]);
    plan.has(&["partly local"])
        .says(&["larger than the limit of 100 MiB"]);
}

/// Only Linux tells how much Helm has read into its memory.
#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn an_endless_index_is_a_gap() {
    let site = Site::new();
    let chart = json!({"repoURL": format!("{}/endless", site.url), "chart": "db", "targetRevision": "1.0.0"});
    site.plan(&[chart], &[])
        .has(&["no"])
        .says(&["larger than the limit of 256 MiB"]);
}

#[test]
fn a_killed_fetch_leaves_no_password_and_the_next_run_removes_the_rest() {
    let site = Site::new();
    let with_password = site.url.replace("://", "://me:hunter2@") + "/private/stalling";
    let known = format!("{}/private/stalling-too", site.url);
    let entry = json!({"name": "own", "url": known, "username": "me", "password": "hunter2"});
    site.elsewhere.write(
        "home/repositories.yaml",
        json!({"repositories": [entry]}).to_string(),
    );
    let chart = |url| json!({"repoURL": url, "chart": "db", "targetRevision": "1.0.0"});
    let commit = json!({"repoURL": with_password, "path": ".", "targetRevision": "a".repeat(40)});
    let cached = || {
        let mut files = contents(&site.elsewhere);
        files.retain(|path, _| path.starts_with(site.elsewhere.path("cache")));
        files
    };

    for source in [commit, chart(&with_password), chart(&known)] {
        site.requests();
        let mut command = site.plan_command(&[source], &[]);
        let mut fetch = command.stderr(Stdio::null()).spawn().unwrap();
        let deadline = Instant::now() + Duration::from_secs(30);
        while site.requests().is_empty() {
            assert!(Instant::now() < deadline, "the server was not asked");
            std::thread::sleep(Duration::from_millis(10));
        }
        fetch.kill().unwrap();
        fetch.wait().unwrap();
        assert!(cached().len() > 1);
        for bytes in cached().into_values().flatten() {
            assert!(!String::from_utf8_lossy(&bytes).contains("hunter2"));
        }
        site.plan(&[], &["--offline"]);
        assert_eq!(
            Vec::from_iter(cached().into_keys()),
            [site.elsewhere.path("cache")]
        );
    }
}
