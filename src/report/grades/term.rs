//! A term's sheet, in each format and as the files of a folder.

use std::io::{self, Write};

use serde::Serialize;

use super::workbook::Workbook;
use super::{Value, csv, xlsx};
use crate::base::message::Remarks;
use crate::base::text;
use crate::class::term::{Term, TermRow};
use crate::record::{Author, FORMAT, ResultsFolder, UPLOAD_FILE};
use crate::report::upload::{self, Filled};

type Writer<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

fn header(term: &Term) -> Vec<String> {
    let labs = term.labs.iter().map(|lab| lab.name.as_str());
    let ends = ["total"].into_iter().chain(term.maxima_differ().then_some("max_total"));
    ["student", "name"].into_iter().chain(labs).chain(ends).map(String::from).collect()
}

fn rows(term: &Term) -> impl Iterator<Item = Vec<Value>> {
    let has_maxima = term.maxima_differ();
    term.students.iter().map(move |row: &TermRow| {
        let mut values = vec![row.id.as_str().into(), row.name.as_str().into()];
        values.extend(row.grades.iter().zip(&term.labs).map(|(it, lab)| match it.excused {
            true => "EX".into(),
            false => Value::OutOf(it.grade, lab.max_total),
        }));
        values.push(Value::OutOf(row.total, row.max_total));
        values.extend(has_maxima.then(|| Value::Number(row.total.and(Some(row.max_total)))));
        values
    })
}

pub fn write_csv(term: &Term, out: &mut dyn Write) -> io::Result<()> {
    csv::write_table(&header(term), &mut rows(term), false, out)
}

pub fn write_json(term: &Term, out: &mut dyn Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Document<'a> {
        format: u32,
        command: &'a str,
        #[serde(flatten)]
        term: &'a Term,
    }
    serde_json::to_writer_pretty(&mut *out, &Document { format: FORMAT, command: "total", term })?;
    writeln!(out)
}

fn write_workbook(term: &Term, out: &mut dyn Write) -> io::Result<()> {
    let (mut workbook, header) = (Workbook::new()?, header(term));
    workbook.add("Grades", &Vec::from_iter(header.iter().map(String::as_str)), &mut rows(term))?;
    workbook.add(
        "Attention",
        &xlsx::ATTENTION_TITLES,
        &mut xlsx::attention_rows(&term.attention),
    )?;
    workbook.finish(out)
}

/// As in a lab's folder, a file that someone edited is copied first.
pub fn save(term: &Term, folder: &ResultsFolder, remarks: Remarks) -> io::Result<()> {
    let sheet = term.upload.as_ref().map(|(sheet, _)| sheet);
    let filled = term.upload.as_ref().map(|(sheet, grades)| {
        Filled::new(sheet, &grades.iter().map(|(id, &it)| (id.as_str(), it)).collect(), &|_| None)
    });
    let files: [(&str, bool, Writer); 4] = [
        ("grades.csv", true, &|out| csv::write_table(&header(term), &mut rows(term), true, out)),
        ("grades.xlsx", true, &|out| write_workbook(term, out)),
        (UPLOAD_FILE, sheet.is_some(), &|out| filled.iter().try_for_each(|it| it.write(out))),
        (upload::ZIP_FILE, sheet.is_some_and(upload::needs_zip), &|out| {
            filled.iter().try_for_each(|it| it.write_zip(out))
        }),
    ];
    let ledger = folder.ledger();
    let is_edited = |name: &&str| ledger.author(name).is_some_and(|it| it != Author::Judge);
    let edited: Vec<_> = files.iter().filter(|it| it.1).map(|it| it.0).filter(is_edited).collect();
    if !edited.is_empty() {
        let (kept, names) = (ledger.keep(&edited)?, text::list(&edited));
        (remarks.warn)(&format!(
            "edited, and now overwritten: {names}. A copy is kept in {}",
            kept.display()
        ));
    }
    for (name, is_wanted, write) in files {
        if is_wanted {
            ledger.replace(name, write)?;
        } else if ledger.author(name).is_some() {
            (remarks.note)(&format!(
                "{name} still holds the earlier grades; pass --roster to fill it in again"
            ));
        }
    }
    if let Some(advice) = sheet.and_then(|it| upload::advice(it, folder.path())) {
        (remarks.note)(&advice);
    }
    ledger.settle()
}
