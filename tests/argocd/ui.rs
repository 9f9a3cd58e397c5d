//! Argo CD's real UI in Chromium, with the notice and the extension.

use std::time::Instant;

use crate::chromium::Page;
use crate::cluster::wait::eventually;
use crate::controller::releases::*;
use crate::harness::*;

/// `tenant` may see only `api` and `web`.
const POLICY: &str = "p, everyone, applications, get, */*, allow
p, everyone, projects, get, *, allow
p, tenant, projects, get, *, allow
p, tenant, applications, get, */ui-api, allow
p, tenant, applications, get, */ui-web, allow";

/// Keeps the replies that the extension gets, by their addresses.
const RECORDER: &str = "window.replies = {};
    const { fetch: realFetch, EventSource: RealSource } = window;
    window.fetch = async (url, ...rest) => {
        const reply = await realFetch(url, ...rest);
        if (String(url).startsWith('api/')) replies[url] = await reply.clone().json();
        return reply;
    };
    window.EventSource = class extends RealSource {
        constructor(url) {
            super(url);
            const events = url.startsWith('api/') ? (replies[url] = []) : [];
            this.addEventListener('message', ({ data }) => events.push(JSON.parse(data)));
        }
    };";

const SENTENCE: &str = "Waits for ui-api, which waits for ui-db, which is syncing";
const BOXES: &str = ".dag-view .shape text";

struct Visitor<'a> {
    page: Page,
    server: &'a ApiServer,
    account: &'a str,
}

impl<'a> Visitor<'a> {
    fn new(server: &'a ApiServer, account: &'a str) -> Self {
        let mut page = Page::for_extension();
        let token = server.token(account);
        let cookie = json!({"name": "argocd.token", "value": token.trim(), "url": server.url()});
        page.call("Network.setCookie", cookie);
        page.visit(&server.url());
        assert!(
            page.evaluate("'extensionsAPI' in window") == true,
            "NOT RUN: this ARGOCD_BIN has no UI in it; pass `--skip ui::`, and see docs/testing.md"
        );
        page.on_load(RECORDER);
        Self {
            page,
            server,
            account,
        }
    }

    fn visit(&mut self, path: &str) {
        self.page.visit(&format!("{}{path}", self.server.url()));
    }

    fn open(&mut self, app: &str) {
        self.visit(&format!("applications/ui-argocd/{app}?view=Dependencies"));
    }

    /// Writes what `tests/views` plays back, if `RECORD_REPLIES` is set.
    fn record(&mut self, apps: &[&str]) {
        if std::env::var_os("RECORD_REPLIES").is_none() {
            return;
        }
        let mut recording = json!({"replies": self.page.evaluate("replies")});
        for app in apps {
            let request = format!("fetch('/api/v1/applications/{app}').then((it) => it.json())");
            let whole = self.page.evaluate(&request);
            let (metadata, status) = (&whole["metadata"], &whole["status"]);
            let operation = &status["operationState"];
            // The rest is of no use to the extension, and has the paths of this run.
            recording["applications"][app] = json!({
                "metadata": {"name": metadata["name"], "namespace": metadata["namespace"]},
                "status": {
                    "sync": {"status": status["sync"]["status"]},
                    "health": status["health"],
                    "conditions": status["conditions"],
                    "resources": status["resources"],
                    "operationState": {
                        "phase": operation["phase"],
                        "syncResult": {"resources": operation["syncResult"]["resources"]},
                    },
                },
            });
        }
        let file = project(&format!("tests/data/extension/{}.json", self.account));
        std::fs::write(file, format!("{recording:#}\n")).unwrap();
    }
}

fn start(name: &str) -> (Instance, ApiServer) {
    let accounts = json!({"accounts.everyone": "apiKey", "accounts.tenant": "apiKey"});
    let argo_cd = Instance::new(name, &accounts);
    ApiServer::add_extension();
    let server = ApiServer::start(&argo_cd, POLICY);
    (argo_cd, server)
}

fn database(version: u32, main: Value) -> [Value; 4] {
    let settings = |name: &str| object(name).with("data.version", version.to_string());
    [
        object("Job/backup").hook("PreSync"),
        settings("ConfigMap/settings").in_wave(-1),
        main,
        settings("ConfigMap/ready").in_wave(1),
    ]
}

