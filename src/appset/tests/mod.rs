//! Tests of whole sets.

mod common;
mod findings;
mod limits;
mod recorded;

#[test]
#[ignore = "needs SET_SUITES, which tests/data/sets describes"]
fn other_sets_give_the_controllers_apps() {
    let suites =
        std::fs::read_dir(std::env::var_os("SET_SUITES").expect("set SET_SUITES")).unwrap();
    let mut counts = Vec::new();
    for suite in suites {
        let suite = suite.unwrap().path();
        for file in recorded::files(&suite) {
            counts.push(recorded::differences(&suite, &file));
        }
    }
    assert_eq!(counts.into_iter().max(), Some(0));
}
