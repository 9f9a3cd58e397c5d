//! How long the platform example takes to sync under each way of ordering it, a change in a busy
//! repository, and one to a fleet. It asserts order, and no timing.

use std::collections::BTreeSet;
use std::env;

use crate::cluster::process::Process;
use crate::cluster::wait::eventually;
use crate::controller::fleet::Fleet;
use crate::controller::releases::{chain, install, release, with_steady_commits};
use crate::harness::*;
use crate::install::{Controller, Launch};
use crate::sync::platform::{Platform, Way};

/// Each `takes` of the example is divided by this. Argo CD's own pauses stay as they are.
const SPEED_UP: u32 = 5;
/// The controller is last, since its policy would hold the children of the other rows.
const ROWS: &str = "hand-written,earliest,fastest,gates,sync,sync-api,controller";

struct Component {
    name: String,
    wave: i64,
    takes: String,
    needs: Vec<String>,
}

fn platform() -> Vec<Component> {
    let applications =
        read_in_go(&std::fs::read_to_string(project("examples/platform/platform.yaml")).unwrap());
    let components = applications.iter().map(|application| {
        let takes = humantime::parse_duration(annotation(application, "argocd-dag/takes").unwrap())
            .unwrap();
        let needs = annotation(application, "argocd-dag/depends-on")
            .into_iter()
            .flat_map(|list| list.split(", "));
        Component {
            name: name(application).to_owned(),
            wave: wave(application),
            takes: format!("{}s", (takes / SPEED_UP).as_secs()),
            needs: needs.map(str::to_owned).collect(),
        }
    });
    components.collect()
}

/// The longest chain of `takes` that ends with a component.
fn critical_path(component: &Component, platform: &[Component]) -> Duration {
    let needed = platform
        .iter()
        .filter(|other| component.needs.contains(&other.name));
    let before = needed.map(|other| critical_path(other, platform)).max();
    before.unwrap_or_default() + humantime::parse_duration(&component.takes).unwrap()
}

