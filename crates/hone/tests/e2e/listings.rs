//! A file means what each project lists it as, under that project's settings.

use hone_testkit::{Fixture, Server};
use serde_json::json;

const FILES: &str = r#"
//- Generator/Generator.csproj
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
  <ItemGroup><Reference Include="$(MSBuildToolsPath)/Roslyn/bincore/Microsoft.CodeAnalysis.dll" Private="false" /></ItemGroup>
</Project>
//- Generator/Echo.cs
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;
[Generator]
public class Echo : IIncrementalGenerator
{
    public void Initialize(IncrementalGeneratorInitializationContext context) =>
        context.RegisterSourceOutput(context.AdditionalTextsProvider, (output, file) =>
        {
            var word = file.GetText().ToString().Split('%')[1];
            output.AddSource(word, $"class Echo{word};");
        });
}
[DiagnosticAnalyzer(LanguageNames.CSharp)]
public class Lint : DiagnosticAnalyzer
{
    static readonly DiagnosticDescriptor Rule = new("LINT1", "Read", "Read", "Design", DiagnosticSeverity.Warning, true);
    public override System.Collections.Immutable.ImmutableArray<DiagnosticDescriptor> SupportedDiagnostics => [Rule];
    public override void Initialize(AnalysisContext context) => context.RegisterAdditionalFileAction(it =>
        it.ReportDiagnostic(Diagnostic.Create(Rule, Location.Create(it.AdditionalFile.Path, default, default))));
}
//- Early/Early.csproj
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
  <ItemGroup>
    <ProjectReference Include="../Generator/Generator.csproj" OutputItemType="Analyzer" ReferenceOutputAssembly="false" />
    <AdditionalFiles Include="../Late/Far.cs;Near.cs;View.xaml;.editorconfig" />
  </ItemGroup>
</Project>
//- Early/.editorconfig
# %Config%
[*.cs]
dotnet_diagnostic.CS0169.severity = error
//- Early/View.xaml
<TextBlock Text="{Binding Caption}" Tag="%View%" />
//- Early/Near.cs
// %Near%
public class Near { int unused; public int Caption => 1; object[] All() => [new EchoDivisor(), new EchoNear(), new EchoView(), new EchoConfig()]; }
//- Late/Late.csproj refs Early
//- Late/Far.cs
class Far { int Divisor => 3; int Rest(int other) => other%Divisor%2; }
//- Late/User.cs
class User : Far;
"#;

fn errors(server: &mut Server) -> Vec<String> {
    let found = server.ok("get-diagnostics", json!({ "severities": ["Error"], "includeAnalyzers": false }));
    let files = found["diagnostics"]["files"].as_object().into_iter().flatten();
    let rows = files.flat_map(|(path, rows)| rows.as_array().unwrap().iter().map(move |row| (path, row)));
    rows.map(|(path, row)| format!("{path} {}", row.as_str().unwrap().split([' ', ':']).nth(3).unwrap())).collect()
}

#[test]
fn an_additional_file_can_also_be_a_source_markup_or_a_configuration() {
    let fixture = Fixture::new(FILES);
    fixture.restore();
    fixture.dotnet(&["build", "Generator"]).unwrap();
    let gated = ["--commit-validation", "no-new-compiler-errors"];
    let mut server = Server::open(&fixture, &[Server::AUTONOMOUS, &gated].concat());
    assert_eq!(errors(&mut server), ["Early/Near.cs CS0169"]);
    for file in ["Early/Near.cs", "Late/Far.cs"] {
        let found = server.ok("get-diagnostics", json!({ "scope": file, "ids": ["LINT1"] }));
        assert_eq!(found["diagnostics"]["total"], 1, "{file}");
    }

    server.ok("transaction-start", json!({}));
    server.fails("rename-symbol", json!({ "symbol": "Near.Caption", "newName": "Title" }), "UnverifiedOccurrences");
    server.fails("rename-symbol", json!({ "symbol": "Far.Divisor", "newName": "Base" }), "RefactoringConflict");
    server.ok("format-document", json!({ "document": "Early/Near.cs" }));
    let moved = server.call("rename-symbol", json!({ "symbol": "Near", "newName": "Close", "renameFile": true }));
    assert_eq!(moved["warnings"][0]["code"], "ProjectMembership", "{moved}");
    server.ok("transaction-rollback", json!({}));

    server.ok("transaction-start", json!({}));
    server.ok("stage-edit", json!({ "edits": [{ "path": "Late/Far.cs", "oldText": "%Divisor%", "newText": "%7%" }] }));
    assert_eq!(server.ok("transaction-validate", json!({}))["succeeded"], false);
    assert!(errors(&mut server).contains(&"Early/Near.cs CS0246".into()));
}

#[test]
fn a_file_follows_its_item_type_and_the_language_version() {
    const PROJECT: &str = "App/App.csproj";
    let fixture = Fixture::new(
        r#"
        //- App/App.csproj
        <Project Sdk="Microsoft.NET.Sdk">
          <PropertyGroup>
            <TargetFramework>net10.0</TargetFramework><LangVersion>8</LangVersion>
            <GenerateAssemblyInfo>false</GenerateAssemblyInfo><GenerateTargetFrameworkAttribute>false</GenerateTargetFrameworkAttribute>
          </PropertyGroup>
          <ItemGroup></ItemGroup>
        </Project>
        //- App/Price.cs
        namespace Shop { public record Price(int Amount); }
        //- App/Zone.cs
        class Zone { }
        "#,
    );
    let mut server = Server::open(&fixture, &[]);
    let mut count = |name: &str| server.ok("search-symbols", json!({ "query": name }))["symbols"]["total"].take();
    assert_eq!(count("Amount"), 0);
    fixture.replace(PROJECT, "<LangVersion>8</LangVersion>", "");
    assert_eq!([count("Amount"), count("Zone")], [1, 1]);
    fixture.replace(
        PROJECT,
        "<ItemGroup>",
        r#"<ItemGroup><Compile Remove="Zone.cs" /><AdditionalFiles Include="Zone.cs" />"#,
    );
    assert_eq!(count("Zone"), 0);
}
