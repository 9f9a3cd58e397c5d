//! What the controller costs with many Applications, and with ten times as many. It asserts that
//! nothing is written at rest, and no timing.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::time::{Duration, Instant};
use std::{env, thread};

use serde_json::{Value, json};

use crate::apps::{application, is_refreshing, label, start_cluster};
use crate::cluster::Cluster;
use crate::cluster::wait::{PATIENCE, eventually};
use crate::install::{Controller, Launch, REFRESH, USER, condition};
use crate::support::objects::Build;

const RESOURCES: usize = 100;
/// Apps come in chains of this length. The last of each is held by the first.
const CHAIN: usize = 10;
const SAMPLES: usize = 5;
const REST: Duration = Duration::from_secs(10);

fn name(index: usize) -> String {
    format!("app-{index}")
}

fn app(index: usize) -> Value {
    let (mut resources, mut results) = (Vec::new(), Vec::new());
    for number in 0..RESOURCES {
        let resource = json!({
            "group": "apps", "version": "v1", "kind": "Deployment", "status": "Synced",
            "namespace": name(index), "name": format!("component-{number}"),
        });
        let message = format!("deployment.apps/component-{number} configured");
        results.push(
            resource
                .clone()
                .with("message", message)
                .with("syncPhase", "Sync"),
        );
        resources.push(resource);
    }
    let result = json!({"revision": "1", "resources": results});
    let app = application(&name(index))
        .with("status.resources", resources)
        .with(
            "status.operationState",
            json!({"phase": "Succeeded", "syncResult": result}),
        );
    if index.is_multiple_of(CHAIN) {
        // Otherwise it would be refreshed now and then, since it is in the way.
        let app = app.annotated(REFRESH, "normal");
        return app.with("status.health.status", "Progressing");
    }
    let app = app.needs(&name(index - 1)).dag("infer-apps", "true");
    if index % CHAIN < CHAIN - 1 {
        return app;
    }
    let refusal = json!([{"type": "SyncError", "message": "held by argocd-dag"}]);
    app.with("status.sync.status", "OutOfSync")
        .with("status.conditions", refusal)
}

/// The audit log is too large to keep.
fn requests_to_write(cluster: &Cluster) -> usize {
    let user = format!(r#""username":"{USER}""#);
    let log = BufReader::new(File::open(cluster.workspace.log("audit")).unwrap());
    let is_write = |line: &String| {
        let start = line.get(..1000).unwrap_or(line);
        let reads = [
            r#""verb":"list""#,
            "watch=",
            "selfsubjectaccessreviews",
            "dryRun=",
        ];
        start.contains(&user) && !reads.iter().any(|read| start.contains(read))
    };
    log.lines().map(Result::unwrap).filter(is_write).count()
}

fn field(path: &str, name: &str) -> f64 {
    let text = std::fs::read_to_string(path).unwrap();
    let line = text
        .lines()
        .find_map(|line| line.strip_prefix(name))
        .unwrap();
    line.split_whitespace().next().unwrap().parse().unwrap()
}

/// The median time from a change to one app until the controller's write to another is seen.
fn reaction(
    cluster: &Cluster,
    chains: Range<usize>,
    (position, patch): (usize, Value),
    has_reacted: impl Fn(&Value) -> bool,
) -> f64 {
    let mut times = Vec::new();
    for first in chains.map(|chain| chain * CHAIN) {
        let start = Instant::now();
        cluster.api.patch(&label(&name(first + position)), &patch);
        while !has_reacted(&cluster.api.get(&label(&name(first + CHAIN - 1)))) {
            assert!(start.elapsed() < PATIENCE, "nothing came of {patch}");
            thread::sleep(Duration::from_millis(5));
        }
        times.push(start.elapsed());
    }
    times.sort();
    times[times.len() / 2].as_secs_f64()
}

/// Adds these apps, and starts a controller on all that are then there.
fn measure(cluster: &Cluster, binary: &OsStr, apps: Range<usize>) -> [(&'static str, f64); 4] {
    for index in apps.clone() {
        cluster.api.create(&app(index));
    }
    let launch = Launch {
        binary: binary.to_owned(),
        ..Launch::default()
    };
    let controller = Controller::start_with(cluster, launch);
    let earlier = apps.start / CHAIN;
    let is_new = |line: &&str| {
        let index = line
            .split_once("held_seconds{namespace=\"argocd\",name=\"app-")
            .and_then(|(_, rest)| rest.split_once('"'));
        index.is_some_and(|(index, _)| apps.contains(&index.parse().unwrap()))
    };
    eventually(|| {
        let count = controller.metrics().lines().filter(is_new).count();
        (count == apps.len() / CHAIN)
            .then_some(())
            .ok_or(format!("only {count} are held"))
    });
    let process = format!("/proc/{}", controller.process.id());
    let processor: f64 = std::fs::read_dir(format!("{process}/task"))
        .unwrap()
        .map(|task| field(task.unwrap().path().join("schedstat").to_str().unwrap(), "") / 1e9)
        .sum();

    // The notices and the graph come last. The baseline may write neither.
    let mut written = 0;
    while std::mem::replace(&mut written, requests_to_write(cluster)) != written {
        thread::sleep(REST);
    }
    let before = requests_to_write(cluster);
    thread::sleep(REST);
    assert!(before > 0);
    assert_eq!(requests_to_write(cluster), before, "it writes at rest");

    let healthy = json!({
        "metadata": {"annotations": {REFRESH: null}},
        "status": {"health": {"status": "Healthy"}},
    });
    let status = reaction(
        cluster,
        earlier..earlier + SAMPLES,
        (0, healthy),
        is_refreshing,
    );
    let declaration = reaction(
        cluster,
        earlier + SAMPLES..earlier + 2 * SAMPLES,
        (CHAIN - 1, json!({}).needs("absent")),
        |app| condition(app, "DependencyError").is_some(),
    );
    [
        (
            "peak memory, MiB",
            field(&format!("{process}/status"), "VmHWM:") / 1024.0,
        ),
        ("processor time to start, s", processor),
        ("from a status to a write, s", status),
        ("from a declaration to a write, s", declaration),
    ]
}

#[test]
#[ignore = "takes minutes and gigabytes"]
fn scale() {
    let binary = env::var_os("CONTROLLER_BIN")
        .expect("set CONTROLLER_BIN; see docs/reference/performance.md");
    let many: usize = env::var("APPLICATIONS").map_or(5000, |count| count.parse().unwrap());
    let few = many / 10;
    assert!(
        few.is_multiple_of(CHAIN) && few >= 2 * SAMPLES * CHAIN,
        "ask for 1000, 1100, …"
    );
    for binary in [binary].into_iter().chain(env::var_os("BASELINE_BIN")) {
        let cluster = start_cluster();
        let small = measure(&cluster, &binary, 0..few);
        let large = measure(&cluster, &binary, few..many);
        println!("{:<34}{few:>8}{many:>8}   ratio", binary.display());
        for ((what, small), (_, large)) in small.into_iter().zip(large) {
            println!("{what:<34}{small:>8.2}{large:>8.2}{:>8.1}", large / small);
        }
        println!("load {}", field("/proc/loadavg", ""));
        std::fs::remove_file(cluster.workspace.log("audit")).unwrap();
    }
}
