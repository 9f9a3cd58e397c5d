//! Deep and wide apps, of which a view that grows with the square would print hundreds of
//! megabytes.

use crate::support::*;

const COUNT: usize = 6_000;

fn app(needs: impl Fn(usize) -> String) -> Tree {
    let object = |n: usize| {
        let annotations = format!(
            "{{argocd-dag/depends-on: '{}', argocd-dag/takes: 1s}}",
            needs(n)
        );
        let name = format!("{}-{n}", if n < COUNT / 2 { "a" } else { "b" });
        format!(
            "apiVersion: v1\nkind: ConfigMap\n\
             metadata: {{name: {name}, annotations: {annotations}}}\n---\n"
        )
    };
    Tree::new(&[("app.yaml", &(0..COUNT).map(object).collect::<String>())])
}

/// Optional references to an object under either of the names that it may have.
fn named(n: usize) -> String {
    format!("a-{n}?, b-{n}?")
}

#[track_caller]
fn stays_linear(tree: &Tree, args: &[&str], code: i32) {
    let run = tree.run(args);
    assert_eq!(run.code, Some(code), "{args:?}: {}", run.stderr);
    assert!(
        (1..2_000 * COUNT).contains(&run.stdout.len()),
        "{args:?} printed {} bytes",
        run.stdout.len()
    );
}

#[test]
fn a_long_chain_with_long_arrows() {
    let tree = app(|n| {
        if n == 0 {
            String::new()
        } else {
            format!("{}, {}", named(n - 1), named(n / 2))
        }
    });
    for args in [
        &["plan"][..],
        &["explain", "b-5999"],
        &["graph", "-o", "svg"],
        &["graph", "-o", "html"],
        &["graph", "-o", "mermaid"],
    ] {
        stays_linear(&tree, args, 0);
    }
    let comment = tree.run(&["plan", "-o", "markdown"]).ok().stdout;
    assert!(comment.len() < 65_536 && comment.contains("more rows don't fit"));
}

#[test]
fn a_long_loop() {
    stays_linear(&app(|n| named((n + 1) % COUNT)), &["graph", "-o", "svg"], 1);
}

#[test]
fn one_half_after_the_other() {
    let tree = app(|n| {
        if n < COUNT / 2 {
            String::new()
        } else {
            "a-*".to_owned()
        }
    });
    for args in [
        &["plan", "-o", "json"][..],
        &["explain", "a-1"],
        &["graph"],
        &["graph", "-o", "html"],
        &["graph", "--focus", "*"],
    ] {
        stays_linear(&tree, args, 0);
    }
}

#[test]
fn a_page_has_a_limit_of_boxes() {
    let object = |n| format!("{{apiVersion: v1, kind: Secret, metadata: {{name: s{n}}}}}\n---\n");
    let tree = Tree::new(&[("app/a.yaml", &(0..50_001).map(object).collect::<String>())]);
    let one = tree
        .run(&["graph", "app", "-o", "html"])
        .says(&["limit of 50000", "--focus"]);
    assert_eq!(one.code, Some(1));
    let all = tree
        .run(&["graph", "app", "-o", "html", "--all-apps", "--offline"])
        .ok();
    assert!(!all.says(&["opens none"]).stdout.contains("id=\"waves-0\""));
}
