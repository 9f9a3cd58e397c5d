//! A render that fails does no harm.

use crate::harness::*;

#[test]
#[ignore = "needs Argo CD"]
fn a_cycle_is_shown_and_nothing_is_pruned() {
    let (a, b) = (object("ConfigMap/a"), object("ConfigMap/b").needs("a"));
    let app = App::new("cycle")
        .automated()
        .with("spec.syncPolicy.automated.allowEmpty", true);
    let app = app
        .holding(&[a.clone(), b.clone(), object("ConfigMap/dropped")])
        .create();
    app.until_synced_and_healthy();

    let pushed = SystemTime::now();
    app.push(&[a.clone().needs("b"), b.clone()]);
    let shown = app.until(|app| app["status"]["conditions"][0]["type"] == "ComparisonError");
    let message = shown["status"]["conditions"][0]["message"]
        .as_str()
        .unwrap();
    let ours = app.dag(&["render"]).fails(&["cycle"]).stderr;
    for words in [
        ours.lines().next().unwrap(),
        "ConfigMap/a",
        "ConfigMap/b",
        "app.yaml:",
    ] {
        assert!(message.contains(words), "no {words:?} in {message}");
    }
    assert!(!message.contains('\u{1b}'), "{message:?}");
    app.start_sync().fails("cycle");
    assert_eq!(app.live("ConfigMap/dropped").len(), 1);

    // Without the cycle, the same commit does prune.
    let mended = SystemTime::now();
    app.push(&[a, b]);
    assert_in_order!(mended, app.deleted("ConfigMap/dropped"));
    assert!(
        app.argo_cd_writes()
            .iter()
            .all(|write| !(pushed..mended).contains(&write.at))
    );
}
