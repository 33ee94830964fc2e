//! Walks the uses backwards, from a symbol to the tests that can reach it.

use hone_plugin::index::{File, Index, Need, Symbol, SymbolId, SymbolKind, Traits};
use hone_plugin::model::reply::{Bounded, Item, Line, Location, SymbolRef};
use hone_plugin::model::{Result, Scope, ScopeSelector, SymbolSelector};
use hone_plugin::{Context, Limit, QueryTool};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::relations::is_dependency;
use crate::symbols::shapes::{has_attribute, require, sort_distinct, with_refs};

/// Those of NUnit, MSTest and TUnit. xUnit's, and those derived from them, end in `Fact` or `Theory`.
const TEST_ATTRIBUTES: [&str; 5] = ["Test", "TestCase", "TestCaseSource", "TestMethod", "DataTestMethod"];
const FIXTURE_ATTRIBUTES: [&str; 10] = [
    "SetUp",
    "TearDown",
    "OneTimeSetUp",
    "OneTimeTearDown",
    "TestInitialize",
    "TestCleanup",
    "ClassInitialize",
    "ClassCleanup",
    "Before",
    "After",
];
const FIXTURE_METHODS: [&str; 3] = ["InitializeAsync", "Dispose", "DisposeAsync"];
/// A longer path is shown by its two ends.
const STEPS_SHOWN: usize = 24;

#[derive(Default)]
pub(super) struct GetTestImpact;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Request {
    symbol: SymbolSelector,
    test_scope: Option<ScopeSelector>,
    #[serde(default)]
    include_reasons: bool,
    #[serde(default)]
    tests_limit: Limit,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Response {
    symbol: SymbolRef,
    tests: Bounded<Test>,
}

#[derive(Serialize, JsonSchema)]
struct Test {
    test: SymbolRef,
    location: Option<Location>,
    reasons: Option<Vec<String>>,
}

impl Item for Test {
    fn to_lines(&self) -> Vec<Line<'_>> {
        let text = self.reasons.iter().flatten().next().unwrap_or(&self.test.display_name);
        self.location.iter().map(|location| Line::at(location, text)).collect()
    }
}

pub(super) fn is_test(symbol: &Symbol) -> bool {
    symbol.kind == SymbolKind::Method
        && has_attribute(symbol, |name| {
            TEST_ATTRIBUTES.contains(&name) || name.ends_with("Fact") || name.ends_with("Theory")
        })
}

/// Whether a test framework calls it before or after the tests of its class.
pub(super) fn is_test_hook(symbol: &Symbol) -> bool {
    has_attribute(symbol, |name| FIXTURE_ATTRIBUTES.contains(&name))
}

/// Whether it runs for every test of its class. So do field initializers and the arguments of a base list.
fn runs_around_tests(symbol: &Symbol) -> bool {
    symbol.is_type()
        || symbol.kind == SymbolKind::Field
        || symbol.is_named_after_type()
        || FIXTURE_METHODS.contains(&symbol.name.as_str())
        || is_test_hook(symbol)
}

/// Who leads to whom, backwards. Each entry has the position of a file that can decode it.
#[derive(Default)]
struct Callers {
    users: FxHashMap<SymbolId, Vec<(SymbolId, usize)>>,
    /// For each class, its tests and those of its descendants.
    tests: FxHashMap<SymbolId, Vec<Symbol>>,
    /// For each type, its members and nested types.
    members: FxHashMap<SymbolId, Vec<Symbol>>,
    /// For each inherited member, the interface members that it implements for a derived class.
    contracts: FxHashMap<SymbolId, Vec<Symbol>>,
}

impl Callers {
    fn of(files: &[File]) -> Self {
        let mut callers = Self::default();
        for (position, file) in files.iter().enumerate() {
            for fact in file.use_facts().iter().filter(|fact| is_dependency(fact)) {
                let users = callers.users.entry(fact.target).or_default();
                if users.last() != Some(&(fact.enclosing, position)) {
                    users.push((fact.enclosing, position));
                }
            }
            for symbol in file.declarations().map(|declaration| declaration.symbol) {
                for &(contract, implementation) in &symbol.inherited {
                    callers.contracts.entry(implementation).or_default().extend(symbol.relative(contract));
                }
                for owner in std::iter::successors(symbol.container().filter(|_| is_test(&symbol)), Symbol::base) {
                    callers.tests.entry(owner.id).or_default().push(symbol.clone());
                }
                callers.members.entry(symbol.container).or_default().push(symbol);
            }
        }
        callers
    }

    fn with_members(&self, mut symbols: Vec<Symbol>) -> Vec<Symbol> {
        let (mut seen, mut next) = (FxHashSet::default(), 0);
        while let Some(id) = symbols.get(next).map(|symbol| symbol.id) {
            symbols.extend(self.members.get(&id).into_iter().flatten().filter(|it| seen.insert(it.id)).cloned());
            next += 1;
        }
        symbols
    }

