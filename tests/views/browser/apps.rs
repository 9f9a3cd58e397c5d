//! The page of `graph --all-apps`, against `explain`, `plan` and `check`.

use serde_json::{Value, json};

use super::platform::layered;
use crate::app_pictures::{all_apps, application, platform, run_on_all_apps};
use crate::chromium::Page;
use crate::common::*;
use crate::support::objects::*;
use crate::support::*;

pub fn page_of(tree: &Tree) -> Page {
    Page::new(&run_on_all_apps(tree, &["graph", "-o", "html"]).stdout)
}

#[track_caller]
fn assert_readable(page: &mut Page, what: &str) {
    assert_eq!(page.evaluate("overflowingLabels()"), json!([]), "{what}");
    assert_eq!(page.evaluate("outOfView()"), json!([]), "{what}");
    let smallest = page.evaluate("smallestText()").as_f64().unwrap();
    assert!(smallest >= 10.95, "{what} has text of {smallest} px");
}

/// How many apps the boxes stand for.
fn apps_drawn(page: &mut Page) -> usize {
    let piles = page.texts(".pile .name").into_iter();
    let piled = piles.map(|title| title.split(' ').next().unwrap().parse::<usize>().unwrap());
    piled.sum::<usize>() + page.texts(".shape:not(.pile)").len()
}

/// The rows of one of `explain`'s lists, each as an app and how it is held, and the list's length.
fn explained_needs(explanation: &str, heading: &str) -> (Vec<[String; 2]>, usize) {
    let (_, rest) = explanation.split_once(&format!("\n{heading} ")).unwrap();
    let length = rest.split(' ').next().unwrap().parse().unwrap_or(0);
    let lines = rest.lines().skip(1).take_while(|line| !line.is_empty());
    let rows = lines.filter(|line| !line.starts_with("   ") && !line.starts_with("  and "));
    let cells = |row: &str| {
        let mut cells = row.split("  ").map(str::trim).filter(|it| !it.is_empty());
        [(); 2].map(|()| cells.next().unwrap().to_owned())
    };
    (rows.map(cells).collect(), length)
}

/// The end of a line of `explain`, or nothing.
fn explained_names<'a>(explanation: &'a str, start: &str) -> &'a str {
    let rest = explanation.split_once(start).map_or("", |(_, rest)| rest);
    rest.lines().next().unwrap_or_default()
}

