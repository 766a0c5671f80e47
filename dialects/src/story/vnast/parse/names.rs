//! Whether words that nobody declared look like the name of a speaker, or like a phrase of the narration.

use crate::story::common::prose::{ends_in_abbreviation, is_among, is_han};

/// A phrase has one of these, and a name none.
const PHRASE_WORDS: &str = "i you he she it we they me him us them this that these those there here what who why how \
    where when which is are was were am be been has have had do does did not no yes and but or so if then because \
    dear said says say asked asks read reads replied replies answered whispered whispers shouted shouts cried wrote \
    writes thought thinks added adds called muttered continued remember listen look imagine consider suppose please";

/// Before a colon, these introduce a fact or a list.
const LABELS: &str = "note notes nb ps p.s. pps warning caution danger attention notice important reminder hint tip \
    example rule rules step fact question answer reason reasons result problem solution conclusion summary moral \
    lesson verdict diagnosis translation correction update edit subject re to from cc date time place location \
    setting scene act chapter part book volume episode prologue epilogue day night morning afternoon evening noon \
    midnight dawn week month year today tomorrow yesterday tonight now later earlier meanwhile finally first second \
    third next last also again still anyway otherwise instead besides plus worse better honestly seriously okay ok \
    well one two three name age address price cost total score status goal plan mission objective quest item items \
    inventory ingredients title author source wanted missing lost found sign signed weather monday tuesday wednesday \
    outside inside silence exhibit room news headline words times \
    thursday friday saturday sunday january february september october november december";

const PERSONS: &str = "man woman men women boy girl lady gentleman child kid guy voice voices person stranger figure \
    guard soldier officer driver clerk waiter waitress keeper teacher student doctor nurse friend mother father \
    sister brother aunt uncle owner customer passenger villager worker sailor captain priest merchant crowd";
const PARTICLES: &str = "of the de du la le van von der den di da del bin al in &";

const CHINESE_LABELS: &str = "注意 警告 提示 备注 備註 附注 附言 时间 時間 地点 地點 日期 天气 天氣 人物 场景 場景 原因 理由 结果 結果 \
    结论 結論 规则 規則 规矩 規矩 例如 比如 譬如 答案 问题 問題 标题 標題 作者 姓名 年龄 年齡 性别 性別 地址 价格 價格 目标 目標 任务 任務 \
    内容 內容 总之 總之 另外 此外 首先 其次 最后 最後 然后 然後 后来 後來 于是 於是 所以 因为 因為 记住 記住 听着 聽著 今天 明天 昨天 \
    清晨 早上 上午 中午 下午 傍晚 晚上 深夜 序章 尾声 尾聲 落款 署名 收件人 发件人 寄件人 主题 主題 即 注 \
    结局 結局 牌子 招牌 告示 纸条 紙條 字条 字條";
/// A phrase has one of these characters, or ends in one of the next.
const CHINESE_PHRASE_MARKS: &str = "了是只把被着著没沒很就都也却卻这這那吗嗎呢吧啊说說";
const CHINESE_PHRASE_ENDS: &str = "道问問喊叫答想写寫曰笑叹嘆骂罵念唱吼嚷语語称稱有下后後前时時里裡上中天年";
const CHINESE_PERSON_ENDS: &str =
    "人者声聲音女男子孩生师師员員长長主年妈媽爸母父亲親哥姐弟妹叔姨婆爷爺奶友客兵官家工士们們甲乙丙丁";
/// These end names as well as phrases: `少年`, `小天`.
const CHINESE_NAME_STARTS: &str = "小老阿少青";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Likeness {
    Name,
    /// A name only with more to go by: it speaks again, or it is nearly a declared one.
    Possible,
    Phrase,
}

pub(super) fn likeness(words: &str) -> Likeness {
    if words.is_empty() || words.len() > 80 {
        Likeness::Phrase
    } else if words.chars().all(|c| matches!(c, '?' | '？')) {
        Likeness::Name
    } else if words.contains(is_han) {
        of_chinese(words)
    } else {
        of_spaced_words(words)
    }
}

/// Whether a Chinese name with more after it is another person (`小满妈妈`), and not a phrase (`小满低声`).
pub(super) fn is_relative(rest: &str) -> bool {
    rest.ends_with(|c| CHINESE_PERSON_ENDS.contains(c) && !"声聲".contains(c))
        || rest.ends_with("的声")
        || rest.contains(['和', '与', '與', '&', '、'])
}

