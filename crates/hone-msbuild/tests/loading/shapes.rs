//! The kinds of project that people have, in one unrestored solution.

use std::fs;

use super::*;

const SOLUTION: &str = r#"
//- .editorconfig
root = true
//- Directory.Build.props
<Project><PropertyGroup><DefineConstants>$(DefineConstants);IN_$(SolutionName)</DefineConstants></PropertyGroup></Project>
//- Core/Core.csproj
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFrameworks>netstandard2.0;net10.0;net10.0-windows</TargetFrameworks>
    <DocumentationFile>docs/Core.xml</DocumentationFile>
  </PropertyGroup>
  <ItemGroup><Compile Include="$(SolutionDir)Linked.cs" Link="Linked.cs" /></ItemGroup>
</Project>
//- Core/Core.cs
//- Core/Deep/.editorconfig
//- Core/Deep/Deep.cs
//- Linked.cs
//- Hidden/Hidden.csproj
//- Middle/Middle.csproj
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>netstandard2.0</TargetFramework></PropertyGroup>
  <ItemGroup><ProjectReference Include="..\Core\Core.csproj" /></ItemGroup>
</Project>
//- Web/Web.csproj
<Project Sdk="Microsoft.NET.Sdk.Razor">
  <PropertyGroup><TargetFramework>net10.0</TargetFramework><AssemblyName>Site</AssemblyName></PropertyGroup>
  <ItemGroup>
    <FrameworkReference Include="Microsoft.AspNetCore.App" />
    <ProjectReference Include="../Hidden/Hidden.csproj" PrivateAssets="all" Aliases="one,two" />
  </ItemGroup>
</Project>
//- Web/Counter.razor
<p>@Count</p>
//- Shared/Shared.projitems
<Project><ItemGroup><Compile Include="$(MSBuildThisFileDirectory)Shared.cs" /></ItemGroup></Project>
//- Shared/Shared.cs
//- App/App.csproj
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net10.0-windows</TargetFramework>
    <ImplicitUsings>enable</ImplicitUsings>
    <RootNamespace>Company.App</RootNamespace>
  </PropertyGroup>
  <ItemGroup><ProjectReference Include="../Middle/Middle.csproj;../Web/Web.csproj" /></ItemGroup>
  <Import Project="../Shared/Shared.projitems" Label="Shared" />
</Project>
//- App/App.cs
//- App/Main.xaml
//- Old/Old.csproj
<Project ToolsVersion="15.0" xmlns="http://schemas.microsoft.com/developer/msbuild/2003">
  <Import Project="$(MSBuildExtensionsPath)\$(MSBuildToolsVersion)\Microsoft.Common.props" />
  <PropertyGroup>
    <OutputType>Library</OutputType>
    <AssemblyName>Old</AssemblyName>
    <TargetFrameworkVersion>v4.7.2</TargetFrameworkVersion>
    <OutputPath>bin\Debug\</OutputPath>
  </PropertyGroup>
  <ItemGroup>
    <Reference Include="System" />
    <Reference Include="Vendor"><HintPath>..\packages\Vendor.1.0\lib\Vendor.dll</HintPath></Reference>
    <Compile Include="code\LISTED.cs" />
    <ProjectReference Include="..\middle\Middle.csproj" />
  </ItemGroup>
  <Import Project="$(MSBuildToolsPath)\Microsoft.CSharp.targets" />
</Project>
//- Old/Code/Listed.cs
//- Old/Unlisted.cs
//- Old/packages.config
//- Classic/Classic.csproj
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net462</TargetFramework><UseWPF>true</UseWPF></PropertyGroup>
  <ItemGroup><ProjectReference Include="../Middle/Middle.csproj" /></ItemGroup>
</Project>
//- Classic/Window.xaml
<Window xmlns="http://schemas.microsoft.com/winfx/2006/xaml/presentation" />
//- Desktop/Desktop.csproj
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net10.0-windows</TargetFramework><UseWPF>true</UseWPF></PropertyGroup>
</Project>
//- Desktop/Window.xaml
<Window xmlns="http://schemas.microsoft.com/winfx/2006/xaml/presentation" />
//- Desktop/Window.xaml.cs
//- Basic/Basic.vbproj
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
  <ItemGroup><ProjectReference Include="../Middle/Middle.csproj" /></ItemGroup>
</Project>
//- Basic/Module.vb
"#;

