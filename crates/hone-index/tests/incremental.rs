//! An index that followed a series of edits answers as one that never saw any.

use std::sync::Arc;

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
const EDITS: [(&str, &str, &str); 12] = [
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

fn edited(solution: &Solution, random: &mut fastrand::Rng) -> Solution {
    let (path, one, other) = EDITS[random.usize(..EDITS.len())];
    let path = solution.absolute_path(path);
    let text = &solution.document(&path).unwrap().text;
    let (old, new) = if text.as_str().contains(one) { (one, other) } else { (other, one) };
    let at = text.as_str().find(old).unwrap();
    let edit = Change::Edit { path, edits: vec![TextEdit::new(text.span_of(at..at + old.len()), new)] };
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

#[test]
fn an_updated_index_answers_as_a_fresh_one_does() {
    let (fixture, cache, task) = (Fixture::new(FILES), tempfile::tempdir().unwrap(), Task::default());
    let worker = || Arc::new(Worker::new(sdk().clone(), cache.path()));
    let (mut solution, mut random) = (fixture.load(cache.path()), fastrand::Rng::with_seed(7));
    let updated = IndexStore::new(cache.path(), worker());
    for round in 0..5 {
        for _ in 0..6 {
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
            [ASKED.iter().flat_map(|name| references(&index, name)).collect(), every_fact(&index)].concat()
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
