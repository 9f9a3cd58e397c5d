//! Input past a limit is refused with a message that names it, and large input within the limits
//! renders.

use crate::support::objects::*;
use crate::support::*;

const HEAD: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n";

fn jobs(count: usize, metadata: impl Fn(usize) -> String) -> String {
    (0..count)
        .map(|at| {
            format!(
                "---\napiVersion: batch/v1\nkind: Job\nmetadata:\n  name: n{at}\n  {}\n",
                metadata(at)
            )
        })
        .collect()
}

#[test]
fn size() {
    let tree = Tree::new(&[("a.yaml", HEAD)]);
    std::fs::File::create(tree.path("b.yaml"))
        .unwrap()
        .set_len(100 << 20)
        .unwrap();
    tree.run(&["render"]).fails(&["b.yaml", "limit of 100 MiB"]);
    let endless = std::fs::File::open("/dev/zero").unwrap();
    let done = dag(&["render", "-"]).stdin(endless).output().unwrap();
    assert!(
        done.status.code() == Some(1)
            && String::from_utf8_lossy(&done.stderr).contains("limit of 100 MiB")
    );
}

#[test]
fn nesting() {
    let nested = |depth: usize| format!("{HEAD}spec: {}{}\n", "[".repeat(depth), "]".repeat(depth));
    render(nested(190), &[]).quiet();
    render(nested(100_000), &[]).fails(&["limit of 200 levels"]);
    render(format!("{HEAD}spec: {}x\n", "{\"a\":".repeat(100_000)), &[])
        .fails(&["limit of 200 levels"]);
    let merges: String = (1..5000)
        .map(|at| format!("m{at}: &m{at} {{<<: *m{}}}\n", at - 1))
        .collect();
    render(format!("{HEAD}m0: &m0 {{}}\n{merges}"), &[]).fails(&["limit of 200 levels"]);
}

#[test]
fn alias_expansion() {
    let laughs = |levels: usize| {
        let level =
            |at: usize| format!("l{at}: &l{at} [{}]\n", format!("*l{}, ", at - 1).repeat(10));
        format!(
            "{HEAD}l0: &l0 ha\n{}---\n",
            (1..=levels).map(level).collect::<String>()
        )
    };
    render(laughs(5), &[]).quiet();
    render(laughs(30), &[]).fails(&["aliases", "limit of 32 MiB"]);
    render(laughs(5).repeat(100), &[]).fails(&["aliases", "limit of 32 MiB"]);
}

#[test]
fn objects() {
    for input in [
        "a\n---\n".repeat(500_000),
        "--- x\n".repeat(500_000),
        "{}".repeat(500_000),
        format!("kind: List\nitems: [{}]", "1,".repeat(200_001)),
    ] {
        render(input, &[]).fails(&["limit of 200000 objects", "!errors"]);
    }
}

#[test]
fn gates() {
    let items: String = (0..2001).map(|at| format!("Secret/s{at}\n")).collect();
    render(stream(&[object("Job/shop/j").dag("wait-for", &items)]), &[])
        .fails(&["limit of 2000 gates"]);
}

#[test]
fn declarations() {
    render(stream(&[object("Job/j").needs(&"a,".repeat(140_000))]), &[])
        .fails(&["limit of 256 KiB"]);
    let settings = format!(
        "objects: {{Job/*: {{depends-on: '{}'}}}}",
        (0..2000).map(|at| format!("a{at},")).collect::<String>()
    );
    let tree = Tree::new(&[
        ("jobs.yaml", &jobs(600, |_| String::new())),
        (".argocd-dag.yaml", &settings),
    ]);
    tree.run(&["render"])
        .fails(&["limit of 1000000 references"]);
}

#[test]
fn thousands_of_faults_print_a_few_dozen_and_a_count() {
    let done = render(
        jobs(3000, |at| {
            format!("annotations: {{argocd-dag/depends-on: gone{at}}}")
        }),
        &[],
    )
    .fails(&["3000 errors", "2960"]);
    assert_eq!(done.stderr.matches("error[").count(), 40);
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let chain = |next: &dyn Fn(usize) -> usize| {
        jobs(20_000, |at| {
            format!("annotations: {{argocd-dag/depends-on: 'n{}?'}}", next(at))
        })
    };
    assert!(
        render(chain(&|at| at + 1), &[])
            .quiet()
            .stdout
            .contains("\"19999\"")
    );
    render(chain(&|at| (at + 1) % 20_000), &[]).fails(&["cycle", "(19980 more)"]);
}

#[test]
fn a_selector_costs_an_edge_for_each_object_and_not_for_each_pair() {
    let half = |at| {
        if at < 2000 {
            "labels: {tier: base}"
        } else {
            "annotations: {argocd-dag/depends-on-labels: tier=base}"
        }
        .to_owned()
    };
    let done = render(
        jobs(4000, half) + "---\n" + &stream(&[object("Secret/s")]),
        &["-vv"],
    )
    .ok()
    .says(&["and 4000 edges"]);
    assert_eq!(done.stdout.matches("sync-wave").count(), 2000);
}
