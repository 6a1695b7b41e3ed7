//! Reads `cases.toml`, for the gradebook's unit tests and for the test of the page's preview.

use serde::Deserialize;
use serde_json::{Map, Value, json};

type Fields = Map<String, Value>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Class {
    pub about: String,
    #[serde(default)]
    pub assignment: String,
    problems: Vec<Fields>,
    students: Vec<Student>,
    out_of: Option<f64>,
    #[serde(default)]
    roster: Fields,
    pub cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Student {
    scores: Vec<f64>,
    chosen_file: Option<String>,
    #[serde(default)]
    cell: String,
    #[serde(flatten)]
    fields: Fields,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    #[serde(default)]
    pub decisions: Vec<String>,
    #[serde(default)]
    pub marks: Vec<String>,
    pub grades: Vec<String>,
    #[allow(dead_code, reason = "the page has no upload")]
    pub upload: Option<String>,
}

pub fn classes() -> Vec<Class> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Table {
        class: Vec<Class>,
    }
    toml::from_str::<Table>(include_str!("cases.toml")).unwrap().class
}

impl Class {
    /// As `results.json` would have it.
    pub fn record(&self) -> Value {
        let with = |mut value: Value, fields: &Fields| {
            value.as_object_mut().unwrap().extend(fields.clone());
            value
        };
        let (mut students, mut results, mut cells) = (Vec::new(), Vec::new(), Vec::new());
        for (student, nth) in self.students.iter().zip(1..) {
            let id = format!("s{nth}");
            students.push(with(json!({"id": id}), &student.fields));
            cells.push(json!({"student": id, "maximum": self.out_of, "original": student.cell}));
            assert_eq!(student.scores.len(), self.problems.len(), "{}", self.about);
            for ((fields, score), problem) in self.problems.iter().zip(&student.scores).zip('a'..) {
                let result = json!({
                    "problem": problem, "student": id, "submission": "sol.py", "status": "judged",
                    "verdict": if score.is_nan() { "JE" } else { "WA" },
                    "score": score, "max_score": 100,
                    "chosen_file": student.chosen_file.as_ref().filter(|_| problem == 'a'),
                });
                results.push(with(result, fields));
            }
        }
        json!({
            "format": 1, "command": "grade", "sandbox": "full", "results": results,
            "class": {"students": students, "roster": with(json!({"cells": cells}), &self.roster)},
        })
    }
}

impl Case {
    pub fn decisions_file(&self) -> String {
        format!(
            "student,problem,score,adjust,days_late,file,due,rubric\n{}\n",
            self.decisions.join("\n")
        )
    }

    pub fn marks_file(&self) -> String {
        let header = "id,replaces,student,problem,score,adjust,days_late,rubric,comment";
        format!("{header}\n{}\n", self.marks.join("\n"))
    }
}
