//! Solution files as Visual Studio, Rider and people save them.

use hone_model::ErrorCode;

use super::*;

const ODD: &str = "my app; 100% café";

const SLN: &str = r#"
Microsoft Visual Studio Solution File, Format Version 12.00
Project("{2150E333-8FDC-42A3-9474-1A3956D46DE8}") = "src", "src", "{00000000-0000-0000-0000-00000000000A}"
EndProject
Project("{2150E333-8FDC-42A3-9474-1A3956D46DE8}") = "libs", "libs", "{00000000-0000-0000-0000-00000000000b}"
EndProject
Project("{9A19103F-16F7-4668-BE54-9A1E7A4F7556}") = "App", "App\App.csproj", "{00000000-0000-0000-0000-000000000001}"
EndProject
Project("{9A19103F-16F7-4668-BE54-9A1E7A4F7556}") = "Core", "Cœur/Core.csproj", "{00000000-0000-0000-0000-000000000002}"
EndProject
Project("{9A19103F-16F7-4668-BE54-9A1E7A4F7556}") = "Tests", "tests\TESTS.csproj", "{00000000-0000-0000-0000-000000000003}"
EndProject
Project("{E53339B2-1760-4266-BCC7-CA923CBCF16C}") = "compose", "compose.dcproj", "{00000000-0000-0000-0000-000000000004}"
EndProject
Global
	GlobalSection(NestedProjects) = preSolution
		{00000000-0000-0000-0000-00000000000B} = {00000000-0000-0000-0000-00000000000A}
		{00000000-0000-0000-0000-000000000001} = {00000000-0000-0000-0000-00000000000A}
		{00000000-0000-0000-0000-000000000002} = {00000000-0000-0000-0000-00000000000B}
	EndGlobalSection
EndGlobal
"#;

const SLNX: &str = r#"<?xml version="1.0" encoding="utf-16"?>
<Solution>
  <Configurations><Platform Name="x64" /></Configurations>
  <Folder Name="/src/"><File Path="README.md" /><Project Path="App\App.csproj"><Build Project="false" /></Project></Folder>
  <Project Path="Tests/Tests.csproj" />
  <!-- A comment -->
  <Folder Name="/src/libs/"><Project Path="C&#339;ur/Core.csproj" /></Folder>
</Solution>"#;

const SLNF: &str = r#"{ "solution": { "path": "..\\All.sln", /* only */ "projects": ["App\\App.csproj",] } }"#;

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn every_format_gives_the_same_projects_under_an_odd_path() {
    let fixture = Fixture::new("");
    let write = |path: &str, content: Vec<u8>| fixture.write(&format!("{ODD}/{path}"), content);
    let referencing = |path| project_with(&format!("<ItemGroup><ProjectReference Include=\"{path}\" /></ItemGroup>"));
    write("Cœur/Core.csproj", utf16(&project_with("")));
    write("Cœur/a;b %41.cs", Vec::new());
    write("App/App.csproj", referencing(r"..\Cœur\Core.csproj").into());
    write("Tests/Tests.csproj", referencing("../App/App.csproj").into());
    write("Tests/Test.cs", Vec::new());
    write("All.sln", format!("\u{feff}{SLN}").into());
    write("Wide.sln", utf16(SLN));
    write("All.slnx", utf16(SLNX));
    write("filters/App.slnf", utf16(SLNF));
    let open = |path: &str| load(&fixture.path(&format!("{ODD}/{path}"))).blueprint;
    let placed = |blueprint: &Blueprint| -> Vec<_> {
        blueprint
            .projects
            .iter()
            .map(|it| format!("{}:{}", it.name, it.solution_folder.as_deref().unwrap_or("")))
            .collect()
    };

    for name in ["All.sln", "Wide.sln", "All.slnx"] {
        let blueprint = open(name);
        assert_eq!(blueprint.gaps, [], "{name}");
        assert_eq!(placed(&blueprint), ["Core:src/libs", "App:src", "Tests:"], "{name}");
        assert_eq!(references(&blueprint, "Tests"), ["App/net10.0", "[Core/net10.0]"]);
        assert_eq!(own(&fixture, &blueprint.projects[0].sources), [format!("{ODD}/Cœur/a;b %41.cs")]);
        let folders: Vec<_> = blueprint.folders.iter().map(|it| (&*it.name, it.parent_path.as_deref())).collect();
        assert_eq!(folders, [("src", None), ("libs", Some("src"))]);
    }

    let filtered = open("filters/App.slnf");
    assert_eq!(placed(&filtered), ["Core:src/libs", "App:src"]);
    assert_gap(&filtered, GapKind::ProjectSkipped, &["filter", "Tests.csproj"]);
    let [left_out] = &filtered.foreign_projects[..] else { panic!("{:#?}", filtered.foreign_projects) };
    assert_eq!(own(&fixture, &left_out.sources), [format!("{ODD}/Tests/Test.cs")]);
    assert_eq!(left_out.references.as_ref().map(Vec::len), Some(2));

    assert_eq!(placed(&open("App/App.csproj")), ["Core:", "App:"]);
}

