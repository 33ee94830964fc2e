//! An index that followed a series of edits answers as one that never saw any.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use hone_index::{Index, IndexStore, Need};
use hone_model::{Change, Solution, SymbolSelector, Task, TextEdit};
use hone_roslyn::Worker;
use hone_testkit::{Fixture, sdk};

const FILES: &str = r#"
    //- Core/Core.csproj
    //- Core/Usings.cs
    global using Money = System.Decimal;
    //- Core/Order.cs
    using System.Text.RegularExpressions;
    namespace Shop;
    public interface IPriced { Money Total { get; } }
    public partial class Order : IPriced
    {
        public const long Step = 1;
        public virtual Money Total => 1;
        public void Add(long count) { }
        /*overload*/
        public void Reset() { Add(1); /*body*/ }
        [GeneratedRegex("a+")] public static partial Regex Pattern();
    }
    //- Core/Parts.cs
    namespace Shop;
    public interface IShipped { /*contract*/ }
    public class Parcel
    {
        public void Ship(int days) { }
        public Order Content => new();
        public const int None = 0;
        /*field*/
        /*pattern*/
    }
    public struct Weight { public object Label { get => null; } /*data*/ }
    //- Sales/Box.cs
    namespace Shop;
    public class Box : Parcel, IShipped { public const int Nothing = None; /*shadow*/ }
    //- Sales/Post.cs
    namespace Shop;
    public static class Post
    {
        static void Weigh<T>(T value) where T : unmanaged { }
        static void Weigh(object value) { }
        static void Stamp(System.DayOfWeek day) { }
        static void Stamp(object other) { }
        static void Sort(Box box) { foreach (var item in box) { _ = item.Step; } }
        static void Check() { Weigh(new Weight()); Stamp(Box.Nothing); }
    }
    //- Sales/Delivery.cs
    namespace Shop;
    class Delivery { object Send(Box box) { box.Ship(days: 1); var inside = box.Content; return inside.Total; } }
    //- Sales/Sales.csproj refs Core
    //- Sales/Sale.cs
    namespace Shop;
    public class Sale : Order
    {
        public override Money Total => base.Total;
        /*hide*/
        public void Close() { Add(2); Add(Step); /*close*/ }
    }
    //- App/App.csproj refs Sales
    //- App/Program.cs
    using Shop;
    using Thing = Shop.Order;
    public static class Program
    {
        static Money Run(Sale sale, IPriced priced)
        {
            Thing order = new();
            sale.Add(3);
            /*local*/
            return Order.Pattern().IsMatch("") ? order.Total + sale.Total : priced.Total;
        }
    }
"#;

/// Each is a file, and two texts that the test swaps back and forth.
const EDITS: [(&str, &str, &str); 22] = [
    ("Core/Parts.cs", "get => null", "get => field"),
    ("Core/Parts.cs", "/*contract*/", "void Ship(int days);"),
    ("Core/Parts.cs", "void Ship(int days) {", "void Ship(long days) {"),
    ("Core/Parts.cs", "Order Content => new()", "IPriced Content => null"),
    ("Core/Parts.cs", "/*field*/", "public int Spare, Total;"),
    ("Core/Parts.cs", "/*pattern*/", "public System.Collections.Generic.IEnumerator<Order> GetEnumerator() => null;"),
    ("Core/Parts.cs", "/*data*/", "public string Unit;"),
    ("Core/Parts.cs", "public interface", "#nullable enable\npublic  interface"),
    ("Sales/Box.cs", "/*shadow*/", "static new int None;"),
    ("Sales/Box.cs", "IShipped {", "IShipped  { public new void Ship(int days) { }"),
    ("Core/Order.cs", "/*body*/", "Add(Step); _ = Total;"),
    ("Core/Order.cs", "namespace Shop;", "// é\r\n\r\nnamespace  Shop;"),
    ("Core/Order.cs", "/*overload*/", "public void Add(int few) { }"),
    ("Core/Order.cs", "const long Step", "const int Step"),
    ("Core/Order.cs", "Order : IPriced", "Order /*alone*/"),
    ("Core/Order.cs", "\"a+\"", "\"[bc]*d\""),
    ("Core/Usings.cs", "System.Decimal", "System.Double"),
    ("Sales/Sale.cs", "/*hide*/", "public void Add(short tiny) { }"),
    ("Sales/Sale.cs", "override Money", "new Money"),
    ("Sales/Sale.cs", "/*close*/", "void Add(long own) { } Add(4);"),
    ("App/Program.cs", "/*local*/", "var Total = order.Total; Total++;"),
    ("App/Program.cs", "= Shop.Order;", "= Shop.Sale;"),
];

