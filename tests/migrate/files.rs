//! Files as people keep them.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::common::*;
use crate::support::objects::{Build, object};
use crate::support::*;

fn pair(second: &str) -> Tree {
    Tree::new(&[
        ("app/a.yaml", &in_wave("ConfigMap", "a", -1)),
        ("app/b.yaml", second),
    ])
}

#[test]
fn comments_and_layout_stay() {
    let old = "# The API.\napiVersion: v1\nkind: ConfigMap\nmetadata:\n    name:   b   # its name\n    \
        annotations:\n        # Late, for good reason.\n        \
        argocd.argoproj.io/sync-wave: '2' # see ticket 7\n        team: 'x # y'\n\ndata: {mode: 0644}";
    let tree = pair(old);
    tree.write(
        "app/a.yaml",
        manifest(
            "ConfigMap",
            "a",
            &["# First.", &format!("{WAVE}: \"1\" # one")],
        ),
    );
    migrate_exactly(&tree, &["app"]);
    let new = old
        .replace("argocd.argoproj.io/sync-wave: '2' ", "")
        .replace(
            "y'\n",
            "y'\n        argocd-dag/depends-on: \"ConfigMap/a\"  # assumed from the old order\n",
        );
    assert_eq!(read(&tree, "app/b.yaml"), new);
    assert_eq!(
        read(&tree, "app/a.yaml"),
        manifest("ConfigMap", "a", &[]) + "  # First.\n  # one\n"
    );
}

#[test]
fn line_ends_marks_and_modes_stay() {
    let tree = pair(&format!(
        "\u{feff}{}",
        in_wave("ConfigMap", "b", 1).replace('\n', "\r\n")
    ));
    fs::set_permissions(tree.path("app/b.yaml"), Permissions::from_mode(0o750)).unwrap();
    tree.run(&["migrate", "app", "--write"]).ok();
    let text = read(&tree, "app/b.yaml");
    assert!(text.starts_with('\u{feff}'));
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
    has(&text, &["depends-on", "!sync-wave"]);
    let mode = fs::metadata(tree.path("app/b.yaml"))
        .unwrap()
        .permissions()
        .mode();
    assert_eq!(mode & 0o777, 0o750);
    migrate_exactly(
        &pair(&format!(
            "\u{feff}{}",
            in_wave("Secret", "b", 1).replace('\n', "\r\n")
        )),
        &["app"],
    );
}

#[test]
fn a_file_in_utf16_is_left_as_it_is() {
    let tree = pair("");
    let text = format!("\u{feff}{}", in_wave("ConfigMap", "b", 1));
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    tree.write("app/b.yaml", &bytes);
    migrate_exactly(&tree, &["app"]);
    assert_eq!(files(&tree)["app/b.yaml"], bytes);
}

#[test]
fn json_stays_json_and_still_marks_what_is_assumed() {
    let tree = pair("");
    let pretty = serde_json::to_string_pretty(&object("Deployment/b").in_wave(1)).unwrap();
    tree.write("app/b.json", pretty);
    tree.write("app/c.json", object("Deployment/c").in_wave(-2).to_string());
    migrate_exactly(&tree, &["app"]);
    let [b, c] = ["app/b.json", "app/c.json"]
        .map(|path| serde_json::from_str::<serde_json::Value>(&read(&tree, path)).unwrap());
    let expected = json!({"argocd-dag/depends-on": "ConfigMap/a  # assumed from the old order"});
    assert_eq!(b["metadata"]["annotations"], expected);
    assert_eq!(c, object("Deployment/c"));
}

#[test]
fn lists_anchors_and_flow_style_are_edited() {
    let list = format!(
        "apiVersion: v1\nkind: List\nitems:\n\
         - apiVersion: v1\n  kind: ConfigMap\n  metadata:\n    name: b\n    annotations: &shared\n      {WAVE}: \"1\"\n\
         - apiVersion: v1\n  kind: ConfigMap\n  metadata: {{name: c, annotations: *shared}}\n\
         - {{apiVersion: v1, kind: ConfigMap, metadata: {{name: d, annotations: {{{WAVE}: \"2\"}}}}}}\n"
    );
    let tree = pair(&list);
    migrate_exactly(&tree, &["app"]);
    has(&read(&tree, "app/b.yaml"), &["!sync-wave", "assumed"]);
    assert!(!tree.path("app/.argocd-dag.yaml").exists());
}

