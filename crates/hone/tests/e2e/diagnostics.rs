use std::collections::BTreeSet;

use hone_testkit::{Fixture, Server};
use serde_json::{Value, json};

use crate::diagnostics_rules::{self as rules, NET10, TWO_FRAMEWORKS, project};

const FULL: &[&str] = &["--reply-format", "full"];

/// Reads `App/A.cs(3,9): warning CS0168`, as a build prints it.
fn line(diagnostic: &Value) -> String {
    let (at, severity) = (&diagnostic["location"], diagnostic["severity"].as_str().unwrap().to_lowercase());
    let path = at["document"]["path"].as_str().unwrap_or("CSC");
    format!("{path}({},{}): {severity} {}", at["line"], at["column"], diagnostic["id"].as_str().unwrap())
}

fn listed(server: &mut Server, mut arguments: Value) -> Vec<String> {
    arguments["diagnosticsLimit"] = 10_000.into();
    server.ok("get-diagnostics", arguments)["diagnostics"]["items"].as_array().unwrap().iter().map(line).collect()
}

fn built(fixture: &Fixture) -> BTreeSet<String> {
    let (Ok(output) | Err(output)) = fixture.dotnet(&["build", "All.slnx", "-m:1", "--no-incremental", "-tl:off"]);
    let root = format!("{}/", fixture.root().display()).replace('\\', "/");
    let own = output.lines().filter_map(|line| Some(line.replace('\\', "/").trim().strip_prefix(&root)?.to_owned()));
    let heads = own.map(|line| line.splitn(3, ": ").take(2).collect::<Vec<_>>().join(": "));
    heads.filter(|head| head.contains("): ")).collect()
}

/// Each member has an error that binding does not show.
const LATE: &str = r#"public partial class Late
{
    public async Task Held() { Span<int> span = [1]; await Task.Yield(); span[0]++; }
    public IEnumerable<int> Yielded(int[] all) { ref var one = ref all[0]; yield return 1; one++; }
    public int Encoded() => "\uD800"u8.Length;
    public IEnumerable<int> Property { get { Span<int> span = [1]; yield return 1; span[0]++; } }
    public partial Task Split();
    public async partial Task Split() { Span<int> span = [1]; await Task.Yield(); span[0]++; }
}"#;