const ASKED: [&str; 7] = [
    "Shop.Order",
    "Shop.Sale",
    "Shop.IPriced",
    "Shop.Order.Total",
    "Shop.Order.Add(long)",
    "Shop.Order.Step",
    "Shop.Order.Pattern()",
];

fn swap(solution: &Solution, (path, one, other): (&str, &str, &str)) -> Change {
    let path = solution.absolute_path(path);
    let text = &solution.document(&path).unwrap().text;
    let (old, new) = if text.as_str().contains(other) { (other, one) } else { (one, other) };
    let at = text.as_str().find(old).unwrap();
    Change::Edit { path, edits: vec![TextEdit::new(text.span_of(at..at + old.len()), new)] }
}

fn edited(solution: &Solution, random: &mut fastrand::Rng) -> Solution {
    let edit = swap(solution, EDITS[random.usize(..EDITS.len())]);
    let extra = solution.absolute_path("Sales/Extra.cs");
    let membership = match solution.document(&extra) {
        Some(_) => Change::Delete { path: extra },
        None => Change::Create {
            path: extra,
            text: "class Gift : Shop.Sale { object Of() => Total; }".into(),
            project: None,
        },
    };
    solution.apply(&[edit, membership][..if random.u8(..5) == 0 { 2 } else { 1 }]).unwrap()
}

fn references(index: &Index<'_>, name: &str) -> Vec<String> {
    let symbol = index.resolve(&SymbolSelector::Text(name.into())).unwrap();
    let references = index.references(&symbol, &index.whole_solution()).unwrap();
    let uses = references
        .uses
        .iter()
        .map(|found| format!("{name}: {} {:?} in {:?}", found.location(), found.roles, found.enclosing()));
    uses.chain(index.definitions(&symbol).unwrap().iter().map(ToString::to_string)).collect()
}

fn every_fact(index: &Index<'_>) -> Vec<String> {
    let mut facts = Vec::new();
    for file in index.read(&index.whole_solution(), &Need::everything()).unwrap() {
        facts.extend(file.declarations().map(|found| format!("{} {:?}", found.location(), *found.symbol)));
        facts.extend(file.uses().map(|found| format!("{} {:?} {:?}", found.location(), found.roles, found.target())));
    }
    facts
}

/// What the tables of declared names hold, and the declarations that they lead to.
fn declared_names(index: &Index<'_>) -> Vec<String> {
    let (scope, listed) = (index.whole_solution(), Mutex::new(BTreeSet::new()));
    let list = |name: &str| listed.lock().unwrap().insert(name.to_owned()).then_some(());
    index.search(&scope, "", list).unwrap();
    let holders = |name: String| {
        let files = index.read(&scope, &Need::declarations([&name])).unwrap();
        format!("{name} {:?}", files.iter().map(|file| file.document()).collect::<Vec<_>>())
    };
    listed.into_inner().unwrap().into_iter().map(holders).collect()
}

#[test]
fn an_updated_index_answers_as_a_fresh_one_does() {
    let (fixture, cache, task) = (Fixture::new(FILES), tempfile::tempdir().unwrap(), Task::default());
    let worker = || Arc::new(Worker::new(sdk().clone(), cache.path()));
    let (mut solution, mut random) = (fixture.load(cache.path()), fastrand::Rng::with_seed(7));
    let updated = IndexStore::new(cache.path(), worker());
    for round in 0..5 {
        for _ in 0..8 {
            solution = edited(&solution, &mut random);
            let index = updated.at(&solution, &task);
            match random.u8(..4) {
                0 => assert!(!every_fact(&index).is_empty()),
                _ => assert!(!references(&index, ASKED[random.usize(..ASKED.len())]).is_empty()),
            }
        }
        let scratch = tempfile::tempdir().unwrap();
        let fresh = IndexStore::new(scratch.path(), worker());
        let answers = |store: &IndexStore| {
            let index = store.at(&solution, &task);
            [
                ASKED.iter().flat_map(|name| references(&index, name)).collect(),
                declared_names(&index),
                every_fact(&index),
            ]
            .concat()
        };
        let expected = answers(&fresh);
        assert_eq!(answers(&updated), expected, "round {round}");
        assert_eq!(answers(&fresh), expected, "round {round}: a full index differs from one read by name");

        updated.flush();
        let reopened = IndexStore::new(cache.path(), worker());
        assert_eq!(answers(&reopened), expected, "round {round}: from disk");
        assert!(!reopened.worker().is_running(), "the index on disk answers alone");
    }
}

