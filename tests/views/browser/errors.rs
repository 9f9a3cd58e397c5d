//! The page of an app that is at fault.

use crate::chromium::Page;
use crate::common::*;
use crate::support::objects::*;
use crate::support::*;

#[test]
fn an_error_is_shown_even_where_nothing_can_be_drawn() {
    let mut page = Page::of(&[object("Job/a"), object("Job/b").needs("a, gone")]);
    assert_eq!(page.texts("#problems:not([hidden])"), ["1 error"]);
    let error = page.texts("ul.error li").concat();
    for words in ["Job/b depends on gone", "[missing-reference]", "app.yaml:"] {
        assert!(error.contains(words), "{error}");
    }
    page.choose("b");
    page.click("button", "1 error");
    assert_eq!(page.texts("ul.error li"), [error]);

    let broken = Tree::new(&[("app.yaml", "apiVersion: v1\nkind: Pod\nmetadata: [")])
        .run(&["graph", "-o", "html"]);
    let unfocused = view(&["graph", "-o", "html", "--focus", "apo"], &shop());
    for (run, words) in [
        (broken, "[syntax]"),
        (unfocused, "did you mean Deployment/api?"),
    ] {
        assert_eq!(run.code, Some(1));
        page.load(&run.stdout);
        assert!(
            page.texts("ul.error li").concat().contains(words),
            "{words}"
        );
    }
}

#[test]
fn every_loop_is_red_and_in_words_with_its_lines() {
    let needs = [
        ("a", "b"),
        ("b", "a, d"),
        ("c", "b"),
        ("d", "c"),
        ("e", "a"),
    ];
    let objects = needs.map(|(name, on)| object(&format!("Job/{name}")).needs(on));
    let mut page = Page::of(&objects);
    assert_eq!(page.shapes(".loop"), ["a", "b", "c", "d"]);
    assert_eq!(page.texts("[data-from].loop").len(), 5);
    assert!(page.texts("ul.error li")[0].starts_with("dependency cycle: Job/"));
    assert_eq!(page.texts("ul.error .evidence").len(), 2);

    let text = stream(&objects);
    let steps = page.texts("ul.cycle li");
    assert_eq!(steps.len(), 5);
    for (later, earlier, list) in [("c", "b", "b"), ("d", "c", "c"), ("b", "d", "a, d")] {
        let words = format!("Job/{later} follows Job/{earlier}after, because of depends-on: ");
        let step = steps.iter().find(|step| step.starts_with(&words)).unwrap();
        let (_, line) = step.trim_end_matches(')').rsplit_once("app.yaml:").unwrap();
        let line = text
            .lines()
            .nth(line.parse::<usize>().unwrap() - 1)
            .unwrap();
        assert!(
            line.ends_with(&format!("depends-on: {list}")),
            "{step}: {line}"
        );
    }
}

#[test]
fn the_arrows_of_a_cycle_run_as_its_message_reads() {
    let mut page = Page::of(&cycle());
    let error = page.texts("ul.error li").concat();
    assert!(
        error.contains("Job/a -> Job/c -> Job/b -> Job/a"),
        "{error}"
    );
    let arrows = page.evaluate("arrows('[data-from].loop')");
    assert_eq!(arrows, serde_json::json!(["a -> c", "b -> a", "c -> b"]));
}
