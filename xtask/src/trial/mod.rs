//! Refactors random symbols of a real solution, and has stock Roslyn judge each result.

mod compiler;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use compiler::{Compiler, Edits};
use fastrand::Rng;
use hone_model::{SourceText, TextEdit};
use hone_testkit::oracle::Oracle;
use hone_testkit::oracle::requests::{Place, RenamedTexts, Search, Subject, Subjects};
use hone_testkit::{Client, Fixture, Server};
use serde_json::{Value, json};

use crate::binary::Binary;

#[derive(clap::Args)]
pub struct Arguments {
    solution: PathBuf,

    /// Renames to an unused name, which are compared with Renamer's and undone by a second rename
    #[arg(long, value_name = "N", default_value_t = 200)]
    renames: usize,

    /// Renames to a name that stands nearby
    #[arg(long, value_name = "N", default_value_t = 100)]
    clashes: usize,

    #[arg(long, value_name = "N", default_value_t = 100)]
    signatures: usize,

    #[arg(long, value_name = "N", default_value_t = 100)]
    deletes: usize,

    #[arg(long, default_value_t = 1)]
    seed: u16,

    /// Pass over this many of the seed's symbols, to go on from a line of an earlier run
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip: usize,

    /// Compile up to this many results together, and apart only if that shows a new error
    #[arg(long, value_name = "N", default_value_t = 25)]
    batch: usize,

    #[command(flatten)]
    binary: Binary,
}

/// The text of each file that a refactoring changed, by its path; empty if it was deleted.
type Texts = BTreeMap<String, String>;

