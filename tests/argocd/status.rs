//! `argocd-dag status` on what Argo CD and the controller really write.

use crate::cluster::api::{Api, path};
use crate::cluster::process;
use crate::cluster::wait::eventually;
use crate::harness::*;

fn status(args: &[&str]) -> Run {
    let mut command = process::command("argocd-dag");
    command.env("KUBECONFIG", cluster().access.of_user("tests"));
    run(command.arg("status").args(args), None)
}

/// Waits until the text has all these words, and returns the one cause.
#[track_caller]
fn until_it_says(app: &App, words: &[&str]) -> Value {
    let text = eventually(|| {
        let text = status(&[&app.name]).ok().stdout;
        match words.iter().all(|word| text.contains(word)) {
            true => Ok(text),
            false => Err(text),
        }
    });
    println!("{text}");
    let report = status(&[&app.name, "-o", "json"]).ok().stdout;
    let report: Value = serde_json::from_str(&report).unwrap();
    assert_eq!(items(&report["causes"]).len(), 1, "{report:#}");
    report["causes"][0].clone()
}

fn database(image: &str, start: &str) -> [Value; 3] {
    [
        object("Deployment/db").running(image).starts_in(start),
        object("Job/migrate").needs("db"),
        object("Deployment/api").needs("migrate"),
    ]
}

/// The test plays the kubelet, which would say this.
fn fail_to_pull(app: &App) {
    fail_to_pull_in(&cluster().api, app);
}

pub fn fail_to_pull_in(api: &Api, app: &App) {
    let pod = eventually(|| api.list(&app.own("Pod/db-*")).pop().ok_or("no pod"));
    let waiting = json!({"reason": "ImagePullBackOff", "message": format!("no {}", app.name)});
    let container = json!({"name": "main", "image": "absent", "state": {"waiting": waiting}});
    let patch = json!({"status": {"containerStatuses": [container]}});
    let pod = path(&pod.with("apiVersion", "v1").with("kind", "Pod"));
    api.request("PATCH", &format!("{pod}/status"), Some(&patch))
        .unwrap();
}

#[test]
#[ignore = "needs Argo CD"]
fn a_stuck_wave_is_explained_and_the_advice_mends_it() {
    let app = App::new("why-wave").automated();
    let app = app.holding(&database("absent", "1h")).create();
    fail_to_pull(&app);
    let words = [
        "ImagePullBackOff: Deployment/db in why-wave",
        "why-wave waits in wave 0 for Deployment/db",
        "Job/migrate (wave 1) and Deployment/api (wave 2)",
    ];
    until_it_says(&app, &words);
    assert_eq!(
        status(&["why-wave", "--wait", "--timeout=2s"]).code,
        Some(1)
    );

    app.push(&database("db:2", "1s"));
    let newer = format!("newer revision {}", &app.repository.head()[..7]);
    until_it_says(&app, &[&newer, "argocd app terminate-op why-wave"]);
    // This is what that command writes.
    app.patch(&json!({"status": {"operationState": {"phase": "Terminating"}}}));
    status(&["why-wave", "--wait", "--timeout=3m"]).ok();
    assert!(is_synced_and_healthy(&cluster().api.get(&app.label())));
}

#[test]
#[ignore = "needs Argo CD"]
fn a_gate_leads_to_a_missing_app_and_then_to_that_apps_pod() {
    let db = App::new("why-gate-db").holding(&database("absent", "1h"));
    let web = App::new("why-gate-web").setting("wait-for", &db.label());
    let web = web.holding(&[object("Deployment/web")]).create();
    web.start_sync();
    until_it_says(
        &web,
        &["NotFound: Application/why-gate-db", "Deployment/web"],
    );

    let db = db.create();
    db.start_sync();
    fail_to_pull(&db);
    let cause = until_it_says(&web, &["ImagePullBackOff: Deployment/db in why-gate-db"]);
    let gate = web.until_exists("Job/wait-*", |_| true);
    assert_eq!(cause["chain"][0]["gate"]["name"], name(&gate));
    assert_eq!(cause["behind"], json!(["argocd/why-gate-web"]));
}

#[test]
#[ignore = "needs Argo CD"]
fn an_app_that_is_held_three_deep_leads_to_a_job_with_no_account() {
    controller();
    let job = object("Job/migrate").with("spec.template.spec.serviceAccountName", "absent");
    let first = App::new("why-held-0").native().automated();
    let mut last = first.holding(&[job]).create();
    for number in 1..=3 {
        let app = App::new(&format!("why-held-{number}")).native().automated();
        let app = app.declares("depends-on", &last.name);
        last = app.holding(&[object("Deployment/main")]).create();
    }
    let words = [
        "FailedCreate: Job/migrate in why-held-0",
        "serviceaccount \"absent\" not found",
        "why-held-3 is held for why-held-2",
        "why-held-2 is held for why-held-1",
        "why-held-1 is held for why-held-0",
    ];
    assert_eq!(items(&until_it_says(&last, &words)["behind"]).len(), 3);

    let account = object("ServiceAccount/why-held-0/absent");
    cluster().api.create(&account);
    status(&["why-held-3", "--wait", "--timeout=5m"]).ok();
}

#[test]
#[ignore = "needs Argo CD"]
fn a_failed_hook_is_the_cause_of_an_app_that_is_synced_and_healthy() {
    let hook = object("Job/smoke").hook("PostSync").failing();
    let app = App::new("why-hook").native();
    let app = app.holding(&[object("Deployment/api"), hook]).create();
    app.start_sync().fails("backoff limit");
    app.until(is_synced_and_healthy);
    let words = [
        "HookFailed: Job/smoke in why-hook",
        "why-hook failed in PostSync",
        "kubectl logs pod/smoke-",
    ];
    until_it_says(&app, &words);
}

#[test]
#[ignore = "needs Argo CD"]
fn with_learnt_durations_the_estimate_is_near_the_next_sync() {
    let release = |image: &str| {
        let job = object("Job/migrate")
            .starts_in("15s")
            .dag("rerun-on", "change");
        let db = object("StatefulSet/db").starts_in("20s");
        let api = object("Deployment/api").starts_in("25s");
        [db, job.needs("db"), api.needs("migrate")].map(|object| object.running(image))
    };
    let estimate = |app: &App| {
        let plan = app.dag(&["plan", "-o", "json"]).ok().stdout;
        let plan: Value = serde_json::from_str(&plan).unwrap();
        plan["seconds"].as_f64().unwrap()
    };
    let app = App::new("learnt").holding(&release("app:1")).create();
    let guessed = estimate(&app);
    app.sync();
    app.until_synced_and_healthy();
    let block = status(&["learnt", "--takes"]).quiet().stdout;
    app.write(".argocd-dag.yaml", &block);
    app.push(&release("app:2"));

    let start = SystemTime::now();
    app.sync();
    let end = app.when("Deployment/api", |write| {
        write.at > start && write.is_ready()
    });
    let real = end.duration_since(start).unwrap().as_secs_f64();
    let learnt = estimate(&app);
    println!("{block}guessed {guessed} s, learnt {learnt} s, real {real:.1} s");
    assert!((learnt - real).abs() <= 0.2 * real);
    assert!((guessed - real).abs() > 0.2 * real);

    // An update is measured too, where `Available` never changed.
    app.until_synced_and_healthy();
    let block = status(&["learnt", "--takes"]).quiet().stdout;
    app.write(".argocd-dag.yaml", &block);
    assert!((estimate(&app) - real).abs() <= 0.2 * real, "{block}");
}
