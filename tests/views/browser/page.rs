//! A page, used as a visitor would.

use std::time::Duration;

use serde_json::{Value, json};

use super::chromium::Chromium;
use crate::common::*;
use crate::support::*;

pub struct Page {
    chromium: Chromium,
    files: Tree,
    pages_shown: usize,
}

impl Page {
    pub fn of(objects: &[Value]) -> Self {
        Self::new(&view(&["graph", "-o", "html"], objects).stdout)
    }

    pub fn new(html: &str) -> Self {
        let files = Tree::new(&[]);
        let mut page = Self {
            chromium: Chromium::start(&files.path("profile")),
            files,
            pages_shown: 0,
        };
        page.resize(1400, 900);
        page.load(html);
        page
    }

    pub fn load(&mut self, html: &str) {
        self.pages_shown += 1;
        let name = format!("{}.html", self.pages_shown);
        self.files.write(&name, html);
        let url = format!("file://{}", self.files.path(&name).display());
        self.chromium.call("Page.navigate", json!({"url": url}));
        self.wait_until(&format!(
            "location.href.endsWith('/{name}') && document.readyState === 'complete'"
        ));
        let observer = include_str!("observe.js").replace("\nexport ", "\n");
        self.evaluate(&observer);
    }

    #[track_caller]
    pub fn wait_until(&mut self, condition: &str) {
        for _ in 0..1200 {
            if self.evaluate(condition) == true {
                return;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        panic!("never: {condition}");
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        let metrics =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.chromium
            .call("Emulation.setDeviceMetricsOverride", metrics);
    }

    /// The functions of `observe.js` are at hand.
    #[track_caller]
    pub fn evaluate(&mut self, expression: &str) -> Value {
        self.chromium.evaluate(expression)
    }

    #[track_caller]
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        serde_json::from_value(self.evaluate(&format!("texts({})", json!(selector)))).unwrap()
    }

    /// The names of the shapes that have a class, sorted.
    pub fn shapes(&mut self, class: &str) -> Vec<String> {
        let mut names = self.texts(&format!(".shape{class} .name"));
        names.sort();
        names
    }

    pub fn heading(&mut self) -> String {
        self.texts("aside h2").concat()
    }

    /// The tag and the text of what has the focus.
    pub fn focus(&mut self) -> String {
        self.evaluate("focused()").as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn click(&mut self, selector: &str, text: &str) {
        self.click_at(&format!("middleOf({}, {})", json!(selector), json!(text)));
    }

    /// A shape by its name, where it has one in several columns.
    #[track_caller]
    pub fn click_in_column(&mut self, column: &str, name: &str) {
        self.click_at(&format!(
            "middleInColumn({}, {})",
            json!(column),
            json!(name)
        ));
    }

    #[track_caller]
    pub fn click_arrow(&mut self, from: &str, to: &str) {
        self.click_at(&format!("besideArrow({}, {})", json!(from), json!(to)));
    }

    #[track_caller]
    fn click_at(&mut self, point: &str) {
        let point = self.evaluate(point);
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({
                "type": kind, "x": point["x"], "y": point["y"], "button": "left", "clickCount": 1,
            });
            self.chromium.call("Input.dispatchMouseEvent", event);
        }
    }

    /// A key by its name, or a character.
    pub fn press(&mut self, key: &str) {
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            "Escape" => (27, ""),
            " " => (32, " "),
            "ArrowUp" => (38, ""),
            "ArrowDown" => (40, ""),
            character => (0, character),
        };
        for kind in ["keyDown", "keyUp"] {
            let event =
                json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text});
            self.chromium.call("Input.dispatchKeyEvent", event);
        }
    }

    /// In place of the last search.
    pub fn search(&mut self, text: &str) {
        self.press("Escape");
        self.press("/");
        self.chromium
            .call("Input.insertText", json!({"text": text}));
    }

    pub fn choose(&mut self, name: &str) {
        self.search(name);
        self.press("Enter");
    }
}
