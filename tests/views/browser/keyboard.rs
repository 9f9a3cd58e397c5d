//! The search, and the page without a mouse.

use super::apps::page_of;
use super::panel::platform;
use crate::app_pictures;
use crate::chromium::Page;
use crate::common::*;
use crate::support::objects::*;

#[test]
fn enter_takes_an_exact_name_before_any_other() {
    let mut page = Page::of(&platform());
    for (search, chosen) in [
        ("postgres", "StatefulSet/postgres"),
        ("set/postgres", "StatefulSet/postgres"),
        ("POSTGRES-", "Deployment/postgres-operator"),
        ("deploy app-4", "Deployment/app-4"),
    ] {
        page.choose(search);
        assert_eq!(page.heading(), chosen, "{search}");
    }
    page.search("deploy p-17");
    assert_eq!(page.shapes(".found"), ["50 objects"]);
    assert_eq!(page.texts("#count"), ["1 found"]);
}

#[test]
fn the_search_finds_gates_and_what_is_in_no_wave() {
    let mut objects = shop();
    objects.push(object("Job/alert").hook("SyncFail"));
    objects.push(object("Job/z").dag("wait-for", "Deployment/other/far"));
    let mut page = Page::of(&objects);
    let gates = page.texts(".shape.gate title");
    assert_eq!(gates.len(), 2);
    for gate in &gates {
        page.choose(gate);
        assert_eq!(&page.heading(), gate);
    }
    page.choose("Deployment/queue/broker");
    assert_eq!(page.shapes(".chosen"), ["Deployment/queue/broker"]);
    for search in ["alert", "syncfail"] {
        page.choose(search);
        assert_eq!(page.heading(), "Job/alert");
        assert!(page.texts(".why")[0].contains("a successful sync does not apply it"));
    }
}

#[test]
fn a_slash_goes_to_the_search_and_is_typed_only_within_a_name() {
    let mut page = Page::of(&shop());
    for key in ["/", "/"] {
        page.press(key);
        assert_eq!(page.focus(), "input ");
    }
    for key in "job/rep".chars() {
        page.press(&key.to_string());
    }
    assert_eq!(page.focus(), "input job/rep");
    page.press("Enter");
    for key in ["/", "/", "d"] {
        page.press(key);
    }
    assert_eq!(page.focus(), "input d");
}

#[test]
fn the_keys_move_through_the_results_and_the_focus_follows_a_choice() {
    let mut page = Page::of(&platform());
    page.search("postgres");
    for (key, focus) in [
        ("ArrowDown", "button StatefulSet/postgres"),
        ("ArrowDown", "button Deployment/postgres-operator"),
        ("ArrowDown", "button Deployment/postgres-operator"),
        ("ArrowUp", "button StatefulSet/postgres"),
        ("ArrowUp", "input postgres"),
        ("ArrowDown", "button StatefulSet/postgres"),
        (" ", "h2 StatefulSet/postgres"),
        ("ArrowDown", "button Deployment/app-0"),
        ("Enter", "h2 Deployment/app-0"),
        ("Tab", "button StatefulSet/redis"),
        ("Escape", "input "),
    ] {
        page.press(key);
        assert_eq!(page.focus(), focus, "after {key}");
    }
}

#[test]
fn tab_reaches_a_box_and_after_enter_or_space_the_focus_is_in_the_panel() {
    let of_objects = (Page::of(&[object("Job/only")]), "only", "Job/only");
    let of_apps = (page_of(&app_pictures::platform(3)), "app-3", "app-3");
    for ((mut page, name, heading), key) in [(of_objects, " "), (of_apps, "Enter")] {
        for _ in 0..40 {
            if page.focus() != format!("g {name}") {
                page.press("Tab");
            }
        }
        page.press(key);
        assert_eq!(page.focus(), format!("h2 {heading}"));
    }
}
