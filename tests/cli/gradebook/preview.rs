//! The grades that the page shows while the teacher types are those that the judge will give.

use serde_json::json;

use super::cases;
use crate::common::{Outcome, Workspace};

#[test]
#[ignore = "needs node"]
fn typing_any_case_of_the_table_into_the_page_shows_its_grades() {
    let classes = cases::classes().into_iter().map(|class| {
        let files = Workspace::new();
        files.write("assignment.toml", &class.assignment);
        let cases = class.cases.iter().map(|case| {
            files.write("decisions.csv", case.decisions_file());
            files.write("more.csv", case.marks_file());
            let sheets = ["--decisions", "decisions.csv", "--decisions", "more.csv"];
            let drawn = files.report(&class.record(), &[&sheets[..], &["--format", "html"]].concat());
            json!({"decisions": (&case.decisions, &case.marks), "grades": case.grades, "page": drawn.stdout})
        });
        json!({"about": class.about, "cases": Vec::from_iter(cases)})
    });
    let files = Workspace::new();
    files.write("classes.json", json!(Vec::from_iter(classes)).to_string());
    files.write("preview.cjs", include_str!("preview.cjs"));
    Outcome::of(files.program("node").args(["preview.cjs", "classes.json"])).exits(0);
}
