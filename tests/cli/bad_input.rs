//! Bad input gets exit 1, nothing on stdout, and a message that names the cause.

use crate::support::objects::*;
use crate::support::*;

const HEAD: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n";

#[test]
fn each_fault_is_named() {
    let json = object("Job/j").to_string();
    for (input, words) in [
        ("hello".to_owned(), "this document is text"),
        ("[]".to_owned(), "is a list"),
        ("{}".to_owned(), "no `kind`"),
        (
            "apiVersion: v1\nkind: Pod\n".to_owned(),
            "no `metadata.name`",
        ),
        (
            "kind: Pod\nmetadata: {name: a}\n".to_owned(),
            "no `apiVersion`",
        ),
        ("kind: List\nitems: [3]\n".to_owned(), "is a number"),
        (
            format!("{HEAD}  annotations: [a]\n"),
            "annotations of ConfigMap/a are a list",
        ),
        (
            format!("{HEAD}  annotations:\n    argocd-dag/depends-on: [b, c]\n"),
            "argocd-dag/depends-on: \"b, c\"",
        ),
        (
            format!("{HEAD}  annotations:\n    argocd-dag/last: true\n"),
            "argocd-dag/last: \"true\"",
        ),
        (format!("{HEAD}--- {{}}\n"), "separator"),
        (format!("```yaml\n{HEAD}```\n"), "Markdown fence"),
        (HEAD.replace("kind: ", "kind:\u{a0}"), "no-break space"),
        (format!("%YAML 1.1\n---\n{HEAD}"), "directives"),
        (format!("{HEAD}data: *gone\n"), "names no anchor"),
        (
            format!("{HEAD}data: &a [*a]\n"),
            "inside the value that it names",
        ),
        (format!("{HEAD}data: \"open\n\n"), "<stdin>:5"),
        (format!("{HEAD}data: \u{1}\n"), "control character"),
        (format!("{HEAD}data: !%ff%ff%ff x\n"), "invalid YAML"),
        (format!("{HEAD}data:\n  a: b\n  c: d: e\n"), "<stdin>:7"),
        (
            format!("{HEAD}<<<<<<< HEAD\ndata: {{}}\n"),
            "merge conflict",
        ),
        (
            format!("{HEAD}data:\n  a: {{{{ .Values.a }}}}-x\n"),
            "Helm template",
        ),
        (
            format!("{HEAD}---\n{HEAD}").replace('\n', "\r"),
            "carriage return",
        ),
        (format!("{json}\n{json}\n---\n{HEAD}"), "two JSON objects"),
    ] {
        println!("{input}");
        render(input, &[]).fails(&[words]);
    }
    render([HEAD.as_bytes(), b"# caf\xe9\n"].concat(), &[])
        .fails(&["not valid UTF-8", "<stdin>:5"]);
    run(&mut dag(&["render", "no/such/path"]), None).fails(&["can't read no/such/path"]);
}

#[test]
fn all_faults_come_in_one_run() {
    let input = format!(
        "a: [\n---\nb: c\n---\n{}",
        stream(&[object("Job/j").needs("gone").dag("lats", "true")])
    );
    render(input, &[]).fails(&[
        "syntax",
        "not-an-object",
        "missing-reference",
        "unknown-annotation",
        "fix those errors first",
        "4 errors",
    ]);
}

#[test]
fn text_that_argo_cd_drops_is_pointed_out() {
    let input = format!("{HEAD}...\n{HEAD}");
    assert_eq!(
        render(&input, &[])
            .ok()
            .says(&["ignored-text", "<stdin>:6"])
            .stdout,
        input
    );
}

#[test]
fn a_secrets_values_stay_out_of_messages_even_on_the_same_line() {
    let secret = object("Secret/s")
        .needs("gone")
        .with("stringData.password", "hunter2")
        .with("data.key", "hunter2");
    render(secret.to_string(), &[]).fails(&["gone", "!hunter2"]);
    render(secret.to_string().replace("}}", "}]"), &[]).fails(&["invalid YAML", "!hunter2"]);
    render(format!("{HEAD}stringData:\n  password: *hunter2\n"), &[]).fails(&["alias", "!hunter2"]);
}

#[test]
fn names_cannot_drive_the_terminal() {
    render(object("Job/\u{1b}[2Ja\nb").needs("gone").to_string(), &[])
        .fails(&["Job/\\u{1b}[2Ja\\nb", "!\u{1b}"]);
}

#[test]
fn a_log_whose_reader_has_left_is_no_panic() {
    let tree = Tree::new(&[("a.yaml", "no: manifest")]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut plan = dag(&["plan", "-vv", "."]);
    plan.current_dir(tree.path(""))
        .stdout(std::process::Stdio::null());
    assert_eq!(plan.stderr(writer).status().unwrap().code(), Some(0));
}
