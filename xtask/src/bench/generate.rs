//! Makes a layered solution that compiles without packages. The same size always gives the same text.

use std::fmt::Write;

use hone_testkit::Fixture;

pub const USED_EVERYWHERE: &str = "Foundation.IClock";
pub const IMPLEMENTED_EVERYWHERE: &str = "Foundation.IRule.Check";
const FOUNDATION: &str = include_str!("Foundation.cs");
const FEATURE: &str = include_str!("Feature.cs");
/// With the template's length, this makes a project 7,500 lines.
const FEATURES_PER_PROJECT: usize = 36;
const LAYERS: usize = 5;
const REFERENCES_PER_PROJECT: usize = 2;
const QUALIFIERS: [&str; 12] = [
    "Annual", "Bulk", "Draft", "Express", "Global", "Legacy", "Local", "Partner", "Retail", "Shared", "Trial", "Vendor",
];
const NOUNS: [&str; 12] = [
    "Account", "Budget", "Claim", "Contract", "Invoice", "Ledger", "Order", "Parcel", "Quote", "Refund", "Route",
    "Ticket",
];

pub fn solution(projects: usize) -> Fixture {
    let mut random = fastrand::Rng::with_seed(0);
    let mut text = format!("//- Foundation/Foundation.csproj\n{FOUNDATION}");
    let width = projects.div_ceil(LAYERS).max(1);
    for project in 0..projects {
        // Each project uses a few of the layer below, so that the graph is as deep at every size.
        let below = (project / width).checked_sub(1).map(|layer| layer * width..(layer + 1) * width);
        let used = random.choose_multiple(below.unwrap_or_default(), REFERENCES_PER_PROJECT);
        let references: String = used.iter().map(|other| format!(",Module{other}")).collect();
        let _ = writeln!(text, "//- Module{project}/Module{project}.csproj refs Foundation{references}");
        for feature in 0..FEATURES_PER_PROJECT {
            let other_project = random.choice(&used).copied().unwrap_or(project);
            // Squaring makes a few features far more popular than the rest.
            let other_feature = (random.f64().powi(2) * FEATURES_PER_PROJECT as f64) as usize;
            text += &FEATURE
                .replace("ThisModule", &format!("Module{project}"))
                .replace("OtherModule", &format!("Module{other_project}"))
                .replace("Widget", &name(project, feature))
                .replace("Gadget", &name(other_project, other_feature));
        }
    }
    Fixture::new(&text)
}

fn name(project: usize, feature: usize) -> String {
    let (qualifier, noun) = ((project + feature / NOUNS.len()) % QUALIFIERS.len(), feature % NOUNS.len());
    format!("{}{}{project}", QUALIFIERS[qualifier], NOUNS[noun])
}
