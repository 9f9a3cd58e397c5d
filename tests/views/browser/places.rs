//! The page keeps its place: the choice, the search, the zoom and the scroll.

use serde_json::{Value, json};

use super::apps::page_of;
use crate::app_pictures::platform;
use crate::chromium::Page;
use crate::common::shop;

fn place(page: &mut Page) -> Value {
    page.evaluate(
        "[texts('aside h2'), document.querySelector('#search').value,
          document.querySelector('main svg').style.width, document.querySelector('main').scrollTop]",
    )
}

/// Zooms in, scrolls, and waits until the page has noted that.
fn look_closer(page: &mut Page) -> Value {
    for _ in 0..4 {
        page.click("button", "+");
    }
    page.evaluate("document.querySelector('main').scrollTo(0, 37)");
    page.wait_until("JSON.stringify(history.state).includes('\"top\":37')");
    place(page)
}

#[test]
fn coming_back_from_an_apps_waves_or_reloading_loses_nothing() {
    let mut page = page_of(&platform(40));
    page.choose("provider-1");
    let before = look_closer(&mut page);
    assert_eq!(before[0], json!(["provider-1"]));

    for goes_by_browser in [false, true] {
        page.click("button", "Open its waves");
        assert_eq!(page.shapes(""), ["class-1", "uses-0"]);
        if goes_by_browser {
            page.back();
        } else {
            page.choose("uses-0");
            page.reload();
            assert_eq!(page.heading(), "Deployment/uses-0");
            page.click("button", "← All apps");
            assert_eq!(page.focus(), "h2 provider-1");
        }
        assert_eq!(place(&mut page), before);
    }
    page.reload();
    assert_eq!(place(&mut page), before);

    page.click("aside button", "app-2");
    assert_eq!(page.shapes(".chosen"), ["app-2"]);
    page.back();
    assert_eq!(place(&mut page), before);
    page.click("button", "← Overview");
    assert!(page.shapes(".chosen").is_empty());
    page.resize(320, 568);
    assert_eq!(page.evaluate("unusable()"), json!([]));
}

#[test]
fn a_double_click_opens_an_app_and_a_link_of_an_earlier_release_still_does() {
    let mut page = page_of(&platform(40));
    page.double_click(".name", "provider-3");
    assert_eq!(page.texts("#title"), ["provider-3"]);
    page.evaluate("location.hash = 'app=app-5&node=13'");
    page.until_texts("#title", &["app-5"]);
    page.click("button", "← All apps");
    assert_eq!(page.heading(), "app-5");
}

#[test]
fn the_page_of_one_app_keeps_its_choice_too() {
    let mut page = Page::of(&shop());
    page.click(".name", "api");
    page.click(".name", "db");
    page.reload();
    assert_eq!(page.heading(), "StatefulSet/db");
    page.back();
    assert_eq!(page.shapes(".chosen"), ["api"]);
}
