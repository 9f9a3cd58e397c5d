//! Plain directories, by Argo CD's rules.

use crate::support::objects::*;
use crate::support::*;

fn names(done: Run) -> Vec<String> {
    read_in_go(&done.ok().stdout)
        .iter()
        .map(|object| name(object).to_owned())
        .collect()
}

fn yaml(name: &str) -> String {
    stream(&[object(&format!("ConfigMap/{name}"))])
}

#[test]
fn go_reads_a_mix_of_json_and_yaml_whole() {
    let json = |name: &str| object(&format!("ConfigMap/{name}"));
    let escapes = r#"{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"d"},"data":{"k":"a\/b \ud83d\ude00 \\/ RAW"}}"#;
    let tree = Tree::new(&[
        ("a.json", &json("a").to_string()),
        (
            "b.json",
            &format!("\t{:#}\n", json("b").needs("a")).replace("  ", "\t"),
        ),
        (
            "c.yaml",
            &format!("{}data:\n  k: |\n    no line break", yaml("c")),
        ),
        ("d.json", &escapes.replace("RAW", "\u{85}\u{7f}")),
        ("e.yaml", &format!("{}{}", json("e"), json("f").needs("b"))),
        ("g.yml", &format!("---\n{}...\n", yaml("g"))),
        ("h.yaml", &format!("# only a comment\n---\n{}", yaml("h"))),
    ]);
    let objects = read_in_go(&tree.run(&["render"]).quiet().stdout);
    let waves: Vec<String> = objects
        .iter()
        .map(|object| format!("{}{}", name(object), wave(object)))
        .collect();
    assert_eq!(waves, ["a0", "b1", "c0", "d0", "e0", "f2", "g0", "h0"]);
    assert_eq!(objects[2]["data"]["k"], "no line break\n");
    assert_eq!(objects[3]["data"]["k"], "a/b 😀 \\/ \u{85}\u{7f}");
}

#[test]
fn files_are_chosen_as_argo_cd_chooses_them() {
    let tree = Tree::new(&[
        (".hidden.yaml", &yaml("hidden")),
        ("a.yaml", &yaml("a")),
        ("b/deep/c.yml", &yaml("c")),
        ("b.YAML", &yaml("upper")),
        (
            "skipped.yaml",
            &format!("# +argocd:skip-file-rendering\n{}", yaml("skipped")),
        ),
        ("values.yaml", "replicas: 3\n"),
        ("broken.yaml", "a: [\n"),
        ("target.txt", &yaml("linked")),
    ]);
    std::os::unix::fs::symlink("target.txt", tree.path("link.yaml")).unwrap();
    std::os::unix::fs::symlink("gone", tree.path("dangling.yaml")).unwrap();
    std::os::unix::fs::symlink("b", tree.path("folder.yaml")).unwrap();
    let with =
        |args: &[&str]| names(tree.run(&[&["render", "--directory-recurse"], args].concat()));
    assert_eq!(names(tree.run(&["render"])), ["hidden", "a", "linked"]);
    assert_eq!(with(&[]), ["hidden", "a", "c", "linked"]);
    assert_eq!(with(&["--directory-include", "*.yml"]), ["c"]);
    assert_eq!(with(&["--directory-include", "**/*"]), ["c"]);
    assert_eq!(
        with(&[
            "--directory-include",
            "{a.yaml,b/*}",
            "--directory-exclude",
            "b/*"
        ]),
        ["a"]
    );
    tree.run(&["render", "--directory-include", "{a"])
        .fails(&["not a valid glob"]);
}

#[test]
fn a_file_that_argo_cd_would_refuse_fails_the_render() {
    for (file, content, words) in [
        (
            "x.yaml",
            format!("{}---\nreplicas: 3\n", yaml("x")),
            "x.yaml:6",
        ),
        (
            "x.yaml",
            "apiVersion: v1\nkind: [\nmetadata:\n".to_owned(),
            "invalid YAML",
        ),
        (
            "package.json",
            "{\"name\": \"web\"}".to_owned(),
            "no `kind`",
        ),
        (
            "x.json",
            format!("{0}\n{0}", object("Job/j")),
            "more than one object",
        ),
        ("x.json", "{\n\"a\": 1,\n}".to_owned(), "x.json:3"),
    ] {
        Tree::new(&[("a.yaml", &yaml("a")), (file, &content)])
            .run(&["render"])
            .fails(&[file, words]);
    }
}

/// Quoted keys fail Argo CD's test of whether a file looks like a manifest.
const QUOTED: &str = "\"apiVersion\": v1\n\"kind\": Pod\n\"metadata\": {name: x}\n";

#[test]
fn a_file_that_may_hold_an_object_is_never_left_out() {
    let json = object("Job/j").to_string();
    let binary_key = QUOTED.replace("\"kind\"", "!!binary a2luZA==");
    for (content, words) in [
        (format!("{QUOTED}a: \"\\q\"\n"), "directory.exclude"),
        (format!("{json}{json}\nmore"), "two JSON objects"),
        (
            format!("--- # a\n{QUOTED}").replace('\n', "\r"),
            "carriage return",
        ),
        (binary_key, "no `kind`"),
    ] {
        Tree::new(&[("a.yaml", &yaml("a")), ("x.yaml", &content)])
            .run(&["render"])
            .fails(&["x.yaml", words]);
    }
    let twice_marked = format!(
        "\u{feff}\u{feff}\"kind\": Pod\n{}",
        QUOTED.replace("kind", "a")
    );
    let tree = Tree::new(&[("x.yaml", &twice_marked)]);
    assert_eq!(names(tree.run(&["render"])), ["x"]);
}

#[test]
fn a_file_that_is_passed_over_uses_up_no_limit() {
    let mut values = "replicas: 3\n---\na0: &a0 [x, x, x, x]\n".to_owned();
    for level in 1..15 {
        let aliases = format!("*a{}, ", level - 1).repeat(4);
        values += &format!("a{level}: &a{level} [{aliases}]\n");
    }
    let tree = Tree::new(&[("a.yaml", &values)]);
    for number in 0..20 {
        let json = object(&format!("ConfigMap/b{number}")).to_string();
        tree.write(&format!("b{number}.json"), json);
    }
    assert_eq!(names(tree.run(&["render"]).quiet()).len(), 20);
}

#[test]
fn an_empty_directory_says_so() {
    let done = Tree::new(&[("sub/a.yaml", &yaml("a"))])
        .run(&["render"])
        .ok()
        .says(&["no-manifests", "directory.recurse"]);
    assert_eq!(done.stdout, "");
}

#[test]
fn without_a_path_a_pipe_is_read() {
    let tree = Tree::new(&[("a.yaml", &yaml("a"))]);
    let piped = |input: &str| {
        run(
            dag(&["render"]).current_dir(tree.path("")),
            Some(input.as_bytes()),
        )
    };
    assert_eq!(names(piped(&yaml("piped"))), ["piped"]);
    piped("").fails(&["standard input is empty"]);
}