    /// What can lead to a symbol without naming it.
    fn indirect(&self, symbol: &Symbol) -> Vec<Symbol> {
        let mut found = Vec::new();
        if !symbol.is_type() {
            let inherited = self.contracts.get(&symbol.id).into_iter().flatten().cloned();
            let parents = symbol.ancestors().into_iter().map(|(parent, _)| parent).chain(inherited);
            let (library, own): (Vec<_>, Vec<_>) = parents.partition(Symbol::is_library);
            found = own;
            // Any code may call `ToString` or `Dispose`, but only on an object that someone created.
            // A constructor that no code calls is run by a container or a test framework, for code that names the type.
            if !library.is_empty() || (symbol.is_named_after_type() && !self.users.contains_key(&symbol.id)) {
                found.extend(symbol.container());
            }
        }
        if runs_around_tests(symbol) && !symbol.has(Traits::CONST) {
            let owner = if symbol.is_type() { symbol.id } else { symbol.container };
            found.extend(self.tests.get(&owner).into_iter().flatten().cloned());
        }
        found
    }

    /// Every symbol that can lead to one of `seeds`, nearest first, each with the position of its next step.
    fn reach(&self, seeds: Vec<Symbol>, files: &[File]) -> Vec<(Symbol, Option<usize>)> {
        let mut seen = FxHashSet::default();
        let mut reached: Vec<_> = seeds.into_iter().filter(|it| seen.insert(it.id)).map(|it| (it, None)).collect();
        let mut next = 0;
        while let Some((symbol, _)) = reached.get(next).cloned() {
            let users = self.users.get(&symbol.id).into_iter().flatten().filter(|(id, _)| !seen.contains(id));
            let mut found: Vec<_> = users.filter_map(|&(id, file)| files[file].symbol(id)).collect();
            found.extend(self.indirect(&symbol));
            reached.extend(found.into_iter().filter(|it| seen.insert(it.id)).map(|it| (it, Some(next))));
            next += 1;
        }
        reached
    }
}

/// The symbol, its copies, and for an interface or virtual member whatever stands in for it.
fn seeds_of(symbol: &Symbol, index: &Index<'_>) -> Result<Vec<Symbol>> {
    let mut chain = std::iter::once(symbol.clone()).chain(symbol.containers());
    let mut seeds =
        index.twins(&chain.find(|link| link.documentation_id.is_some()).unwrap_or_else(|| symbol.clone()))?;
    seeds.extend(index.implementations(&seeds)?);
    seeds.extend(index.overrides(&seeds)?.into_iter().map(|found| found.symbol));
    Ok(seeds)
}

impl QueryTool for GetTestImpact {
    type Request = Request;
    type Response = Response;

    fn run(&self, request: Request, context: &Context<'_>) -> Result<Response> {
        let (index, scope) = (context.index(), context.resolve_scope(&request.test_scope)?);
        let symbol = context.resolve_symbol(&request.symbol)?;
        require(&symbol, symbol.kind != SymbolKind::Namespace, "a type or member")?;
        let seeds = seeds_of(&symbol, index)?;
        // A test can run only code that its project references, but the path may lead through any of those projects.
        let mut testers = index.reach_of(&seeds).projects;
        testers.retain(|project| scope.projects.contains(project));
        let between = Scope::of(context.solution().with_dependencies(testers.iter().copied()));
        let files = index.read(&between, &Need::everything())?;
        let callers = Callers::of(&files);
        let reached = callers.reach(callers.with_members(seeds), &files);

        let is_in_scope = |test: &Symbol| {
            index.homes_of(test).iter().any(|home| testers.contains(home))
                && scope.document.as_ref().is_none_or(|document| test.files.contains(&document.path))
        };
        let tests = reached.iter().map(|(found, _)| found).zip(0..).filter(|(it, _)| is_test(it) && is_in_scope(it));
        let mut tests: Vec<(&Symbol, usize)> = tests.collect();
        sort_distinct(&mut tests, |(test, _)| test);
        let mut distances = Vec::<usize>::new();
        for (_, next) in &reached {
            distances.push(next.map_or(0, |next| distances[next] + 1));
        }
        tests.sort_by_key(|&(_, position)| distances[position]);
        let path_from = |start: usize| {
            let steps = std::iter::successors(Some(start), |&step| reached[step].1);
            let mut names: Vec<_> = steps.map(|step| reached[step].0.display.as_str()).collect();
            if names.len() > STEPS_SHOWN {
                names.splice(STEPS_SHOWN / 2..names.len() - STEPS_SHOWN / 2, ["…"]);
            }
            names.join(" -> ")
        };
        let tests = with_refs(context.page(tests, request.tests_limit), |(test, _)| test, context)?;
        let tests = tests.map(|(test, (_, position))| Test {
            location: test.location.clone(),
            reasons: request.include_reasons.then(|| vec![path_from(position)]),
            test,
        });
        Ok(Response { symbol: index.symbol_ref(&symbol)?, tests })
    }
}
