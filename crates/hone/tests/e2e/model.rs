//! Random sequences of transaction steps and outside edits, compared with a simple model.

use std::collections::BTreeMap;

use fastrand::Rng;
use hone_host::Lifetime;
use hone_testkit::Fixture;
use serde_json::{Value, json};

use crate::transaction_kit::*;

const CAPACITY: usize = 4;
const STEPS: usize = 400;

type Files = BTreeMap<String, String>;

struct Model {
    disk: Files,
    transaction: Option<Staged>,
}

struct Staged {
    /// The baseline, then each revision.
    revisions: Vec<Files>,
    position: usize,
    is_conflicted: bool,
}

/// Gives the arguments of `stage-edit` for a random change, and makes it to `files`.
fn change(files: &mut Files, random: &mut Rng) -> Value {
    let (path, other) = (format!("App/F{}.cs", random.u8(..5)), format!("F{}.cs", random.u8(..5)));
    let text = format!("// {:08x}\n", random.u32(..));
    match (files.remove(&path), random.u8(..8)) {
        (None, _) => {
            files.insert(path.clone(), text.clone());
            create(&path, &text)
        }
        (Some(_), 0) => json!({ "delete": [path] }),
        (Some(old), 1) if !path.ends_with(&other) && !files.contains_key(&format!("App/{other}")) => {
            files.insert(format!("App/{other}"), old);
            json!({ "rename": [{ "path": path, "newName": other }] })
        }
        (Some(old), _) => {
            files.insert(path.clone(), text.clone());
            edit(&path, &old, &text)
        }
    }
}

impl Model {
    /// Takes a random step, and gives the call that does the same with the code that it must get.
    fn step(&mut self, random: &mut Rng) -> (&'static str, Value, &'static str) {
        let weighted = ["start", "start", "stage", "stage", "stage", "stage", "Undo", "Redo", "commit", "rollback"];
        let step = random.choice(weighted).unwrap();
        let mut files =
            self.transaction.as_ref().map_or(&self.disk, |staged| &staged.revisions[staged.position]).clone();
        let (tool, arguments) = match step {
            "start" => ("transaction-start", json!({})),
            "stage" => ("stage-edit", change(&mut files, random)),
            "commit" => ("transaction-commit", json!({})),
            "rollback" => ("transaction-rollback", json!({})),
            direction => ("transaction-history", json!({ "direction": direction })),
        };
        (tool, arguments, self.apply(step, files).err().unwrap_or("ok"))
    }

    fn apply(&mut self, step: &str, files: Files) -> Result<(), &'static str> {
        match (step, &mut self.transaction) {
            ("start", Some(_)) => return Err("TransactionAlreadyActive"),
            ("start", none) => *none = Some(Staged { revisions: vec![files], position: 0, is_conflicted: false }),
            (_, None) => return Err("NoActiveTransaction"),
            ("rollback", open) => *open = None,
            (_, Some(staged)) if staged.is_conflicted => return Err("TransactionConflicted"),
            ("stage", Some(staged)) if staged.position == CAPACITY => return Err("RevisionCapacityReached"),
            ("stage", Some(staged)) => {
                staged.position += 1;
                staged.revisions.truncate(staged.position);
                staged.revisions.push(files);
            }
            ("Undo", Some(staged)) if staged.position > 0 => staged.position -= 1,
            ("Redo", Some(staged)) if staged.position + 1 < staged.revisions.len() => staged.position += 1,
            ("Undo" | "Redo", _) => return Err("TransactionHistoryUnavailable"),
            (_, Some(staged)) if staged.position == 0 => {}
            _ => (self.disk, self.transaction) = (files, None),
        }
        Ok(())
    }

    fn edit_outside(&mut self, fixture: &Fixture, random: &mut Rng) {
        let before = self.disk.clone();
        if random.bool() {
            change(&mut self.disk, random);
            self.transaction.iter_mut().for_each(|staged| staged.is_conflicted = true);
        }
        before.keys().filter(|path| !self.disk.contains_key(*path)).for_each(|path| fixture.remove(path));
        self.disk.iter().for_each(|(path, text)| fixture.write(path, text));
    }
}

#[test]
fn random_transactions_behave_as_the_model_does() {
    for (seed, lifetime) in [(1, Lifetime::Server), (2, Lifetime::Command)] {
        let (fixture, mut random) =
            (Fixture::new("//- App/App.csproj\n//- App/Fixed.cs\n// fixed\n"), Rng::with_seed(seed));
        let host = Embedded::open(&fixture, |config| {
            (config.lifetime, config.max_transaction_revisions) = (lifetime, CAPACITY as u32)
        });
        let mut model = Model { disk: host.read(), transaction: None };
        for step in 0..STEPS {
            if random.u8(..10) == 0 {
                model.edit_outside(&fixture, &mut random);
            }
            let (tool, arguments, expected) = model.step(&mut random);
            let place = format!("seed {seed}, step {step}: {tool} {arguments}");
            assert_eq!(host.code(tool, arguments), expected, "{place}");

            let in_project =
                fixture.snapshot().into_iter().filter(|(path, _)| path.starts_with("App/") && !path.ends_with("proj"));
            let on_disk: Files = in_project.map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap())).collect();
            assert_eq!(on_disk, model.disk, "{place}");
            match &model.transaction {
                Some(staged) if staged.is_conflicted => {
                    assert_eq!(host.code("read", json!({})), "TransactionConflicted", "{place}")
                }
                Some(staged) => assert_eq!(host.read(), staged.revisions[staged.position], "{place}"),
                None => assert_eq!(host.read(), model.disk, "{place}"),
            }
        }
    }
}
