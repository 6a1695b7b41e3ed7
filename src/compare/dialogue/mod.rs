//! What is known of an output beyond its bytes: the input behind it, and where the program waited.

mod escapes;
mod prompts;
mod screen;

pub(super) use escapes::{ESCAPE, without_escapes};
pub(super) use prompts::Prompt;
pub use screen::{Part, Piece, Screen};

#[derive(Clone, Copy, Default)]
pub struct Dialogue<'a> {
    pub input: &'a [u8],
    /// How much of the output there was each time that the program waited: once for each line that
    /// it was given, and perhaps once more. It is empty if the input was handed over whole.
    pub waits: &'a [u64],
    /// The answers of the problem's other tests that this one's could be mistaken for.
    pub rivals: &'a [&'a [u8]],
}

impl<'a> Dialogue<'a> {
    /// For each wait, where it lies in an output of this length, and the line that was typed then.
    fn turns(self, length: usize) -> impl Iterator<Item = (usize, &'a [u8])> {
        let lines = self.input.split_inclusive(|&byte| byte == b'\n');
        // A program can cut its stdout short.
        let places = self.waits.iter().scan(0, move |last, &wait| {
            *last = (wait as usize).clamp(*last, length);
            Some(*last)
        });
        places.zip(lines.chain(std::iter::repeat(&[][..])))
    }

    /// Each line that the program was given, with the first place where its output can repeat it.
    pub(super) fn lines(self, length: usize) -> Vec<(usize, &'a [u8])> {
        match self.waits {
            [] => vec![(0, self.input)],
            _ => self.turns(length).collect(),
        }
    }

    /// The output with each line of input where it was read, and the waits as they lie in that.
    pub fn echoed(self, output: &[u8]) -> (Vec<u8>, Vec<u64>) {
        let (mut echoed, mut waits, mut from) = (Vec::new(), Vec::new(), 0);
        for (at, line) in self.turns(output.len()) {
            echoed.extend(&output[from..at]);
            waits.push(echoed.len() as u64);
            echoed.extend(line);
            from = at;
        }
        echoed.extend(&output[from..]);
        (echoed, waits)
    }

    /// The output without its escape codes and prompts.
    pub fn results(self, output: &[u8]) -> Vec<u8> {
        let (output, waits) = without_escapes(output, self);
        let (mut results, mut from) = (Vec::<u8>::new(), 0);
        for prompt in (Dialogue { waits: &waits, ..self }).prompts(&output) {
            results.extend(&output[from..prompt.wording.start]);
            from = prompt.wording.end;
            // What is printed after a read starts anew.
            if from < output.len() && results.last().is_some_and(|it| !it.is_ascii_whitespace()) {
                results.push(b'\n');
            }
        }
        results.extend(&output[from..]);
        results
    }

    /// Whether the input says anything, rather than only letting a program go on from a pause.
    pub(super) fn has_data(self) -> bool {
        !self.input.trim_ascii().is_empty()
    }
}
