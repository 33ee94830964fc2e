//! The Markdown table.

use std::fmt;

/// What Hone's figure should be, against the baseline's.
#[derive(Clone, Copy)]
pub enum Goal {
    /// The baseline is at least this many times Hone's.
    Better(f64),
    /// Hone's is at most this many times the baseline.
    Within(f64),
}

#[derive(Default)]
pub struct Report(Vec<[String; 6]>);

impl Report {
    /// Adds the medians of both sides, if both were measured.
    pub fn compare(&mut self, job: &str, own: &[f64], baseline: &[f64], show: fn(f64) -> String, goal: Goal) {
        let (Some(own), Some(baseline)) = (median(own), median(baseline)) else { return };
        let (ratio, goal, is_met) = match goal {
            Goal::Better(least) => (baseline / own, format!("at least {least}x better"), baseline / own >= least),
            Goal::Within(most) => (own / baseline, format!("at most {most}x as much"), own / baseline <= most),
        };
        self.0.push([job.into(), show(own), show(baseline), format!("{ratio:.1}x"), goal, verdict(is_met)]);
    }

    pub fn limit(&mut self, job: &str, own: f64, most: f64) {
        let blank = String::new;
        self.0.push([
            job.into(),
            format!("{own:.0}"),
            blank(),
            blank(),
            format!("at most {most}"),
            verdict(own <= most),
        ]);
    }

    pub fn note(&mut self, job: &str, own: String) {
        self.0.push([job.into(), own, String::new(), String::new(), String::new(), String::new()]);
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(
            "| Job | Hone | Stock Roslyn, unless stated | Ratio | Goal | Met |\n|---|--:|--:|--:|---|---|",
        )?;
        self.0.iter().try_for_each(|cells| write!(formatter, "\n| {} |", cells.join(" | ")))
    }
}

fn verdict(is_met: bool) -> String {
    if is_met { "yes" } else { "**no**" }.into()
}

pub fn median(samples: &[f64]) -> Option<f64> {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    Some(sorted.get(sorted.len() / 2)?.midpoint(sorted[(sorted.len() - 1) / 2]))
}

pub fn time(seconds: f64) -> String {
    match seconds {
        1.0.. => format!("{seconds:.2} s"),
        0.01.. => format!("{:.0} ms", seconds * 1e3),
        0.001.. => format!("{:.1} ms", seconds * 1e3),
        _ => format!("{:.2} ms", seconds * 1e3),
    }
}

pub fn size(bytes: f64) -> String {
    format!("{:.0} MB", bytes / 1e6)
}
