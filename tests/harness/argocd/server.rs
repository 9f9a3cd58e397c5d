//! Starts Argo CD on the control plane: Redis, the repo server, the plugin's sidecar and the
//! application controller. The scenarios that ask for them also get the ApplicationSet controller
//! and this project's own.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::time::Duration;

use serde_json::{Value, json};

use super::isolate;
use crate::cluster::Cluster;
use crate::cluster::api::{Api, named};
use crate::cluster::objects::crd;
use crate::cluster::process::{self, Process, free_port};
use crate::cluster::workspace::Workspace;
use crate::install::{self, Controller};
use crate::support::objects::{Build, object};
use crate::support::{project, run};

struct Running {
    cluster: Cluster,
    redis_port: u16,
    repo_port: u16,
    _servers: Vec<Process>,
}

static RUNNING: LazyLock<Running> = LazyLock::new(start);
static TURNS: RwLock<()> = RwLock::new(());

/// A scenario's use of the servers. It lasts as long as the scenario's thread.
enum Turn {
    Shared {
        _guard: RwLockReadGuard<'static, ()>,
    },
    Alone {
        _guard: RwLockWriteGuard<'static, ()>,
    },
}

thread_local! {
    static TURN: RefCell<Option<Turn>> = const { RefCell::new(None) };
}

/// The cluster with Argo CD on it. The first call starts them.
pub fn cluster() -> &'static Cluster {
    // A thread that a scenario has started has no name, and runs in that scenario's turn.
    if std::thread::current().name().is_none() {
        return &RUNNING.cluster;
    }
    TURN.with_borrow_mut(|turn| {
        turn.get_or_insert_with(|| Turn::Shared {
            _guard: TURNS.read().unwrap_or_else(PoisonError::into_inner),
        });
    });
    &RUNNING.cluster
}

/// Waits for the other scenarios to end, and keeps new ones back, so that this one may stop servers.
pub fn alone() {
    TURN.set(None);
    TURN.set(Some(Turn::Alone {
        _guard: TURNS.write().unwrap_or_else(PoisonError::into_inner),
    }));
}

/// This project's controller. The first call applies `deploy/controller` and starts it, and starts
/// the ApplicationSet controller.
pub fn controller() -> &'static Mutex<Option<Controller>> {
    static STARTED: LazyLock<(Mutex<Option<Controller>>, Process)> = LazyLock::new(|| {
        let cluster = &RUNNING.cluster;
        install::apply(cluster);
        let sets = start_set_controller(cluster, "argocd", &[]);
        (Mutex::new(Some(Controller::start(cluster))), sets)
    });
    cluster();
    &STARTED.0
}

/// An ApplicationSet controller with a namespace of its own, for sets in namespaces whose names
/// start with that one's. The application controller sees neither its clusters nor its apps.
pub fn lone_set_controller(namespace: &str) -> Process {
    let cluster = cluster();
    configure(&cluster.api, namespace, &json!({}));
    let watched = format!("--applicationset-namespaces={namespace}-*");
    start_set_controller(
        cluster,
        namespace,
        &[&watched, "--enable-scm-providers=false"],
    )
}

/// One more application controller, with its own namespace and settings. It returns the port of its
/// metrics too.
pub(super) fn another_controller(namespace: &str, settings: &Value) -> (Process, u16) {
    let cluster = cluster();
    configure(&cluster.api, namespace, settings);
    start_controller(cluster, namespace, RUNNING.repo_port, RUNNING.redis_port)
}

pub const SLOW_RENDER: Duration = Duration::from_secs(2);

/// A plugin that prints `app.yaml` after a while, as a large chart would.
pub(super) fn start_slow_plugin() {
    static STARTED: LazyLock<Process> = LazyLock::new(|| {
        let spec = json!({
            "init": {"command": ["sleep", SLOW_RENDER.as_secs().to_string()]},
            "generate": {"command": ["cat", "app.yaml"]},
        });
        let plugin = object("ConfigManagementPlugin.argoproj.io/slow").with("spec", spec);
        let directory = RUNNING.cluster.workspace.directory("state/slow");
        std::fs::write(directory.join("plugin.yaml"), plugin.to_string()).unwrap();
        start_sidecar(&RUNNING.cluster, "slow", &directory)
    });
    LazyLock::force(&STARTED);
}

/// Whether the Argo CD under test is older than this major and minor release.
pub fn is_older_than(release: [u32; 2]) -> bool {
    let mut command = component(cluster(), "argocd");
    let said = run(command.args(["version", "--client", "--short"]), None).ok();
    let (_, version) = said.stdout.split_once(": v").unwrap();
    let numbers = version
        .split('.')
        .take(2)
        .map(|it| it.parse::<u32>().unwrap());
    numbers.lt(release)
}