#[test]
fn diagnostics_agree_with_a_build() {
    let strict = format!(
        "{NET10}<TreatWarningsAsErrors>true</TreatWarningsAsErrors><WarningsNotAsErrors>CS0219</WarningsNotAsErrors>\
         <AnalysisMode>Recommended</AnalysisMode>"
    );
    let (multi, strict) = (project(&format!("{TWO_FRAMEWORKS}<NoWarn>CS0168</NoWarn>"), ""), project(&strict, ""));
    let code = "namespace N;
public class Code
{
    private int never;
    public string Injected { get; set; }
    public string Name { get; set; }
    public int Run(string? text)
    {
        int unused; int assigned = 1;
        try { return text.Length + 13 + 404; } catch (Exception e) { throw e; }
    }
#pragma warning disable OWN001
    public static int Quiet() => 13 + 777 + 777;
#if WINDOWS
    public static int Only(string? text) => text.Length;
#endif
}";
    let fixture = Fixture::new(&format!(
        r#"{}
//- Multi/Multi.csproj
{multi}
//- Multi/.editorconfig
[*.cs]
dotnet_diagnostic.CA2200.severity = none
dotnet_diagnostic.CA1823.severity = warning
dotnet_diagnostic.CS0219.severity = none
//- Multi/Code.cs
{code}
//- Strict/Strict.csproj
{strict}
//- Strict/Code.cs
{code}
//- Bulk/Bulk.csproj
{}
//- Bulk/Deep/.editorconfig
[*.cs]
dotnet_analyzer_diagnostic.category-Luck.severity = error
dotnet_diagnostic.CA1822.severity = error
dotnet_diagnostic.IDE0161.severity = error
csharp_style_namespace_declarations = file_scoped
//- Bulk/Deep/Code.cs
namespace Deep {{ public class Code {{ public int Run() => 13; }} }}
//- Bulk/Code.cs
public class Code {{ public int Run() => 13; }}
//- Late/Late.csproj
//- Late/Late.cs
{LATE}
//- Top/Top.csproj
{}
//- Top/Program.cs
Span<int> span = [1]; await Task.Yield(); span[0]++;
//- Web/Web.csproj
<Project Sdk="Microsoft.NET.Sdk.Razor">
  <PropertyGroup>{NET10}</PropertyGroup>
  <ItemGroup><FrameworkReference Include="Microsoft.AspNetCore.App" /></ItemGroup>
</Project>
//- Web/Page.razor
<p>@missing</p>
"#,
        rules::FILES,
        project(&format!("{NET10}<EnforceCodeStyleInBuild>true</EnforceCodeStyleInBuild>"), ""),
        project(&format!("{NET10}<OutputType>Exe</OutputType>"), ""),
    ));
    let expected = built(&fixture);
    for id in [
        "OWN001",
        "OWN002",
        "OWN004",
        "CA1823",
        "CA2200",
        "CS0169",
        "CS8618",
        "IDE0161",
        "Page.razor",
        "CS4007",
        "CS9217",
        "CS9026",
    ] {
        assert!(expected.iter().any(|line| line.contains(id)), "the build gave no {id}: {expected:#?}");
    }
    let mut server = Server::open(&fixture, FULL);
    let errors: Vec<_> = expected.iter().filter(|line| line.contains(": error ")).cloned().collect();
    assert_eq!(Vec::from_iter(BTreeSet::from_iter(listed(&mut server, json!({ "severities": ["error"] })))), errors);
    let all = listed(&mut server, json!({ "severities": ["Error", "Warning"] }));
    assert_eq!(BTreeSet::from_iter(all.clone()), expected);
    assert_eq!(all.len(), expected.len(), "each is listed once across frameworks");
    assert!(all[..errors.len()].iter().all(|line| line.contains(": error ")));

    let of_file = listed(&mut server, json!({ "scope": "Multi/Code.cs" }));
    let mut of_project = listed(&mut server, json!({ "scope": "Multi" }));
    of_project.retain(|line| line.starts_with("Multi/Code.cs"));
    assert_eq!(of_file, of_project);
    assert!(
        of_file.iter().any(|line| line.contains(" info ")) && !of_file.iter().any(|line| line.contains(" hidden "))
    );
    let compiled = listed(&mut server, json!({ "scope": "Multi", "includeAnalyzers": false }));
    assert!(compiled.iter().all(|line| line.contains(" CS") || line.contains("OWN004")), "{compiled:#?}");
    let page =
        server.ok("get-diagnostics", json!({ "severities": ["Error", "Warning"], "offset": 2, "diagnosticsLimit": 1 }));
    assert_eq!(
        (line(&page["diagnostics"]["items"][0]), &page["diagnostics"]["totalCount"]),
        (all[2].clone(), &json!(all.len()))
    );

    fixture.write("Multi/Code.cs", "using System.Text;\npublic class Code { public int Run() => 666; }");
    let named = listed(&mut server, json!({ "scope": "Multi/Code.cs", "ids": ["CS8019", "IDE0005"] }));
    assert_eq!(named, ["Multi/Code.cs(1,1): hidden CS8019", "Multi/Code.cs(1,1): hidden IDE0005"]);
    let envelope = server.call("get-diagnostics", json!({ "scope": "Multi" }));
    assert!(envelope["warnings"].to_string().contains("NoThirteen threw InvalidOperationException"), "{envelope:#}");

    fixture.write("Late/Late.cs", LATE.replacen("span[0]++;", "", 1));
    let remaining: Vec<_> =
        errors.iter().filter(|line| line.starts_with("Late/") && !line.contains("(3,")).cloned().collect();
    for scope in ["Late/Late.cs", "Late"] {
        assert_eq!(listed(&mut server, json!({ "scope": scope, "severities": ["Error"] })), remaining);
    }

    // The compiler stops at lambdas once it has seen an error anywhere.
    let held = "Span<int> span = [1]; await Task.Yield(); span[0]++;";
    fixture.write("Late/Late.cs", format!("class Late {{ async Task Held() {{ {held} }} }}"));
    fixture.write("Late/Later.cs", format!("class Later {{ Func<Task> field = async () => {{ {held} }}; }}"));
    let late = json!({ "scope": "Late", "ids": ["CS4007"] });
    assert_eq!(listed(&mut server, late.clone())[0], "Late/Late.cs(1,76): error CS4007");
    fixture.replace("Late/Late.cs", "span[0]++;", "");
    assert_eq!(listed(&mut server, late), ["Late/Later.cs(1,90): error CS4007"]);

    fixture.write("Web/Page.razor", "<p>\n@other</p>");
    assert_eq!(listed(&mut server, json!({ "scope": "Web/Page.razor" })), ["Web/Page.razor(2,2): error CS0103"]);
}

