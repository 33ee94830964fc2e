//! MSBuild's processes: shared, cancelled and orphaned.

use std::fs::File;
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{env, thread};

use hone_model::ErrorCode;

use super::*;

/// Tells the test that plays the host which solution to load.
const HOSTED_SOLUTION: &str = "HONE_TEST_HOSTED_SOLUTION";

/// A solution whose build holds a lock on the file `held` and never ends.
fn endless_build() -> Fixture {
    let fixture = Fixture::new("//- App/App.csproj\n");
    let hang = r#"
        using (new System.IO.FileStream("../held", FileMode.Create, FileAccess.Write, FileShare.None))
        {
            System.IO.File.WriteAllText("../started", "");
            System.Threading.Thread.Sleep(-1);
        }"#;
    fixture.write("App/App.csproj", project_running(hang));
    fixture
}

fn is_msbuild_alive(fixture: &Fixture) -> bool {
    !File::open(fixture.path("held")).is_ok_and(|file| file.try_lock().is_ok())
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let pause = || thread::sleep(Duration::from_millis(50));
    assert!((0..2400).any(|_| condition() || (pause(), false).1), "waited for two minutes");
}

#[test]
fn cancelling_stops_msbuild() {
    let (fixture, task) = (endless_build(), Task::default());
    thread::scope(|scope| {
        let loading = scope.spawn(|| hone_msbuild::load(sdk(), &request(fixture.solution()), &task));
        wait_until(|| fixture.path("started").exists() || loading.is_finished());
        let was_alive = is_msbuild_alive(&fixture);
        task.cancel();
        assert_eq!(loading.join().unwrap().unwrap_err().code, ErrorCode::Cancelled);
        assert!(was_alive && !is_msbuild_alive(&fixture));
    });
}

#[test]
fn msbuild_dies_with_a_host_that_has_a_bare_environment() {
    if let Some(solution) = env::var_os(HOSTED_SOLUTION) {
        load(Path::new(&solution));
        return;
    }
    let fixture = endless_build();
    let mut host = Command::new(env::current_exe().unwrap());
    host.arg("msbuild_dies_with_a_host")
        .env_clear()
        .env("DOTNET_ROOT", &sdk().root)
        .env(HOSTED_SOLUTION, fixture.solution());
    let mut host = host.stdout(Stdio::null()).spawn().unwrap();
    wait_until(|| fixture.path("started").exists());
    let was_alive = is_msbuild_alive(&fixture);
    host.kill().unwrap();
    host.wait().unwrap();
    assert!(was_alive);
    wait_until(|| !is_msbuild_alive(&fixture));
}

#[test]
fn four_hundred_projects_report_progress_and_a_cancelled_load_keeps_what_it_has() {
    let fixture = Fixture::new(&(0..400).map(|index| format!("//- P{index}/P{index}.csproj\n")).collect::<String>());
    let first_count_of_a_load_cancelled_at = |goal: usize| {
        let (own_task, first) = (Arc::new(OnceLock::<Task>::new()), Arc::new(OnceLock::new()));
        let (seen_task, seen_first) = (own_task.clone(), first.clone());
        let task = own_task.get_or_init(|| {
            Task::with_progress(move |progress| {
                progress.count.inspect(|&count| _ = seen_first.set(count));
                if progress.count.is_some_and(|(done, _)| done >= goal) {
                    seen_task.wait().cancel();
                }
            })
        });
        let error = hone_msbuild::load(sdk(), &request(fixture.solution()), task).unwrap_err();
        assert_eq!(error.code, ErrorCode::Cancelled);
        first.get().copied()
    };
    assert_eq!(first_count_of_a_load_cancelled_at(3), Some((0, 400)));
    assert!(first_count_of_a_load_cancelled_at(0) >= Some((3, 400)));
}

#[test]
fn two_loads_at_once_agree() {
    let fixture = Fixture::new("//- App/App.csproj refs Core\n//- Core/Core.csproj\n");
    let [first, second] =
        thread::scope(|scope| [(); 2].map(|()| scope.spawn(|| load(fixture.solution()))).map(|it| it.join().unwrap()));
    assert_eq!(first.blueprint, second.blueprint);
    assert_eq!((first.inputs.first_change(), second.inputs.first_change()), (None, None));
}
