//! `examples/repository`, and the recipe for GitHub Actions.

use std::process::Command;

use serde_json::Value;

use crate::common::*;
use crate::support::{Tree, path_with_binary, project, run};

const RECIPE: &str = "examples/github-actions/touched-apps.yaml";

fn copy_of_example() -> Repo {
    let (tree, example) = (Tree::new(&[]), project("examples/repository"));
    for entry in walkdir::WalkDir::new(&example) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            let name = path.strip_prefix(&example).unwrap().to_str().unwrap();
            tree.write(name, std::fs::read(&path).unwrap());
        }
    }
    Repo(tree)
}

#[test]
fn it_has_a_need_of_each_sort_but_a_reversed_one() {
    let expected = [
        "orders > gateway: always",
        "orders > queues: first-sync",
        "web > gateway: always",
        "web > orders: no",
    ];
    assert_eq!(copy_of_example().needs(), expected);
}

#[test]
fn the_recipes_steps_comment_on_a_change_in_order() {
    run(Command::new("actionlint").arg(project(RECIPE)), None).ok();
    let recipe: Value =
        serde_yaml::from_str(&std::fs::read_to_string(project(RECIPE)).unwrap()).unwrap();
    let job = &recipe["jobs"]["comment"];
    let repo = copy_of_example();
    commit(&repo);
    let base = std::fs::read_to_string(repo.0.path("base/service.yaml")).unwrap();
    repo.0
        .write("base/service.yaml", base.replace("api:1", "api:2"));
    repo.0.write(
        "charts/queues/values.yaml",
        "image: example.com/queue-operator:2\n",
    );

    let temp = Tree::new(&[]);
    for name in ["Plan", "Check"] {
        let step = items(&job["steps"])
            .find(|step| step["name"] == name)
            .unwrap();
        let mut bash = Command::new("bash");
        bash.args(["-ec", text(&step["run"])])
            .envs([
                ("ROOT", text(&job["env"]["ROOT"])),
                ("BASE", "HEAD"),
                ("PATH", &path_with_binary()),
            ])
            .env("RUNNER_TEMP", temp.path(""))
            .current_dir(repo.0.path(""));
        run(&mut bash, None).ok();
    }
    let comment = std::fs::read_to_string(temp.path("comment.md")).unwrap();
    let rows = comment.lines().filter(|line| line.contains("| update |"));
    let apps: Vec<&str> = rows.map(|row| row.split('`').nth(1).unwrap()).collect();
    assert_eq!(apps, ["queues", "orders", "web"], "{comment}");
}

#[test]
fn its_one_finding_is_the_need_that_nothing_holds() {
    let report = json_of(&copy_of_example().run(&["check", "-o", "json"]).ok());
    let codes = items(&report["findings"]).map(|finding| text(&finding["code"]));
    assert_eq!(Vec::from_iter(codes), ["unheld-need"]);
}