fn binary() -> PathBuf {
    let path = std::env::var_os("ARGOCD_BIN")
        .expect("set ARGOCD_BIN to Argo CD's binary; see docs/testing.md");
    std::fs::canonicalize(path).expect("ARGOCD_BIN names no file")
}

fn start() -> Running {
    binary();
    isolate::enter();
    let workspace = Workspace::new("argocd");
    isolate::in_memory(&workspace.directory("state"));
    let cluster = Cluster::start(workspace);
    install_crds(&cluster);
    configure(&cluster.api, "argocd", &json!({}));

    let (redis_port, repo_port) = (free_port(), free_port());
    let servers = vec![
        start_redis(&cluster, redis_port),
        start_sidecar(&cluster, "argocd-dag", &project("")),
        start_repo_server(&cluster, repo_port, redis_port),
        start_controller(&cluster, "argocd", repo_port, redis_port).0,
    ];
    Running {
        cluster,
        redis_port,
        repo_port,
        _servers: servers,
    }
}

/// Argo CD's own from the directory `ARGOCD_CRDS`, or else ones with no schema.
fn install_crds(cluster: &Cluster) {
    let real = std::env::var_os("ARGOCD_CRDS").map(PathBuf::from);
    for kind in ["Application", "ApplicationSet", "AppProject"] {
        let mut crd = crd(kind, "argoproj.io", "v1alpha1");
        if let Some(directory) = &real {
            let file = directory.join(format!("{}-crd.yaml", kind.to_lowercase()));
            let text = std::fs::read_to_string(file).expect("ARGOCD_CRDS lacks a CRD");
            crd = serde_yaml::from_str(&text).unwrap();
        } else if kind == "ApplicationSet" {
            crd["spec"]["versions"][0]["subresources"] = json!({"status": {}});
        }
        cluster.api.install(&crd);
    }
}

/// What an installation of Argo CD puts in the cluster, as far as these components need it.
fn configure(api: &Api, namespace: &str, more_settings: &Value) {
    api.create(&object(&format!("Namespace/{namespace}")));
    let part_of = |kind, name| {
        object(&format!("{kind}/{namespace}/{name}")).with(
            "metadata.labels",
            json!({"app.kubernetes.io/part-of": "argocd"}),
        )
    };
    let mut settings = super::health::settings();
    for (key, value) in more_settings.as_object().unwrap() {
        settings[key] = value.clone();
    }
    // A null takes a shipped setting away.
    settings
        .as_object_mut()
        .unwrap()
        .retain(|_, value| !value.is_null());
    api.create(&part_of("ConfigMap", "argocd-cm").with("data", settings));
    api.create(
        &part_of("Secret", "argocd-secret")
            .with("stringData", json!({"server.secretkey": "unused"})),
    );
    let anything = json!({
        "sourceRepos": ["*"],
        "destinations": [{"server": "*", "namespace": "*"}],
        "clusterResourceWhitelist": [{"group": "*", "kind": "*"}],
    });
    api.create(&named(&format!("AppProject/{namespace}/default")).with("spec", anything));
}

fn start_redis(cluster: &Cluster, port: u16) -> Process {
    let mut command = process::command("redis-server");
    command.args([
        "--bind",
        "127.0.0.1",
        "--port",
        &port.to_string(),
        "--save",
        "",
    ]);
    let mut redis = Process::start(&mut command, cluster.workspace.log("redis"));
    redis.wait_for_port(port);
    redis
}

/// A component of Argo CD, with directories of its own as in a container.
fn component(cluster: &Cluster, name: &str) -> Command {
    let home = cluster.workspace.directory(&format!("state/{name}"));
    let mut command = process::command(binary());
    command
        .env("ARGOCD_BINARY_NAME", name)
        .env("HOME", &home)
        .env("TMPDIR", &home)
        .arg("--logformat=text");
    // The paths of sockets are relative, since the length of one is limited.
    command
        .current_dir(cluster.workspace.directory("state/sockets"))
        .env("ARGOCD_PLUGINSOCKFILEPATH", ".");
    command
}

fn start_sidecar(cluster: &Cluster, plugin: &str, directory: &Path) -> Process {
    let mut command = component(cluster, "argocd-cmp-server");
    // A sidecar empties its directory when it starts.
    let work = cluster.workspace.directory(&format!("state/work-{plugin}"));
    command.env("ARGOCD_CMP_WORKDIR", work);
    let mut sidecar = Process::start(
        command.arg("--config-dir-path").arg(directory),
        cluster.workspace.log("cmp-server"),
    );
    let sockets = cluster.workspace.directory("state/sockets");
    sidecar.wait_until(|| sockets.join(format!("{plugin}.sock")).exists());
    sidecar
}

