//! Project SDKs that come as packages: never fetched, stood in for, and used once they are there.

use super::*;

const SOLUTION: &str = r#"
//- nuget.config
<configuration>
  <packageSources><clear /><add key="local" value="feed" /></packageSources>
  <config><add key="globalPackagesFolder" value="packages" /></config>
</configuration>
//- global.json
{ "msbuild-sdks": { /* pinned */ "acme.sdk": "1.0" } }
//- All.slnx
<Solution>
  <Project Path="Whole/Whole.csproj" /><Project Path="Added/Added.csproj" />
  <Project Path="Nested/Nested.csproj" /><Project Path="Tasks.csproj" />
</Solution>
//- Whole/Whole.csproj
<Project Sdk="Acme.Sdk">
  <PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
  <ItemGroup><ProjectReference Include="../Tasks.csproj" /></ItemGroup>
</Project>
//- Whole/Code.cs
//- Added/Added.csproj
<Project Sdk="Microsoft.NET.Sdk">
  <Sdk Name="Acme.Extras" Version="1.0.0" />
  <PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
</Project>
//- Added/Code.cs
//- Nested/Directory.Build.props
<Project><Import Project="Sdk.props" Sdk="Acme.Extras" Version="1.0.0" /></Project>
//- Nested/Directory.Build.targets
<Project><Import Project="Sdk.targets" Sdk="Acme.Extras" Version="1.0.0" /></Project>
//- Nested/Nested.csproj
<Project Sdk="Acme.Sdk"><PropertyGroup><TargetFrameworks>net10.0</TargetFrameworks></PropertyGroup></Project>
//- Nested/Code.cs
//- Tasks.csproj
<Project Sdk="Microsoft.Build.NoTargets/1.0.0" />
//- Pack/Pack.csproj
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net10.0</TargetFramework><IncludeBuildOutput>false</IncludeBuildOutput></PropertyGroup>
  <ItemGroup><None Include="$(PackageId)/*" Pack="true" PackagePath="Sdk" /></ItemGroup>
</Project>
//- Pack/Acme.Sdk/Sdk.props
<Project>
  <Import Project="Sdk.props" Sdk="Microsoft.NET.Sdk" />
  <PropertyGroup><DefineConstants>$(DefineConstants);ACME</DefineConstants></PropertyGroup>
</Project>
//- Pack/Acme.Sdk/Sdk.targets
<Project><Import Project="Sdk.targets" Sdk="Microsoft.NET.Sdk" /></Project>
//- Pack/Acme.Extras/Sdk.props
<Project><PropertyGroup><DefineConstants>$(DefineConstants);EXTRAS</DefineConstants></PropertyGroup></Project>
//- Pack/Acme.Extras/Sdk.targets
<Project />
//- Pack/Microsoft.Build.NoTargets/Sdk.props
<Project>
  <PropertyGroup><TargetFramework>net10.0</TargetFramework><EnableDefaultItems>false</EnableDefaultItems></PropertyGroup>
  <Import Project="Sdk.props" Sdk="Microsoft.NET.Sdk" />
</Project>
//- Pack/Microsoft.Build.NoTargets/Sdk.targets
<Project><Import Project="Sdk.targets" Sdk="Microsoft.NET.Sdk" /><Target Name="CoreCompile" /></Project>
"#;

#[test]
fn an_aspire_host_loads_without_its_sdk() {
    let fixture = Fixture::new("//- Host.csproj\n");
    let host = r#"<Sdk Name="Aspire.AppHost.Sdk" Version="0.0.1-absent" /><PropertyGroup><IsAspireHost>true</IsAspireHost></PropertyGroup>"#;
    fixture.write("Host.csproj", project_with(host));
    assert_gap(&load(fixture.solution()).blueprint, GapKind::NotRestored, &["Aspire.AppHost.Sdk"]);
}

#[test]
fn a_repository_that_builds_with_arcade_loads_without_it() {
    let fixture = Fixture::new(
        r#"
        //- global.json
        { "msbuild-sdks": { "Microsoft.DotNet.Arcade.Sdk": "0.0.1-absent" } }
        //- Directory.Build.props
        <Project>
          <Import Project="Sdk.props" Sdk="Microsoft.DotNet.Arcade.Sdk" />
          <Import Project="$(RepositoryEngineeringDir)Shared.props" />
        </Project>
        //- eng/Versions.props
        <Project><PropertyGroup><SharedName>Shared</SharedName></PropertyGroup></Project>
        //- eng/Shared.props
        <Project><ItemGroup><Compile Include="$(RepoRoot)$(SharedName).cs" /></ItemGroup></Project>
        //- Shared.cs
        //- src/Lib/Lib.csproj
        "#,
    );
    let blueprint = load(fixture.solution()).blueprint;
    assert!(find(&blueprint, "Lib/net10.0").sources.contains(&fixture.path("Shared.cs")));
    assert_eq!(blueprint.gaps.len(), 1, "{:?}", blueprint.gaps);
    assert_gap(&blueprint, GapKind::NotRestored, &["Microsoft.DotNet.Arcade.Sdk"]);
}

#[test]
fn a_missing_project_sdk_is_stood_in_for_until_a_restore() {
    let fixture = Fixture::new(SOLUTION);
    for name in ["Acme.Sdk", "Acme.Extras", "Microsoft.Build.NoTargets"] {
        fixture.dotnet(&["pack", "Pack", "--output", "feed", &format!("-p:PackageId={name}")]).unwrap();
    }
    let describe = |blueprint: &Blueprint| -> Vec<_> {
        let describe = |it: &Project| {
            let defines = it.defines().filter(|name| ["ACME", "EXTRAS"].contains(name)).map(String::from);
            [it.name.clone()].into_iter().chain(own(&fixture, &it.sources)).chain(defines).collect::<Vec<_>>().join(" ")
        };
        blueprint.projects.iter().map(describe).collect()
    };

    let before = fixture.snapshot();
    let Loaded { blueprint, inputs } = load(fixture.solution());
    assert!(fixture.snapshot() == before, "nothing is fetched, though the feed has it");
    assert_eq!(describe(&blueprint), ["Tasks", "Whole Whole/Code.cs", "Added Added/Code.cs", "Nested Nested/Code.cs"]);
    assert_gap(&blueprint, GapKind::NotRestored, &["Acme.Sdk/1.0", "Whole.csproj", "Nested.csproj", "dotnet restore"]);
    assert_gap(&blueprint, GapKind::NotRestored, &["Acme.Extras/1.0.0", "Added.csproj", "Nested.csproj"]);
    assert_eq!(blueprint.gaps.len(), 3, "{:#?}", blueprint.gaps);

    assert_eq!(inputs.first_change(), None);
    fixture.restore();
    assert!(inputs.first_change().is_some());
    let restored = load(fixture.solution()).blueprint;
    assert_eq!(restored.gaps, []);
    let expected = ["Whole Whole/Code.cs ACME", "Added Added/Code.cs EXTRAS", "Nested Nested/Code.cs EXTRAS ACME"];
    assert_eq!(describe(&restored), expected);

    fixture.replace("global.json", "1.0", "2.0");
    assert_gap(&load(fixture.solution()).blueprint, GapKind::NotRestored, &["Acme.Sdk/2.0"]);
}
