//! Repositories as people keep them: saved by IDEs, with shared projects, worktrees and packages of their own.

use std::process::Command;

use hone_testkit::{Fixture, Hone, Outcome, Server};
use serde_json::{Value, json};

use crate::transaction_kit::{ORDER, REPORT, two_projects};

const SAVED_BY_AN_IDE: &str = r#"
//- All.sln

Microsoft Visual Studio Solution File, Format Version 12.00
# Visual Studio Version 17
Project("{D954291E-2A0B-460D-934E-DC6B0785DB48}") = "Shared", "Shared\Shared.shproj", "{00000001}"
EndProject
Project("{9A19103F-16F7-4668-BE54-9A1E7A4F7556}") = "Desk", "Desk\Desk.csproj", "{00000002}"
	ProjectSection(ProjectDependencies) = postProject
		{00000001} = {00000001}
	EndProjectSection
EndProject
Project("{9A19103F-16F7-4668-BE54-9A1E7A4F7556}") = "Phone", "phone\Phone.csproj", "{00000003}"
EndProject
Global
	GlobalSection(SharedMSBuildProjectFiles) = preSolution
		Shared\Shared.projitems*{00000002}*SharedItemsImports = 5
	EndGlobalSection
EndGlobal
//- All.sln.DotSettings.user
//- .editorconfig
[*.cs]
dotnet_diagnostic.CS0169.severity = error
//- Directory.Build.props
<?xml version="1.0" encoding="utf-8"?>
<Project><PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup></Project>
//- Shared/Shared.shproj
<Project ToolsVersion="14.0" xmlns="http://schemas.microsoft.com/developer/msbuild/2003">
  <Import Project="Shared.projitems" Label="Shared" />
  <Import Project="$(MSBuildExtensionsPath32)\Microsoft\VisualStudio\v17.0\CodeSharing\Microsoft.CodeSharing.CSharp.targets" />
</Project>
//- Shared/Shared.projitems
<?xml version="1.0" encoding="utf-8"?>
<Project xmlns="http://schemas.microsoft.com/developer/msbuild/2003">
  <ItemGroup><Compile Include="$(MSBuildThisFileDirectory)Model\order.cs" /></ItemGroup>
</Project>
//- Shared/Model/Order.cs
class Order
{
    int unused;
    public int Total => 1;
#if PHONE
    public int Twice => Total * 2;
#endif
}
//- Desk/Desk.csproj
<Project Sdk="Microsoft.NET.Sdk"><Import Project="..\Shared\Shared.projitems" Label="Shared" /></Project>
//- Desk/Desk.cs
class Desk { int Café(Order order) => order.Total; }
//- Phone/Phone.csproj
<Project Sdk="Microsoft.NET.Sdk"><Import Project="..\Shared\Shared.projitems" Label="Shared" /></Project>
//- Phone/Phone.csproj.user
<Project><PropertyGroup><DefineConstants>PHONE</DefineConstants></PropertyGroup></Project>
//- Phone/.idea/Scratch.cs
class Scratch { int Get(Order order) => order.Total; }
"#;