#[test]
fn an_anchor_does_not_carry_the_edit_into_a_pod_template() {
    let tree = pair(&format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: b\n  annotations: &all\n    {WAVE}: \"1\"\n\
         spec:\n  template:\n    metadata:\n      annotations: *all\n"
    ));
    migrate_exactly(&tree, &["app"]);
}

#[test]
fn a_list_of_lines_gets_more_lines() {
    let lines = [
        "argocd-dag/depends-on: |",
        "  ConfigMap/c  # mine",
        &format!("{WAVE}: \"1\""),
    ];
    let tree = pair(&manifest("ConfigMap", "b", &lines));
    tree.write("app/c.yaml", in_wave("ConfigMap", "c", -1));
    migrate_exactly(&tree, &["app"]);
    let expected =
        "|\n      ConfigMap/c  # mine\n      ConfigMap/a  # assumed from the old order\n";
    has(&read(&tree, "app/b.yaml"), &[expected]);
}

#[test]
fn a_link_stays_a_link() {
    let tree = pair("");
    tree.write("app/real/c.yaml", in_wave("ConfigMap", "c", 1));
    symlink(tree.path("app/real/c.yaml"), tree.path("app/c.yaml")).unwrap();
    symlink("app", tree.path("alias")).unwrap();
    migrate_exactly(&tree, &["alias"]);
    assert!(tree.path("app/c.yaml").is_symlink());
    has(&read(&tree, "app/real/c.yaml"), &["depends-on"]);
}

#[test]
fn the_diff_applies_from_the_top_of_the_work_tree_whatever_the_names() {
    let tree = pair("");
    tree.write("app/with space.yaml", in_wave("ConfigMap", "c", 1));
    tree.write("app/\"ü\".yaml", in_wave("ConfigMap", "d", 2).trim_end());
    git(&tree, &["init", "-q"], None);
    let inside = run(dag(&["migrate"]).current_dir(tree.path("app")), None).ok();
    let absolute = tree.path("app");
    assert_eq!(
        migrate_exactly(&tree, &[absolute.to_str().unwrap()]).stdout,
        inside.stdout
    );
}

#[test]
fn no_secret_value_is_in_the_diff() {
    let block = in_wave("Secret", "b", 1) + "stringData:\n  password: hunter2\n";
    let flow = in_wave("Secret", "b", 1) + "stringData: {password: hunter2}\n";
    let json = object("Secret/b")
        .in_wave(1)
        .with("stringData.password", "hunter2");
    for secret in [block, flow, json.to_string()] {
        has(
            &migrate_exactly(&pair(&secret), &["app"]).stdout,
            &["!hunter2"],
        );
    }
}

#[test]
fn if_one_file_can_not_be_written_none_is() {
    let tree = pair(&in_wave("ConfigMap", "b", 1));
    fs::set_permissions(tree.path("app/b.yaml"), Permissions::from_mode(0o444)).unwrap();
    refused(
        &tree,
        &["app"],
        &["b.yaml: it is read-only", "no file has changed"],
    );
}

#[test]
fn the_settings_file_keeps_what_it_has() {
    let settings = [
        "# Only a comment",
        "objects: {}\n",
        "infer: preserve # mine\nexisting-waves: keep\nobjects:\n",
        "objects:\n    ConfigMap/b:\n        takes: 9s # mine\nstrict: true\n",
        "{\"objects\": {\"ConfigMap/a\": {\"takes\": \"9s\"}}}\n",
    ];
    for old in settings {
        let tree = pair("");
        tree.write("shared.yaml", in_wave("ConfigMap", "b", 1));
        symlink("../shared.yaml", tree.path("app/link.yaml")).unwrap();
        tree.write("app/.argocd-dag.yaml", old);
        migrate_exactly(&tree, &["app"]);
        let new = read(&tree, "app/.argocd-dag.yaml");
        for part in ["# Only a comment", "# mine", "9s"] {
            assert_eq!(new.contains(part), old.contains(part), "{new}");
        }
    }
}

#[test]
fn a_comment_beside_a_list_that_grows_says_what_it_was_about() {
    let lines = ["argocd-dag/depends-on: c # mine", &format!("{WAVE}: \"1\"")];
    let tree = pair(&manifest("ConfigMap", "b", &lines));
    tree.write("app/c.yaml", in_wave("ConfigMap", "c", -1));
    migrate_exactly(&tree, &["app"]);
    let expected = [
        "# c: mine",
        "# ConfigMap/a: assumed from the old order",
        "argocd-dag/depends-on: \"c, ConfigMap/a\"",
    ];
    assert_eq!(
        read(&tree, "app/b.yaml"),
        manifest("ConfigMap", "b", &expected)
    );
}
