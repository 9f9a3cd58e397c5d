//! What is written for the UI: the notice, and the graph.

use serde_json::{Value, json};

use super::objects::{annotated, degraded, held, in_set, listing, message, ready, with};
use super::story::Story;
use crate::cluster::notice::{CONTENT, ICON};

impl Story {
    /// Lets the controller write now, and again after some seconds.
    fn passes(&mut self, seconds: u64) {
        self.acts_on("");
        self.controller.waits(seconds);
        self.acts_on("");
    }

    fn notice(&mut self, name: &str) -> Option<&str> {
        self.app(name)["metadata"]["annotations"][CONTENT].as_str()
    }

    fn neighbours(&mut self, name: &str) -> Value {
        let shown = message(self.app(name), "DependencyGraph");
        serde_json::from_str(shown.unwrap_or("null")).unwrap()
    }

    /// Someone else sets or removes an annotation, which is then no longer the controller's.
    fn edits(&mut self, name: &str, key: &str, value: Option<&str>) {
        let ours = &mut self.app(name)["metadata"]["managedFields"][0]["fieldsV1"];
        let ours = ours["f:metadata"]["f:annotations"].as_object_mut().unwrap();
        ours.remove(&format!("f:{key}"));
        self.patch(name, json!({"metadata": {"annotations": {key: value}}}));
    }

    fn turns_synced(&mut self, name: &str) {
        self.finds(name, "0", "Healthy");
        self.acts_on(name);
    }
}

/// `db` is Degraded, and each app is held for the one before.
fn chain(names: &[&str]) -> Story {
    let mut apps = vec![degraded("db")];
    for (name, before) in names.iter().zip([&["db"], names].concat()) {
        apps.push(held(name, "depends-on", before));
    }
    Story::new(&apps)
}

#[test]
fn a_wait_that_lasts_gets_a_notice_with_its_cause_until_it_ends() {
    let mut story = chain(&["api", "web"]);
    story.passes(4);
    assert_eq!(story.notice("web"), None);
    story.passes(1);
    let text = "Waits for api, which waits for db, which is Degraded";
    assert_eq!(story.notice("web"), Some(text));
    assert_eq!(story.notice("api"), Some("Waits for db, which is Degraded"));
    assert_eq!(story.notice("db"), None);

    story.finds("db", "0", "Progressing");
    story.passes(4);
    assert_eq!(story.notice("web"), Some(text), "it is rewritten seldom");
    story.passes(1);
    assert!(story.notice("web").unwrap().ends_with("is Progressing"));

    story.restart();
    story.patch("web", json!({"spec": {"syncPolicy": null}}));
    story.acts_on("web");
    let annotations = &story.app("web")["metadata"]["annotations"];
    assert!(annotations[CONTENT].is_null() && annotations[ICON].is_null());
}

#[test]
fn a_long_chain_keeps_its_ends_and_an_error_is_spelt_out() {
    let mut story = chain(&["a", "b", "c", "d", "e"]);
    story.passes(5);
    assert_eq!(
        story.notice("e").unwrap(),
        "Waits for d, and through 2 more apps for a, which waits for db, which is Degraded"
    );

    let apps = [("hen", "egg"), ("egg", "hen"), ("farm", "hen")];
    let mut story = Story::new(&apps.map(|(name, on)| held(name, "depends-on", on)));
    story.passes(5);
    let text = story.notice("farm").unwrap();
    let start = "Waits for hen, which waits until this is fixed: dependency cycle: ";
    assert!(text.starts_with(start), "{text}");
}

#[test]
fn a_notice_of_a_person_is_never_changed_or_removed() {
    for text in ["Waits for db, which is Degraded", "Ask Ops first", ""] {
        let notice = json!({"metadata": {"annotations": {CONTENT: text}}});
        let api = with(held("api", "depends-on", "db"), notice);
        let mut story = Story::new(&[degraded("db"), api]);
        story.passes(5);
        story.turns_synced("api");
        assert_eq!(story.notice("api"), Some(text));
        assert!(story.app("api")["metadata"]["annotations"][ICON].is_null());
    }

    let mut story = chain(&["api"]);
    story.passes(5);
    assert_eq!(
        story.app("api")["metadata"]["annotations"][ICON],
        "fa-clock"
    );
    story.edits("api", CONTENT, Some("Ask Ops first"));
    story.passes(5);
    assert_eq!(story.notice("api"), Some("Ask Ops first"));
    assert!(story.app("api")["metadata"]["annotations"][ICON].is_null());
}

