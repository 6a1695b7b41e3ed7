//! Compares an output with its answer, in the light of what was typed to the program.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};

use super::Ruling;
use crate::base::failure::Failure;
use crate::base::text;
use crate::base::units::ByteSize;
use crate::base::verdict::Verdict;
use crate::compare::{self, Dialogue, Difference, LONGEST_RIVAL_BYTES, Mode, Rule, Screen};
use crate::engine::Case;
use crate::problem::{AfterInput, Data};

/// A larger input is no dialogue.
pub const LARGEST_TYPED_INPUT: ByteSize = ByteSize::mib(16);
const LARGEST_SAMPLE_RUN: ByteSize = ByteSize::kib(16);
/// Of an output that is shown, the rest is not read.
const BYTES_SHOWN_FROM: u64 = 4 << 20;

impl<'a> Case<'a> {
    /// The input as it is typed. It is empty if there is too much.
    pub(in crate::engine) fn typed(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        // A file that cannot be read is reported when it is given to the program.
        if self.input.size() <= LARGEST_TYPED_INPUT && self.input.copy_to(&mut bytes).is_ok() {
            let lacks_enter = bytes.last().is_some_and(|&byte| byte != b'\n');
            bytes.extend((lacks_enter && self.needs_typing()).then_some(b'\n'));
        }
        bytes
    }

    /// Whether its verdict would be wrong if the input were handed over whole.
    pub(in crate::engine) fn needs_typing(&self) -> bool {
        self.echo || self.after_input == Some(AfterInput::Stop)
    }

    pub(in crate::engine) fn rivals(&self) -> Vec<&'a [u8]> {
        match self.rule.reads_dialogue() {
            true => self.answers.rivals_of(&self.rule, &self.answer.start(LONGEST_RIVAL_BYTES + 1)),
            false => Vec::new(),
        }
    }

    /// The output, with the input in it if the problem asks for that. It is rewound.
    pub(in crate::engine) fn echoed(&self, output: &mut File, waits: &[u64]) -> io::Result<File> {
        if !self.echo {
            return output.rewind().and_then(|()| output.try_clone());
        }
        let dialogue = Dialogue { input: &self.typed(), waits, rivals: &[] };
        Data::Bytes(&dialogue.echoed(&read(output, u64::MAX)?).0).sealed()
    }

    /// `None` if the program never waited for input.
    pub(in crate::engine) fn screen(
        &self,
        output: &mut File,
        waits: &[u64],
        difference: Option<u64>,
    ) -> io::Result<Option<Screen>> {
        if waits.is_empty() {
            return Ok(None);
        }
        let dialogue = Dialogue { input: &self.typed(), waits, rivals: &[] };
        let (output, is_lenient) = (read(output, BYTES_SHOWN_FROM)?, self.rule.is_lenient());
        Ok(Some(Screen::of(&output, dialogue, is_lenient, difference, self.echo)))
    }

    pub(super) fn compare(&self, output: &mut File, waits: &[u64]) -> Result<Ruling, Failure> {
        let Some(difference) = self.difference(output, waits)? else {
            return Ok(Ruling::new(Verdict::Ac, ""));
        };
        for other in &self.test.other_answers {
            output.rewind()?;
            if (Case { answer: Data::Bytes(other.as_bytes()), ..*self })
                .difference(output, waits)?
                .is_none()
            {
                return Ok(Ruling::new(Verdict::Ac, ""));
            }
        }
        let screen = self.screen(output, waits, difference.offset)?;
        let mut decision = Ruling::of_difference(difference);
        if let others @ 1.. = self.test.other_answers.len() {
            let others = text::count(others, "other output");
            decision.message = decision
                .message
                .hint(format!("it does not match the {others} that the test accepts either"));
        }
        if !self.echo && self.is_sample_run_of(output)? {
            let hint = "the answer is this output with the input typed into it: put echo = true in problem.toml";
            decision.message = decision.message.staff_hint(hint);
        }
        decision.evidence.screen = screen;
        Ok(decision)
    }

    /// Whether the answer's characters are just those of the input and of an output with words.
    fn is_sample_run_of(&self, output: &mut File) -> io::Result<bool> {
        if self.answer.size() > LARGEST_SAMPLE_RUN {
            return Ok(false);
        }
        let most = LARGEST_SAMPLE_RUN.as_bytes();
        let [input, answer] = [self.input, self.answer].map(|it| it.start(most as usize));
        let output = read(output, most)?;
        let characters = |mut text: Vec<u8>| {
            text.retain(|byte| !byte.is_ascii_whitespace());
            text.sort_unstable();
            text
        };
        Ok(!input.trim_ascii().is_empty()
            && output.iter().any(u8::is_ascii_alphabetic)
            && characters([input, output].concat()) == characters(answer))
    }

    fn difference_in_classroom(&self, output: &mut File) -> Result<Option<Difference>, Failure> {
        let whole =
            [self.answer.start(self.answer.size().as_bytes() as usize), read(output, u64::MAX)?];
        let [sought, printed] = whole.map(|it| String::from_utf8_lossy(&it).replace("\r\n", "\n"));
        let under = |rule: Rule| {
            compare::compare(&rule, &mut Cursor::new(&sought), &mut Cursor::new(printed.trim()))
        };
        match self.rule.mode() {
            Mode::Contains if printed.contains(&sought) => Ok(None),
            // Ours explains more, but overlooks some differences that Classroom does not.
            Mode::Contains => {
                under(self.rule)?.map_or_else(|| under(Rule::exact()), |it| Ok(Some(it)))
            }
            _ => under(self.rule),
        }
    }

    fn difference(&self, output: &mut File, waits: &[u64]) -> Result<Option<Difference>, Failure> {
        let (rule, answer) = (&self.rule, &mut self.answer.open()?);
        if self.test.line.as_ref().is_some_and(|it| it.is_classrooms) {
            return self.difference_in_classroom(output);
        }
        if !self.echo && !rule.reads_dialogue() {
            return compare::compare(rule, answer, output);
        }
        let dialogue = Dialogue { input: &self.typed(), waits, rivals: &self.rivals() };
        // Under `echo`, a lenient answer may be a sample run or only the results.
        if rule.reads_dialogue() {
            let difference = compare::compare_in(rule, answer, output, dialogue)?;
            if difference.is_none() || !self.echo {
                return Ok(difference);
            }
        }
        let (echoed, waits) = dialogue.echoed(&read(output, u64::MAX)?);
        let dialogue = Dialogue { waits: &waits, ..dialogue };
        compare::compare_in(rule, answer, &mut Cursor::new(echoed), dialogue)
    }
}

fn read(output: &mut File, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    output.rewind()?;
    output.take(most).read_to_end(&mut bytes)?;
    output.rewind().map(|()| bytes)
}
