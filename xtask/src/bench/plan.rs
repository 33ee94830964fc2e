//! Chooses the symbols and edits that both sides get.

use anyhow::{Context, Result, ensure};
use hone_model::{SourceText, Span, TextEdit};
use hone_testkit::Fixture;
use hone_testkit::oracle::Oracle;
use hone_testkit::oracle::requests::{Candidate, CandidateKind, Method, Survey};

use super::Arguments;

/// Symbols are drawn from this many of the most widely mentioned ones of their kind.
const POOL: usize = 20;
const FILES_OF_A_WIDE_RENAME: usize = 150;

pub struct Plan {
    /// What each process is asked first.
    pub first: Candidate,
    pub types: Vec<Candidate>,
    pub methods: Vec<Candidate>,
    pub interfaces: Vec<Candidate>,
    pub renamed: Candidate,
    pub summary: String,
}

impl Plan {
    pub fn new(oracle: &mut Oracle, arguments: &Arguments) -> Result<Self> {
        let (names, samples) = (&arguments.symbols, usize::from(arguments.samples));
        let survey = Survey { seed: arguments.seed, count_of_each_kind: POOL.max(samples + 1), names: names.clone() };
        let overview = oracle.ask(&survey)?;
        let mut pool = overview.candidates;
        pool.retain(|candidate| candidate.user.is_some());
        for name in names {
            ensure!(pool.iter().any(|found| found.name == *name), "{name} is not one type or method that a class uses");
        }
        let is_type = |candidate: &&Candidate| candidate.kind != CandidateKind::Method;
        let named = names.iter().find_map(|name| pool.iter().filter(is_type).find(|found| found.name == *name));
        let wide = pool.iter().filter(is_type).rfind(|candidate| candidate.files >= FILES_OF_A_WIDE_RENAME);
        let renamed = named.or(wide).or(pool.iter().find(is_type)).context("no class uses another type")?.clone();

        fastrand::Rng::with_seed(arguments.seed.into()).shuffle(&mut pool);
        pool.sort_by_key(|candidate| !names.contains(&candidate.name));
        // Each symbol is drawn once, so that every first question is one.
        let mut draw = |is_wanted: &dyn Fn(CandidateKind) -> bool, count: usize| -> Vec<_> {
            pool.extract_if(.., |candidate| is_wanted(candidate.kind)).take(count).collect()
        };
        let types = draw(&|kind| kind != CandidateKind::Method, samples);
        let methods = draw(&|kind| kind == CandidateKind::Method, samples);
        let interfaces = draw(&|kind| kind == CandidateKind::Interface, samples);
        let first = draw(&|kind| kind != CandidateKind::Method, 1).pop().unwrap_or_else(|| renamed.clone());

        let list = |candidates: &[Candidate]| {
            candidates.iter().map(|it| format!("`{}` ({})", it.name, it.files)).collect::<Vec<_>>().join(", ")
        };
        let summary = format!(
            "{} projects, {} files, {} lines; {} cores; SDK {}. Medians of {samples}. Symbols, with the number of \
             files that mention them: first {}; references, search and edits {}; callers {}; implementations {}; \
             rename {}.",
            overview.projects,
            overview.files,
            overview.lines,
            std::thread::available_parallelism()?,
            hone_testkit::sdk().version,
            list(std::slice::from_ref(&first)),
            list(&types),
            list(&methods),
            list(&interfaces),
            list(std::slice::from_ref(&renamed)),
        );
        Ok(Self { first, types, methods, interfaces, renamed, summary })
    }
}

pub fn user_of(candidate: &Candidate) -> &Method {
    candidate.user.as_ref().expect("a plan holds only symbols with a user")
}

#[derive(Clone, Copy)]
pub enum EditKind {
    Body,
    Declaration,
}

/// New text for a file.
pub struct Change {
    pub path: String,
    pub text: SourceText,
}

impl Change {
    /// Adds a statement to a method, or a member after it. No line moves, so places in other statements stay true.
    pub fn new(original: &SourceText, method: &Method, kind: EditKind, number: usize) -> Result<Self> {
        let (place, addition) = match kind {
            EditKind::Body => (&method.body, format!(" global::System.GC.KeepAlive({number});")),
            EditKind::Declaration => (&method.end, format!(" public static void Added{number}() {{ }}")),
        };
        let offset = original.offset(place.position()).context("the place is in the file")?;
        let text = original.edited(&[TextEdit::new(Span::new(offset, 0), addition)]).ok().context("the edit fits")?;
        Ok(Self { path: place.path.clone(), text })
    }

    pub fn write(&self, fixture: &Fixture) -> Result<()> {
        fixture.write(&self.path, self.text.encode().map_err(anyhow::Error::msg)?);
        Ok(())
    }
}

pub fn read(fixture: &Fixture, path: &str) -> SourceText {
    SourceText::decode(fixture.read_bytes(path))
}