#[test]
fn a_file_that_is_no_solution_is_named_with_the_cause() {
    let fixture = Fixture::new("");
    let conflicted = SLN.replace("Global\n\t", "<<<<<<< HEAD\n");
    let circular = SLN.replace("000000000001} =", "00000000000A} =");
    for (name, content, code, cause) in [
        ("a.sln", "hello", ErrorCode::WorkspaceLoadFailed, "header"),
        ("b.sln", &conflicted, ErrorCode::WorkspaceLoadFailed, "merge conflict"),
        ("c.sln", &circular, ErrorCode::WorkspaceLoadFailed, "nests folders"),
        ("a.slnx", "<Solution><Project", ErrorCode::WorkspaceLoadFailed, "not a valid"),
        ("b.slnx", "<Project />", ErrorCode::WorkspaceLoadFailed, "not a valid"),
        ("c.slnx", "<Solution />", ErrorCode::WorkspaceNotSupported, "no C# project"),
        ("a.slnf", "{}", ErrorCode::WorkspaceLoadFailed, "not a valid"),
        ("a.txt", "", ErrorCode::WorkspacePathInvalid, ".slnx"),
    ] {
        fixture.write(name, content);
        let error = try_load(&request(&fixture.path(name))).unwrap_err();
        assert!(error.code == code && error.message.contains(name) && error.message.contains(cause), "{error}");
    }
    assert_eq!(try_load(&request(&fixture.path("none.sln"))).unwrap_err().code, ErrorCode::WorkspacePathInvalid);
}

#[test]
fn a_solution_maps_its_configurations_to_those_of_its_projects() {
    let fixture = Fixture::new(
        r#"
        //- Directory.Build.targets
        <Project><PropertyGroup><RootNamespace>$(Configuration).$(Platform)</RootNamespace></PropertyGroup></Project>
        //- A/A.csproj
        //- B/B.csproj
        //- All.sln
        Microsoft Visual Studio Solution File, Format Version 12.00
        Project("{9A19103F-16F7-4668-BE54-9A1E7A4F7556}") = "A", "A\A.csproj", "{0000000A}"
        Project("{9A19103F-16F7-4668-BE54-9A1E7A4F7556}") = "B", "B\B.csproj", "{0000000B}"
        GlobalSection(SolutionConfigurationPlatforms) = preSolution
            Ship 1.0|x64 = Ship 1.0|x64
            Debug|x64 = Debug|x64
        EndGlobalSection
        GlobalSection(ProjectConfigurationPlatforms) = postSolution
            {0000000a}.Debug|x64.ActiveCfg = Debug|x64
            {0000000a}.Debug|x64.Build.0 = Debug|x64
            {0000000a}.Ship 1.0|x64.ActiveCfg = Release|x86
            {0000000B}.Debug|x64.ActiveCfg = Debug|Any CPU
            {0000000B}.Ship 1.0|x64.ActiveCfg = Debug|Any CPU
        EndGlobalSection
        //- All.slnx
        <Solution>
          <Configurations><BuildType Name="Ship 1.0" /><Platform Name="x64" /><BuildType Name="Debug" /></Configurations>
          <Project Path="A/A.csproj">
            <Platform Project="x64" />
            <BuildType Solution="Ship 1.0|*" Project="Release" />
            <Platform Solution="Ship 1.0|x64" Project="x86" />
          </Project>
          <Project Path="B/B.csproj"><BuildType Project="Debug" /></Project>
        </Solution>
        "#,
    );
    for name in ["All.sln", "All.slnx"] {
        for (configuration, expected) in
            [(None, ["Debug.x64", "Debug.AnyCPU"]), (Some("ship 1.0".into()), ["Release.x86", "Debug.AnyCPU"])]
        {
            let properties = BuildProperties { configuration, ..BuildProperties::default() };
            let blueprint = try_load(&LoadRequest { properties, ..request(&fixture.path(name)) }).unwrap().blueprint;
            assert_eq!(["A", "B"].map(|name| &*find(&blueprint, name).default_namespace), expected, "{name}");
        }
    }
}