/// A run of random edits soon changes more than a member, which would hide a fact that was wrongly carried over.
#[test]
fn each_edit_to_a_full_index_leaves_the_facts_of_a_fresh_one() {
    let (fixture, cache, task) = (Fixture::new(FILES), tempfile::tempdir().unwrap(), Task::default());
    let (mut solution, worker) = (fixture.load(cache.path()), Arc::new(Worker::new(sdk().clone(), cache.path())));
    let facts = |store: &IndexStore, solution: &Solution| {
        let index = store.at(solution, &task);
        [declared_names(&index), every_fact(&index)].concat()
    };
    let (running, stored) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let running = IndexStore::new(running.path(), worker.clone());
    for edit in EDITS.into_iter().chain(EDITS) {
        solution = solution.apply(&[swap(&solution, edit)]).unwrap();
        let expected = facts(&IndexStore::new(cache.path(), worker.clone()), &solution);
        assert_eq!(facts(&running, &solution), expected, "{edit:?}");
        let reopened = IndexStore::new(stored.path(), worker.clone());
        assert_eq!(facts(&reopened, &solution), expected, "{edit:?}: from disk");
        reopened.flush();
    }
}

#[test]
fn edits_to_an_index_from_disk_leave_the_facts_of_a_fresh_one_even_if_parts_were_trimmed() {
    let (fixture, cache, task) = (Fixture::new(FILES), tempfile::tempdir().unwrap(), Task::default());
    let (before, worker) = (fixture.load(cache.path()), Arc::new(Worker::new(sdk().clone(), cache.path())));
    let after = before.apply(&[swap(&before, ("Core/Order.cs", "/*overload*/", "public void Add(int few) { }"))]);
    let after = after.unwrap();
    let facts = |store: &IndexStore, solution: &Solution| {
        let index = store.at(solution, &task);
        [declared_names(&index), every_fact(&index)].concat()
    };
    let expected = facts(&IndexStore::new(cache.path(), worker.clone()), &after);
    for is_trimmed in [false, true] {
        let stored = tempfile::tempdir().unwrap();
        let first = IndexStore::new(stored.path(), worker.clone());
        first.fill(&before, &task).unwrap();
        first.flush();
        let entries = walkdir::WalkDir::new(stored.path()).into_iter().flatten();
        let members = entries.filter(|it| it.file_type().is_file() && it.path().to_string_lossy().contains("members"));
        let members: Vec<_> = members.collect();
        assert_eq!(members.len(), 3);
        members.iter().filter(|_| is_trimmed).for_each(|file| std::fs::remove_file(file.path()).unwrap());
        let reopened = IndexStore::new(stored.path(), worker.clone());
        assert_ne!(facts(&reopened, &before), expected);
        assert_eq!(facts(&reopened, &after), expected, "trimmed: {is_trimmed}");
    }
}

#[test]
fn only_the_bulk_of_a_huge_solution_is_filled_by_a_second_worker() {
    let (fixture, cache, task) = (Fixture::new(FILES), tempfile::tempdir().unwrap(), Task::default());
    let (small, worker) = (fixture.load(cache.path()), Arc::new(Worker::new(sdk().clone(), cache.path())));
    IndexStore::new(cache.path(), worker.clone()).fill_in_background(&small, &task).unwrap();
    assert!(worker.is_running());

    let ballast = format!("/*{}*/", " ".repeat(33 << 20));
    let huge = small.apply(&[swap(&small, ("App/Program.cs", "/*local*/", &ballast))]).unwrap();
    let edited = huge.apply(&[swap(&huge, ("Core/Order.cs", "/*body*/", "Add(2);"))]).unwrap();
    let store = IndexStore::new(cache.path(), worker.clone());
    for (solution, is_little) in [(&huge, false), (&edited, true)] {
        worker.stop();
        store.fill_in_background(solution, &task).unwrap();
        assert_eq!(worker.is_running(), is_little);
        worker.stop();
        assert!(!every_fact(&store.at(solution, &task)).is_empty() && !worker.is_running(), "the index is full");
    }
}

