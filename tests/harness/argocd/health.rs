//! The health check for Applications: what Argo CD makes of it, and that of release 0.1 as a
//! control.

use std::sync::Once;

use serde_json::{Value, json};

use super::{App, cluster};
use crate::cluster::process;
use crate::support::objects::stream;
use crate::support::{Tree, run};

const SETTINGS: &str = "ConfigMap/argocd/argocd-cm";
const KEY: &str = "resource.customizations.health.argoproj.io_Application";
const OLD_CHECK: &str = include_str!("../../data/health-0.1.lua");

/// Has Argo CD judge this one app by the check of release 0.1.
pub fn with_old_check(app: App) -> App {
    // All scenarios share one Argo CD, and it has one check for a kind. So a label chooses.
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let settings = cluster().api.get(SETTINGS);
        let shipped = settings["data"][KEY].as_str().unwrap();
        let is_chosen = "(obj.metadata.labels or {}).check == 'old'";
        let script = format!("if {is_chosen} then\n{OLD_CHECK}\nend\n{shipped}");
        cluster()
            .api
            .patch(SETTINGS, &json!({"data": {KEY: script}}));
    });
    app.with("metadata.labels.check", "old")
}

/// The status and the message that Argo CD's own Lua gives the Application. The controller keeps
/// them in Redis, for the UI.
pub fn assess(application: &Value) -> String {
    let files = Tree::new(&[
        ("settings.yaml", &stream(&[cluster().api.get(SETTINGS)])),
        (
            "application.yaml",
            &stream(std::slice::from_ref(application)),
        ),
    ]);
    let binary = std::fs::canonicalize(std::env::var_os("ARGOCD_BIN").unwrap()).unwrap();
    let mut command = process::command(binary);
    command
        .current_dir(files.path(""))
        .env("ARGOCD_BINARY_NAME", "argocd")
        .env("HOME", files.path(""))
        .args(["admin", "settings", "resource-overrides", "health"])
        .args(["application.yaml", "--argocd-cm-path=settings.yaml"]);
    run(&mut command, None).ok().stdout
}
