//! Everything that reaches the terminal passes through here.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use hone_host::{Answer, Approver, Prompt};
use hone_model::{Progress, Task};
use indicatif::{ProgressBar, ProgressStyle};

pub const BOLD: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const PLAIN: Style = Style::new();
pub const CYAN: Style = AnsiColor::Cyan.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const RED: Style = AnsiColor::Red.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();

/// One line of text in a style. What would act on the terminal, or reorder the line, is spelled out instead.
pub fn paint(style: Style, text: impl Display) -> String {
    let mut shown = style.to_string();
    for character in text.to_string().chars() {
        if is_active(character) && character != '\t' {
            shown.extend(character.escape_unicode());
        } else {
            shown.push(character);
        }
    }
    format!("{shown}{style:#}")
}

fn is_active(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Writes painted lines, without their colours where those are unwanted. A reader that has left is no error.
pub fn out(lines: &[String]) -> io::Result<()> {
    match write_lines(anstream::stdout(), lines) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

pub fn err(lines: &[String]) {
    // There is nowhere left to report a failure to.
    let _ = write_lines(anstream::stderr(), lines);
}

/// A panic's message can quote source or a plugin's text, so it is neutralised like any other.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let trace = Some(Backtrace::capture()).filter(|trace| trace.status() == BacktraceStatus::Captured);
        let report = format!("{panic}\n{}", trace.map_or_default(|trace| trace.to_string()));
        err(&report.lines().map(|line| paint(PLAIN, line)).collect::<Vec<_>>());
    }));
}

/// JSON escapes only the first 32 control characters by itself.
pub fn json(value: &serde_json::Value) -> io::Result<()> {
    let mut text = String::new();
    for character in value.to_string().chars() {
        if is_active(character) {
            text.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            text.push(character);
        }
    }
    out(&[text])
}

fn write_lines(mut stream: impl Write, lines: &[String]) -> io::Result<()> {
    let text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    stream.write_all(text.as_bytes())?;
    stream.flush()
}

/// Shows the progress of one call on a terminal, and leaves nothing behind.
#[derive(Default)]
pub struct Meter(Arc<OnceLock<ProgressBar>>);

impl Meter {
    pub fn task(&self) -> Task {
        if !io::stderr().is_terminal() {
            return Task::default();
        }
        let bar = self.0.clone();
        Task::with_progress(move |Progress { message, count }| {
            let bar = bar.get_or_init(ProgressBar::new_spinner);
            let template =
                if count.is_some() { "{spinner} {msg} {wide_bar} {pos}/{len}" } else { "{spinner} {wide_msg}" };
            bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
            let (done, total) = count.unwrap_or_default();
            bar.update(|state| {
                state.set_len(total as u64);
                state.set_pos(done as u64);
            });
            bar.set_message(paint(PLAIN, message));
            bar.enable_steady_tick(Duration::from_millis(100));
        })
    }

    /// `None` where no person can answer.
    pub fn approver(&self) -> Option<&dyn Approver> {
        (io::stdin().is_terminal() && io::stderr().is_terminal()).then_some(self)
    }

    fn clear(&self) {
        self.0.get().inspect(|bar| bar.finish_and_clear());
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.clear();
    }
}

impl Approver for Meter {
    /// A command is one commit, so the first choice, which approves just that, is the only one on offer.
    fn ask(&self, prompt: &Prompt) -> Answer {
        self.clear();
        err(&prompt.message.lines().map(|line| paint(PLAIN, line)).collect::<Vec<_>>());
        let _ = write!(anstream::stderr(), "\n{} ", paint(BOLD, format!("{}? [y/N]", prompt.choices[0].title)));
        let mut answer = String::new();
        match io::stdin().read_line(&mut answer) {
            Ok(_) if matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") => {
                Answer::Chose(prompt.choices[0].value.into())
            }
            Ok(_) => Answer::Declined,
            Err(error) => Answer::Unavailable(error.to_string()),
        }
    }
}