#[test]
fn an_app_whose_writers_are_not_recorded_gets_no_notice() {
    let mut story = chain(&["api"]);
    story.acts_on("api");
    story.patch("api", json!({"metadata": {"managedFields": null}}));
    story.passes(5);
    assert_eq!(story.notice("api"), None);
}

#[test]
fn a_set_that_strips_a_notice_gets_no_more_for_an_hour() {
    let app = |name, set| in_set(held(name, "depends-on", "db"), set);
    let mut story = Story::new(&[degraded("db"), app("a", "strips")]);
    story.passes(5);
    story.edits("a", CONTENT, None);
    for late in [app("b", "strips"), app("c", "keeps")] {
        story.controller.sees(&late);
        story.apps.push(late);
    }
    story.passes(3000);
    let has_notice = |story: &mut Story| ["a", "b", "c"].map(|it| story.notice(it).is_some());
    assert_eq!(has_notice(&mut story), [false, false, true]);
    story.passes(600);
    assert_eq!(has_notice(&mut story), [true; 3]);

    // One that keeps the text alone is not given the icon again.
    story.edits("c", ICON, None);
    story.finds("db", "0", "Progressing");
    story.passes(5);
    assert!(story.notice("c").unwrap().ends_with("is Progressing"));
    assert!(story.app("c")["metadata"]["annotations"][ICON].is_null());
}

#[test]
fn each_app_lists_its_direct_dependencies_and_counts_its_dependents() {
    let mut story = Story::new(&[
        ready("alone"),
        in_set(ready("db-1"), "dbs"),
        in_set(ready("db-2"), "dbs"),
        annotated(
            ready("api"),
            "depends-on",
            "ApplicationSet/dbs, db-1, gone?",
        ),
        annotated(ready("web"), "depends-on", "api, db-1"),
    ]);
    story.passes(4);
    assert_eq!(story.neighbours("api"), Value::Null);
    story.passes(1);
    let api = json!({"dependsOn": ["argocd/db-1", "argocd/db-2"], "dependents": 1});
    assert_eq!(story.neighbours("api"), api);
    assert_eq!(story.neighbours("db-1"), json!({"dependents": 2}));
    assert_eq!(story.neighbours("alone"), Value::Null);

    story.patch("web", annotated(json!({}), "depends-on", "db-1"));
    story.patch("api", annotated(json!({}), "depends-on", "gone?"));
    story.passes(5);
    assert_eq!(story.app("api")["status"]["conditions"], Value::Null);
    assert_eq!(story.neighbours("db-1"), json!({"dependents": 1}));
    story.controller.waits(5);
    assert!(story.controller.writes().is_empty());
}

#[test]
fn what_a_list_has_no_room_for_is_counted_at_both_ends() {
    let mut apps: Vec<Value> = (100..203).map(|n| ready(&format!("db-{n}"))).collect();
    apps.push(annotated(ready("api"), "depends-on", "db-*"));
    let mut story = Story::new(&apps);
    story.passes(5);
    let api = story.neighbours("api");
    assert_eq!(api["dependsOn"].as_array().unwrap().len(), 100);
    assert_eq!(api["unlistedDependencies"], 3);
    assert_eq!(story.neighbours("db-199"), json!({"dependents": 1}));
    assert_eq!(story.neighbours("db-200"), json!({"unlistedDependents": 1}));
}

#[test]
fn a_replica_that_never_saw_what_a_provider_brings_leaves_its_edge_standing() {
    let crd = [
        "apiextensions.k8s.io",
        "CustomResourceDefinition",
        "",
        "cats.x.io",
    ];
    let user = annotated(ready("api"), "infer-apps", "true");
    let user = listing(user, &[["x.io", "Cat", "", "a"]]);
    let mut story = Story::new(&[listing(ready("operator"), &[crd]), user]);
    story.passes(5);
    let edge = json!({"dependsOn": ["argocd/operator"]});
    assert_eq!(story.neighbours("api"), edge);

    let status = json!({"sync": {"status": "Unknown"}, "resources": null});
    story.refresh("operator", status);
    story.restart();
    story.passes(5);
    assert_eq!(story.neighbours("api"), edge);
    assert_eq!(story.neighbours("operator"), json!({"dependents": 1}));

    story.finds("operator", "1", "Healthy");
    story.passes(5);
    assert_eq!(story.neighbours("api"), Value::Null);
}