/// How one trial ended. All but the first come with details.
enum Verdict {
    Passed,
    /// An error code.
    Refused(String, String),
    /// A difference from `Renamer`, or from the original after renaming back, that `docs/refactoring.md` explains.
    Explained(&'static str, String),
    Faulty(String),
}

struct Trials {
    fixture: Fixture,
    original: BTreeMap<String, Vec<u8>>,
    server: Server,
    oracle: Oracle,
    /// What the current trial's first refactoring changed, for the compiler to judge.
    staged: Option<(Value, Edits)>,
    random: Rng,
}

type Trial = fn(&mut Trials, &Subject) -> Result<Option<Verdict>>;

pub fn run(arguments: &Arguments) -> Result<()> {
    // Roslyn reads files lazily, so it gets a copy that nothing writes to.
    let [fixture, pristine] = [(); 2].map(|()| Fixture::copy_around(&arguments.solution));
    let mut oracle = Oracle::remembering(&pristine)?;
    let counts = [arguments.renames, arguments.clashes, arguments.signatures, arguments.deletes];
    let mut subjects =
        oracle.ask(&Subjects { seed: arguments.seed, count: counts.iter().max().map(|most| most * 8) })?;
    subjects.retain(|subject| !subject.symbol.is_library);
    let mut compiler = Compiler::new(&mut oracle, pristine.snapshot())?;
    println!("The solution has {} compiler errors to begin with.", compiler.known_errors());
    let flags = [Server::AUTONOMOUS, &["--reply-format", "full"]].concat();
    let mut server = Server::start_with(arguments.binary.hone()?, &flags, Client::default());
    server.open_workspace(&fixture);
    let mut trials = Trials { original: fixture.snapshot(), fixture, server, oracle, staged: None, random: Rng::new() };

    let kinds: [(&str, Trial); 4] = [
        ("rename", Trials::rename),
        ("clash", Trials::clash),
        ("signature", Trials::signature),
        ("delete", Trials::delete),
    ];
    let mut faults = 0;
    for ((kind, trial), count) in kinds.into_iter().zip(counts) {
        let (mut tally, mut broken) = (BTreeMap::<String, usize>::new(), Vec::new());
        for (number, subject) in subjects.iter().enumerate().skip(arguments.skip) {
            if tally.values().sum::<usize>() == count {
                break;
            }
            trials.random.seed(u64::from(arguments.seed) << 32 | number as u64);
            let Some(verdict) = trial(&mut trials, subject)? else { continue };
            let (outcome, details) = match verdict {
                Verdict::Passed => ("passed".to_owned(), subject.symbol.display.clone()),
                Verdict::Refused(code, message) => (format!("refused with {code}"), message),
                Verdict::Explained(cause, details) => (format!("passed, but {cause}"), details),
                Verdict::Faulty(details) => ("FAULTY".to_owned(), details),
            };
            println!("{kind} {number} {} {outcome}: {details}", subject.place);
            *tally.entry(outcome).or_default() += 1;
            if let Some((request, edits)) = trials.staged.take() {
                trials.restore();
                compiler.add(format!("{kind} {number} {request}"), edits);
            }
            if compiler.waiting() >= arguments.batch {
                broken.extend(compiler.judge(&mut trials.oracle)?);
            }
        }
        while compiler.waiting() > 0 {
            broken.extend(compiler.judge(&mut trials.oracle)?);
        }
        faults += tally.get("FAULTY").unwrap_or(&0) + broken.len();
        tally.iter().for_each(|(outcome, count)| println!("== {kind}: {count} {outcome}"));
        println!("== {kind}: {} added a compiler error {broken:?}", broken.len());
    }
    ensure!(faults == 0, "{faults} trials were faulty");
    Ok(())
}

impl Trials {
    fn rename(&mut self, subject: &Subject) -> Result<Option<Verdict>> {
        let Some(old) = name_of(subject) else { return Ok(None) };
        let new = format!("Tried{old}");
        let texts = match self.attempt("rename-symbol", json!({ "symbol": subject.selector(), "newName": new })) {
            Ok(texts) => texts,
            Err(verdict) => return Ok(Some(verdict)),
        };
        let place = &subject.place;
        let line =
            texts.get(&place.path).and_then(|text| text.lines().nth(place.line as usize - 1)).unwrap_or_default();
        let column = line[..line.find(&new).context("the declaration was not renamed")?].encode_utf16().count() + 1;
        let back = json!({ "symbol": format!("{}:{}:{column}", place.path, place.line), "newName": old });
        if let Err((code, message)) = self.commit("rename-symbol", back) {
            return Ok(Some(Verdict::Faulty(format!("renaming back gave {code}: {message}"))));
        }
        let leftovers: Vec<_> = self.changed().iter().flat_map(|(path, text)| self.edits(path, text)).collect();
        let is_spelled_out = |edit: &TextEdit| edit.span.length == 0 && edit.text.contains([':', '=', '.']);
        if !leftovers.iter().all(is_spelled_out) {
            return Ok(Some(Verdict::Faulty(format!("renaming back left {leftovers:?}"))));
        }
        let theirs = self.oracle.ask(&RenamedTexts { place, new_name: &new })?;
        let mut verdict = Verdict::Passed;
        for path in texts.keys().chain(theirs.keys()).collect::<BTreeSet<_>>() {
            let original = self.text(path);
            let [ours, theirs] = [&texts, &theirs].map(|side| side.get(path).map_or(original.as_str(), String::as_str));
            let lines = original.as_str().lines().zip(ours.lines().zip(theirs.lines()));
            for (number, (was, (ours, theirs))) in lines.enumerate().filter(|(_, (_, (ours, theirs)))| ours != theirs) {
                let details = format!("{path}:{}: Hone has `{}`, Renamer `{}`", number + 1, ours.trim(), theirs.trim());
                let mut above = original.as_str().lines().take(number).map(str::trim_start);
                verdict = if was == theirs && above.any(|line| line.starts_with("#if")) {
                    Verdict::Explained("Renamer skips inactive code", details)
                } else if was == theirs && self.is_only_candidate(place, path, number as u32 + 1)? {
                    Verdict::Explained("Renamer skips a use that does not fully bind", details)
                } else if original.as_str().contains(&format!("using {old} = ")) {
                    Verdict::Explained("Renamer also renames an alias of the same name", details)
                } else if !leftovers.is_empty()
                    && [':', '='].iter().any(|sign| ours.matches(*sign).count() > theirs.matches(*sign).count())
                {
                    Verdict::Explained("an inferred name was spelled out", details)
                } else {
                    return Ok(Some(Verdict::Faulty(details)));
                };
            }
        }
        Ok(Some(verdict))
    }

    /// Whether Roslyn's own search takes the symbol for the likely meaning of a name on a line.
    fn is_only_candidate(&mut self, place: &Place, path: &str, line: u32) -> Result<bool> {
        let mut uses =
            self.oracle.ask(&Search { place, seconds: Some(10) })?.references.into_iter().flat_map(|group| group.uses);
        Ok(uses.any(|found| found.is_candidate && found.place.path == path && found.place.line == line))
    }

    fn clash(&mut self, subject: &Subject) -> Result<Option<Verdict>> {
        let Some(old) = name_of(subject) else { return Ok(None) };
        let text = self.text(&subject.place.path);
        let nearby = (subject.place.line.saturating_sub(5)..subject.place.line + 10).map(|line| text.line(line));
        let code = nearby.filter(|line| !line.trim_start().starts_with("//"));
        let words =
            code.flat_map(|line| line.split(|character: char| !character.is_ascii_alphanumeric() && character != '_'));
        let words: Vec<_> =
            words.filter(|word| *word != old && word.starts_with(|first: char| !first.is_ascii_digit())).collect();
        let Some(new) = self.random.choice(words) else { return Ok(None) };
        self.judge("rename-symbol", json!({ "symbol": subject.selector(), "newName": new }))
    }