#[test]
fn every_kind_of_project_loads_without_a_restore() {
    let fixture = Fixture::new(SOLUTION);
    let tree =
        || walkdir::WalkDir::new(fixture.root()).sort_by_file_name().into_iter().map(|it| it.unwrap().into_path());
    let before: Vec<_> = tree().collect();
    let blueprint = &load(fixture.solution()).blueprint;
    assert_eq!(tree().collect::<Vec<_>>(), before, "loading writes nothing into the tree");

    for (index, project) in blueprint.projects.iter().enumerate() {
        assert!(project.project_references.iter().all(|reference| reference.project.0 < index));
        assert!(project.defines().any(|name| name == "IN_All"), "{}", project.name);
        assert!(has_assembly(project, "mscorlib.dll"), "{}", project.name);
        let is_listed_twice =
            |it: &String| it.ends_with(".cs") || it.starts_with("/reference") || it.starts_with("/analyzer");
        assert!(!project.arguments.iter().any(is_listed_twice), "{:?}", project.arguments);
    }
    assert_eq!(references(blueprint, "Middle"), ["Core/netstandard2.0"]);
    assert_eq!(references(blueprint, "App"), ["Middle/netstandard2.0", "Web/net10.0", "[Core/net10.0-windows]"]);
    assert_eq!(references(blueprint, "Old/net472"), ["Middle/netstandard2.0"]);

    let core = find(blueprint, "Core/net10.0-windows");
    assert_eq!(own(&fixture, &core.sources), ["Core/Core.cs", "Core/Deep/Deep.cs", "Linked.cs"]);
    assert_eq!(own(&fixture, &core.analyzer_configs).len(), 2);
    assert!(core.defines().any(|name| name == "WINDOWS") && core.globs_sources);
    assert!(core.arguments.iter().any(|argument| argument.starts_with("/doc:")));
    assert!(has_analyzer(core, "System.Text.RegularExpressions.Generator.dll"));

    let web = find(blueprint, "Web");
    assert_eq!(web.assembly_name, "Site");
    assert_eq!(web.project_references[0].aliases, ["one", "two"]);
    assert_eq!(own(&fixture, &web.additional_files), ["Web/Counter.razor"]);
    assert!(has_analyzer(web, "Microsoft.CodeAnalysis.Razor.Compiler.dll"));
    let config = web.analyzer_configs.iter().find(|path| path.to_string_lossy().contains("GeneratedMSBuild")).unwrap();
    assert!(fs::read_to_string(config).unwrap().contains("build_metadata.AdditionalFiles.TargetPath"));

    let app = find(blueprint, "App");
    assert_eq!(app.default_namespace, "Company.App");
    assert_eq!(own(&fixture, &app.sources), ["App/App.cs", "Shared/Shared.cs"]);
    assert_eq!(own(&fixture, &app.unbound_files), ["App/Main.xaml"]);
    assert!(has_assembly(app, "Microsoft.AspNetCore.Http.dll"), "a shared framework is inherited");
    let usings = app.sources.iter().find(|path| path.ends_with("App.GlobalUsings.g.cs")).unwrap();
    assert!(usings.starts_with(blueprint.intermediate_directory.as_ref().unwrap()));
    assert!(fs::read_to_string(usings).unwrap().contains("System.Linq"));

    let old = find(blueprint, "Old");
    assert_eq!(own(&fixture, &old.sources), ["Old/Code/Listed.cs"]);
    assert!(!old.globs_sources);
    assert_eq!(own(&fixture, &find(blueprint, "Desktop").unbound_files), ["Desktop/Window.xaml"]);

    let [basic] = &blueprint.foreign_projects[..] else { panic!("{:#?}", blueprint.foreign_projects) };
    assert_eq!(own(&fixture, &basic.sources), ["Basic/Module.vb"]);
    assert_eq!(own(&fixture, basic.references.as_ref().unwrap()), ["Core/Core.csproj", "Middle/Middle.csproj"]);
    assert_gap(blueprint, GapKind::ProjectSkipped, &["Basic.vbproj"]);
    assert_gap(blueprint, GapKind::FrameworkBorrowed, &["netstandard2.0", "Core.csproj", "Middle.csproj"]);
    assert_gap(blueprint, GapKind::ListedPackagesMissing, &["Old.csproj", "nuget restore"]);
    assert_eq!(gaps(blueprint, GapKind::ListedPackagesMissing).len(), 1);
    assert!(gaps(blueprint, GapKind::NotRestored).is_empty());
    for kind in [GapKind::ProjectFailed, GapKind::AnalyzerMissing, GapKind::BuildWarning] {
        assert_eq!(gaps(blueprint, kind), [] as [&Gap; 0]);
    }
}

#[test]
fn properties_reach_msbuild_as_plain_text() {
    let fixture = Fixture::new("//- App/App.csproj refs Core\n//- Core/Core.csproj\n");
    let echo = "<AssemblyTitle>$(Configuration)|$(Platform)</AssemblyTitle>";
    let frameworks = "<TargetFramework /><TargetFrameworks>net10.0;net10.0-windows</TargetFrameworks>";
    fixture.write(
        "App/App.csproj",
        fixture.read("App/App.csproj").replace("<Nullable>", &format!("{echo}{frameworks}<Nullable>")),
    );
    let properties = BuildProperties {
        configuration: Some("$(Platform)%41".into()),
        platform: Some("Any CPU".into()),
        target_framework: Some("net10.0-windows".into()),
        ..BuildProperties::default()
    };
    let mut request = LoadRequest { properties, ..request(fixture.solution()) };
    let blueprint = try_load(&request).unwrap().blueprint;
    assert_eq!(blueprint.projects.iter().map(label).collect::<Vec<_>>(), ["Core/net10.0", "App/net10.0-windows"]);
    let info = find(&blueprint, "App").sources.iter().find(|path| path.ends_with("App.AssemblyInfo.cs")).unwrap();
    assert!(fs::read_to_string(info).unwrap().contains("\"$(Platform)%41|AnyCPU\""));

    request.properties = BuildProperties { target_framework: Some("net99.0".into()), ..BuildProperties::default() };
    assert_eq!(try_load(&request).unwrap_err().code, hone_model::ErrorCode::WorkspaceMsBuildPropertiesInvalid);
}
