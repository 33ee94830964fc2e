//! A disk that works on real files, fails on demand, and knows what a loss of power would keep.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use super::support::read_tree;
use crate::content::{Attributes, parent};
use crate::disk::{Disk, NameChange, RealDisk};

/// Sees each operation's description before it runs, and may fail it.
type Hook = Box<dyn FnMut(&str) -> io::Result<()> + Send>;

pub struct ModelDisk {
    areas: Vec<PathBuf>,
    can_exchange: bool,
    hook: Mutex<Hook>,
    model: Mutex<Model>,
}

#[derive(Clone)]
enum Node {
    Directory,
    File { data: Vec<u8>, synced: bool },
}

type Names = BTreeMap<PathBuf, usize>;
/// What one atomic operation did to the names of one directory.
type Update = Vec<(PathBuf, Option<usize>)>;

#[derive(Clone, Default)]
pub struct Model {
    nodes: Vec<Node>,
    visible: Names,
    durable: Names,
    unsynced: Vec<Update>,
}

fn apply(names: &mut Names, update: &Update) {
    for (path, node) in update {
        match node {
            Some(node) => names.insert(path.clone(), *node),
            None => names.remove(path),
        };
    }
}

impl Model {
    fn add(&mut self, path: &Path, node: Node) {
        self.nodes.push(node);
        self.update(vec![(path.to_owned(), Some(self.nodes.len() - 1))]);
    }

    fn update(&mut self, update: Update) {
        apply(&mut self.visible, &update);
        self.unsynced.push(update);
    }

    /// The disk after a loss of power, where `survives` decides on each unsynced name change and file.
    pub fn after_power_loss(mut self, mut survives: impl FnMut() -> bool) -> Self {
        for update in std::mem::take(&mut self.unsynced).iter().filter(|_| survives()) {
            apply(&mut self.durable, update);
        }
        for node in &mut self.nodes {
            if let Node::File { data, synced: synced @ false } = node {
                if !survives() {
                    data.truncate(if survives() { data.len() / 2 } else { 0 });
                }
                *synced = true;
            }
        }
        self.visible = self.durable.clone();
        self
    }
}

impl ModelDisk {
    /// What the `areas` hold now is taken to be durable.
    pub fn new(areas: Vec<PathBuf>, can_exchange: bool) -> Self {
        let mut model = Model::default();
        for area in &areas {
            for (name, text) in read_tree(area) {
                let file = Node::File { data: text.into_bytes(), synced: true };
                model.add(
                    &area.join(name.trim_end_matches('/')),
                    if name.ends_with('/') { Node::Directory } else { file },
                );
            }
        }
        let model = Mutex::new(model.after_power_loss(|| true));
        Self { areas, can_exchange, hook: Mutex::new(Box::new(|_| Ok(()))), model }
    }

    pub fn set_hook(&self, hook: impl FnMut(&str) -> io::Result<()> + Send + 'static) {
        *self.hook.lock().unwrap() = Box::new(hook);
    }

    pub fn heal(&self) {
        self.set_hook(|_| Ok(()));
    }

    pub fn model(&self) -> MutexGuard<'_, Model> {
        self.model.lock().unwrap()
    }

    /// Makes the real files what `model` says, on a healthy disk.
    pub fn load(&self, mut model: Model) {
        for area in &self.areas {
            for name in read_tree(area).into_keys().rev() {
                if name.ends_with('/') { fs::remove_dir(area.join(name)) } else { fs::remove_file(area.join(name)) }
                    .unwrap();
            }
        }
        // A name whose directory was lost is lost with it.
        model.visible.retain(|path, node| {
            let reachable = parent(path).is_dir();
            match &model.nodes[*node] {
                _ if !reachable => {}
                Node::Directory => fs::create_dir(path).unwrap(),
                Node::File { data, .. } => fs::write(path, data).unwrap(),
            }
            reachable
        });
        *self.model() = model;
        self.heal();
    }

    fn announce(&self, operation: &str, path: &Path) -> io::Result<()> {
        self.hook.lock().unwrap()(&format!("{operation} {}", path.file_name().unwrap().display()))
    }
}

impl Disk for ModelDisk {
    fn create(&self, path: &Path, bytes: &[u8], attributes: Option<Attributes>) -> io::Result<File> {
        self.announce("create", path)?;
        let written = self.announce("write", path);
        let data = if written.is_ok() { bytes } else { &bytes[..bytes.len() / 2] };
        let file = RealDisk.create(path, data, attributes)?;
        self.model().add(path, Node::File { data: data.to_vec(), synced: false });
        written.map(|()| file)
    }

    fn sync_file(&self, path: &Path, _: &File) -> io::Result<()> {
        self.announce("sync", path)?;
        let model = &mut *self.model();
        if let Node::File { synced, .. } = &mut model.nodes[model.visible[path]] {
            *synced = true;
        }
        Ok(())
    }

    fn sync_directory(&self, path: &Path) -> io::Result<()> {
        fs::metadata(path)?;
        self.announce("sync-directory", path)?;
        let model = &mut *self.model();
        for update in model.unsynced.extract_if(.., |update| parent(&update[0].0) == path) {
            apply(&mut model.durable, &update);
        }
        Ok(())
    }

    fn change(&self, change: NameChange) -> io::Result<()> {
        match change {
            NameChange::Exchange(..) if !self.can_exchange => return Err(io::ErrorKind::Unsupported.into()),
            NameChange::Rename(from, to) if to.extension().is_some_and(|tmp| tmp == "tmp") => {
                self.announce("move-aside", from)
            }
            NameChange::Rename(_, to) | NameChange::RenameNew(_, to) | NameChange::Exchange(_, to) => {
                self.announce("rename-to", to)
            }
            NameChange::CreateDirectory(path) | NameChange::CreateLink { path, .. } => self.announce("make", path),
            NameChange::RemoveFile(path) | NameChange::RemoveDirectory(path) => self.announce("remove", path),
        }?;
        RealDisk.change(change)?;
        let mut model = self.model();
        let node = |path: &Path| model.visible.get(path).copied();
        let update = match change {
            NameChange::Rename(from, to) | NameChange::RenameNew(from, to) => {
                vec![(to.into(), node(from)), (from.into(), None)]
            }
            NameChange::Exchange(a, b) => vec![(a.into(), node(b)), (b.into(), node(a))],
            NameChange::RemoveFile(path) | NameChange::RemoveDirectory(path) => vec![(path.into(), None)],
            NameChange::CreateDirectory(path) => {
                model.add(path, Node::Directory);
                return Ok(());
            }
            NameChange::CreateLink { .. } => panic!("the model has no links"),
        };
        model.update(update);
        Ok(())
    }

    fn parallelism(&self) -> usize {
        1
    }
}