/// The apps of the panel's lists, in the words of `explain`.
fn listed_names(page: &mut Page, selector: &str) -> String {
    let mut names = page.texts(selector);
    names.sort();
    if names.len() > 10 {
        let more = format!("{} more", names.len() - 10);
        names.splice(10.., [more]);
    }
    match &names[..] {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}

#[test]
fn every_app_can_be_read_and_its_panel_says_what_explain_does() {
    let tree = layered();
    let plan = json_of(&run_on_all_apps(&tree, &["plan", "-o", "json"]));
    let names = each(&plan["apps"], "name");
    assert_eq!(names.len(), 100);
    let mut page = page_of(&tree);
    for held in ["always", "updates", "first-sync", "no", "reversed"] {
        assert!(
            each(&plan["needs"], "held").contains(&held),
            "no need is {held}"
        );
    }
    for app in names {
        let explanation = run_on_all_apps(&tree, &["explain", app]).stdout;
        page.choose(app);
        assert_eq!(page.shapes(".chosen"), [app]);
        assert_readable(&mut page, app);
        page.evaluate("unfold()");

        let step = explained_names(&explanation, ": ")
            .split(',')
            .next()
            .unwrap();
        let summary = page.texts(".summary").concat();
        assert!(
            summary.split(" · ").any(|it| it == step),
            "{app}: {summary}"
        );
        for (side, heading) in [("earlier", "It needs"), ("later", "It is needed by")] {
            let (rows, length) = explained_needs(&explanation, heading);
            let shown = page.evaluate(&format!("entries('{side}')"));
            let shown: Vec<[String; 3]> = serde_json::from_value(shown).unwrap();
            assert_eq!(shown.len(), length, "{app}");
            let shown = shown.into_iter().map(|[name, _, held]| [name, held]);
            assert_eq!(Vec::from_iter(shown.take(rows.len())), rows, "{app}");
        }
        for (start, selector) in [
            ("on a first sync it waits for ", "ul.ahead button"),
            (
                "directly or indirectly: ",
                "ul.later button, ul.indirect-later button",
            ),
            ("apps that don't need it: ", "ul.behind button"),
        ] {
            let explained = explained_names(&explanation, start);
            assert_eq!(listed_names(&mut page, selector), explained, "{app}");
        }
    }
}

#[test]
fn it_opens_on_the_apps_that_most_rest_on_and_counts_what_check_does() {
    let tree = layered();
    let mut page = page_of(&tree);
    page.screenshot("page-overview");
    for _ in 0..2 {
        assert_readable(&mut page, "the overview");
        page.click("button", "Fit");
    }
    assert_eq!(apps_drawn(&mut page), 100);
    let leads = page.texts(".shape:not(.pile) .name");
    assert!(
        leads[..8].iter().all(|it| it.starts_with("base-")),
        "{leads:?}"
    );

    let findings = json_of(&run_on_all_apps(&tree, &["check", "-o", "json"]));
    let severities = each(&findings["findings"], "severity");
    let warnings = severities.iter().filter(|it| **it == "warning").count();
    assert_eq!(page.texts("#problems"), [format!("{warnings} warnings")]);
    page.choose("doubtful");
    assert!(page.texts("ul.warning li").concat().contains("[bad-wave]"));

    page.click("button", "What the words mean");
    let words = page.texts("aside dt");
    assert!(
        page.texts("#samples > *")
            .iter()
            .all(|it| words.contains(it))
    );
    assert!(words.iter().any(|it| it == "step"), "{words:?}");
}

#[test]
fn a_list_that_is_cut_says_so_and_an_arrow_gives_each_need_that_it_stands_for() {
    let mut page = page_of(&platform(100));
    page.choose("provider-5");
    page.screenshot("page-app");
    // 32 to 63, and 96 to 100.
    assert_eq!(page.texts("h3.later"), ["What needs it (37)"]);
    assert_eq!(page.texts("ul.later .more"), ["and 27 more"]);
    assert_eq!(page.texts(".member.more"), ["and 23 more apps"]);
    assert_eq!(apps_drawn(&mut page), 1 + 1 + 37);
    page.click_arrow("provider-5", "30 more apps");
    assert_eq!(page.texts("aside h3"), ["Dependencies (30)"]);
    page.click_arrow("provider-5", "app-100");
    assert!(
        page.texts("aside li")
            .concat()
            .contains("PriorityClass/class-5")
    );
    page.click(".member", "and 23 more apps");
    assert_eq!(page.texts("aside h3"), ["Apps (30)"]);
}

#[test]
fn on_a_loop_both_sides_have_all_their_apps() {
    let mut page = page_of(&platform(2));
    page.choose("provider-1");
    // `app-1` needs only `provider-0`, which is on both sides.
    let apps = ["app-1", "app-2", "provider-0", "provider-1", "root"];
    assert_eq!(page.shapes(""), apps);
}

#[test]
fn the_filter_leaves_the_needs_that_nothing_holds() {
    let tree = layered();
    let plan = json_of(&run_on_all_apps(&tree, &["plan", "-o", "json"]));
    let is_unheld = |need: &&Value| need["held"] == "no" || need["held"] == "reversed";
    let pair = |need: &Value| ["app", "on"].map(|end| need[end].as_str().unwrap().to_owned());
    let mut unheld: Vec<_> = items(&plan["needs"]).filter(is_unheld).map(pair).collect();
    unheld.sort();
    assert!(unheld.len() > 10 && unheld.len() < items(&plan["needs"]).count() / 2);

    let mut page = page_of(&tree);
    page.click("#unheld", "");
    assert_readable(&mut page, "the filtered overview");
    let mut listed: Vec<[String; 2]> = page.texts("ul.edges button").as_chunks().0.to_vec();
    listed.sort();
    assert_eq!(listed, unheld);
    assert!(
        page.texts("main .dashed, main .bold, main .solid")
            .is_empty()
    );

    let [app, _] = &unheld[0];
    page.choose(app);
    let on = unheld.iter().filter(|[other, _]| other == app).count();
    let drawn = page.texts(&format!(".need[data-later='{app}']"));
    assert_eq!(drawn.len(), on);
}

#[test]
fn an_app_that_was_not_read_says_so_and_has_no_waves_to_open() {
    let mut page = page_of(&layered());
    page.choose("remote");
    assert!(page.texts(".summary").concat().contains("not read"));
    assert!(page.texts(".why")[0].contains("Its objects are not known"));
    assert!(page.texts(".open").is_empty());
    page.evaluate("location.hash = 'app=remote'");
    page.until_texts(".shape.chosen", &[]);
    assert_eq!(page.texts("#title"), ["The apps of root"]);
}

#[test]
fn the_arrows_of_a_cycle_run_as_its_message_reads_and_names_stay_text() {
    const ODD: &str = "</script><img src=x>";
    let apps = [("a", "b"), ("b", "c"), ("c", "a")].map(|(name, on)| {
        application(name, "empty")
            .needs(on)
            .with("spec.syncPolicy.automated", json!({}))
    });
    let odd = application("odd", "odd");
    let tree = Tree::new(&[
        ("root.yaml", &stream(&[&apps[..], &[odd]].concat())),
        ("empty/app.yaml", ""),
        ("odd/app.yaml", &stream(&[object("Job/x").needs(ODD)])),
    ]);
    let mut page = page_of(&tree);
    let errors = page.texts("aside li").concat();
    let message = "a -> b -> c -> a";
    assert!(errors.contains(message) && errors.contains(ODD), "{errors}");
    assert!(page.texts("img").is_empty());
    for chosen in [None, Some("a"), Some("c")] {
        chosen.inspect(|app| page.choose(app));
        let arrows = page.evaluate("arrows('main .line')");
        assert_eq!(arrows, json!(["a -> b", "b -> c", "c -> a"]), "{chosen:?}");
    }

    let focused = ["graph", "-o", "html", "--focus", "app-3"];
    page.load(&all_apps(&platform(3), &focused));
    assert_eq!(page.heading(), "app-3");
}
