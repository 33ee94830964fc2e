//! The deliberate differences from `SymbolFinder`. `docs/index.md` describes each under the same name.

use super::comparison::{Evidence, Question, Side};
use super::requests::{Group, Symbol, Use};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    Alias,
    AnonymousDeclaration,
    ArrayLoop,
    CallerOutsideMember,
    CallerPerFramework,
    ConditionalDeclaration,
    ConstructorOnly,
    ImplicitUse,
    LibraryFamily,
    LocalFunctionCaller,
    RazorMarkup,
    SignaturePerFramework,
    SourceOnly,
    StaticFormArgument,
    SuppressionSignature,
}

/// Members that the compiler calls without their being named, by the start of the text at which it does so. An
/// empty start stands for any expression.
const PATTERNS: [(&[&str], &[&str]); 8] = [
    (&["GetEnumerator", "MoveNext", "Current", "Dispose", "Length", "Count"], &[".."]),
    (&["GetEnumerator", "GetAsyncEnumerator", "MoveNext", "MoveNextAsync", "Current"], &["foreach", "await"]),
    (&["Dispose", "DisposeAsync"], &["using", "foreach", "await"]),
    (&["GetAwaiter", "IsCompleted", "GetResult"], &["await"]),
    (&["Item", "Chars", "Length", "Count", "Slice", "Substring"], &["["]),
    (&["Select", "SelectMany", "Where", "Join", "GroupJoin", "GroupBy", "Cast"], &[""]),
    (&["OrderBy", "OrderByDescending", "ThenBy", "ThenByDescending"], &[""]),
    (&["Add", "Deconstruct", "GetPinnableReference", "AppendLiteral", "AppendFormatted"], &[""]),
];

pub(super) fn for_place(question: Question, side: Side, evidence: &Evidence<'_>) -> Option<Rule> {
    let rules = match side {
        Side::Hone if evidence.uses.is_empty() => found_by_hone_alone(evidence),
        Side::Hone => called_by_hone_alone(evidence),
        Side::Roslyn => found_by_roslyn_alone(question, evidence),
    };
    rules.into_iter().find(|(_, applies)| *applies).map(|(rule, _)| rule)
}

/// For a symbol that only the oracle lists, given the text at its declaration.
pub(super) fn for_symbol(symbol: &Symbol, declaration: &str) -> Option<Rule> {
    let is_synthesized = !symbol.is("NamedType") && !declaration.is_empty() && {
        let record_members = ["Equals", "GetHashCode", "ToString", "PrintMembers", "EqualityContract"];
        record_members.contains(&name_of(symbol)) && !declaration.starts_with(name_of(symbol))
    };
    (symbol.is_library || is_synthesized).then_some(Rule::SourceOnly)
}

fn found_by_hone_alone(evidence: &Evidence<'_>) -> Vec<(Rule, bool)> {
    let Evidence { subject, before, after, .. } = evidence;
    let (symbol, name) = (&subject.symbol, name_of(&subject.symbol));
    let is_named = word_of(after) == subject.token;
    let is_pattern = |(names, starts): &(&[&str], &[&str])| {
        names.contains(&name) && starts.iter().any(|start| after.is_empty() || after.starts_with(start))
    };
    let is_operator = symbol.is("UserDefinedOperator") || symbol.is("Conversion");
    let is_implicit = is_operator || (!is_named && (symbol.is("Constructor") || PATTERNS.iter().any(is_pattern)));
    vec![
        (Rule::ImplicitUse, is_implicit),
        (Rule::ConditionalDeclaration, is_named && evidence.has_other_declaration),
        (Rule::StaticFormArgument, symbol.is("Parameter") && is_named && after[subject.token.len()..].starts_with(':')),
        (Rule::SuppressionSignature, before.rsplit_once("Target = \"").is_some_and(|(_, id)| id.contains('('))),
    ]
}

/// The oracle has the place among its references, but not with this caller.
fn called_by_hone_alone(evidence: &Evidence<'_>) -> Vec<(Rule, bool)> {
    let is_header = |found: &Use| {
        ["Attribute", "NameEquals", "QualifiedName", "PrimaryConstructorBaseType"].contains(&found.syntax.as_str())
    };
    let is_in_type = evidence.own_caller.is_some_and(|caller| caller.starts_with("T:"));
    let is_outside = is_in_type || evidence.uses.iter().all(|(_, found)| is_header(found));
    vec![
        (Rule::CallerOutsideMember, evidence.callers.is_empty() && is_outside),
        (Rule::LocalFunctionCaller, is_in_local_function(evidence)),
    ]
}

fn found_by_roslyn_alone(question: Question, evidence: &Evidence<'_>) -> Vec<(Rule, bool)> {
    let Evidence { subject, uses, before, .. } = evidence;
    let all = |holds: &dyn Fn(&Group, &Use) -> bool| !uses.is_empty() && uses.iter().all(|it| holds(it.0, it.1));
    let is_constructed = |group: &Group, found: &Use| {
        group.definition.is("Constructor") && !["new", name_of(&subject.symbol)].contains(&found.token.as_str())
    };
    let is_array_loop = |group: &Group, found: &Use| {
        let contracts = ["System.Collections.IEnumera", "System.IDisposable."];
        found.token == "foreach" && contracts.iter().any(|start| group.definition.display.starts_with(start))
    };
    let is_own_caller = |caller: &&Symbol| caller.id.as_deref() == evidence.own_caller;
    let is_target = |_: &Group, found: &Use| found.token != subject.token || before.ends_with('.');
    let is_declaration = |group: &Group, found: &Use| {
        group.definition.display.starts_with("<anonymous type") && found.syntax == "NameEquals"
    };
    vec![
        (Rule::LibraryFamily, question == Question::References && all(&|group, _| group.is_through_library)),
        (Rule::ConstructorOnly, subject.symbol.is("NamedType") && all(&is_constructed)),
        (Rule::ArrayLoop, all(&|group, found| group.is_through_library || is_array_loop(group, found))),
        (Rule::Alias, subject.symbol.is("Alias") && all(&is_target)),
        (Rule::AnonymousDeclaration, all(&is_declaration)),
        (Rule::CallerPerFramework, evidence.own_caller.is_some() && evidence.callers.iter().any(is_own_caller)),
        (Rule::LocalFunctionCaller, question == Question::Callers && is_in_local_function(evidence)),
    ]
}

/// Whether both sides have the call, and the oracle gives it to a local function.
fn is_in_local_function(evidence: &Evidence<'_>) -> bool {
    evidence.own_caller.is_some() && evidence.callers.iter().any(|caller| caller.is("LocalFunction"))
}

/// The last part of a documentation id.
fn name_of(symbol: &Symbol) -> &str {
    let path = symbol.id.as_deref().unwrap_or_default().split('(').next().unwrap_or_default();
    word_of(path.rsplit(['.', '#', ':']).next().unwrap_or_default())
}

fn word_of(text: &str) -> &str {
    text.split(|character: char| !character.is_alphanumeric() && !"_@".contains(character)).next().unwrap_or_default()
}
