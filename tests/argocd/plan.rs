//! `plan` prints the order that Argo CD follows.

use crate::harness::*;

/// Every phase, hand-written and computed waves, a gate, kinds that sort by name, and objects that
/// are pulled forward.
fn objects() -> Vec<Value> {
    vec![
        object("Job/notify").hook("PostSync"),
        object("Job/backup")
            .hook("PreSync,PostSync")
            .annotated("helm.sh/hook-weight", "-3"),
        object("Job/check").annotated("helm.sh/hook", "pre-install"),
        object("Job/never").hook("Skip"),
        object("Deployment/api")
            .needs("Job/migrate")
            .dag("wait-for", "Deployment/docs"),
        object("Job/migrate").needs("StatefulSet/db"),
        object("StatefulSet/db").mounts("Secret/db"),
        object("Secret/db"),
        object("Service/db"),
        object("Deployment/docs"),
        object("ServiceAccount/web"),
        object("ConfigMap/b"),
        object("ConfigMap/plan-extra/a"),
        object("Namespace/plan-extra").in_wave(5),
        object("Anvil.plan.example.test/z"),
        object("Zither.plan.example.test/a"),
        crd("Anvil", "plan.example.test", "v1").in_wave(5),
        crd("Zither", "plan.example.test", "v1"),
        object("ConfigMap/late").in_wave(5),
    ]
}

#[derive(Debug, PartialEq)]
struct Task {
    phase: String,
    wave: i64,
    kind: String,
    name: String,
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

fn planned(app: &App) -> Vec<Task> {
    let plan: Value = serde_json::from_str(&app.dag(&["plan", "-o", "json"]).ok().stdout).unwrap();
    let tasks = items(&plan["waves"]).iter().flat_map(|step| {
        items(&step["objects"]).iter().map(|object| Task {
            phase: text(&step["phase"]),
            wave: step["wave"].as_i64().unwrap(),
            kind: text(&object["kind"]),
            name: text(&object["name"]),
        })
    });
    tasks.collect()
}

/// The controller logs its sorted tasks, each as
/// `Sync/0 resource apps/Deployment:shop/api nil->obj (,,)`.
fn logged(app: &App) -> Vec<Task> {
    let log =
        std::fs::read_to_string(cluster().workspace.log("application-controller-argocd")).unwrap();
    let is_ours = |line: &&str| {
        line.contains("Tasks (dry-run)") && line.contains(&format!("application={} ", app.name))
    };
    let (_, list) = log
        .lines()
        .find(is_ours)
        .unwrap()
        .split_once("tasks=\"[")
        .unwrap();
    let tasks = list.split("), ").map(|task| {
        let [phase, wave, _, _, kind, _, name, ..] =
            task.split([' ', '/', ':']).collect::<Vec<_>>()[..]
        else {
            panic!("can't read {task:?}")
        };
        Task {
            phase: phase.into(),
            wave: wave.parse().unwrap(),
            kind: kind.into(),
            name: name.into(),
        }
    });
    tasks.collect()
}

#[test]
#[ignore = "needs Argo CD"]
fn the_planned_order_is_the_order_that_argo_cd_reports() {
    // On a busy machine a CRD is Established some time before clients can discover it, and Argo CD
    // does not wait.
    objects()
        .iter()
        .filter(|object| is_called(object, "CustomResourceDefinition/*"))
        .for_each(|crd| cluster().api.install(crd));
    let app = App::new("plan").holding(&objects()).create();
    let state = app.sync();
    let planned = planned(&app);
    assert!(
        planned.len() > objects().len(),
        "the gate is missing from {planned:#?}"
    );
    assert_eq!(planned, logged(&app));

    // The app's status lists them as they were applied. Neighbours of one kind go in parallel, so
    // in any order.
    let mut results = items(&state["syncResult"]["resources"]).iter();
    for batch in planned.chunk_by(|a, b| (&a.phase, a.wave, &a.kind) == (&b.phase, b.wave, &b.kind))
    {
        let applied = results.by_ref().take(batch.len());
        let mut applied: Vec<_> = applied
            .map(|result| ["syncPhase", "kind", "name"].map(|key| text(&result[key])))
            .collect();
        let mut wanted: Vec<_> = batch
            .iter()
            .map(|task| [&task.phase, &task.kind, &task.name].map(String::clone))
            .collect();
        applied.sort();
        wanted.sort();
        assert_eq!(applied, wanted);
    }
    assert_eq!(results.next(), None);
}
