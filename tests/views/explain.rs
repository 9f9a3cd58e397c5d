//! `explain`.

use insta::assert_snapshot;

use crate::common::*;
use crate::support::objects::*;

#[test]
fn the_chain_and_both_sides() {
    let explain = |reference| view(&["explain", reference], &shop()).ok().stdout;
    assert_snapshot!(
        ["deploy/api", "worker", "Namespace/data", "report", "smoke"]
            .map(explain)
            .join("\n=====\n\n")
    );
}

#[test]
fn a_group_is_followed_to_its_members() {
    let mut objects: Vec<_> = (0..12).map(|n| object(&format!("Job/seed-{n}"))).collect();
    objects.extend([
        object("Job/load").needs("seed-*"),
        object("Job/tidy").dag("last", "true"),
    ]);
    let load = view(&["explain", "load"], &objects).ok().stdout;
    assert_eq!(
        load.matches("because of `depends-on: seed-*`").count(),
        12,
        "{load}"
    );
    let seed = view(&["explain", "seed-3"], &objects).ok().stdout;
    assert!(
        seed.contains("Job/load  after Job/seed-3")
            && !seed.contains("tidy")
            && !seed.contains("seed-4"),
        "{seed}"
    );
}

#[test]
fn it_takes_every_name_that_plan_prints() {
    let plan = json_of(&view(&["plan", "-o", "json"], &shop()).ok());
    let printed = items(&plan["waves"]).flat_map(|wave| each(&wave["objects"], "ref"));
    let jobs: Vec<&str> = printed.filter(|name| name.starts_with("Job/")).collect();
    assert_eq!(
        jobs.len(),
        4,
        "a hook, a gate, a generated name and a plain one"
    );
    for name in jobs {
        assert!(
            view(&["explain", name], &shop())
                .ok()
                .stdout
                .starts_with(&format!("{name} is in "))
        );
    }
}

#[test]
fn a_reference_must_mean_one_object() {
    let objects = [object("Job/api"), object("Service/api"), object("Job/db")];
    view(&["explain", "Job/apo"], &objects).fails(&["missing-reference", "did you mean `Job/api`"]);
    view(&["explain", "gone?", "--missing-refs", "warn"], &objects)
        .fails(&["error[missing-reference]"]);
    view(&["explain", "api"], &objects).fails(&["ambiguous-reference", "Job/api", "Service/api"]);
    view(&["explain", "Job/*"], &objects).fails(&["ambiguous-reference", "Job/db"]);
    view(&["explain", ""], &objects).fails(&["bad-reference"]);
    view(&["explain", "a"], &cycle()).fails(&["error[cycle]"]);
    assert_eq!(view(&["explain"], &objects).code, Some(2));
}
