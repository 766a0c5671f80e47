//! What the studio remembers for its user, outside any project.

use std::path::PathBuf;

use irloom::io::FolderUpdate;
use serde::{Deserialize, Serialize};

use super::project::Wish;

const FILE: &str = "studio.json";
const FORMAT: u32 = 1;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Preferences {
    format: u32,
    /// That of the studio's page and of its messages.
    pub(super) language: Option<String>,
    /// The folders of projects, the newest first.
    pub(super) recent: Vec<PathBuf>,
    /// No project can bring these along, so only the user can have agreed to them.
    pub(super) agreed: Vec<Wish>,
}

fn folder() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("irloom"))
}

impl Preferences {
    /// Losing them costs only a few clicks, so a file that cannot be read counts as none.
    pub(super) fn load() -> Self {
        let text = folder().and_then(|folder| std::fs::read(folder.join(FILE)).ok());
        text.and_then(|text| serde_json::from_slice(&text).ok()).unwrap_or_default()
    }

    /// Where they cannot be kept, or a later version keeps its own, they last until the studio ends.
    pub(super) fn save(&mut self) {
        let Some(folder) = folder().filter(|_| self.format <= FORMAT) else { return };
        self.format = FORMAT;
        let _ = FolderUpdate::new(folder).and_then(|mut update| {
            update.write(FILE, &serde_json::to_vec_pretty(self)?)?;
            update.commit()
        });
    }
}
