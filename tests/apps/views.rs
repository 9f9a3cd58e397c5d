//! `explain` and `graph`, and what only a terminal gets.

use crate::common::*;

/// `web` needs `api`, which needs `db`. `docs` needs nothing, but is in a later wave.
fn repo() -> Repo {
    Repo::new(&[
        (
            "root",
            vec![
                app("db"),
                app("api").in_wave(1),
                app("web").in_wave(1),
                app("docs").in_wave(1),
            ],
        ),
        ("db", vec![config_map("db")]),
        ("api", vec![config_map("api"), user_of("api", "db")]),
        ("web", vec![user_of("web", "api")]),
        ("docs", vec![config_map("docs")]),
    ])
}

#[test]
fn explain_tells_who_is_affected_from_who_is_only_held_up() {
    let text = repo().run(&["explain", "Application/db"]).quiet().stdout;
    assert!(
        text.contains("directly or indirectly: api and web\n"),
        "{text}"
    );
    assert!(
        text.contains("apps that don't need it: docs and root\n"),
        "{text}"
    );
    let text = repo().run(&["explain", "web"]).quiet().stdout;
    assert!(text.contains("on a first sync it waits for db\n"), "{text}");
    assert!(
        text.contains("api  not held  Deployment/web needs ConfigMap/api"),
        "{text}"
    );
}

#[test]
fn every_format_draws_the_apps_and_the_page_holds_their_objects() {
    let repo = repo();
    for format in ["dot", "mermaid", "svg", "html"] {
        let picture = repo.run(&["graph", "-o", format]).quiet().stdout;
        assert!(
            ["api", "docs", "web"]
                .iter()
                .all(|name| picture.contains(name)),
            "{format}"
        );
        assert_eq!(
            picture.contains("ConfigMap/docs"),
            format == "html",
            "{format}"
        );
    }
    let focused = repo.run(&["graph", "--focus", "web"]).quiet().stdout;
    assert!(
        focused.contains("api") && !focused.contains("docs"),
        "{focused}"
    );
}

#[test]
fn the_output_is_the_same_on_any_number_of_threads() {
    let repo = repo();
    let plan = |threads| {
        let mut command = crate::support::dag(&[
            "plan",
            "--all-apps",
            "--application",
            "root.yaml",
            "-o",
            "json",
        ]);
        command
            .env("RAYON_NUM_THREADS", threads)
            .current_dir(repo.0.path(""));
        crate::support::run(&mut command, None).quiet().stdout
    };
    assert_eq!(plan("1"), plan("8"));
}

#[cfg(unix)]
#[test]
fn a_terminal_gets_a_progress_bar() {
    use std::io::Read;

    let repo = repo();
    let terminal = nix::pty::openpty(None, None).unwrap();
    let mut command = crate::support::dag(&["check", "--all-apps", "--application", "root.yaml"]);
    command
        .current_dir(repo.0.path(""))
        .env("TERM", "xterm")
        .stderr(terminal.slave);
    let mut child = command.stdout(std::process::Stdio::null()).spawn().unwrap();
    drop(command);
    let mut shown = Vec::new();
    // Reading ends with an error once the other side is closed.
    std::fs::File::from(terminal.master)
        .read_to_end(&mut shown)
        .ok();
    assert!(child.wait().unwrap().success());
    assert!(String::from_utf8_lossy(&shown).contains("Rendering apps"));
}
