//! The panel says what `explain` does, whatever the picture piles up or leaves out.

use serde_json::{Value, json};

use crate::chromium::Page;
use crate::common::*;
use crate::escaping::{ODD, odd_app};
use crate::support::objects::*;

/// A place, a name and a reason.
type Row = [String; 3];

fn section(explanation: &str, heading: &str) -> Vec<Row> {
    let (_, rest) = explanation.split_once(&format!("\n{heading}\n")).unwrap();
    let lines = rest.lines().take_while(|line| !line.is_empty());
    let row = |line: &str| {
        let cells = line
            .split("  ")
            .map(str::trim)
            .filter(|cell| !cell.is_empty());
        Row::try_from(cells.map(str::to_owned).collect::<Vec<_>>()).ok()
    };
    lines.filter_map(row).collect()
}

/// The words of a reason, and its file and line.
fn split_location(reason: &str) -> (&str, &str) {
    reason.split_once(" (app.yaml").unwrap_or((reason, ""))
}

/// `explain` names the object that a dependent follows, and leaves a plain `depends-on` unsaid.
fn is_same_reason(chosen: &str, explained: &str, shown: &str) -> bool {
    let ((explained, line), (shown, shown_line)) =
        (split_location(explained), split_location(shown));
    let relation = explained.split(", because").next().unwrap();
    let is_same = if let Some(through) = shown.strip_prefix("through ") {
        through != chosen && relation.ends_with(&format!(" {through}"))
    } else if explained.starts_with("because ") {
        shown.ends_with(&format!(", {explained}"))
    } else {
        let unnamed = explained.replacen(&format!(" {chosen}"), "", 1);
        shown == unnamed || shown.starts_with(&format!("{unnamed}, because of `depends-on: "))
    };
    is_same && line == shown_line
}

/// Of the object that is chosen. Returns the lengths of the two lists.
#[track_caller]
fn assert_agrees(page: &mut Page, objects: &[Value], name: &str) -> [usize; 2] {
    let explanation = view(&["explain", name], objects).ok().stdout;
    assert_eq!(page.heading(), name);
    let summary = page.texts("aside .summary").concat();
    let place = summary.split(" · ").next().unwrap();
    assert!(explanation.starts_with(&format!("{name} is in {place}.")));
    let [_, _, why] = &section(&explanation, "Why")[0];
    let why = format!("Why: {}", split_location(why).0.replace('`', ""));
    assert_eq!(page.texts("aside .why")[0], why);

    [("earlier", "It waits for"), ("later", "What waits for it")].map(|(side, heading)| {
        let explained = section(&explanation, heading);
        let shown: Vec<Row> =
            serde_json::from_value(page.evaluate(&format!("entries('{side}')"))).unwrap();
        let counted = format!("{heading} ({})", explained.len());
        assert_eq!(page.texts(&format!("aside h3.{side}")), [counted], "{name}");
        assert_eq!(shown.len(), explained.len());
        for ([place, other, why], shown) in explained.iter().zip(&shown) {
            assert_eq!([other, place], [&shown[0], &shown[1]], "{name}");
            assert!(
                is_same_reason(name, why, &shown[2]),
                "{name}: {why}: {shown:?}"
            );
        }
        shown.len()
    })
}

/// Three stores in one pile, of which fifty apps in another need each.
pub fn platform() -> Vec<Value> {
    let store = |name: &str, time| object(&format!("StatefulSet/{name}")).dag("takes", time);
    let mut objects = vec![
        store("redis", "10s"),
        store("postgres", "20s"),
        store("kafka", "30s"),
        object("Deployment/postgres-operator").dag("takes", "900s"),
    ];
    let app = |n| object(&format!("Deployment/app-{n}")).needs("redis, postgres, kafka");
    objects.extend((0..50).map(app));
    objects
}

#[test]
fn a_piled_object_keeps_its_reason_and_time() {
    let objects = platform();
    let mut page = Page::of(&objects);
    assert_eq!(page.shapes(".pile"), ["3 objects", "50 objects"]);
    for (name, lengths) in [
        ("Deployment/app-17", [3, 0]),
        ("StatefulSet/redis", [0, 50]),
        ("StatefulSet/postgres", [0, 50]),
    ] {
        page.choose(name);
        assert_eq!(assert_agrees(&mut page, &objects, name), lengths);
    }
    assert_eq!(page.texts(".summary"), ["Sync wave 0 · takes 20 s"]);
    assert_eq!(page.shapes(".chosen"), ["3 objects"]);
    assert_eq!(page.texts(".tag"), ["▾ postgres"]);

    page.click(".name", "3 objects");
    assert_eq!(page.texts("h3.later"), ["What waits for it (50)"]);
    page.click("ul.members button", "StatefulSet/kafka");
    assert_agrees(&mut page, &objects, "StatefulSet/kafka");
}

