//! Random commits and refreshes, while the controller is killed and the API server restarted.

use std::thread::sleep;

use fastrand::Rng;

use super::releases::*;
use crate::harness::*;
use crate::install::Controller;

/// What each app depends on, directly or not.
const NEEDS: [&[usize]; 6] = [&[], &[0], &[0], &[0, 1, 2], &[], &[0, 1, 2, 3, 4]];
/// Only these are declared.
const DECLARED: [&[usize]; 6] = [&[], &[0], &[0], &[1, 2], &[], &[3, 4]];
/// The one app that has a repository of its own.
const APART: usize = 4;
const COMMITS: u32 = 12;

struct Run {
    apps: [App; 6],
    /// For each app, the commits that changed it. A commit's number is its Deployments' version.
    changes: [Vec<u32>; 6],
}

impl Run {
    fn start(prefix: &str, hold: &str) -> Self {
        let [shared, apart] = [prefix, &format!("{prefix}-apart")].map(Repository::new);
        let apps = std::array::from_fn(|index| {
            let repository = if index == APART { &apart } else { &shared };
            let needs: Vec<_> = DECLARED[index]
                .iter()
                .map(|it| format!("{prefix}-{it}"))
                .collect();
            let app = member(&format!("{prefix}-{index}"), repository).declares("hold", hold);
            let app = if index % 2 == 1 {
                with_generate_paths(app)
            } else {
                app
            };
            if needs.is_empty() {
                app
            } else {
                app.declares("depends-on", &needs.join(", "))
            }
        });
        Self {
            apps: install(apps),
            changes: std::array::from_fn(|_| vec![1]),
        }
    }

    fn commit(&mut self, number: u32, rng: &mut Rng) {
        for (app, changes) in self.apps.iter().zip(&mut self.changes) {
            if rng.bool() {
                app.stage(&[release(number).starts_in(&format!("{}ms", rng.u32(200..2000)))]);
                changes.push(number);
            }
        }
        // The dependency's first, or the dependent could rightly be seen before it.
        self.apps[APART].repository.commit();
        self.apps[0].repository.commit();
        for _ in 0..rng.usize(1..4) {
            let app = &self.apps[rng.usize(..self.apps.len())];
            app.notify();
            sleep(Duration::from_millis(rng.u64(..4000)));
        }
    }

    fn converge(&self) {
        for (app, changes) in self.apps.iter().zip(&self.changes) {
            app.refresh();
            app.rolled_out(*changes.last().unwrap());
            app.until_synced_and_healthy();
        }
    }

    /// The writes that came before a dependency had rolled out that commit, and how many there were
    /// to judge.
    fn out_of_order(&self) -> (Vec<String>, usize) {
        let (mut faults, mut count) = (Vec::new(), 0);
        for (index, app) in self
            .apps
            .iter()
            .enumerate()
            .filter(|(it, _)| !NEEDS[*it].is_empty())
        {
            for &commit in self.changes[index][1..]
                .iter()
                .filter(|&&it| app.has_applied(it))
            {
                count += 1;
                let at = app.applied(commit);
                for &other in NEEDS[index] {
                    let needed = self.changes[other]
                        .iter()
                        .copied()
                        .rfind(|&it| it <= commit);
                    let writes = self.apps[other].writes("Deployment/main");
                    if !writes
                        .iter()
                        .any(|it| it.at < at && it.is_ready() && version(it) >= needed)
                    {
                        faults.push(format!("{} applied {commit} before app {other}", app.name));
                    }
                }
            }
        }
        (faults, count)
    }
}

fn seed() -> u64 {
    std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap())
}

#[test]
#[ignore = "needs Argo CD"]
fn no_write_is_out_of_order_and_all_converge() {
    alone();
    let rng = &mut Rng::with_seed(seed());
    let mut run = Run::start("random", "true");
    for number in 2..2 + COMMITS {
        run.commit(number, rng);
        if number % 3 == 0 {
            let mut running = controller().lock().unwrap();
            *running = None;
            sleep(Duration::from_millis(rng.u64(..2000)));
            *running = Some(Controller::start(cluster()));
        }
        if number == COMMITS / 2 + 1 {
            cluster().restart_api_server();
            replace_pending_pods(&run.apps);
        }
        // Otherwise the last app would see little but the last commit.
        if number % 4 == 0 {
            run.converge();
        }
    }
    run.converge();
    let (faults, count) = run.out_of_order();
    println!("{count} writes had a dependency");
    assert_eq!(faults, [""; 0], "seed {}", seed());
    assert!(count >= 8, "only {count} writes had a dependency");
}

/// The stand-in for the kubelet gives up on a pod if the API server goes away.
fn replace_pending_pods(apps: &[App]) {
    for app in apps {
        let path = format!(
            "/api/v1/namespaces/{}/pods?fieldSelector=status.phase=Pending",
            app.name
        );
        cluster().api.request("DELETE", &path, None).unwrap();
    }
}

#[test]
#[ignore = "needs Argo CD"]
fn control_apps_that_are_not_held_write_out_of_order() {
    let rng = &mut Rng::with_seed(seed());
    let mut run = Run::start("unordered", "false");
    for number in 2..2 + COMMITS / 2 {
        run.commit(number, rng);
    }
    run.converge();
    assert_ne!(run.out_of_order().0, [""; 0]);
}