    fn signature(&mut self, subject: &Subject) -> Result<Option<Verdict>> {
        if !["Ordinary", "Constructor", "LocalFunction"].iter().any(|kind| subject.symbol.is(kind)) {
            return Ok(None);
        }
        let info = self.server.ok("get-symbol-info", json!({ "symbol": subject.selector() }));
        let old = info["parameters"]["items"].as_array().context("a method has parameters")?;
        let mut new: Vec<_> = old.iter().map(|parameter| json!({ "name": parameter["name"] })).collect();
        // Only lists that C# allows are tried: the receiver stays first, and what can be left out stays last.
        let first = usize::from(self.text(&subject.place.path).line(subject.place.line).contains("(this "));
        let is_required = |parameter: &&Value| parameter["isOptional"] != true && parameter["isParams"] != true;
        let has_params = subject.symbol.display.contains("params ");
        let required = old.iter().take_while(is_required).count().min(old.len() - usize::from(has_params));
        match self.random.u8(..4) {
            0 if old.len() > first => drop(new.remove(self.random.usize(first..old.len()))),
            1 if required > first + 1 => new[first..required].rotate_left(1),
            2 => new.insert(required, json!({ "name": "tried", "type": "int", "defaultValue": "7" })),
            _ => new.insert(
                self.random.usize(first..=required),
                json!({ "name": "tried", "type": "int", "argument": "7" }),
            ),
        }
        self.judge("change-signature", json!({ "symbol": subject.selector(), "parameters": new }))
    }

    fn delete(&mut self, subject: &Subject) -> Result<Option<Verdict>> {
        if subject.symbol.id.is_none() || ["Namespace", "LocalFunction"].iter().any(|kind| subject.symbol.is(kind)) {
            return Ok(None);
        }
        self.judge("safe-delete", json!({ "symbol": subject.selector() }))
    }

    fn judge(&mut self, tool: &str, arguments: Value) -> Result<Option<Verdict>> {
        Ok(Some(self.attempt(tool, arguments).err().unwrap_or(Verdict::Passed)))
    }

    /// Commits a refactoring and gives its files, unless it is refused.
    fn attempt(&mut self, tool: &str, arguments: Value) -> Result<Texts, Verdict> {
        if let Err((code, message)) = self.commit(tool, arguments.clone()) {
            let is_refusal = ["RefactoringConflict", "UnverifiedOccurrences", "SymbolInUse"].contains(&code.as_str());
            return Err(if is_refusal {
                Verdict::Refused(code, message)
            } else {
                Verdict::Faulty(format!("{code}: {message}"))
            });
        }
        let texts = self.changed();
        let edits = texts.iter().map(|(path, text)| (path.clone(), self.edits(path, text)));
        self.staged = Some((arguments, edits.collect()));
        Ok(texts)
    }

    /// Fails with a code and a message.
    fn commit(&mut self, tool: &str, arguments: Value) -> Result<(), (String, String)> {
        self.server.ok("transaction-start", json!({}));
        let reply = self.server.call(tool, arguments);
        self.server.ok(if reply["ok"] == true { "transaction-commit" } else { "transaction-rollback" }, json!({}));
        let field = |name: &str| reply["error"][name].as_str().map(str::to_owned);
        field("code").zip(field("message")).map_or(Ok(()), Err)
    }

    fn text(&self, path: &str) -> SourceText {
        SourceText::decode(self.original.get(path).cloned().unwrap_or_default())
    }

    fn edits(&self, path: &str, text: &str) -> Vec<TextEdit> {
        self.text(path).edits_towards(text)
    }

    fn changed(&self) -> Texts {
        let now = self.fixture.snapshot();
        let changed = self.original.iter().filter(|(path, bytes)| now.get(*path) != Some(bytes));
        let text = |path| now.get(path).map(|bytes: &Vec<u8>| SourceText::decode(bytes.clone()).as_str().to_owned());
        changed.map(|(path, _)| (path.clone(), text(path).unwrap_or_default())).collect()
    }

    fn restore(&self) {
        self.changed().keys().for_each(|path| self.fixture.write(path, &self.original[path]));
    }
}

fn name_of(subject: &Subject) -> Option<&str> {
    let is_named = !["(", "this", "operator", "_"].contains(&subject.token.as_str());
    let is_constructor = ["Constructor", "StaticConstructor", "SharedConstructor", "Destructor"]
        .iter()
        .any(|kind| subject.symbol.is(kind));
    (is_named && !is_constructor).then(|| subject.token.trim_start_matches('@'))
}
