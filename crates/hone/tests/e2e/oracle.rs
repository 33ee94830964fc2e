//! Hone's answers equal stock Roslyn's for every symbol of a fixture that covers the language.

use std::collections::BTreeSet;
use std::sync::Arc;

use hone_index::{Index, IndexStore};
use hone_model::{SymbolSelector, Task};
use hone_roslyn::Worker;
use hone_testkit::oracle::requests::{Search, Subject, Subjects};
use hone_testkit::oracle::{Difference, Oracle, Question, Rule, differences};
use hone_testkit::{Client, Fixture, Hone, Server, sdk};

/// The uses that only Hone finds, each as its symbol and its place.
const IMPLICIT_USES: &str = include_str!("oracle_implicit_uses.txt");

#[test]
fn every_symbol_is_answered_as_roslyn_does_whatever_the_index_holds() {
    let fixture = Fixture::copy_of(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/language"));
    fixture.dotnet(&["build", "Generator"]).unwrap();
    let mut oracle = Oracle::remembering(&fixture).unwrap();
    let subjects = oracle.ask(&Subjects { seed: 0, count: None }).unwrap();
    assert!(subjects.len() > 400, "{}", subjects.len());

    let hone = Hone::default();
    hone.run(fixture.root(), &["index"]).success();
    let mut server = Server::start_with(hone.clone(), &["--reply-format", "full"], Client::default());
    server.open_workspace(&fixture);
    let mut found = Vec::new();
    for subject in &subjects {
        let answer = oracle.ask(&Search { place: &subject.place, seconds: None }).unwrap();
        found.extend(differences(&mut server, &fixture, subject, &answer));
    }
    check_rules(&found);
    check_cold_answers(&hone, &fixture, &subjects);
}

fn check_rules(found: &[Difference]) {
    let faults: Vec<_> = found.iter().filter(|it| it.rule.is_none()).map(ToString::to_string).collect();
    assert!(faults.is_empty(), "{} differences have no rule:\n{}", faults.len(), faults.join("\n"));

    let implicit = found.iter().filter(|it| it.rule == Some(Rule::ImplicitUse) && it.question == Question::References);
    let implicit: BTreeSet<_> = implicit.map(|it| format!("{}: {}\n", it.subject.symbol.display, it.line)).collect();
    assert!(implicit.iter().map(|line| line.trim()).eq(IMPLICIT_USES.lines()), "{}", String::from_iter(implicit));
}

/// Each symbol gets an empty index of its own, which must answer as the one that `hone index` left on disk.
fn check_cold_answers(hone: &Hone, fixture: &Fixture, subjects: &[Subject]) {
    let (solution, task) = (fixture.load(&hone.cache_directory), Task::default());
    let worker = || Arc::new(Worker::new(sdk().clone(), &hone.cache_directory));
    let (full, shared_worker) = (IndexStore::new(&hone.cache_directory, worker()), worker());
    for subject in subjects {
        let empty = IndexStore::new(fixture.path("never written"), shared_worker.clone());
        let [cold, warm] = [&empty, &full].map(|store| relations(&store.at(&solution, &task), subject));
        assert_eq!(cold, warm, "{}", subject.symbol.display);
    }
    assert!(!full.worker().is_running(), "the index on disk was not full");
}

fn relations(index: &Index<'_>, subject: &Subject) -> BTreeSet<String> {
    let symbol = index.resolve(&SymbolSelector::Text(subject.selector())).unwrap();
    let (references, twins) =
        (index.references(&symbol, &index.whole_solution()).unwrap(), index.twins(&symbol).unwrap());
    let uses = references.uses.iter().map(|it| format!("{} {:?} in {:?}", it.location(), it.roles, it.enclosing()));
    uses.chain(references.family.iter().map(|member| format!("with {member:?}")))
        .chain(index.definitions_of_all(&references.family).unwrap().iter().map(|place| format!("at {place}")))
        .chain(index.implementations(&twins).unwrap().iter().map(|it| format!("implemented by {it:?}")))
        .chain(index.overrides(&twins).unwrap().iter().map(|it| format!("overridden by {:?}", it.symbol)))
        .chain(index.descendants(&twins).unwrap().iter().map(|it| format!("{} {:?}", it.depth, it.declaration.symbol)))
        .collect()
}
