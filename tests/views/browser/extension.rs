//! The extension, on replies that were recorded from Argo CD. `tests/argocd/ui.rs` makes them, and has
//! the extension on the real UI.
//!
//! In the recordings `ui-web` is held for `ui-api`, and that for `ui-db`, whose sync is under way.
//! `ui-billing` depends on `ui-api` too. The account `tenant` may see only `ui-api` and `ui-web`.

use serde_json::{Value, json};

use crate::chromium::Page;
use crate::support::objects::Build;
use crate::support::*;

const BOXES: &str = ".dag-view .shape text";

fn recording(account: &str) -> Value {
    let file = project(&format!("tests/data/extension/{account}.json"));
    serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()
}

fn showing(recording: &Value, app: &str) -> Page {
    let data = recording.to_string().replace('<', "\\u003c");
    let host = include_str!("../../harness/chromium/argocd-ui.js");
    let extension = run(&mut dag(&["extension"]), None).quiet().stdout;
    let mut page = Page::new(&format!(
        "<!doctype html><meta charset=utf-8><script id=recording type=application/json>{data}</script>\
         <script>{{{host}}}</script><script>{extension}</script>"
    ));
    page.evaluate(&format!("show('{app}')"));
    page
}

/// The one reply whose address starts so.
fn reply<'a>(recording: &'a mut Value, start: &str) -> &'a mut Value {
    let mut replies = recording["replies"].as_object_mut().unwrap().iter_mut();
    replies.find(|(url, _)| url.starts_with(start)).unwrap().1
}

/// An event of the stream for an app with these conditions, whose messages are JSON or text.
fn event(name: &str, health: &str, conditions: &[(&str, Value)]) -> Value {
    let condition = |(kind, message): &(&str, Value)| {
        let text = message.as_str().map_or(message.to_string(), str::to_owned);
        json!({"type": kind, "message": text})
    };
    let application = json!({"metadata": {"namespace": "ui-argocd", "name": name}})
        .with("status.sync.status", "Synced")
        .with("status.health.status", health)
        .with(
            "status.conditions",
            Vec::from_iter(conditions.iter().map(condition)),
        );
    json!({"result": {"type": "MODIFIED", "application": application}})
}

fn send(page: &mut Page, event: &Value) {
    page.evaluate(&format!("streams.forEach((it) => it.send({event}))"));
}

#[test]
fn a_held_app_shows_its_chain_and_the_cause_shows_whom_it_holds_up() {
    let mut page = showing(&recording("everyone"), "ui-web");
    let sentence = "Waits for ui-api, which waits for ui-db, which is syncing";
    // An app that is yet to come must never pass for one that may not be seen.
    page.wait_until("texts('.dag-sentence').length > 0");
    assert_eq!(page.texts(".dag-sentence, .dag-line"), [sentence; 2]);
    assert_eq!(page.shapes(".cause"), ["ui-db"]);
    let arrows = page.evaluate("arrows('.dag-view > svg .marked .line')");
    assert_eq!(arrows, json!(["ui-api -> ui-web", "ui-db -> ui-api"]));
    let link = page.evaluate("document.querySelector('.cause a').getAttribute('href')");
    assert_eq!(link, "applications/ui-argocd/ui-db?view=Dependencies");
    assert_eq!(page.texts(".dag-wave header"), ["Wave 0 queued"]);

    page.evaluate("show('ui-db')");
    assert_eq!(
        page.texts(".dag-status a, .dag-line"),
        ["Holds up 2 apps", "ui-api, ui-web"]
    );
    assert_eq!(page.shapes(""), ["ui-api", "ui-billing", "ui-db", "ui-web"]);
    let waves = [
        "PreSync wave 0 done",
        "Wave -1 done",
        "Wave 0 running",
        "Wave 1 queued",
    ];
    assert_eq!(page.texts(".dag-wave header"), waves);

    page.evaluate("show('ui-root')");
    assert!(page.texts(".dag-status, .shape").is_empty());
    page.evaluate("show()");
    page.wait_until("streams.size === 0");
}

#[test]
fn apps_that_the_viewer_may_not_see_are_counted_and_never_named() {
    let mut page = showing(&recording("tenant"), "ui-web");
    let hidden = ["1 app", "that you may not see · the cause"];
    let boxes = [hidden, ["ui-api", "… held"], ["ui-web", "… held"]];
    page.until_texts(BOXES, &boxes.concat());
    let sentence = "Waits for ui-api, which waits for an app that you may not see";
    assert_eq!(page.texts(".dag-sentence"), [sentence]);
    for app in ["ui-web", "ui-api"] {
        let shown = page.evaluate(&format!("show('{app}'), document.body.innerHTML"));
        let shown = shown.as_str().unwrap();
        assert!(
            !shown.contains("ui-db") && !shown.contains("ui-billing"),
            "{shown}"
        );
    }
    assert_eq!(page.shapes(".unnamed"), ["1 app", "1 app"]);

    // One that is no cause, and no neighbour of the app itself, is counted too.
    page.evaluate("recording.applications['ui-web'].status.conditions.splice(1), show('ui-web')");
    assert!(page.texts(".dag-sentence, .cause").is_empty());
    assert_eq!(page.shapes(""), ["1 app", "ui-api", "ui-web"]);
}

