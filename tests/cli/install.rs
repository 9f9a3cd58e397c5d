//! `cargo install` gives a binary that works away from the checkout.

use std::process::Command;

use crate::support::*;

fn succeeds(program: &str, args: &[&str], directory: &std::path::Path) {
    run(
        Command::new(program).args(args).current_dir(directory),
        None,
    )
    .ok();
}

#[test]
#[ignore = "builds the crate twice more, which takes minutes"]
fn from_a_package_and_from_a_git_url() {
    let (tree, target) = (
        Tree::new(&[]),
        format!("--target-dir={}/install", env!("CARGO_TARGET_TMPDIR")),
    );
    succeeds(
        env!("CARGO"),
        &[
            "package",
            "--locked",
            "--no-verify",
            "--allow-dirty",
            &target,
        ],
        &project(""),
    );
    let package = concat!("argocd-dag-", env!("CARGO_PKG_VERSION"));
    succeeds(
        "tar",
        &[
            "xf",
            &format!(
                "{}/install/package/{package}.crate",
                env!("CARGO_TARGET_TMPDIR")
            ),
        ],
        &tree.path(""),
    );

    tree.write(
        "app/shop.yaml",
        std::fs::read(project("examples/shop/shop.yaml")).unwrap(),
    );
    let url = format!("--git=file://{}", env!("CARGO_MANIFEST_DIR"));
    for (root, source) in [
        ("packaged", &["--path", package][..]),
        ("cloned", &[&url, "argocd-dag"]),
    ] {
        succeeds(
            env!("CARGO"),
            &[
                &["install", "--locked", "--debug", "--root", root, &target],
                source,
            ]
            .concat(),
            &tree.path(""),
        );
        let done = run(
            Command::new(tree.path(root).join("bin/argocd-dag"))
                .arg("render")
                .current_dir(tree.path("app")),
            None,
        );
        assert_eq!(
            done.waves(["StatefulSet/db", "Job/migrate", "Deployment/api"]),
            [0, 1, 2]
        );
    }
}