#[test]
fn a_shared_project_is_renamed_in_however_its_files_are_saved() {
    let encodings: [fn(&str) -> Vec<u8>; 2] = [
        |text| text.into(),
        |text| text.replace("utf-8", "utf-16").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for encode in encodings {
        let (hone, fixture) = (Hone::default(), Fixture::new(SAVED_BY_AN_IDE));
        let save = |text: &str| encode(&format!("\u{feff}{}", text.replace('\n', "\r\n")));
        let mut expected = fixture.snapshot();
        for (path, bytes) in &mut expected {
            let text = fixture.read(path);
            fixture.write(path, save(&text));
            *bytes = save(&if path.contains(".idea") { text } else { text.replace("Total", "Sum") });
        }
        let errors = hone.run(fixture.root(), &["diagnostics", "--severity", "error"]);
        assert!(
            errors.stdout.starts_with("Shared/Model/Order.cs:3:9") && errors.stdout.lines().count() == 1,
            "{errors:?}"
        );
        let renamed = hone.run(fixture.root(), &["rename", "Order.Total", "Sum", "--commit"]);
        assert!(renamed.stderr.contains("Wrote 2 files") && !renamed.stderr.contains("Incomplete"), "{renamed:?}");
        assert!(fixture.snapshot() == expected);
    }
}

fn git(fixture: &Fixture, arguments: &str) -> String {
    let mut command = Command::new("git");
    command.current_dir(fixture.root()).env("GIT_CONFIG_NOSYSTEM", "1");
    command.env("GIT_CONFIG_GLOBAL", fixture.path(".git/absent"));
    Outcome::of(command.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(arguments.split(' ')))
        .success()
}

fn files_using(server: &mut Server, symbol: &str) -> Vec<String> {
    let found = server.ok("find-references", json!({ "symbol": symbol }));
    let mut files: Vec<_> = found["references"]["files"].as_object().unwrap().keys().cloned().collect();
    files.sort();
    files
}

#[test]
fn a_worktree_is_a_workspace_of_its_own_and_a_branch_switch_is_seen_at_once() {
    let (hone, fixture, outside) = (Hone::default(), two_projects(), Fixture::new(""));
    for step in ["init -b main", "add .", "commit -m first", "worktree add trees/inner"] {
        git(&fixture, step);
    }
    let elsewhere = outside.path("tree");
    Outcome::of(Command::new("git").current_dir(fixture.root()).args(["worktree", "add"]).arg(&elsewhere)).success();
    let mut server = Server::open(&fixture, Server::AUTONOMOUS);
    server.ok("transaction-start", json!({}));
    server.ok("rename-symbol", json!({ "symbol": "Order.Total", "newName": "Outer" }));

    for tree in [fixture.path("trees/inner"), elsewhere] {
        hone.run(&tree.join("Core"), &["rename", "Order.Total", "Inner", "--commit"]).success();
        assert!(std::fs::read_to_string(tree.join(REPORT)).unwrap().contains("order.Inner"));
    }
    assert_eq!(git(&fixture, "status --porcelain"), "?? trees/\n");
    assert_eq!(git(&fixture, "-C trees/inner status --porcelain"), format!(" M {REPORT}\n M {ORDER}\n"));
    server.ok("transaction-commit", json!({}));

    fixture.write("Extra/Extra.csproj", fixture.read("App/App.csproj"));
    fixture.write("Extra/Use.cs", "class Use { int Get(Order order) => order.Outer; }");
    fixture.replace("All.slnx", "</Solution>", "<Project Path=\"Extra/Extra.csproj\" /></Solution>");
    for step in ["switch -c extra", "add Extra", "commit -am second"] {
        git(&fixture, step);
    }
    for _ in 0..2 {
        assert_eq!(files_using(&mut server, "Order.Outer"), [REPORT, ORDER, "Extra/Use.cs"]);
        git(&fixture, "switch main");
        assert_eq!(files_using(&mut server, "Order.Total"), [REPORT, ORDER]);
        git(&fixture, "switch extra");
    }
}

const WITH_A_LOCAL_FEED: &str = r#"
//- nuget.config
<configuration>
  <packageSources><clear /><add key="local" value="feed" /></packageSources>
  <config><add key="globalPackagesFolder" value="packages" /></config>
</configuration>
//- All.slnx
<Solution><Project Path="App/App.csproj" /></Solution>
//- Vendor/Vendor.csproj
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
  <ItemGroup>
    <Reference Include="$(MSBuildToolsPath)/Roslyn/bincore/Microsoft.CodeAnalysis.dll" Private="false" />
    <None Include="bin/Release/net10.0/Vendor.dll" Pack="true" PackagePath="analyzers/dotnet/cs" />
  </ItemGroup>
</Project>
//- Vendor/Vendor.cs
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;
public class Money { }
[Generator]
class Maker : IIncrementalGenerator
{
    public void Initialize(IncrementalGeneratorInitializationContext context) =>
        context.RegisterPostInitializationOutput(output => output.AddSource("Made.cs", "class Made { }"));
}
[DiagnosticAnalyzer(LanguageNames.CSharp)]
class Checker : DiagnosticAnalyzer
{
    static readonly DiagnosticDescriptor Rule = new("VEN1", "Field", "A field", "Design", DiagnosticSeverity.Warning, true);
    public override System.Collections.Immutable.ImmutableArray<DiagnosticDescriptor> SupportedDiagnostics => [Rule];
    public override void Initialize(AnalysisContext context) =>
        context.RegisterSymbolAction(it => it.ReportDiagnostic(Diagnostic.Create(Rule, it.Symbol.Locations[0])), SymbolKind.Field);
}
//- App/App.csproj
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
  <ItemGroup><PackageReference Include="Vendor" Version="1.0.0" /></ItemGroup>
</Project>
//- App/Code.cs
public class Code { public Money Price; object Make() => new Made(); }
"#;

/// The id of each error and warning, and whether the answer is marked as incomplete.
fn problems(server: &mut Server) -> (Vec<String>, bool) {
    let envelope = server.call("get-diagnostics", json!({ "severities": ["Error", "Warning"] }));
    assert_eq!(envelope["ok"], true, "{envelope}");
    let rows = envelope["data"]["diagnostics"]["files"]["App/Code.cs"].as_array().into_iter().flatten();
    let ids = rows.filter_map(Value::as_str).map(|row| row.split([' ', ':']).nth(3).unwrap().to_owned());
    (ids.collect(), envelope["warnings"][0]["code"] == "IncompleteResult")
}

#[test]
fn a_package_brings_its_types_analyzer_and_generator_once_it_is_restored() {
    let fixture = Fixture::new(WITH_A_LOCAL_FEED);
    fixture.dotnet(&["pack", "Vendor", "--output", "feed"]).unwrap();
    let mut server = Server::start(&[]);
    let opened = server.open_workspace(&fixture);
    let [diagnostic] = &opened["loadDiagnostics"].as_array().unwrap()[..] else { panic!("{opened}") };
    assert!(diagnostic["message"].as_str().unwrap().contains("dotnet restore"), "{diagnostic}");
    assert_eq!(problems(&mut server), (vec!["CS0246".into(); 2], true));

    fixture.restore();
    assert_eq!(problems(&mut server), (vec!["VEN1".into()], false));
    assert_eq!(files_using(&mut server, "Money"), ["App/Code.cs"]);
}

#[test]
fn a_generator_of_the_solution_runs_once_built_and_can_be_built_again() {
    let fixture = Fixture::new(WITH_A_LOCAL_FEED);
    let project = r#"<ProjectReference Include="../Vendor/Vendor.csproj" OutputItemType="Analyzer" />"#;
    fixture.replace("App/App.csproj", r#"<PackageReference Include="Vendor" Version="1.0.0" />"#, project);
    let mut server = Server::start(&[]);
    assert!(server.open_workspace(&fixture)["loadDiagnostics"].to_string().contains("Vendor.dll"));
    assert_eq!(problems(&mut server), (vec!["CS0246".into()], true));

    for id in ["VEN2", "VEN3"] {
        let source = fixture.read("Vendor/Vendor.cs");
        fixture.write("Vendor/Vendor.cs", source.replace("VEN2", id).replace("VEN1", id));
        fixture.dotnet(&["build", "Vendor"]).unwrap();
        assert_eq!(problems(&mut server), (vec![id.into()], false));
    }
}
