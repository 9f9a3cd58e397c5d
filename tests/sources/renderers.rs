//! A renderer that is missing, dies or won't stop. Shell scripts stand in for it.

use crate::common::*;
use crate::support::*;

/// Renders a chart and a kustomization with this as their program, if there is one.
fn both(script: Option<&str>) -> [Run; 2] {
    let tree = chart_in(
        "helm",
        &[
            ("kustomize/kustomization.yaml", "resources: []"),
            ("job.yaml", &yaml("Job/half")),
        ],
    );
    ["helm", "kustomize"].map(|program| {
        if let Some(script) = script {
            // A process of its own writes it: a file that another test's child inherits open can't
            // be run.
            tree.write(
                "script",
                format!("#!/bin/sh\nPATH=/usr/bin:/bin\ncat ../job.yaml\n{script}\n"),
            );
            std::fs::create_dir_all(tree.path("bin")).unwrap();
            tool(&tree.path(""), &format!("install script bin/{program}"));
        }
        run(
            dag(&["render", program])
                .current_dir(tree.path(""))
                .env("PATH", tree.path("bin")),
            None,
        )
    })
}

#[test]
fn a_missing_renderer_is_named() {
    let [helm, kustomize] = both(None);
    helm.fails(&["install helm"]);
    kustomize.fails(&["install kustomize"]);
}

#[test]
fn half_a_render_is_never_printed() {
    for (script, words) in [
        (
            "echo 'out of luck' >&2; exit 3",
            ["exit status: 3", "out of luck"],
        ),
        ("kill -KILL $$", ["SIGKILL", "it was killed"]),
        ("exec yes", ["error[limit]", "100 MiB"]),
    ] {
        both(Some(script))
            .into_iter()
            .for_each(|done| drop(done.fails(&words)));
    }
}

#[test]
fn chatter_on_stderr_blocks_nothing() {
    for done in both(Some("yes warning | head -n 100000 >&2")) {
        assert_eq!(names(&done.quiet()), ["half"]);
    }
}
