//! What else decides a cell: times in every form, zones, extensions, special cells, maxima and
//! missing libraries.

use jiff::ToSpan;
use jiff::civil::{DateTime, date};
use proptest::prelude::*;
use proptest::sample::select;

use super::{Download, PEOPLE, TESTS};

/// New York changes its clocks in the night after.
const DUE: DateTime = date(2026, 3, 7).at(20, 0, 0, 0);
const PERCENT_PER_DAY: f64 = 15.0;
const MOST_PERCENT: f64 = 40.0;
const CUTOFF_DAYS: i64 = 5;
pub const BONUS: f64 = 90.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    /// For `strftime`, in the class's zone.
    Local(&'static str),
    Utc(&'static str),
    Unclear(&'static str),
}

const FORMS: [Form; 14] = [
    Form::Local("%A, %-d %B %Y, %-I:%M %p"),
    Form::Local("%b %-d, %Y %-I:%M %p"),
    Form::Local("%Y년 %-m월 %-d일 %p %-I:%M:%S"),
    Form::Local("%-d de marzo de %Y, %-I:%M %P"),
    Form::Local("%-d. maaliskuuta %Y, klo %H.%M"),
    Form::Local("%d.%m.%Y %H:%M"),
    Form::Local("%F %T"),
    Form::Local("%FT%T%:z"),
    Form::Local("%F %T %z"),
    Form::Utc("%FT%TZ"),
    Form::Utc("%F %T UTC"),
    Form::Unclear("%-m/%-d/%Y %-H:%M"),
    Form::Unclear("%-d %B %Y, %-I:%M o'r gloch"),
    Form::Unclear(""),
];

#[derive(Clone, Debug)]
struct Own {
    handed_in: DateTime,
    form: Form,
    /// It may lie before the class's due time.
    extension: Option<DateTime>,
    is_excused: bool,
    has_bonus: bool,
}

#[derive(Clone, Debug)]
pub struct Circumstances {
    zone: &'static str,
    maximum: f64,
    states_out_of: bool,
    /// The teacher adds times even where the download has its own.
    adds_times: bool,
    /// The program that would pass so many tests needs a library that is not installed.
    pub lacks_library: Option<usize>,
    people: Vec<Own>,
}

/// What one row's cell must hold.
#[derive(Debug)]
pub struct Expected {
    /// `None` if it must stay as it was.
    pub grade: Option<f64>,
    /// Its time may be unclear.
    pub may_wait: bool,
    pub needs_notice: bool,
}

prop_compose! {
    fn any_own()(
        day in 6..15i8, (hour, minute) in select(vec![(9, 4), (19, 30), (20, 30)]),
        form in select(FORMS.to_vec()), extension in select(vec![None, None, Some(-2), Some(3)]),
        is_excused in prop::bool::weighted(0.15), has_bonus in prop::bool::weighted(0.3),
    ) -> Own {
        let (handed_in, extension) = (date(2026, 3, day).at(hour, minute, 0, 0), extension.map(|it| DUE + it.days()));
        Own { handed_in, form, extension, is_excused, has_bonus }
    }
}

prop_compose! {
    pub fn any()(
        zone in select(vec!["America/New_York", "Asia/Seoul", "Europe/Berlin"]),
        maximum in select(vec![5.0, 14.0, 250.0]), states_out_of in prop::bool::weighted(0.8),
        lacks_library in proptest::option::weighted(0.4, 1..4usize),
        adds_times: bool, mut people in proptest::collection::vec(any_own(), PEOPLE),
    ) -> Circumstances {
        // The first student, who always has work, always has a time too.
        people[0].form = FORMS[0];
        Circumstances { zone, maximum, states_out_of, adds_times, lacks_library, people }
    }
}

impl Own {
    fn written_time(&self, zone: &str) -> String {
        let time = self.handed_in.in_tz(zone).unwrap();
        let written = match self.form {
            Form::Local(form) | Form::Unclear(form) => time.strftime(form).to_string(),
            Form::Utc(form) => time.in_tz("UTC").unwrap().strftime(form).to_string(),
        };
        written
            .replace("일 PM", "일 오후")
            .replace("일 AM", "일 오전")
            .replace(" pm", " p.\u{a0}m.")
    }
}

impl Download {
    fn column(&self, titles: &[&str]) -> Option<usize> {
        self.head.iter().find_map(|row| row.iter().position(|it| titles.contains(&&**it)))
    }

    fn is_moodles(&self) -> bool {
        self.column(&["Identifier", "Tunniste"]).is_some()
    }
}

impl Circumstances {
    pub fn assignment(&self) -> String {
        let out_of =
            if self.states_out_of { format!("out_of = {}", self.maximum) } else { "".into() };
        format!(
            "due = {DUE}\ntime_zone = '{}'\n{out_of}\n[late]\npercent_per_day = {PERCENT_PER_DAY}\n\
             most_percent = {MOST_PERCENT}\ncutoff = '{CUTOFF_DAYS}d'\n",
            self.zone
        )
    }

    /// `ids` are those of the rows. Moodle's worksheet has the extensions itself.
    pub fn decisions(&self, download: &Download, ids: &[&str]) -> String {
        let rows = self.people.iter().zip(ids).map(|(own, id)| {
            let due = own.extension.filter(|_| download.column(&["Status"]).is_none());
            let due = due.map(|it| it.to_string()).unwrap_or_default();
            format!("{id},{},{due}\n", if own.has_bonus { BONUS.to_string() } else { "".into() })
        });
        format!("student,adjust,due\n{}", String::from_iter(rows))
    }

    /// Writes them into the sheet.
    pub fn apply(&self, download: &mut Download) -> Vec<Expected> {
        let (maximum, is_moodles) = (self.maximum, download.is_moodles());
        let rows = download.rows.iter_mut().map(|it| &mut it.0);
        for cell in download.head.iter_mut().chain(rows).flatten() {
            for stated in ["14.00", "14,00", "Pts: 14", "Points:14"] {
                *cell = cell.replace(stated, &stated.replace("14", &maximum.to_string()));
            }
        }
        let uses_sheet = self.adds_times || download.times.is_empty();
        let time_column = download.column(&["Palautettu", "Submission date"]);
        if uses_sheet && time_column.is_none() {
            let title = if is_moodles { "Last modified (submission)" } else { "Submitted at" };
            download.head[0].push(title.to_owned());
        }
        let status = download.column(&["Status"]);
        let is_list = download.head[0][0] == "login";
        let is_capped = is_moodles || download.column(&["OrgDefinedId"]).is_some();
        let has_maximum = download.has_maximum || self.states_out_of;
        let mut all = Vec::new();
        for (nth, ((row, passes), own)) in download.rows.iter_mut().zip(&self.people).enumerate() {
            let (has_work, is_excused) = (*passes > 0, own.is_excused && !is_moodles);
            let written = if has_work { own.written_time(self.zone) } else { String::new() };
            match time_column {
                Some(column) if has_work => row[column] = written,
                None if uses_sheet => row.push(written),
                _ => {}
            }
            if let Some((column, due)) = status.zip(own.extension).filter(|_| has_work) {
                row[column] +=
                    &due.strftime(" - Extension granted until: %-d %B %Y, %H:%M").to_string();
                if own.handed_in > due {
                    row[column] += &format!(
                        " - {} hours late",
                        own.handed_in.duration_since(due).as_hours() + 1
                    );
                }
            }
            if is_excused {
                "EX".clone_into(&mut row[download.grade_column]);
            }

            let is_from_sheet = uses_sheet && !matches!(own.form, Form::Unclear(_));
            let from_download = download.times.get(nth).copied();
            let is_unclear = uses_sheet && matches!(own.form, Form::Unclear(_));
            let time = match own.form {
                Form::Unclear("") => from_download.unwrap_or(own.handed_in),
                _ if is_from_sheet || is_unclear => own.handed_in,
                _ => from_download.unwrap(),
            };
            let due = own.extension.map_or(DUE, |it| it.max(DUE));
            let days = (time.duration_since(due).as_secs_f64() / 86_400.0).ceil().max(0.0);
            let cut = if days > CUTOFF_DAYS as f64 {
                100.0
            } else {
                (days * PERCENT_PER_DAY).min(MOST_PERCENT)
            };
            let total = *passes as f64 / TESTS as f64 * (100.0 - cut)
                + if own.has_bonus { BONUS } else { 0.0 };
            let is_cut = is_capped && total > 100.0;
            let grade = if is_cut { 100.0 } else { total }
                * if has_maximum { maximum / 100.0 } else { 1.0 };
            let is_kept =
                is_excused || self.lacks_library == Some(*passes) || !has_maximum && !is_list;
            all.push(Expected {
                grade: (!is_kept).then_some(grade),
                may_wait: is_unclear && has_work,
                needs_notice: is_kept || is_cut,
            });
        }
        all
    }
}