/// Each `$` is a body that the test fills with statements.
const TEMPLATES: [(&str, &str); 5] = [
    (
        "A.cs",
        "partial class Part(int seed) { void A() { $ } int own; string name; event Action? Fired; void B() { $ } }",
    ),
    (
        "B.cs",
        "partial class Part { public Part() : this(1) { $ } string late = null; int C() { $ return 1; } }\npartial class Twin { int here; }",
    ),
    (
        "Shared.cs",
        "class Shared { public static int Count; }\nstruct Pair { public int Left; }\npartial class Twin { int there; }",
    ),
    (
        "User.cs",
        "using System.Text;\nclass User { int own; void A(int seed) { $ } string name; Action? Fired; User() { $ } }",
    ),
    ("Other.cs", "class Other { static unsafe void A(int own, int seed, string name, Action? Fired) { $ } }"),
];
const STATEMENTS: [&str; 21] = [
    "_ = Task.Run(async () => { Span<int> span = [1]; await Task.Yield(); span[0]++; });",
    "own = 1;",
    "_ = own;",
    "own++;",
    "_ = seed;",
    "name = \"\";",
    "name = null;",
    "Fired?.Invoke();",
    "Shared.Count = 1;",
    "_ = Shared.Count;",
    "unsafe { Pair pair; _ = &pair; }",
    "{ int unused; }",
    "_ = name.Length;",
    "_ = 777;",
    "_ = 404;",
    "_ = new StringBuilder();",
    "_ = new Other();",
    "\n// é 🙂\n",
    "\n\n",
    "try { _ = 13; } catch (Exception e) { throw e; }",
    "_ = \"a\".ToLower() == \"b\";",
];

#[test]
fn random_edits_give_the_answer_of_a_full_run() {
    let settings =
        project(&format!("{NET10}<AllowUnsafeBlocks>true</AllowUnsafeBlocks><AnalysisMode>All</AnalysisMode>"), "");
    let fixture = Fixture::new(&format!(
        "{}//- Warm/Warm.csproj\n{settings}\n//- Cold/Cold.csproj\n{settings}\n//- Cold/.editorconfig\n",
        rules::FILES
    ));
    let mut random = fastrand::Rng::with_seed(6);
    let mut bodies = TEMPLATES.map(|(_, template)| vec![""; template.matches('$').count() * 2]);
    let write = |file: usize, statements: &[&str]| {
        let (name, template) = TEMPLATES[file];
        let text = statements.chunks(2).fold(template.to_owned(), |text, body| text.replacen('$', &body.join(" "), 1));
        ["Warm", "Cold"].iter().for_each(|project| fixture.write(&format!("{project}/{name}"), &text));
    };
    (0..TEMPLATES.len()).for_each(|file| write(file, &bodies[file]));
    fixture.build("Debug");
    // Other errors hide this one, so it goes in before they do.
    bodies[1][0] = STATEMENTS[0];
    write(1, &bodies[1]);
    let mut server = Server::open(&fixture, FULL);
    let mut seen = BTreeSet::new();
    for round in 0..40 {
        for _ in 0..random.usize(1..=2) {
            let file = random.choice([0, 1, 3, 4]).unwrap();
            let slot = random.usize(..bodies[file].len());
            bodies[file][slot] = random.choice(STATEMENTS).unwrap();
            write(file, &bodies[file]);
        }
        // No result is derived from one under another configuration.
        fixture.write("Cold/.editorconfig", format!("# {round}"));
        let [warm, cold] = ["Warm", "Cold"].map(|project| {
            let found =
                listed(&mut server, json!({ "scope": project, "severities": ["Error", "Warning", "Info", "Hidden"] }));
            found.iter().map(|line| line.replace(project, "")).collect::<Vec<_>>()
        });
        assert_eq!(warm, cold, "round {round}: {bodies:#?}");
        seen.extend(warm.iter().filter_map(|line| line.rsplit(' ').next()).map(String::from));
    }
    for id in [
        "CS0169", "CS0414", "CS0649", "CS0067", "CS9113", "CS8618", "CS8019", "OWN001", "OWN002", "OWN004", "CA1812",
        "CA1823", "CS4007",
    ] {
        assert!(seen.contains(id), "no round gave {id}: {seen:?}");
    }
}

