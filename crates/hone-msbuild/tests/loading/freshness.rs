//! Every change that matters is noticed at once, and no other.

use std::fs::{self, File};

use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Cost {
    Nothing,
    /// The blueprint is new, but .NET is not started for it.
    Refresh,
    MsBuild,
}

type Step<'a> = (&'a str, Cost, &'a dyn Fn(&Fixture));

/// Takes each step and brings the load up to date as the host does. The result must be that of a load from scratch.
fn check(fixture: &Fixture, steps: &[Step<'_>]) -> Blueprint {
    let mut loaded = load(fixture.solution());
    for (index, (name, cost, step)) in steps.iter().enumerate() {
        step(fixture);
        let change = loaded.inputs.first_change();
        assert_eq!(change.is_some(), *cost != Cost::Nothing, "{name}: {change:?}");
        let cached = load_cached(fixture.solution());
        assert_eq!(cached.is_none(), *cost == Cost::MsBuild, "{name}: {change:?}");
        let current = cached.unwrap_or_else(|| load(fixture.solution()));
        if *cost == Cost::Nothing {
            assert!(current.blueprint == loaded.blueprint, "{name}");
            continue;
        }
        loaded = current;
        if *cost == Cost::Refresh || index + 1 == steps.len() {
            assert_eq!(loaded.blueprint, load(fixture.solution()).blueprint, "{name}");
        }
    }
    loaded.blueprint
}

fn rewrite_keeping_size_and_time(fixture: &Fixture, path: &str, old: &str, new: &str) {
    let modified = fs::metadata(fixture.path(path)).unwrap().modified().unwrap();
    fixture.replace(path, old, new);
    File::options().write(true).open(fixture.path(path)).unwrap().set_modified(modified).unwrap();
}

fn save_by_renaming(fixture: &Fixture, path: &str) {
    fixture.write("saving.tmp", fixture.read(path));
    fs::rename(fixture.path("saving.tmp"), fixture.path(path)).unwrap();
}

#[test]
fn sources_come_and_go_without_msbuild() {
    use Cost::*;
    let fixture =
        Fixture::new("//- App/App.csproj\n//- App/b.cs\n//- App/Models/M.cs\n//- App/Skip/S.cs\n//- Linked.cs\n");
    let items = r#"<ItemGroup><Compile Remove="Skip\**" /><Compile Include="../Linked.cs" /></ItemGroup>"#;
    fixture.write("App/App.csproj", project_with(items));
    let blueprint = check(
        &fixture,
        &[
            ("edit a source", Nothing, &|it| it.write("App/b.cs", "class B;")),
            ("rename-replace a source", Nothing, &|it| save_by_renaming(it, "App/b.cs")),
            ("rename-replace the project", Nothing, &|it| save_by_renaming(it, "App/App.csproj")),
            ("editors' files", Nothing, &|it| {
                ["App/.b.cs.swp", "App/b.cs~", "App/.#b.cs"].iter().for_each(|path| it.write(path, ""))
            }),
            ("a directory of notes", Nothing, &|it| it.write("App/docs/deep/notes.md", "")),
            ("build output", Nothing, &|it| {
                ["App/obj/Debug/X.cs", "App/bin/X.cs"].iter().for_each(|path| it.write(path, ""))
            }),
            ("a source among the notes", Refresh, &|it| it.write("App/docs/deep/Z.cs", "")),
            ("several sources", Refresh, &|it| {
                ["App/A.cs", "App/_.cs", "App/Models.cs"].iter().for_each(|path| it.write(path, ""))
            }),
            ("delete a directory", Refresh, &|it| it.remove("App/Models")),
            ("an excluded source", MsBuild, &|it| it.write("App/Skip/T.cs", "")),
            ("a source with a config", MsBuild, &|it| {
                ["App/New/N.cs", "App/New/.editorconfig"].iter().for_each(|path| it.write(path, ""))
            }),
            ("the config's last source", MsBuild, &|it| it.remove("App/New/N.cs")),
        ],
    );
    let expected = ["App/A.cs", "App/b.cs", "App/docs/deep/Z.cs", "App/Models.cs", "App/_.cs", "Linked.cs"];
    assert_eq!(own(&fixture, &blueprint.projects[0].sources), expected);
}

#[test]
fn build_files_are_noticed_even_before_they_exist() {
    use Cost::*;
    let fixture = Fixture::new("//- src/App/App.csproj\n//- src/App/A.cs\n//- src/App/version.txt\n1.0.0");
    let xml = r#"
        <PropertyGroup>
          <DefineConstants>ONE</DefineConstants>
          <Version Condition="Exists('version.txt')">$([System.IO.File]::ReadAllText('version.txt'))</Version>
        </PropertyGroup>
        <ItemGroup><AdditionalFiles Include="*.rules" /><Compile Include="../Common/**/*.cs" /></ItemGroup>
        <Import Project="../local.props" Condition="Exists('../local.props')" />"#;
    fixture.write("src/App/App.csproj", project_with(xml));
    let blueprint = check(
        &fixture,
        &[
            ("same size and time", MsBuild, &|it| {
                rewrite_keeping_size_and_time(it, "src/App/App.csproj", "ONE", "TWO")
            }),
            ("props above", MsBuild, &|it| it.write("Directory.Build.props", "<Project />")),
            ("nearer props", MsBuild, &|it| it.write("src/Directory.Build.props", "<Project />")),
            ("props that no longer apply", Nothing, &|it| it.remove("Directory.Build.props")),
            ("a conditional import", MsBuild, &|it| it.write("src/local.props", "<Project />")),
            ("a config above", MsBuild, &|it| it.write(".editorconfig", "root = true")),
            ("a config's text", Nothing, &|it| it.write(".editorconfig", "root = false")),
            ("a file that is read", MsBuild, &|it| it.write("src/App/version.txt", "2.0.0")),
            ("a custom glob", MsBuild, &|it| it.write("src/App/a.rules", "")),
            ("a glob's missing root", MsBuild, &|it| it.write("src/Common/C.cs", "")),
            ("global.json", Refresh, &|it| it.write("global.json", "{}")),
            ("solution folders", Refresh, &|it| {
                it.replace("All.slnx", "</Solution>", "<Folder Name=\"/new/\" /></Solution>")
            }),
            ("a damaged cache", MsBuild, &|it| {
                let loaded = load_cached(it.solution()).unwrap();
                let generated = loaded.blueprint.intermediate_directory.unwrap();
                fs::remove_dir_all(&generated).unwrap();
                ["outcome", "records"]
                    .iter()
                    .for_each(|name| fs::write(generated.with_file_name(name), [7; 99]).unwrap());
            }),
        ],
    );
    let app = &blueprint.projects[0];
    assert!(app.defines().any(|name| name == "TWO"));
    assert_eq!(own(&fixture, &app.sources), ["src/App/A.cs", "src/Common/C.cs"]);
    assert_eq!(own(&fixture, &app.additional_files), ["src/App/a.rules"]);
    assert_eq!(own(&fixture, &app.analyzer_configs), [".editorconfig"]);
    let directories = load_cached(fixture.solution()).unwrap().inputs.directories();
    assert_eq!(own(&fixture, &directories), ["", "src", "src/App", "src/Common"]);
}

#[test]
fn a_restore_and_a_built_generator_are_noticed_but_a_rebuild_is_not() {
    let fixture = Fixture::new(
        r#"
        //- nuget.config
        <configuration>
          <packageSources><clear /><add key="local" value="feed" /></packageSources>
          <config><add key="globalPackagesFolder" value="packages" /></config>
        </configuration>
        //- All.slnx
        <Solution><Project Path="App/App.csproj" /><Project Path="Core/Core.csproj" /><Project Path="Maker/Maker.csproj" /></Solution>
        //- Vendor/Vendor.csproj
        //- Old/Old.csproj
        <Project>
          <Import Project="$(MSBuildExtensionsPath)/Current/Microsoft.Common.props" />
          <PropertyGroup><TargetFrameworkVersion>v4.7.2</TargetFrameworkVersion><OutputPath>bin</OutputPath></PropertyGroup>
          <ItemGroup><PackageReference Include="Vendor" Version="1.0.0" /></ItemGroup>
          <Import Project="$(MSBuildToolsPath)/Microsoft.CSharp.targets" />
        </Project>
        //- Maker/Maker.csproj
        //- Core/Core.csproj
        //- App/App.csproj
        "#,
    );
    let items = |xml| project_with(&format!("<ItemGroup>{xml}</ItemGroup>"));
    fixture.write("Core/Core.csproj", items(r#"<PackageReference Include="Vendor" Version="1.0" />"#));
    let as_analyzer =
        r#"<None Include="bin/Release/net10.0/Vendor.dll" Pack="true" PackagePath="analyzers/dotnet/cs;lib/net472" />"#;
    fixture.write("Vendor/Vendor.csproj", items(as_analyzer));
    let maker = r#"<ProjectReference Include="../Core/Core.csproj" />
        <ProjectReference Include="../Maker/Maker.csproj" OutputItemType="Analyzer" ReferenceOutputAssembly="false" />"#;
    fixture.write("App/App.csproj", items(maker));

    let fresh = load(fixture.solution());
    let [unrestored] = gaps(&fresh.blueprint, GapKind::NotRestored)[..] else { panic!("{:#?}", fresh.blueprint.gaps) };
    assert_eq!(own(&fixture, &unrestored.projects), ["App/App.csproj", "Core/Core.csproj"]);
    assert!(unrestored.message.contains("dotnet restore"));
    assert_gap(&fresh.blueprint, GapKind::AnalyzerMissing, &["Maker.dll", "App.csproj"]);
    assert_eq!(references(&fresh.blueprint, "App"), ["Core/net10.0"]);

    fixture.dotnet(&["pack", "Vendor", "--output", "feed"]).unwrap();
    let blueprint = check(
        &fixture,
        &[
            ("restore", Cost::MsBuild, &Fixture::restore),
            ("build", Cost::Refresh, &|it| it.build("Debug")),
            ("rebuild", Cost::Nothing, &|it| _ = it.dotnet(&["build", "--no-incremental", "-m:1"]).unwrap()),
        ],
    );
    assert_eq!(blueprint.gaps, []);
    assert!(has_analyzer(find(&blueprint, "Core"), "Vendor.dll"));
    let app = find(&blueprint, "App");
    assert!(has_assembly(app, "Vendor.dll") && has_analyzer(app, "Maker.dll") && !has_assembly(app, "Core.dll"));

    fixture.replace("Core/Core.csproj", "\"1.0\"", "\"2.0\"");
    assert_gap(&load(fixture.solution()).blueprint, GapKind::NotRestored, &["Core.csproj"]);
    fixture.replace("Core/Core.csproj", "\"2.0\"", "\"1.0\"");
    fixture.remove("packages");
    let purged = load(fixture.solution());
    assert_eq!(purged.blueprint.projects.len(), 3);
    assert_gap(&purged.blueprint, GapKind::NotRestored, &["Core.csproj"]);
    fixture.restore();
    assert!(purged.inputs.first_change().is_some() && load_cached(fixture.solution()).is_none());

    fixture.dotnet(&["restore", "Old"]).unwrap();
    let old = load(&fixture.path("Old/Old.csproj")).blueprint;
    assert!(has_assembly(&old.projects[0], "Vendor.dll") && gaps(&old, GapKind::NotRestored).is_empty());
}

#[test]
fn only_the_changed_project_is_built_again() {
    let fixture = Fixture::new("//- App/App.csproj refs Core\n//- Core/Core.csproj\n//- Base/Base.csproj\n");
    let log = r#"<Target Name="Log" BeforeTargets="CoreCompile">
        <WriteLinesToFile File="$(MSBuildThisFileDirectory)log" Lines="$(MSBuildProjectName)" /></Target>"#;
    fixture.write("Directory.Build.targets", format!("<Project>{log}</Project>"));
    load(fixture.solution());
    fixture.remove("log");
    fixture.write(
        "Core/Core.csproj",
        project_with("<ItemGroup><ProjectReference Include=\"../Base/Base.csproj\" /></ItemGroup>"),
    );
    assert_eq!(references(&load(fixture.solution()).blueprint, "App"), ["Core/net10.0", "[Base/net10.0]"]);
    assert_eq!(fixture.read("log").trim(), "Core");
}

#[test]
fn a_change_during_the_msbuild_run_is_not_taken_for_current() {
    let fixture = Fixture::new("//- App/App.csproj\n//- App/A.cs\n//- App/Directory.Build.props\n<Project />");
    let defines = "<Project><PropertyGroup><DefineConstants>LATE</DefineConstants></PropertyGroup></Project>";
    fixture.write("late.xml", defines);
    let meddle = r#"<Target Name="Meddle" AfterTargets="CoreCompile">
        <Copy SourceFiles="../late.xml" DestinationFiles="Directory.Build.props" /><Touch Files="Late.cs" AlwaysCreate="true" /></Target>"#;
    fixture.write("App/App.csproj", project_with(meddle));
    let Loaded { blueprint, inputs } = load(fixture.solution());
    assert!(blueprint.projects[0].defines().any(|name| name == "LATE"));
    assert_eq!(own(&fixture, &blueprint.projects[0].sources), ["App/A.cs", "App/Late.cs"]);
    assert_eq!(inputs.first_change(), None);
}
