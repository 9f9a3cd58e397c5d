//! Tests of whole sets.

mod common;
mod findings;
mod limits;
mod recorded;

#[test]
#[ignore = "needs SET_SUITES, which tests/sets describes"]
fn other_sets_give_the_controllers_apps() {
    let suites =
        std::fs::read_dir(std::env::var_os("SET_SUITES").expect("set SET_SUITES")).unwrap();
    let counts: Vec<usize> = suites
        .map(|suite| recorded::differences(&suite.unwrap().path()))
        .collect();
    assert_eq!(counts.into_iter().max(), Some(0));
}