#[test]
fn an_edit_to_a_body_is_checked_in_its_own_file_alone() {
    let user = project(NET10, r#"<ProjectReference Include="../Core/Core.csproj" />"#);
    let fixture = Fixture::new(&format!(
        "{}//- Core/Core.csproj\n{}\n//- App/App.csproj\n{user}
//- Core/A.cs\npublic static class A {{ public static int Run() => 1; static int unused; }}
//- Core/P1.cs\npublic static partial class P {{ public static int One() => 1; }}
//- Core/P2.cs\npublic static partial class P {{ public static int Two() => 2; }}
//- Core/B.cs\npublic static class B {{ public static int Run() => 13; }}
//- App/C.cs\npublic static class C {{ public static int Run() => A.Run(); }}",
        rules::FILES,
        project(NET10, "")
    ));
    fixture.build("Debug");
    let mut server = Server::open(&fixture, FULL);
    let mut check = |expected: &[&str], analyzed: &[&str]| {
        assert_eq!(listed(&mut server, json!({ "severities": ["Error", "Warning"] })), expected);
        let marks: Vec<_> = fixture.snapshot().into_keys().filter(|path| path.ends_with(".seen")).collect();
        marks.iter().for_each(|mark| fixture.remove(mark));
        assert_eq!(marks.iter().map(|mark| mark.trim_end_matches(".seen")).collect::<Vec<_>>(), analyzed);
    };
    let (unlucky, every) =
        ("Core/B.cs(1,52): warning OWN001", ["App/C.cs", "Core/A.cs", "Core/B.cs", "Core/P1.cs", "Core/P2.cs"]);
    check(&["Core/A.cs(1,66): warning CS0169", unlucky], &every);
    check(&["Core/A.cs(1,66): warning CS0169", unlucky], &[]);
    fixture.replace("Core/P1.cs", "=> 1;", "=> 3;");
    check(&["Core/A.cs(1,66): warning CS0169", unlucky], &["Core/P1.cs", "Core/P2.cs"]);
    fixture.replace("Core/A.cs", "=> 1;", "=> 13;");
    check(&["Core/A.cs(1,52): warning OWN001", "Core/A.cs(1,67): warning CS0169", unlucky], &["Core/A.cs"]);
    fixture.replace("Core/A.cs", "Run() => 13; static int unused;", "Walk() => 1;");
    check(&["App/C.cs(1,54): error CS0117", unlucky], &every);
}

#[test]
fn a_body_can_use_fields_without_naming_them_or_their_type() {
    let fixture = Fixture::new(
        r#"//- Core/Core.csproj
//- Core/Hidden.cs
class Hidden { int never; }
//- Core/Native.cs
static class Native {
    public static Hidden Held { get; } = new();
    [System.Runtime.InteropServices.DllImport("x")] public static extern void Take(ref Hidden hidden);
}
//- Core/User.cs
class User { void Run() { var held = Native.Held; /*use*/ } }"#,
    );
    let mut server = Server::open(&fixture, FULL);
    let mut unused = || listed(&mut server, json!({ "ids": ["CS0169"] }));
    assert_eq!(unused(), ["Core/Hidden.cs(1,20): warning CS0169"]);
    fixture.replace("Core/User.cs", "/*use*/", "Native.Take(ref held);");
    assert_eq!(unused(), [""; 0]);
}

/// A line's comment lists the findings that are expected on it.
const TOPICS: &str = r#"
//- App/App.csproj
//- App/.editorconfig
[*.cs]
dotnet_diagnostic.CA2016.severity = none
//- App/Tasks.cs
class Tasks
{
    Task<int> Work(CancellationToken token = default) => Task.FromResult(1);
    async Task Forgets() { Work(); await Work(); } // CS4014
    async void Fire() => await Work(); // HONE001
    async void OnClick(object sender, EventArgs e) => await Work();
    void Lambda(List<int> all) => all.ForEach(async _ => await Work()); // HONE001
    void Handler() => AppDomain.CurrentDomain.ProcessExit += async (_, _) => await Work();
    int Result() => Work().Result; // HONE002
    void Wait() => Work().Wait(); // HONE002
    int Awaiter() => Work().ConfigureAwait(false).GetAwaiter().GetResult(); // HONE002
    async Task<int> Within() { await Work(); return Work().Result; } // CA1849
    int Ended(Task<int> task) => task.IsCompletedSuccessfully ? task.Result : 0;
    Task Continues() => Work().ContinueWith(ended => ended.Result);
    Task<int> Token(CancellationToken token) => Work(); // CA2016
    Task<string> Outlives() { using var reader = new StreamReader(""); return reader.ReadToEndAsync(); } // HONE003
    Task<string> Finished() { using var reader = new StreamReader(""); return Task.FromResult($"{reader.Peek()}"); }
    async Task Twice(ValueTask task) { var next = Next(); await next; await next; } // CA2012
    ValueTask Next() => default;
}
//- App/Leaks.cs
class Leaks(List<Stream> kept)
{
    void Plain() { var stream = new MemoryStream(); stream.WriteByte(1); } // UndisposedLocal
    void Opened() { var file = File.OpenRead(""); file.CopyTo(kept[0]); } // UndisposedLocal
    void Maybe(bool flag) { var stream = new MemoryStream(); if (flag) stream.Dispose(); } // UndisposedLocal
    void Early(bool flag) { var stream = new MemoryStream(); if (flag) return; stream.Dispose(); } // UndisposedLocal
    void Late() { Stream stream; stream = new MemoryStream(); stream.Flush(); } // UndisposedLocal
    void Using() { using var one = new MemoryStream(); var two = new MemoryStream(); using (two) { } }
    void Direct() { var stream = new MemoryStream(); stream.Flush(); stream.Dispose(); }
    void Both(bool flag) { var stream = new MemoryStream(); if (flag) stream.Dispose(); else stream.Close(); }
    void Finally() { Stream? stream = null; try { stream = new MemoryStream(); return; } finally { stream?.Dispose(); } }
    async Task Async() { var stream = new MemoryStream(); await stream.DisposeAsync(); }
    Stream Returned() { var stream = new MemoryStream(); return stream; }
    void Kept() { var stream = new MemoryStream(); kept.Add(stream); }
    void Wrapped() { var stream = new MemoryStream(); using var reader = new StreamReader(stream); }
    void Borrowed() { var one = kept[0]; var two = kept.First(); one.CopyTo(two); }
}
//- App/Nulls.cs
class Nulls
{
    int Length(string? text) => text.Length; // CS8602
    void Throw(Exception? error) => throw error; // CS8597
    void Unrelated() { int unused; }
    object Boxed() { System.Linq.Expressions.Expression<Func<int>> tree = () => new Span<int>().Length; return tree; }
}
"#;

#[test]
fn findings_by_topic_are_those_that_the_comments_name() {
    let fixture = Fixture::new(TOPICS);
    let mut server = Server::open(&fixture, FULL);
    let topics = [("analyze-async", "Tasks"), ("analyze-disposables", "Leaks"), ("analyze-nullability", "Nulls")];
    for (tool, name) in topics {
        let (path, mut found) = (format!("App/{name}.cs"), Vec::new());
        let text = fixture.read(&path);
        let comments =
            text.lines().zip(1..).filter_map(|(text, line)| Some((line, text.split_once("// ")?.1.to_owned())));
        let of_file = server.ok(tool, json!({ "scope": path }));
        for item in of_file["findings"]["items"].as_array().unwrap() {
            let (finding, id) = item.get("diagnostic").map_or((item, "kind"), |diagnostic| (diagnostic, "id"));
            found.push((finding["location"]["line"].as_u64().unwrap(), finding[id].as_str().unwrap().to_owned()));
        }
        assert_eq!(found, comments.collect::<Vec<_>>(), "{tool}");
        assert_eq!(server.ok(tool, json!({})), of_file, "{tool}");
    }
    let leak = &server.ok("analyze-disposables", json!({ "findingsLimit": 1 }))["findings"]["items"][0];
    assert_eq!((&leak["symbol"]["displayName"], &leak["symbol"]["kind"]), (&json!("stream"), &json!("Local")));
    assert_eq!(leak["type"]["documentationCommentId"], "T:System.IO.MemoryStream");
    let on_line = server.ok("analyze-nullability", json!({ "location": "App/Nulls.cs:4" }));
    assert_eq!(on_line["findings"]["totalCount"], 1);

    fixture.replace("App/Nulls.cs", "text.Length", "text.Size");
    fixture.write("App/Usings.cs", "global using System.Text;");
    fixture.write("App/Text.cs", "class Text { object Make() => new StringBuilder(); }");
    let unneeded = |server: &mut Server| listed(server, json!({ "ids": ["CS8019"] }));
    assert!(unneeded(&mut server).is_empty());
    fixture.replace("App/Text.cs", "new StringBuilder()", "1");
    assert_eq!(unneeded(&mut server), ["App/Usings.cs(1,1): hidden CS8019"]);

    let outcome = server.hone.run(fixture.root(), &["diagnostics", "--severity", "error"]);
    assert!(outcome.code == Some(1) && outcome.stdout.contains("CS1061"), "{outcome:?}");
}
