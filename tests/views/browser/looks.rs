//! What can be read, on a wide screen and a narrow one.

use serde_json::{Value, json};

use crate::chromium::Page;
use crate::common::*;
use crate::support::objects::*;

/// A chain that is much wider than a screen.
fn long_names() -> Vec<Value> {
    let names = ["m", "w", "W", "0", "O", "il", "d-", "ж"].map(|letters| letters.repeat(60));
    let mut objects = vec![object("Job/start")];
    let mut previous = "start";
    for name in &names {
        objects.push(object(&format!("Job/{name}")).needs(previous));
        previous = name;
    }
    objects
}

#[test]
fn labels_fit_their_boxes_and_open_large_enough_to_read() {
    let mut page = Page::of(&long_names());
    assert_eq!(page.evaluate("overflowingLabels()"), json!([]));
    page.choose("mmm");
    assert!(page.evaluate("smallestText()").as_f64().unwrap() >= 10.95);
    assert!(!page.texts("aside, title").concat().contains('`'));

    let overflows = "document.querySelector('main').scrollWidth > innerWidth";
    assert_eq!(page.evaluate(overflows), true);
    page.click("button", "Fit");
    assert_eq!(page.evaluate(overflows), false);
    let fitted = page.evaluate("smallestText()").as_f64();
    page.click("button", "+");
    assert!(page.evaluate("smallestText()").as_f64() > fitted);
}

#[test]
fn a_narrow_screen_keeps_every_control() {
    let mut page = Page::of(&cycle());
    for (width, height) in [(280, 600), (320, 568), (379, 800), (700, 360), (801, 600)] {
        page.resize(width, height);
        page.search("a");
        assert_eq!(page.evaluate("unusable()"), json!([]), "at {width} px");
        page.click("aside button", "Job/bystander");
        assert_eq!(page.shapes(".chosen"), ["bystander"]);
    }
}
