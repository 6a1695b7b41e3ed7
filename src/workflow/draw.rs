//! Where new inputs come from: generators if there are any, and the shape of the tests.

use std::io::Read;

use crate::base::failure::Failure;
use crate::base::random::Random;
use crate::engine::{Case, Engine, ValidatorOutcome, Validators};
use crate::inputs::checktestdata::{Extreme, LARGEST};
use crate::inputs::shape::{LARGEST_EXAMPLE_BYTES, Leeway, Probe, Shape, Stretch};
use crate::problem::{Data, Package, Source, Test};

/// Seeds fit a C `int`, as generators read them with `atoi`.
pub const SEED_COUNT: u64 = 1 << 31;
pub const LARGEST_SIZE: u8 = 100;
const SEED: &str = "{seed}";
const SIZE: &str = "{size}";
/// With a generator and a validator, one input in so many still comes from the tests' shape.
const SHAPED_EVERY: u64 = 4;
const LARGEST_RESEEDED_BYTES: u64 = 4 << 20;
/// The shrinker would close up spaces, so those that matter are written as these meanwhile.
const SPACE_STAND_IN: char = '\u{e020}';
const TAB_STAND_IN: char = '\u{e009}';

/// Decides one input. Only a generator has a use for the size.
#[derive(Clone, Copy, Debug)]
pub struct Draw {
    pub seed: u64,
    pub size: u8,
}

/// A new input, before it has an answer.
#[derive(Clone)]
pub struct Draft {
    pub input: Vec<u8>,
    /// The test that lends it arguments, files and comparison, as a position among the models.
    pub model: usize,
    pub stretch: Stretch,
}

impl Draft {
    pub fn new(input: impl Into<Vec<u8>>, model: usize) -> Self {
        Self { input: input.into(), model, stretch: Stretch::default() }
    }

    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.input)
    }
}

struct Generator {
    source: Source,
    /// Its last arguments, with a place for the seed or the size.
    template: Vec<String>,
}

impl Generator {
    /// Unless its own arguments have a place for either, the seed and the size come after them.
    fn new(mut source: Source) -> Self {
        let words = match &mut source {
            Source::Code(code) => &mut code.args,
            Source::Command(words) => words,
            Source::Builtin(..) => &mut Vec::new(),
        };
        let first = words.iter().position(|word| word.contains(SEED) || word.contains(SIZE));
        let template =
            first.map_or_else(|| vec![SEED.into(), SIZE.into()], |at| words.split_off(at));
        Self { source, template }
    }

    fn args(&self, draw: Draw) -> Vec<String> {
        let fill = |word: &String| {
            word.replace(SEED, &(draw.seed % SEED_COUNT).to_string())
                .replace(SIZE, &draw.size.to_string())
        };
        self.template.iter().map(fill).collect()
    }
}

pub struct Inputs<'a> {
    engine: &'a Engine,
    package: &'a Package,
    models: &'a [Test],
    generator: Option<Generator>,
    shapes: Vec<Shape>,
    leeway: Leeway,
    /// The size and position of each model whose own generator takes a seed.
    seeded: Vec<(u64, usize)>,
}

impl<'a> Inputs<'a> {
    /// Until it has learnt from the tests, it draws only from `generator`.
    pub fn new(
        engine: &'a Engine,
        package: &'a Package,
        models: &'a [Test],
        generator: Option<&Source>,
        validators: &Validators,
    ) -> Self {
        let generator = generator.cloned().map(Generator::new);
        let leeway = Leeway { is_validated: validators.any(), landmarks: Vec::new() };
        Self { engine, package, models, generator, leeway, shapes: Vec::new(), seeded: Vec::new() }
    }