#[test]
#[ignore = "needs Argo CD"]
fn a_wait_is_seen_in_the_list_the_parent_the_status_bar_and_the_view() {
    let (argo_cd, server) = &start("ui");
    let _controller = argo_cd.start_controller();
    let [db, api, web] = chain("ui", ["db", "api", "web"]).map(|app| argo_cd.adopt(app));
    let db = db.holding(&database(1, release(1)));
    let other = |name| argo_cd.adopt(member(name, &db.repository));
    let billing = other("ui-billing").declares("depends-on", "ui-api");
    let manifests = [&db, &api, &web, &billing].map(|app| app.manifest.clone());
    let [root] = install([other("ui-root").holding(&manifests)]);
    web.until_synced_and_healthy();
    db.stage(&database(2, broken(2)));
    api.stage(&[release(2)]);
    web.push(&[release(2)]);
    api.waits_for(&db, "is syncing");
    db.until(|app| app["status"]["health"]["status"] == "Progressing");

    let mut everyone = Visitor::new(server, "everyone");
    everyone.open("ui-web");
    let page = &mut everyone.page;
    page.until_texts(".dag-status .dag-line", &[SENTENCE]);
    page.until_texts(".dag-view .cause .name", &["ui-db"]);
    page.until_texts(".dag-wave header", &["Wave 0 queued"]);
    if !is_older_than([3, 5]) {
        page.until_texts(".application-notice__content", &[SENTENCE]);
    }
    let right = "document.querySelector('.dag-status').getBoundingClientRect().right";
    assert_eq!(page.evaluate(&format!("{right} < innerWidth")), true);
    page.screenshot("ui-held");
    everyone.record(&["ui-db", "ui-api", "ui-web", "ui-root"]);

    let page = &mut everyone.page;
    page.evaluate("window.isSameDocument = true");
    page.click(".dag-view .name", "ui-db");
    page.until_texts(".dag-view .chosen .name", &["ui-db"]);
    page.until_texts(".dag-status a", &["Holds up 2 apps"]);
    let waves = [
        "PreSync wave 0 done",
        "Wave -1 done",
        "Wave 0 running",
        "Wave 1 queued",
    ];
    page.until_texts(".dag-wave header", &waves);
    assert_eq!(page.evaluate("window.isSameDocument"), true);
    page.screenshot("ui-cause");
    page.back();
    page.until_texts(".dag-view .chosen .name", &["ui-web"]);

    // A node's panel stays as it was when it opened.
    let wait = "Waits for ui-db, which is syncing";
    let tree = "fetch('api/v1/applications/ui-root/resource-tree').then((it) => it.text())";
    page.wait_until(&format!("{tree}.then((it) => it.includes('{wait}'))"));
    let node = "view=tree&node=argoproj.io/Application/ui-argocd/ui-api/0";
    everyone.visit(&format!("applications/ui-argocd/{}?{node}", root.name));
    let page = &mut everyone.page;
    page.wait_until(&format!(
        "document.body.textContent.includes('DETAILS{wait}')"
    ));
    page.screenshot("ui-parent");
    assert_eq!(page.texts(".dag-status"), [""; 0], "it is in no graph");
    if !is_older_than([3, 5]) {
        everyone.visit("applications");
        let icons = "document.querySelectorAll('.applications-list__entry .fa-clock').length";
        everyone.page.wait_until(&format!("{icons} === 2"));
        everyone.page.screenshot("ui-list");
    }

    let mut tenant = Visitor::new(server, "tenant");
    let dark = "JSON.stringify({ version: 5, theme: 'dark' })";
    tenant
        .page
        .on_load(&format!("localStorage.view_preferences = {dark}"));
    tenant.open("ui-api");
    let boxes = [
        ["1 app", "that you may not see · the cause"],
        ["ui-api", "… held"],
        ["ui-web", "… held"],
        ["1 app", "that you may not see"],
    ];
    tenant.page.until_texts(BOXES, &boxes.concat());
    let shown = tenant
        .page
        .evaluate("[...document.querySelectorAll('.dag-ui')].map((it) => it.outerHTML)");
    assert!(!shown.to_string().contains("ui-db") && !shown.to_string().contains("ui-billing"));
    assert_eq!(tenant.page.texts(".theme-dark .dag-view h3").len(), 2);
    tenant.page.screenshot("ui-tenant");
    tenant.record(&["ui-api", "ui-web"]);

    everyone.open("ui-web");
    let page = &mut everyone.page;
    page.until_texts(".dag-status a", &["Held"]);
    server.during_outage(|| page.wait_until("texts('.dag-view p.dag-failed').length === 1"));
    db.push(&database(3, release(3)));
    db.patch(&json!({"status": {"operationState": {"phase": "Terminating"}}}));
    web.rolled_out(2);
    page.until_texts(".dag-view .kind", &["✓ Synced, Healthy"; 3]);
    page.until_texts(".dag-status a", &["Not held"]);
    page.until_texts(".application-notice__content", &[]);
}

/// 1,000 apps depend on one whose rollout never ends. Every tenth has no source, and every hundredth is
/// held. The rest are synced by hand.
#[test]
#[ignore = "needs Argo CD"]
fn benchmark_the_view_among_a_thousand_apps() {
    let (argo_cd, server) = &start("crowd");
    let _controller = argo_cd.start_controller();
    let [db, model] = chain("crowd", ["db", "model"]).map(|app| argo_cd.adopt(app));
    let db = db.holding(&[broken(1)]).create();
    for number in 0..1000 {
        let mut app = model.manifest.clone();
        app["metadata"]["name"] = format!("app-{number}").into();
        if number % 10 == 1 {
            app["spec"]["source"]["path"] = "absent".into();
        }
        if number % 100 != 0 {
            app["spec"]["syncPolicy"] = Value::Null;
        }
        cluster().api.create(&app);
    }
    db.shows("DependencyGraph", r#""dependents":1000"#);

    let mut visitor = Visitor::new(server, "everyone");
    visitor.visit("applications/crowd-argocd/crowd-db?view=Dependencies");
    eventually(|| {
        let shown = visitor.page.texts(".dag-status a, .unnamed");
        let is_complete = shown == ["Holds up 10 apps"];
        is_complete.then_some(()).ok_or(shown.concat())
    });
    visitor.page.screenshot("ui-crowd");
    let mut seconds_until = |path: &str, selector: &str| {
        let start = Instant::now();
        visitor.visit(path);
        let is_there = format!("texts('{selector}').length > 0");
        visitor.page.wait_until(&is_there);
        start.elapsed().as_secs_f64()
    };
    for _ in 0..5 {
        let list = seconds_until("applications", ".applications-list__entry");
        let page = "applications/crowd-argocd/crowd-db";
        let tree = seconds_until(
            &format!("{page}?view=tree"),
            ".application-resource-tree__node",
        );
        let view = seconds_until(&format!("{page}?view=Dependencies"), ".dag-view .pile");
        let ratio = view / list;
        println!("list {list:.2} s, tree {tree:.2} s, view {view:.2} s: {ratio:.2} times the list");
    }
}
