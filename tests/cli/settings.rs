//! `.argocd-dag.yaml` and flags.

use serde_json::json;

use crate::support::objects::*;
use crate::support::*;

fn app(settings: &str) -> Tree {
    let objects = [
        object("StatefulSet/db"),
        object("Job/seed-a").needs("db"),
        object("Job/seed-b"),
        object("Deployment/api"),
    ];
    Tree::new(&[
        ("app.yaml", &stream(&objects)),
        (".argocd-dag.yaml", settings),
    ])
}

#[test]
fn objects_annotates_what_cannot_be_edited() {
    let tree = app(
        "objects:\n  Deployment/api:\n    depends-on: [seeds]\n  Job/seed-*:\n    id: seeds\n    \
         depends-on: Job/seed-b\n",
    );
    let done = tree.run(&["render"]).quiet();
    assert_eq!(
        done.waves([
            "StatefulSet/db",
            "Job/seed-b",
            "Job/seed-a",
            "Deployment/api"
        ]),
        [0, 0, 1, 2]
    );
    assert_eq!(
        done.object("Deployment/api")["metadata"]["annotations"],
        json!({WAVE: "2"})
    );
    assert_eq!(tree.run(&["render", "app.yaml"]).stdout, done.stdout);
}

#[test]
fn lists_in_objects_add_to_the_objects_own() {
    let tree = app(
        "objects:\n  Job/seed-a:\n    depends-on: [Job/seed-b]\n  StatefulSet/db:\n    \
         depends-on: api\n",
    );
    assert_eq!(tree.run(&["render"]).waves(["Job/seed-a"]), [2]);
}

#[test]
fn every_fault_in_the_file_is_reported_with_its_line() {
    let settings = "infr: full\nschedule: soon\n\
        objects:\n  Deployment/apo: {last: true}\n  db:\n    depend-on: x\n    depends-on: [db]\n";
    app(settings).run(&["render"]).fails(&[
        "did you mean `infer`?",
        ".argocd-dag.yaml:1:",
        "it takes earliest, fastest",
        ".argocd-dag.yaml:2:",
        "did you mean `Deployment/api`?",
        "did you mean `depends-on`?",
        "depends on itself",
        ".argocd-dag.yaml:7:",
    ]);
    app("- a\n").run(&["render"]).fails(&["must be a mapping"]);
    app("a: [\n").run(&["render"]).fails(&["invalid YAML"]);
}

#[test]
fn flags_beat_the_file() {
    let tree = app("strict: true\nmissing-refs: warn\nobjects:\n  Job/gone: {last: true}\n");
    tree.run(&["render"])
        .fails(&["`strict` makes this warning an error"]);
    tree.run(&["render", "--strict=false"])
        .ok()
        .says(&["warning[missing-reference]"]);
}

#[test]
fn config_names_another_file_which_is_no_manifest() {
    let tree = app("infer: nonsense\n");
    tree.write(
        "other.yaml",
        "# apiVersion: kind: metadata:\nobjects: {Deployment/api: {last: true}}\n",
    );
    assert_eq!(
        tree.run(&["render", "--config", "other.yaml"])
            .quiet()
            .waves(["Deployment/api"]),
        [1]
    );
    tree.run(&["render", "--config", "gone.yaml"])
        .fails(&["can't read gone.yaml"]);
}

#[test]
fn ignore_keys_turns_off_other_tools_keys() {
    let kpt = object("Job/a").annotated("config.kubernetes.io/depends-on", "/Namespace/elsewhere");
    let input = stream(&[
        kpt,
        object("Application/b").with("spec.dependsOn", json!(["gone"])),
    ]);
    render(&input, &[]).fails(&["elsewhere", "gone"]);
    render(&input, &["--ignore-keys", "spec.dependsOn"]).fails(&["elsewhere", "!gone"]);
    assert_eq!(
        render(
            &input,
            &[
                "--ignore-keys",
                "spec.dependsOn,config.kubernetes.io/depends-on"
            ]
        )
        .quiet()
        .stdout,
        input
    );
}

#[test]
fn a_wrong_call_is_exit_2() {
    for args in [
        &["--infer", "all"][..],
        &["--ignore-keys", "x"],
        &["--gate-timeout", "0s"],
        &["--nope"],
    ] {
        let done = app("").run(&[&["render"], args].concat());
        assert_eq!((done.code, done.stdout.as_str()), (Some(2), ""), "{args:?}");
    }
}

#[test]
fn the_manual_lists_every_setting_and_its_flag() {
    let page = std::fs::read_to_string(project("docs/reference/settings.md")).unwrap();
    let announced: Vec<serde_json::Value> =
        serde_json::from_str(&run(&mut dag(&["cmp", "parameters"]), None).stdout).unwrap();
    // The settings of sources are in a table, and the others in a list.
    let names = announced.iter().map(|parameter| {
        let name = parameter["name"].as_str().unwrap();
        match name.contains('.') {
            true => format!("| `{name}` |"),
            false => format!("- `{name}`:"),
        }
    });
    let help = run(&mut dag(&["render", "--help"]), None).ok().stdout;
    let sources = help.split_once("Plain directories and Jsonnet:").unwrap().1;
    let flags = sources
        .lines()
        .filter_map(|line| line.strip_prefix("      --")?.split([' ', '[']).next());
    let flags: Vec<String> = flags.map(|flag| format!("`--{flag}`")).collect();
    assert!(flags.len() > 40, "{help}");
    assert_eq!(
        names
            .chain(flags)
            .filter(|word| !page.contains(word))
            .collect::<Vec<_>>(),
        [""; 0]
    );
}
