//! The writer's language, when the command line does not say.

use irloom::Ir;
use irloom_dialects::input::{Language, Paragraph};

/// Frequent characters that the two ways of writing Chinese do not share.
const SIMPLIFIED: &str = "这个们来说时会为对过还没么样发见话让声场选项节转";
const TRADITIONAL: &str = "這個們來說時會為對過還沒麼樣發見話讓聲場選項節轉";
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
    let count = |is_counted: &dyn Fn(char) -> bool| text.chars().filter(|&c| is_counted(c)).count();
    let han = count(&|c| ('\u{4e00}'..='\u{9fff}').contains(&c));
    // A Han character says about as much as three letters. Kana mean that the script is Japanese.
    let is_chinese = han * 3 > count(&|c| c.is_ascii_alphabetic()) && han > count(&|c| ('ぁ'..='ヺ').contains(&c)) * 5;
    let is_traditional = count(&|c| TRADITIONAL.contains(c)) > count(&|c| SIMPLIFIED.contains(c));
    is_chinese.then_some(if is_traditional { Language::TraditionalChinese } else { Language::SimplifiedChinese })
}