#[derive(Clone, Copy, PartialEq)]
enum Order {
    HandWritten,
    Schedule(&'static str),
    Gates,
    Controller,
    /// `argocd-dag sync`, of manual apps that exist already.
    ByHand(Way),
}

struct Measurement {
    waves: usize,
    /// From the request for a sync until the last Deployment is ready.
    time: Duration,
    /// The median from the last of an app's dependencies being Healthy to its own first write.
    handover: Duration,
}

/// A child app with one Deployment, which takes the component's time to become ready.
fn child(run: &str, order: Order, component: &Component, repository: &Repository) -> App {
    let mut app = App::in_repository(&format!("{run}-{}", component.name), repository);
    if !matches!(order, Order::ByHand(_)) {
        app = app.automated();
    }
    let mut app = app.holding(&[object("Deployment/main").starts_in(&component.takes)]);
    let needs = component
        .needs
        .iter()
        .map(|name| format!("Application/argocd/{run}-{name}"));
    let needs = needs.collect::<Vec<_>>();
    match order {
        Order::HandWritten => app.manifest = app.manifest.in_wave(component.wave),
        Order::Schedule(_) | Order::Controller if needs.is_empty() => {
            app.manifest = app.manifest.dag("takes", &component.takes)
        }
        Order::Schedule(_) | Order::Controller => {
            app.manifest = app
                .manifest
                .dag("takes", &component.takes)
                .needs(&needs.join(", "))
        }
        Order::ByHand(_) => {
            let names = needs.join(", ").replace("Application/argocd/", "");
            app = app.declares("depends-on", &names);
        }
        Order::Gates => {
            app = app.with(
                "spec.source.plugin.parameters",
                json!([{"name": "wait-for", "array": needs}]),
            )
        }
    }
    app
}

fn parent_of(run: &str, order: Order, children: &[App]) -> App {
    let manifests: Vec<Value> = children
        .iter()
        .map(|child| child.manifest.clone())
        .collect();
    let mut parent = App::in_repository(run, &children[0].repository).holding(&manifests);
    if let Order::Schedule(schedule) = order {
        parent = parent.setting("schedule", schedule);
    }
    if order == Order::Controller {
        parent = parent.setting("order-apps", "controller");
    }
    let parent = parent.create();
    parent.refresh();
    parent
}

/// Returns when the command was started, so that its refreshes and its plan count.
fn sync_by_hand(argo_cd: &Platform, apps: &[App]) -> SystemTime {
    let warm_up = argo_cd.app("warm-up", &[]);
    argo_cd.create(apps.iter().chain([&warm_up]));
    argo_cd.sync(&[&warm_up.name, "--yes"]).ok();
    let mut command = argo_cd.user.command(&["sync", "--all", "--yes"]);
    let start = SystemTime::now();
    let log = cluster().workspace.log(&argo_cd.prefix);
    let mut process = Process::start(&mut command, log);
    assert!(eventually(|| process.exited().ok_or("it still runs")).success());
    start
}

fn measure(run: &str, order: Order) -> Measurement {
    let (platform, repository) = (platform(), Repository::new(run));
    let children = platform
        .iter()
        .map(|component| child(run, order, component, &repository));
    let mut children: Vec<App> = children.collect();
    let (mut parent, mut by_hand) = (None, None);
    let start = if let Order::ByHand(way) = order {
        let argo_cd = &*by_hand.insert(Platform::new(run, way));
        children = children
            .into_iter()
            .map(|app| argo_cd.argo_cd.adopt(app))
            .collect();
        repository.commit();
        sync_by_hand(argo_cd, &children)
    } else {
        let parent = parent.insert(parent_of(run, order, &children));
        parent.start_sync();
        cluster().records.when(&parent.label(), |write| {
            write.object["operation"].is_object()
        })
    };

    // One child at a time, so that no single wait runs out of patience.
    let child_named = |name: &String| {
        children
            .iter()
            .find(|child| child.name == format!("{run}-{name}"))
            .unwrap()
    };
    let mut handovers = Vec::new();
    for (component, child) in platform.iter().zip(&children) {
        child.until_synced_and_healthy();
        let created = child.created("Deployment/main");
        let mut last_ready = None;
        for dependency in component.needs.iter().map(child_named) {
            let rolled_out = dependency.ready("Deployment/main");
            assert_in_order!(rolled_out, created);
            let ready = cluster().records.when(&dependency.label(), |write| {
                write.at > rolled_out && is_synced_and_healthy(&write.object)
            });
            last_ready = last_ready.max(Some(ready));
        }
        handovers.extend(last_ready.map(|ready| created.duration_since(ready).unwrap_or_default()));
    }
    handovers.sort();
    if let Some(parent) = &parent {
        parent.until_synced_and_healthy();
    }
    let end = children
        .iter()
        .map(|child| child.ready("Deployment/main"))
        .max()
        .unwrap();
    let waves: BTreeSet<i64> = children
        .iter()
        .map(|child| wave(&cluster().api.get(&child.label())))
        .collect();

    // The next run finds Argo CD as idle as this one did.
    for app in parent.iter().chain(&children) {
        cluster().api.delete(&app.label());
    }
    let time = end.duration_since(start).unwrap();
    Measurement {
        waves: waves.len(),
        time,
        handover: handovers[handovers.len() / 2],
    }
}

/// Starts the controller that a row needs, if any.
fn prepare(row: &str) -> Order {
    let binary = match row {
        "hand-written" => return Order::HandWritten,
        "earliest" => return Order::Schedule("earliest"),
        "fastest" => return Order::Schedule("fastest"),
        "gates" => return Order::Gates,
        "sync" => return Order::ByHand(Way::Kubeconfig),
        "sync-api" => return Order::ByHand(Way::Api),
        "controller" => Launch::default().binary,
        "baseline" => env::var_os("BASELINE_BIN")
            .expect("set BASELINE_BIN; see docs/reference/performance.md"),
        _ => panic!("there is no row `{row}`"),
    };
    let mut running = controller().lock().unwrap();
    drop(running.take());
    let launch = Launch {
        binary,
        ..Launch::default()
    };
    *running = Some(Controller::start_with(cluster(), launch));
    Order::Controller
}

#[test]
#[ignore = "needs Argo CD, and runs only when named"]
fn sync_time() {
    // Argo CD's first sync reads the cluster's schemas, which is not to count against the first row.
    let warm_up = App::new("warm-up").holding(&[object("ConfigMap/first")]);
    warm_up.create().sync();
    let rows = env::var("ROWS").unwrap_or(ROWS.to_owned());
    let platform = platform();
    let shortest = platform
        .iter()
        .map(|one| critical_path(one, &platform))
        .max()
        .unwrap();
    let mut first = None;
    for (position, row) in rows.split(',').enumerate() {
        let Measurement {
            waves,
            time,
            handover,
        } = measure(&format!("{row}-{position}"), prepare(row));
        let ratio = time.div_duration_f64(*first.get_or_insert(time));
        let load = std::fs::read_to_string("/proc/loadavg").unwrap();
        let load = load.split(' ').next().unwrap();
        println!(
            "{row:<12} {waves:>2} waves {:>4} s  ratio {ratio:.2}  \
             {:.2} times the critical path  handover {:.2} s  load {load}",
            time.as_secs(),
            time.div_duration_f64(shortest),
            handover.as_secs_f64(),
        );
    }
}

#[test]
#[ignore = "needs Argo CD, and runs only when named"]
fn steady_commits() {
    const CHANGES: u32 = 9;
    for (run, hold) in [("not-held", "false"), ("held", "true")] {
        let apps = chain(run, ["db", "api"]).map(|app| app.slow().declares("hold", hold));
        let apps = install(apps);
        let api = &apps[1];
        let mut renders = with_steady_commits(&apps, SLOW_RENDER, || {
            let change = |version: u32| {
                // Each change falls at another moment between two of the other commits.
                std::thread::sleep(SLOW_RENDER * (CHANGES + version) / CHANGES);
                let start = SystemTime::now();
                api.stage(&[release(version)]);
                api.repository.commit();
                apps.iter().for_each(App::notify);
                let time = api.applied(version).duration_since(start).unwrap();
                api.rolled_out(version);
                time.div_duration_f64(SLOW_RENDER)
            };
            Vec::from_iter((2..2 + CHANGES).map(change))
        });
        renders.sort_by(f64::total_cmp);
        let (median, most) = (renders[renders.len() / 2], renders[renders.len() - 1]);
        println!("{run:<12} from a commit to its write: {median:.1} renders, at most {most:.1}");
        for app in &apps {
            cluster().api.delete(&app.label());
        }
    }
}

#[test]
#[ignore = "needs Argo CD, and runs only when named"]
fn fleet_rollout() {
    const COMMITS: u32 = 4;
    let mut first = None;
    for (row, soak) in [
        ("rolling-sync", None),
        ("at-once", Some(0)),
        ("soak", Some(5)),
    ] {
        let soak = soak.map(Duration::from_secs);
        let argo_cd = match soak {
            Some(_) => Instance::holding_all(row),
            None => Instance::bare(row, &json!({})),
        };
        let fleet = Fleet::new(argo_cd, row);
        let _controller = soak.map(|_| fleet.argo_cd.start_controller());
        match soak {
            Some(soak) => fleet.create_sets(soak),
            None => fleet.create_rolling_set(),
        }
        fleet.until_at(1);
        let (mut times, mut early, mut most) = (Vec::new(), Vec::new(), 0);
        for version in 2..2 + COMMITS {
            let start = SystemTime::now();
            fleet.commit(fleet.apps(), &[release(version)], version.into());
            fleet.until_at(version);
            let end = fleet
                .apps()
                .map(|app| app.rolled_out(version))
                .max()
                .unwrap();
            times.push(end.duration_since(start).unwrap());
            early.push(fleet.early_count(version, soak.unwrap_or_default()));
            most = most.max(fleet.most_at_once(2, version));
        }
        let time = times.iter().sum::<Duration>() / COMMITS;
        let ratio = time.div_duration_f64(*first.get_or_insert(time));
        println!(
            "{row:<12} {:>3} s  ratio {ratio:.2}  early apps of each commit {early:?}  at most {most} at once",
            time.as_secs()
        );
        assert!(soak.is_none() || early.iter().all(|&count| count == 0));
    }
}
