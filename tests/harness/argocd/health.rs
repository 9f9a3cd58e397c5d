//! The health check for Applications: what Argo CD makes of it, and that of release 0.1 as a
//! control.

use serde_json::Value;

use super::{App, cluster};
use crate::cluster::process;
use crate::support::objects::stream;
use crate::support::{Tree, project, run};

const SETTINGS: &str = "ConfigMap/argocd/argocd-cm";
const KEY: &str = "resource.customizations.health.argoproj.io_Application";
const OLD_CHECK: &str = include_str!("../../data/health-0.1.lua");

/// The data of `argocd-cm` as shipped, with the old check for the apps that ask for it. All
/// scenarios share one Argo CD, and it has one check for a kind, so a label chooses.
///
/// No scenario may change the settings later. Argo CD would drop its cache of the cluster, and not
/// see what other scenarios' objects do meanwhile until its next poll, minutes later.
pub(super) fn settings() -> Value {
    let text = std::fs::read_to_string(project("deploy/kustomize/argocd-cm.yaml")).unwrap();
    let mut data = serde_yaml::from_str::<Value>(&text).unwrap()["data"].take();
    let shipped = data[KEY].as_str().unwrap();
    let is_chosen = "(obj.metadata.labels or {}).check == 'old'";
    data[KEY] = format!("if {is_chosen} then\n{OLD_CHECK}\nend\n{shipped}").into();
    data
}

/// Has Argo CD judge this one app by the check of release 0.1.
pub fn with_old_check(app: App) -> App {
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
