//! The writer's language, when the command line does not say.

use irloom::Ir;
use irloom_dialects::input::{Language, Paragraph};

const SAMPLED_PARAGRAPHS: usize = 500;

pub(super) fn of_system() -> Option<Language> {
    let locale = sys_locale::get_locale()?;
    let is_traditional = ["TW", "HK", "MO", "Hant"].iter().any(|region| locale.contains(region));
    locale.starts_with("zh").then_some(if is_traditional {
        Language::TraditionalChinese
    } else {
        Language::SimplifiedChinese
    })
}

/// The kind of Chinese that the scripts are in, if they mostly are.
pub(super) fn of_scripts(ir: &Ir) -> Option<Language> {
    let paragraphs = ir.root().walk_as::<Paragraph>(ir).take(SAMPLED_PARAGRAPHS);
    let text: String = paragraphs.map(|paragraph| paragraph.text.get(ir).plain()).collect();
    Some(Language::of_text(&text)).filter(|&language| language != Language::English)
}
