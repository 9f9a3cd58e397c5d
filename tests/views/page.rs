//! `graph -o html`, in headless Chromium.

use std::process::Command;

use serde_json::{Value, json};

use crate::common::*;
use crate::escaping::{ODD, odd_app};
use crate::support::objects::*;
use crate::support::*;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync \
    --disable-dev-shm-usage --window-size=1400,900 --dump-dom";

/// What `visitor.js` saw after each of its steps.
fn visit(objects: &[Value], steps: &[(&str, &str)]) -> Vec<Value> {
    const LOG: &str = r#"<script id="visit" type="application/json">"#;
    let steps = json!(steps).to_string().replace('<', "\\u003c");
    let visitor = format!(
        "{LOG}{steps}</script><script type=\"module\">{}</script></body>",
        include_str!("visitor.js")
    );
    let page = view(&["graph", "-o", "html"], objects).ok().stdout;
    let tree = Tree::new(&[("page.html", &page.replacen("</body>", &visitor, 1))]);
    let mut chromium = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args(FLAGS.split_whitespace()).args([
        "--enable-logging=stderr",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]);
    // As root, Chromium does not start with its sandbox.
    chromium.args(
        rustix::process::geteuid()
            .is_root()
            .then_some("--no-sandbox"),
    );
    chromium.arg(format!(
        "--user-data-dir={}",
        tree.path("profile").display()
    ));
    let shown = run(
        chromium.arg(format!("file://{}", tree.path("page.html").display())),
        None,
    )
    .ok()
    .says(&["!CONSOLE"]);
    let log = shown
        .stdout
        .split_once(LOG)
        .and_then(|(_, rest)| rest.split_once("</script>"))
        .unwrap()
        .0;
    serde_json::from_str(log).unwrap()
}

fn app() -> Vec<Value> {
    let mut objects = vec![
        object("Job/db"),
        object("Job/cache"),
        object("Job/migrate").needs("db"),
    ];
    objects.extend([
        object("Deployment/api").needs("migrate"),
        object("Deployment/web").needs("api, cache"),
    ]);
    objects.extend((0..40).map(|n| object(&format!("Secret/key-{n}"))));
    objects
}

#[test]
fn a_click_lights_up_both_sides() {
    let seen = visit(
        &app(),
        &[
            ("click", "api"),
            ("follow", "Deployment/web"),
            ("press", "Escape"),
            ("click", "+"),
        ],
    );
    let lit = |seen: &Value| {
        json!([
            seen["earlier"],
            seen["chosen"],
            seen["later"],
            seen["clearShapes"],
            seen["clearArrows"]
        ])
    };
    assert_eq!(
        lit(&seen[0]),
        json!([["db", "migrate"], ["api"], ["web"], 4, 3])
    );
    let panel = json!([
        "Deployment/api",
        "Sync wave 2: after Job/migrate",
        "It waits for (2)",
        "Job/migrate",
        "after, because of `depends-on: migrate`",
        "Job/db",
        "through Job/migrate",
        "What waits for it (1)",
        "Deployment/web",
        "after, because of `depends-on: api`",
    ]);
    assert_eq!(seen[0]["panel"], panel);
    assert_eq!(
        lit(&seen[1]),
        json!([["api", "cache", "db", "migrate"], ["web"], [], 5, 4])
    );
    assert_eq!(lit(&seen[2]), json!([[], [], [], 6, 4]));
    assert!(seen[3]["width"].as_f64() > seen[2]["width"].as_f64());
}

#[test]
fn search_finds_objects_even_in_a_pile() {
    let seen = visit(
        &app(),
        &[
            ("type", "DEPLOY"),
            ("type", "secret y-17"),
            ("press", "Enter"),
            ("type", "(no"),
            ("type", ""),
        ],
    );
    let found = |seen: &Value| json!([seen["found"], seen["count"], seen["clearShapes"]]);
    assert_eq!(found(&seen[0]), json!([["api", "web"], "2 found", 2]));
    assert_eq!(found(&seen[1]), json!([["40 objects"], "1 found", 1]));
    assert_eq!(seen[1]["panel"][1], "Secret/key-17");
    assert!(
        seen[2]["chosen"] == json!(["40 objects"])
            && items(&seen[2]["panel"]).any(|text| text == "Objects (40)")
    );
    assert_eq!(found(&seen[3]), json!([[], "0 found", 0]));
    assert_eq!(found(&seen[4]), json!([[], "", 6]));
}

#[test]
fn names_and_reasons_stay_text() {
    let markup = [
        "</script></svg><img src=x>",
        "<!-- script --><!-- picture -->",
    ];
    let mut objects = odd_app();
    objects.extend(markup.map(|name| object("Job/x").with("metadata.name", name).needs("c")));
    let seen = visit(&objects, &[("click", "c")]);
    assert_eq!(
        (&seen[0]["later"], &seen[0]["strayElements"]),
        (&json!([markup[1], markup[0]]), &json!(0))
    );
    let reason = format!("after, because of `depends-on: {ODD}`");
    assert!(
        items(&seen[0]["panel"]).any(|text| *text == reason),
        "{}",
        seen[0]["panel"]
    );
}

#[test]
fn the_page_loads_nothing() {
    let page = view(&["graph", "-o", "html"], &shop())
        .ok()
        .stdout
        .replace("http://www.w3.org/2000/svg", "");
    assert!(page.contains("default-src 'none'"));
    assert!(
        ["http:", "https:", " src=", "href=", "@import"]
            .iter()
            .all(|word| !page.contains(word))
    );
}