#[test]
fn facts_fit_the_generated_text_though_each_process_generates_another() {
    let fixture = Fixture::new(
        r#"
        //- Generator/Generator.csproj
        <Project Sdk="Microsoft.NET.Sdk">
          <PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
          <ItemGroup><Reference Include="$(MSBuildToolsPath)/Roslyn/bincore/Microsoft.CodeAnalysis.dll" Private="false" /></ItemGroup>
        </Project>
        //- Generator/Fickle.cs
        using Microsoft.CodeAnalysis;
        [Generator]
        public class Fickle : IIncrementalGenerator
        {
            static readonly int Process = System.Environment.ProcessId;
            public void Initialize(IncrementalGeneratorInitializationContext context) =>
                context.RegisterSourceOutput(context.CompilationProvider, (output, _) =>
                {
                    output.AddSource("Moved", new string(' ', Process % 5000) + "class Moved : Order;");
                    output.AddSource($"Named{Process}", "class Named : Order;");
                });
        }
        //- App/App.csproj
        <Project Sdk="Microsoft.NET.Sdk">
          <PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
          <ItemGroup>
            <ProjectReference Include="../Generator/Generator.csproj" OutputItemType="Analyzer" ReferenceOutputAssembly="false" />
          </ItemGroup>
        </Project>
        //- App/Order.cs
        class Order;
        "#,
    );
    fixture.restore();
    fixture.dotnet(&["build", "Generator"]).unwrap();
    let (cache, task) = (tempfile::tempdir().unwrap(), Task::default());
    let (solution, worker) = (fixture.load(cache.path()), Arc::new(Worker::new(sdk().clone(), cache.path())));
    let store = IndexStore::new(cache.path(), worker.clone());
    let index = store.at(&solution, &task);
    index.prepare(&index.whole_solution().projects).unwrap();
    worker.stop();
    let order = index.resolve(&SymbolSelector::Text("Order".into())).unwrap();
    let references = index.references(&order, &index.whole_solution()).unwrap();
    assert_eq!(Vec::from_iter(references.distinct().iter().map(|(place, _)| place.text())), ["Order"; 2]);
}

#[test]
fn a_new_member_leaves_the_facts_of_files_that_do_not_name_it() {
    let (fixture, cache, task) = (Fixture::new(FILES), tempfile::tempdir().unwrap(), Task::default());
    let (before, worker) = (fixture.load(cache.path()), Arc::new(Worker::new(sdk().clone(), cache.path())));
    let store = IndexStore::new(cache.path(), worker.clone());
    store.fill(&before, &task).unwrap();
    let after = before.apply(&[swap(&before, ("Core/Parts.cs", "/*field*/", "public void Wrap() { }"))]).unwrap();
    let index = store.at(&after, &task);
    index.prepare(&index.whole_solution().projects).unwrap();
    worker.stop();
    let path = after.absolute_path("App/Program.cs");
    let files = index.read_files([(after.projects_of(&path)[0], path.as_path(), Need::everything())]).unwrap();
    assert!(files[0].uses().count() > 0 && !worker.is_running());
}

#[test]
fn after_a_declaration_edit_only_dependants_with_generators_are_compiled_again() {
    const JSON: &str = "
    //- Json/Json.csproj refs Sales
    //- Json/Context.cs
    using System.Text.Json.Serialization;
    [JsonSerializable(typeof(Shop.Box))] partial class Context : JsonSerializerContext;";
    let (fixture, cache) = (Fixture::new(&[FILES, JSON].concat()), tempfile::tempdir().unwrap());
    let (before, worker) = (fixture.load(cache.path()), Arc::new(Worker::new(sdk().clone(), cache.path())));
    let [core, app, json] = ["Core/Parts.cs", "App/Program.cs", "Json/Context.cs"]
        .map(|path| before.projects_of(&before.absolute_path(path))[0]);
    let (running, task) = (IndexStore::new(cache.path(), worker.clone()), Task::default());
    running.at(&before, &task).prepare(&[app, json]).unwrap();
    running.flush();
    for (store, name) in [(running, "InMemory"), (IndexStore::new(cache.path(), worker.clone()), "FromDisk")] {
        let property = format!("public int {name} {{ get; set; }}");
        let after = before.apply(&[swap(&before, ("Core/Parts.cs", "/*field*/", &property))]).unwrap();
        let index = store.at(&after, &task);
        index.prepare(&[core]).unwrap();
        worker.stop();
        index.prepare(&[app]).unwrap();
        assert!(!worker.is_running(), "{name}");
        assert!(index.compiled_documents(json).unwrap().iter().any(|file| file.text.as_str().contains(name)));
    }
}
