//! Other SDKs than the one that the rest of the tests run on. Each is installed on first use.

use hone_testkit::{Fixture, Hone, Outcome, other_sdk};

/// Razor and a missing project SDK lean on the parts of an SDK that differ most between versions.
fn site(version: &str) -> Fixture {
    let major_version = version.split('.').next().unwrap();
    Fixture::new(&format!(
        r#"
        //- Directory.Build.props
        <Project>
          <PropertyGroup><TargetFramework>net{major_version}.0</TargetFramework></PropertyGroup>
          <Target Name="Check" BeforeTargets="CoreCompile">
            <Error Text="SDK $(NETCoreSdkVersion)" Condition="'$(NETCoreSdkVersion)' != '{version}'" />
          </Target>
        </Project>
        //- Core/Core.csproj
        <Project Sdk="Absent.Sdk/1.0.0" />
        //- Core/Order.cs
        public class Order {{ public int Total {{ get {{ int unused = 1; return 2; }} }} }}
        //- Web/Web.csproj
        <Project Sdk="Microsoft.NET.Sdk.Razor">
          <ItemGroup>
            <FrameworkReference Include="Microsoft.AspNetCore.App" />
            <ProjectReference Include="../Core/Core.csproj" />
          </ItemGroup>
        </Project>
        //- Web/Basket.razor
        <p>@(new Order().Total)</p>
        "#
    ))
}

fn rename(run: &dyn Fn(&[&str]) -> String, fixture: &Fixture) {
    run(&["rename", "Order.Total", "Sum", "--commit"]);
    assert_eq!(fixture.read("Web/Basket.razor"), "<p>@(new Order().Sum)</p>\n");
    assert_eq!(run(&["diagnostics", "--severity", "error"]), "");
}

#[test]
fn a_solution_pinned_to_an_older_sdk_is_loaded_by_it() {
    for version in ["8.0.408", "9.0.203"] {
        let (hone, fixture, root) = (Hone::default(), site(version), other_sdk(version));
        fixture.write("global.json", format!(r#"{{ "sdk": {{ "version": "{version}", "rollForward": "disable" }} }}"#));
        let run = |arguments: &[&str]| {
            Outcome::of(hone.command().env("DOTNET_ROOT", &root).current_dir(fixture.root()).args(arguments)).success()
        };
        rename(&run, &fixture);
    }
}

#[test]
fn the_worker_runs_on_the_oldest_sdk_that_it_supports() {
    let (hone, fixture, root) = (Hone::default(), site("10.0.100"), other_sdk("10.0.100"));
    let run = |arguments: &[&str]| {
        Outcome::of(hone.command().env("HONE_DOTNET", &root).current_dir(fixture.root()).args(arguments)).success()
    };
    rename(&run, &fixture);
    run(&["actions", "Core/Order.cs:1:51", "--apply", "Remove unused variable", "--commit"]);
    assert!(!fixture.read("Core/Order.cs").contains("unused"));
}
