//! A generated platform of 100 apps, with some of everything that the page of apps shows.

use serde_json::{Value, json};

use crate::app_pictures::{application, user_of};
use crate::support::objects::*;
use crate::support::*;

/// `root` makes the others in five waves. `base-N` has a PriorityClass, which later bases and the
/// `app-N` use at random, whatever their waves. Some apps also declare a need for the controller.
/// `remote` is not read, and `doubtful` has a warning about its own objects.
pub fn layered() -> Tree {
    const BASES: usize = 12;
    let rng = &mut fastrand::Rng::with_seed(27);
    let tree = Tree::new(&[("root.yaml", &stream(&[application("root", "apps")]))]);
    let mut children = Vec::new();
    let mut add = |app: Value, objects: &[Value]| {
        tree.write(&format!("{}/app.yaml", name(&app)), stream(objects));
        children.push(app);
    };
    let named = |name: &str| application(name, name);
    for n in 0..BASES {
        let mut objects = vec![object(&format!(
            "PriorityClass.scheduling.k8s.io/class-{n}"
        ))];
        objects.extend((0..n).filter(|_| rng.u8(..4) == 0).map(user_of));
        add(named(&format!("base-{n}")).in_wave(n as i64 / 4), &objects);
    }
    for n in 0..85 {
        let mut objects = vec![object("ConfigMap/own")];
        objects.extend(
            (0..BASES)
                .filter(|base| rng.usize(..base + 2) == 0)
                .map(user_of),
        );
        let mut app = named(&format!("app-{n}")).in_wave(rng.i64(1..5));
        if n % 10 == 9 {
            // With `updates` alone, no wave may hold the first sync.
            app = app
                .in_wave([4, 1][n / 10 % 2])
                .needs(&format!("app-{}", n - 9));
            app = app.with("spec.syncPolicy.automated", json!({}));
            app = app.dag("hold", ["changes", "updates"][n / 10 % 2]);
        }
        add(app, &objects);
    }
    let chart =
        json!({"repoURL": "https://charts.example.com", "chart": "x", "targetRevision": "1.0.0"});
    add(named("remote").with("spec.source", chart), &[]);
    let misnumbered = object("Job/late").annotated("argocd.argoproj.io/sync-wave", "first");
    add(named("doubtful"), &[misnumbered]);
    tree.write("apps/apps.yaml", stream(&children));
    tree
}