#[test]
fn an_arrow_gives_the_reason_of_each_dependency_that_it_stands_for() {
    let mut page = Page::of(&platform());
    page.click_arrow("3 objects", "50 objects");
    assert_eq!(page.texts("aside h3"), ["Dependencies (150)"]);
    for entry in page.texts("aside li") {
        let (_, rest) = entry.split_once(" follows StatefulSet/").unwrap();
        let (store, reason) = rest.split_once("after, because of depends-on: ").unwrap();
        assert!(
            reason.starts_with(&format!("{store} (app.yaml:")),
            "{entry}"
        );
    }
}

#[test]
fn hubs_and_a_namespace_count_objects() {
    let mut objects = vec![object("Namespace/shop"), object("Job/end").needs("load-*")];
    // Each has a neighbour of its own, so that no pile takes the hub's place.
    for n in 0..10 {
        objects.push(object(&format!("Job/base-{n}")));
        objects.push(object(&format!("Job/seed-{n}")).needs(&format!("base-{n}")));
        objects.push(object(&format!("Job/load-{n}")).needs(&format!("seed-*, base-{n}")));
    }
    objects.extend((0..68).map(|n| object(&format!("ConfigMap/c{n}"))));
    objects.push(object("Secret/all").needs("ConfigMap/c*"));
    let mut page = Page::of(&objects);
    assert_eq!(page.shapes(".hub"), ["all 10"]);
    for (name, lengths) in [
        ("Namespace/shop", [0, 100]),
        ("Job/end", [31, 0]),
        ("Job/base-2", [1, 12]),
        ("Job/seed-3", [2, 11]),
        ("Job/load-4", [21, 1]),
        ("ConfigMap/c7", [1, 1]),
        ("Secret/all", [69, 0]),
    ] {
        page.choose(name);
        assert_eq!(assert_agrees(&mut page, &objects, name), lengths, "{name}");
    }
    assert_eq!(
        page.texts(".added .arrow").len(),
        1,
        "the Namespace's arrow"
    );
    page.click_arrow("shop", "all");
    assert!(
        page.texts("aside li")
            .concat()
            .starts_with("Secret/all follows Namespace/shop")
    );
    page.click(".name", "all 10");
    assert_eq!(
        page.texts("aside h3"),
        ["Objects (10)", "What waits for it (11)"]
    );
    page.click_arrow("68 objects", "all");
    assert_eq!(page.texts("aside li code"), ["depends-on: ConfigMap/c*"]);
}

#[test]
fn both_boxes_of_a_hook_of_two_phases_are_that_hook() {
    let objects = [
        object("Job/first").hook("PreSync"),
        object("Job/twice").hook("PreSync,PostSync").needs("first"),
        object("Job/last").hook("PostSync").needs("twice"),
    ];
    let mut page = Page::of(&objects);
    for column in ["PreSync wave 1", "PostSync wave 1"] {
        page.press("Escape");
        page.click_in_column(column, "twice");
        assert_eq!(assert_agrees(&mut page, &objects, "Job/twice"), [1, 1]);
        assert_eq!(page.shapes(".chosen"), ["twice", "twice"]);
    }
}

#[test]
fn every_object_of_an_app_with_some_of_everything_agrees() {
    let objects = shop();
    let mut page = Page::of(&objects);
    let names = page.texts(".shape.object title");
    assert_eq!(names.len(), 9);
    for name in names {
        page.choose(&name);
        assert_agrees(&mut page, &objects, &name);
    }
}

#[test]
fn a_click_lights_up_both_sides() {
    let mut page = Page::of(&[
        object("Job/db"),
        object("Job/cache"),
        object("Job/migrate").needs("db"),
        object("Deployment/api").needs("migrate"),
        object("Deployment/web").needs("api, cache"),
    ]);
    let lit = |page: &mut Page| {
        let [earlier, chosen, later, faded] =
            [".earlier", ".chosen", ".later", ".faded"].map(|class| page.shapes(class));
        json!([
            earlier,
            chosen,
            later,
            faded,
            page.texts(".arrow.faded").len()
        ])
    };
    page.click(".name", "api");
    assert_eq!(
        lit(&mut page),
        json!([["db", "migrate"], ["api"], ["web"], ["cache"], 1])
    );
    page.click("aside button", "Deployment/web");
    assert_eq!(
        lit(&mut page),
        json!([["api", "cache", "db", "migrate"], ["web"], [], [], 0])
    );
    page.press("Escape");
    assert_eq!(lit(&mut page), json!([[], [], [], [], 0]));
}

#[test]
fn names_and_reasons_stay_text() {
    let markup = [
        "</script></svg><img src=x>",
        "<!-- <script> %script% %data%",
    ];
    let mut objects = odd_app();
    objects.extend(markup.map(|name| object("Job/x").with("metadata.name", name).needs("c")));
    let mut page = Page::of(&objects);
    page.click(".name", "c");
    assert_eq!(page.shapes(".later"), [markup[1], markup[0]]);
    assert_eq!(
        page.texts("ul.earlier code"),
        [format!("depends-on: {ODD}")]
    );
    assert!(page.texts("b, img").is_empty());
}
