//! Declarations that can't hold.

use super::releases::*;
use crate::harness::*;

#[test]
#[ignore = "needs Argo CD"]
fn a_fault_is_shown_on_its_app_and_stops_no_other() {
    let repository = Repository::new("fault");
    let app =
        |name: &str, key, value| member(&format!("fault-{name}"), &repository).declares(key, value);
    let faulty = [
        (
            app("hen", "depends-on", "fault-egg"),
            "dependency cycle: Application/fault-",
        ),
        (
            app("egg", "depends-on", "fault-hen"),
            "dependency cycle: Application/fault-",
        ),
        (
            app("typo", "depends-on", "fault-bsae"),
            "did you mean `Application/fault-base`",
        ),
        (
            app("nothing", "depends-on", "Widget/fault-base"),
            "which is no Application",
        ),
        (app("space", "depends-on", "fault base"), "holds a space"),
        (
            app("selector", "depends-on-labels", "a in b"),
            "invalid `depends-on-labels`",
        ),
    ];
    let base = app("base", "depends-on", "fault-absent?, Secret/of-the-parent");
    let sound = app("sound", "depends-on", "fault-base");
    repository.commit();
    for (app, _) in &faulty {
        cluster().api.create(&app.manifest);
    }
    let [base, sound] = install([base, sound]);
    assert_in_order!(base.rolled_out(1), sound.applied(1));
    for (app, words) in &faulty {
        app.shows("DependencyError", words);
        app.shows("DependencyWait", "is fixed");
        assert!(!app.has_applied(1));
    }

    let [(hen, _), (egg, _), (typo, _), ..] = &faulty;
    egg.patch(&json!({}).needs(&base.name));
    assert_in_order!(egg.rolled_out(1), hen.applied(1));
    typo.patch(&json!({}).dag("hold", "false"));
    typo.rolled_out(1);
}
