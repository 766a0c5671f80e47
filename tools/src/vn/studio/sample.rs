//! The sample story, to begin from. Its files are copies of those in the book, as a package holds nothing from outside
//! its folder; a test keeps the two alike.

use std::path::Path;

use irloom::io::FolderUpdate;
use irloom_dialects::input::Language;

use crate::common::terminal::reason;
use crate::vn::project::Project;

macro_rules! files {
    ($($name:literal),*) => { [$(($name, include_bytes!(concat!("sample/", $name)).as_slice())),*] };
}

const ART: [(&str, &[u8]); 8] = files![
    "art/bell.mp3",
    "art/keeper.webp",
    "art/light.webp",
    "art/mara_calm.webp",
    "art/mara_glad.webp",
    "art/shore.webp",
    "art/tide.mp3",
    "art/tower.webp"
];
/// For the first screen.
pub(super) const COVER: &[u8] = ART[5].1;
const IN_WORD: [(&str, &[u8]); 3] = files!["lighthouse.docx", "dengta.docx", "dengta-hant.docx"];
const IN_MARKDOWN: [(&str, &[u8]); 3] = files!["lighthouse.md", "dengta.md", "dengta-hant.md"];

/// Writes nothing if any of its files would take the place of another.
pub(super) fn write(folder: &Path, is_word: bool, language: Language) -> Result<(), String> {
    let script = language.pick(if is_word { IN_WORD } else { IN_MARKDOWN });
    let mut missing = Vec::new();
    for (name, bytes) in ART.into_iter().chain([script]) {
        let file = folder.join(name);
        if folder.join("art").is_symlink()
            || file.symlink_metadata().is_ok() && !std::fs::read(&file).is_ok_and(|own| own == bytes)
        {
            let advice = [
                " is there already, so nothing was written. Choose another folder.",
                " 已经存在，因此没有写入任何文件。请另选一个文件夹。",
                " 已經存在，因此沒有寫入任何檔案。請另選一個資料夾。",
            ];
            return Err(format!("{}{}", file.display(), language.pick(advice)));
        }
        missing.extend((!file.exists()).then_some((name, bytes)));
    }
    let mut project = Project::open(folder, language)?;
    let write = || {
        let mut update = FolderUpdate::new(folder)?;
        missing.into_iter().try_for_each(|(name, bytes)| update.write(name, bytes))?;
        update.commit()
    };
    write().map_err(|fault| format!("{}: {}", folder.display(), reason(&fault)))?;
    // Without a list of scripts, each one that the writer adds to the folder joins the story.
    if let Some(scripts) =
        project.settings.scripts.as_mut().filter(|scripts| !scripts.iter().any(|own| own == script.0))
    {
        scripts.push(script.0.to_owned());
    }
    project.save()
}