fn of_spaced_words(text: &str) -> Likeness {
    let words: Vec<&str> = text.split(' ').collect();
    let is_word = |word: &&str| match word.strip_suffix('.') {
        Some(short) => ends_in_abbreviation(short),
        None => word
            .chars()
            .all(|c| c.is_alphanumeric() || !c.is_ascii() && !"“”‘…—，。？！；".contains(c) || "'’-&#/_.".contains(c)),
    };
    let is_capitalized = |word: &&str| !word.starts_with(char::is_lowercase);
    let first = words[0];
    let last = words[words.len() - 1];
    if words.len() <= 3
        && is_among(first, "mr. mrs. ms. dr. prof. mr mrs ms dr miss")
        && words.iter().all(is_capitalized)
    {
        return Likeness::Name;
    }
    let is_pair = words.len() == 3 && words[1] == "and" && is_capitalized(&first) && is_capitalized(&last);
    let is_person = words.len() > 1 && words.iter().skip(1).any(|word| is_among(word, PERSONS));
    // Alone, a pronoun is a part in the script.
    let is_phrase_word = |word: &&str| {
        is_among(word, PHRASE_WORDS) && !is_pair && !(words.len() == 1 && is_among(word, "i me you he she him"))
    };
    if words.len() > 5
        || !words.iter().all(is_word)
        || !text.contains(char::is_alphabetic)
        || words.iter().any(is_phrase_word)
        || (is_among(first, LABELS) || is_among(first, "my his her our their")) && !is_person
        || first.starts_with(|c: char| c.is_ascii_digit()) && !is_person
        || words.len() > 1 && is_among(last, LABELS) && !is_among(last, "one two three day dawn")
    {
        return Likeness::Phrase;
    }
    let is_title = words.iter().all(|word| is_capitalized(word) || is_among(word, PARTICLES)) && is_capitalized(&last);
    match words.len() {
        _ if is_pair || is_capitalized(&first) && is_title => Likeness::Name,
        2..=3 if is_among(last, PERSONS) && is_capitalized(&first) => Likeness::Name,
        // `Mara sighs` and `The truth` are no names, however often they come.
        2.. if is_capitalized(&first) && !is_person => Likeness::Phrase,
        1..=4 => Likeness::Possible,
        _ => Likeness::Phrase,
    }
}

fn of_chinese(text: &str) -> Likeness {
    let length = text.chars().filter(|&c| is_han(c)).count();
    let is_foreign = text.contains(['·', '•', '・']);
    let is_person =
        text.trim_end_matches(|c: char| c.is_ascii_alphanumeric()).ends_with(|c| CHINESE_PERSON_ENDS.contains(c));
    let is_numeral = |c: char| c.is_ascii_digit() || "一二三四五六七八九十".contains(c);
    let is_count = text.starts_with(['第', '周', '週']) && text.contains(is_numeral) || text.starts_with("星期");
    let has_phrase_end = length > 1 && text.ends_with(|c| CHINESE_PHRASE_ENDS.contains(c));
    let is_pet_name = length == 2 && text.starts_with(|c| CHINESE_NAME_STARTS.contains(c));
    let is_time = text.starts_with(is_numeral) && text.contains(['点', '點', '月', '号', '號']) && !is_person;
    // `女孩回头` is a person and what she does.
    let tells_of_person =
        length >= 4 && !is_person && text.chars().nth(1).is_some_and(|c| CHINESE_PERSON_ENDS.contains(c));
    if is_time || tells_of_person && !is_foreign {
        return Likeness::Phrase;
    }
    if !text.chars().all(|c| c.is_alphanumeric() || "·•・ &、-".contains(c))
        || is_among(text.trim_end_matches(is_numeral), CHINESE_LABELS)
        || is_count && !text.ends_with('人')
        || !is_foreign && text.contains(|c| CHINESE_PHRASE_MARKS.contains(c)) && !(is_person && text.contains('的'))
        || !is_foreign && has_phrase_end && !is_pet_name && !text.ends_with("少年") && !text.ends_with("青年")
        || length > 1 && text.starts_with(['他', '她', '它', '我', '你']) && !is_relative(text)
        || text.contains(['的', '有', '不', '在']) && !is_person && !is_foreign
    {
        return Likeness::Phrase;
    }
    match length {
        ..=4 => Likeness::Name,
        5..=8 if is_person => Likeness::Name,
        5..=14 if is_foreign => Likeness::Name,
        5..=6 => Likeness::Possible,
        _ => Likeness::Phrase,
    }
}
