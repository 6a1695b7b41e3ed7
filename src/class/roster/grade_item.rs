//! The titles by which a gradebook names the column of one assignment.

use crate::record::Lms;

/// Blackboard's ways to show a grade other than as points.
const OTHER_DISPLAYS: [&str; 4] = ["Percentage", "Letter", "Text", "Complete/Incomplete"];

#[derive(Debug, PartialEq)]
pub struct GradeItem<'a> {
    pub lms: Lms,
    /// The assignment's own title.
    pub name: &'a str,
    /// Canvas has it in a row instead.
    pub maximum: Option<String>,
    /// The LMS works it out from other columns.
    pub is_calculated: bool,
    pub takes_points: bool,
}

impl<'a> GradeItem<'a> {
    pub fn of(title: &'a str) -> Option<Self> {
        blackboard(title).or_else(|| brightspace(title)).or_else(|| canvas(title))
    }

    fn new(lms: Lms, name: &'a str) -> Self {
        Self { lms, name: name.trim(), maximum: None, is_calculated: false, takes_points: true }
    }
}

/// `Lab 2 (3301)`
fn canvas(title: &str) -> Option<GradeItem<'_>> {
    let (name, id) = title.strip_suffix(')')?.rsplit_once('(')?;
    id.parse::<u64>().is_ok().then(|| GradeItem::new(Lms::Canvas, name))
}

/// `Lab 2 [Total Pts: 20 Score] |664001`, with the words in any language.
fn blackboard(title: &str) -> Option<GradeItem<'_>> {
    let (name, rest) = title.rsplit_once('[')?;
    let (inside, id) = rest.split_once(']')?;
    let (words, worth) = inside.split_once([':', '：'])?;
    let is_english = words.eq_ignore_ascii_case("Total Pts");
    let has_id = id.trim().strip_prefix('|').is_some_and(|it| it.parse::<u64>().is_ok());
    let maximum = worth.split_whitespace().find(|it| super::has_digit(it))?;
    (is_english || has_id).then(|| GradeItem {
        maximum: Some(if is_english { maximum.replace(',', "") } else { maximum.to_owned() }),
        // As in `up to 100`.
        is_calculated: !worth.trim_start().starts_with(maximum),
        takes_points: !OTHER_DISPLAYS.iter().any(|it| worth.ends_with(it)),
        ..GradeItem::new(Lms::Blackboard, name)
    })
}

/// `Lab 2 Points Grade <Numeric MaxPoints:20 Weight:5>`
fn brightspace(title: &str) -> Option<GradeItem<'_>> {
    let lower = title.to_ascii_lowercase();
    let (name, details) = lower.split_once(" points grade")?;
    let (name, details) = (&title[..name.len()], details.trim());
    let maximum = details.split_once("maxpoints:").and_then(|(_, it)| it.split([' ', '>']).next());
    (details.is_empty() || details.starts_with('<')).then(|| GradeItem {
        maximum: maximum.map(str::to_owned),
        ..GradeItem::new(Lms::Brightspace, name)
    })
}