    /// `cases` are the models' own, and `constants` are numbers that are worth trying.
    pub fn learn(
        &mut self,
        cases: &[Case],
        validators: &Validators,
        constants: &[i128],
        answer: &dyn Fn(Draft) -> Option<Vec<u8>>,
    ) {
        let examples: Vec<_> = cases
            .iter()
            .zip(self.models)
            .map(
                |(case, model)| {
                    if model.is_model() { example_of(case.input) } else { String::new() }
                },
            )
            .collect();
        let keeps_answer: Probe = &|model, text| {
            let [old, new] = [&examples[model], text].map(|it| answer(Draft::new(it, model)));
            old.is_some() && old == new
        };
        self.shapes =
            Shape::learn(&Vec::from_iter(examples.iter().map(String::as_str)), keeps_answer);
        let landmarks = constants.iter().copied().chain(bounds(cases, validators));
        self.leeway.landmarks = Vec::from_iter(std::collections::BTreeSet::from_iter(landmarks));
        let sizes = cases.iter().map(|case| case.input.size().as_bytes());
        let can_reseed = |model: &Test| !model.stands_alone && model.with_seed(0).is_some();
        self.seeded = sizes.zip(0..).filter(|it| can_reseed(&self.models[it.1])).collect();
    }

    pub fn has_generator(&self) -> bool {
        self.generator.is_some()
    }

    /// Whether the generator is a Checktestdata script.
    pub fn has_script(&self) -> bool {
        self.generator.as_ref().is_some_and(|it| it.source.is_checktestdata())
    }

    pub fn generator_name(&self) -> String {
        self.generator.as_ref().map(|it| self.package.name_of(&it.source)).unwrap_or_default()
    }

    /// The generator's call, as a person would write it. Empty if there is no generator.
    pub fn call(&self, draw: Draw) -> String {
        let Some(generator) = &self.generator else { return String::new() };
        let own = if let Source::Code(code) = &generator.source { &code.args[..] } else { &[] };
        let args = Source::Command([own, &generator.args(draw)].concat());
        format!("{} {args}", self.package.name_of(&generator.source))
    }

    /// `None` if this draw gives nothing. No validator has seen the input yet.
    pub fn draw(&self, draw: Draw) -> Result<Option<Draft>, Failure> {
        let mut random = Random::new(draw.seed, 0);
        let is_shaped = self.generator.is_none() && self.seeded.is_empty()
            || self.leeway.is_validated && draw.seed.is_multiple_of(SHAPED_EVERY);
        if is_shaped && !self.shapes.is_empty() {
            let shape = &self.shapes[random.index(self.shapes.len())];
            return Ok(shape
                .draw(&mut random, &self.leeway)
                .filter(|it| self.models[it.1].is_model())
                .map(|(text, model)| {
                    let stretch = shape.stretch_of(&text).filter(|_| !self.leeway.is_validated);
                    Draft { stretch: stretch.unwrap_or_default(), ..Draft::new(text, model) }
                }));
        }
        if self.has_generator() && (self.seeded.is_empty() || !random.one_in(SHAPED_EVERY as usize))
        {
            return self.generate(draw).map(Some);
        }
        if self.seeded.is_empty() {
            return Ok(None);
        }
        // The smaller of two, since a large input is slow to judge and to shrink.
        let (_, model) = random.pick(&self.seeded).min(random.pick(&self.seeded));
        let seed = (random.next() % SEED_COUNT) as u32;
        let Some(origin) = self.models[model].with_seed(seed) else { return Ok(None) };
        let (file, _) = self.engine.make_anew(self.package, &format!("of seed {seed}"), &origin)?;
        let mut input = Vec::new();
        let length = file.take(LARGEST_RESEEDED_BYTES + 1).read_to_end(&mut input)?;
        Ok((length as u64 <= LARGEST_RESEEDED_BYTES).then(|| Draft::new(input, model)))
    }

    /// An input of the generator's own.
    pub fn generate(&self, draw: Draw) -> Result<Draft, Failure> {
        let args = self.generator.as_ref().map(|it| it.args(draw));
        self.run_generator(args.unwrap_or_default(), &self.call(draw))
    }

    /// One of the script's largest inputs, with each of the `named` variables at its value.
    pub fn extreme(&self, extreme: Extreme, named: &[(String, u64)]) -> Result<Draft, Failure> {
        let presets = named.iter().map(|(name, value)| format!("{name}={value}"));
        let args = [LARGEST.to_owned(), extreme.to_string()].into_iter().chain(presets);
        self.run_generator(args.collect(), &self.generator_name())
    }