fn start_repo_server(cluster: &Cluster, port: u16, redis_port: u16) -> Process {
    // Argo CD's image has a script that prints a commit's signature, and every render calls it. No
    // commit here has one.
    let scripts = cluster.workspace.directory("state/scripts");
    let path = std::env::var("PATH").unwrap();
    let silent = std::env::split_paths(&path)
        .map(|directory| directory.join("true"))
        .find(|program| program.exists());
    std::os::unix::fs::symlink(silent.unwrap(), scripts.join("git-verify-wrapper.sh")).unwrap();

    let mut command = component(cluster, "argocd-repo-server");
    command.env("PATH", format!("{path}:{}", scripts.display()));
    command
        .env("ARGOCD_GPG_ENABLED", "false")
        .env("ARGOCD_ASK_PASS_SOCK", "../ask-pass.sock")
        .args([
            &format!("--redis=127.0.0.1:{redis_port}"),
            "--address=127.0.0.1",
            &format!("--port={port}"),
            "--metrics-address=127.0.0.1",
            &format!("--metrics-port={}", free_port()),
        ]);
    let mut server = Process::start(&mut command, cluster.workspace.log("repo-server"));
    server.wait_for_port(port);
    server
}

/// It returns the port of the metrics too.
fn start_controller(
    cluster: &Cluster,
    namespace: &str,
    repo_port: u16,
    redis_port: u16,
) -> (Process, u16) {
    let metrics_port = free_port();
    let mut command = component(cluster, "argocd-application-controller");
    command
        .env("ARGOCD_FAKE_IN_CLUSTER", "true")
        .env("KUBECONFIG", cluster.access.of_user("argocd"))
        .args([
            &format!("--namespace={namespace}"),
            &format!("--redis=127.0.0.1:{redis_port}"),
            &format!("--repo-server=127.0.0.1:{repo_port}"),
            // Only the source hydrator, which is off, would call it.
            &format!("--commit-server=127.0.0.1:{}", free_port()),
            &format!("--metrics-port={metrics_port}"),
            "--persist-resource-health=false",
            // Otherwise a failed render stays hidden for three minutes.
            "--repo-error-grace-period-seconds=0",
        ]);
    let mut controller = Process::start(
        &mut command,
        cluster
            .workspace
            .log(&format!("application-controller-{namespace}")),
    );
    controller.wait_for_port(metrics_port);
    (controller, metrics_port)
}

pub(super) fn start_set_controller(cluster: &Cluster, namespace: &str, flags: &[&str]) -> Process {
    let repo_port = RUNNING.repo_port;
    let probe_port = free_port();
    let mut command = component(cluster, "argocd-applicationset-controller");
    command
        .env("KUBECONFIG", cluster.access.of_user("argocd"))
        .args(flags)
        .args([
            &format!("--namespace={namespace}"),
            &format!("--argocd-repo-server=127.0.0.1:{repo_port}"),
            &format!("--probe-addr=127.0.0.1:{probe_port}"),
            &format!("--metrics-addr=127.0.0.1:{}", free_port()),
            &format!("--webhook-addr=127.0.0.1:{}", free_port()),
        ]);
    let log = cluster
        .workspace
        .log(&format!("applicationset-controller-{namespace}"));
    let mut controller = Process::start(&mut command, log);
    controller.wait_for_port(probe_port);
    controller
}

/// Argo CD's API server, with the certificate that it makes for itself.
pub(super) fn start_api_server(namespace: &str, port: u16) -> Process {
    let cluster = cluster();
    let mut command = component(cluster, "argocd-server");
    command
        .env("ARGOCD_FAKE_IN_CLUSTER", "true")
        .env("KUBECONFIG", cluster.access.of_user("argocd"))
        .args([
            &format!("--namespace={namespace}"),
            &format!("--redis=127.0.0.1:{}", RUNNING.redis_port),
            &format!("--repo-server=127.0.0.1:{}", RUNNING.repo_port),
            // Only single sign-on, which is off, would call it.
            &format!("--dex-server=127.0.0.1:{}", free_port()),
            "--address=127.0.0.1",
            &format!("--port={port}"),
            "--metrics-address=127.0.0.1",
            &format!("--metrics-port={}", free_port()),
        ]);
    let log = cluster.workspace.log(&format!("server-{namespace}"));
    let mut server = Process::start(&mut command, log);
    server.wait_for_port(port);
    server
}

/// The `argocd` command, which saves its login under that home directory.
pub(super) fn argocd_command(home: &Path) -> Command {
    let mut command = component(cluster(), "argocd");
    command.env("HOME", home);
    command
}
