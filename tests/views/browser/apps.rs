//! The page of `graph --all-apps`.

use serde_json::json;

use super::page::Page;
use crate::app_pictures::{all_apps, platform};

#[test]
fn the_panel_has_the_needs_that_explain_does_whatever_is_drawn() {
    let tree = platform(100);
    let mut page = Page::new(&all_apps(&tree, &["graph", "-o", "html"]));
    assert_eq!(page.evaluate("overflowingLabels()"), json!([]));
    for (app, side, heading) in [
        ("app-45", "earlier", "It needs "),
        ("provider-5", "later", "It is needed by "),
    ] {
        let explanation = all_apps(&tree, &["explain", app]);
        let (_, rest) = explanation.split_once(heading).unwrap();
        let rows = rest.lines().skip(1).take_while(|line| !line.is_empty());
        let names = rows.filter_map(|row| row[2..].split(' ').next());
        let names: Vec<&str> = names.filter(|name| !name.is_empty()).collect();
        page.choose(app);
        assert!(names.len() >= 4, "{explanation}");
        assert_eq!(page.texts(&format!("ul.{side} button")), names);
        assert_eq!(page.texts("ul.family button"), ["root"]);
        assert!(!page.texts(".added path").is_empty());
    }
}

#[test]
fn an_app_opens_into_its_waves_and_back_returns_to_it() {
    let mut page = Page::new(&all_apps(&platform(40), &["graph", "-o", "html"]));
    let row = page
        .texts(".row")
        .into_iter()
        .find(|row| row.starts_with("provider-"));
    let row = row.unwrap();
    page.click(".row", &row);
    assert_eq!(page.heading(), row);

    page.choose("app-5");
    page.click("button", "Open its waves");
    page.wait_until("document.title === 'app-5'");
    assert_eq!(page.shapes(""), ["uses-0", "uses-2"]);
    page.choose("uses-2");
    assert_eq!(page.heading(), "Deployment/uses-2");
    page.resize(320, 568);
    assert_eq!(page.evaluate("unusable()"), json!([]));

    page.click("button", "← All apps");
    page.wait_until("document.title !== 'app-5'");
    assert_eq!(page.focus(), "h2 app-5");
}
