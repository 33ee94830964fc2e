//! Commands that stage one change in a transaction of their own.

use hone_host::OperationalMode;
use hone_model::{Error, ErrorCode};
use serde_json::{Value, json};

use super::arguments::{Actions, Rename};
use super::exit::{Exit, Outcome};
use super::paths::split;
use super::print::{self, elements, text};
use super::queries::UNLIMITED;
use super::session::Session;
use super::terminal::{self, BOLD, FAINT, PLAIN, paint};

const CONTEXT_LINES: usize = 3;

pub fn rename(session: &mut Session, rename: &Rename) -> Outcome {
    let arguments = json!({
        "symbol": session.paths.selector(&rename.symbol),
        "newName": rename.new_name,
        "renameOverloads": rename.overloads,
        "renameInComments": rename.comments,
        "renameInStrings": rename.strings,
        "renameFile": rename.file,
        "allowUnverified": rename.allow_unverified,
    });
    begin(session)?;
    stage(session, "rename-symbol", arguments, rename.commit)
}

pub fn actions(session: &mut Session, actions: &Actions) -> Outcome {
    match actions.apply {
        Some(_) => begin(session)?,
        None => drop(session.open()?),
    }
    let place = session.paths.selector(&actions.location);
    let mut arguments = json!({ "kinds": "All", "limit": UNLIMITED });
    arguments[if split(&place).1.is_empty() { "document" } else { "location" }] = place.clone().into();
    let listed = session.call_at_snapshot("list-code-actions", arguments)?;
    let offered: Vec<_> = elements(&listed["data"]["actions"]["items"]).cloned().collect();
    if let Some(title) = &actions.apply {
        let arguments = json!({ "actionId": choose(&offered, title)?["actionId"] });
        return stage(session, "stage-code-action", arguments, actions.commit);
    }
    // An id would not outlive this process.
    let shown = offered.iter().map(|action| json!({ "location": action["location"], "title": action["title"] }));
    session.show(listed, |_, paths| print::result(&shown.collect(), paths))?;
    Ok(if offered.is_empty() { Exit::Negative } else { Exit::Done })
}

/// The one action with that title, or else the one whose title contains it.
fn choose<'a>(offered: &'a [Value], wanted: &str) -> Result<&'a Value, Error> {
    let matching = |is_match: &dyn Fn(&str) -> bool| {
        offered.iter().filter(|action| is_match(text(&action["title"]))).collect::<Vec<_>>()
    };
    let mut found = matching(&|title| title == wanted);
    if found.is_empty() {
        found = matching(&|title| title.to_lowercase().contains(&wanted.to_lowercase()));
    }
    let (code, problem) = match found[..] {
        [only] => return Ok(only),
        [] => {
            found = offered.iter().collect();
            (ErrorCode::ActionUnavailable, "No action there has that title.")
        }
        _ => (ErrorCode::ActionAmbiguous, "Several actions match. Give the whole title, or a narrower location."),
    };
    let titles = found.iter().map(|action| format!("\n{} {}", text(&action["location"]), text(&action["title"])));
    Err(Error::new(code, format!("{problem}{}", titles.collect::<String>())))
}

pub fn check_mode(session: &Session) -> Result<(), Error> {
    if session.mode().allows_mutation() {
        return Ok(());
    }
    let message = "The operational mode is inspection-only, which stages and writes nothing.";
    Err(Error::new(ErrorCode::SourceMutationDisabled, message))
}

pub fn begin(session: &mut Session) -> Outcome<()> {
    check_mode(session)?;
    session.open()?;
    session.call("transaction-start", json!({})).map(drop)
}

/// Stages a change and shows its diff, before any prompt. Without `commit`, the transaction ends with the process.
pub fn stage(session: &mut Session, tool: &str, arguments: Value, commit: bool) -> Outcome {
    let staged = session.call_at_snapshot(tool, arguments)?;
    if staged["data"]["staged"] != true {
        session.show(staged, |_, _| Vec::new())?;
        return conclude(session, "There is nothing to change.".into());
    }
    let options = json!({ "includeDiff": session.wants_json });
    let mut preview = match session.mode() {
        OperationalMode::ApprovalRequired => session.call_at_snapshot("transaction-review", options),
        _ => session.call("transaction-preview", options),
    }?;
    let diffs = session.host().diff(CONTEXT_LINES)?;
    if !session.wants_json {
        session.show(Value::Null, |_, _| diffs.iter().flat_map(print::diff).collect())?;
    }
    if commit {
        let receipt = preview["data"].get("receiptId");
        let arguments = receipt.map_or_else(|| json!({}), |id| json!({ "receiptId": id }));
        preview["snapshot"] = session.call_at_snapshot("transaction-commit", arguments)?["snapshot"].take();
    }
    if session.wants_json {
        preview["data"]["committed"] = commit.into();
        return session.show(preview, |_, _| Vec::new()).map(|()| Exit::Done);
    }
    let files = match diffs.len() {
        1 => "1 file".to_owned(),
        count => format!("{count} files"),
    };
    let ending = if commit {
        paint(BOLD, format!("Wrote {files}."))
    } else {
        paint(FAINT, format!("Nothing was written. Add --commit to change {files}."))
    };
    conclude(session, format!("{}\n{ending}", paint(PLAIN, text(&staged["data"]["summary"]))))
}

fn conclude(session: &Session, painted: String) -> Outcome {
    if !session.wants_json {
        terminal::err(&[painted]);
    }
    Ok(Exit::Done)
}
