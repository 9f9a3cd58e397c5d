//! A page, used as a visitor would.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::devtools::Chromium;
use crate::support::*;

pub struct Page {
    chromium: Chromium,
    files: Tree,
    pages_shown: usize,
}

impl Page {
    /// A laptop's screen with nothing on it.
    pub fn blank() -> Self {
        let files = Tree::new(&[]);
        let mut page = Self {
            chromium: Chromium::start(&files.path("profile")),
            files,
            pages_shown: 0,
        };
        page.resize(1366, 768);
        page.chromium.call("Page.enable", json!({}));
        page.on_load(&include_str!("observe.js").replace("\nexport ", "\n"));
        page
    }

    pub fn new(html: &str) -> Self {
        let mut page = Self::blank();
        page.load(html);
        page
    }

    /// For a server of the test's own. Its failed requests and its own scripts' errors are let pass.
    pub fn for_extension() -> Self {
        let mut page = Self::blank();
        page.chromium.blamed = Some("extensions.js");
        page.call(
            "Security.setIgnoreCertificateErrors",
            json!({"ignore": true}),
        );
        page
    }

    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.chromium.call(method, params)
    }

    /// Runs a script at the start of each document from now on.
    pub fn on_load(&mut self, script: &str) {
        let script = json!({"source": script});
        self.call("Page.addScriptToEvaluateOnNewDocument", script);
    }

    pub fn load(&mut self, html: &str) {
        self.pages_shown += 1;
        let name = format!("{}.html", self.pages_shown);
        self.files.write(&name, html);
        self.visit(&format!("file://{}", self.files.path(&name).display()));
    }

    pub fn visit(&mut self, url: &str) {
        self.replace_document("Page.navigate", json!({"url": url}));
    }

    pub fn reload(&mut self) {
        self.replace_document("Page.reload", json!({}));
    }

    fn replace_document(&mut self, method: &str, params: Value) {
        self.evaluate("window.isOld = true");
        self.call(method, params);
        self.wait_until("!window.isOld && document.readyState === 'complete'");
    }

    /// The browser's Back, within one document.
    pub fn back(&mut self) {
        self.evaluate(
            "new Promise((done) => { addEventListener('popstate', () => done()); history.back(); })",
        );
    }

    /// Saves a picture of the screen if `SCREENSHOTS` names a directory.
    pub fn screenshot(&mut self, name: &str) {
        if let Ok(directory) = std::env::var("SCREENSHOTS") {
            let answer = self.call("Page.captureScreenshot", json!({}));
            let picture = BASE64_STANDARD.decode(answer["data"].as_str().unwrap());
            std::fs::write(format!("{directory}/{name}.png"), picture.unwrap()).unwrap();
        }
    }

    /// Waits until the elements that a selector finds have these texts.
    #[track_caller]
    pub fn until_texts(&mut self, selector: &str, expected: &[&str]) {
        for _ in 0..1200 {
            if self.texts(selector) == expected {
                return;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        self.screenshot("failure");
        assert_eq!(self.texts(selector), expected, "{selector}");
    }

    #[track_caller]
    pub fn wait_until(&mut self, condition: &str) {
        for _ in 0..1200 {
            if self.evaluate(condition) == true {
                return;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        self.screenshot("failure");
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

    #[track_caller]
    pub fn double_click(&mut self, selector: &str, text: &str) {
        let point = self.evaluate(&format!("middleOf({}, {})", json!(selector), json!(text)));
        self.press_mouse(&point, 1);
        self.press_mouse(&point, 2);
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
        self.press_mouse(&point, 1);
    }

    fn press_mouse(&mut self, point: &Value, count: u8) {
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({
                "type": kind, "x": point["x"], "y": point["y"], "button": "left", "clickCount": count,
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
