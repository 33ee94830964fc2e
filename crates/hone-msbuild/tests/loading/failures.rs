//! What is wrong gets named, and the rest loads.

use hone_msbuild::Sdk;

use super::*;

#[test]
fn broken_projects_are_named_and_the_others_load() {
    let fixture = Fixture::new(
        "
        //- Broken/Broken.csproj
        <Project Sdk=
        //- Broken/Inner/Code.cs
        //- Good/Good.csproj refs Broken,Gone
        //- Gone/Gone.csproj
        //- Warns/Warns.csproj
        //- Runs/Runs.csproj
        //- Throws/Throws.csproj
        //- Throws/Code.cs
        //- Imports/Imports.csproj
        //- Exits/Exits.csproj
        //- Hinted/Hinted.csproj
        //- Ping/Ping.csproj refs Pong
        //- Pong/Pong.csproj refs Ping
        ",
    );
    let before_compile =
        |task| project_with(&format!("<Target Name=\"Own\" BeforeTargets=\"CoreCompile\">{task}</Target>"));
    fixture.write(
        "Warns/Warns.csproj",
        before_compile(r#"<Warning Text="Mind the step" /><Exec Command="dotnet --list-runtimes" />"#),
    );
    let guard = r#"<Target Name="EnsureNuGetPackageBuildImports" BeforeTargets="PrepareForBuild"><Error Text="No packages" /></Target>
        <Target Name="Tool" BeforeTargets="CoreCompile"><Exec Command="exit 3" /></Target>"#;
    fixture.write("Runs/Runs.csproj", project_with(guard));
    fixture.write("Throws/Throws.csproj", before_compile("<Error Text=\"Not today\" />"));
    fixture.write(
        "Imports/Imports.csproj",
        project_with("<Import Project=\"../Absent.targets\" /><Import Project=\"../Also.props\" />"),
    );
    let hinted = "<ItemGroup><Reference Include=\"Vendor\" HintPath=\"../lib/Vendor.dll\" /></ItemGroup>";
    fixture.write("Hinted/Hinted.csproj", project_with(hinted));
    fixture.write("Exits/Exits.csproj", project_running("System.Environment.Exit(1);"));
    fixture.remove("Gone");

    let Loaded { blueprint, inputs } = load(fixture.solution());
    let names: Vec<_> = blueprint.projects.iter().map(|project| project.name.as_str()).collect();
    assert_eq!(names, ["Good", "Hinted", "Imports", "Pong", "Ping", "Runs", "Warns"]);
    assert_gap(&blueprint, GapKind::BuildWarning, &["Warns.csproj", "Mind the step"]);
    assert!(!gaps(&blueprint, GapKind::ProjectFailed).iter().any(|gap| gap.message.contains("Warns.csproj")));
    for words in [
        ["Broken.csproj did not load", "MSB4025"],
        ["Gone.csproj did not load", "does not exist"],
        ["Throws.csproj did not load", "Not today"],
        ["Imports.csproj loaded only in part", "Absent.targets"],
        ["Runs.csproj loaded only in part", "No packages"],
        ["Hinted.csproj", "Build or fetch lib/Vendor.dll"],
        ["Pong.csproj", "cycle"],
        ["Exits.csproj did not load", "MSBuild stopped"],
    ] {
        assert_gap(&blueprint, GapKind::ProjectFailed, &words);
    }
    let foreign = |it: &hone_model::ForeignProject| (own(&fixture, &it.sources).join(" "), it.references.is_some());
    let expected = [
        ("Broken/Inner/Code.cs".into(), false),
        (String::new(), false),
        (String::new(), true),
        ("Throws/Code.cs".into(), true),
    ];
    assert_eq!(blueprint.foreign_projects.iter().map(foreign).collect::<Vec<_>>(), expected);

    for path in ["Absent.targets", "Also.props", "lib/Vendor.dll", "Gone/Gone.csproj", "Broken/Inner/New.cs"] {
        assert_eq!(inputs.first_change(), None);
        fixture.write(path, "");
        assert_eq!(inputs.first_change().map(|change| change.path), Some(fixture.path(path)));
        fixture.remove(path);
    }
    fixture.write("Broken/Broken.csproj", project_with(""));
    assert_eq!(references(&load(fixture.solution()).blueprint, "Good"), ["Broken/net10.0"]);

    let error = try_load(&request(&fixture.path("Throws/Throws.csproj"))).unwrap_err();
    assert!(error.message.contains("Not today"), "{error}");
}

#[test]
fn a_pinned_sdk_that_is_missing_is_one_error() {
    let fixture =
        Fixture::new("//- src/App.csproj\n//- global.json\n{ /* pinned */ \"sdk\": { \"version\": \"99.0.100\" } }");
    let error = try_load(&request(&fixture.path("src/App.csproj"))).unwrap_err();
    for part in [&*fixture.path("global.json").to_string_lossy(), "99.0.100", &sdk().version] {
        assert!(error.message.contains(part), "{error}");
    }
}

#[test]
fn a_global_json_that_the_sdk_may_choke_on_is_named() {
    let fixture = Fixture::new("//- App.csproj\n");
    for (bytes, cause) in [(&b"\xFF\xFE{\0}\0"[..], "global.json is in UTF-16"), (b"{ sdk", "global.json is not valid")]
    {
        fixture.write("global.json", bytes);
        let said = try_load(&request(fixture.solution()))
            .map_or_else(|it| it.message, |it| format!("{:?}", it.blueprint.gaps));
        assert!(said.contains(cause) && !said.contains("   at "), "{said}");
    }
}

#[test]
fn an_sdk_is_found_by_its_files_alone() {
    assert_eq!(Sdk::find(Some(&sdk().dotnet)).unwrap(), *sdk());
    assert_eq!(Sdk::find(Some(&sdk().root)).unwrap(), *sdk());

    let fixture = Fixture::new("//- dotnet\n//- dotnet.exe\n//- sdk/8.0.100/MSBuild.dll\n//- sdk/11.0.100/leftover\n");
    let error = Sdk::find(Some(fixture.root())).unwrap_err();
    assert!(error.message.contains("only 8.0.100") && error.message.contains("Install"), "{error}");
    for version in ["10.0.99", "10.0.200", "10.0.200-rc.1"] {
        fixture.write(&format!("sdk/{version}/MSBuild.dll"), "");
    }
    assert_eq!(Sdk::find(Some(fixture.root())).unwrap().version, "10.0.200");
}