    fn run_generator(&self, mut args: Vec<String>, call: &str) -> Result<Draft, Failure> {
        let model = self.models.iter().position(Test::is_model).unwrap_or(0);
        let generator = self.generator.as_ref().ok_or(Failure::problem("there is no generator"))?;
        let source = &generator.source;
        let is_script = source.is_checktestdata();
        if is_script && self.package.programs.validators.iter().any(|it| it.source == *source) {
            let group = self.models.get(model).and_then(|it| it.constraints.first());
            args.extend(group.into_iter().flat_map(|it| it.validator_args.clone()));
        }
        let program = self.engine.required_tool("generator", source)?;
        let run = self.engine.run_tool(self.package, &program, &args, Data::Bytes(&[]), &[])?;
        let complaint = match run.facts.succeeded() {
            false => run.complaint(),
            true => match run.into_output()? {
                Ok(input) if !input.is_empty() => return Ok(Draft::new(input, model)),
                Ok(_) => "printed nothing".to_owned(),
                Err(complaint) => complaint,
            },
        };
        let message = format!("the generator, called as `{call}`, {complaint}");
        Err(Failure::problem(message).staff_hint(match is_script {
            true => "A script cannot make every kind of input. Name a generator with --gen, or with `generator` in problem.toml.",
            false => "It gets a seed and a size from 1 to 100, and must print one input.",
        }))
    }

    /// `None` if nothing could tell whether an edit of the input keeps to the problem's rules.
    pub fn editor<'e>(&'e self, original: &'e Draft) -> Option<Editor<'e>> {
        let (text, is_validated) =
            (str::from_utf8(&original.input).ok()?, self.leeway.is_validated);
        let fitting = self.shapes.iter().filter(|shape| shape.stretch_of(text).is_some());
        let shape = fitting.min_by_key(|shape| !shape.examples.contains(&original.model));
        let text = shape.map_or_else(|| text.to_owned(), |it| with_stand_ins(&it.plain(text)));
        (shape.is_some() || is_validated).then_some(Editor { text, original, shape, is_validated })
    }
}

/// Turns an input into a text for the shrinker, and each edit of that back into an input.
pub struct Editor<'a> {
    pub text: String,
    original: &'a Draft,
    shape: Option<&'a Shape>,
    is_validated: bool,
}

impl Editor<'_> {
    /// With no validator, an edit must keep the shape, and go no further beyond the tests.
    pub fn draft(&self, edited: &str) -> Option<Draft> {
        let Some(shape) = self.shape else { return Some(Draft::new(edited, self.original.model)) };
        let text = shape.spelled(&edited.replace(SPACE_STAND_IN, " ").replace(TAB_STAND_IN, "\t"));
        let stretch = match self.is_validated {
            true => shape.keeps_kinds(&text).then(Stretch::default)?,
            false => shape.stretch_of(&text).filter(|it| it.is_within(self.original.stretch))?,
        };
        Some(Draft { stretch, ..Draft::new(text, self.original.model) })
    }
}

/// Empty if the input is too large to learn from, or is not text.
pub fn example_of(input: Data) -> String {
    let bytes =
        Some(input.start(LARGEST_EXAMPLE_BYTES + 1)).filter(|it| it.len() <= LARGEST_EXAMPLE_BYTES);
    bytes.and_then(|it| String::from_utf8(it).ok()).unwrap_or_default()
}

/// The bounds that the validators state.
fn bounds(cases: &[Case], validators: &Validators) -> Vec<i128> {
    let smallest = cases.iter().filter(|it| it.test.is_model()).min_by_key(|it| it.input.size());
    let runs = smallest.and_then(|case| validators.runs(case.input, case.test).ok());
    let stated = runs.into_iter().flatten().flat_map(|run| match run.outcome {
        ValidatorOutcome::Valid(bounds) => bounds,
        ValidatorOutcome::Invalid { .. } => Vec::new(),
    });
    stated.filter_map(|bound| bound.value?.parse().ok()).collect()
}

/// Replaces tabs, and every space but a single one between two other characters.
fn with_stand_ins(text: &str) -> String {
    let characters: Vec<_> = text.chars().collect();
    let is_solid = |at: usize| characters.get(at).is_some_and(|it| !matches!(it, ' ' | '\n'));
    let shown = |(at, &character): (usize, &char)| match character {
        ' ' if !(is_solid(at.wrapping_sub(1)) && is_solid(at + 1)) => SPACE_STAND_IN,
        '\t' => TAB_STAND_IN,
        other => other,
    };
    characters.iter().enumerate().map(shown).collect()
}
