//! The worker against the real SDK, with a generator that misbehaves in each way that its input asks for.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use hone_model::{Encoding, ErrorCode, Result, Solution, SourceText, Task};
use hone_roslyn::Worker;
use hone_roslyn::requests::{ReadSurfaces, Surface};
use hone_testkit::{Fixture, sdk};

const FILES: &str = r#"
    //- Generator/Generator.csproj
    <Project Sdk="Microsoft.NET.Sdk">
      <PropertyGroup><TargetFramework>net10.0</TargetFramework><ImplicitUsings>enable</ImplicitUsings></PropertyGroup>
      <ItemGroup><Reference Include="$(MSBuildToolsPath)/Roslyn/bincore/Microsoft.CodeAnalysis.dll" Private="false" /></ItemGroup>
    </Project>
    //- Generator/Unruly.cs
    using Microsoft.CodeAnalysis;
    [Generator]
    public class Unruly : IIncrementalGenerator
    {
        public void Initialize(IncrementalGeneratorInitializationContext context) =>
            context.RegisterSourceOutput(context.CompilationProvider, (output, compilation) =>
            {
                var orders = string.Concat(compilation.SyntaxTrees.Select(tree => tree.ToString()));
                if (orders.Contains("//print"))
                {
                    Console.WriteLine("to the console");
                    Console.OpenStandardOutput().Write("to the stream"u8);
                    Console.OpenStandardInput().ReadByte();
                    System.Diagnostics.Process.Start(Environment.ProcessPath, "--list-runtimes").WaitForExit();
                }
                if (orders.Contains("//throw")) throw new InvalidOperationException("on purpose");
                if (orders.Contains("//exit")) { Console.Error.WriteLine("last words"); Environment.Exit(7); }
                if (orders.Contains("//hang")) Thread.Sleep(Timeout.Infinite);
                output.AddSource("Made.cs", "class Made { }");
            });
    }
    //- App/App.csproj
    <Project Sdk="Microsoft.NET.Sdk">
      <PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
      <ItemGroup>
        <ProjectReference Include="../Generator/Generator.csproj" OutputItemType="Analyzer" ReferenceOutputAssembly="false" />
      </ItemGroup>
    </Project>
    //- App/Code.cs
    class Code { }
"#;

fn surface(worker: &Worker, solution: &Solution, code: &str, task: &Task) -> Result<Surface> {
    let path = solution.absolute_path("App/Code.cs");
    let solution = solution.with_texts([(path.as_path(), Arc::new(SourceText::new(code.into(), Encoding::Utf8)))]);
    Ok(worker.call(&solution, &ReadSurfaces { projects: solution.projects_of(&path), known: &[None] }, task)?.remove(0))
}

#[test]
fn the_worker_compiles_with_nullable_on_and_no_warning() {
    if let Err(error) = hone_roslyn::compile_strictly(sdk()) {
        panic!("{}", error.message);
    }
}

#[test]
fn nothing_that_a_generator_does_costs_more_than_its_own_call() {
    let (fixture, cache) = (Fixture::new(FILES), tempfile::tempdir().unwrap());
    fixture.build("Debug");
    let (solution, worker) = (fixture.load(cache.path()), Worker::new(sdk().clone(), cache.path()));
    let run = |code: &str| surface(&worker, &solution, code, &Task::default());

    assert_eq!(run("//print").unwrap().generated[0].text, "class Made { }");
    assert!(run("//throw").unwrap().failures[0].contains("Unruly threw InvalidOperationException: on purpose"));

    let death = run("//exit").err().unwrap();
    assert_eq!(death.code, ErrorCode::WorkerUnavailable);
    assert!(death.message.contains("7") && death.message.contains("last words"), "{death}");

    let impatient = Task::default();
    thread::scope(|scope| {
        let hung = scope.spawn(|| surface(&worker, &solution, "//hang", &impatient).err().unwrap().code);
        assert_eq!(run("// another call meanwhile").unwrap().generated.len(), 1);
        impatient.cancel();
        assert_eq!(hung.join().unwrap(), ErrorCode::Cancelled);
    });

    let fingerprint = |code: &str| run(code).unwrap().fingerprint;
    let plain = fingerprint("class A { int M() => 1; const int C = 1; }");
    assert_eq!(fingerprint("/// docs\nclass  A { int M() => 2 + 3; const int C = 1; }"), plain);
    assert_ne!(fingerprint("class A { int M() => 1; const int C = 2; }"), plain);
    assert_ne!(fingerprint("class A { long M() => 1; const int C = 1; }"), plain);
    assert_ne!(fingerprint("#nullable enable\nclass A { int M() => 1; const int C = 1; }"), plain);
}

#[test]
fn an_idle_or_damaged_worker_is_replaced() {
    let (fixture, cache) = (Fixture::new("//- App/App.csproj\n//- App/Code.cs\n"), tempfile::tempdir().unwrap());
    let solution = fixture.load(cache.path());
    let worker = Worker::new(sdk().clone(), cache.path()).with_idle_limit(Duration::from_millis(100));
    let first = surface(&worker, &solution, "class A { }", &Task::default()).unwrap();
    for _ in 0..600 {
        if worker.is_running() {
            thread::sleep(Duration::from_millis(50));
        }
    }
    assert!(!worker.is_running());

    std::fs::write(worker.build().assembly(), "not an assembly").unwrap();
    assert_eq!(surface(&worker, &solution, "class A { }", &Task::default()).unwrap().fingerprint, first.fingerprint);
}
