//! How long the platform example takes to sync under each way of ordering it. It asserts order, and
//! no timing.

use std::collections::BTreeSet;

use crate::harness::*;

/// Each `takes` of the example is divided by this. Argo CD's own pauses stay as they are.
const SPEED_UP: u32 = 5;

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

#[derive(Clone, Copy, PartialEq)]
enum Order {
    HandWritten,
    Schedule(&'static str),
    Gates,
}

/// A child app with one Deployment, which takes the component's time to become ready.
fn child(run: &str, order: Order, component: &Component, repository: &Repository) -> App {
    let app = App::in_repository(&format!("{run}-{}", component.name), repository).automated();
    let mut app = app.holding(&[object("Deployment/main").starts_in(&component.takes)]);
    let needs = component
        .needs
        .iter()
        .map(|name| format!("Application/argocd/{run}-{name}"));
    let needs = needs.collect::<Vec<_>>();
    match order {
        Order::HandWritten => app.manifest = app.manifest.in_wave(component.wave),
        Order::Schedule(_) if needs.is_empty() => {
            app.manifest = app.manifest.dag("takes", &component.takes)
        }
        Order::Schedule(_) => {
            app.manifest = app
                .manifest
                .dag("takes", &component.takes)
                .needs(&needs.join(", "))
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

/// The number of waves, and the time from the request for a sync until the last Deployment is
/// ready.
fn measure(run: &str, order: Order) -> (usize, Duration) {
    let (platform, repository) = (platform(), Repository::new(run));
    let children: Vec<App> = platform
        .iter()
        .map(|component| child(run, order, component, &repository))
        .collect();
    let manifests: Vec<Value> = children
        .iter()
        .map(|child| child.manifest.clone())
        .collect();
    let mut parent = App::in_repository(run, &repository).holding(&manifests);
    if let Order::Schedule(schedule) = order {
        parent = parent.setting("schedule", schedule);
    }
    let parent = parent.create();
    parent.refresh();
    parent.start_sync();

    // One child at a time, so that no single wait runs out of patience.
    let child_named = |name: &String| {
        children
            .iter()
            .find(|child| child.name == format!("{run}-{name}"))
            .unwrap()
    };
    for (component, child) in platform.iter().zip(&children) {
        child.until_synced_and_healthy();
        for dependency in component.needs.iter().map(child_named) {
            assert_in_order!(
                dependency.ready("Deployment/main"),
                child.created("Deployment/main")
            );
        }
    }
    parent.until_synced_and_healthy();
    let start = cluster().records.when(&parent.label(), |write| {
        write.object["operation"].is_object()
    });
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
    for app in [&parent].into_iter().chain(&children) {
        cluster().api.delete(&app.label());
    }
    (waves.len(), end.duration_since(start).unwrap())
}

#[test]
#[ignore = "needs Argo CD, and runs only when named"]
fn sync_time() {
    let runs = [
        ("hand-written", Order::HandWritten),
        ("earliest", Order::Schedule("earliest")),
        ("fastest", Order::Schedule("fastest")),
        ("gates", Order::Gates),
    ];
    let mut first = None;
    for (run, order) in runs {
        let (waves, time) = measure(run, order);
        let ratio = time.div_duration_f64(*first.get_or_insert(time));
        let load = std::fs::read_to_string("/proc/loadavg").unwrap();
        let load = load.split(' ').next().unwrap();
        println!(
            "{run:<12} {waves:>2} waves {:>4} s  ratio {ratio:.2}  load {load}",
            time.as_secs()
        );
    }
}
