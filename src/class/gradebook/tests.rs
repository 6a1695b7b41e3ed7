#[path = "../../../tests/cli/gradebook/cases.rs"]
mod cases;

use super::*;

fn shown(points: Option<f64>, best: f64) -> String {
    points.map_or("—".to_owned(), |points| rounded(points, best, 2).to_string())
}

fn grades(row: &Row) -> String {
    let cells = row.cells.iter().map(|it| shown(it.grade, it.result.max_score));
    let each = Vec::from_iter(cells.chain(row.manual.iter().map(|it| shown(it.grade, it.worth))));
    format!("{} = {}", each.join(" "), shown(row.total, row.max_total))
}

#[test]
fn each_case_of_the_table_gives_its_grades() {
    for class in cases::classes() {
        let record = serde_json::from_value(class.record()).unwrap();
        for case in &class.cases {
            let policy = Policy {
                assignment: Assignment::parse(&class.assignment).unwrap(),
                sheets: [case.decisions_file(), case.marks_file()]
                    .map(|text| Decisions::parse(&*text).unwrap())
                    .into(),
                ..Policy::default()
            };
            let book = Gradebook::new(&record, &policy).unwrap();
            let about = format!("{}: {:?}", class.about, case.decisions);
            assert_eq!(Vec::from_iter(book.rows.iter().map(grades)), case.grades, "{about}");
            let upload = book.rows.iter().map(|row| book.upload.get(&*row.student.id));
            let upload = Vec::from_iter(upload.map(|it| it.map_or("—".to_owned(), f64::to_string)));
            assert!(case.upload.iter().all(|it| *it == upload.join(" ")), "{about}: {upload:?}");
        }
    }
}
