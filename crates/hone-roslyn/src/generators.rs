//! Tells which of the framework's own generators have nothing to do in a project.
//!
//! Every project gets a dozen of them, and each costs a load, a compile of its own code and a walk over every tree.
//! They act only on an attribute or call that must be spelled out somewhere in the project, if only in an alias.

use std::path::Path;

use hone_model::{DocumentKind, ProjectId, Solution};
use memchr::memmem::Finder;

/// A generator's assembly, and the words of which one must occur for it to do anything.
const TRIGGERS: [(&str, &[&str]); 8] = [
    ("Microsoft.Extensions.Logging.Generators", &["LoggerMessage"]),
    ("Microsoft.Extensions.Options.SourceGeneration", &["OptionsValidator"]),
    ("Microsoft.Extensions.Validation.ValidationsGenerator", &["AddValidation"]),
    ("Microsoft.Interop.ComInterfaceGenerator", &["GeneratedCom", "VirtualMethodIndex"]),
    ("Microsoft.Interop.JavaScript.JSImportGenerator", &["JSImport", "JSExport"]),
    ("Microsoft.Interop.LibraryImportGenerator", &["LibraryImport"]),
    ("System.Text.Json.SourceGeneration", &["JsonSerializable"]),
    ("System.Text.RegularExpressions.Generator", &["GeneratedRegex"]),
];
/// Makes the `Program` of top-level statements public, so it has no work without them.
const PUBLIC_PROGRAM: &str = "Microsoft.AspNetCore.App.SourceGenerators";
const RAZOR: &str = "Microsoft.CodeAnalysis.Razor.Compiler";

pub(crate) fn idle_generators(solution: &Solution, id: ProjectId, has_top_level_statements: bool) -> Vec<&Path> {
    let project = solution.project(id);
    let mentions = |word: &&str| {
        let finder = Finder::new(word);
        let mut sources = solution.documents_of(id).filter(|document| document.kind == DocumentKind::Source);
        sources.any(|document| finder.find(document.text.as_str().as_bytes()).is_some())
    };
    let is_idle = |path: &&Path| match path.file_stem().and_then(|stem| stem.to_str()) {
        Some(PUBLIC_PROGRAM) => !has_top_level_statements,
        Some(RAZOR) => !solution.documents_of(id).any(|document| document.is_razor()),
        name => TRIGGERS.iter().any(|(assembly, words)| name == Some(assembly) && !words.iter().any(mentions)),
    };
    project.analyzers.iter().map(|analyzer| analyzer.path.as_path()).filter(is_idle).collect()
}
