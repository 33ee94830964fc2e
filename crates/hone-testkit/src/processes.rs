//! Looks at the processes that a test or a benchmark started.

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

fn system() -> System {
    let mut system = System::new().expect("processes can be listed");
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    system
}

/// `root` and all that it started, directly or not.
fn tree(system: &System, root: u32) -> impl Iterator<Item = (u32, &sysinfo::Process)> {
    let processes = system.processes();
    // Ids are reused, so a chain of parents can loop.
    let descends = move |id: Pid| {
        std::iter::successors(Some(id), |id| processes.get(id)?.parent())
            .take(processes.len())
            .any(|id| id.as_u32() == root)
    };
    processes.iter().filter(move |(id, _)| descends(**id)).map(|(id, process)| (id.as_u32(), process))
}

pub fn descendants(root: u32) -> Vec<u32> {
    tree(&system(), root).map(|(id, _)| id).filter(|&id| id != root).collect()
}

/// The memory of a process together with its descendants.
pub fn resident_bytes(root: u32) -> u64 {
    tree(&system(), root).map(|(_, process)| process.memory()).sum()
}

pub fn is_running(id: u32) -> bool {
    system().process(Pid::from_u32(id)).is_some_and(|process| process.status() != ProcessStatus::Zombie)
}

pub fn kill(id: u32) {
    let _ = system().process(Pid::from_u32(id)).map(sysinfo::Process::kill);
}