#[test]
fn it_follows_the_stream_and_says_when_that_is_cut() {
    let mut page = showing(&recording("everyone"), "ui-api");
    page.until_texts(".cause .name", &["ui-db"]);
    page.evaluate("document.querySelector('.cause a').focus()");
    send(&mut page, &event("ui-db", "Degraded", &[]));
    page.until_texts(".cause .kind", &["✕ Synced, Degraded · the cause"]);
    assert_eq!(page.focus(), "a ui-db");
    let gone = event("ui-billing", "Healthy", &[]).with("result.type", "DELETED");
    send(&mut page, &gone);
    page.wait_until("!texts('.name').includes('ui-billing')");

    page.evaluate("streams.forEach((it) => it.dispatchEvent(new Event('error')))");
    page.wait_until("texts('p.dag-failed').length === 1 && texts('.cause').length === 1");
    page.wait_until("texts('p.dag-failed').length === 0 && texts('.name').includes('ui-billing')");
    assert_eq!(page.evaluate("streams.size"), 1);
}

#[test]
fn what_an_app_says_of_itself_stays_text_and_breaks_nothing() {
    const ODD: &str = "<img src=x>";
    let mut page = showing(&recording("everyone"), "ui-web");
    page.until_texts(".cause .name", &["ui-db"]);
    let odd = json!({"valueOf": 0, "toString": 0});
    for garbage in [
        json!("{"),
        json!(7),
        json!({"dependsOn": [odd], "dependents": odd, "reason": odd, "waitsFor": odd}),
    ] {
        let conditions = ["DependencyGraph", "DependencyState"].map(|it| (it, garbage.clone()));
        send(&mut page, &event("ui-billing", ODD, &conditions));
    }
    // While conditions lag, the waits may form a loop.
    let state = json!({"reason": "DependencyNotReady", "waitsFor": "ui-argocd/ui-api"});
    let wait = [("DependencyState", state), ("DependencyWait", json!(ODD))];
    send(&mut page, &event("ui-db", "Healthy", &wait));
    let sentence = format!("Waits for ui-api, which waits for ui-db: {ODD}");
    page.until_texts(".dag-sentence", &[&sentence]);
    assert!(page.texts("img").is_empty());
}

#[test]
fn a_thousand_dependents_take_a_few_boxes_and_can_all_be_listed() {
    let mut recording = recording("everyone");
    let neighbours = [("DependencyGraph", json!({"dependsOn": ["ui-argocd/ui-db"]}))];
    for number in 0..1000 {
        let health = if number == 777 { "Degraded" } else { "Healthy" };
        let event = event(&format!("many-{number}"), health, &neighbours);
        let listed = json!({"metadata": event["result"]["application"]["metadata"]});
        let list = &mut reply(&mut recording, "api/v1/applications")["items"];
        list.as_array_mut().unwrap().push(listed);
        let stream = reply(&mut recording, "api/v1/stream");
        stream.as_array_mut().unwrap().push(event);
    }
    let mut page = showing(&recording, "ui-db");
    page.until_texts(".pile .name", &["994 more apps"]);
    let single = page.texts(".shape:not(.pile) .name");
    assert_eq!(single[..3], ["ui-db", "ui-api", "many-777"]);
    assert_eq!(single.len(), 1 + 7 + 2);
    page.click(".name", "994 more apps");
    assert_eq!(page.texts(".dag-listed a").len(), 994);
}

#[test]
fn the_waves_claim_no_more_than_argo_cd_has_reported() {
    let object = |name: &str, fields: Value| fields.with("kind", "Job").with("name", name);
    let resources = json!([
        object("first", json!({"status": "Synced"})),
        object("last", json!({"status": "Synced", "syncWave": 5})),
        object(
            "old",
            json!({"status": "OutOfSync", "requiresPruning": true})
        ),
    ]);
    let hook = json!({"hookType": "PreSync", "syncPhase": "PreSync", "hookPhase": "Succeeded"});
    let tasks = json!([
        object("migrate", hook),
        object("first", json!({"hookPhase": "Running"})),
        object(
            "old",
            json!({"status": "PruneSkipped", "hookPhase": "Succeeded"})
        ),
    ]);
    let mut recording = recording("everyone");
    for (app, phase) in [("ui-db", "Running"), ("ui-api", "Succeeded")] {
        let status = &mut recording["applications"][app]["status"];
        status["resources"] = resources.clone();
        status["operationState"] = json!({"phase": phase, "syncResult": {"resources": tasks}});
    }
    recording["applications"]["ui-root"]["status"]["sync"]["status"] = "Unknown".into();

    let mut page = showing(&recording, "ui-db");
    let syncing = [
        "PreSync hooks done",
        "Wave 0 running",
        "Wave 5 queued",
        "To prune out of sync",
    ];
    assert_eq!(page.texts(".dag-wave header"), syncing);
    page.evaluate("show('ui-api')");
    let held = [
        "PreSync hooks queued",
        "Wave 0 done",
        "Wave 5 done",
        "To prune queued",
    ];
    assert_eq!(page.texts(".dag-wave header"), held);
    page.evaluate("show('ui-root')");
    assert!(page.texts(".dag-wave").is_empty());
    assert!(page.texts("p").concat().contains("its waves are not known"));
}

#[test]
fn an_app_that_the_stream_has_missed_is_not_waited_for_for_ever() {
    let mut recording = recording("everyone");
    let missed = json!({"metadata": {"namespace": "ui-argocd", "name": "missed"}});
    let list = &mut reply(&mut recording, "api/v1/applications")["items"];
    list.as_array_mut().unwrap().push(missed);
    let mut page = showing(&recording, "ui-web");
    page.wait_until("texts('p.dag-failed').length === 1");
    page.evaluate("Object.values(recording.replies).find((it) => it.items).items.pop()");
    page.until_texts(".cause .name", &["ui-db"]);
}
